/* Names, as files spell them in many ways. */
#pragma once

#include "common/util.h"

/*
 * Whether `name`, in lower case and with only its letters and digits, is one of the words in
 * `list`, which spaces separate. So _FillValue and "Fill Value" are both in "fillvalue missing".
 */
bool h5press_is_one_of(const char *name, const char *list);

/* The same for any word of the name. A word is "lat", "Lat" or "LAT"; "GPSTime" has two. */
bool h5press_has_word(const char *name, const char *list);

/* The same for the word with which the name ends. */
bool h5press_ends_in_word(const char *name, const char *list);
