#pragma once

#include <stdint.h>

struct h5press_size_text {
    char text[24];
};

/* Such as "512 B", "64 KiB" or "1.25 MiB". */
struct h5press_size_text h5press_format_size(uint64_t bytes);
#define SIZE(bytes) h5press_format_size(bytes).text
