/* CMIP7's rules for the chunks and filters of a published file. */
#pragma once

#include "tools/plan/rules.h"

enum h5press_cmip7_role {
    CMIP7_OTHER,
    CMIP7_TIME, /* the time coordinate, or its bounds */
    CMIP7_DATA, /* the variable that variable_id names */
};

/* One for each object, to be freed. NULL if the file has no data variable. */
enum h5press_cmip7_role *h5press_cmip7_roles(const struct h5press_inventory *inventory,
                                             struct h5press_error *error);

/* The --codec that --cmip7 stands for, where the user has given at most a level. */
struct h5press_rule h5press_cmip7_codec(enum h5press_cmip7_role role,
                                        const struct h5press_rule *given);
