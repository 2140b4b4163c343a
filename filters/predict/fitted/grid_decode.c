#include "filters/predict/fitted/grid.h"
#include "filters/predict/fitted/kernels.h"

struct grid_decoder {
    uint32_t *cells; /* of a batch, and as many spare */
    struct run *runs;
    uint8_t *rings;
    uint32_t *slots;
};

static void lay_out(struct grid_decoder *decoder, const struct layout *layout,
                    const struct stored_grid *grid, struct arena *arena)
{
    size_t slots = (size_t)table_count(&grid->tables) << grid->tables.bits;
    decoder->cells = (uint32_t *)carve(arena, 2 * sizeof(uint32_t) * BATCH_CELLS);
    decoder->runs = (struct run *)carve(arena, BATCH_CELLS * sizeof(struct run));
    decoder->rings =
        carve(arena, h5press_wavefront_bytes(h5press_model_reach(&grid->model, layout)));
    decoder->slots = (uint32_t *)carve(arena, slots * sizeof(uint32_t));
}

bool h5press_grid_open(struct reader *in, const struct layout *layout, struct stored_grid *grid)
{
    if (!h5press_model_read(in, layout, &grid->model) ||
        !h5press_tables_open(in, grid->model.has_exceptions, &grid->tables, &grid->frequencies))
        return false;
    grid->states = get_bytes(in, (size_t)LANES * STATE_BYTES);
    grid->units = get_section(in, (uint64_t)get_varint_up_to(in, UINT32_MAX) * UNIT_BYTES);
    return !in->failed;
}

size_t h5press_grid_decoder_bytes(const struct layout *layout, const struct stored_grid *grid)
{
    struct grid_decoder decoder;
    struct arena arena = {NULL, 0};
    lay_out(&decoder, layout, grid, &arena);
    return arena.used;
}

static bool start_states(struct rans_decoder *rans, const uint8_t *stored)
{
    bool valid = true;
    for (size_t lane = 0; lane < LANES; lane++) {
        rans->states[lane] = (uint32_t)load_le(stored + lane * STATE_BYTES, STATE_BYTES);
        valid &= rans->states[lane] >= LOWEST_STATE;
    }
    return valid;
}

/* The decoder ends where the encoder began. */
static bool is_finished(const struct rans_decoder *rans)
{
    bool finished = !rans->units.failed && bytes_left(&rans->units) == 0;
    for (size_t lane = 0; lane < LANES; lane++)
        finished &= rans->states[lane] == LOWEST_STATE;
    return finished;
}

bool h5press_grid_decode(const struct layout *layout, const struct stored_grid *grid,
                         uint8_t *scratch, uint32_t *words)
{
    struct grid_decoder decoder;
    lay_out(&decoder, layout, grid, &(struct arena){scratch, 0});
    struct rans_decoder rans = {.plan = grid->tables, .slots = decoder.slots, .units = grid->units};
    if (!start_states(&rans, grid->states) ||
        !h5press_tables_build(&grid->tables, grid->frequencies, decoder.slots))
        return false;

    struct wavefront wave;
    struct walk walk;
    h5press_wavefront_start(&wave, layout, &grid->model, decoder.rings);
    h5press_fitted_walk_start(&walk, layout);
    size_t steps = (size_t)layout_steps(layout);
    while (wave.step < steps) {
        size_t first = wave.step;
        size_t end = min_u64(first + BATCH_STEPS, steps);
        size_t runs = h5press_fitted_walk(&walk, end - first, decoder.cells, decoder.runs);
        while (wave.step < end) {
            uint32_t *cells = decoder.cells + (wave.step - first) * LANES;
            size_t ready = h5press_wavefront_prepare(&wave, end - wave.step);
            KERNEL(h5press_decode_steps)(&wave, &rans, ready, cells);
            if (rans.units.failed)
                return false;
        }
        KERNEL(h5press_cells_to_words)(decoder.cells, end - first, decoder.runs, runs, words);
    }
    return is_finished(&rans);
}
