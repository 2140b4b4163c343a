/*
 * Reads an LZF stream. liblzf's decoder copies byte by byte, and cannot tell a stream's size. This
 * one copies in wide steps where there is room to overshoot: the next token overwrites the excess.
 */
#include "filters/lzf/stream.h"

enum {
    LENGTH_SHIFT = 5,
    LOW_BITS = (1 << LENGTH_SHIFT) - 1, /* a count of literals, or the top of a distance */
    LONG_MATCH = 7,                     /* a further byte is added to this length */
    LENGTH_BIAS = 2,                    /* a match is this much longer than its token says */
    STEP = 16,
};

struct token {
    size_t length;
    size_t distance; /* 0 for literals, which follow */
};

/* Returns the end of the token's own bytes, or NULL if it or its literals are cut short. */
ALWAYS_INLINE const uint8_t *read_token(const uint8_t *at, const uint8_t *end, struct token *token)
{
    size_t first = *at++;
    size_t left = (size_t)(end - at);
    size_t length = first >> LENGTH_SHIFT;
    if (length == 0) {
        *token = (struct token){first + 1, 0};
        return token->length <= left ? at : NULL;
    }
    if (left < (length == LONG_MATCH ? 2U : 1U))
        return NULL;
    if (length == LONG_MATCH)
        length += *at++;
    *token = (struct token){length + LENGTH_BIAS, ((first & LOW_BITS) << 8 | *at) + 1};
    return at + 1;
}

/* `room` is at least the match's length. */
ALWAYS_INLINE void copy_match(uint8_t *to, struct token match, size_t room)
{
    const uint8_t *from = to - match.distance;
    if (match.distance >= STEP && room - match.length >= STEP) {
        for (size_t i = 0; i < match.length; i += STEP)
            memcpy(to + i, from + i, STEP);
    } else if (match.distance == 1) {
        memset(to, *from, match.length);
    } else if (match.length <= STEP) {
        for (size_t i = 0; i < match.length; i++)
            to[i] = from[i];
    } else {
        /* The match repeats a pattern, and each copy doubles the stretch that holds it. */
        for (size_t done = 0; done < match.length; done += match.distance + done)
            memcpy(to + done, from, min_u64(match.distance + done, match.length - done));
    }
}

static enum h5press_outcome refuse(const struct h5press_call *call, const char *why)
{
    h5press_set_error(call->error, "damaged chunk: the LZF stream %s", why);
    return H5PRESS_FAILED;
}

enum h5press_outcome h5press_lzf_decode(const struct h5press_call *call, const uint8_t *in,
                                        size_t size, uint8_t *out, size_t *out_size)
{
    const uint8_t *end = in + size;
    size_t capacity = *out_size;
    size_t done = 0;
    while (in < end) {
        struct token token;
        in = read_token(in, end, &token);
        if (!in)
            return refuse(call, "is cut short");
        if (token.distance > done)
            return refuse(call, "refers to bytes before its start");
        size_t room = capacity - done;
        if (token.length > room)
            return H5PRESS_NO_ROOM;
        if (token.distance) {
            copy_match(out + done, token, room);
        } else {
            if (room >= LZF_MAX_LITERALS && end - in >= LZF_MAX_LITERALS)
                memcpy(out + done, in, LZF_MAX_LITERALS);
            else
                memcpy(out + done, in, token.length);
            in += token.length;
        }
        done += token.length;
    }
    *out_size = done;
    return H5PRESS_DECODED;
}

bool h5press_lzf_measure(const struct h5press_call *call, const uint8_t *in, size_t size,
                         uint64_t *decoded)
{
    const uint8_t *end = in + size;
    *decoded = 0;
    while (in < end) {
        struct token token;
        in = read_token(in, end, &token);
        if (!in) {
            refuse(call, "is cut short");
            return false;
        }
        in += token.distance ? 0 : token.length;
        *decoded += token.length;
    }
    return true;
}
