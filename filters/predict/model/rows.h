/*
 * Hidden rows in a flat array: the nodes of a cell, or the channels of a recording.
 *
 * They have no stored form. The coders get a shape of two axes, and store their lags or their
 * layout as always, but the header is written with the flat shape.
 */
#pragma once

#include "filters/predict/model/source.h"

/* If the array is flat and a sample shows rows, gives the header their shape. */
void h5press_guess_rows(const struct source *source, struct header *header);

/* Takes that shape back, if it has it. */
void h5press_forget_rows(struct header *header);

/* The same, unless the header's lags, which were chosen on more data, bear it out. */
void h5press_confirm_rows(struct header *header);
