/* Options of the form [PATH=]VALUE, and which dataset each is for. */
#pragma once

#include "common/codec/rounding.h"
#include "tools/file/inventory.h"
#include "tools/plan/syntax.h"

enum h5press_option {
    OPTION_CODEC,
    OPTION_CHUNKS,
    /* The rest are kinds of rounding. */
    OPTION_DIGITS,
    OPTION_BITS,
    OPTION_ERROR,
    OPTION_SIGNIFICANT,
    OPTION_KEEP, /* suggest's: the bits that keep a share of the real information */
    OPTION_KINDS
};

/* Which datasets a rule is for. Of two rules for one dataset, the narrower scope wins. */
enum h5press_scope {
    SCOPE_NOTHING, /* it names what this file lacks, which the choices allow */
    SCOPE_FILE,    /* it has no PATH */
    SCOPE_GLOB,    /* it leaves out what it would harm, but must apply to something */
    SCOPE_DATASET, /* it is applied, or the plan fails */
};

struct h5press_rule {
    enum h5press_option option;
    bool is_glob;       /* its PATH is a pattern, unless a dataset has that very name */
    bool keeps_filters; /* --codec keep, which leaves `codec` as none */
    const char *text;   /* for messages only */
    const char *origin; /* such as "options, line 3: " or "", to go ahead of messages */
    const char *path;   /* NULL if it has none */
    /* "time=1" may be a dimension and its length, or a PATH and its chunks. The file tells which.
     */
    const struct h5press_rule *next_reading;
    /* These two are set only in the copies that h5press_resolve_rules() makes. */
    enum h5press_scope scope;
    size_t object; /* for SCOPE_DATASET */
    struct h5press_compression codec;
    struct h5press_chunks chunks;
    struct h5press_rounding rounding;
    /* Where one of these is not 0, each dataset's values set the rounding's precision. */
    double share_of_range;
    double share_of_information;
};

/* Such as "--codec". */
const char *h5press_option_name(enum h5press_option option);

/* The rule lives as long as the process, and so must the two texts. */
bool h5press_parse_rule(enum h5press_option option, const char *text, const char *origin,
                        struct h5press_rule *rule, struct h5press_error *error);

/* For a text that is only a value. */
bool h5press_parse_general_rule(enum h5press_option option, const char *text,
                                struct h5press_rule *rule, struct h5press_error *error);

/* Fails if two rules would set the same thing for the same datasets in whichever file. */
bool h5press_check_rules_agree(const struct h5press_rule *rules, size_t count,
                               struct h5press_error *error);

/*
 * The reading of each rule that fits the file, with its scope, to be freed. NULL if two rules set
 * the same thing for the same datasets, or if one does not fit and `may_be_absent` is off.
 */
struct h5press_rule *h5press_resolve_rules(const struct h5press_inventory *inventory,
                                           const struct h5press_rule *given, size_t count,
                                           bool may_be_absent, struct h5press_error *error);

/*
 * The resolved rule for an object: its own, or else the last glob that fits, or else the general
 * one; NULL if none. H5PRESS_NO_OBJECT finds the general one. OPTION_DIGITS finds any rounding.
 */
const struct h5press_rule *h5press_rule_for(const struct h5press_inventory *inventory,
                                            const struct h5press_rule *rules, size_t count,
                                            enum h5press_option option, size_t object);

static inline bool h5press_rule_rounds(const struct h5press_rule *rule)
{
    return rule->option >= OPTION_DIGITS;
}

/* Whether a resolved rule, which may be NULL, was given with a PATH, perhaps a glob. */
static inline bool h5press_rule_has_path(const struct h5press_rule *rule)
{
    return rule && rule->scope >= SCOPE_GLOB;
}

/* Whether it names one dataset. */
static inline bool h5press_rule_is_binding(const struct h5press_rule *rule)
{
    return rule && rule->scope == SCOPE_DATASET;
}

/* Whether a resolved --chunks rule, which may be NULL, is other than keep or auto. */
static inline bool h5press_rule_gives_lengths(const struct h5press_rule *rule)
{
    return rule && (rule->chunks.kind == CHUNKS_SHAPE || rule->chunks.kind == CHUNKS_NAMED);
}

/* The rounding that was given without a PATH, or NULL. The rules need not be resolved. */
const struct h5press_rule *h5press_general_rounding(const struct h5press_rule *rules, size_t count);
