/* Which variables CMIP7's rules for a published file concern, and which filters those get. */
#pragma once

#include "tools/plan/dataset_plan.h"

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

/* Fails if an option contradicts --cmip7 in whichever file. */
bool h5press_check_cmip7_choices(const struct h5press_choices *choices,
                                 struct h5press_error *error);
