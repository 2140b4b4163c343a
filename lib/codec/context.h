/* The context of the public codec interface. */
#pragma once

#include "filters/catalogue.h"
#include "lib/codec/types.h"

/* What h5press_codec_configure() settles. */
struct h5press_configuration {
    struct h5press_compression compression;
    struct h5press_values values;     /* the filter's, as a dataset would store them */
    struct h5press_rounding rounding; /* to do ahead of a filter that cannot round */
    struct h5press_parts floats;      /* what that rounding applies to */
    struct h5press_element element;   /* as the filter sees it */
    size_t chunk_bytes;               /* 0 if no array is described */
};

struct h5press_codec_context {
    struct h5press_configuration configuration;
    struct h5press_workspace *workspace;
    struct h5press_error error;
    h5press_member peeked[H5PRESS_LISTED_MEMBERS];
};

/* Clears the last failure, and gives what a codec needs to run. */
struct h5press_call h5press_codec_begin(h5press_codec_context *context);

/* The status of a call. A failure that the input is to blame for gets `bad_input`. */
h5press_status h5press_codec_end(h5press_codec_context *context, bool ok, h5press_status bad_input);
