#include "tools/folders/shard.h"

#define FNV_OFFSET UINT64_C(0xCBF29CE484222325)
#define FNV_PRIME UINT64_C(0x100000001B3)
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

uint64_t h5press_key_of(const char *text)
{
    uint64_t key = FNV_OFFSET;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        key = (key ^ *at) * FNV_PRIME;
    /* FNV-1a's low bits, which pick the shard, depend only on the low bits of each byte. */
    key = (key ^ key >> 32) * GOLDEN_RATIO;
    return key ^ key >> 32;
}
