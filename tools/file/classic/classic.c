#include "tools/file/classic/classic.h"

#include "tools/file/classic/band.h"
#include "tools/file/classic/skeleton.h"
#include "tools/file/h5.h"

#include <errno.h>
#include <sys/stat.h>

/* libnetcdf reads in blocks of this size. Its own choice costs a system call for every 8 KiB. */
#define BLOCK_BYTES (32 * KIB)

enum { NOT_OPEN = -1 };

struct h5press_classic_variable {
    struct h5press_classic *file;
    int id;
    struct h5press_dataset_name name;
};

struct h5press_classic {
    struct h5press_classic_facts facts;
    FILE *stream;
    struct stat status; /* when it was opened */
    int ncid;
    struct h5press_layout layout;
    struct h5press_schema schema;
    struct h5press_classic_variable *variables; /* sorted by name */
    struct h5press_band band;
    hid_t skeleton;
    struct h5press_classic *next;
};

/* Every open file, so that a skeleton's datasets find their values however they are reached. */
static struct h5press_classic *open_files;

static void free_classic(struct h5press_classic *classic)
{
    if (classic->ncid != NOT_OPEN)
        h5press_nc.close(classic->ncid);
    if (classic->stream)
        fclose(classic->stream);
    h5press_schema_free(&classic->schema);
    free(classic->layout.offsets);
    free(classic->band.bytes);
    free(classic->variables);
    free(classic->facts.path);
    free(classic);
}

/* libnetcdf takes some file names for URLs and rewrites others, so it never sees the user's. */
static bool open_with_libnetcdf(struct h5press_classic *classic, struct h5press_error *error)
{
    SCOPED char *name = h5press_format("/dev/fd/%d", fileno(classic->stream));
    rewind(classic->stream);
    size_t block = BLOCK_BYTES;
    /* The id is set only on success. */
    return h5press_load_libnetcdf(error) &&
           h5press_nc_ok(h5press_nc._open(name, NC_NOWRITE, &block, &classic->ncid),
                         "cannot open the netCDF-3 file", error);
}

static int compare_variables(const void *a, const void *b)
{
    const struct h5press_classic_variable *first = a;
    const struct h5press_classic_variable *second = b;
    return strcmp(first->name.text, second->name.text);
}

static void index_variables(struct h5press_classic *classic)
{
    const struct h5press_schema *schema = &classic->schema;
    classic->variables = h5press_allocate(schema->variable_count, sizeof *classic->variables);
    for (size_t i = 0; i < schema->variable_count; i++)
        classic->variables[i] = (struct h5press_classic_variable){
            classic, (int)i, h5press_dataset_name(schema, &schema->variables[i])};
    qsort(classic->variables, schema->variable_count, sizeof *classic->variables,
          compare_variables);
}

static bool load(const char *path, struct h5press_classic *classic, struct h5press_error *error)
{
    classic->facts.path = h5press_format("%s", path);
    classic->stream = fopen(path, "rb");
    if (!classic->stream || fstat(fileno(classic->stream), &classic->status) != 0)
        return h5press_fail(error, "%s", strerror(errno));
    uint64_t bytes = (uint64_t)classic->status.st_size;
    if (!h5press_layout_read(classic->stream, &classic->layout, error) ||
        !open_with_libnetcdf(classic, error) ||
        !h5press_schema_read(classic->ncid, &classic->schema, error) ||
        !h5press_check_whole(&classic->layout, &classic->schema, bytes, error))
        return false;
    classic->facts.format = classic->layout.format;
    classic->facts.header_bytes = classic->layout.header_bytes;
    classic->facts.end = classic->layout.end;
    classic->band =
        (struct h5press_band){.descriptor = fileno(classic->stream),
                              .file_bytes = bytes,
                              .record_bytes = h5press_nc_record_bytes(&classic->schema)};
    index_variables(classic);
    classic->skeleton = h5press_build_skeleton(&classic->schema, error);
    return classic->skeleton >= 0;
}

hid_t h5press_classic_open(const char *path, struct h5press_error *error)
{
    struct h5press_classic *classic = h5press_allocate(1, sizeof *classic);
    classic->ncid = NOT_OPEN;
    if (!load(path, classic, error)) {
        free_classic(classic);
        return H5I_INVALID_HID;
    }
    classic->next = open_files;
    open_files = classic;
    return classic->skeleton;
}

void h5press_classic_prepare(void)
{
    struct h5press_error ignored;
    if (h5press_load_libnetcdf(&ignored))
        h5press_nc.initialize();
}

/* The pointer in the list that leads to the file; the NULL at its end if there is none. */
static struct h5press_classic **find_file(hid_t skeleton)
{
    struct h5press_classic **link = &open_files;
    while (*link && (*link)->skeleton != skeleton)
        link = &(*link)->next;
    return link;
}

void h5press_classic_close(hid_t file)
{
    struct h5press_classic **link = find_file(file);
    struct h5press_classic *classic = *link;
    if (!classic)
        return;
    *link = classic->next;
    free_classic(classic);
}

const struct h5press_classic_facts *h5press_classic_behind(hid_t file)
{
    const struct h5press_classic *classic = *find_file(file);
    return classic ? &classic->facts : NULL;
}

const struct h5press_classic_variable *h5press_classic_variable(hid_t file, const char *path)
{
    const struct h5press_classic *classic = *find_file(file);
    if (!classic)
        return NULL;
    struct h5press_classic_variable key = {0};
    snprintf(key.name.text, sizeof key.name.text, "%s", path + strspn(path, "/"));
    return bsearch(&key, classic->variables, classic->schema.variable_count, sizeof key,
                   compare_variables);
}

/* netCDF-3 has no locks, and a file that shrinks would read as zeros. */
static bool check_unchanged(const struct h5press_classic *classic, struct h5press_error *error)
{
    struct stat now;
    if (fstat(fileno(classic->stream), &now) != 0)
        return h5press_fail(error, "cannot read: %s", strerror(errno));
    return (now.st_size == classic->status.st_size && now.st_mtime == classic->status.st_mtime) ||
           h5press_fail(error, "%s changed while it was being read", classic->facts.path);
}

bool h5press_classic_read(const struct h5press_classic_variable *variable,
                          const struct h5press_box *box, void *values, struct h5press_error *error)
{
    struct h5press_classic *file = variable->file;
    const struct h5press_nc_variable *described = &file->schema.variables[variable->id];
    if (h5press_band_suits(&file->band, &file->schema, described))
        return h5press_band_read(&file->band, &file->schema, described,
                                 file->layout.offsets[variable->id], box, values, error) &&
               check_unchanged(file, error);
    size_t start[H5PRESS_RANK_LIMIT] = {0};
    size_t count[H5PRESS_RANK_LIMIT] = {0};
    for (int axis = 0; axis < box->rank; axis++) {
        start[axis] = box->start[axis];
        count[axis] = box->count[axis];
    }
    int status = h5press_nc.get_vara(file->ncid, variable->id, start, count, values);
    return h5press_nc_ok(status, "cannot read", error) && check_unchanged(file, error);
}

static bool read_schema_of_skeleton(hid_t skeleton, struct h5press_schema *schema,
                                    struct h5press_error *error)
{
    const char *what = "cannot read it back as netCDF-4";
    if (!h5press_ok(H5Fflush(skeleton, H5F_SCOPE_LOCAL), what, error))
        return false;
    ssize_t bytes = H5Fget_file_image(skeleton, NULL, 0);
    if (!h5press_ok(bytes, what, error))
        return false;
    /* The driver's own memory: a copy by H5Fget_file_image() has a wrong checksum in HDF5 1.10. */
    void *handle = NULL;
    if (!h5press_ok(H5Fget_vfd_handle(skeleton, H5P_DEFAULT, &handle), what, error))
        return false;
    void *image = *(void **)handle;
    int ncid = NOT_OPEN;
    if (!h5press_nc_ok(h5press_nc.open_mem("skeleton", NC_NOWRITE, (size_t)bytes, image, &ncid),
                       what, error))
        return false;
    bool ok = h5press_schema_read(ncid, schema, error);
    h5press_nc.close(ncid);
    return ok;
}

bool h5press_classic_check_skeleton(hid_t file, struct h5press_error *error)
{
    const struct h5press_classic *classic = *find_file(file);
    if (!classic)
        return true;
    SCOPED_SCHEMA seen = {0};
    if (!read_schema_of_skeleton(classic->skeleton, &seen, error))
        return h5press_fail(error, "%s: %s", classic->facts.path, error->text);
    return h5press_schemas_match(&classic->schema, &seen, error) ||
           h5press_fail(error, "%s: %s would not be the same in netCDF-4", classic->facts.path,
                        error->text);
}
