/*
 * Measured data compresses to about the size of its noise, whichever search is used. Data without
 * noise has no such floor, and its size depends on the very matches that a search happens to find.
 *
 * The two are told apart by probes. Each looks through deflate's whole window for the longest match
 * at one place. Its length is judged by its changes, the bytes that differ from the one before,
 * since a run matches any other run. A match with few changes is chance, and is priced as noise.
 * A chunk is regular if that price does not explain its compressed size, or if the probes meet
 * patterns that measured values do not form.
 */
#include "filters/deflate/regularity.h"

#include "filters/deflate/compare.h"
#include "filters/deflate/layout.h"

enum {
    MIN_PROBES = 32,
    MAX_PROBES = 256,
    BYTES_PER_PROBE = 16384,
    ROUNDS = 4,        /* each has a share of the probes, from all over the chunk */
    MAX_REACH = 4096,  /* how far a probe follows a run, and then a match */
    MANY_CHANGES = 24, /* a match with so many is no chance */
    CHANCE_MATCH_COST = 24 * COST_OF_BIT,

    PATTERN_BYTES = 128,
    MANY_VALUES = 12,   /* different ones, among those bytes */
    SEVERAL_VALUES = 6, /* in a match that has next to no value twice */
    ELEMENTS = 8,       /* bytes that are a whole number of elements */

    /* In measured arrays, the price of the noise is 80% to 160% of the compressed size, few probes
     * meet a pattern, and only byte planes or sparse counts reach a high ratio. */
    USUAL_NOISE_PERCENT = 80,
    LEAST_NOISE_PERCENT = 60,
    MOST_NOISE_PERCENT = 200,
    PROBES_PER_LONE_COUNT = 8,
    PROBES_PER_PATTERN = 12,
    HIGH_RATIO = 4,
    LOW_RATIO = 3, /* below it, one round can show that a chunk is measured */
};

struct findings {
    size_t probes;
    size_t noisy;        /* probes that met noise */
    size_t lone_counts;  /* those of them that met it after zeros */
    size_t patterns;     /* probes that met a ramp, or a match of varied bytes */
    uint64_t noise_cost; /* of one byte at each probe */
};

static size_t agreement(const uint8_t *a, const uint8_t *b, size_t most)
{
    size_t length = 0;
    for (; length + SPAN <= most; length += SPAN)
        if (!spans_are_equal(a + length, b + length))
            return length + agreement_in_span(a + length, b + length);
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

/* The fewest bytes from `at` that have MANY_CHANGES, or `most`. */
static size_t length_beyond_chance(const uint8_t *at, size_t most)
{
    size_t length = 1;
    for (size_t changes = 0; changes < MANY_CHANGES && length < most; changes++)
        length += 1 + agreement(at + length, at + length - 1, most - length - 1);
    return length;
}

/* Bit i says whether from[i] may begin a match for `at` that is longer than `best`. */
ALWAYS_INLINE uint32_t candidates(const uint8_t *from, const uint8_t *at, size_t best)
{
    uint32_t found = 0;
#if HAVE_VECTORS
    for (size_t i = 0; i < SPAN; i += VEC_BYTES)
        found |= vbyte_bits((vu32)(((vu8)vload(from + i) == at[0]) &
                                   ((vu8)vload(from + i + 1) == at[1]) &
                                   ((vu8)vload(from + i + best) == at[best])))
                 << i;
#else
    for (size_t i = 0; i < SPAN; i++)
        found |= (uint32_t)(from[i] == at[0] && from[i + 1] == at[1] && from[i + best] == at[best])
                 << i;
#endif
    return found;
}

/* The longest match for the bytes from `at`, or 2 if there is none. It looks no further than
 * `enough`, which is at least MIN_MATCH, and reads SPAN bytes more. */
static size_t longest_match(const uint8_t *at, size_t window, size_t enough)
{
    size_t best = MIN_MATCH - 1;
    const uint8_t *first = at - window;
    for (const uint8_t *span = at; span > first && best < enough;) {
        uint32_t found = 0;
        while (!found && span - first >= SPAN) {
            span -= SPAN;
            found = candidates(span, at, best);
        }
        if (!found && span > first) {
            span = first;
            found = candidates(span, at, best);
        }
        for (; found; found &= found - 1) {
            const uint8_t *candidate = span + __builtin_ctz(found);
            if (candidate < at)
                best = max_u64(best, agreement(at, candidate, enough));
        }
    }
    return best;
}

static size_t count_values(const uint8_t *at, size_t size)
{
    bool seen[LITERALS] = {0};
    size_t values = 0;
    for (size_t i = 0; i < size; i++) {
        values += !seen[at[i]];
        seen[at[i]] = true;
    }
    return values;
}

/* Whether the bytes begin with the same element three times. */
static bool is_plateau(const uint8_t *at)
{
    for (size_t width = 1; width <= ELEMENTS; width *= 2)
        if (agreement_in_span(at, at + width) >= 2 * width)
            return true;
    return false;
}

/* Whether nearly every byte takes the same step from element to element, give or take a carry. */
static bool is_ramp(const uint8_t *at)
{
    unsigned uneven = 0;
    for (size_t i = 0; i < PATTERN_BYTES - 2 * ELEMENTS; i++) {
        uint8_t bend = (uint8_t)(at[i] - 2 * at[i + ELEMENTS] + at[i + 2 * (size_t)ELEMENTS]);
        uneven += (uint8_t)(bend + 1) > 2;
    }
    return uneven <= PATTERN_BYTES / 32;
}

/* Probes the first change from `at` on. PATTERN_BYTES can be read from `limit`. */
static void probe(const uint8_t *chunk, const uint8_t *at, const uint8_t *limit,
                  struct findings *findings)
{
    findings->probes++;
    size_t run = agreement(at, at + 1, min_u64((size_t)(limit - at) - MIN_MATCH, MAX_REACH));
    if (run == MAX_REACH)
        return;
    at += run;
    size_t enough = length_beyond_chance(at, min_u64((size_t)(limit - at), MAX_REACH));
    size_t length = longest_match(at, min_u64((size_t)(at - chunk), MAX_DISTANCE), enough);
    if (length < enough && !is_plateau(at + 1)) {
        findings->noisy++;
        findings->noise_cost += min_u64(CHANCE_MATCH_COST / (run + length), COST_OF_BYTE);
        findings->lone_counts += run >= ELEMENTS && at[0] == 0;
    }
    size_t values = count_values(at, min_u64(length, PATTERN_BYTES));
    bool is_varied = values >= MANY_VALUES || (values >= SEVERAL_VALUES && values + 1 >= length);
    findings->patterns +=
        is_varied || (is_ramp(at) && count_values(at, PATTERN_BYTES) >= MANY_VALUES);
}

bool THIS_SET(h5press_deflate_is_regular)(const uint8_t *chunk, size_t size, size_t compressed)
{
    size_t probes = min_u64(max_u64(size / BYTES_PER_PROBE, MIN_PROBES), MAX_PROBES);
    size_t stride = (size - min_u64(size, 2 * (size_t)PATTERN_BYTES)) / probes;
    if (stride == 0)
        return false;
    bool shrank_too_far =
        size / compressed >= HIGH_RATIO && !h5press_deflate_has_planes(chunk, size);
    struct findings found = {0};
    bool is_explained = false;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = round; i < probes; i += ROUNDS) {
            const uint32_t golden_ratio = 0x9E3779B1U; /* uneven steps follow no row */
            size_t at = i * stride + (uint32_t)(i * golden_ratio) % stride;
            probe(chunk, chunk + at, chunk + size - PATTERN_BYTES, &found);
        }
        uint64_t percent = 100 * found.noise_cost / found.probes * size / COST_OF_BYTE / compressed;
        is_explained =
            !shrank_too_far && percent >= LEAST_NOISE_PERCENT && percent <= MOST_NOISE_PERCENT;
        bool is_plain_noise = percent >= USUAL_NOISE_PERCENT && size / compressed < LOW_RATIO;
        if (is_explained && is_plain_noise && found.patterns == 0)
            return false;
    }
    bool is_sparse =
        found.lone_counts * PROBES_PER_LONE_COUNT > probes && found.lone_counts > found.noisy / 3;
    return found.patterns * PROBES_PER_PATTERN > probes || !(is_explained || is_sparse);
}
