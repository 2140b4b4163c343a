/* Input: a chunk, by any method. */
#include "tests/fuzz/predict_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    decode_with_both_kernels(data, size, 64 * KIB);
    return 0;
}
