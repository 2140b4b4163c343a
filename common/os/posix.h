/* What posix.c offers to the files that complete it, linux.c and macos.c. */
#pragma once

#include "common/os/os.h"

/* The CPUs that are switched on, whether or not this process may use them; at least 1. */
unsigned h5press_posix_online_cpus(void);

/* Whether the file name in `path` begins with "lib" and then `stem`. */
bool h5press_posix_library_is_named(const char *path, const char *stem);
