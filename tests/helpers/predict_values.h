/* For predict's C tests and its fuzz targets alike. */
#pragma once

#include "filters/predict/stored_values.h"
#include "tests/helpers/support.h"

static inline struct h5press_values predict_values(const struct h5press_chunk_form *form,
                                                   enum predict_level level,
                                                   struct h5press_rounding rounding)
{
    struct h5press_error error;
    struct h5press_values values = h5press_predict_user_values((int)level, rounding);
    REQUIRE(h5press_predict_filter.configure(form, &values, &error));
    return values;
}
