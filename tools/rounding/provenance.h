/*
 * What a rounded netCDF file says of itself, besides each variable's record: a line of `history`,
 * and for mantissa bits the quantization metadata of the CF conventions 1.12, section 8.4.
 */
#pragma once

#include "lib/rules/record.h"
#include "tools/file/inventory.h"

#define H5PRESS_HISTORY "history"
#define H5PRESS_COORDINATES "coordinates"
/* How each of our lines of history starts, and our `implementation`. */
#define H5PRESS_SIGNATURE "h5press "

bool h5press_is_netcdf(const struct h5press_inventory *inventory);

/*
 * The text of one of the root's attributes, to be freed; "" if there is none. NULL if it is
 * anything but one string, to which nothing could be added without loss.
 */
char *h5press_read_root_text(hid_t root, const char *name);

/* Adds such an attribute to `to`, as the kind of string that it is in `from`. */
bool h5press_write_root_text(hid_t from, hid_t to, const char *name, const char *text,
                             struct h5press_error *error);

/* Whether `later` is `earlier` and one or more lines of ours. */
bool h5press_history_continues(const char *later, const char *earlier);

/* The name in the root for CF's container variable: one that is free, or is such a one of ours. */
struct h5press_container_name {
    char text[48];
};
struct h5press_container_name h5press_container_name(const struct h5press_inventory *inventory);

/* Whether the root's link of that name leads to a container that h5press_write_container() made. */
bool h5press_is_our_container(hid_t file, const char *name);

/* Gives the copy of a file the container, and lists it in the root's `coordinates`. */
bool h5press_write_container(hid_t from, hid_t to, const char *name, struct h5press_error *error);

/* Whether the list `later` is `earlier` and then a container of ours in `file`. */
bool h5press_lists_container(hid_t file, const char *later, const char *earlier);

/* Gives a variable that is rounded to mantissa bits alone CF's two attributes, unless it has them.
 */
bool h5press_write_quantization(hid_t variable, const struct h5press_steps *steps,
                                const char *container, struct h5press_error *error);
