/* The reports on one repacked file, and on the comparison of two. */
#pragma once

#include "tools/cli/print.h"
#include "tools/repack/repack.h"

/* What a dry run says of a dataset: its chunks, codec and rounding, and any exemption. */
struct plan_text {
    char text[2048];
};
struct plan_text describe_plan(const struct h5press_dataset_plan *plan);

struct plan_counts {
    size_t datasets;
    size_t compressed;
    size_t rechunked;
    size_t rounded;
    size_t kept_exact;
};
struct plan_counts count_plans(const struct h5press_repack_result *result);

void print_plugin_need(enum h5press_plugin_need need);

/* For people, on standard output. The warnings are left to the caller. */
void print_repack(const struct h5press_repack_request *request,
                  const struct h5press_repack_result *result);

/* What --json prints for a file, alone or as one of a folder's. The caller owns it. */
json_t *repack_json(const struct h5press_repack_request *request,
                    const struct h5press_repack_result *result);

/* Digits, bits or an error bound; null unless the rounding is of that kind. */
json_t *json_precision(struct h5press_rounding rounding, enum h5press_rounding_kind kind);

/* "digits", "bits" or "error". */
const char *unit_of(struct h5press_rounding rounding);

/* For people, on standard output. */
void print_verdict(const struct h5press_verdict *verdict);

/* What --json prints for a pair of files, alone or as one of a folder's. The caller owns it. */
json_t *verdict_json(const struct h5press_verdict *verdict);

/* Adds what a dataset has saved and lost to its entry. For NULL, the keys are null. */
void add_loss_json(json_t *entry, const struct h5press_loss *loss);

/* A table of the datasets that store anything. Of very many, it leaves out the small exact ones. */
void print_losses(const struct h5press_paired *datasets, size_t count);
