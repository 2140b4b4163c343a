/* Opens a file that the user named, or says why that cannot be done. */
#pragma once

#include "tools/file/h5.h"

/*
 * Opens read-only; a netCDF-3 file as its skeleton (classic/classic.h). The error says what the
 * file is or what state it is in, and what to do.
 */
hid_t h5press_open_input(const char *path, struct h5press_error *error);
void h5press_close_input(hid_t file);

/* What a file that starts with these bytes is, if it has another format that is known; or NULL. */
const char *h5press_other_format(const char *start);

/* The same for the text that a download can leave in place of a file. */
const char *h5press_download_stand_in(const char *start);

/* Whether the file's superblock says that a program has it open for writing. */
bool h5press_is_marked_for_writing(const char *path);
