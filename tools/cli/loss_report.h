/* What each dataset has saved and lost, as repack and verify both report it. */
#pragma once

#include "tools/cli/print.h"
#include "tools/verify/verdict.h"

/* Adds the loss's keys to a dataset's entry. For NULL, they are null. */
void add_loss_json(json_t *entry, const struct h5press_loss *loss);

/* A table of the datasets that store anything. Of very many, it leaves out the small exact ones. */
void print_losses(const struct h5press_paired *datasets, size_t count);
