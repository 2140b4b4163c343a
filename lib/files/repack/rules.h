/* Options of the form [PATH=]VALUE, and which dataset each is for. */
#pragma once

#include "common/codec/rounding.h"
#include "lib/files/model/inventory.h"
#include "lib/files/repack/syntax.h"

enum h5press_option {
    OPTION_CODEC,
    OPTION_CHUNKS,
    OPTION_DIGITS,
    OPTION_BITS,
    OPTION_ERROR,
    OPTION_KINDS
};

struct h5press_rule {
    enum h5press_option option;
    const char *text;
    /* The rest is set only in the copies that h5press_resolve_rules() makes. */
    size_t object; /* H5PRESS_NO_OBJECT without a PATH */
    struct h5press_compression codec;
    struct h5press_chunks chunks;
    struct h5press_rounding rounding;
    double share_of_range; /* if not 0, each dataset's range sets the rounding's error bound */
};

/* Such as "--codec". */
const char *h5press_option_name(enum h5press_option option);

/* Whether the text is valid for some file. */
bool h5press_check_rule_syntax(enum h5press_option option, const char *text,
                               struct h5press_error *error);

/*
 * Copies of the rules, to be freed, with their values and objects filled in. Paths and dimension
 * names may hold '=', so only the file can tell where a value starts. Returns NULL if a rule does
 * not fit the file, or if two set the same thing for the same datasets.
 */
struct h5press_rule *h5press_resolve_rules(const struct h5press_inventory *inventory,
                                           const struct h5press_rule *given, size_t count,
                                           struct h5press_error *error);

/* The resolved rule for an object: its own, or else the general one; NULL if none.
 * OPTION_DIGITS finds any kind of rounding. */
const struct h5press_rule *h5press_rule_for(const struct h5press_rule *rules, size_t count,
                                            enum h5press_option option, size_t object);

/* Whether a resolved rule, which may be NULL, was given with a PATH. */
static inline bool h5press_rule_has_path(const struct h5press_rule *rule)
{
    return rule && rule->object != H5PRESS_NO_OBJECT;
}

/* Whether a resolved --chunks rule, which may be NULL, is other than keep or auto. */
static inline bool h5press_rule_gives_lengths(const struct h5press_rule *rule)
{
    return rule && (rule->chunks.kind == CHUNKS_SHAPE || rule->chunks.kind == CHUNKS_NAMED);
}

/* The rounding that was given without a PATH, or NULL. The rules need not be resolved. */
const struct h5press_rule *h5press_general_rounding(const struct h5press_rule *rules, size_t count);
