/*
 * Deflate's own compressor against zlib's inflate. A short input must reach many stretches, so it
 * is a recipe for the chunk: a byte of effort, then steps of a kind, a length and an argument.
 */
#include "tests/fuzz/fuzz.h"
#include "tests/helpers/deflate_check.h"

enum { MAX_CHUNK = 160 * KIB, MAX_RUN = 300 };
enum step { VERBATIM, RANDOM, FEW_BITS, GEOMETRIC, CONSTANT_RUN, RUNS, COPY, COPIES, STEP_KINDS };

/* Repeats what lies `distance` back, or zeros where that is before the chunk. */
static void copy_back(uint8_t *chunk, size_t at, size_t end, size_t distance)
{
    for (; at < end; at++)
        chunk[at] = distance <= at ? chunk[at - distance] : 0;
}

static void fill(uint8_t *chunk, size_t at, size_t end, enum step step, size_t argument)
{
    uint64_t seed = argument;
    while (at < end) {
        uint64_t bits = random_bits(&seed);
        size_t piece_end = min_u64(at + 1 + (bits >> 32) % (1 + argument % MAX_RUN), end);
        if (step == RUNS) {
            memset(chunk + at, (uint8_t)bits, piece_end - at);
            at = piece_end;
        } else if (step == COPIES) {
            copy_back(chunk, at, piece_end, 1 + (uint16_t)bits % (1 + argument));
            chunk[piece_end - 1] = (uint8_t)(bits >> 16);
            at = piece_end;
        } else if (step == GEOMETRIC) {
            chunk[at++] = (uint8_t)(argument + bit_length(bits));
        } else {
            chunk[at++] = (uint8_t)(step == FEW_BITS ? bits & argument : bits);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t chunk[MAX_CHUNK];
    struct reader in = {data, data + size, false};
    unsigned flags = (unsigned)get_le(&in, 1);
    struct h5press_deflate_effort effort = {.tolerance = flags / 2, .is_thorough = flags % 2};
    size_t filled = 0;
    while (filled < MAX_CHUNK) {
        enum step step = (enum step)(get_le(&in, 1) % STEP_KINDS);
        size_t end = filled + get_le(&in, 2);
        size_t argument = get_le(&in, 2);
        if (in.failed)
            break;
        end = min_u64(end, MAX_CHUNK);
        if (step == VERBATIM) {
            end = min_u64(end, filled + bytes_left(&in));
            memcpy(chunk + filled, in.at, end - filled);
            in.at += end - filled;
        } else if (step == CONSTANT_RUN) {
            memset(chunk + filled, (uint8_t)argument, end - filled);
        } else if (step == COPY) {
            copy_back(chunk, filled, end, 1 + argument);
        } else {
            fill(chunk, filled, end, step, argument);
        }
        filled = end;
    }
    if (filled)
        free(checked_stretches(effort, chunk, filled).data);
    return 0;
}
