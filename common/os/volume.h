/* What a file system tells of its room and of its open files. For the command only. */
#pragma once

#include "common/util.h"

/* What an ordinary user may still write where `path` lies; UINT64_MAX if that is unknown. */
uint64_t h5press_os_free_bytes(const char *path);

/* Whether the file is open other than through this descriptor. False where nothing tells. */
bool h5press_os_is_open_elsewhere(int descriptor);
