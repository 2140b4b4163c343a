#include "lib/units.h"

#include "common/util.h"

#include <stdio.h>

struct h5press_size_text h5press_format_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    unsigned unit = 0;
    while (unit + 1 < COUNT_OF(units) && bytes >> 10 * (unit + 1))
        unit++;
    double value = (double)bytes / (double)(UINT64_C(1) << 10 * unit);
    struct h5press_size_text result;
    snprintf(result.text, sizeof result.text, "%.*g %s", value < 999 ? 3 : 4, value, units[unit]);
    return result;
}
