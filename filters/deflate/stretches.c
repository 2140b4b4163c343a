/*
 * After shuffle, a chunk is a series of byte planes, and few of them repay a match search: the low
 * bytes of floats are noise, and the high ones are often runs. Nobody tells gzip where the planes
 * are, so the chunk is cut into stretches, and each gets the cheapest treatment that will do:
 *
 * 1. If a survey finds next to nothing to save, the stretch is stored.
 * 2. Otherwise it is parsed into literals and runs.
 * 3. If matches may beat that, it is searched too, and the smaller parse is kept.
 *
 * While the search wins clearly, step 2 is mostly left out; while it fails, step 3 is. Neighbours
 * with like statistics share a block, so blocks end where the planes do. A wrong judgement costs
 * size or time, never correctness.
 */
#include "filters/deflate/stretches.h"

#include "filters/deflate/parse.h"

#include <stdlib.h>

enum {
    THOUSANDTHS = 1000,
    MAX_BLOCK_TOKENS = 65536,
    HEADER_COST = 128 * COST_OF_BYTE, /* a typical header, and a little for its time */
    MATCH_CODE_BITS = 8,              /* a typical match's two codes, without extra bits */
    KEY_COST = 24 * COST_OF_BIT,      /* a match pays if its bytes cost this much as literals */

    /* The survey says nothing with fewer landmarks, or about the long matches of cheaper bytes. */
    MIN_LANDMARKS = 32,
    MIN_SURVEYED_LITERAL_COST = 5 * COST_OF_BIT,

    TRUSTED_STRETCHES = 5, /* searched without a comparison, after the search has clearly won */
    MAX_PAUSE = 8,         /* stretches without a search, after it has failed */

    /* Bytes for each token, from which on a stretch has long matches, and is far from noise. */
    LONG_MATCHES = 4,
    FAR_FROM_NOISE = 16,

    /* A stretch counts for much from 1/3 of the mean cost, and for little below 1/6. */
    MAJOR_SHARE = 3,
    MINOR_SHARE = 6,
};

struct memory {
    struct landmarks landmarks;
    struct chains chains;
    deflate_token tokens[MAX_BLOCK_TOKENS + MAX_STRETCH_TOKENS];
    deflate_token rival_tokens[MAX_STRETCH_TOKENS];
};

/* What the last stretches have shown about the plane that they lie in. */
struct experience {
    unsigned trusted;     /* stretches still to be searched without a comparison */
    unsigned pause;       /* stretches still to go without a search */
    unsigned failures;    /* searches in a row that did not clearly win */
    uint32_t failed_cost; /* of the runs, where the last one failed */
};

struct encoder {
    struct memory *memory;
    struct h5press_deflate_effort effort;
    struct bit_writer writer;
    struct block open;   /* not yet written; noise if it has no tokens */
    uint64_t spent;      /* the cost of all stretches so far */
    bool chains_are_set; /* they are cleared only for a chunk that needs them */
    struct search search;
    struct experience plane;
    uint32_t last_cost;          /* of the last stretch */
    size_t last_bytes_per_token; /* 0 for noise */
};

static void *create_memory(void)
{
    return malloc(sizeof(struct memory));
}

static void close_block(struct encoder *encoder, bool is_final)
{
    struct block *open = &encoder->open;
    if (open->count)
        h5press_deflate_put_block(&encoder->writer, open, is_final);
    else
        h5press_deflate_put_stored(&encoder->writer, open->bytes, open->size, is_final);
    *open = (struct block){.bytes = open->bytes + open->size, .tokens = open->tokens};
}

static void add_noise(struct encoder *encoder, size_t size)
{
    if (encoder->open.count)
        close_block(encoder, false);
    encoder->open.size += size;
    encoder->spent += size * COST_OF_BYTE;
    encoder->last_bytes_per_token = 0;
    encoder->plane = (struct experience){0};
}

/* Adds a parsed stretch to the open block, or opens a new one if its own codes pay for a header. */
static void add_tokens(struct encoder *encoder, const struct block *next)
{
    struct block *open = &encoder->open;
    struct histogram both;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        both.of[symbol] = open->histogram.of[symbol] + next->histogram.of[symbol];
    uint32_t cost = KERNEL(h5press_deflate_cost)(&both);
    uint32_t apart = open->cost + next->cost + HEADER_COST;
    bool is_new_plane = open->count && cost > apart + next->cost / 8;
    if (is_new_plane)
        encoder->plane = (struct experience){0};
    if (open->count == 0 || cost > apart || open->count + next->count > MAX_BLOCK_TOKENS) {
        close_block(encoder, false);
        both = next->histogram;
        cost = next->cost;
    }
    if (next->tokens != open->tokens + open->count)
        memmove(open->tokens + open->count, next->tokens, next->count * sizeof *next->tokens);
    open->count += next->count;
    open->size += next->size;
    open->histogram = both;
    open->cost = cost;
    encoder->spent += next->cost;
    encoder->last_cost = next->cost;
    encoder->last_bytes_per_token = next->size / next->count;
}

static void price(struct block *block)
{
    KERNEL(h5press_deflate_count)(block->tokens, block->count, &block->histogram);
    block->cost = KERNEL(h5press_deflate_cost)(&block->histogram);
}

/*
 * Where matches are long they are few, so a deep search costs little. It is worth that little if
 * such stretches make up much of the output, as in grids of coordinates. Beside planes of noise
 * they hardly count, and the quick search will do.
 */
static enum depth choose_depth(const struct encoder *encoder, const struct stretch *stretch)
{
    if (!encoder->effort.is_thorough)
        return QUICK;
    if (encoder->last_bytes_per_token < LONG_MATCHES)
        return THOROUGH;
    uint64_t mean_cost = encoder->spent * STRETCH_BYTES / stretch->start;
    if (encoder->last_cost >= mean_cost / MAJOR_SHARE)
        return DEEP;
    return encoder->last_cost >= mean_cost / MINOR_SHARE ? THOROUGH : QUICK;
}

static void parse_with_search(struct encoder *encoder, const struct stretch *stretch,
                              struct block *block)
{
    struct chains *chains = &encoder->memory->chains;
    if (!encoder->chains_are_set)
        memset(chains, 0, sizeof *chains);
    encoder->chains_are_set = true;
    encoder->search.depth = choose_depth(encoder, stretch);
    KERNEL(h5press_deflate_find_matches)(stretch, &encoder->search, chains, block);
    price(block);
}

/* The saving that is not worth a slower method: a share of the chunk's mean cost for a stretch. */
static uint64_t negligible(const struct encoder *encoder, const struct stretch *stretch,
                           uint64_t cost)
{
    uint64_t mean_cost = (encoder->spent + cost) * (stretch->end - stretch->start) / stretch->end;
    return mean_cost * encoder->effort.tolerance / THOUSANDTHS;
}

/*
 * What matches would save on that many literals, going by the landmarks. Within a match, one place
 * has just enough bytes left to pay for it, and each place before that one saves a whole literal.
 */
static uint64_t expected_saving(const struct survey *survey, uint64_t literals,
                                uint64_t literal_cost)
{
    uint64_t saving = 0;
    for (size_t length = MIN_MATCH; length <= MAX_SURVEYED_MATCH; length++) {
        uint64_t matches = survey->matches[length];
        uint64_t cost = (matches * MATCH_CODE_BITS + survey->distance_bits[length]) * COST_OF_BIT;
        uint64_t replaced = matches * length * literal_cost;
        if (replaced > cost)
            saving += min_u64(replaced - cost, matches * literal_cost);
    }
    return saving * literals / survey->landmarks;
}

static bool is_noise(const struct survey *survey, size_t size, uint64_t tolerated)
{
    if (survey->landmarks < MIN_LANDMARKS)
        return false;
    uint64_t in_runs = survey->doubles - min_u64(survey->doubles, size / LITERALS);
    /* Huffman codes take half the time of a search, so half the saving justifies them. */
    return survey->skew + in_runs * COST_OF_BYTE / 2 < tolerated / 2 &&
           expected_saving(survey, size, COST_OF_BYTE) < tolerated;
}

/* Whether a search may beat the parse into runs. If so, sets it up for these literals. */
static bool plan_search(struct encoder *encoder, const struct survey *survey,
                        const struct block *runs, uint64_t tolerated)
{
    uint32_t literals = 0;
    for (size_t value = 0; value < LITERALS; value++)
        literals += runs->histogram.of[value];
    if (literals == 0 || runs->cost < 2 * tolerated)
        return false;
    uint32_t literal_cost =
        KERNEL(h5press_deflate_entropy)(runs->histogram.of, LITERALS) / literals;

    bool survey_can_tell =
        survey->landmarks >= MIN_LANDMARKS && literal_cost >= MIN_SURVEYED_LITERAL_COST;
    if (survey_can_tell && expected_saving(survey, literals, literal_cost) < tolerated)
        return false;
    bool is_like_failure = runs->cost < encoder->plane.failed_cost * 3 / 2;
    if (encoder->plane.pause && is_like_failure) {
        encoder->plane.pause--;
        return false;
    }
    uint32_t key_bytes = (KEY_COST + literal_cost / 2) / literal_cost;
    encoder->search.key_bytes = (uint32_t)min_u64(max_u64(key_bytes, MIN_MATCH), MAX_KEY_BYTES);
    encoder->search.literal_bits = (literal_cost + COST_OF_BIT / 2) / COST_OF_BIT;
    return true;
}

/* Parses into runs, and then with a search if that may pay. Leaves the cheaper one in `parsed`. */
static void parse_and_compare(struct encoder *encoder, const struct stretch *stretch,
                              const struct survey *survey, struct block *parsed)
{
    KERNEL(h5press_deflate_find_runs)(stretch, parsed);
    price(parsed);
    uint64_t tolerated = negligible(encoder, stretch, parsed->cost);
    if (!plan_search(encoder, survey, parsed, tolerated))
        return;

    struct block searched = {.tokens = encoder->memory->rival_tokens};
    parse_with_search(encoder, stretch, &searched);
    uint64_t cost = (uint64_t)searched.cost * parsed->size / searched.size;
    struct experience *plane = &encoder->plane;
    if (cost + tolerated / 2 < parsed->cost) {
        *plane = (struct experience){.trusted = TRUSTED_STRETCHES};
    } else {
        plane->pause = (unsigned)min_u64(2 * (uint64_t)plane->failures, MAX_PAUSE);
        plane->failures++;
        plane->failed_cost = parsed->cost;
    }
    if (cost < parsed->cost)
        *parsed = searched;
}

/* Returns the bytes dealt with: the stretch, and any that its last match runs on for. */
static size_t add_stretch(struct encoder *encoder, const struct stretch *stretch)
{
    /* The last trusted stretch is surveyed so that the next one finds its landmarks. */
    struct survey survey = {0};
    if (encoder->plane.trusted <= 1 && encoder->last_bytes_per_token < FAR_FROM_NOISE)
        KERNEL(h5press_deflate_survey)(stretch, &encoder->memory->landmarks, &survey);
    size_t size = stretch->end - stretch->start;
    if (is_noise(&survey, size, negligible(encoder, stretch, size * COST_OF_BYTE))) {
        add_noise(encoder, size);
        return size;
    }

    struct block parsed = {.tokens = encoder->open.tokens + encoder->open.count};
    if (encoder->plane.trusted) {
        encoder->plane.trusted--;
        parse_with_search(encoder, stretch, &parsed);
    } else {
        parse_and_compare(encoder, stretch, &survey, &parsed);
    }
    add_tokens(encoder, &parsed);
    return parsed.size;
}

size_t h5press_deflate_stretches(const struct h5press_call *call,
                                 struct h5press_deflate_effort effort, const uint8_t *in,
                                 size_t size, uint8_t *out)
{
    static const struct h5press_context_type type = {create_memory, free, NULL};
    struct memory *memory = h5press_context(call->workspace, &type, call->error);
    if (!memory)
        return 0;
    memset(&memory->landmarks, 0, sizeof memory->landmarks);
    struct encoder encoder = {
        .memory = memory,
        .effort = effort,
        .writer = {.at = out},
        .open = {.bytes = in, .tokens = memory->tokens},
    };
    for (size_t at = 0; at < size;) {
        struct stretch stretch = {in, size, at, at + min_u64(size - at, STRETCH_BYTES)};
        at += add_stretch(&encoder, &stretch);
    }
    close_block(&encoder, true);
    return (size_t)(encoder.writer.at - out) + (encoder.writer.pending_bits != 0);
}

size_t h5press_deflate_noisy_stretches(unsigned tolerance, const uint8_t *in, size_t size)
{
    uint64_t tolerated = (uint64_t)STRETCH_BYTES * COST_OF_BYTE * tolerance / THOUSANDTHS;
    struct landmarks landmarks = {{0}};
    size_t at = 0;
    for (; size - at > STRETCH_BYTES; at += STRETCH_BYTES) {
        struct stretch stretch = {in, size, at, at + STRETCH_BYTES};
        struct survey survey;
        KERNEL(h5press_deflate_survey)(&stretch, &landmarks, &survey);
        if (!is_noise(&survey, STRETCH_BYTES, tolerated))
            break;
    }
    return at;
}
