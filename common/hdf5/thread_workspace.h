/* A workspace for each thread, since HDF5 hands a filter no context of its own. */
#pragma once

#include "common/codec/workspace.h"

struct h5press_loan;

/*
 * Borrows this thread's workspace until h5press_loan_end(); NULL if memory ran out. The workspace
 * is freed when the thread ends or the library is unloaded.
 */
struct h5press_loan *h5press_loan_begin(void);
struct h5press_workspace *h5press_loan_workspace(const struct h5press_loan *loan);

/* Trims the workspace and gives it back. */
void h5press_loan_end(struct h5press_loan *loan);
