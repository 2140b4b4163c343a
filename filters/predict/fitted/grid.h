/* A grid is one 32-bit word for each element of a part, coded with a model of its own. */
#pragma once

#include "filters/predict/fitted/plan.h"
#include "filters/predict/fitted/tables.h"

/* The grids of a part, in the order in which it holds those that it has. */
enum grid_role { GRID_HIGH, GRID_LOW, GRID_CORRECTIONS, GRID_ROLES };

enum { MAX_LOW_BITS = 32 };

/* How a part's integers of 64 bits become words: origin + (high << low_bits) + low. */
struct split {
    uint64_t origin;
    unsigned low_bits;
};

static inline bool has_grid(const struct header *header, struct split split, enum grid_role role)
{
    return role == GRID_LOW ? split.low_bits > 0 : role == GRID_HIGH || header->mapping.corrected;
}

/* The scratch for encoding a grid. */
size_t h5press_grid_encoder_bytes(const struct plan *plan);

/* Writes a grid whose exceptions are CELL_EXCEPTION, and whose other words are no marks. */
void h5press_grid_encode(const struct plan *plan, const uint32_t *words, bool has_exceptions,
                         uint8_t *scratch, struct writer *out);

/* A grid as a chunk holds it. */
struct stored_grid {
    struct model model;
    struct table_plan tables;
    struct reader frequencies;
    const uint8_t *states;
    struct reader units;
};

/* Reads past a grid. Returns whether what can be checked without decoding it is valid. */
bool h5press_grid_open(struct reader *in, const struct layout *layout, struct stored_grid *grid);

/* The scratch for decoding it. */
size_t h5press_grid_decoder_bytes(const struct layout *layout, const struct stored_grid *grid);

/* Decodes layout->count words. Returns false if the grid is damaged. */
bool h5press_grid_decode(const struct layout *layout, const struct stored_grid *grid,
                         uint8_t *scratch, uint32_t *words);
