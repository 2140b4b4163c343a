/* User-defined links, which only the program that made them can follow. */
#pragma once

#include "tools/file/h5.h"

/*
 * HDF5 shows and makes such a link only if its class is registered. This registers, for each class
 * that is not, one that hands over the stored bytes and leads nowhere.
 */
bool h5press_admit_user_links(struct h5press_error *error);
