#include "tools/file/classic/band.h"

#include "tools/base/memory.h"

#include <errno.h>
#include <unistd.h>

/* A band grows to at most twice this, to take in a run that crosses its edge. */
#define BAND_BYTES (8 * MIB)
/* From here on, libnetcdf reads little besides the run. */
#define LONG_RUN (16 * KIB)

static uint64_t count_records(const struct h5press_schema *schema,
                              const struct h5press_nc_variable *variable)
{
    return schema->dimensions[variable->dimensions[0]].length;
}

bool h5press_band_suits(const struct h5press_band *band, const struct h5press_schema *schema,
                        const struct h5press_nc_variable *variable)
{
    if (!h5press_is_record_variable(schema, variable))
        return false;
    uint64_t run = h5press_nc_run_bytes(schema, variable);
    uint64_t bytes = saturating_product(run, count_records(schema, variable));
    return run < LONG_RUN && run < band->record_bytes && bytes > 0 && bytes <= BAND_BYTES;
}

/* Bands start at multiples of their width, so that the order of the variables matters little. */
static bool load(struct h5press_band *band, uint64_t records, uint64_t offset, uint64_t run,
                 struct h5press_error *error)
{
    uint64_t width = min_u64(BAND_BYTES / records, band->record_bytes);
    band->offset = offset - offset % width;
    width = max_u64(width, offset + run - band->offset);
    band->width = 0;
    free(band->bytes);
    band->bytes = h5press_calloc(records, width, error);
    if (!band->bytes)
        return false;
    for (uint64_t record = 0; record < records; record++) {
        uint64_t start = band->offset + record * band->record_bytes;
        size_t wanted = min_u64(width, band->file_bytes - start);
        ssize_t got = pread(band->descriptor, band->bytes + record * width, wanted, (off_t)start);
        if (got != (ssize_t)wanted)
            return h5press_fail(error, "cannot read: %s",
                                got < 0 ? strerror(errno) : "it changed while it was being read");
    }
    band->width = width;
    return true;
}

static void copy_from_big_endian(uint8_t *to, const uint8_t *from, size_t bytes, size_t size)
{
    size_t flip = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 0 : size - 1; /* a size is 2^n */
    for (size_t i = 0; i < bytes; i++)
        to[i] = from[i ^ flip];
}

bool h5press_band_read(struct h5press_band *band, const struct h5press_schema *schema,
                       const struct h5press_nc_variable *variable, uint64_t offset,
                       const struct h5press_box *box, void *values, struct h5press_error *error)
{
    uint64_t run = h5press_nc_run_bytes(schema, variable);
    bool is_held = offset >= band->offset && offset + run <= band->offset + band->width;
    if (!is_held && !load(band, count_records(schema, variable), offset, run, error))
        return false;
    struct h5press_box records = *box;
    for (int axis = 1; axis < box->rank; axis++) {
        records.start[axis] = 0;
        records.count[axis] = schema->dimensions[variable->dimensions[axis]].length;
    }
    SCOPED uint8_t *runs = h5press_calloc(records.count[0], run, error);
    if (!runs)
        return false;
    size_t size = h5press_nc_type_size(variable->type);
    const uint8_t *first = band->bytes + records.start[0] * band->width + (offset - band->offset);
    for (uint64_t i = 0; i < records.count[0]; i++)
        copy_from_big_endian(runs + i * run, first + i * band->width, run, size);
    h5press_box_copy(values, box, runs, &records, box, size);
    return true;
}
