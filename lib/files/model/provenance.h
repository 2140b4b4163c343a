/*
 * What a rounded netCDF file says of itself, besides each variable's record: a line of `history`,
 * and for mantissa bits the quantization metadata of the CF conventions 1.12, section 8.4.
 */
#pragma once

#include "lib/files/model/inventory.h"

#define H5PRESS_HISTORY "history"
/* How each of our lines of history starts, and our `implementation`. */
#define H5PRESS_SIGNATURE "h5press "

bool h5press_is_netcdf(const struct h5press_inventory *inventory);

/*
 * The text of the root's history, to be freed; "" if there is none. NULL if it is anything but one
 * string, to which a line could not be added without loss.
 */
char *h5press_read_history(hid_t root);

/* Whether `later` is `earlier` and one or more lines of ours. */
bool h5press_history_continues(const char *later, const char *earlier);

/* The name in the root for CF's container variable: one that is free, or is such a one of ours. */
struct h5press_container_name {
    char text[48];
};
struct h5press_container_name h5press_container_name(hid_t file);

/* Whether the root's link of that name leads to a container that h5press_write_container() made. */
bool h5press_is_our_container(hid_t file, const char *name);

bool h5press_write_container(hid_t file, const char *name, struct h5press_error *error);

/* Gives a variable that is rounded to mantissa bits alone CF's two attributes, unless it has them.
 */
bool h5press_write_quantization(hid_t variable, const char *container, struct h5press_error *error);
