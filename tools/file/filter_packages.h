/* The filters that are registered with The HDF Group, and where a user gets each. */
#pragma once

/* NULL for an id that is not in the table. */
const char *h5press_registered_name(int id);

/* A clause such as "the Python package hdf5plugin has it", for any id. */
const char *h5press_where_to_get(int id);
