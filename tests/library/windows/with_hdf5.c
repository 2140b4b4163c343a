/*
 * The DLLs under a real HDF5 for Windows; run.sh builds and runs it, with HDF5_PLUGIN_PATH set.
 * It leaves written.h5 in the working folder, laid out as the golden files are: each group has the
 * filtered dataset `stored` and the unfiltered `expected`.
 */
#include "tests/helpers/testing.h"

#include <h5press.h>
#include <math.h>

enum { ROWS = 300, COLUMNS = 500, VALUES = ROWS * COLUMNS, THREADS = 3, MAX_NAME = 256 };

static const struct pipeline {
    const char *name;
    int id;
    size_t count;
    unsigned values[3];
    float tolerance;
} pipelines[] = {
    {"bitround", H5PRESS_FILTER_BITROUND, 1, {9}, 0.0625F},
    {"bitshuffle", H5PRESS_FILTER_BITSHUFFLE, 2, {0, H5PRESS_BITSHUFFLE_LZ4}, 0},
    {"blosc", H5PRESS_FILTER_BLOSC, 0, {0}, 0},
    {"bzip2", H5PRESS_FILTER_BZIP2, 1, {9}, 0},
    {"deflate", H5PRESS_FILTER_DEFLATE, 1, {4}, 0},
    {"gzip", H5Z_FILTER_DEFLATE, 1, {4}, 0},
    {"lz4", H5PRESS_FILTER_LZ4, 0, {0}, 0},
    {"passthrough", H5PRESS_FILTER_PASSTHROUGH, 0, {0}, 0},
    {"predict", H5PRESS_FILTER_PREDICT, 0, {0}, 0},
    {"predict-digits", H5PRESS_FILTER_PREDICT, 2, {H5PRESS_DIGITS, 2}, 0.005F},
    {"quantize", H5PRESS_FILTER_QUANTIZE, 1, {2}, 0.005F},
    {"zstd", H5PRESS_FILTER_ZSTD, 1, {3}, 0},
};

static float field[VALUES];
static float back[VALUES];

static void make_field(void)
{
    for (int i = 0; i < VALUES; i++)
        field[i] = (float)(40 * sin(i % COLUMNS / 9.0) * cos(i / COLUMNS / 7.0));
}

static hid_t create(hid_t parent, const char *name, hid_t dcpl)
{
    hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
    hid_t dataset =
        H5Dcreate2(parent, name, H5T_NATIVE_FLOAT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    H5Sclose(space);
    return dataset;
}

static hid_t chunked(void)
{
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){64, 256});
    return dcpl;
}

/* With 0 threads, HDF5 runs the filters. */
static void write_and_close(hid_t dataset, const float *values, unsigned threads)
{
    assert_true(dataset >= 0);
    assert_true((threads ? h5press_write(dataset, H5T_NATIVE_FLOAT, NULL, NULL, values, threads)
                         : H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                                    values)) >= 0);
    assert_true(H5Dclose(dataset) >= 0);
}

static void read_back(hid_t parent, const char *name, float tolerance, unsigned threads)
{
    hid_t dataset = H5Dopen2(parent, name, H5P_DEFAULT);
    memset(back, 0, sizeof back);
    assert_true(
        (threads ? h5press_read(dataset, H5T_NATIVE_FLOAT, NULL, NULL, back, threads)
                 : H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, back)) >= 0);
    H5Dclose(dataset);
    for (int i = 0; i < VALUES; i++)
        assert_true(fabsf(back[i] - field[i]) <= tolerance);
    assert_int_equal(memcmp(back, field, sizeof field) != 0, tolerance > 0);
}

static void write_each_filter(const char *path, unsigned write_threads, unsigned read_threads)
{
    make_field();
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (const struct pipeline *p = pipelines; p < pipelines + COUNT_OF(pipelines); p++) {
        hid_t group = H5Gcreate2(file, p->name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        hid_t dcpl = chunked();
        assert_true(H5Pset_filter(dcpl, p->id, H5Z_FLAG_MANDATORY, p->count, p->values) >= 0);
        write_and_close(create(group, "stored", dcpl), field, write_threads);
        read_back(group, "stored", p->tolerance, read_threads);
        write_and_close(create(group, "expected", H5P_DEFAULT), back, 0);
        H5Pclose(dcpl);
        H5Gclose(group);
    }
    assert_true(H5Fclose(file) >= 0);
}

TEST(each_plugin_writes_and_reads)
{
    write_each_filter("written.h5", 0, 0);
    assert_true(H5close() >= 0); /* unloads the plugins */
    write_each_filter("written.h5", 0, 0);
}

TEST(threads_read_what_plugins_write_and_the_reverse)
{
    write_each_filter("threads.h5", 0, THREADS);
    write_each_filter("threads.h5", THREADS, 0);
}

TEST(registered_and_accelerated_filters_write_and_read)
{
    assert_true(H5close() >= 0);
    assert_true(H5PLset_loading_state(0) >= 0);
    assert_true(h5press_register() >= 0);
    if (h5press_accelerate() < 0)
        fail_msg("%s", h5press_last_error());
    write_each_filter("registered.h5", 0, 0);
    assert_true(H5close() >= 0);
    assert_true(H5PLset_loading_state(H5PL_ALL_PLUGIN) >= 0);
}

static herr_t note_message(unsigned depth, const H5E_error2_t *entry, void *found)
{
    (void)depth;
    *(bool *)found |= strstr(entry->desc, "quantize: ") != NULL;
    return 0;
}

TEST(a_refusal_reaches_the_error_stack)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = H5Fcreate("refused.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
    hid_t dcpl = chunked();
    H5Pset_fletcher32(dcpl); /* of values that rounding would then change */
    assert_true(h5press_set_quantize(dcpl, 2) >= 0);
    assert_true(H5Dcreate2(file, "x", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT) < 0);
    bool found = false;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, note_message, &found);
    assert_true(found);
    assert_true(H5close() >= 0);
}

static struct h5press_buffer read_bytes(hid_t file, const char *name, hid_t type)
{
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    hid_t space = H5Dget_space(dataset);
    size_t size = H5Tget_size(type) * (size_t)H5Sget_simple_extent_npoints(space);
    struct h5press_buffer bytes = {calloc(size, 1), size, size};
    if (H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data) < 0)
        fail_msg("cannot read %s", name);
    H5Sclose(space);
    H5Dclose(dataset);
    return bytes;
}

/* Compares GROUP/stored with GROUP/expected, and any other GROUP/NAME with plain/NAME. */
static herr_t compare(hid_t file, const char *path, const H5L_info2_t *link, void *count)
{
    (void)link;
    const char *slash = strrchr(path, '/');
    bool is_reference = !slash || strstr(path, "plain/") == path || strcmp(slash, "/expected") == 0;
    if (is_reference || strstr(path, "lzf") == path) /* the cross build has no liblzf */
        return 0;
    char reference[MAX_NAME];
    if (strcmp(slash, "/stored") == 0)
        snprintf(reference, sizeof reference, "%.*s/expected", (int)(slash - path), path);
    else
        snprintf(reference, sizeof reference, "plain%s", slash);
    /* PyTables stores values in the machine's byte order, so the two types may differ. */
    hid_t dataset = H5Dopen2(file, reference, H5P_DEFAULT);
    hid_t type = H5Dget_type(dataset);
    struct h5press_buffer stored = read_bytes(file, path, type);
    struct h5press_buffer expected = read_bytes(file, reference, type);
    H5Tclose(type);
    H5Dclose(dataset);
    if (stored.size != expected.size || memcmp(stored.data, expected.data, stored.size) != 0)
        fail_msg("%s differs from %s", path, reference);
    free(stored.data);
    free(expected.data);
    ++*(int *)count;
    return 0;
}

TEST(the_golden_files_read_exactly)
{
    static const char *const paths[] = {GOLDEN "/1.0.h5",
                                        GOLDEN "/1.1.h5",
                                        GOLDEN "/1.2.h5",
                                        GOLDEN "/members/1.1.h5",
                                        GOLDEN "/shared-ids/h5press-1.1.h5",
                                        GOLDEN "/shared-ids/hdf5plugin.h5",
                                        GOLDEN "/shared-ids/pytables.h5"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        int count = 0;
        hid_t file = H5Fopen(paths[i], H5F_ACC_RDONLY, H5P_DEFAULT);
        assert_true(H5Lvisit2(file, H5_INDEX_NAME, H5_ITER_INC, compare, &count) >= 0);
        assert_true(count > 0);
        printf("%d datasets of %s\n", count, paths[i] + sizeof GOLDEN);
        H5Fclose(file);
    }
}

RUN_TESTS(T(each_plugin_writes_and_reads), T(threads_read_what_plugins_write_and_the_reverse),
          T(registered_and_accelerated_filters_write_and_read),
          T(a_refusal_reaches_the_error_stack), T(the_golden_files_read_exactly))
