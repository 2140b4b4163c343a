/*
 * The method of Klöwer, Razinger, Dominguez, Düben and Palmer, "Compressing atmospheric data into
 * its real information content", Nature Computational Science 1, 713-724 (2021). A bit's real
 * information is the mutual information between that bit of a value and of its neighbour. Bits of
 * noise have none, and what chance could explain counts as none.
 *
 * Three things make low bits of neighbours agree without telling anything, and are taken out:
 * - Stretches of one value: fills, zeros, and the least and greatest value, where data is clipped.
 *   Pairs that hold one are left out.
 * - A grid, from earlier packing or rounding. Each value is moved at random within its step.
 * - Whatever seems to be there below a bit that is pure noise.
 */
#include "tools/plan/information.h"

#include "common/ieee.h"

#include <math.h>

enum { BYTE_VALUES = 256, PAIRS_IN_RUN = 1024 };

/* The normal distribution's bound for two-sided 99% confidence. */
static const double confidence_bound = 2.5758;
/* The entropy, in bits, from which a bit that has no information is noise and not a constant. */
static const double noise_entropy = 0.9;

static bool is_ordinary(const struct h5press_neighbours *sample, double value)
{
    return value != 0 && value != sample->range.low && value != sample->range.high;
}

static bool is_usable(const struct h5press_neighbours *sample, struct h5press_pair pair)
{
    return is_ordinary(sample, pair.first) && is_ordinary(sample, pair.second);
}

/*
 * The least difference between neighbours in a run of pairs. It is a multiple of the step if they
 * lie on a grid, and otherwise far below their noise. GRIB gives each level a grid of its own.
 */
static double find_step(const struct h5press_neighbours *sample, size_t first)
{
    size_t end = min_u64(sample->count, first + PAIRS_IN_RUN);
    double step = INFINITY;
    for (size_t i = end - min_u64(end, PAIRS_IN_RUN); i < end; i++) {
        double gap = fabs(sample->at[i].first - sample->at[i].second);
        if (gap > 0 && gap < step && is_usable(sample, sample->at[i]))
            step = gap;
    }
    return isfinite(step) ? step : 0;
}

/* A biased exponent flips all its bits at 2, so the paper writes it as a sign and a magnitude. */
static uint64_t with_signed_exponent(double value, size_t size)
{
    unsigned mantissa = ieee_mantissa_bits(size);
    uint64_t bits = ieee_bits(value, size);
    uint64_t biased = ieee_magnitude(bits, size) >> mantissa;
    uint64_t bias = ieee_bits(1, size) >> mantissa;
    uint64_t minus = bias + 1;
    uint64_t exponent = biased >= bias ? biased - bias : minus | (bias - biased);
    return (bits & ~ieee_infinity(size)) | exponent << mantissa;
}

/* How often each value occurs in each byte, from which any bit's ones can be counted. */
struct byte_counts {
    uint32_t of[sizeof(double)][BYTE_VALUES];
};

static void count_bytes(struct byte_counts *counts, uint64_t bits, size_t size)
{
    for (size_t byte = 0; byte < size; byte++)
        counts->of[byte][bits >> 8 * byte & 0xFF]++;
}

static double count_ones(const struct byte_counts *counts, unsigned bit)
{
    const uint32_t *of_byte = counts->of[bit / 8];
    double ones = 0;
    for (unsigned value = 0; value < BYTE_VALUES; value++)
        if (value >> bit % 8 & 1)
            ones += of_byte[value];
    return ones;
}

static double surprise(double probability)
{
    return probability > 0 ? -probability * log2(probability) : 0;
}

static double entropy(double probability)
{
    return surprise(probability) + surprise(1 - probability);
}

struct tally {
    double pairs;
    struct byte_counts first;
    struct byte_counts second;
    struct byte_counts both;
};

static void count_pairs(const struct h5press_neighbours *sample, size_t size, struct tally *tally)
{
    unsigned short state[3] = {1, 2, 3}; /* so that the offsets are the same in every run */
    double step = 0;
    for (size_t i = 0; i < sample->count; i++) {
        struct h5press_pair pair = sample->at[i];
        if (i % PAIRS_IN_RUN == 0)
            step = find_step(sample, i);
        if (!is_usable(sample, pair))
            continue;
        uint64_t first = with_signed_exponent(pair.first + step * (erand48(state) - 0.5), size);
        uint64_t second = with_signed_exponent(pair.second + step * (erand48(state) - 0.5), size);
        count_bytes(&tally->first, first, size);
        count_bytes(&tally->second, second, size);
        count_bytes(&tally->both, first & second, size);
        tally->pairs++;
    }
}

/* From the sign downwards. What chance explains stays 0. */
static void weigh_bits(const struct tally *tally, size_t size, double *of_bit)
{
    unsigned bits = 8 * (unsigned)size;
    double by_chance = 1 - entropy(fmin(1, 0.5 + confidence_bound / (2 * sqrt(tally->pairs))));
    for (unsigned place = 0; place < bits; place++) {
        unsigned bit = bits - 1 - place;
        double first = count_ones(&tally->first, bit) / tally->pairs;
        double second = count_ones(&tally->second, bit) / tally->pairs;
        double both = count_ones(&tally->both, bit) / tally->pairs;
        double joint = surprise(both) + surprise(first - both) + surprise(second - both) +
                       surprise(1 - first - second + both);
        double mutual = entropy(first) + entropy(second) - joint;
        if (mutual > by_chance)
            of_bit[place] = mutual;
        else if (bit < ieee_mantissa_bits(size) && entropy(first) > noise_entropy)
            return;
    }
}

int h5press_informative_bits(const struct h5press_neighbours *sample, size_t size, double share)
{
    SCOPED struct tally *tally = h5press_allocate(1, sizeof *tally);
    double of_bit[8 * sizeof(double)] = {0};
    count_pairs(sample, size, tally);
    if (tally->pairs > 0)
        weigh_bits(tally, size, of_bit);
    /* Chance alone lifts one bit in a hundred just over its bound. That is no ground for rounding.
     */
    static const double least_total = 0.01;
    int bits = 8 * (int)size;
    int ahead_of_mantissa = bits - (int)ieee_mantissa_bits(size);
    double total = 0;
    for (int place = 0; place < bits; place++)
        total += of_bit[place];
    if (total < least_total)
        return -1;
    double kept = 0;
    int count = 0;
    while (count < bits && (count < ahead_of_mantissa || kept < share * total))
        kept += of_bit[count++];
    return count - ahead_of_mantissa;
}
