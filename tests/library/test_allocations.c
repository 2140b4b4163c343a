#include "common/hdf5/thread_workspace.h"
#include "filters/builtin/builtin.h"
#include "tests/helpers/allocations.h"
#include "tests/helpers/testing.h"

#include <malloc.h>

static const struct h5press_filter *const filters[] = {
    &h5press_deflate_filter, &h5press_zstd_filter,    &h5press_predict_filter,
    &h5press_gzip_filter,    &h5press_shuffle_filter, &h5press_fletcher32_filter};

struct job {
    const struct h5press_filter *filter;
    struct h5press_values values;
    enum h5press_direction direction;
    struct h5press_buffer buffer;
    bool ok;
    struct h5press_error error;
};

static void *run_job(void *argument)
{
    struct job *job = argument;
    job->ok = h5press_filter_run(job->filter, job->direction, job->values.at, job->values.count,
                                 &job->buffer, &job->error);
    return NULL;
}

/* A job that encodes a chunk of `rows` rows of 512 floats. */
static struct job make_job(uint64_t *seed, const struct h5press_filter *filter, uint64_t rows,
                           enum pattern pattern)
{
    struct h5press_chunk_form dataset = make_dataset(H5PRESS_FLOAT, 4, 2, (uint64_t[]){rows, 512});
    return (struct job){.filter = filter,
                        .values = filter->configure ? configured(filter, &dataset, 0, 0, 0)
                                                    : (struct h5press_values){1, {4}},
                        .buffer = {make_chunk(seed, &dataset, pattern, pattern % 2),
                                   dataset.chunk_bytes, dataset.chunk_bytes}};
}

struct decoding {
    struct job jobs[2 * PATTERNS];
    size_t sizes[2 * PATTERNS];
    bool presized;
};

/* The first round warms the thread up, as some methods have a scratch area of their own. */
static void *decode_all(void *argument)
{
    struct decoding *decoding = argument;
    for (size_t turn = 0; turn < 2 * COUNT_OF(decoding->jobs); turn++) {
        size_t i = turn % COUNT_OF(decoding->jobs);
        struct job job = decoding->jobs[i];
        size_t size = decoding->sizes[i];
        job.direction = H5PRESS_DECODE;
        job.buffer = buffer_of(job.buffer.data, job.buffer.size, decoding->presized ? size : 0);
        bool fits = decoding->presized || job.buffer.size >= size;
        void *before = job.buffer.data;
        reset_allocations(0);
        run_job(&job);
        REQUIRE(job.ok && job.buffer.size == size && allocations.reallocations == 0);
        REQUIRE(turn == i ||
                (allocations.made >= !fits && allocations.made <= !decoding->presized));
        REQUIRE(fits ? job.buffer.data == before : malloc_usable_size(job.buffer.data) <= 2 * size);
        free(job.buffer.data);
    }
    return NULL;
}

TEST(a_warm_decode_allocates_once_or_if_presized_never)
{
    uint64_t seed = 1;
    for (size_t f = 0; f < COUNT_OF(filters); f++) {
        static struct decoding decoding;
        for (size_t i = 0; i < COUNT_OF(decoding.jobs); i++) {
            decoding.jobs[i] = make_job(&seed, filters[f], i % 2 ? 7 : 300, (enum pattern)(i / 2));
            decoding.sizes[i] = decoding.jobs[i].buffer.size;
            run_job(&decoding.jobs[i]);
        }
        for (int presized = 0; presized < 2; presized++) {
            decoding.presized = presized;
            on_fresh_thread(decode_all, &decoding);
        }
        for (size_t i = 0; i < COUNT_OF(decoding.jobs); i++)
            free(decoding.jobs[i].buffer.data);
    }
}

/* Fails each allocation in turn, until the job gets through untouched. Returns how many. */
static long fail_each(struct job *job, const struct h5press_buffer *decoded)
{
    for (long fail_at = 1;; fail_at++) {
        struct job attempt = *job;
        attempt.buffer = buffer_of(job->buffer.data, job->buffer.size, 0);
        reset_allocations(fail_at);
        on_fresh_thread(run_job, &attempt);
        bool was_hit = allocations.made >= fail_at;
        reset_allocations(0);
        if (!was_hit) {
            assert_true(attempt.ok);
            free(job->buffer.data);
            job->buffer = attempt.buffer;
            return fail_at - 1;
        }
        /* Only scratch for the next chunk can be done without. */
        assert_true(!attempt.ok ||
                    (job->filter == &h5press_gzip_filter && job->direction == H5PRESS_DECODE));
        const struct h5press_buffer *expected = attempt.ok ? decoded : &job->buffer;
        if (!attempt.ok)
            assert_contains(attempt.error.text, "out of memory");
        assert_int_equal(attempt.buffer.size, expected->size);
        assert_memory_equal(attempt.buffer.data, expected->data, expected->size);
        free(attempt.buffer.data);
    }
}

TEST(every_failed_allocation_is_a_clean_error)
{
    uint64_t seed = 2;
    long failures = 0;
    for (size_t f = 0; f < COUNT_OF(filters); f++) {
        /* The last is so large and so compressible that filter 1 has to measure it. */
        const enum pattern patterns[] = {BINARY_GRID, TILED, NOISE, CONSTANT};
        for (size_t p = 0; p < COUNT_OF(patterns); p++) {
            struct job job =
                make_job(&seed, filters[f], patterns[p] == CONSTANT ? 4000 : 40, patterns[p]);
            struct h5press_buffer original = buffer_of(job.buffer.data, job.buffer.size, 0);
            failures += fail_each(&job, &original);
            job.direction = H5PRESS_DECODE;
            failures += fail_each(&job, &original);
            assert_memory_equal(job.buffer.data, original.data, original.size);
            free(job.buffer.data);
            free(original.data);
        }
    }
    assert_true(failures > 100);
    print_message("%ld allocations failed in turn\n", failures);
}

static void *run_and_note_scratch(void *argument)
{
    run_job(argument);
    struct h5press_loan *loan = h5press_loan_begin();
    struct h5press_workspace *workspace = h5press_loan_workspace(loan);
    allocations.bytes = h5press_scratch_size(workspace, H5PRESS_AREA_BUFFER) +
                        h5press_scratch_size(workspace, H5PRESS_AREA_CODEC);
    h5press_loan_end(loan);
    return NULL;
}

TEST(predicts_scratch_stays_under_three_chunks)
{
    uint64_t seed = 3;
    for (enum pattern pattern = 0; pattern < PATTERNS; pattern++) {
        struct job job = make_job(&seed, &h5press_predict_filter, 1024, pattern);
        size_t chunk = job.buffer.size;
        for (job.direction = H5PRESS_ENCODE; job.direction <= H5PRESS_DECODE; job.direction++) {
            on_fresh_thread(run_and_note_scratch, &job);
            assert_true(job.ok && allocations.bytes < 3 * chunk);
        }
        free(job.buffer.data);
    }
}

TEST(scratch_for_a_huge_chunk_is_not_kept)
{
    struct job job = make_job(&(uint64_t){4}, &h5press_shuffle_filter, 17000, NOISE);
    on_fresh_thread(run_and_note_scratch, &job);
    assert_true(job.ok && job.buffer.size > H5PRESS_MAX_RETAINED);
    assert_int_equal(allocations.bytes, 0);
    free(job.buffer.data);
}

RUN_TESTS(T(a_warm_decode_allocates_once_or_if_presized_never),
          T(every_failed_allocation_is_a_clean_error), T(predicts_scratch_stays_under_three_chunks),
          T(scratch_for_a_huge_chunk_is_not_kept))
