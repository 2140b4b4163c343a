/* Pins what predict makes of synthetic fields, so that a new zstd cannot lose it unnoticed. */
#include "tests/helpers/predict_check.h"

#define ZSTD_STATIC_LINKING_ONLY /* for the name of the literal mode */
#include <zstd.h>

/* The linker sends the filter's calls here, so that a test can play a zstd without the mode. */
static bool literal_mode_is_refused;
static size_t refusals;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker dictates the names */
size_t __real_ZSTD_CCtx_setParameter(ZSTD_CCtx *context, ZSTD_cParameter parameter, int value);
size_t __wrap_ZSTD_CCtx_setParameter(ZSTD_CCtx *context, ZSTD_cParameter parameter, int value);

size_t __wrap_ZSTD_CCtx_setParameter(ZSTD_CCtx *context, ZSTD_cParameter parameter, int value)
{
    enum { NO_SUCH_PARAMETER = 99999 };
    if (literal_mode_is_refused && parameter == ZSTD_c_literalCompressionMode) {
        parameter = (ZSTD_cParameter)NO_SUCH_PARAMETER;
        refusals++;
    }
    return __real_ZSTD_CCtx_setParameter(context, parameter, value);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const struct field {
    const char *name;
    enum h5press_kind kind;
    enum pattern pattern;
    size_t size;
    uint64_t shape[2];
    double ratio; /* raw size over stored size */
} fields[] = {
    {"binary grid", H5PRESS_FLOAT, BINARY_GRID, 4, {400, 500}, 3.711},
    {"decimal grid", H5PRESS_FLOAT, DECIMAL_DIVIDED, 8, {400, 500}, 5.516},
    {"full precision", H5PRESS_FLOAT, ROUGH, 4, {400, 500}, 1.683},
    {"small chunk", H5PRESS_FLOAT, BINARY_GRID, 4, {64, 64}, 3.521},
    {"molecules", H5PRESS_FLOAT, MOLECULES, 4, {30000, 3}, 1.296},
    {"sparse", H5PRESS_FLOAT, SPARSE, 4, {400, 500}, 47.97},
    {"counts with spikes", H5PRESS_SIGNED, SPIKY, 4, {400, 500}, 1.475},
    {"tiles", H5PRESS_FLOAT, TILED, 4, {400, 500}, 151.5},
};

/* Checks that each field keeps at least `share` of its pinned ratio. */
static void assert_ratios(double share)
{
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        uint64_t seed = 1;
        struct h5press_chunk_form dataset = make_dataset(field->kind, field->size, 2, field->shape);
        uint8_t *chunk = make_chunk(&seed, &dataset, field->pattern, false);
        struct h5press_buffer stored =
            predict_round_trip(&dataset, chunk, LEVEL_FAST, H5PRESS_NO_ROUNDING);
        double ratio = (double)dataset.chunk_bytes / (double)stored.size;
        if (ratio < share * field->ratio)
            fail_msg("%s: the ratio is %.3f, and was %.3f", field->name, ratio, field->ratio);
        free(stored.data);
        free(chunk);
    }
}

TEST(synthetic_fields_keep_their_ratios)
{
    assert_ratios(0.99);
}

TEST(a_zstd_that_refuses_the_literal_mode_costs_little_size)
{
    literal_mode_is_refused = true;
    assert_ratios(0.98);
    literal_mode_is_refused = false;
    assert_true(refusals > 0);
}

RUN_TESTS(T(synthetic_fields_keep_their_ratios),
          T(a_zstd_that_refuses_the_literal_mode_costs_little_size))
