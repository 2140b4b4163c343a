/* Finds the noise that a chunk begins with, ahead of a general compressor. */
#pragma once

#include "common/util.h"

/*
 * The longest start of the input that can be stored as it is, for a loss of one byte in
 * `allowance`. At least one byte is left.
 */
size_t h5press_deflate_leading_noise(const uint8_t *in, size_t size, size_t allowance);
