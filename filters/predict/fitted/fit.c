/*
 * A quick survey picks the neighbours. One regression over all candidates picks the taps. Then each
 * range of planes or rows gets weights of its own, which start from those of the whole part.
 */
#include "filters/predict/fitted/fit.h"

#include "filters/predict/fitted/least_squares.h"

#include <math.h>

enum {
    SURVEY_POINTS = 1024,
    PICKING_BLOCKS = 6,
    MAX_SET_BLOCKS = 8,
    MIN_SET_BLOCKS = 3,
    MIN_SET_ELEMENTS = 1 << 15,
    ELEMENTS_PER_SAMPLE = 32,
    LENGTHS = 33,   /* of a word, in bits */
    PAIR_BITS = 15, /* of the size of a remembered difference or error */
};
_Static_assert(PICKING_BLOCKS *(ROW_FEATURES + MAX_FEATURES) <= MAX_SAMPLE_ROWS, "room to pick");
_Static_assert(MAX_SET_BLOCKS *(ROW_FEATURES + 2 * MAX_TAPS) <= MAX_SAMPLE_ROWS, "room for a set");

/* Towards zero, and towards the weights of the whole part. */
static const double loose_pull = 30;
static const double firm_pull = 200;

/* The share of an activity that comes from the neighbours' activities, and not from their errors.
 * A field changes from place to place, but counts and series need a wide average. */
static const double short_memory = 0.4;
static const double long_memory = 0.85;

/* How many numbers have each bit length. */
struct lengths {
    uint32_t total;
    uint32_t counts[LENGTHS];
};

static void note_length(struct lengths *lengths, uint32_t number)
{
    lengths->counts[bit_length(number)]++;
    lengths->total++;
}

/* The length that nine in ten do not exceed. */
static int upper_length(const struct lengths *lengths)
{
    int length = 0;
    for (uint32_t seen = lengths->counts[0]; seen * 10 < lengths->total * 9;)
        seen += lengths->counts[++length];
    return length;
}

static double mean_length(const struct lengths *lengths)
{
    uint32_t sum = 0;
    for (uint32_t length = 0; length < LENGTHS; length++)
        sum += length * lengths->counts[length];
    return lengths->total ? (double)sum / lengths->total : LENGTHS;
}

static unsigned clamp(int value, int highest)
{
    return (unsigned)(value < 0 ? 0 : value > highest ? highest : value);
}

static uint32_t magnitude(uint32_t word)
{
    return (int32_t)word < 0 ? -word : word;
}

struct fitter {
    const struct plan *plan;
    const struct choices *choices;
    bool is_series;
    size_t first_axis; /* along which neighbour 0 lies */
    struct sampled_grid grid;
    struct lengths words;
    struct lengths steps[3]; /* the differences along each axis */
    struct offset offsets[MAX_TAPS];
    struct regression regression;
};

static void survey(struct fitter *fitter)
{
    const struct layout *layout = &fitter->plan->layout;
    const uint32_t *words = fitter->grid.words;
    size_t lags[] = {fitter->plan->channels, layout->width, (size_t)layout->width * layout->height};
    for (uint32_t i = 0; i < SURVEY_POINTS; i++) {
        size_t at = scattered(i, layout->count);
        if (is_mark(words[at]))
            continue;
        note_length(&fitter->words, words[at]);
        for (size_t axis = 0; axis < min_u64(fitter->plan->axes, COUNT_OF(lags)); axis++)
            if (at >= lags[axis] && !is_mark(words[at - lags[axis]]))
                note_length(&fitter->steps[axis], magnitude(words[at] - words[at - lags[axis]]));
    }
}

/* The axes come in their own order, unless a slower one is much the smoother. */
static void choose_neighbours(struct fitter *fitter, struct model *model)
{
    const double bits_for_a_place = 1;
    size_t order[NEIGHBOURS] = {0, 1, 2, 3};
    double costs[NEIGHBOURS] = {0};
    for (size_t axis = 0; axis < fitter->plan->axes; axis++) {
        costs[axis] = mean_length(&fitter->steps[axis]) + bits_for_a_place * (double)axis;
        size_t place = axis;
        for (; place > 0 && costs[axis] < costs[order[place - 1]]; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    fitter->first_axis = order[0];

    /* In a table of unrelated channels, only an element's own column says anything about it. */
    const double unrelated_bits = 2;
    bool is_table = fitter->plan->may_be_table && costs[1] + unrelated_bits < costs[0];
    fitter->choices = is_table ? &fitter->plan->in_column : &fitter->plan->all;
    fitter->is_series = is_table || fitter->plan->axes == 1;
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        size_t choice = is_table ? i : order[i];
        fitter->grid.neighbours[i] = fitter->choices->neighbours.offsets[choice];
        model->neighbours[i] = fitter->choices->neighbours.taps[choice];
    }
    enum { HEADROOM = 3 }; /* bits above the usual difference that are not clamped */
    int length = upper_length(&fitter->steps[fitter->first_axis]);
    model->difference_shift = clamp(length + HEADROOM - PAIR_BITS, MAX_SHIFT);
    fitter->grid.largest_feature = ldexpf(1, PAIR_BITS + (int)model->difference_shift);
}

static size_t blocks_for(size_t elements, size_t most)
{
    return min_u64(divide_up(elements, SAMPLE_BLOCK), most);
}

static void sample(struct fitter *fitter, const struct offset *offsets, size_t taps, size_t blocks,
                   size_t first, size_t end)
{
    struct samples *samples = &fitter->regression.samples;
    samples->features = 2 * taps;
    samples->blocks = blocks_for(end - first, blocks);
    KERNEL(h5press_take_samples)(samples, &fitter->grid, offsets, first, end);
}

/* The first plane has none before it, so it says nothing about most taps. */
static size_t first_typical(const struct plan *plan)
{
    return plan->axes == 3 ? (size_t)plan->layout.width * plan->layout.height : 0;
}

/* The elements for each set after the first plane: whole planes or rows, and enough to pay. */
static size_t set_length(const struct plan *plan)
{
    const struct layout *layout = &plan->layout;
    size_t least = max_u64(MIN_SET_ELEMENTS, layout->count / (MAX_WEIGHT_SETS - 2));
    size_t unit = plan->axes == 3   ? first_typical(plan)
                  : plan->axes == 2 ? layout->width
                                    : layout->count;
    return divide_up(plan->axes == 3 ? least : 2 * least, unit) * unit;
}

/* Whether one set serves for all but the first plane. */
static bool has_one_range(const struct plan *plan)
{
    return first_typical(plan) + set_length(plan) * 3 / 2 > plan->layout.count;
}

/* Each tap slows every read, so it must save a share of the size. In bits for each element. */
static double time_price(size_t room, size_t count)
{
    const double share = 0.004;
    const double least = 0.008;
    const double most = 0.016;
    return fmin(fmax(share * 8 * (double)room / (double)count, least), most);
}

static void choose_taps(struct fitter *fitter, size_t room, struct model *model)
{
    const struct plan *plan = fitter->plan;
    struct regression *regression = &fitter->regression;
    size_t count = plan->layout.count;
    sample(fitter, fitter->choices->taps.offsets, fitter->choices->taps.count,
           blocks_for(count / 4, PICKING_BLOCKS), first_typical(plan), count);
    regression->pull = loose_pull;
    /* A fit of the likeliest taps is enough to tell the outliers. */
    enum { FIRST_FEATURES = 16 };
    h5press_regress(regression, min_u64(regression->samples.features, FIRST_FEATURES), false);

    /* A tap costs time and room in the chunk, and gains a little on any sample by chance. */
    const double stored_bits = 48;
    const double chance_bits = 2;
    double price = time_price(room, count) + stored_bits / (double)count +
                   chance_bits / (double)max_u64(regression->samples.count, 1);
    size_t picked[MAX_TAPS];
    model->tap_count = (unsigned)h5press_pick_taps(regression, price, picked);
    for (size_t i = 0; i < model->tap_count; i++) {
        fitter->offsets[i] = fitter->choices->taps.offsets[picked[i]];
        model->taps[i] = fitter->choices->taps.taps[picked[i]];
    }
}

/* Remembering a whole plane takes time, which is not worth it for the context alone. */
static void drop_idle_plane(struct fitter *fitter, struct model *model)
{
    const struct candidates *spares = &fitter->choices->neighbours;
    enum { THIRD = 2 };
    bool in_use = model->has_exceptions || fitter->grid.neighbours[THIRD].planes == 0;
    for (size_t i = 0; i < model->tap_count; i++)
        in_use |= fitter->offsets[i].planes > 0;
    if (!in_use && spares->count > NEIGHBOURS) {
        fitter->grid.neighbours[THIRD] = spares->offsets[NEIGHBOURS];
        model->neighbours[THIRD] = spares->taps[NEIGHBOURS];
    }
}

/* Scales errors of about that length so that their activity has room both ways. */
static void scale_errors(struct model *model, int length)
{
    /* Only the lowest classes can be split by fraction, so small misses must stay among them. */
    enum { USUAL_LENGTH = 11, MOST_GAIN = 4, MOST_GAIN_FOR_COUNTS = 8 };
    int excess = length - USUAL_LENGTH;
    model->error_shift = clamp(excess, MAX_SHIFT);
    model->error_gain = clamp(-excess, model->predicted ? MOST_GAIN : MOST_GAIN_FOR_COUNTS);
}

/* Fits the whole part, and sets the scales from how well that went. Returns the errors' lengths. */
static struct lengths fit_whole(struct fitter *fitter, struct model *model)
{
    struct regression *regression = &fitter->regression;
    const struct samples *samples = &regression->samples;
    size_t count = fitter->plan->layout.count;
    /* Where the sets get fits of their own, this one only gives them a start. */
    bool is_final = has_one_range(fitter->plan);
    sample(fitter, fitter->offsets, model->tap_count,
           blocks_for(count / 2, is_final ? MAX_SET_BLOCKS : PICKING_BLOCKS),
           first_typical(fitter->plan), count);
    h5press_regress(regression, samples->features, true);
    if (is_final)
        h5press_regress(regression, samples->features, true);

    struct lengths errors = {0};
    for (size_t block = 0; block < samples->blocks; block++) {
        for (size_t i = 0; i < SAMPLE_BLOCK; i++) {
            float eighths =
                fabsf(sample_row(samples, block, ROW_RESIDUAL)[i]) * (1 << FRACTION_BITS);
            if (sample_row(samples, block, ROW_SPREAD)[i] > 0)
                note_length(&errors, eighths < 0x1p31F ? (uint32_t)eighths : UINT32_MAX);
        }
    }
    scale_errors(model, upper_length(&errors));

    /* Weights must be fine enough that rounding them adds little to the error, yet fit 16 bits. */
    enum { SPARE_BITS = 7, MOST_BITS = 13 };
    double largest = 1;
    for (size_t i = 0; i < samples->features; i++)
        largest = fmax(largest, fabs(regression->weights[i]));
    int gained =
        upper_length(&fitter->steps[fitter->first_axis]) + FRACTION_BITS - upper_length(&errors);
    unsigned bits = clamp(gained, MOST_BITS) + SPARE_BITS;
    int room = PAIR_BITS - 1 - (int)bit_length((uint64_t)largest);
    model->weight_shift = clamp((int)clamp(room, (int)bits) - FRACTION_BITS, MAX_SHIFT);
    return errors;
}

static void store_weights(const double *weights, const struct model *model, struct weight_set *set)
{
    double scale = (double)(1U << (model->weight_shift + FRACTION_BITS));
    for (size_t i = 0; i < 2 * (size_t)model->tap_count; i++)
        set->taps[i / 2][i % 2] =
            (int16_t)rint(fmin(fmax(weights[i] * scale, INT16_MIN), INT16_MAX));
}

/* Divides 1 among the neighbours that a set has, and between their errors and their activities. */
static void weigh_activity(const struct fitter *fitter, double memory, bool has_plane_before,
                           struct weight_set *set)
{
    double shares[NEIGHBOURS] = {3, 3, 2, 2};
    double total = 0;
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        if (!has_plane_before && fitter->grid.neighbours[i].planes)
            shares[i] = 0;
        total += shares[i];
    }
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        double share = shares[i] / total * (1 << ACTIVITY_WEIGHT_BITS);
        set->activity[i][0] = (uint8_t)rint(share * (1 - memory));
        set->activity[i][1] = (uint8_t)(rint(share) - set->activity[i][0]);
    }
}

static void fit_sets(struct fitter *fitter, struct model *model)
{
    const struct plan *plan = fitter->plan;
    const struct layout *layout = &plan->layout;
    struct regression *regression = &fitter->regression;
    double whole[MAX_FEATURES];
    memcpy(whole, regression->weights, sizeof whole);
    size_t length = set_length(plan);
    for (size_t first = 0, end = 0; first < layout->count; first = end) {
        bool is_first_plane = first < first_typical(plan);
        end = is_first_plane ? first_typical(plan) : first + length;
        if (!is_first_plane && end + length / 2 > layout->count)
            end = layout->count;
        memcpy(regression->weights, whole, sizeof whole);
        memcpy(regression->prior, whole, sizeof whole);
        if (is_first_plane || !has_one_range(plan)) {
            size_t blocks = max_u64(blocks_for((end - first) / ELEMENTS_PER_SAMPLE, MAX_SET_BLOCKS),
                                    MIN_SET_BLOCKS);
            sample(fitter, fitter->offsets, model->tap_count, blocks, first, end);
            regression->pull = is_first_plane ? loose_pull : firm_pull;
            h5press_regress(regression, regression->samples.features, true);
            if (is_first_plane)
                h5press_regress(regression, regression->samples.features, true);
        }
        struct weight_set *set = &model->sets[model->set_count++];
        set->first_line =
            (uint32_t)(padded_position(layout, (uint32_t)first) / layout->line_length);
        store_weights(regression->weights, model, set);
        weigh_activity(fitter, fitter->is_series ? long_memory : short_memory, !is_first_plane,
                       set);
    }
}

/* A neighbour's count is noise. Only the local mean helps, and the activity has that. */
static void model_counts(const struct fitter *fitter, const struct model *predicting,
                         struct model *model)
{
    *model = (struct model){.has_exceptions = predicting->has_exceptions};
    memcpy(model->neighbours, predicting->neighbours, sizeof model->neighbours);
    scale_errors(model, upper_length(&fitter->words) + FRACTION_BITS);
    model->set_count = 1;
    weigh_activity(fitter, long_memory, true, &model->sets[0]);
}

/* Counts are little larger than what a prediction of them misses. */
static bool look_like_counts(const struct fitter *fitter, const struct lengths *errors)
{
    enum { FEW_BITS = 2 };
    int miss_length = upper_length(errors) - FRACTION_BITS;
    return upper_length(&fitter->words) <= (miss_length > 0 ? miss_length : 0) + FEW_BITS;
}

/*
 * Fewer bits than the grid is likely to take. A miss costs about its length in eighths, less 1/2.
 * That does not hold for small misses, and the sets' own weights will gain some more.
 */
static double least_bits(const struct fitter *fitter, const struct lengths *errors)
{
    const double margin = 1;
    double length = errors->total ? mean_length(errors) : 0;
    double words = (double)fitter->plan->layout.count * fitter->words.total / SURVEY_POINTS;
    return length > 2 * FRACTION_BITS + margin ? (length - margin) * words : 0;
}

size_t h5press_fit_bytes(size_t count)
{
    size_t rows = blocks_for(count, MAX_SET_BLOCKS) * (ROW_FEATURES + MAX_FEATURES);
    return min_u64(rows, MAX_SAMPLE_ROWS) * SAMPLE_ROW_LENGTH * sizeof(float) +
           sizeof(struct products);
}

size_t h5press_fit(const struct plan *plan, const uint32_t *words, bool has_exceptions, size_t room,
                   uint8_t *scratch, struct model models[2])
{
    size_t row_bytes = h5press_fit_bytes(plan->layout.count) - sizeof(struct products);
    struct fitter fitter = {.plan = plan, .grid = {.layout = &plan->layout, .words = words}};
    fitter.regression.samples.rows = (float(*)[SAMPLE_ROW_LENGTH])scratch;
    fitter.regression.products = (struct products *)(scratch + row_bytes);
    survey(&fitter);

    struct model *model = &models[0];
    *model = (struct model){.has_exceptions = has_exceptions};
    choose_neighbours(&fitter, model);
    model->predicted = true;
    choose_taps(&fitter, room, model);
    drop_idle_plane(&fitter, model);
    struct lengths errors = fit_whole(&fitter, model);
    bool may_be_counts = look_like_counts(&fitter, &errors);
    if (!may_be_counts && least_bits(&fitter, &errors) > 8 * (double)room)
        return 0;
    fit_sets(&fitter, model);
    if (!may_be_counts)
        return 1;
    model_counts(&fitter, model, &models[1]);
    return 2;
}
