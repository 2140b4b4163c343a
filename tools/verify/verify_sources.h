/* The files that two files take data from, through virtual datasets, links and external storage. */
#pragma once

#include "tools/verify/verifier.h"

#include <stdio.h>

/* Compares two HDF5 files, but not the files that they take data from in turn. */
typedef bool (*h5press_file_comparison)(const struct h5press_verifier *outer, const char *path_a,
                                        const char *path_b, struct h5press_verdict *verdict);

/*
 * A source that only one of the files finds is a difference. Where each finds a file of its own,
 * those two are compared. The paths are those by which the verifier's files were opened.
 */
bool h5press_verify_sources(const struct h5press_verifier *verifier, const char *path_a,
                            const char *path_b, h5press_file_comparison compare);

/* Whether two streams have the same next `count` bytes, or the same bytes up to a common end. */
bool h5press_same_bytes(FILE *a, FILE *b, uint64_t count);

/* Whether both files can be read, and have the same bytes. */
bool h5press_same_contents(const char *path_a, const char *path_b);
