/*
 * Makes awkward calls of H5Dread and H5Dwrite, and prints all that a program can see of each: the
 * result, the values, the error stack and the calls of its error handler. It knows nothing of
 * h5press. Each scene's name goes to standard error too, ahead of what the preload says of it.
 */
#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { ROWS = 512, COLUMNS = 512, CHUNK_ROWS = 32, CACHE_BYTES = 256 * 1024 };
enum { ZSTD = 32015, QUANTIZE = 48502 };

static float values[ROWS][COLUMNS];
static int handler_calls;
static int filter_calls;
static hid_t fapl, dcpl, dapl, file, dataset;

static herr_t count_error(hid_t stack, void *data)
{
    (void)stack;
    ++*(int *)data;
    return 0;
}

static herr_t print_entry(unsigned depth, const H5E_error2_t *entry, void *data)
{
    (void)data;
    /* The details of a system call include the time. */
    printf("  %u %s: %.*s\n", depth, entry->func_name, (int)strcspn(entry->desc, ":"), entry->desc);
    return 0;
}

static void show(herr_t status)
{
    unsigned long sum = 0;
    for (size_t i = 0; status >= 0 && i < sizeof values; i++)
        sum = sum * 31 + ((unsigned char *)values)[i];
    printf("status %d, values %lx, handler %d, filter %d\n", status, sum, handler_calls,
           filter_calls);
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, print_entry, NULL);
}

static void make_values(void)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            values[row][column] = (float)(row * column % 1000) / 7;
}

static void write_with(hid_t type, hid_t memory, hid_t space, hid_t dxpl)
{
    make_values();
    show(H5Dwrite(dataset, type, memory, space, dxpl, values));
}

static void read_with(hid_t type, hid_t memory, hid_t space, hid_t dxpl)
{
    memset(values, 1, sizeof values);
    show(H5Dread(dataset, type, memory, space, dxpl, values));
}

static void write_all(void)
{
    write_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT);
}

static void read_all(void)
{
    read_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT);
}

static hid_t rows(hsize_t first, hsize_t count)
{
    hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){first, 0}, NULL,
                        (hsize_t[]){count, COLUMNS}, NULL);
    return space;
}

static void create(void)
{
    file = H5Fcreate("calls.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    dataset = H5Dcreate2(file, "d", H5T_NATIVE_FLOAT, rows(0, ROWS), H5P_DEFAULT, dcpl, dapl);
}

static void reopen(unsigned flags)
{
    H5Dclose(dataset);
    H5Fclose(file);
    file = H5Fopen("calls.h5", flags, fapl);
    dataset = H5Dopen2(file, "d", dapl);
}

/* Creates the dataset and fills it in pieces that are too small for the threads. */
static void prepare(void)
{
    create();
    make_values();
    for (hsize_t row = 0; row < ROWS; row += 4)
        H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, rows(row, 4), H5P_DEFAULT, values);
}

static void plain(void)
{
    create();
    write_all();
    read_all();
}

static void core_driver(void)
{
    H5Pset_fapl_core(fapl, 1 << 20, 0);
    plain();
}

static void stdio_driver(void)
{
    H5Pset_fapl_stdio(fapl);
    plain();
}

static void late_allocation(void)
{
    H5Pset_alloc_time(dcpl, H5D_ALLOC_TIME_LATE);
    plain();
}

static void unfiltered_edges(void)
{
    H5Pset_chunk(dcpl, 2, (hsize_t[]){50, COLUMNS});
    H5Pset_chunk_opts(dcpl, H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS);
    plain();
}

static void large_cache(void)
{
    H5Pset_chunk_cache(dapl, 521, sizeof values, 0.75);
    plain();
}

static void cached_changes(void)
{
    prepare();
    hid_t other = H5Dopen2(H5Freopen(file), "d", H5P_DEFAULT);
    H5Dwrite(other, H5T_NATIVE_FLOAT, rows(100, 3), rows(300, 3), H5P_DEFAULT, values);
    read_all();
    H5Dwrite(other, H5T_NATIVE_FLOAT, rows(100, 3), rows(300, 3), H5P_DEFAULT, values);
    write_all();
    memset(values, 0, sizeof values);
    show(H5Dread(other, H5T_NATIVE_FLOAT, H5S_ALL, rows(300, 3), H5P_DEFAULT, values));
}

static void rounding(void)
{
    H5Premove_filter(dcpl, H5Z_FILTER_ALL);
    H5Pset_filter(dcpl, QUANTIZE, 0, 1, (unsigned[]){0});
    plain();
    reopen(H5F_ACC_RDONLY);
    read_all();
}

static void conversion(void)
{
    prepare();
    read_with(H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT);
    write_with(H5T_IEEE_F32BE, H5S_ALL, H5S_ALL, H5P_DEFAULT);
}

static void transform(void)
{
    create();
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    write_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, dxpl);
    H5Pset_data_transform(dxpl, "2*x+1");
    write_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, dxpl);
    read_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, dxpl);
}

static void selections(void)
{
    prepare();
    hid_t gapped = rows(0, 200);
    H5Sselect_hyperslab(gapped, H5S_SELECT_OR, (hsize_t[]){300, 0}, NULL, (hsize_t[]){200, COLUMNS},
                        NULL);
    read_with(H5T_NATIVE_FLOAT, rows(0, 400), gapped, H5P_DEFAULT);
    read_with(H5T_NATIVE_FLOAT, gapped, rows(0, 400), H5P_DEFAULT);
    hid_t narrow = rows(0, 1);
    H5Sselect_hyperslab(narrow, H5S_SELECT_SET, (hsize_t[]){0, 0}, NULL, (hsize_t[]){ROWS, 400},
                        NULL);
    read_with(H5T_NATIVE_FLOAT, narrow, rows(0, 400), H5P_DEFAULT);
}

static void bad_arguments(void)
{
    prepare();
    hid_t closed = rows(0, ROWS);
    H5Sclose(closed);
    read_with(H5T_NATIVE_FLOAT, closed, H5S_ALL, H5P_DEFAULT);
    read_with(H5T_NATIVE_FLOAT, rows(0, ROWS), closed, H5P_DEFAULT);
    read_with(dcpl, H5S_ALL, H5S_ALL, H5P_DEFAULT);
    read_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, dcpl);
    read_with(H5T_NATIVE_FLOAT, rows(0, 400), rows(0, 401), H5P_DEFAULT);
    write_with(H5T_NATIVE_FLOAT, rows(0, 400), rows(200, 400), H5P_DEFAULT);
    write_with(H5T_NATIVE_FLOAT, rows(200, 400), rows(0, 400), H5P_DEFAULT);
    show(H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, NULL));
    show(H5Dread(file, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    show(H5Dread(-1, H5T_NATIVE_FLOAT, rows(0, ROWS), H5S_ALL, H5P_DEFAULT, values));
}

static void read_only(void)
{
    prepare();
    reopen(H5F_ACC_RDONLY);
    write_all();
    read_all();
}

static void unwritten(void)
{
    H5Pset_fill_value(dcpl, H5T_NATIVE_FLOAT, &(float){5});
    create();
    read_all();
    write_with(H5T_NATIVE_FLOAT, H5S_ALL, rows(70, 400), H5P_DEFAULT);
    read_all();
}

static void undefined_fill(void)
{
    H5Pset_fill_value(dcpl, H5T_NATIVE_FLOAT, NULL);
    create();
    read_all();
}

static H5Z_cb_return_t go_on(H5Z_filter_t filter, void *buffer, size_t size, void *data)
{
    (void)filter, (void)buffer, (void)size, (void)data;
    filter_calls++;
    return H5Z_CB_CONT;
}

static void damage(void)
{
    H5Premove_filter(dcpl, H5Z_FILTER_ALL);
    H5Pset_fletcher32(dcpl);
    prepare();
    H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, (hsize_t[]){CHUNK_ROWS, 0},
                   CHUNK_ROWS * sizeof values[0] + 4, values);
    reopen(H5F_ACC_RDONLY);
    read_all();
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_filter_callback(dxpl, go_on, NULL);
    read_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, dxpl);
    dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_edc_check(dxpl, H5Z_DISABLE_EDC);
    read_with(H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, dxpl);
}

static size_t count_chunk(unsigned flags, size_t count, const unsigned settings[], size_t nbytes,
                          size_t *size, void **buffer)
{
    (void)flags, (void)count, (void)settings, (void)size, (void)buffer;
    filter_calls++;
    return nbytes;
}

static void replaced_filter(void)
{
    H5Zregister(&(H5Z_class2_t){H5Z_CLASS_T_VERS, ZSTD, 1, 1, "mine", NULL, NULL, count_chunk});
    H5Pset_filter(dcpl, ZSTD, 0, 0, NULL);
    plain();
}

static void removed_filter(void)
{
    H5Pset_filter(dcpl, ZSTD, 0, 0, NULL);
    plain();
    H5Dclose(dataset);
    H5Zunregister(ZSTD);
    H5PLset_loading_state(0);
    dataset = H5Dopen2(file, "d", dapl);
    read_all();
    H5PLset_loading_state(H5PL_ALL_PLUGIN);
}

static void swmr(void)
{
    H5Pset_libver_bounds(fapl, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
    create();
    write_all();
    H5Fstart_swmr_write(file);
    write_all();
    reopen(H5F_ACC_RDONLY | H5F_ACC_SWMR_READ);
    read_all();
}

static void old_handler(void)
{
    create();
    H5Eset_auto1(NULL, NULL);
    write_all();
}

/* The file may not grow, so the chunk that waits in the cache is lost. The program must be told. */
static void full_disk(void)
{
    create();
    make_values();
    H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, rows(0, 4), H5P_DEFAULT, values);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, limit.rlim_max});
    herr_t read = H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    /* HDF5 itself may leave the chunk in the cache, and meet the failure at the flush. */
    printf("told %d\n", read < 0 || H5Dflush(dataset) < 0);
    handler_calls = 0;
    write_all();
    setrlimit(RLIMIT_FSIZE, &limit);
}

#if H5_VERSION_GE(1, 12, 0)
#include <H5VLpassthru.h>

static void other_connector(void)
{
    hid_t native = H5VLget_connector_id_by_name("native");
    H5Pset_vol(fapl, H5VL_PASSTHRU, &(H5VL_pass_through_info_t){native, NULL});
    plain();
}
#endif

#define SCENE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }
/* clang-format off */
static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    SCENE(plain), SCENE(core_driver), SCENE(stdio_driver), SCENE(late_allocation),
    SCENE(unfiltered_edges), SCENE(large_cache), SCENE(cached_changes), SCENE(rounding),
    SCENE(conversion), SCENE(transform), SCENE(selections), SCENE(bad_arguments), SCENE(read_only),
    SCENE(unwritten), SCENE(undefined_fill), SCENE(damage), SCENE(replaced_filter),
    SCENE(removed_filter), SCENE(swmr), SCENE(old_handler), SCENE(full_disk),
#if H5_VERSION_GE(1, 12, 0)
    SCENE(other_connector),
#endif
};
/* clang-format on */

int main(void)
{
    for (size_t i = 0; i < sizeof scenes / sizeof scenes[0]; i++) {
        printf("== %s\n", scenes[i].name);
        fprintf(stderr, "== %s\n", scenes[i].name);
        handler_calls = filter_calls = 0;
        H5Eset_auto2(H5E_DEFAULT, count_error, &handler_calls);
        fapl = H5Pcreate(H5P_FILE_ACCESS);
        dapl = H5Pcreate(H5P_DATASET_ACCESS);
        dcpl = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_chunk_cache(dapl, 521, CACHE_BYTES, 0.75);
        H5Pset_chunk(dcpl, 2, (hsize_t[]){CHUNK_ROWS, COLUMNS});
        H5Pset_shuffle(dcpl);
        H5Pset_deflate(dcpl, 1);
        scenes[i].play();
        H5close(); /* closes every id, and the next scene gets the same numbers again */
    }
    return 0;
}
