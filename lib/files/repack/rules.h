/* Options of the form [PATH=]VALUE, and which dataset each is for. */
#pragma once

#include "common/codec/rounding.h"
#include "lib/files/model/inventory.h"
#include "lib/files/repack/syntax.h"

enum h5press_option { OPTION_CODEC, OPTION_CHUNKS, OPTION_DIGITS, OPTION_BITS, OPTION_KINDS };

struct h5press_rule {
    enum h5press_option option;
    const char *text;
    size_t object; /* H5PRESS_NO_OBJECT without a PATH */
    bool was_applied;
    struct h5press_codec codec;
    struct h5press_chunks chunks;
    struct h5press_rounding rounding;
};

/* Such as "--codec". */
const char *h5press_option_name(enum h5press_option option);

/* Whether the text is valid for some file. */
bool h5press_check_rule_syntax(enum h5press_option option, const char *text,
                               struct h5press_error *error);

/* Paths and dimension names may hold '=', so only the file can tell where the value starts. */
bool h5press_resolve_rule(const struct h5press_inventory *inventory, struct h5press_rule *rule,
                          struct h5press_error *error);

/* Whether the two set the same thing for the same datasets, so that one would be ignored. */
bool h5press_rules_clash(const struct h5press_rule *a, const struct h5press_rule *b);

/* The rule for an object: its own, or else the general one; NULL if none.
 * OPTION_DIGITS finds either kind of rounding. */
struct h5press_rule *h5press_rule_for(struct h5press_rule *rules, size_t count,
                                      enum h5press_option option, size_t object);
