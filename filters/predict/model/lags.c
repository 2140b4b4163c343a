#include "filters/predict/model/lags.h"

void h5press_differencer_init(struct differencer *differencer, const struct header *header,
                              struct arena *arena)
{
    differencer->lane = lane_size(&header->element);
    differencer->count = header->lags.count;
    for (unsigned i = 0; i < header->lags.count; i++) {
        size_t bytes = header->lags.at[i] * differencer->lane;
        differencer->stages[i] = (struct stage){carve(arena, bytes), header->lags.at[i], 0};
        if (arena->base)
            memset(differencer->stages[i].ring, 0, bytes);
    }
}
