/* Arithmetic for the encoder's choices that gives the same bits with every C library. */
#pragma once

#include "common/util.h"

/* log2 of a positive, normal number, to about 1e-9. */
static inline double binary_log(double value)
{
    enum { MANTISSA_BITS = 52, BIAS = 1023 };
    const double root_of_two = 1.4142135623730951;
    const double two_over_ln_two = 2.8853900817779268;
    /* value = 2^exponent * m, with m within a factor of sqrt(2) of 1. */
    double raised = value * root_of_two;
    uint64_t bits = 0;
    memcpy(&bits, &raised, sizeof bits);
    int64_t exponent = (int64_t)(bits >> MANTISSA_BITS) - BIAS;
    bits = bits >> MANTISSA_BITS << MANTISSA_BITS;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    /* ln m = 2 artanh z */
    double z = (value - power) / (value + power);
    double z2 = z * z;
    double series = 1 + z2 * (1.0 / 3 + z2 * (1.0 / 5 + z2 * (1.0 / 7 + z2 * (1.0 / 9))));
    return (double)exponent + two_over_ln_two * z * series;
}
