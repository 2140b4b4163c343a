/* Which shard a file belongs to. That depends on its path below the folder, and on nothing else. */
#pragma once

#include "common/util.h"

/* Shard `number` of `count`, from 1. */
struct h5press_shard {
    uint64_t number;
    uint64_t count;
};

/* A hash of the text, the same on every machine and in every release. */
uint64_t h5press_key_of(const char *text);

static inline bool h5press_shard_has(struct h5press_shard shard, uint64_t key)
{
    return key % shard.count == shard.number - 1;
}
