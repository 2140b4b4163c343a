/* Tells from a small sample whether a chunk's values recur. A wrong yes costs only time. */
#include "filters/predict/model/scatter.h"
#include "filters/predict/ranks/dictionary.h"
#include "filters/predict/ranks/ranks.h"

#include "common/ieee.h"

enum {
    FEWEST_ELEMENTS = 256,
    MIN_SAMPLE = 96,
    MAX_SAMPLE = 1024,
    SLOT_BITS = 12,
    MIN_RIVAL_BITS = 2,   /* for an element: below this, ranks have nothing to save */
    MATCH_BITS = 16,      /* roughly what zstd pays for a match */
    FEWEST_RECURRING = 2, /* one value alone is a fill */
    MANY_RECURRING = 8,
};

struct tally {
    struct dictionary dictionary;
    uint16_t slots[1 << SLOT_BITS];
    uint64_t values[MAX_SAMPLE];
    uint32_t uses[MAX_SAMPLE];
};

/* Counts `count` native elements, of `size` bytes each. */
static void take_tally(struct tally *tally, const uint8_t *elements, size_t count, size_t size)
{
    unsigned slot_bits = bit_length(count - 1) + 2;
    memset(tally->slots, 0, sizeof *tally->slots << slot_bits);
    tally->dictionary = (struct dictionary){tally->slots, slot_bits, tally->values, tally->uses, 0,
                                            count,        SIZE_MAX};
    uint16_t number = 0;
    for (size_t i = 0; i < count; i++)
        dictionary_add(&tally->dictionary, load_native(elements + i * size, size), &number);
}

/* At most 0.09 too low, and the same on every system: a float's bits, as an integer. */
static double rough_log2(double value)
{
    return ((double)ieee_bits(value, 4) - (double)ieee_bits(1, 4)) * 0x1p-23;
}

static bool recur_nearby(const struct source *source, size_t count)
{
    _Alignas(64) uint8_t buffer[2][FEWEST_ELEMENTS * 8];
    struct tally tally;
    size_t first = scattered(1, count - FEWEST_ELEMENTS + 1);
    take_tally(&tally, source_load(source, first, FEWEST_ELEMENTS, buffer[0], buffer[1]),
               FEWEST_ELEMENTS, lane_size(&source->element));
    size_t recurring = 0;
    for (size_t i = 0; i < tally.dictionary.count; i++)
        recurring += tally.uses[i] > 1;
    return recurring > FEWEST_ELEMENTS / 16;
}

/* Whether the rival's integers may lie far apart, so that ranks would be easier to predict. */
static bool has_no_grid(const struct source *source, const struct header *header)
{
    const struct mapping *mapping = &header->mapping;
    enum { FEW_SPARE_BITS = 4 };
    bool has_all_bits = mapping->shift < FEW_SPARE_BITS ||
                        (source->element.size == 8 && mapping->shift == IEEE_WIDENING_BITS);
    return header->method == METHOD_RESIDUAL && !source_rounds(source) &&
           (mapping->corrected || (mapping->kind == MAP_BITS && has_all_bits));
}

static struct recurrence survey_all(const struct source *source, const struct header *header,
                                    double rival_bits)
{
    const struct h5press_element *element = &source->element;
    bool gridless = has_no_grid(source, header);
    /* Among N values, a sample of 4 sqrt(N) has several pairs. */
    size_t telling_bits = min_u64(bit_length(header->count), gridless ? 64 : (size_t)rival_bits);
    size_t wanted = max_u64((size_t)4 << divide_up(telling_bits, 2), MIN_SAMPLE);
    size_t length = min_u64(min_u64(wanted, MAX_SAMPLE), header->count / 4);
    _Alignas(64) uint8_t sample[MAX_SAMPLE * 8];
    size_t stretch = header->count / length;
    for (uint32_t i = 0; i < length; i++)
        h5press_elements_load(element, source->chunk, source->bytes,
                              i * stretch + scattered(i * i, stretch), 1,
                              sample + i * element->size);
    if (source_rounds(source))
        h5press_round_guarded(&source->guarded, element, sample, sample, length);
    struct tally tally;
    take_tally(&tally, sample, length, element->size);

    double once = 0;
    double twice = 0;
    double bits = 0;
    for (size_t i = 0; i < tally.dictionary.count; i++) {
        once += tally.uses[i] == 1;
        twice += tally.uses[i] == 2;
        if (tally.uses[i] > 1)
            bits += tally.uses[i] * rough_log2((double)length / tally.uses[i]);
    }
    double recurring = (double)tally.dictionary.count - once;
    /* Chao's estimate of how many values the single ones stand for. It can be twice too high. */
    double rare = once + once * once / (2 * (twice + 1));
    struct recurrence found = {.recur = gridless && recurring >= MANY_RECURRING};
    if (recurring < FEWEST_RECURRING || rare > 2 * (double)min_u64(header->count, MAX_DISTINCT))
        return found;
    if (once > 0)
        bits += once * rough_log2(rare * (double)length / once);
    double table_bits = (recurring + rare / 2) * rival_bits / (double)header->count;
    const double margin = 0.9;
    found.are_few = gridless || bits / (double)length + table_bits + 1 < margin * rival_bits;
    return found;
}

struct recurrence h5press_survey_values(const struct source *source, const struct header *header,
                                        size_t size)
{
    struct recurrence found = {0};
    if (header->count < FEWEST_ELEMENTS || source->element.size == 1 ||
        source->element.kind == H5PRESS_OPAQUE)
        return found;
    double bits = 8 * (double)size / (double)header->count;
    if (bits > MIN_RIVAL_BITS)
        found = survey_all(source, header, bits);
    found.recur_nearby = bits > MATCH_BITS && recur_nearby(source, header->count);
    return found;
}
