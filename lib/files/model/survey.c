/*
 * Most questions about a range are settled by the first values read. So a survey that may end
 * early starts with a few single chunks from across the dataset, and only then walks all of it.
 */
#include "lib/files/model/survey.h"

#include "common/ieee.h"
#include "lib/files/model/dataset_io.h"

#include <math.h>

enum { PROBES = 3, STRIP = 1024 };

struct surveyor {
    const struct h5press_survey *survey;
    struct h5press_range *range;
    struct h5press_data_test data[2]; /* of even and odd parts */
    bool is_done;
};

/* HDF5's default fill is 0, which is far more often a value. */
static double chosen_fill(const struct h5press_open_dataset *dataset, size_t part)
{
    const struct h5press_element *element = &dataset->floats.at[part];
    if (element->has_fill)
        return ieee_value(element->fill, element->size);
    return h5press_fill_status(dataset) == H5D_FILL_VALUE_USER_DEFINED ? 0 : NAN;
}

struct h5press_data_test h5press_data_test_for(const struct h5press_open_dataset *dataset,
                                               const struct h5press_markers *markers, size_t part)
{
    return (struct h5press_data_test){markers, chosen_fill(dataset, part)};
}

bool h5press_is_data(const struct h5press_data_test *test, double value)
{
    if (!isfinite(value) || value == test->fill || value == NETCDF_DEFAULT_FILL)
        return false;
    return !h5press_is_missing(test->markers, value);
}

static void take_in(struct surveyor *surveyor, const uint8_t *values, size_t elements)
{
    const struct h5press_survey *survey = surveyor->survey;
    const struct h5press_element *element = &survey->dataset->floats.at[0];
    size_t count = elements * survey->dataset->floats.count;
    struct h5press_range *range = surveyor->range;
    uint8_t strip[STRIP * sizeof(double)];
    for (size_t first = 0; first < count && !surveyor->is_done; first += STRIP) {
        size_t length = min_u64(STRIP, count - first);
        h5press_elements_load(element, values, count * element->size, first, length, strip);
        for (size_t i = 0; i < length; i++) {
            double value = ieee_load(strip + i * element->size, element->size);
            bool is_outside = value < range->least || value > range->greatest;
            if (is_outside && h5press_is_data(&surveyor->data[i % 2], value))
                *range =
                    (struct h5press_range){fmin(range->least, value), fmax(range->greatest, value)};
        }
        if (survey->is_enough && range->least <= range->greatest)
            surveyor->is_done = survey->is_enough(range, survey->context);
    }
}

static bool read_tile(struct surveyor *surveyor, struct h5press_box tile,
                      struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = surveyor->survey->dataset;
    size_t count = h5press_volume(tile.rank, tile.count);
    SCOPED uint8_t *values = h5press_read_new_box(dataset, &tile, error);
    if (!values)
        return false;
    take_in(surveyor, values, count);
    return true;
}

/* Ends the walk, as a failure would, once the survey is done. */
static bool visit_batch(void *context, const struct h5press_batch *batch,
                        struct h5press_error *error)
{
    (void)error;
    struct surveyor *surveyor = context;
    take_in(surveyor, batch->values, h5press_volume(batch->box.rank, batch->box.count));
    return !surveyor->is_done;
}

bool h5press_survey(const struct h5press_survey *survey, const struct h5press_resources *resources,
                    struct h5press_range *range, struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = survey->dataset;
    struct surveyor surveyor = {survey,
                                range,
                                {h5press_data_test_for(dataset, survey->markers, 0),
                                 h5press_data_test_for(dataset, survey->markers, 1)},
                                false};
    *range = (struct h5press_range){INFINITY, -INFINITY};
    SCOPED_TILES tiles = {.whole = &dataset->whole, .shape = dataset->chunk};
    if (!h5press_mark_written(dataset, &tiles, error))
        return false;
    uint64_t count = h5press_tiles_size(&tiles);

    /* A walk's batches would take in the gaps between written chunks, which hold no data. */
    bool one_by_one = !tiles.all || count <= PROBES;
    uint64_t singles = one_by_one ? count : PROBES;
    for (uint64_t i = 0; i < singles && !surveyor.is_done; i++)
        if (!read_tile(&surveyor, h5press_tiles_at(&tiles, i * (count / singles)), error))
            return false;
    if (one_by_one || surveyor.is_done)
        return true;

    struct h5press_resources unreported = *resources;
    unreported.progress = NULL;
    struct h5press_walk walk = {
        .source = dataset, .tiles = &tiles, .visit = visit_batch, .context = &surveyor};
    return h5press_walk(&walk, &unreported, error) || surveyor.is_done;
}
