#pragma once

#include "tools/verify/verifier.h"

/*
 * Compares the links of the group at hand with its partner's, and pairs the objects that they lead
 * to. `taken` tells which objects of the second file have a partner.
 */
bool h5press_verify_links(const struct h5press_verifier *verifier, bool *taken);
