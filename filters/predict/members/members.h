/*
 * METHOD_MEMBERS, for elements with numbers inside. The chunk is split into a column for each
 * member, and each column is stored as a body of its own, by whichever other method suits it.
 */
#pragma once

#include "common/codec/members.h"
#include "filters/predict/methods.h"

/* What was done to a column before it was coded. */
enum member_form { MEMBER_AS_IT_IS, MEMBER_FOLDED_HALF, MEMBER_FORMS };

/*
 * As h5press_body_encode(), for a source of opaque elements that have these members. The source's
 * rounding is that of the members' parts. It writes METHOD_PLAIN where that is smaller.
 */
bool h5press_members_encode(const struct h5press_call *call, const struct source *source,
                            const struct h5press_members *members, enum predict_level level,
                            struct header *header, uint8_t *out, size_t *size);

/* Opens every member's body, and checks that they make up the chunk. Allocates nothing. */
bool h5press_members_check(const struct header *header, struct reader payload,
                           struct h5press_error *error);

/* These two take a payload that has been checked. */
bool h5press_members_decode(const struct h5press_call *call, const struct header *header,
                            struct reader *in, uint8_t *out);
bool h5press_members_peek(const struct header *header, struct reader payload,
                          struct h5press_members *members, struct h5press_error *error);
