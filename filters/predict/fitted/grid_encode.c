/* Goes through a grid forwards to find each cell's code and context, and backwards to code them. */
#include "filters/predict/fitted/fit.h"
#include "filters/predict/fitted/grid.h"
#include "filters/predict/fitted/kernels.h"

struct grid_encoder {
    const struct layout *layout;
    size_t steps;
    uint32_t *codes; /* of each cell */
    uint16_t *keys;
    struct run *runs;
    uint8_t *rings;
    uint32_t *counts; /* of each key; later their ranges */
    struct tables *tables;
};

static void lay_out(struct grid_encoder *encoder, const struct plan *plan, struct arena *arena)
{
    encoder->layout = &plan->layout;
    encoder->steps = (size_t)layout_steps(&plan->layout);
    encoder->codes = (uint32_t *)carve(arena, encoder->steps * LANES * sizeof(uint32_t));
    encoder->keys = (uint16_t *)carve(arena, encoder->steps * LANES * sizeof(uint16_t));
    encoder->runs = (struct run *)carve(arena, BATCH_CELLS * sizeof(struct run));
    encoder->rings = carve(arena, h5press_wavefront_bytes(plan->reach));
    encoder->counts = (uint32_t *)carve(arena, KEYS * sizeof(uint32_t));
    encoder->tables = (struct tables *)carve(arena, sizeof(struct tables));
}

size_t h5press_grid_encoder_bytes(const struct plan *plan)
{
    struct grid_encoder encoder;
    struct arena arena = {NULL, 0};
    lay_out(&encoder, plan, &arena);
    return max_u64(arena.used, h5press_fit_bytes(plan->layout.count)); /* one after the other */
}

static void words_to_cells(const uint32_t *words, const struct run *runs, size_t run_count,
                           uint32_t *cells)
{
    for (size_t r = 0; r < run_count; r++) {
        const uint32_t *from = words + runs[r].element;
        uint32_t *to = cells + runs[r].cell;
#pragma GCC unroll 4
        for (size_t i = 0; i < runs[r].length; i++)
            to[i * LANES] = from[i];
    }
}

/* Sets the codes, the keys and the tables. Returns an estimate of the grid's size in bits. */
static double analyse(const struct grid_encoder *encoder, const struct model *model,
                      const uint32_t *words)
{
    struct wavefront wave;
    struct walk walk;
    h5press_wavefront_start(&wave, encoder->layout, model, encoder->rings);
    h5press_fitted_walk_start(&walk, encoder->layout);
    memset(encoder->counts, 0, KEYS * sizeof *encoder->counts);
    while (wave.step < encoder->steps) {
        size_t first = wave.step;
        size_t end = min_u64(first + BATCH_STEPS, encoder->steps);
        uint32_t *cells = encoder->codes + first * LANES;
        words_to_cells(words, encoder->runs,
                       h5press_fitted_walk(&walk, end - first, cells, encoder->runs), cells);
        while (wave.step < end) {
            size_t at = wave.step * LANES;
            size_t steps = h5press_wavefront_prepare(&wave, end - wave.step);
            KERNEL(h5press_analyse_steps)(&wave, steps, encoder->codes + at, encoder->keys + at);
        }
#pragma GCC unroll 4
        for (size_t cell = first * LANES; cell < end * LANES; cell++)
            encoder->counts[encoder->keys[cell]]++;
    }
    h5press_tables_choose(encoder->tables, encoder->counts, model->has_exceptions);
    enum { BITS_PER_TAP = 24 };
    return encoder->tables->cost + BITS_PER_TAP * model->tap_count * model->set_count;
}

/* The units are made at the far end of the room, and then moved down. */
static void put_cells(const struct grid_encoder *encoder, struct writer *out)
{
    h5press_tables_ranges(encoder->tables, encoder->counts);
    struct rans_encoder rans = {.table_bits = encoder->tables->plan.bits,
                                .ranges = encoder->counts,
                                .limit = out->at,
                                .units = out->end};
    for (size_t lane = 0; lane < LANES; lane++)
        rans.states[lane] = LOWEST_STATE;
    out->failed |=
        !KERNEL(h5press_encode_steps)(&rans, encoder->steps, encoder->codes, encoder->keys);
    size_t bytes = (size_t)(out->end - rans.units);
    struct writer front = {out->at, rans.units, out->failed};
    for (size_t lane = 0; lane < LANES; lane++)
        put_le(&front, rans.states[lane], STATE_BYTES);
    put_varint(&front, bytes / UNIT_BYTES);
    memmove(front.at, rans.units, bytes);
    *out = (struct writer){front.at + bytes, out->end, front.failed};
}

void h5press_grid_encode(const struct plan *plan, const uint32_t *words, bool has_exceptions,
                         uint8_t *scratch, struct writer *out)
{
    struct model models[2];
    size_t model_count = h5press_fit(plan, words, has_exceptions, room_left(out), scratch, models);
    out->failed |= model_count == 0;
    if (out->failed)
        return;
    struct grid_encoder encoder;
    lay_out(&encoder, plan, &(struct arena){scratch, 0});

    /* Where a model for counts is on offer it usually wins, so it is analysed last. */
    const struct model *model = &models[0];
    double cost = analyse(&encoder, model, words);
    if (model_count == 2) {
        if (analyse(&encoder, &models[1], words) <= cost)
            model = &models[1];
        else
            analyse(&encoder, model, words);
    }
    out->failed |= encoder.tables->cost > 8 * (double)room_left(out);
    if (out->failed)
        return;
    h5press_model_write(out, model);
    h5press_tables_write(out, encoder.tables);
    put_cells(&encoder, out);
}
