/*
 * The match search. A place's key is its next few bytes, and a hash table leads to the last place
 * with the same key. The key is as long as the shortest match that pays. So where bytes are cheap,
 * as in a plane of exponents, a long key leads straight to the long matches, and no long chain of
 * candidates has to be walked. That spares the branches that make other searches slow.
 *
 * The quick search takes the first candidate, and does not enter the places that a match covers.
 * The thorough one first links every place in the stretch to the one before it with that hash, and
 * then takes the better of two candidates. The deep one follows the links further.
 *
 * Places are kept modulo 2^16 and never removed. A stale one does no harm: its distance is checked,
 * and the bytes are always compared.
 */
#include "filters/deflate/compare.h"
#include "filters/deflate/parse.h"

_Static_assert(MAX_DISTANCE + STRETCH_BYTES + MAX_MATCH <= UINT16_MAX, "see distance_to()");

struct key {
    uint64_t mask;
    uint64_t multiplier; /* shifted, so that the bytes beyond the key drop out of the product */
};

struct match {
    uint32_t length, distance;
};

ALWAYS_INLINE struct key key_of_length(uint32_t bytes)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint32_t unused_bits = 8 * (MAX_KEY_BYTES - bytes);
    return (struct key){UINT64_MAX >> unused_bits, golden_ratio << unused_bits};
}

ALWAYS_INLINE bool keys_are_equal(struct key key, const uint8_t *a, const uint8_t *b)
{
    return ((load_le(a, MAX_KEY_BYTES) ^ load_le(b, MAX_KEY_BYTES)) & key.mask) == 0;
}

/* Makes `at` the latest place with its hash, and returns the one that was. */
ALWAYS_INLINE uint16_t enter(struct chains *chains, struct key key, const uint8_t *chunk, size_t at)
{
    uint64_t hash = load_le(chunk + at, MAX_KEY_BYTES) * key.multiplier >> (64 - KEY_HASH_BITS);
    uint16_t previous = chains->latest[hash];
    chains->latest[hash] = (uint16_t)at;
    return previous;
}

/* Links the places up to `end`, but for those too far back for the stretch to reach. */
ALWAYS_INLINE void link_places(struct chains *chains, struct key key, const struct stretch *stretch,
                               size_t end)
{
    const uint8_t *chunk = stretch->chunk;
    size_t at = max_u64(chains->end, stretch->start - min_u64(stretch->start, MAX_DISTANCE));
#pragma GCC unroll 4
    for (; at < end; at++)
        chains->previous[(uint16_t)at] = enter(chains, key, chunk, at);
}

/*
 * How far back a place lies, or 1 if it is out of reach. It cannot lead to before the chunk: the
 * tables start at zero, and a place that was entered ahead of `at` seems to lie too far back.
 */
ALWAYS_INLINE uint32_t distance_to(size_t at, uint16_t place)
{
    uint32_t distance = (uint16_t)(at - place);
    return distance - 1 < MAX_DISTANCE ? distance : 1;
}

/* `nearest`, or the candidate before it if that one's length makes up for its distance. */
ALWAYS_INLINE struct match better_of_two(const uint8_t *chunk, size_t at, struct match nearest,
                                         uint16_t second_place, uint32_t literal_bits)
{
    uint32_t distance = distance_to(at, second_place);
    uint32_t length = agreement_in_span(chunk + at, chunk + at - distance);
    uint32_t gains = length * literal_bits + distance_extra_bits(nearest.distance);
    uint32_t losses = nearest.length * literal_bits + distance_extra_bits(distance);
    /* A mask, as compilers would make a branch of a condition, and this one is a toss-up. */
    uint32_t take = -(uint32_t)((gains > losses) & (length > nearest.length));
    return (struct match){(length & take) | (nearest.length & ~take),
                          (distance & take) | (nearest.distance & ~take)};
}

/* The longest match of several along the links, and of one at the distance `again`. */
ALWAYS_INLINE struct match longest_of_many(const uint8_t *chunk, size_t at, const uint8_t *limit,
                                           const struct chains *chains, uint32_t again)
{
    enum { CANDIDATES = 8 };
    struct match best = {match_length(chunk + at, again, limit), again};
    uint16_t place = (uint16_t)at;
    for (int i = 0; i < CANDIDATES; i++) {
        place = chains->previous[place];
        uint32_t distance = distance_to(at, place);
        uint32_t length = match_length(chunk + at, distance, limit);
        if (length > best.length || (length == best.length && distance < best.distance))
            best = (struct match){length, distance};
        if (best.length == MAX_MATCH)
            break;
    }
    return best;
}

ALWAYS_INLINE void parse(const struct stretch *stretch, const struct search *search,
                         struct chains *chains, struct block *block, enum depth depth)
{
    const uint8_t *chunk = stretch->chunk;
    const uint8_t *limit = chunk + stretch->chunk_size;
    struct key key = key_of_length(search->key_bytes);
    uint32_t literal_bits = search->literal_bits;
    size_t end = readable_end(stretch->end, stretch->chunk_size, SPAN);
    /* The quick search enters its own stretch as it goes, but not any that went unsearched. */
    link_places(chains, key, stretch, depth == QUICK ? min_u64(stretch->start, end) : end);

    deflate_token short_lengths[SPAN];
    for (uint32_t length = MIN_MATCH; length < SPAN; length++)
        short_lengths[length] = length_token(length);

    deflate_token *token = block->tokens;
    uint32_t last_distance = 1;
    size_t at = stretch->start;
    if (at == 0)
        *token++ = chunk[at++];
    while (at < end) {
        uint16_t place =
            depth == QUICK ? enter(chains, key, chunk, at) : chains->previous[(uint16_t)at];
        struct match match = {.distance = distance_to(at, place)};
        if (!keys_are_equal(key, chunk + at, chunk + at - match.distance)) {
            *token++ = chunk[at++];
            continue;
        }
        if (depth == DEEP) {
            match = longest_of_many(chunk, at, limit, chains, last_distance);
            last_distance = match.distance;
        } else {
            match.length = agreement_in_span(chunk + at, chunk + at - match.distance);
            if (depth == THOROUGH)
                match = better_of_two(chunk, at, match, chains->previous[place], literal_bits);
            if (match.length == SPAN)
                match.length = match_length(chunk + at, match.distance, limit);
        }
        for (size_t i = 1; depth == QUICK && i < MIN_MATCH; i++)
            enter(chains, key, chunk, at + i);
        *token++ = match.length < SPAN ? short_lengths[match.length] : length_token(match.length);
        *token++ = distance_token(match.distance);
        at += match.length;
    }
    chains->end = depth == QUICK ? at : end;
    while (at < stretch->end)
        *token++ = chunk[at++];
    block->count = (size_t)(token - block->tokens);
    block->size = at - stretch->start;
}

void THIS_SET(h5press_deflate_find_matches)(const struct stretch *stretch,
                                            const struct search *search, struct chains *chains,
                                            struct block *block)
{
    /* Each call becomes a loop of its own, without the others' branches. */
    if (search->depth == QUICK)
        parse(stretch, search, chains, block, QUICK);
    else if (search->depth == THOROUGH)
        parse(stretch, search, chains, block, THOROUGH);
    else
        parse(stretch, search, chains, block, DEEP);
}
