/* Each instruction set against the scalar one. A set that the CPU lacks is reported as skipped. */
#include "common/kernels/cpu.h"
#include "filters/predict/model/lags.h"
#include "filters/predict/residual/blocks.h"
#include "tests/helpers/predict_check.h"

/* This comes first, as a process reads the variable once. */
TEST(the_environment_can_name_a_set)
{
    static char setting[] = "H5PRESS_SIMD=scalar";
    REQUIRE(putenv(setting) == 0);
    assert_int_equal(h5press_set_in_use(), H5PRESS_SET_scalar);
}

/* Blocks of every magnitude, some with an outlier on either side of what a mode holds. */
static void random_blocks(uint64_t *seed, uint32_t *words, size_t blocks)
{
    size_t widest = random_below(seed, 2) ? 32 : 3;
    random_bytes(seed, (uint8_t *)words, blocks * BLOCK * sizeof *words);
    for (size_t b = 0; b < blocks; b++, words += BLOCK) {
        size_t bits = random_below(seed, widest + 1);
        for (size_t i = 0; i < BLOCK; i++)
            words[i] = bits ? (uint32_t)((int32_t)words[i] >> (32 - bits)) : 0;
        uint64_t outlier = (UINT64_C(15) << (bits + random_below(seed, 6))) / 16;
        if (random_below(seed, 2))
            words[random_below(seed, BLOCK)] = (uint32_t)(outlier - random_below(seed, 2));
    }
}

static void check_packing(enum h5press_set set, uint64_t *seed)
{
    enum { BLOCKS = MAX_STRIP / BLOCK };
    static struct {
        uint8_t modes[BLOCKS];
        uint8_t tokens[MAX_STRIP + BLOCK];
        uint8_t raw[BLOCKS * MAX_BLOCK_RAW];
        size_t raw_bytes;
    } packed[2];
    size_t blocks = 1 + random_below(seed, BLOCKS);
    bool few_streams = random_below(seed, 2);
    uint32_t *words = malloc(blocks * BLOCK * sizeof *words);
    REQUIRE(words);
    random_blocks(seed, words, blocks);
    for (size_t i = 0; i < 2; i++) {
        struct writer raw = {packed[i].raw, packed[i].raw + sizeof packed[i].raw, false};
        h5press_pack_blocks_for(i ? set : H5PRESS_SET_scalar)(
            words, blocks, few_streams, packed[i].modes, packed[i].tokens, &raw);
        packed[i].raw_bytes = (size_t)(raw.at - packed[i].raw);
    }
    assert_memory_equal(packed[0].modes, packed[1].modes, blocks);
    assert_int_equal(packed[0].raw_bytes, packed[1].raw_bytes);
    REQUIRE(memcmp(packed[0].raw, packed[1].raw, packed[0].raw_bytes) == 0);
    for (size_t b = 0; b < blocks; b++)
        REQUIRE(memcmp(packed[0].tokens + b * BLOCK, packed[1].tokens + b * BLOCK,
                       token_bytes(mode_stream(packed[0].modes[b]))) == 0);
    free(words);
}

/* Passes the lanes through in pieces of any length. */
static void in_pieces(h5press_difference_function *pass, const struct header *header,
                      uint64_t *seed, uint8_t *lanes)
{
    static uint8_t rings[64 * KIB];
    struct differencer differencer;
    h5press_differencer_init(&differencer, header, &(struct arena){rings, 0});
    for (size_t at = 0; at < header->count;) {
        size_t piece = min_u64(1 + random_below(seed, (size_t)2 << random_below(seed, 11)),
                               header->count - at);
        pass(&differencer, lanes + at * differencer.lane, piece);
        at += piece;
    }
}

static void check_lags(enum h5press_set set, uint64_t *seed)
{
    enum { COUNT = 3000 };
    static uint8_t original[COUNT * 8];
    static uint8_t lanes[COUNT * 8];
    struct header header = {.element.size = random_below(seed, 2) ? 4 : 8, .count = COUNT};
    header.lags.count = (unsigned)random_below(seed, 5);
    for (unsigned i = 0; i < header.lags.count; i++)
        header.lags.at[i] = 1 + random_below(seed, (size_t)1 << random_below(seed, 10));
    random_bytes(seed, original, sizeof original);
    memcpy(lanes, original, sizeof lanes);
    bool sums = random_below(seed, 2);
    in_pieces(h5press_difference_for(sums ? H5PRESS_SET_scalar : set), &header, seed, lanes);
    in_pieces(h5press_accumulate_for(sums ? set : H5PRESS_SET_scalar), &header, seed, lanes);
    REQUIRE(memcmp(lanes, original, sizeof lanes) == 0);
}

static void check_chunk(enum h5press_set set, uint64_t *seed)
{
    struct h5press_chunk_form dataset = random_dataset(seed, (size_t)64 << random_below(seed, 10));
    uint8_t *chunk = random_chunk(seed, &dataset);
    struct h5press_rounding rounding = random_rounding(seed, 9);
    enum predict_level level = random_below(seed, 2) ? LEVEL_SMALL : LEVEL_FAST;
    REQUIRE(h5press_use_set(set));
    struct h5press_buffer stored = predict_round_trip(&dataset, chunk, level, rounding);
    h5press_simd_allow(false);
    struct h5press_values values = predict_values(&dataset, level, rounding);
    struct h5press_buffer expected =
        encoded(&h5press_predict_filter, &values, chunk, dataset.chunk_bytes);
    assert_int_equal(stored.size, expected.size);
    assert_memory_equal(stored.data, expected.data, stored.size);
    free(stored.data);
    free(expected.data);
    free(chunk);
}

static void check_set(enum h5press_set set)
{
    if (!h5press_use_set(set)) {
        print_message("This CPU lacks %s, so its kernels are not tested.\n", h5press_set_name(set));
        skip();
    }
    uint64_t seed = 1;
    for (size_t trial = 0; trial < trials(1000); trial++) {
        check_packing(set, &seed);
        check_lags(set, &seed);
        if (trial % 4 == 0)
            check_chunk(set, &seed);
    }
}

#define TEST_OF_SET(set, unused)                                                                   \
    TEST(set##_gives_the_defined_bytes)                                                            \
    {                                                                                              \
        check_set(H5PRESS_SET_##set);                                                              \
    }
H5PRESS_EACH_SET(TEST_OF_SET, )

#define ENTRY_OF_SET(set, unused) T(set##_gives_the_defined_bytes),
RUN_TESTS(T(the_environment_can_name_a_set), H5PRESS_EACH_SET(ENTRY_OF_SET, ))
