/* The report on the comparison of two files. */
#pragma once

#include "tools/cli/print.h"
#include "tools/verify/verdict.h"

/* For people, on standard output. */
void print_verdict(const struct h5press_verdict *verdict);

/* What --json prints for a pair of files, alone or as one of a folder's. The caller owns it. */
json_t *verdict_json(const struct h5press_verdict *verdict);
