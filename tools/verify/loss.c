#include "tools/verify/loss.h"

#include <float.h>

static double larger(double a, double b)
{
    return a > b ? a : b;
}

void h5press_add_errors(struct h5press_errors *errors, const double *values, const double *changes,
                        size_t count)
{
    struct h5press_errors sum = *errors;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        sum.largest = larger(sum.largest, fabs(changes[i]));
        if (!h5press_is_between_ends(&sum.ends, values[i]))
            h5press_ends_add(&sum.ends, values[i]);
        sum.new_zeros += values[i] != 0 && changes[i] == -values[i];
        total += changes[i];
    }
    sum.count += count;
    if (count > 0)
        sum.mean += (total - sum.mean * (double)count) / (double)sum.count;
    if (sum.largest >= DBL_MIN) {
        double scale = 1 / sum.largest;
        sum.relative_squares *= errors->largest * scale * errors->largest * scale;
        for (size_t i = 0; i < count; i++)
            sum.relative_squares += (changes[i] * scale) * (changes[i] * scale);
    }
    *errors = sum;
}

void h5press_set_errors(struct h5press_loss *loss, const struct h5press_errors *errors)
{
    loss->largest_error = errors->largest;
    loss->mean_error = errors->mean;
    loss->new_zeros = errors->new_zeros;
    loss->rms_error = loss->share_of_range = 0;
    if (errors->largest == 0)
        return;
    struct h5press_interval range = h5press_range_of_data(&errors->ends);
    double half_range = range.high / 2 - range.low / 2;
    loss->rms_error = errors->largest * sqrt(errors->relative_squares / (double)errors->count);
    loss->share_of_range = half_range > 0 ? errors->largest / 2 / half_range : NAN;
}

void h5press_set_errors_unknown(struct h5press_loss *loss)
{
    loss->largest_error = loss->rms_error = loss->mean_error = loss->share_of_range = NAN;
}
