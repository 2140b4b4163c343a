/* Numbers distinct values in the order in which they come. */
#pragma once

#include "common/util.h"

enum { MAX_DISTINCT = UINT16_MAX };

struct dictionary {
    uint16_t *slots; /* a hash table of numbers plus 1; zeros at first */
    unsigned slot_bits;
    uint64_t *values; /* by number */
    uint32_t *uses;   /* by number */
    size_t count;
    size_t capacity; /* at most half the slots */
    size_t patience; /* the collisions that are still allowed, which bounds the time */
};

/* Counts a use of the value, and gives its number. Returns false if room or patience ran out. */
ALWAYS_INLINE bool dictionary_add(struct dictionary *dictionary, uint64_t value, uint16_t *number)
{
    const uint64_t mix = UINT64_C(0x9E3779B97F4A7C15);
    size_t slot = (size_t)((value ^ value >> 32) * mix >> (64 - dictionary->slot_bits));
    for (; dictionary->slots[slot];
         slot = (slot + 1) & (((size_t)1 << dictionary->slot_bits) - 1)) {
        *number = (uint16_t)(dictionary->slots[slot] - 1);
        if (dictionary->values[*number] == value) {
            dictionary->uses[*number]++;
            return true;
        }
        if (dictionary->patience == 0)
            return false;
        dictionary->patience--;
    }
    if (dictionary->count == dictionary->capacity)
        return false;
    *number = (uint16_t)dictionary->count++;
    dictionary->slots[slot] = (uint16_t)dictionary->count;
    dictionary->values[*number] = value;
    dictionary->uses[*number] = 1;
    return true;
}
