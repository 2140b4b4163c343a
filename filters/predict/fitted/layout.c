#include "filters/predict/fitted/layout.h"

enum {
    MAX_CELLS_PER_ELEMENT = 4,
    SPARE_STEPS = 256, /* for the start and the end of the wavefront, where lanes are idle */
};

bool h5press_fitted_layout_is_valid(const struct layout *layout)
{
    if (layout->width == 0 || layout->height == 0 || layout->line_length == 0)
        return false;
    if (plane_pitch(layout) > MAX_LAYOUT_FIELD ||
        line_period(layout) <= (uint64_t)LANES * layout->skew)
        return false;
    return layout_steps(layout) <= layout->count / (LANES / MAX_CELLS_PER_ELEMENT) + SPARE_STEPS;
}

bool h5press_tap_is_valid(const struct layout *layout, struct tap tap)
{
    return tap.back > 0 && tap.up < LANES &&
           tap_reach(layout, tap) <= layout->count / LANES + SPARE_STEPS;
}

void h5press_fitted_layout_write(struct writer *out, const struct layout *layout)
{
    put_varint(out, layout->width);
    put_varint(out, layout->row_gap);
    put_varint(out, layout->height);
    put_varint(out, layout->plane_gap);
    put_varint(out, layout->line_length);
    put_varint(out, layout->line_gap);
    put_varint(out, layout->skew);
}

bool h5press_fitted_layout_read(struct reader *in, size_t count, struct layout *layout)
{
    layout->count = (uint32_t)count;
    layout->width = get_varint_up_to(in, MAX_LAYOUT_FIELD);
    layout->row_gap = get_varint_up_to(in, MAX_LAYOUT_FIELD);
    layout->height = get_varint_up_to(in, MAX_LAYOUT_FIELD);
    layout->plane_gap = get_varint_up_to(in, MAX_LAYOUT_FIELD);
    layout->line_length = get_varint_up_to(in, MAX_LAYOUT_FIELD);
    layout->line_gap = get_varint_up_to(in, MAX_LAYOUT_FIELD);
    layout->skew = get_varint_up_to(in, MAX_LAYOUT_FIELD);
    return !in->failed && h5press_fitted_layout_is_valid(layout);
}

void h5press_fitted_walk_start(struct walk *walk, const struct layout *layout)
{
    walk->layout = layout;
    for (uint32_t lane = 0; lane < LANES; lane++)
        walk->lanes[lane] = (struct lane_walk){.gap = lane * layout->skew, .line = lane};
}

/* Finds the elements that a lane comes to next, if any, and the gap after them. */
static inline void look_ahead(const struct layout *layout, struct lane_walk *lane)
{
    uint32_t position = lane->line * layout->line_length + lane->column;
    uint32_t plane = position / (uint32_t)plane_pitch(layout);
    uint32_t in_plane = position % (uint32_t)plane_pitch(layout);
    uint32_t row = in_plane / (uint32_t)row_pitch(layout);
    uint32_t column = in_plane % (uint32_t)row_pitch(layout);
    uint32_t cells = row < layout->height ? (uint32_t)row_pitch(layout) - column
                                          : (uint32_t)plane_pitch(layout) - in_plane;
    cells = (uint32_t)min_u64(cells, layout->line_length - lane->column);

    lane->element = (plane * layout->height + row) * layout->width + column;
    lane->left = 0;
    if (row < layout->height && column < layout->width && lane->element < layout->count)
        lane->left = (uint32_t)min_u64(min_u64(cells, layout->width - column),
                                       layout->count - lane->element);
    lane->gap = cells - lane->left;
    lane->column += cells;
    if (lane->column == layout->line_length) {
        lane->gap += layout->line_gap;
        lane->line += LANES;
        lane->column = 0;
    }
}

size_t h5press_fitted_walk(struct walk *walk, size_t steps, uint32_t *cells, struct run *runs)
{
    memset(cells, 0, steps * LANES * sizeof *cells);
    size_t count = 0;
    for (size_t index = 0; index < LANES; index++) {
        struct lane_walk lane = walk->lanes[index];
        for (size_t step = 0; step < steps;) {
            if (lane.left == 0 && lane.gap == 0)
                look_ahead(walk->layout, &lane);
            uint16_t length = (uint16_t)min_u64(lane.left, steps - step);
            if (length > 0)
                runs[count++] =
                    (struct run){lane.element, (uint16_t)(step * LANES + index), length};
            lane.element += length;
            lane.left -= length;
            for (step += length; step < steps && lane.gap > 0; step++, lane.gap--)
                cells[step * LANES + index] = CELL_EMPTY;
        }
        walk->lanes[index] = lane;
    }
    return count;
}
