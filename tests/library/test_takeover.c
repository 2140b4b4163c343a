/*
 * libh5press_threads.so under several calling threads, fork and H5close. This program is linked to
 * it ahead of HDF5, which has the effect of a preload and also suits the sanitizers.
 */
#include "tests/helpers/testing.h"

#include <hdf5.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 500, COLUMNS = 400, ELEMENTS = ROWS * COLUMNS, CALLERS = 3, ROUNDS = 6 };

/* In a file in memory, with edge chunks on both axes and a cache that holds two chunks. */
static hid_t create(const char *name)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(fapl, MIB, false);
    H5Pset_cache(fapl, 0, 521, 128 * KIB, 0.75);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){90, 150});
    H5Pset_shuffle(dcpl);
    H5Pset_deflate(dcpl, 1);
    hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
    hid_t dataset = H5Dcreate2(file, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(dcpl);
    H5Pclose(fapl);
    return dataset;
}

/* Writes a ramp that starts at `first`, and reads. Returns whether that gave one whole ramp. */
static bool write_and_read(hid_t dataset, int first, bool expects_own)
{
    int *values = malloc(ELEMENTS * sizeof *values);
    if (!values)
        return false;
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = first + i;
    bool ok = H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    memset(values, 0, ELEMENTS * sizeof *values);
    ok &= H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    for (int i = 0; i < ELEMENTS; i++)
        ok &= values[i] == (expects_own ? first : values[0]) + i;
    free(values);
    return ok;
}

static atomic_int failures;
static atomic_int next_ramp;

static void *call_often(void *shared)
{
    for (int round = 0; round < ROUNDS; round++)
        failures += !write_and_read(*(hid_t *)shared, ++next_ramp, false);
    return NULL;
}

TEST(each_call_is_one_step_to_other_threads)
{
    hbool_t is_thread_safe = false;
    H5is_library_threadsafe(&is_thread_safe);
    if (!is_thread_safe)
        skip();
    hid_t dataset = create("shared");
    pthread_t callers[CALLERS];
    for (size_t i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, call_often, &dataset), 0);
    for (size_t i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
    assert_int_equal(failures, 0);
    H5Dclose(dataset);
}

TEST(a_child_and_its_parent_go_on)
{
    hid_t dataset = create("forked");
    assert_true(write_and_read(dataset, 1, true));
    pid_t child = fork();
    if (child == 0)
        _exit(!write_and_read(dataset, 2, true));
    assert_true(write_and_read(dataset, 3, true));
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    H5Dclose(dataset);
}

TEST(the_library_may_close_and_start_again)
{
    for (int round = 0; round < 2; round++) {
        assert_true(write_and_read(create("closed"), round, true));
        assert_true(H5close() >= 0);
    }
}

TEST(the_callers_signal_mask_is_kept)
{
    hid_t dataset = create("masked");
    assert_true(write_and_read(dataset, 1, true));
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    assert_false(sigismember(&mask, SIGTERM));
    H5Dclose(dataset);
}

RUN_TESTS(T(each_call_is_one_step_to_other_threads), T(a_child_and_its_parent_go_on),
          T(the_library_may_close_and_start_again), T(the_callers_signal_mask_is_kept))
