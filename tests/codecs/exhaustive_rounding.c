/*
 * Rounds all 2^32 float32 values. Too slow for the test suite, so it is run by hand:
 *     exhaustive_rounding digits -2 0 3
 *     exhaustive_rounding bits 0 7 22
 *     exhaustive_rounding error 0.01 0.5 3e-41 1000
 */
#include "common/ieee.h"
#include "common/kernels/cpu.h"
#include "tests/helpers/support.h"

#include <float.h>
#include <math.h>

enum { BATCH = 4096 };

static void check_batch(struct h5press_rounding rounding, double bound, uint64_t first)
{
    static uint32_t input[BATCH];
    static uint32_t scalar[BATCH];
    static uint32_t vector[BATCH];
    const struct h5press_element element = {.kind = H5PRESS_FLOAT,
                                            .size = 4,
                                            .big_endian = HOST_IS_BIG_ENDIAN,
                                            .has_fill = true,
                                            .fill = ieee_bits(-999, 4)};
    for (size_t i = 0; i < BATCH; i++)
        input[i] = scalar[i] = vector[i] = (uint32_t)(first + i);
    h5press_simd_allow(false);
    h5press_round_native(rounding, &element, (uint8_t *)scalar, (uint8_t *)scalar, BATCH);
    h5press_simd_allow(true);
    h5press_round_native(rounding, &element, (uint8_t *)vector, (uint8_t *)vector, BATCH);
    REQUIRE(memcmp(scalar, vector, sizeof scalar) == 0);
    h5press_round_native(rounding, &element, (uint8_t *)vector, (uint8_t *)vector, BATCH);
    REQUIRE(memcmp(scalar, vector, sizeof scalar) == 0);

    bool is_relative = rounding.kind == H5PRESS_ROUND_BITS;
    for (size_t i = 0; i < BATCH; i++) {
        if (input[i] == scalar[i])
            continue;
        double x = ieee_value(input[i], 4);
        double magnitude = fabs(x) > FLT_MIN ? fabs(x) : FLT_MIN;
        REQUIRE(fabs(x - ieee_value(scalar[i], 4)) <= bound * (is_relative ? magnitude : 1));
        REQUIRE((input[i] ^ scalar[i]) >> 31 == 0 && input[i] != element.fill &&
                scalar[i] != element.fill);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 2 && h5press_set_in_use() != H5PRESS_SET_scalar);
    for (int i = 2; i < argc; i++) {
        double number = strtod(argv[i], NULL);
        struct h5press_rounding rounding = h5press_rounding_within(number);
        double bound = number;
        if (strcmp(argv[1], "digits") == 0) {
            rounding = (struct h5press_rounding){H5PRESS_ROUND_DIGITS, (int)number};
            bound = ldexp(0.5, -(int)ceil(number * log2(10)));
        } else if (strcmp(argv[1], "bits") == 0) {
            rounding = (struct h5press_rounding){H5PRESS_ROUND_BITS, (int)number};
            bound = ldexp(0.5, -(int)number);
        }
        for (uint64_t first = 0; first <= UINT32_MAX; first += BATCH)
            check_batch(rounding, bound, first);
        printf("%s %s: all 2^32 values pass\n", argv[1], argv[i]);
        fflush(stdout);
    }
    return 0;
}
