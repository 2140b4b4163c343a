#pragma once

#include "tools/verify/claims.h"

/* The rounded one of two datasets, whose attributes have been brought up to date. */
struct h5press_restated {
    const struct h5press_claims *claims;
    const struct h5press_variable *variable;
    const struct h5press_dataset *original;
    const struct h5press_dataset *rounded;
};

/* Compares the attributes and comments of two objects. `restated` is NULL if all must be equal. */
bool h5press_verify_attributes(const struct h5press_verifier *verifier, hid_t a, hid_t b,
                               const struct h5press_restated *restated);
