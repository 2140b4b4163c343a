#include "filters/predict/residual/residuals.h"

void h5press_residuals_init(struct residuals *residuals, const struct header *header,
                            struct arena *arena)
{
    size_t lane = lane_size(&header->element);
    size_t sequences = header->mapping.corrected ? 2 : 1;
    *residuals = (struct residuals){
        .lane = lane,
        .sequences = sequences,
        .channels = sequences * lane / 4,
        .period = header->period,
        .strip = strip_length(header->period),
        .words = (uint32_t *)carve(arena, MAX_STRIP * sizeof(uint32_t)),
    };
    size_t blocks = divide_up(segment_length(header), BLOCK);
    for (size_t i = 0; i < sequences; i++)
        residuals->held[i] = carve(arena, MAX_STRIP * lane);
    for (size_t i = 0; i < residuals->channels; i++) {
        residuals->modes[i] = carve(arena, blocks);
        residuals->tokens[i] = carve(arena, blocks * BLOCK);
    }
}
