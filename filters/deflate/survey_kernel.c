/*
 * The survey tells what a stretch holds, in a small part of the time that parsing it would take.
 *
 * A sample of the bytes shows whether some values are commoner than others. Matches cannot be
 * sampled that way, since both ends of a match would have to be in the sample. So they are looked
 * for at landmarks: the places, about one in 128, whose next three bytes mix to a certain value.
 * Whatever repeats, repeats with its landmarks, at any distance and alignment.
 */
#include "filters/deflate/compare.h"
#include "filters/deflate/parse.h"

enum { LANDMARK_MASK = 127, LANDMARK_VALUE = 0x5A };

/*
 * If two sampled bytes are equal 1 + x times as often as in noise, Huffman codes save about
 * x / (2 ln 2) bits a byte.
 */
static uint32_t sample_skew(const uint8_t *bytes, size_t size)
{
    /* Eight neighbours see every byte of an element. The stride is a prime, to follow no row. */
    enum { NEIGHBOURS = 8, STRIDE = 127, COST_OF_EXCESS = COST_OF_BIT * 1000 / 1386 };
    uint16_t counts[LITERALS] = {0};
    uint64_t sampled = 0;
    for (size_t at = 0; at + NEIGHBOURS <= size; at += STRIDE, sampled += NEIGHBOURS)
        for (size_t i = 0; i < NEIGHBOURS; i++)
            counts[bytes[at + i]]++;
    uint32_t squares = 0;
    for (size_t value = 0; value < LITERALS; value++)
        squares += (uint32_t)counts[value] * counts[value];
    uint64_t equal_pairs = squares - sampled;
    uint64_t in_noise = sampled * (sampled - 1) / LITERALS;
    if (in_noise == 0 || equal_pairs <= in_noise)
        return 0;
    return (uint32_t)(size * COST_OF_EXCESS * (equal_pairs - in_noise) / in_noise);
}

/* Bit i says whether the three bytes from at[i] mix to the landmarks' value, for SPAN bytes. */
ALWAYS_INLINE uint32_t landmark_bits(const uint8_t *at)
{
    uint32_t found = 0;
#if HAVE_VECTORS
    for (size_t i = 0; i < SPAN; i += VEC_BYTES) {
        vu8 second = (vu8)vload(at + i + 1);
        vu8 mix = ((vu8)vload(at + i) ^ (second + second + second)) + (vu8)vload(at + i + 2);
        found |= vbyte_bits((vu32)((mix & LANDMARK_MASK) == LANDMARK_VALUE)) << i;
    }
#else
    for (size_t i = 0; i < SPAN; i++) {
        unsigned mix = (at[i] ^ 3U * at[i + 1]) + at[i + 2];
        found |= (uint32_t)((mix & LANDMARK_MASK) == LANDMARK_VALUE) << i;
    }
#endif
    return found;
}

ALWAYS_INLINE void visit_landmark(const uint8_t *chunk, size_t at, struct landmarks *landmarks,
                                  struct survey *survey)
{
    const uint32_t three_byte_hash = 0x9E3779B1U << 8;
    uint32_t slot = (uint32_t)load_le(chunk + at, 4) * three_byte_hash >> (32 - LANDMARK_HASH_BITS);
    uint32_t distance = (uint32_t)at - landmarks->position[slot];
    landmarks->position[slot] = (uint32_t)at;
    uint32_t length = agreement_in_word(chunk + at, chunk + at - distance);
    length = distance - 1 < MAX_DISTANCE ? length : 0;
    survey->matches[length]++;
    survey->distance_bits[length] += distance_extra_bits(distance);
}

void THIS_SET(h5press_deflate_survey)(const struct stretch *stretch, struct landmarks *landmarks,
                                      struct survey *survey)
{
    enum { STEP = 2 * SPAN, MAX_LANDMARKS = 512 };
    const uint8_t *chunk = stretch->chunk;
    *survey = (struct survey){0};
    survey->skew = sample_skew(chunk + stretch->start, stretch->end - stretch->start);

    /* Listing first, and the first two of each step without asking, spares most branches. */
    uint32_t places[MAX_LANDMARKS + STEP];
    size_t count = 0;
    uint32_t doubles = 0;
    size_t end = readable_end(stretch->end, stretch->chunk_size, STEP + MAX_SURVEYED_MATCH);
    for (size_t at = stretch->start; at < end; at += STEP) {
        const uint8_t *low = chunk + at;
        const uint8_t *high = low + SPAN;
        uint64_t same = equal_bytes(low, low + 1) | (uint64_t)equal_bytes(high, high + 1) << SPAN;
        uint64_t found = landmark_bits(low) | (uint64_t)landmark_bits(high) << SPAN;
        doubles += (uint32_t)__builtin_popcountll(same);
        found &= ~(same & same >> 1); /* runs need no search */
        if (count >= MAX_LANDMARKS)
            continue;
        for (int listed = 0; listed < 2 || found; listed++) {
            places[count] = (uint32_t)at + (uint32_t)__builtin_ctzll(found | 1ULL << (STEP - 1));
            count += found != 0;
            found &= found - 1;
        }
    }
    survey->doubles = doubles;
    for (; survey->landmarks < count && places[survey->landmarks] < end; survey->landmarks++)
        visit_landmark(chunk, places[survey->landmarks], landmarks, survey);
}
