#include "filters/predict/fitted/plan.h"

#include "filters/predict/fitted/model.h"

#include <stdlib.h>

enum {
    USUAL_PART = 1 << 20, /* more only where planes are so large that it would hold few */
    FEW_PLANES = 4,
    LONGEST_LINE = 1024, /* keeps the rings in the second-level cache */
    NARROW_ROW = 48,     /* a line takes at least 65 steps, so shorter rows share one */
    MAX_CHANNELS = 4,
    ROW_GAP = 2,
    SKEW = 2,      /* the least that lets a cell see the one above it and to the right */
    WIDE_SKEW = 3, /* and the one beyond */
    SMALL_PART = 1 << 14,
    FEW_CANDIDATES = 14,
    SPARE_CELLS = 8192,
    VOLUME = -1, /* in an offset's planes: one step along the fourth axis */
};

static const struct offset neighbours[] = {{0, 0, -1}, {0, 1, 0},  {1, 0, 0},  {0, 1, 1},
                                           {0, 1, -1}, {0, 0, -2}, {0, 0, -3}, {0, 0, -4}};

static const struct offset field_taps[] = {
    {0, 0, -1}, {0, 1, 0}, {0, 1, 1},      {1, 0, 0},  {1, 0, 1},  {1, -1, 0}, {0, 1, -1},
    {0, 0, -2}, {0, 2, 0}, {VOLUME, 0, 0}, {1, 0, -1}, {1, 1, 0},  {0, 1, 2},  {0, 2, 1},
    {1, 1, 1},  {2, 0, 0}, {1, -1, 1},     {0, 2, -1}, {0, 1, -2}, {0, 0, -3}, {1, -1, -1},
    {1, 1, -1}, {1, 0, 2}, {0, 2, 2},      {0, 3, 0},  {2, 0, 1},  {2, -1, 0}, {VOLUME, 0, 1},
    {0, 2, -2}, {0, 3, 1}, {0, 0, -4},     {0, 1, -3}, {0, 4, 0},  {0, 3, -1}};

size_t h5press_plan_channels(const struct header *header)
{
    size_t last = header->shape[header->rank - 1];
    if (last > MAX_CHANNELS || header->rank == 1)
        return 1;
    /* A long list of points is no row of pixels: one coordinate says little about the next. */
    bool are_points = header->element.kind == H5PRESS_FLOAT && last == COORDINATES &&
                      header->shape[header->rank - 2] > LONGEST_LINE;
    return are_points ? 1 : last;
}

/* The length of an axis, counted from the fastest. Channels lie side by side in a row. */
static size_t axis_length(const struct header *header, size_t from_last)
{
    size_t channels = h5press_plan_channels(header);
    size_t axes = header->rank - (channels > 1);
    size_t length = from_last < axes ? header->shape[axes - 1 - from_last] : 1;
    return from_last == 0 ? length * channels : length;
}

size_t h5press_plan_part_length(const struct header *header)
{
    size_t row = axis_length(header, 0);
    size_t plane = row * axis_length(header, 1);
    size_t limit = max_u64(max_part_length(header), 1);
    if (header->rank < 3 || plane <= USUAL_PART / FEW_PLANES)
        limit = min_u64(limit, USUAL_PART);
    size_t unit = plane <= limit ? plane : row <= limit ? row : 1;
    size_t units = divide_up(header->count, unit);
    size_t parts = (units - 1) / (limit / unit) + 1;
    return divide_up(units, parts) * unit;
}

/* One line for each lane. */
static void lay_out_series(struct layout *layout)
{
    layout->line_length = (uint32_t)divide_up(layout->count, LANES);
}

/* A line is a row, or a piece of one if the rows are long or too few for the lanes. */
static void lay_out_rows(struct layout *layout, size_t planes, uint32_t channels)
{
    size_t rows = planes * layout->height;
    size_t pieces = max_u64(divide_up(layout->width, LONGEST_LINE), LANES / rows);
    layout->line_length = (uint32_t)divide_up(layout->width + ROW_GAP + channels - 1, pieces);
    layout->row_gap = (uint32_t)pieces * layout->line_length - layout->width;
    layout->plane_gap = (uint32_t)row_pitch(layout);
    layout->line_gap = pieces > 1 ? 1 : 0;
    uint32_t wide_skew = (uint32_t)max_u64(WIDE_SKEW, channels + 1);
    layout->skew = layout->line_length > LANES * wide_skew ? wide_skew : SKEW;
}

/* A line is a plane, or several rows of one if the planes are too few for the lanes. */
static void lay_out_narrow_rows(struct layout *layout, size_t planes)
{
    layout->row_gap = 1;
    size_t pitch = row_pitch(layout);
    size_t pieces = max_u64(LANES / planes, 1);
    size_t rows_in_line = divide_up(layout->height + 1, pieces);
    layout->line_length = (uint32_t)(rows_in_line * pitch);
    layout->plane_gap = (uint32_t)((pieces * rows_in_line - layout->height) * pitch);
    /* With this much, a cell sees the next row of the plane before. It costs one round of lines. */
    size_t full_skew = pitch + SKEW;
    bool affordable = planes >= 4 * (size_t)LANES && layout->line_length > LANES * full_skew;
    layout->skew = affordable ? (uint32_t)full_skew : SKEW;
}

static void lay_out(struct plan *plan)
{
    struct layout *layout = &plan->layout;
    size_t planes = layout->count / layout->width / layout->height;
    plan->axes = planes > 1 ? 3 : layout->height > 1 ? 2 : 1;
    /* Each line of narrow rows starts with nothing above it, which few rows cannot make up for. */
    bool few_rows =
        plan->axes == 2 && layout->height < 8 * LANES && layout->width >= NARROW_ROW / 3;
    if (plan->axes == 1)
        lay_out_series(layout);
    else if (layout->width >= NARROW_ROW || few_rows)
        lay_out_rows(layout, planes, (uint32_t)plan->channels);
    else
        lay_out_narrow_rows(layout, planes);
    uint32_t shortest_period = LANES * layout->skew + 1;
    if (line_period(layout) < shortest_period)
        layout->line_gap = shortest_period - layout->line_length;
}

/* Adds an offset, if the shape has it and its cell is done in time. Returns whether it did. */
static bool add_candidate(struct plan *plan, struct candidates *list, struct offset offset)
{
    const struct layout *layout = &plan->layout;
    if ((uint64_t)offset.planes * layout->height * layout->width >= layout->count ||
        (uint32_t)abs(offset.rows) >= layout->height ||
        (uint32_t)abs(offset.columns) >= layout->width)
        return false;
    int64_t lag = offset.planes * (int64_t)plane_pitch(layout) +
                  offset.rows * (int64_t)row_pitch(layout) - offset.columns;
    int64_t length = layout->line_length;
    int64_t lines = plan->axes == 1 ? 0 : (lag + length / 2) / length;
    int64_t back = (int64_t)line_start(layout, (uint64_t)lines) + lag - lines * length;
    struct tap tap = {(uint32_t)back, (uint32_t)(lines % LANES)};
    if (back <= 0 || !h5press_tap_is_valid(layout, tap))
        return false;
    list->offsets[list->count] = offset;
    list->taps[list->count++] = tap;
    plan->reach = max_u64(plan->reach, tap_reach(layout, tap));
    return true;
}

/* For a series that runs against `step`. A tap's two differences cover it and the one before. */
static void list_series(struct plan *plan, struct choices *choices, struct offset step)
{
    for (int i = 1; i <= NEIGHBOURS; i++)
        add_candidate(plan, &choices->neighbours,
                      (struct offset){0, i * step.rows, i * step.columns});
    for (int i = 1; i < 2 * MAX_TAPS; i += 2)
        add_candidate(plan, &choices->taps, (struct offset){0, i * step.rows, i * step.columns});
}

/* The channels before an element's own tell by how much its pixel differs from those around it. */
static void list_channels(struct plan *plan)
{
    static const struct offset pixels[] = {{0, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, 1, 1}};
    int channels = (int)plan->channels;
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        for (int before = 1; before < channels; before++)
            add_candidate(
                plan, &plan->all.taps,
                (struct offset){0, pixels[i].rows, pixels[i].columns * channels - before});
}

/* The same channel of the pixel at that offset. */
static struct offset in_own_channel(const struct plan *plan, struct offset offset)
{
    offset.columns *= (int)plan->channels;
    return offset;
}

/* `volume` is the planes in one step along the fourth axis. */
static void list_field(struct plan *plan, size_t volume)
{
    enum { MAX_AXIS_NEIGHBOURS = 3 };
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        if (i == MAX_AXIS_NEIGHBOURS && plan->channels > 1)
            add_candidate(plan, &plan->all.neighbours, (struct offset){.columns = -1});
        if (!add_candidate(plan, &plan->all.neighbours, in_own_channel(plan, neighbours[i])) &&
            i < plan->axes)
            plan->axes = max_u64(i, 1);
    }
    size_t wanted =
        plan->layout.count < SMALL_PART ? plan->all.taps.count + FEW_CANDIDATES : MAX_CANDIDATES;
    for (size_t i = 0; i < COUNT_OF(field_taps) && plan->all.taps.count < wanted; i++) {
        struct offset offset = in_own_channel(plan, field_taps[i]);
        if (offset.planes == VOLUME)
            offset.planes = (int)min_u64(volume, MAX_LAYOUT_FIELD);
        add_candidate(plan, &plan->all.taps, offset);
    }
}

bool h5press_plan_part(const struct header *header, size_t count, struct plan *plan)
{
    size_t width = axis_length(header, 0);
    size_t height = axis_length(header, 1);
    if (header->part_length % width != 0)
        width = count;
    if (width == count || header->part_length % (width * height) != 0)
        height = count / width;
    *plan = (struct plan){
        .channels = h5press_plan_channels(header),
        .layout = {.count = (uint32_t)count, .width = (uint32_t)width, .height = (uint32_t)height}};
    lay_out(plan);
    /* Scratch and time go by cells, so at least two in five must hold an element. */
    if (!h5press_fitted_layout_is_valid(&plan->layout) ||
        layout_steps(&plan->layout) * LANES > count * 5 / 2 + SPARE_CELLS)
        return false;

    list_channels(plan);
    if (plan->axes == 1)
        list_series(plan, &plan->all, (struct offset){.columns = -(int)plan->channels});
    else
        list_field(plan, axis_length(header, 2));
    if (plan->axes == 2 && width < height)
        list_series(plan, &plan->in_column, (struct offset){.rows = 1});
    plan->may_be_table = plan->in_column.neighbours.count == NEIGHBOURS;
    return plan->all.neighbours.count >= NEIGHBOURS;
}
