#include "filters/predict/fitted/wavefront.h"

enum {
    RINGS = 3,
    /* A delay is at most 2^25, so it has at most 8 prime factors, and then one of any 34
     * consecutive numbers shares none with it (Jacobsthal's function). */
    SPARE_ROWS = 34,
};

size_t h5press_wavefront_bytes(size_t reach)
{
    return RINGS * (1 + reach + SPARE_ROWS) * LANES * sizeof(uint32_t);
}

static void set_place(struct wavefront *wave, size_t place, struct tap tap)
{
    int64_t behind = (int64_t)tap.back * wave->stride % wave->ring_words;
    wave->places[place] = (int32_t)((wave->ring_words - behind) % wave->ring_words - tap.up);
    wave->wraps[place] = wave->ring_words - (int32_t)tap.up;
}

/* Where a tap will be a few steps from now. The ring repeats after as many steps as it has rows. */
static struct tap sooner(const struct wavefront *wave, struct tap tap)
{
    enum { STEPS_AHEAD = 6 };
    uint32_t rows = (uint32_t)wave->ring_words / LANES;
    return (struct tap){tap.back + STEPS_AHEAD * (rows - 1), tap.up};
}

static struct tap furthest_neighbour(const struct model *model)
{
    struct tap furthest = model->neighbours[0];
    for (size_t i = 1; i < NEIGHBOURS; i++)
        furthest = model->neighbours[i].back > furthest.back ? model->neighbours[i] : furthest;
    return furthest;
}

static void size_rings(struct wavefront *wave)
{
    uint64_t delay = wrap_delay(wave->layout);
    size_t rows = h5press_model_reach(wave->model, wave->layout) + 1;
    while (greatest_common_divisor(rows, delay) != 1)
        rows++;
    size_t increment = (size_t)(delay % rows);
    size_t stride = 1;
    for (size_t product = increment; product != 1; stride++)
        product += increment - (product + increment < rows ? 0 : rows);
    wave->ring_words = (int32_t)rows * LANES;
    wave->stride = (int32_t)stride * LANES;
}

void h5press_wavefront_start(struct wavefront *wave, const struct layout *layout,
                             const struct model *model, uint8_t *memory)
{
    *wave = (struct wavefront){.layout = layout, .model = model};
    size_rings(wave);
    size_t words = LANES + (size_t)wave->ring_words;
    uint32_t *rings = (uint32_t *)memory;
    for (size_t i = 0; i < words; i++)
        rings[i] = CELL_EMPTY;
    memset(rings + words, 0, (RINGS - 1) * words * sizeof *rings);
    wave->cells = rings + LANES;
    wave->differences = wave->cells + words;
    wave->errors = wave->differences + words;
    for (size_t place = 0; place < PLACES; place++)
        set_place(wave, place, (struct tap){0, 0});
    for (size_t i = 0; i < NEIGHBOURS; i++)
        set_place(wave, PLACE_NEIGHBOURS + i, model->neighbours[i]);
    set_place(wave, PLACE_SOON, sooner(wave, (struct tap){0, 0}));
    set_place(wave, PLACE_SOON + 1, sooner(wave, furthest_neighbour(model)));
    for (size_t i = 0; i < model->tap_count; i++)
        set_place(wave, PLACE_TAPS + i, model->taps[i]);
}

static void take_next_set(struct wavefront *wave, size_t lane)
{
    const struct model *model = wave->model;
    const struct weight_set *set = &model->sets[wave->next_set[lane]++];
    for (size_t i = 0; i < NEIGHBOURS; i++)
        wave->activity_weights[i][lane] = make_pair(set->activity[i][0], set->activity[i][1]);
    for (size_t i = 0; i < model->tap_count; i++)
        wave->tap_weights[i][lane] = make_pair(set->taps[i][0], set->taps[i][1]);

    wave->next_set_step[lane] = UINT64_MAX;
    if (wave->next_set[lane] < model->set_count) {
        uint64_t first = set[1].first_line;
        uint64_t own_line = first + (lane + LANES - first % LANES) % LANES;
        wave->next_set_step[lane] = line_start(wave->layout, own_line);
    }
}

size_t h5press_wavefront_prepare(struct wavefront *wave, size_t wanted)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        while (wave->next_set_step[lane] <= wave->step)
            take_next_set(wave, lane);
        wanted = (size_t)min_u64(wanted, wave->next_set_step[lane] - wave->step);
    }
    return wanted;
}
