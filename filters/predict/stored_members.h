/* An element's members, as a string of 4-bit digits that fits among the filter's stored values. */
#pragma once

#include "common/codec/members.h"

/*
 * Writes the members to `room` values, which it zeroes first. Returns the number that it used, or
 * 0 if they do not fit.
 */
size_t h5press_members_pack(const struct h5press_members *members, unsigned *values, size_t room);

/* The same for members that do not fit: it writes the first ones, as a list that is cut short. */
size_t h5press_members_pack_first(const struct h5press_members *members, unsigned *values,
                                  size_t room);

/* Gives no members if the values are not valid for an element of that size. */
void h5press_members_unpack(const unsigned *values, size_t count, size_t element_size,
                            struct h5press_members *members);
