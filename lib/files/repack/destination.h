/* Whether a repack may write to the name that it was given. */
#pragma once

#include "lib/files/model/names.h"

struct h5press_destination {
    const char *input;
    const char *output; /* as the user gave it */
    const char *folder; /* that the output really lies in */
    bool force;
    bool dry_run;
};

bool h5press_check_destination(const struct h5press_destination *destination,
                               struct h5press_names *warnings, struct h5press_error *error);
