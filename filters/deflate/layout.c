/*
 * gzip is told nothing but its level, so the layout of a chunk is read from its bytes. A hint left
 * by the shuffle filter could belong to another chunk; the bytes cannot.
 */
#include "filters/deflate/layout.h"

#include "filters/deflate/parse.h"

static size_t count_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint32_t equal = 0;
    for (size_t i = 0; i < size; i++)
        equal += a[i] == b[i];
    return equal;
}

enum { PARTS = 16, SAMPLES = 4, SAMPLE_BYTES = 64, SAMPLED_IN_PART = SAMPLES * SAMPLE_BYTES };

/* How many of a part's sampled bytes equal the one `distance` further on. */
static size_t sample_equal(const uint8_t *part, size_t stride, size_t distance)
{
    size_t equal = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        equal += count_equal(part + i * stride, part + i * stride + distance, SAMPLE_BYTES);
    return equal;
}

/*
 * Neighbouring values tend to share their high bytes. After shuffle, those bytes are next to each
 * other, or three apart in arrays of x, y and z, and only in some parts of the chunk. Without
 * shuffle they are an element apart, and 8 bytes is a whole number of elements. Text is much the
 * same throughout.
 */
bool h5press_deflate_has_planes(const uint8_t *in, size_t size)
{
    enum { NEXT = 1, NEXT_TRIPLE = 3, WHOLE_ELEMENTS = 8 };
    size_t stride = size / PARTS / SAMPLES;
    if (stride < SAMPLE_BYTES + WHOLE_ELEMENTS)
        return false;

    size_t most = 0;
    size_t least = SAMPLED_IN_PART;
    size_t as_planes = 0;
    size_t as_elements = 0;
    for (size_t i = 0; i < PARTS; i++) {
        const uint8_t *part = in + i * SAMPLES * stride;
        size_t equal =
            max_u64(sample_equal(part, stride, NEXT), sample_equal(part, stride, NEXT_TRIPLE));
        most = max_u64(most, equal);
        least = min_u64(least, equal);
        as_planes += equal;
        as_elements += sample_equal(part, stride, WHOLE_ELEMENTS);
    }
    size_t chance = as_planes / 32;
    if (as_elements > as_planes + chance)
        return false;
    bool has_runs = most >= SAMPLED_IN_PART * 3 / 4;
    bool parts_differ = most >= SAMPLED_IN_PART / 8 && least <= most / 16;
    return has_runs || parts_differ;
}

bool h5press_deflate_has_short_matches(const uint8_t *in, size_t size)
{
    enum { SURVEYED = 4, MAX_SKEW = STRETCH_BYTES * COST_OF_BYTE / 8, MIN_MATCHES = 8 };
    struct landmarks landmarks = {{0}};
    size_t stride = max_u64(size / SURVEYED, 2 * (size_t)STRETCH_BYTES);
    for (size_t part = 0; size - part >= stride; part += stride) {
        size_t at = part + stride / 2;
        struct stretch stretch = {in, size, at, at + STRETCH_BYTES};
        struct survey survey;
        KERNEL(h5press_deflate_survey)(&stretch, &landmarks, &survey);
        size_t many = max_u64(survey.landmarks / 10, MIN_MATCHES);
        if (survey.skew <= MAX_SKEW && survey.matches[MIN_MATCH] >= many)
            return true;
    }
    return false;
}
