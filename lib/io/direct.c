/* The threaded path: one job for each chunk. Only start and finish call HDF5. */
#include "lib/io/direct.h"

#include "common/codec/steps.h"
#include "filters/catalogue.h"
#include "lib/api.h"
#include "lib/io/plain.h"
#include "lib/io/pool.h"
#include "lib/io/stored_chunk.h"

#include <stdlib.h>

struct job {
    struct h5press_box chunk;
    struct h5press_buffer buffer;
    uint32_t mask;
    bool keeps_old; /* a write that leaves part of the chunk's data as it was */
};

struct direct {
    const struct h5press_transfer *transfer;
    uint32_t rounding_stages; /* as a filter mask */
    struct h5press_box next;
    bool has_next;
    struct job *jobs;
};

static bool name_chunk(const struct job *job, struct h5press_error *error)
{
    return h5press_fail(error, "chunk at [%s]: %s",
                        h5press_format_extents(job->chunk.rank, job->chunk.start, ", ").text,
                        error->text);
}

enum path { THREADED, PLAIN, UNREADABLE };

/* Decides who moves `part` of the job's chunk, and loads the stored chunk if the threads do. */
static enum path load(const struct direct *direct, struct job *job, const struct h5press_box *part,
                      struct h5press_error *error)
{
    const struct h5press_transfer *transfer = direct->transfer;
    struct h5press_box data = h5press_box_intersect(&job->chunk, &transfer->whole);
    uint64_t elements = h5press_volume(part->rank, part->count);
    bool is_cut = elements != h5press_volume(data.rank, data.count);
    if (is_cut && transfer->caches_cut_chunks)
        return PLAIN;
    if (!h5press_read_stored_chunk(transfer->host, transfer->dataset, job->chunk.start,
                                   transfer->chunk_bytes, &job->buffer, &job->mask, error))
        return UNREADABLE;
    bool exists = job->buffer.size > 0;
    /* What an unwritten chunk holds is for HDF5 to say. */
    if (!exists && (is_cut || !transfer->writing))
        return PLAIN;
    /* Even what lies beyond the dataset's edge stays, as it shows when the dataset grows. */
    job->keeps_old = exists && elements * transfer->element_size < transfer->chunk_bytes;
    /* A write keeps the old chunk's filter mask, because HDF5 does not always record a new one;
     * but it must not skip rounding. */
    return transfer->writing && (job->mask & direct->rounding_stages) ? PLAIN : THREADED;
}

static enum h5press_start start(void *context, size_t slot, struct h5press_error *error)
{
    struct direct *direct = context;
    const struct h5press_transfer *transfer = direct->transfer;
    struct job *job = &direct->jobs[slot];
    while (direct->has_next) {
        job->chunk = direct->next;
        direct->has_next = h5press_next_tile(&transfer->box, &direct->next);
        struct h5press_box part = h5press_box_intersect(&job->chunk, &transfer->box);
        enum path path = load(direct, job, &part, error);
        if (path == THREADED)
            return H5PRESS_STARTED;
        if (path == UNREADABLE || !h5press_transfer_plainly(transfer, &part, error)) {
            name_chunk(job, error);
            return H5PRESS_START_FAILED;
        }
    }
    return H5PRESS_NO_MORE;
}

/* Makes the job's buffer the decoded chunk. */
static bool decode(const struct h5press_transfer *transfer, struct job *job,
                   struct h5press_error *error)
{
    return h5press_pipeline_run(&transfer->pipeline, H5PRESS_DECODE, job->mask, &job->buffer,
                                error) &&
           h5press_check_decoded_size(job->buffer.size, transfer->chunk_bytes, error);
}

/* Gives the job a chunk's worth of buffer. An edge chunk gets the fill value, for later growth. */
static bool blank(const struct h5press_transfer *transfer, struct job *job, bool is_edge,
                  struct h5press_error *error)
{
    size_t bytes = transfer->chunk_bytes;
    if (!h5press_buffer_reserve(&job->buffer, bytes, error))
        return false;
    job->buffer.size = bytes;
    if (is_edge) {
        uint8_t *data = job->buffer.data;
        memcpy(data, transfer->fill, transfer->element_size);
        for (size_t done = transfer->element_size; done < bytes; done *= 2)
            memcpy(data + done, data, min_u64(done, bytes - done));
    }
    return true;
}

static bool read_part(const struct h5press_transfer *transfer, struct job *job,
                      const struct h5press_box *part, bool is_partial, struct h5press_error *error)
{
    size_t size = transfer->element_size;
    if (!is_partial && h5press_box_is_run(&transfer->array, part)) {
        uint8_t *out = transfer->memory + h5press_box_offset(&transfer->array, part) * size;
        return h5press_pipeline_decode_to(&transfer->pipeline, job->mask, &job->buffer, out,
                                          transfer->chunk_bytes, error);
    }
    if (!decode(transfer, job, error))
        return false;
    h5press_box_copy(transfer->memory, &transfer->array, job->buffer.data, &job->chunk, part, size);
    return true;
}

static bool write_part(const struct h5press_transfer *transfer, struct job *job,
                       const struct h5press_box *part, bool is_partial, struct h5press_error *error)
{
    if (job->keeps_old ? !decode(transfer, job, error) : !blank(transfer, job, is_partial, error))
        return false;
    h5press_box_copy(job->buffer.data, &job->chunk, transfer->memory, &transfer->array, part,
                     transfer->element_size);
    return h5press_pipeline_run(&transfer->pipeline, H5PRESS_ENCODE, job->mask, &job->buffer,
                                error);
}

static bool work(void *context, size_t slot, struct h5press_error *error)
{
    struct direct *direct = context;
    const struct h5press_transfer *transfer = direct->transfer;
    struct job *job = &direct->jobs[slot];
    struct h5press_box part = h5press_box_intersect(&job->chunk, &transfer->box);
    bool is_partial =
        h5press_volume(part.rank, part.count) * transfer->element_size < transfer->chunk_bytes;
    bool ok = transfer->writing ? write_part(transfer, job, &part, is_partial, error)
                                : read_part(transfer, job, &part, is_partial, error);
    return ok || name_chunk(job, error);
}

static bool store(void *context, size_t slot, struct h5press_error *error)
{
    const struct direct *direct = context;
    const struct h5press_host *host = direct->transfer->host;
    const struct job *job = &direct->jobs[slot];
    if (host->H5Dwrite_chunk(direct->transfer->dataset, H5P_DEFAULT, job->mask, job->chunk.start,
                             job->buffer.size, job->buffer.data) >= 0)
        return true;
    h5press_fail_hdf5(host, error, "cannot write");
    return name_chunk(job, error);
}

bool h5press_transfer_directly(const struct h5press_transfer *transfer, unsigned threads,
                               struct h5press_error *error)
{
    struct direct direct = {.transfer = transfer};
    for (unsigned i = 0; i < transfer->pipeline.count; i++)
        if (h5press_find_filter(transfer->pipeline.stages[i].id)->rounding)
            direct.rounding_stages |= UINT32_C(1) << i;

    uint64_t chunks = h5press_count_tiles(&transfer->box, transfer->chunk);
    threads = (unsigned)min_u64(min_u64(threads, H5PRESS_MAX_THREADS), chunks);
    size_t slots = h5press_pool_slots(threads);
    direct.jobs = calloc(slots, sizeof *direct.jobs);
    if (!direct.jobs)
        return h5press_fail(error, "out of memory for %u threads", threads);
    direct.has_next = h5press_first_tile(&transfer->box, transfer->chunk, &direct.next);
    struct h5press_jobs jobs = {&direct, start, work, transfer->writing ? store : NULL};
    bool ok = h5press_pool_run(&jobs, threads, error);
    for (size_t slot = 0; slot < slots; slot++)
        free(direct.jobs[slot].buffer.data);
    free(direct.jobs);
    return ok;
}
