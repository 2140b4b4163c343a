#include "common/codec/steps.h"

static int limit_in_gib(void)
{
    return (int)divide_up(H5PRESS_MAX_BUFFER, 1024 * MIB);
}

bool h5press_check_chunk_size(uint64_t size, struct h5press_error *error)
{
    if (size == 0)
        return h5press_fail(error, "the chunk holds no data");
    if (size > H5PRESS_MAX_BUFFER)
        return h5press_fail(error, "the chunk holds %d GiB or more, which is past the limit",
                            limit_in_gib());
    return true;
}

bool h5press_set_chunk_bytes(struct h5press_chunk_form *form, size_t element_bytes,
                             struct h5press_error *error)
{
    uint64_t bytes = element_bytes;
    for (int axis = 0; axis < form->rank; axis++)
        bytes = saturating_product(bytes, form->chunk[axis]);
    if (bytes > H5PRESS_MAX_BUFFER)
        return h5press_fail(error, "a chunk must be below %d GiB; choose smaller chunks",
                            limit_in_gib());
    form->chunk_bytes = (size_t)bytes;
    return true;
}

bool h5press_check_decoded_size(size_t size, size_t expected, struct h5press_error *error)
{
    return size == expected ||
           h5press_fail(error, "damaged chunk: it decodes to %zu bytes, not %zu", size, expected);
}

const uint8_t *h5press_encode_chunk(const struct h5press_filter *filter,
                                    const struct h5press_call *call, const uint8_t *in, size_t size,
                                    uint8_t *out, size_t capacity, size_t *length)
{
    if (!h5press_check_chunk_size(size, call->error))
        return NULL;
    size_t room = filter->bound(size);
    if (capacity < room)
        out = h5press_scratch(call->workspace, H5PRESS_AREA_BUFFER, room, call->error);
    if (!out || !filter->encode(call, in, size, out, &room))
        return NULL;
    *length = room;
    return out;
}

bool h5press_measure_chunk(const struct h5press_filter *filter, const struct h5press_call *call,
                           const uint8_t *in, size_t length, size_t *size)
{
    uint64_t measured = 0;
    if (!filter->measure(call, in, length, &measured) ||
        !h5press_check_chunk_size(measured, call->error))
        return false;
    *size = (size_t)measured;
    return true;
}

/* HDF5 before 2.0 does not check the length, and would read past a short chunk. */
bool h5press_decode_chunk(const struct h5press_filter *filter, const struct h5press_call *call,
                          const uint8_t *in, size_t length, uint8_t *out, size_t expected)
{
    size_t size = expected;
    enum h5press_outcome outcome = filter->decode(call, in, length, out, &size);
    if (outcome == H5PRESS_NO_ROOM)
        return h5press_fail(call->error, "damaged chunk: it decodes to more than %zu bytes",
                            expected);
    return outcome == H5PRESS_DECODED && h5press_check_decoded_size(size, expected, call->error);
}
