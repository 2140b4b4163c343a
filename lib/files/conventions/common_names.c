/*
 * Many files follow no convention, and only a name tells that a dataset holds places or times.
 * Names are compared word by word, so TIME_ET, POINT_LAT, latCell and lon2d are protected, and
 * latent_heat and lifetime are not.
 */
#include "lib/files/conventions/visit.h"

#include <ctype.h>
#include <stdio.h>

static const char *const words[] = {
    "lat", "lats", "latitude", "latitudes", "lon", "lons", "longitude", "longitudes", "time",
    "times", "timestamp", "timestamps", "datetime", "utc", "mjd",
    /* The spellings of widely used weather and ocean models. */
    "xlat", "xlong", "xtime", "tlat", "tlon", "tlong", "ulat", "ulon", "ulong", "clat", "clon",
    "rlat", "rlon", "geolat", "geolon", NULL};

enum { LONGEST_WORD = 15 };

static bool is_upper(char letter)
{
    return isupper((unsigned char)letter);
}

static bool is_lower(char letter)
{
    return islower((unsigned char)letter);
}

/* A word is "lat", "Lat" or "LAT"; "GPSTime" has two. 0 if the text starts with no letter. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_upper(text[length]))
        length++;
    if (length > 1 && is_lower(text[length]))
        return length - 1;
    while (is_lower(text[length]))
        length++;
    return length;
}

static bool names_place_or_time(const char *name)
{
    while (*name) {
        size_t length = word_length(name);
        char word[LONGEST_WORD + 1];
        snprintf(word, sizeof word, "%.*s", (int)min_u64(length, LONGEST_WORD), name);
        if (h5press_is_one_of(word, words))
            return true;
        name += max_u64(length, 1);
    }
    return false;
}

void h5press_protect_common_names(const struct h5press_inventory *inventory,
                                  struct h5press_protection *protections)
{
    for (size_t i = 0; i < inventory->count; i++) {
        struct h5press_visit visit = {inventory, protections, i, &inventory->objects[i],
                                      H5I_INVALID_HID};
        h5press_protect_members(&visit, names_place_or_time,
                                "its name suggests a position or a time");
    }
}
