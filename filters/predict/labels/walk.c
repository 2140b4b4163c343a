#include "filters/predict/labels/walk.h"

enum { ALL_NEAR = (1 << NEAR) - 1, WORD = 8 };

/* How far back each neighbour is, in planes, rows and columns. */
static const struct {
    int planes, rows, columns;
} offsets[NEIGHBOURS] = {
    [WEST] = {0, 0, 1},
    [NORTH] = {0, 1, 0},
    [BEFORE] = {1, 0, 0},
    [NORTH_EAST] = {0, 1, -1},
    [NORTH_WEST] = {0, 1, 1},
    [BEFORE_EAST] = {1, 0, -1},
    [BEFORE_SOUTH] = {1, -1, 0},
    [BEFORE_WEST] = {1, 0, 1},
    {0, 0, 2},
    {0, 2, 0},
    {0, 1, -2},
    {1, 1, 0},
};

/* Where the neighbours are, for a stretch of elements. WEST stands in for any that is missing. */
struct stencil {
    size_t back[NEIGHBOURS]; /* in bytes */
    bool deep;               /* there is a plane before */
    size_t end;              /* the element at which another neighbour appears */
};

static struct stencil stencil_at(const struct volume *volume, size_t at)
{
    struct stencil stencil = {.deep = volume->plane && at >= volume->plane, .end = volume->count};
    for (unsigned i = 0; i < NEIGHBOURS; i++) {
        int64_t lag = offsets[i].planes * (int64_t)volume->plane +
                      offsets[i].rows * (int64_t)volume->row + offsets[i].columns;
        bool exists =
            lag > 0 && (volume->plane || !offsets[i].planes) && (volume->row || !offsets[i].rows);
        if (exists && (uint64_t)lag > at)
            stencil.end = min_u64(stencil.end, (uint64_t)lag);
        stencil.back[i] = volume->size * (exists && (uint64_t)lag <= at ? (size_t)lag : 1);
    }
    return stencil;
}

/* A word full of a label whose size divides a word's. */
ALWAYS_INLINE uint64_t repeated(uint64_t label, size_t size)
{
    return label * (UINT64_MAX / (UINT64_MAX >> 8 * (WORD - size)));
}

/* How many of the `most` elements at `from` have the label, before one has not. */
ALWAYS_INLINE size_t run_length(const uint8_t *from, size_t most, uint64_t label, size_t size)
{
    size_t length = 0;
    if (WORD % size == 0) {
        uint64_t word = repeated(label, size);
        for (size_t step = WORD / size * 2; length + step <= most; length += step) {
            const uint8_t *at = from + length * size;
            if ((load_native(at, WORD) ^ word) | (load_native(at + WORD, WORD) ^ word))
                break;
        }
    }
    while (length < most && load_native(from + length * size, size) == label)
        length++;
    return length;
}

ALWAYS_INLINE void fill(uint8_t *to, size_t count, uint64_t label, size_t size)
{
    if (size == 1)
        memset(to, (int)label, count);
    else
        for (size_t i = 0; i < count; i++)
            store_native(to + i * size, label, size);
}

/* For how many elements the near neighbours would go on agreeing, if those had the label too. */
ALWAYS_INLINE size_t span_length(const struct stencil *stencil, const uint8_t *here, size_t most,
                                 uint64_t label, size_t size)
{
    /* The other near neighbours follow in the tracks of these. */
    static const uint8_t leaders[] = {NORTH_EAST, BEFORE_EAST, BEFORE_SOUTH};
    for (unsigned i = 0; i < COUNT_OF(leaders); i++) {
        size_t back = stencil->back[leaders[i]];
        size_t known = min_u64(most, back / size);
        size_t length = run_length(here - back, known, label, size);
        if (length < known)
            most = length;
    }
    return most;
}

/* Codes how much of a span has the label. More than the span means damage. */
ALWAYS_INLINE size_t code_run(struct coder *coder, bool decoding, struct label_model *model,
                              bool deep, size_t span, size_t run)
{
    unsigned class = bit_length(span) - 1;
    if (code_bit(coder, decoding, &model->whole[deep][class], run == span))
        return span;
    /* A run mostly stops near an edge of the row above, and those are at the span's ends. */
    bool late = code_bit(coder, decoding, &model->late[class], 2 * run >= span);
    size_t distance = code_number(coder, decoding, &model->distance[late][class],
                                  (unsigned)(late ? span - run : run + 1));
    if (distance > span)
        return SIZE_MAX;
    return late ? span - distance : distance - 1;
}

/* Codes a label that no near neighbour has: by its slot, or else spelt out. */
static uint64_t code_stranger(struct coder *coder, bool decoding, struct label_model *model,
                              size_t size, uint64_t west, uint64_t label)
{
    enum { SPELT_OUT = 1, FIRST_SLOT = 2 };
    const uint64_t mix = 0x9E3779B97F4A7C15;
    model->strangers++;
    unsigned number = SPELT_OUT;
    for (unsigned i = 0; !decoding && number == SPELT_OUT && i < min_u64(model->spelt, SLOTS); i++)
        if (model->slots[i] == label)
            number = FIRST_SLOT + i;
    number =
        code_number(coder, decoding, &model->slot[west * mix >> (64 - SLOT_CONTEXT_BITS)], number);
    if (number != SPELT_OUT)
        return model->slots[(number - FIRST_SLOT) % SLOTS];

    uint64_t step = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned byte = (uint8_t)((label - model->latest) >> 8 * i);
        byte = code_number(coder, decoding, &model->byte[i], byte + 1) - 1;
        step |= (uint64_t)(uint8_t)byte << 8 * i;
    }
    model->latest = (model->latest + step) & UINT64_MAX >> 8 * (WORD - size);
    return model->slots[model->spelt++ % SLOTS] = model->latest;
}

/* A bit for each of the neighbours from `first` to before `end` that has the label. */
ALWAYS_INLINE unsigned having(const struct stencil *stencil, const uint8_t *here, unsigned first,
                              unsigned end, uint64_t label, size_t size)
{
    unsigned set = 0;
#pragma GCC unroll 8
    for (unsigned i = end; i > first; i--)
        set = 2 * set + (load_native(here - stencil->back[i - 1], size) == label);
    return set << first;
}

/* Codes whether an element has WEST's label, given the set of neighbours that have it. */
ALWAYS_INLINE bool code_is_west(struct coder *coder, bool decoding, struct label_model *model,
                                bool deep, unsigned set, bool is_west)
{
    enum { YOUNG = 16, INHERITED_USES = 2 };
    struct odds *odds = &model->west[deep][set / 2];
    if (odds->uses >= YOUNG)
        return code_bit(coder, decoding, odds, is_west);
    /* Most sets are rare, so each starts from what those with the same near neighbours showed. */
    struct odds *parent = &model->west_by_near[deep][(set & ALL_NEAR) / 2];
    if (odds->uses == 0)
        *odds = (struct odds){parent->lean, INHERITED_USES};
    is_west = code_bit(coder, decoding, odds, is_west);
    learn(parent, is_west);
    return is_west;
}

/* Codes a label that the neighbours in the set `tried` do not have. */
ALWAYS_INLINE uint64_t code_change(struct coder *coder, bool decoding, struct label_model *model,
                                   const struct stencil *stencil, const uint8_t *here,
                                   unsigned tried, uint64_t label, size_t size)
{
    for (bool first = true; tried != ALL_NEAR; first = false) {
        unsigned next = bit_length(~tried & (tried + 1)) - 1;
        uint64_t candidate = load_native(here - stencil->back[next], size);
        unsigned set = having(stencil, here, NORTH, NEAR, candidate, size);
        tried |= set;
        struct odds *odds = &model->other[stencil->deep][first][tried == ALL_NEAR][set / 2];
        if (code_bit(coder, decoding, odds, label == candidate))
            return candidate;
    }
    struct coder copy = *coder; /* so that the caller's can stay in registers */
    label = code_stranger(&copy, decoding, model, size, load_native(here - size, size), label);
    *coder = copy;
    return label;
}

ALWAYS_INLINE bool is_corner(const struct stencil *stencil, const uint8_t *here, size_t size)
{
    const uint8_t *north = here - stencil->back[NORTH];
    const uint8_t *before = here - stencil->back[BEFORE];
    uint64_t step = load_native(here, size) - load_native(here - size, size);
    return step != load_native(north, size) - load_native(here - stencil->back[NORTH_WEST], size) &&
           step != load_native(before, size) - load_native(here - stencil->back[BEFORE_WEST], size);
}

/* When decoding, `out` is `labels`. Returns false on damage. */
ALWAYS_INLINE bool walk(struct coder *shared, bool decoding, struct label_model *model,
                        const struct volume *volume, const uint8_t *labels, uint8_t *out,
                        size_t size)
{
    uint64_t label =
        code_stranger(shared, decoding, model, size, 0, decoding ? 0 : load_native(labels, size));
    if (decoding)
        store_native(out, label, size);
    struct coder coder = *shared;
    struct stencil stencil = {.end = 0};
    for (size_t at = 1, count = volume->count; at < count && coder.used <= coder.size;) {
        if (at >= stencil.end)
            stencil = stencil_at(volume, at);
        const uint8_t *here = labels + at * size;
        uint64_t west = label;
        unsigned set = 1 << WEST | having(&stencil, here, NORTH, NEAR, west, size);
        bool changes;
        if (set == ALL_NEAR) {
            size_t span =
                span_length(&stencil, here, min_u64(MAX_SPAN, stencil.end - at), west, size);
            size_t run = code_run(&coder, decoding, model, stencil.deep, span,
                                  decoding ? 0 : run_length(here, span, west, size));
            if (run > span)
                return false;
            if (decoding)
                fill(out + at * size, run, west, size);
            at += run;
            here += run * size;
            if (run == span)
                continue;
            changes = true;
        } else {
            unsigned all = set | having(&stencil, here, NEAR, NEIGHBOURS, west, size);
            changes = !code_is_west(&coder, decoding, model, stencil.deep, all,
                                    !decoding && load_native(here, size) == west);
        }
        if (changes) {
            label = code_change(&coder, decoding, model, &stencil, here, set,
                                decoding ? 0 : load_native(here, size), size);
            if (!decoding) {
                model->changes++;
                model->corners += is_corner(&stencil, here, size);
            }
        }
        if (decoding)
            store_native(out + at * size, label, size);
        at++;
    }
    *shared = coder;
    return true;
}

ALWAYS_INLINE bool walk_by_size(struct coder *coder, bool decoding, struct label_model *model,
                                const struct volume *volume, const uint8_t *labels, uint8_t *out)
{
    switch (volume->size) {
    case 1:
        return walk(coder, decoding, model, volume, labels, out, 1);
    case 2:
        return walk(coder, decoding, model, volume, labels, out, 2);
    case 4:
        return walk(coder, decoding, model, volume, labels, out, 4);
    case 8:
        return walk(coder, decoding, model, volume, labels, out, 8);
    default:
        return walk(coder, decoding, model, volume, labels, out, volume->size);
    }
}

void h5press_walk_encode(struct coder *coder, struct label_model *model,
                         const struct volume *volume, const uint8_t *labels)
{
    coder->high = UINT32_MAX;
    walk_by_size(coder, false, model, volume, labels, NULL);
    for (unsigned i = 0; i < CODER_BYTES; i++)
        shift_byte(coder, false);
}

bool h5press_walk_decode(struct coder *coder, struct label_model *model,
                         const struct volume *volume, uint8_t *labels)
{
    for (unsigned i = 0; i < CODER_BYTES; i++)
        shift_byte(coder, true);
    return walk_by_size(coder, true, model, volume, labels, labels) && coder->used == coder->size &&
           coder->code == coder->low;
}
