/* h5press_read() and h5press_write() against H5Dread and H5Dwrite, over random pipelines. */
#include "lib/h5press.h"
#include "lib/io/box.h"
#include "lib/io/pool.h"
#include "tests/helpers/allocations.h"
#include "tests/helpers/testing.h"

#include <sched.h>

enum { MOST_BYTES = 1 << 20 };

static hid_t memory_file(bool latest)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(fapl, MIB, false);
    H5Pset_libver_bounds(fapl, latest ? H5F_LIBVER_LATEST : H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
    hid_t file = H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Pclose(fapl);
    assert_true(file >= 0 && h5press_register() == 0);
    return file;
}

/* Returns whether the pipeline rounds. */
static bool add_random_filters(uint64_t *seed, hid_t dcpl)
{
    static const H5Z_filter_t lossless[] = {H5Z_FILTER_DEFLATE,     H5Z_FILTER_FLETCHER32,
                                            H5PRESS_FILTER_DEFLATE, H5PRESS_FILTER_ZSTD,
                                            H5PRESS_FILTER_PREDICT, H5PRESS_FILTER_PASSTHROUGH};
    bool shuffles_first = random_below(seed, 2);
    size_t rounding = random_below(seed, 8);
    if (shuffles_first)
        H5Pset_shuffle(dcpl);
    if (rounding == 0)
        h5press_set_quantize(dcpl, 1);
    else if (rounding == 1)
        h5press_set_bitround(dcpl, 6);
    else if (rounding == 2)
        h5press_set_predict(dcpl, H5PRESS_DIGITS, 2);
    size_t first = random_below(seed, 7);
    for (size_t i = 0, count = random_below(seed, 4); i < count; i++) {
        size_t pick = (first + 3 * i) % 7;
        if (pick < COUNT_OF(lossless) &&
            !(lossless[pick] == H5PRESS_FILTER_PREDICT && rounding == 2))
            H5Pset_filter(dcpl, lossless[pick], H5Z_FLAG_MANDATORY,
                          lossless[pick] != H5PRESS_FILTER_PREDICT, (unsigned[]){1});
        else if (pick == COUNT_OF(lossless) && !shuffles_first)
            H5Pset_shuffle(dcpl);
    }
    return rounding <= 2;
}

static struct h5press_box random_box(uint64_t *seed, const struct h5press_box *whole)
{
    struct h5press_box box = *whole;
    for (int axis = 0; axis < box.rank && random_below(seed, 4); axis++) {
        box.start[axis] = random_below(seed, whole->count[axis]);
        box.count[axis] = 1 + random_below(seed, whole->count[axis] - box.start[axis]);
    }
    return box;
}

static void plainly(hid_t dataset, hid_t type, const struct h5press_box *box, void *data,
                    bool writing)
{
    hid_t memory = H5Screate_simple(box->rank, box->count, NULL);
    hid_t space = H5Dget_space(dataset);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, box->start, NULL, box->count, NULL);
    assert_true((writing ? H5Dwrite(dataset, type, memory, space, H5P_DEFAULT, data)
                         : H5Dread(dataset, type, memory, space, H5P_DEFAULT, data)) >= 0);
    H5Sclose(space);
    H5Sclose(memory);
}

/* Twins that get the same writes: [0] only ever through HDF5, [1] either way. */
struct twins {
    hid_t datasets[2];
    hid_t type;
    struct h5press_box whole;
};

static void assert_same(const struct twins *twins, const struct h5press_box *box, hid_t type,
                        unsigned threads)
{
    static uint8_t results[3][MOST_BYTES];
    size_t bytes = h5press_volume(box->rank, box->count) * H5Tget_size(type);
    for (size_t i = 0; i < 3; i++)
        memset(results[i], 0xEE, bytes);
    plainly(twins->datasets[0], type, box, results[0], false);
    assert_int_equal(
        h5press_read(twins->datasets[1], type, box->start, box->count, results[1], threads), 0);
    plainly(twins->datasets[1], type, box, results[2], false);
    assert_memory_equal(results[0], results[1], bytes);
    assert_memory_equal(results[0], results[2], bytes);
}

static void write_both(uint64_t *seed, const struct twins *twins)
{
    struct h5press_box box = random_box(seed, &twins->whole);
    size_t size = H5Tget_size(twins->type);
    struct h5press_chunk_form model =
        make_dataset(H5Tget_class(twins->type) == H5T_FLOAT ? H5PRESS_FLOAT : H5PRESS_SIGNED, size,
                     1, (uint64_t[]){h5press_volume(box.rank, box.count)});
    model.element.big_endian = H5Tget_order(twins->type) == H5T_ORDER_BE;
    uint8_t *data = make_chunk(seed, &model, (enum pattern)random_below(seed, PATTERNS), false);
    plainly(twins->datasets[0], twins->type, &box, data, true);
    if (random_below(seed, 4) == 0)
        plainly(twins->datasets[1], twins->type, &box, data, true); /* stays in the chunk cache */
    else
        assert_int_equal(h5press_write(twins->datasets[1], twins->type, box.start, box.count, data,
                                       (unsigned)random_below(seed, 5)),
                         0);
    free(data);
}

static struct twins make_twins(uint64_t *seed, hid_t file, bool grows)
{
    const hid_t types[] = {H5T_IEEE_F32LE, H5T_IEEE_F32BE, H5T_IEEE_F64LE,
                           H5T_STD_I16BE,  H5T_STD_U8LE,   H5T_STD_I64LE};
    struct twins twins = {.type = types[random_below(seed, COUNT_OF(types))],
                          .whole.rank = 1 + (int)random_below(seed, 3)};
    hsize_t chunk[3];
    hsize_t most[3];
    for (int axis = 0; axis < twins.whole.rank; axis++) {
        size_t length = twins.whole.count[axis] =
            1 + random_below(seed, (size_t[]){3000, 90, 24}[twins.whole.rank - 1]);
        chunk[axis] = min_u64(length, 1 + length / 5 + random_below(seed, length));
        most[axis] = grows && (axis == 0 || random_below(seed, 2)) ? H5S_UNLIMITED : length;
    }
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    hid_t dapl = H5Pcreate(H5P_DATASET_ACCESS);
    hid_t space = H5Screate_simple(twins.whole.rank, twins.whole.count, most);
    H5Pset_chunk(dcpl, twins.whole.rank, chunk);
    if (random_below(seed, 2))
        H5Pset_fill_value(dcpl, H5T_NATIVE_DOUBLE, &(double){99.9});
    if (random_below(seed, 8) == 0)
        H5Pset_alloc_time(dcpl, H5D_ALLOC_TIME_EARLY);
    /* HDF5's cache returns values that have not been rounded yet. */
    if (add_random_filters(seed, dcpl))
        H5Pset_chunk_cache(dapl, 0, 0, 1);
    for (size_t i = 0; i < 2; i++)
        assert_true((twins.datasets[i] = H5Dcreate_anon(file, twins.type, space, dcpl, dapl)) >= 0);
    H5Sclose(space);
    H5Pclose(dapl);
    H5Pclose(dcpl);
    return twins;
}

TEST(the_result_is_always_hdf5s)
{
    uint64_t seed = 1;
    for (size_t trial = 0; trial < trials(500); trial++) {
        hid_t file = memory_file(trial % 2);
        bool grows = trial % 3 == 0;
        struct twins twins = make_twins(&seed, file, grows);
        for (size_t step = 0; step < 5; step++) {
            struct h5press_box box = random_box(&seed, &twins.whole);
            if (step == 0 || random_below(&seed, 2))
                assert_same(&twins, &box, twins.type, (unsigned)random_below(&seed, 5));
            write_both(&seed, &twins);
        }
        twins.whole.count[0] += grows ? 7 : 0; /* uncovers the padding of edge chunks */
        for (size_t i = 0; grows && i < 2; i++)
            assert_true(H5Dset_extent(twins.datasets[i], twins.whole.count) >= 0);
        assert_same(&twins, &twins.whole, twins.type, 3);
        assert_same(&twins, &twins.whole, H5T_NATIVE_INT, 3);
        assert_true(H5Dclose(twins.datasets[0]) >= 0 && H5Dclose(twins.datasets[1]) >= 0 &&
                    H5Fclose(file) >= 0);
    }
}

enum { SIDE = 64, ROWS = 8 };
static int32_t square[SIDE][SIDE];
static int32_t read_back[SIDE][SIDE];

/* Eight chunks behind shuffle and gzip, holding `square`. Closing the dataset closes its file. */
static hid_t square_dataset(void)
{
    hid_t file = memory_file(false);
    hid_t space = H5Screate_simple(2, (hsize_t[]){SIDE, SIDE}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){ROWS, SIDE});
    H5Pset_shuffle(dcpl);
    H5Pset_deflate(dcpl, 4);
    hid_t dataset =
        H5Dcreate2(file, "square", H5T_NATIVE_INT32, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    for (int32_t i = 0; i < SIDE * SIDE; i++)
        square[i / SIDE][i % SIDE] = i * 1001;
    assert_int_equal(h5press_write(dataset, H5T_NATIVE_INT32, NULL, NULL, square, 2), 0);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    return dataset;
}

static void assert_holds_square(hid_t dataset)
{
    assert_int_equal(h5press_read(dataset, H5T_NATIVE_INT32, NULL, NULL, read_back, 2), 0);
    assert_memory_equal(read_back, square, sizeof square);
    assert_true(H5Dread(dataset, H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, read_back) >= 0);
    assert_memory_equal(read_back, square, sizeof square);
}

TEST(filter_masks_are_honoured)
{
    hid_t dataset = square_dataset();
    assert_true(H5Dwrite_chunk(dataset, H5P_DEFAULT, 3, (hsize_t[]){ROWS, 0}, sizeof *square * ROWS,
                               square[ROWS]) >= 0);
    assert_holds_square(dataset);
    square[ROWS + 1][5] = -1;
    assert_int_equal(h5press_write(dataset, H5T_NATIVE_INT32, (hsize_t[]){ROWS + 1, 5},
                                   (hsize_t[]){1, 1}, &square[ROWS + 1][5], 2),
                     0);
    assert_holds_square(dataset);
    H5Dclose(dataset);
}

TEST(errors_name_their_cause)
{
    hid_t dataset = square_dataset();
    assert_int_equal(h5press_read(dataset, H5T_NATIVE_INT32, (hsize_t[]){1, 0},
                                  (hsize_t[]){SIDE, 1}, read_back, 2),
                     -1);
    assert_contains(h5press_last_error(), "the selection runs past axis 0, which has length 64");
    assert_int_equal(h5press_read(H5I_INVALID_HID, H5T_NATIVE_INT32, NULL, NULL, read_back, 2), -1);
    assert_true(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, (hsize_t[]){40, 0}, 7, "garbage") >= 0);
    assert_int_equal(h5press_read(dataset, H5T_NATIVE_INT32, NULL, NULL, read_back, 4), -1);
    assert_contains(h5press_last_error(), "chunk at [40, 0]: gzip: damaged chunk");
    H5Dclose(dataset);
}

TEST(every_failed_allocation_is_a_clean_error)
{
    long failures = 0;
    hid_t dataset = square_dataset();
    for (unsigned trial = 0; trial < 4; trial++) {
        for (long fail_at = 1;; fail_at++, failures++) {
            memset(read_back, 0, sizeof read_back);
            reset_allocations(fail_at);
            herr_t status =
                trial % 2 ? h5press_read(dataset, H5T_NATIVE_INT32, NULL, NULL, read_back, trial)
                          : h5press_write(dataset, H5T_NATIVE_INT32, NULL, NULL, square, trial + 1);
            bool was_hit = allocations.made >= fail_at;
            reset_allocations(0);
            /* A read can do without the scratch for its next chunk. */
            assert_true(was_hit ? status < 0 || trial % 2 : status == 0);
            if (status == 0 && trial % 2)
                assert_memory_equal(read_back, square, sizeof square);
            assert_holds_square(dataset);
            if (!was_hit)
                break;
            if (status < 0)
                assert_contains(h5press_last_error(), "out of memory");
        }
    }
    assert_true(failures > 20);
    print_message("%ld allocations failed in turn\n", failures);
    H5Dclose(dataset);
}

TEST(the_default_thread_count_follows_affinity_and_openmp)
{
    cpu_set_t all;
    cpu_set_t one;
    sched_getaffinity(0, sizeof all, &all);
    setenv("OMP_NUM_THREADS", "1,4", 1);
    assert_int_equal(h5press_default_threads(), 1);
    setenv("OMP_NUM_THREADS", "many", 1);
    assert_int_equal(h5press_default_threads(), CPU_COUNT(&all));
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    assert_int_equal(h5press_default_threads(), 1);
    sched_setaffinity(0, sizeof all, &all);
}

RUN_TESTS(T(the_result_is_always_hdf5s), T(filter_masks_are_honoured), T(errors_name_their_cause),
          T(every_failed_allocation_is_a_clean_error),
          T(the_default_thread_count_follows_affinity_and_openmp))
