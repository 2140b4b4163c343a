/*
 * Some values of one plane are sorted. If their gaps are multiples of a step that is coarser than
 * the mapping of the other methods, the whole chunk is tested for one scale. Failing that, each
 * plane tries the scales found so far on a few values, and searches only if none fits.
 */
#include "filters/predict/scaled/survey.h"

#include "filters/predict/model/choose.h"
#include "filters/predict/model/scatter.h"

enum {
    MIN_ELEMENTS = 128,
    WINDOW = 16,
    MIN_PROBE = 48,
    ELEMENTS_PER_PROBED = 128,
    SMALL_PLANE = 32,
    SMALL_PLANES_PROBED = 4,
    MAX_PLANES_PROBED = 8,
    RECENT_SCALES = 8,
    PLANES_PER_FAILURE = 8,
};

static const double least_saved_bits = 0.25; /* of a value */

static bool is_clue(const struct survey *survey, uint64_t bits)
{
    return bits != survey->masked && ieee_is_finite(bits, survey->source->element.size);
}

static bool is_narrow(uint64_t bits, size_t size)
{
    return size == 4 || bits << (64 - IEEE_WIDENING_BITS) == 0;
}

double h5press_gather_clues(const struct survey *survey, size_t first, size_t length, size_t wanted,
                            struct clues *clues)
{
    size_t size = survey->source->element.size;
    /* Windows are taken in turn from a short stretch, and scattered over a long one. */
    bool in_turn = length <= 4 * wanted;
    size_t windows = min_u64(divide_up(length, WINDOW), wanted);
    size_t seen = 0;
    uint64_t previous = survey->masked;
    clues->narrow = survey->narrow;
    clues->count = 0;
    for (uint32_t window = 0; window < windows && clues->count < wanted; window++) {
        uint8_t buffer[2][BLOCK * 8];
        size_t start =
            in_turn ? (size_t)window * WINDOW : scattered(window + 1, length - WINDOW + 1);
        size_t count = min_u64(WINDOW, length - start);
        const uint8_t *lanes =
            source_load(survey->source, first + start, count, buffer[0], buffer[1]);
        for (size_t i = 0; i < count && clues->count < wanted; i++, seen++) {
            uint64_t bits = load_lane(lanes, i, size);
            if (bits != previous && is_clue(survey, bits)) {
                clues->at[clues->count++] = ieee_value(bits, size);
                clues->narrow &= is_narrow(bits, size);
            }
            previous = bits;
        }
    }
    return (double)clues->count / (double)seen;
}

/* Some clues, and the line that they lie on. */
struct probe {
    size_t plane;
    double clue_share;
    struct clues clues;
    struct line line;
};

static bool take_probe(const struct survey *survey, size_t plane, size_t length, size_t wanted,
                       struct probe *probe)
{
    probe->plane = plane;
    probe->clue_share = h5press_gather_clues(survey, plane * length, length, wanted, &probe->clues);
    return h5press_find_line(&probe->clues, &probe->line);
}

enum verdict { OFF_LINE, UNCLEAR, ON_LINE };

/* One plane tells, unless it is so small that it may lie on a line by chance. */
static enum verdict probe_planes(const struct survey *survey, size_t wanted, struct probe *finest)
{
    const struct planes *planes = &survey->planes;
    size_t needed = planes->length < SMALL_PLANE ? SMALL_PLANES_PROBED : 1;
    size_t found = 0;
    for (uint32_t i = 1; i <= min_u64(MAX_PLANES_PROBED, planes->count) && found < needed; i++) {
        struct probe probe;
        if (take_probe(survey, scattered(i, planes->count), planes->length, wanted, &probe)) {
            if (found++ == 0 || probe.line.step < finest->line.step)
                *finest = probe;
        } else if (probe.clues.count >= SMALL_PLANE) {
            return OFF_LINE;
        } else if (i > SMALL_PLANES_PROBED / 2 + 2 * found) {
            break;
        }
    }
    return found == needed ? ON_LINE : UNCLEAR;
}

/* A binary logarithm that is linear between powers of two, plus a constant. */
static double rough_log(double positive)
{
    return (double)(int64_t)ieee_bits(positive, 8) * 0x1p-52;
}

/* The bits of each value that the probe's step saves over the mapping of the other methods. */
static double saved_bits(const struct probe *probe, const struct mapping *mapping, size_t size)
{
    double factor = ieee_value(mapping->factor, size);
    double sum = 0;
    for (size_t i = 0; i < probe->clues.count; i++) {
        double unit = mapping->kind == MAP_DIVIDE ? 1 / factor : factor;
        if (mapping->kind == MAP_BITS) {
            double value = probe->clues.at[i];
            unit = h5press_last_place(value == 0 ? probe->line.step : value, size == 4) *
                   (double)(UINT64_C(1) << mapping->shift);
        }
        sum += rough_log(probe->line.step) - rough_log(unit);
    }
    return sum / (double)probe->clues.count;
}

/* The last two axes, or the rows if there are no more. */
static size_t plane_length(const struct header *header)
{
    size_t length = 1;
    for (unsigned axis = header->rank, taken = 0; axis-- > 0 && taken < 2;)
        if (header->shape[axis] > 1 && length * header->shape[axis] < header->count) {
            length *= header->shape[axis];
            taken++;
        }
    return length < MIN_PLANE ? header->count : length;
}

/* Returns the number of the probe's scale, which it adds if that is new, or SIZE_MAX. */
static size_t add_scale(struct survey *survey, const struct probe *probe, size_t tries)
{
    struct planes *planes = &survey->planes;
    struct scale scale;
    bool owned = h5press_find_scale(&probe->clues, &probe->line, tries, &scale);
    for (size_t number = 0; number < planes->scale_count && !owned; number++) {
        const struct scale *known = &planes->scales[number];
        if (known->step == scale.step && known->factor == scale.factor && known->offset == 0 &&
            known->narrowing == scale.narrowing)
            return number;
    }
    if (planes->scale_count == MAX_SCALES || !scale_is_valid(&scale, survey->source->element.size))
        return SIZE_MAX;
    planes->scales[planes->scale_count] = scale;
    survey->owners[planes->scale_count] = owned ? probe->plane : SIZE_MAX;
    return planes->scale_count++;
}

/* Learns from the sample of the other methods what they would do, and what is masked. */
static struct mapping consult_sample(struct survey *survey, size_t count)
{
    const struct h5press_element *element = &survey->source->element;
    struct sample sample;
    h5press_take_sample(survey->source, count, &sample);
    struct mapper mapper = h5press_choose_mapping(element, &sample);
    survey->masked = mapper.has_masked ? mapper.masked : ieee_infinity(element->size);
    for (size_t i = 0; i < sample.count; i++)
        if (is_clue(survey, sample.values[i]))
            survey->narrow &= is_narrow(sample.values[i], element->size);
    return mapper.mapping;
}

/* For a chunk of one plane: tests its scale on more values, and fits it again with the misses. */
static void polish(struct survey *survey, struct probe *probe)
{
    enum { STRETCH = 128, STRETCHES = 64, ROUNDS = 2, MOST_MISSES = MAX_CLUES / 4 };
    struct planes *planes = &survey->planes;
    size_t size = survey->source->element.size;
    size_t stretches = min_u64(STRETCHES, planes->length / STRETCH);
    struct scale trial = planes->scales[0];
    size_t fewest = SIZE_MAX;
    for (unsigned round = 0;; round++) {
        double missed[MOST_MISSES];
        size_t misses = 0;
        for (size_t i = 0; i < stretches; i++) {
            uint8_t buffer[2][STRETCH * 8];
            int32_t integers[STRETCH], corrections[STRETCH];
            const uint8_t *values = source_load(survey->source, planes->length / stretches * i,
                                                STRETCH, buffer[0], buffer[1]);
            KERNEL(h5press_unscale)
            (&trial, size, survey->masked, values, STRETCH, integers, corrections);
            for (size_t at = 0; at < STRETCH; at++)
                if (corrections[at])
                    missed[misses++ % MOST_MISSES] = ieee_value(load_lane(values, at, size), size);
        }
        if (misses >= fewest)
            return;
        fewest = misses;
        planes->scales[0] = trial;
        if (misses == 0 || round == ROUNDS)
            return;
        /* The misses take the places of every fourth clue, if there is no room for them. */
        struct clues *clues = &probe->clues;
        for (size_t i = 0; i < min_u64(misses, MOST_MISSES); i++)
            clues->at[clues->count < MAX_CLUES ? clues->count++ : 4 * i + round + 1] = missed[i];
        if (!h5press_find_line(clues, &probe->line) ||
            !h5press_find_scale(clues, &probe->line, survey->tries, &trial) ||
            !scale_is_valid(&trial, size))
            return;
    }
}

bool h5press_survey_chunk(const struct source *source, const struct header *header,
                          enum predict_level level, struct survey *survey)
{
    const struct h5press_element *element = &source->element;
    size_t count = header->count;
    /* Rounding seldom leaves another spacing than its own, so level 1 does not look. */
    if (element->kind != H5PRESS_FLOAT || count < MIN_ELEMENTS ||
        (source_rounds(source) && level == LEVEL_FAST))
        return false;
    struct planes *planes = &survey->planes;
    survey->source = source;
    survey->masked = element->has_fill ? element->fill : ieee_infinity(element->size);
    survey->narrow = true;
    survey->tries = level == LEVEL_FAST ? count / 8 : count * 2;
    planes->length = plane_length(header);
    planes->count = count / planes->length;
    planes->scale_count = 0;

    struct probe of_plane;
    struct probe of_chunk;
    size_t wanted = level == LEVEL_FAST
                        ? min_u64(MIN_PROBE + count / ELEMENTS_PER_PROBED, MAX_CLUES)
                        : MAX_CLUES;
    enum verdict verdict = planes->count > 1 ? probe_planes(survey, wanted, &of_plane) : UNCLEAR;
    if (verdict == OFF_LINE ||
        (verdict == UNCLEAR && !take_probe(survey, 0, count, wanted, &of_chunk)))
        return false;

    struct mapping mapping = consult_sample(survey, count);
    const struct probe *probe = verdict == ON_LINE ? &of_plane : &of_chunk;
    double bits = saved_bits(probe, &mapping, element->size);
    if (bits < least_saved_bits)
        return false;
    survey->saving = bits * probe->clue_share * (double)(count - planes->count) / 8;

    bool is_one_plane = take_probe(survey, 0, count, MAX_CLUES, &of_chunk) &&
                        (verdict != ON_LINE || of_chunk.line.step > 0.75 * of_plane.line.step);
    if (is_one_plane) {
        planes->length = count;
        planes->count = 1;
        if (add_scale(survey, &of_chunk, survey->tries) != 0)
            return false;
        if (survey->owners[0] == 0)
            polish(survey, &of_chunk);
        return true;
    }
    return verdict == ON_LINE &&
           (planes->length < SMALL_PLANE ||
            take_probe(survey, of_plane.plane, planes->length, MAX_CLUES, &of_plane)) &&
           add_scale(survey, &of_plane, 0) == 0;
}

/* The scale of a plane, or SIZE_MAX. That of the plane before is tried first. */
static size_t choose_scale(struct survey *survey, size_t plane, size_t before)
{
    const struct planes *planes = &survey->planes;
    struct probe probe;
    h5press_gather_clues(survey, plane * planes->length, planes->length, CLUES_TO_CHECK,
                         &probe.clues);
    size_t too_fine = SIZE_MAX;
    for (size_t i = 0; i <= min_u64(RECENT_SCALES, planes->scale_count); i++) {
        size_t number = i == 0 ? before : planes->scale_count - i;
        enum fit fit = h5press_try_scale(&probe.clues, &planes->scales[number]);
        if (fit == FIT_GOOD)
            return number;
        too_fine = fit == FIT_TOO_FINE ? number : too_fine;
    }
    size_t number = take_probe(survey, plane, planes->length, MAX_CLUES, &probe)
                        ? add_scale(survey, &probe, 0)
                        : SIZE_MAX;
    return number == SIZE_MAX ? too_fine : number;
}

static bool is_coarser(const struct scale *a, const struct scale *b)
{
    return a->step * a->factor > b->step * b->factor;
}

/*
 * Puts the scales, and so the planes, in order. If planes share scales, the coarse ones come first:
 * their small integers do little harm to the prediction of large ones. Otherwise planes stay put.
 */
static void renumber(struct survey *survey)
{
    struct survey old = *survey;
    struct planes *planes = &survey->planes;
    bool are_shared = planes->scale_count <= planes->count / 2;
    bool seen[MAX_SCALES] = {false};
    uint8_t order[MAX_SCALES];
    size_t count = 0;
    for (size_t plane = 0; plane < planes->count; plane++) {
        uint8_t number = planes->numbers[plane];
        if (seen[number])
            continue;
        seen[number] = true;
        size_t at = count++;
        for (; are_shared && at > 0 &&
               is_coarser(&planes->scales[number], &planes->scales[order[at - 1]]);
             at--)
            order[at] = order[at - 1];
        order[at] = number;
    }
    uint8_t numbers[MAX_SCALES];
    planes->scale_count = count;
    for (size_t at = 0; at < count; at++) {
        planes->scales[at] = old.planes.scales[order[at]];
        survey->owners[at] = old.owners[order[at]];
        numbers[order[at]] = (uint8_t)at;
    }
    for (size_t plane = 0; plane < planes->count; plane++)
        planes->numbers[plane] = numbers[planes->numbers[plane]];
}

bool h5press_survey_planes(struct survey *survey)
{
    struct planes *planes = &survey->planes;
    size_t before = 0;
    size_t failures = 0;
    for (size_t plane = 0; plane < planes->count; plane++) {
        size_t number = plane == survey->owners[0] || planes->count == 1
                            ? 0
                            : choose_scale(survey, plane, before);
        if (number != SIZE_MAX)
            before = number;
        else if (++failures > 2 + plane / PLANES_PER_FAILURE)
            return false;
        planes->numbers[plane] = (uint8_t)before;
    }
    if (planes->scale_count > 1)
        renumber(survey);
    return true;
}
