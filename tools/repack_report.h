/* The report on one repacked file. */
#pragma once

#include "lib/files/repack/repack.h"
#include "tools/print.h"

/* For people, on standard output. The warnings are left to the caller. */
void print_repack(const struct h5press_repack_request *request,
                  const struct h5press_repack_result *result);

/* What --json prints for a file, alone or as one of a folder's. The caller owns it. */
json_t *repack_json(const struct h5press_repack_request *request,
                    const struct h5press_repack_result *result);
