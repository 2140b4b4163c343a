/*
 * The header is a signature, the number of records, and three lists: dimensions, attributes and
 * variables. Each variable ends with the offset of its values, and all else is stepped over.
 * Numbers are big-endian, and names and values are padded to four bytes.
 */
#include "tools/file/classic/layout.h"

#include "tools/base/memory.h"

enum { SIGNATURE_BYTES = 3, VERSION_BYTES = 1, TAG_BYTES = 4, TYPE_BYTES = 4, ALIGNMENT = 4 };

static const struct version {
    unsigned number;
    const char *name;
    unsigned count_bytes;
    unsigned offset_bytes;
    uint64_t unknown_records; /* what a streaming writer gives as the number of records */
} versions[] = {
    {1, "netCDF-3 (classic)", 4, 4, UINT32_MAX},
    {2, "netCDF-3 (64-bit offset)", 4, 8, UINT32_MAX},
    {5, "netCDF-3 (CDF-5)", 8, 8, UINT64_MAX},
};

/* After the first problem, every number reads as zero, which ends every list. */
struct reader {
    FILE *stream;
    const struct version *version;
    const char *problem;
};

static void note_problem(struct reader *reader, const char *problem)
{
    if (!reader->problem)
        reader->problem = problem;
}

static uint64_t read_number(struct reader *reader, unsigned bytes)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < bytes && !reader->problem; i++) {
        int byte = getc(reader->stream);
        if (byte == EOF)
            note_problem(reader, "it ends within its header");
        number = number << 8 | (uint8_t)byte;
    }
    return reader->problem ? 0 : number;
}

static uint64_t read_count(struct reader *reader)
{
    return read_number(reader, reader->version->count_bytes);
}

static uint64_t padded(uint64_t bytes)
{
    return saturating_product(divide_up(bytes, ALIGNMENT), ALIGNMENT);
}

static void skip(struct reader *reader, uint64_t count, uint64_t size)
{
    uint64_t bytes = padded(saturating_product(count, size));
    for (uint64_t i = 0; i < bytes && !reader->problem; i++)
        read_number(reader, 1);
}

static void skip_name(struct reader *reader)
{
    uint64_t length = read_count(reader);
    if (length == 0 || length > NC_MAX_NAME)
        note_problem(reader, "its header has a name that is empty or too long");
    skip(reader, length, 1);
}

static size_t read_type_size(struct reader *reader)
{
    size_t size = h5press_nc_type_size((int64_t)read_number(reader, TYPE_BYTES));
    if (size == 0)
        note_problem(reader, "its header has an unknown type");
    return size;
}

static uint64_t read_list_length(struct reader *reader)
{
    read_number(reader, TAG_BYTES);
    return read_count(reader);
}

static void skip_attributes(struct reader *reader)
{
    for (uint64_t left = read_list_length(reader); left > 0 && !reader->problem; left--) {
        skip_name(reader);
        size_t size = read_type_size(reader);
        skip(reader, read_count(reader), size);
    }
}

static void skip_dimensions(struct reader *reader)
{
    unsigned unlimited = 0;
    for (uint64_t left = read_list_length(reader); left > 0 && !reader->problem; left--) {
        skip_name(reader);
        unlimited += read_count(reader) == NC_UNLIMITED;
        if (unlimited > 1)
            note_problem(reader, "its header has two unlimited dimensions");
    }
}

static uint64_t read_variable_offset(struct reader *reader)
{
    skip_name(reader);
    skip(reader, read_count(reader), reader->version->count_bytes); /* its dimensions */
    skip_attributes(reader);
    read_type_size(reader);
    read_count(reader); /* its size, which is not to be trusted from 4 GiB on */
    return read_number(reader, reader->version->offset_bytes);
}

bool h5press_layout_read(FILE *stream, struct h5press_layout *layout, struct h5press_error *error)
{
    struct reader reader = {.stream = stream};
    read_number(&reader, SIGNATURE_BYTES);
    uint64_t number = read_number(&reader, VERSION_BYTES);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i].number == number)
            reader.version = &versions[i];
    if (!reader.version)
        return h5press_fail(error, "it is not a netCDF-3 file");
    layout->is_streamed = read_count(&reader) == reader.version->unknown_records;
    skip_dimensions(&reader);
    skip_attributes(&reader);
    for (uint64_t left = read_list_length(&reader); left > 0 && !reader.problem; left--) {
        h5press_make_room(&layout->offsets, layout->variable_count, sizeof *layout->offsets);
        layout->offsets[layout->variable_count++] = read_variable_offset(&reader);
    }
    layout->format = reader.version->name;
    layout->header_bytes = (uint64_t)ftello(stream);
    return !reader.problem ||
           h5press_fail(error, "the netCDF-3 file is truncated or damaged: %s", reader.problem);
}

static uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + min_u64(b, UINT64_MAX - a);
}

uint64_t h5press_nc_run_bytes(const struct h5press_schema *schema,
                              const struct h5press_nc_variable *variable)
{
    uint64_t bytes = h5press_nc_type_size(variable->type);
    for (int axis = h5press_is_record_variable(schema, variable); axis < variable->rank; axis++)
        bytes = saturating_product(bytes, schema->dimensions[variable->dimensions[axis]].length);
    return bytes;
}

uint64_t h5press_nc_record_bytes(const struct h5press_schema *schema)
{
    uint64_t total = 0;
    uint64_t last = 0;
    size_t count = 0;
    for (size_t i = 0; i < schema->variable_count; i++) {
        if (!h5press_is_record_variable(schema, &schema->variables[i]))
            continue;
        last = h5press_nc_run_bytes(schema, &schema->variables[i]);
        total = saturating_add(total, padded(last));
        count++;
    }
    return count == 1 ? last : total;
}

bool h5press_check_whole(struct h5press_layout *layout, const struct h5press_schema *schema,
                         uint64_t file_bytes, struct h5press_error *error)
{
    if (layout->variable_count != schema->variable_count)
        return h5press_fail(error, "it changed while it was being read");
    uint64_t stride = h5press_nc_record_bytes(schema);
    if (layout->is_streamed && stride > 0)
        return h5press_fail(error, "it was written as a stream, and does not say how many records "
                                   "it has; libnetcdf cannot read such a file");
    uint64_t needed = 0;
    layout->end = layout->header_bytes;
    for (size_t i = 0; i < schema->variable_count; i++) {
        const struct h5press_nc_variable *variable = &schema->variables[i];
        uint64_t runs = h5press_is_record_variable(schema, variable)
                            ? schema->dimensions[variable->dimensions[0]].length
                            : 1;
        layout->end = max_u64(layout->end, layout->offsets[i]);
        if (runs == 0)
            continue;
        uint64_t last = saturating_add(layout->offsets[i], saturating_product(runs - 1, stride));
        needed = max_u64(needed, saturating_add(last, h5press_nc_run_bytes(schema, variable)));
    }
    layout->end = max_u64(layout->end, padded(needed));
    return needed <= file_bytes ||
           h5press_fail(error,
                        "the netCDF-3 file is truncated: it has %llu bytes, and its header "
                        "describes %llu. Other programs may read the missing values as zeros",
                        (unsigned long long)file_bytes, (unsigned long long)needed);
}
