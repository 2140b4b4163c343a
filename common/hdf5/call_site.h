/* Whether a return address shows who made a call. */
#pragma once

#include <stdbool.h>

/*
 * Whether the instruction before `return_address` names a function of this library. It does not
 * after a tail call, which leaves the address of the caller's caller, nor after a call through a
 * function pointer. Always false on CPUs other than x86-64 and AArch64. Slow: keep the answer.
 */
bool h5press_is_direct_call(const void *return_address);
