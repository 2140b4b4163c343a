/*
 * HDF5 hands a filter one buffer, and takes back the same or another. Fresh memory costs page
 * faults, so this file reuses the buffer where the result fits, as a decoded chunk does under HDF5
 * 2.2, and otherwise allocates once. Nothing reallocates. Codecs write to separate memory, so
 * either the input or the output passes through scratch.
 *
 * Scratch always comes from malloc(), since it is freed when a thread ends, which is no time to
 * call HDF5. So it can become a chunk's buffer only where HDF5 uses the same heap.
 */
#include "common/hdf5/buffer.h"

#include "common/codec/steps.h"
#include "common/hdf5/thread_workspace.h"
#include "common/os/os.h"

#include <stdlib.h>

/* With no earlier chunk to go by, a decoded size is guessed as this times (stored size + 1 MiB). */
enum { GUESSED_RATIO = 4 };

/* A chunk's buffer, and the heap that it belongs to: NULL for malloc()'s. */
struct chunk {
    void *data;
    size_t size;
    size_t capacity;
    const struct h5press_heap *heap;
};

/* About what `size` bytes of noise take when stored: codecs add under 1/64, and a header. */
static size_t stored_size_of_noise(size_t size)
{
    return size + size / 64 + KIB;
}

/* Whether memory may serve as a chunk's buffer: HDF5 caches it, so it must be well below double. */
static bool is_snug(size_t capacity, size_t size)
{
    return capacity < size + size * 7 / 8;
}

static size_t room_in(const struct chunk *buffer)
{
    return max_u64(buffer->size, buffer->capacity);
}

static uint8_t *allocate(const struct h5press_heap *heap, size_t size, struct h5press_error *error)
{
    uint8_t *data = heap ? heap->allocate(size, false) : malloc(size);
    if (data)
        h5press_os_will_fill(data, size);
    else
        h5press_set_error(error, "out of memory for a chunk of %zu bytes", size);
    return data;
}

static void release(const struct h5press_heap *heap, void *data)
{
    if (heap)
        heap->release(data);
    else
        free(data);
}

bool h5press_buffer_reserve(struct h5press_buffer *buffer, size_t size, struct h5press_error *error)
{
    if (buffer->capacity < size) {
        free(buffer->data);
        buffer->data = malloc(size);
        buffer->capacity = buffer->data ? size : 0;
    }
    return buffer->data || h5press_fail(error, "out of memory for %zu bytes", size);
}

static void replace(struct chunk *buffer, uint8_t *data, size_t size)
{
    release(buffer->heap, buffer->data);
    *buffer = (struct chunk){data, size, size, buffer->heap};
}

/* Makes a finished result, which lies in scratch, the buffer's contents. */
static bool deliver(struct chunk *buffer, const uint8_t *result, size_t size,
                    struct h5press_error *error)
{
    if (size > room_in(buffer)) {
        uint8_t *data = allocate(buffer->heap, size, error);
        if (!data)
            return false;
        replace(buffer, data, size);
    }
    memcpy(buffer->data, result, size);
    buffer->size = size;
    return true;
}

static bool encode(const struct h5press_filter *filter, const struct h5press_call *call,
                   struct chunk *buffer)
{
    if (!filter->encode)
        return !filter->encode_in_place ||
               filter->encode_in_place(call, buffer->data, buffer->size);
    size_t size = 0;
    const uint8_t *out =
        h5press_encode_chunk(filter, call, buffer->data, buffer->size, NULL, 0, &size);
    return out && deliver(buffer, out, size, call->error);
}

static bool decode_known(const struct h5press_filter *filter, const struct h5press_call *call,
                         struct chunk *buffer, size_t size)
{
    if (size > room_in(buffer)) {
        uint8_t *out = allocate(buffer->heap, size, call->error);
        if (!out || !h5press_decode_chunk(filter, call, buffer->data, buffer->size, out, size)) {
            release(buffer->heap, out);
            return false;
        }
        replace(buffer, out, size);
        return true;
    }
    /* The input moves aside. Stored sizes vary from chunk to chunk, so asking for what noise
     * would take, where that can be retained, spares later chunks an allocation. */
    size_t wanted =
        max_u64(buffer->size, min_u64(stored_size_of_noise(size), H5PRESS_MAX_RETAINED));
    uint8_t *in = h5press_scratch(call->workspace, H5PRESS_AREA_BUFFER, wanted, call->error);
    if (!in)
        return false;
    memcpy(in, buffer->data, buffer->size);
    h5press_os_will_fill(buffer->data, size);
    if (!h5press_decode_chunk(filter, call, in, buffer->size, buffer->data, size)) {
        memcpy(buffer->data, in, buffer->size);
        return false;
    }
    buffer->size = size;
    return true;
}

/* Hands over the scratch itself, where it is not much too large, and allocates its successor. */
static bool deliver_unsized(const struct h5press_call *call, struct chunk *buffer,
                            const uint8_t *result, size_t size)
{
    size_t *largest = h5press_largest_unsized(call->workspace);
    *largest = *largest > H5PRESS_MAX_RETAINED ? size : max_u64(*largest, size);
    size_t area = h5press_scratch_size(call->workspace, H5PRESS_AREA_DECODED);
    bool hands_over = !buffer->heap && size > room_in(buffer) && is_snug(area, size);
    if (!hands_over && !deliver(buffer, result, size, call->error))
        return false;
    if (!hands_over && area <= *largest)
        return true;
    /* Without a successor, the next chunk allocates one. */
    uint8_t *successor = *largest <= H5PRESS_MAX_RETAINED ? malloc(*largest) : NULL;
    uint8_t *old = h5press_scratch_exchange(call->workspace, H5PRESS_AREA_DECODED, successor,
                                            successor ? *largest : 0);
    if (hands_over)
        replace(buffer, old, size);
    else
        free(old);
    return true;
}

/*
 * Decodes into scratch that is as large as the largest chunk so far, so datasets with different
 * chunk sizes can alternate. Only a chunk that does not fit there is measured first.
 */
static bool decode_unknown(const struct h5press_filter *filter, const struct h5press_call *call,
                           struct chunk *buffer, size_t hint)
{
    struct h5press_workspace *workspace = call->workspace;
    size_t guess = *h5press_largest_unsized(workspace);
    /* With no history, guess high: pages that are never touched cost nothing. */
    if (guess == 0)
        guess = max_u64(max_u64(hint, buffer->capacity), GUESSED_RATIO * (MIB + buffer->size));
    uint8_t *out = h5press_scratch(workspace, H5PRESS_AREA_DECODED, guess, call->error);
    if (!out)
        return false;
    size_t size = h5press_scratch_size(workspace, H5PRESS_AREA_DECODED);
    enum h5press_outcome outcome = filter->decode(call, buffer->data, buffer->size, out, &size);
    if (outcome == H5PRESS_FAILED)
        return false;
    if (outcome == H5PRESS_NO_ROOM) {
        if (!h5press_measure_chunk(filter, call, buffer->data, buffer->size, &size))
            return false;
        out = h5press_scratch(workspace, H5PRESS_AREA_DECODED, size, call->error);
        if (!out || !h5press_decode_chunk(filter, call, buffer->data, buffer->size, out, size))
            return false;
    }
    return h5press_check_chunk_size(size, call->error) && deliver_unsized(call, buffer, out, size);
}

static bool decode(const struct h5press_filter *filter, const struct h5press_call *call,
                   struct chunk *buffer)
{
    if (!filter->decode)
        return !filter->decode_in_place ||
               filter->decode_in_place(call, buffer->data, &buffer->size);
    struct h5press_estimate estimate = {0, false};
    if (!filter->estimate(call, buffer->data, buffer->size, &estimate))
        return false;
    if (!estimate.exact)
        return decode_unknown(filter, call, buffer, estimate.bytes);
    return h5press_check_chunk_size(estimate.bytes, call->error) &&
           decode_known(filter, call, buffer, estimate.bytes);
}

static bool run(const struct h5press_filter *filter, enum h5press_direction direction,
                const unsigned *values, size_t count, struct chunk *buffer,
                struct h5press_error *error)
{
    struct h5press_call call = {values, count, NULL, error};
    bool encodes = direction == H5PRESS_ENCODE;
    bool in_place = encodes ? !filter->encode : !filter->decode;
    struct h5press_loan *loan = NULL;
    if (!in_place) {
        loan = h5press_loan_begin();
        if (!loan)
            return h5press_fail(error, "%s: out of memory for a workspace", filter->name);
        call.workspace = h5press_loan_workspace(loan);
    }
    bool ok = encodes ? encode(filter, &call, buffer) : decode(filter, &call, buffer);
    if (loan)
        h5press_loan_end(loan);
    return ok || h5press_fail(error, "%s: %s", filter->name, error->text);
}

bool h5press_filter_run(const struct h5press_filter *filter, enum h5press_direction direction,
                        const unsigned *values, size_t count, struct h5press_buffer *buffer,
                        struct h5press_error *error)
{
    struct chunk chunk = {buffer->data, buffer->size, buffer->capacity, NULL};
    bool ok = run(filter, direction, values, count, &chunk, error);
    *buffer = (struct h5press_buffer){chunk.data, chunk.size, chunk.capacity};
    return ok;
}

size_t h5press_filter_run_hdf5(const struct h5press_filter *filter, const struct h5press_heap *heap,
                               enum h5press_direction direction, const unsigned *values,
                               size_t count, size_t nbytes, size_t *buf_size, void **buf,
                               struct h5press_error *error)
{
    struct chunk buffer = {*buf, nbytes, nbytes, heap};
    /* *buf_size is a capacity. Old libraries understate it, and some plugins hand on a new buffer
     * with the size of the old one. So room beyond the data counts only as far as the allocator
     * confirms it. */
    if (!heap && *buf_size > nbytes)
        buffer.capacity = min_u64(*buf_size, h5press_os_allocated_size(*buf));
    if (!run(filter, direction, values, count, &buffer, error))
        return 0;
    /* Not the capacity: before HDF5 2.0, an nbit or scaleoffset with nothing to do returns
     * *buf_size as the length of the data. */
    *buf = buffer.data;
    *buf_size = buffer.size;
    return buffer.size;
}
