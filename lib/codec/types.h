/* Between the public description of an element and the one that the filters use. */
#pragma once

#include "common/codec/filter.h"
#include "lib/h5press_codec.h"

/* The most members that h5press_codec_peek() lists. */
enum { H5PRESS_LISTED_MEMBERS = 256 };

/* Checks the array's type, and sets the form's element and members from it. */
bool h5press_type_from_array(const h5press_array *array, struct h5press_chunk_form *form,
                             struct h5press_error *error);

/* Sets the array's type from the form's. Its members, if it has any, go to `listed`. */
void h5press_type_to_array(const struct h5press_chunk_form *form, h5press_array *array,
                           h5press_member listed[H5PRESS_LISTED_MEMBERS]);
