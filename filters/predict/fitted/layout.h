/*
 * Where each element lies in the wavefront.
 *
 * Gaps are put after each row and each plane, so that an element on an edge has nothing, and not
 * something unrelated, beside it. The padded sequence is cut into lines, which are dealt to 32
 * lanes in turn. All lanes take one cell at each step, but each runs a few steps behind the one
 * before it. So the cells to the left of an element and above it are done when its turn comes,
 * and 32 elements can be worked on at once.
 */
#pragma once

#include "filters/predict/format/cursor.h"

enum { LANES = 32, MAX_LAYOUT_FIELD = 1 << 24 };

/* A cell holds a word of data or one of these marks, which are the two lowest signed words. */
#define CELL_EMPTY UINT32_C(0x80000000)     /* a gap */
#define CELL_EXCEPTION UINT32_C(0x80000001) /* an element whose value is spelt out elsewhere */

static inline bool is_mark(uint32_t cell)
{
    return (int32_t)cell <= (int32_t)CELL_EXCEPTION;
}

struct layout {
    uint32_t count; /* of elements */
    uint32_t width; /* elements in a row */
    uint32_t row_gap;
    uint32_t height; /* rows in a plane */
    uint32_t plane_gap;
    uint32_t line_length;
    uint32_t line_gap;
    uint32_t skew; /* steps by which a lane follows the one before */
};

/* An earlier cell: `back` steps ago, and `up` lanes before, which is less than LANES. */
struct tap {
    uint32_t back;
    uint32_t up;
};

static inline uint64_t row_pitch(const struct layout *layout)
{
    return (uint64_t)layout->width + layout->row_gap;
}

static inline uint64_t plane_pitch(const struct layout *layout)
{
    return layout->height * row_pitch(layout) + layout->plane_gap;
}

/* The place of an element in the padded sequence. */
static inline uint64_t padded_position(const struct layout *layout, uint32_t element)
{
    uint32_t row = element / layout->width;
    return row / layout->height * plane_pitch(layout) + row % layout->height * row_pitch(layout) +
           element % layout->width;
}

/* The steps from the start of a lane's line to the start of its next. */
static inline uint64_t line_period(const struct layout *layout)
{
    return (uint64_t)layout->line_length + layout->line_gap;
}

/* The step at which a line starts. Its lane is line % LANES. */
static inline uint64_t line_start(const struct layout *layout, uint64_t line)
{
    return line / LANES * line_period(layout) + line % LANES * layout->skew;
}

static inline uint64_t layout_steps(const struct layout *layout)
{
    uint64_t last_line = padded_position(layout, layout->count - 1) / layout->line_length;
    return line_start(layout, last_line) + layout->line_length;
}

/* The lane before lane 0 is the last lane, as it was this many steps ago. */
static inline uint64_t wrap_delay(const struct layout *layout)
{
    return line_period(layout) - (uint64_t)LANES * layout->skew;
}

/* How many steps must be remembered for a tap. */
static inline uint64_t tap_reach(const struct layout *layout, struct tap tap)
{
    return tap.back + (tap.up ? wrap_delay(layout) : 0);
}

/* Whether the format allows a layout, or a tap in it. The limits bound time and memory. */
bool h5press_fitted_layout_is_valid(const struct layout *layout);
bool h5press_tap_is_valid(const struct layout *layout, struct tap tap);

void h5press_fitted_layout_write(struct writer *out, const struct layout *layout);

/* Reads the layout of `count` elements. Returns whether it is valid. */
bool h5press_fitted_layout_read(struct reader *in, size_t count, struct layout *layout);

/* Cells are handled in batches of steps, which fit the first-level cache. */
enum { BATCH_STEPS = 128, BATCH_CELLS = BATCH_STEPS * LANES };

/* Consecutive elements, which lie LANES cells apart in a batch. */
struct run {
    uint32_t element;
    uint16_t cell;
    uint16_t length;
};

/* Follows the lanes through the padded sequence. */
struct walk {
    const struct layout *layout;
    struct lane_walk {
        uint32_t element; /* the next one */
        uint32_t left;    /* elements before the next gap */
        uint32_t gap;     /* empty cells after those */
        uint32_t line;    /* with `column`, what follows the gap */
        uint32_t column;
    } lanes[LANES];
};

void h5press_fitted_walk_start(struct walk *walk, const struct layout *layout);

/*
 * Moves on by `steps` steps, at most a batch. Sets the empty cells to CELL_EMPTY and the others to
 * 0, and lists the others in `runs`, which has room for BATCH_CELLS. Returns the number of runs.
 */
size_t h5press_fitted_walk(struct walk *walk, size_t steps, uint32_t *cells, struct run *runs);
