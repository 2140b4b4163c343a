#pragma once

#include "tools/verify/claims.h"
#include "tools/verify/loss.h"

struct h5press_value_findings {
    bool differ; /* by more than the claims explain; the first such value is noted */
    struct h5press_errors errors; /* that they do explain */
    bool some_unrounded;          /* no value differs, though the added steps would change some */
};

/* For two datasets of the same type and shape, whose values are in their own files. */
bool h5press_verify_values(const struct h5press_verifier *verifier, const struct h5press_dataset *a,
                           const struct h5press_dataset *b, const struct h5press_variable *variable,
                           const struct h5press_claims *claims,
                           struct h5press_value_findings *findings);
