/* Input: the text of an option. What a parser accepts must be within the bounds that it promises.
 */
#include "tests/fuzz/fuzz.h"
#include "tools/plan/syntax.h"

#include <float.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct h5press_chunks chunks;
    char *text = strndup((const char *)data, size);
    struct h5press_error error;
    struct h5press_compression codec;
    struct h5press_shape shape;
    uint64_t bytes = 0;
    long long number = 0;
    size_t element = 0;
    int access = 0;
    REQUIRE(text);
    REQUIRE(!h5press_parse_size(text, &bytes, &error) || (bytes >= 1 && bytes <= INT64_MAX));
    REQUIRE(!h5press_parse_integer(text, -5, 9, &number, &error) || (number >= -5 && number <= 9));
    REQUIRE(!h5press_parse_dtype(text, &element, &error) || (element >= 1 && element <= 16));
    REQUIRE(!h5press_parse_access(text, &access, &error) || (access >= 0 && access <= 2));
    REQUIRE(!h5press_parse_codec(text, &codec, &error) || !codec.recipe ||
            (codec.level >= codec.recipe->min_level && codec.level <= codec.recipe->max_level));
    struct h5press_tolerance tolerance;
    REQUIRE(!h5press_parse_tolerance(text, &tolerance, &error) ||
            (tolerance.amount > 0 && tolerance.amount <= (tolerance.is_share ? 1 : DBL_MAX)));
    REQUIRE(!h5press_parse_shape(text, &shape, &error) ||
            (shape.rank >= 1 && shape.rank <= H5PRESS_RANK_LIMIT));
    if (h5press_parse_chunks(text, &chunks, &error)) {
        REQUIRE((chunks.shape.rank > 0) == (chunks.kind >= CHUNKS_SHAPE));
        for (int axis = 0; axis < chunks.shape.rank; axis++)
            REQUIRE(chunks.shape.extents[axis] > 0 &&
                    (chunks.kind != CHUNKS_NAMED || strstr(text, chunks.names[axis])));
    }
    free(text);
    return 0;
}
