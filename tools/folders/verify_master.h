/*
 * A data file's own comparison cannot tell which of its values a master takes for missing. So what
 * the master needs exact is read once more. A value that is missing in only one folder is a
 * difference. A rounded axis gets a warning, as an option with a PATH may have asked for it.
 */
#pragma once

#include "tools/base/resources.h"
#include "tools/base/texts.h"
#include "tools/verify/verdict.h"

/* `master` lies below `root_a`. Each of its data files is compared with that below `root_b`. */
bool h5press_verify_master(const char *root_a, const char *root_b, const char *master,
                           const struct h5press_resources *resources,
                           struct h5press_verdict *verdict, struct h5press_texts *warnings,
                           struct h5press_error *error);
