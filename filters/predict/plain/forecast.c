/*
 * Forecasts whether METHOD_PLAIN could beat a rival that has coded the chunk already. The real
 * trial costs more than the rival did, and seldom wins. So the byte planes of a sample are priced,
 * and the price is cut by the share of the chunk that repeats, which a sample cannot see. A wrong
 * yes costs only time and a wrong no costs size, so the margins lean towards yes.
 */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/plain/plain.h"
#include "filters/predict/plain/planes.h"
#include "filters/predict/plain/repeats.h"

#include "common/ieee.h"

enum {
    TINY_CHUNK = 4 << 10,   /* bytes: the trial is as quick as a forecast */
    SMALL_CHUNK = 32 << 10, /* bytes */
    LARGE_CHUNK = 1 << 20,  /* elements: the sample is so large that its error is small */
    /* Beyond this ratio, long matches decide the size, and short windows do not show them. */
    HIGH_RATIO = 16,
};

/* The trial is run if the forecast is at most this share above the rival's size. */
static const double wide_margin = 0.2;
static const double narrow_margin = 0.02;

/* Evenly spaced windows of the chunk, joined end to end. */
struct sampling {
    size_t windows;
    size_t window; /* elements */
};

/* Takes scratch for the sample's planes, followed by `extra` bytes. */
static uint8_t *take_planes(const struct h5press_call *call, const struct source *source,
                            struct sampling sampling, size_t extra)
{
    size_t width = source->element.size;
    size_t last_start = source->bytes / width - sampling.window;
    size_t length = sampling.windows * sampling.window;
    uint8_t *planes =
        h5press_scratch(call->workspace, H5PRESS_AREA_CODEC, length * width + extra, call->error);
    for (size_t w = 0; planes && w < sampling.windows; w++) {
        size_t start = (size_t)((2 * (uint64_t)w + 1) * last_start / (2 * sampling.windows));
        h5press_copy_to_planes(source, start, sampling.window, planes + w * sampling.window,
                               length);
    }
    return planes;
}

/* Codes the sample's planes, and scales their size up to the whole chunk. */
static bool coded_size(const struct h5press_call *call, const struct source *source,
                       struct sampling sampling, enum coding coding, double *size)
{
    enum { FRAME_OVERHEAD = 24 }; /* headers and code tables, which the whole chunk pays once */
    size_t width = source->element.size;
    size_t length = sampling.windows * sampling.window;
    size_t room = h5press_frame_bound(length);
    uint8_t *planes = take_planes(call, source, sampling, room);
    if (!planes)
        return false;
    size_t total = 0;
    for (size_t plane = 0; plane < width; plane++) {
        size_t frame = room;
        if (!h5press_frame_write(call, coding, planes + plane * length, length,
                                 planes + length * width, &frame))
            return false;
        total += frame - min_u64(frame, FRAME_OVERHEAD);
    }
    *size = (double)total * (double)source->bytes / (double)(length * width);
    return true;
}

/* In bits, at most 0.09 too low and the same on every system: a float's bits, as an integer. */
static float rough_log2(uint32_t value)
{
    const float mantissa_unit = 0x1p-23F;
    return (float)(int32_t)(ieee_bits((float)(int32_t)value, 4) - ieee_bits(1, 4)) * mantissa_unit;
}

/*
 * Fewer bits than the coder is likely to spend on a sample of a small chunk. A byte that ends four
 * which occurred before is free, as a match may cover it. The others cost their entropy under one
 * code, as all planes of a small chunk share one.
 */
static double optimistic_bits(const uint8_t *planes, size_t length, size_t width)
{
    enum { GRAM = 4, TABLE_BITS = 10, SYMBOLS = 256 };
    const uint32_t mix = 0x9E3779B1;
    uint32_t seen[1 << TABLE_BITS] = {0};
    uint32_t occurrences[SYMBOLS] = {0};
    for (const uint8_t *plane = planes; plane < planes + width * length; plane += length) {
        if (memcmp(plane, plane + 1, length - 1) == 0)
            continue;
        for (size_t at = 0; at + GRAM <= length; at++) {
            uint32_t gram = (uint32_t)load_le(plane + at, GRAM);
            uint32_t *slot = &seen[gram * mix >> (32 - TABLE_BITS)];
            occurrences[plane[at + GRAM - 1]] += *slot != gram;
            *slot = gram;
        }
    }
    uint32_t literals = 0;
    double bits = 0;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++) {
        literals += occurrences[symbol];
        bits -= (float)occurrences[symbol] * rough_log2(occurrences[symbol]);
    }
    return bits + (float)literals * rough_log2(literals);
}

/* The size below which a forecast calls for the trial. */
static double trial_limit(const struct source *source, size_t rival, double margin)
{
    /* A sample's error shrinks with the result, and with the part of the chunk that was saved. */
    return (double)rival + margin * (double)min_u64(rival, source->bytes - rival);
}

static double repeated_share(const struct source *source, size_t rival)
{
    /* zstd looks back only half as far, so the middle of a huge chunk speaks for all of it. */
    size_t length = min_u64(source->bytes, 4 * MIB);
    size_t start = (source->bytes - length) / 2 / sizeof(uint64_t) * sizeof(uint64_t);
    size_t its_share = (size_t)divide_up((uint64_t)rival * length, source->bytes);
    return KERNEL(h5press_repeated_share)(source->chunk + start, length, its_share);
}

static double small_margin(const struct source *source, size_t rival)
{
    /* Data as regular as a ramp has planes with periods that are longer than the windows. */
    if (rival < source->bytes / (HIGH_RATIO / 2))
        return 1;
    /* On noise there is little to be optimistic about. */
    return rival > source->bytes / 2 ? wide_margin : wide_margin / 2;
}

/* Without running the coder, whose set-up would cost a small chunk as much as the trial. */
static bool forecast_small(const struct h5press_call *call, const struct source *source,
                           size_t rival, bool *worth)
{
    const double notable_repeats = 0.05; /* then shorter ones abound, which nothing here sees */
    struct sampling sampling = {.windows = 8, .window = 32};
    size_t width = source->element.size;
    size_t count = source->bytes / width;
    size_t length = sampling.windows * sampling.window;
    *worth = source->bytes <= TINY_CHUNK || rival < source->bytes / HIGH_RATIO;
    if (*worth)
        return true;
    const uint8_t *planes = take_planes(call, source, sampling, 0);
    if (!planes)
        return false;
    double bits = optimistic_bits(planes, length, width);
    double size = bits / 8 * (double)count / (double)length;
    *worth = size < (1 + small_margin(source, rival)) * (double)rival ||
             repeated_share(source, rival) > notable_repeats;
    return true;
}

static bool forecast_by_coding(const struct h5press_call *call, const struct source *source,
                               size_t rival, bool *worth)
{
    enum { SAMPLED_PART = 64, SHORT_WINDOW = 128, MIN_WINDOWS = 3, LONG_WINDOWS = 4 };
    enum { REGULAR_DATA = 3 };
    size_t count = source->bytes / source->element.size;
    bool is_large = count >= LARGE_CHUNK;
    bool has_high_ratio = rival < source->bytes / HIGH_RATIO;
    *worth = has_high_ratio && !is_large;
    if (*worth)
        return true;

    double size = 0;
    double unique_share = 1 - repeated_share(source, rival);
    struct sampling short_windows = {MIN_WINDOWS + count / SAMPLED_PART / SHORT_WINDOW,
                                     SHORT_WINDOW};
    if (!coded_size(call, source, short_windows, CODE_MATCHES, &size))
        return false;
    *worth =
        size * unique_share < trial_limit(source, rival, is_large ? narrow_margin : wide_margin);
    if (*worth || !has_high_ratio)
        return true;

    /* Far above the rival means regular rather than sparse, with matches at any distance. */
    *worth = size > REGULAR_DATA * (double)rival;
    if (*worth)
        return true;
    struct sampling long_windows = {LONG_WINDOWS, count / SAMPLED_PART};
    if (!coded_size(call, source, long_windows, CODE_MORE_MATCHES, &size))
        return false;
    *worth = size * unique_share < trial_limit(source, rival, wide_margin / 2);
    return true;
}

bool h5press_plain_might_win(const struct h5press_call *call, const struct source *source,
                             size_t size, bool *worth)
{
    /* Repeats are sought in whole words, which suits only some element sizes. */
    size_t width = source->element.size;
    *worth = width != 2 && width % 4 != 0;
    if (*worth)
        return true;
    return source->bytes <= SMALL_CHUNK ? forecast_small(call, source, size, worth)
                                        : forecast_by_coding(call, source, size, worth);
}
