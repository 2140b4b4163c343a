/* The encoder's view of a chunk's shape: how to cut it into parts, and how to lay each one out. */
#pragma once

#include "filters/predict/fitted/layout.h"
#include "filters/predict/format/header.h"

/* The way from an element to an earlier one: planes and rows back, and columns onwards. */
struct offset {
    int planes;
    int rows;
    int columns;
};

enum { MAX_CANDIDATES = 32, COORDINATES = 3 /* of a point in space */ };

/* The offsets of the elements that may help to predict one, the likeliest first. */
struct candidates {
    size_t count;
    struct offset offsets[MAX_CANDIDATES];
    struct tap taps[MAX_CANDIDATES];
};

/* What a model may be made of. */
struct choices {
    struct candidates neighbours; /* at least NEIGHBOURS */
    struct candidates taps;
};

struct plan {
    struct layout layout; /* its count, width and height are the part's shape */
    size_t channels;      /* of a pixel, which lie side by side in a row */
    size_t axes;          /* 1, 2, or 3 if there is more than one plane */
    struct choices all;   /* its first neighbours are one along each axis */
    bool may_be_table;    /* each column may be a series of its own */
    struct choices in_column;
    size_t reach; /* the longest of all candidates */
};

/*
 * The length of a short last axis, such as an image's colours, or 1. Rows of it would be mostly
 * gaps, so it joins the axis before it, and the taps step by whole pixels.
 */
size_t h5press_plan_channels(const struct header *header);

/* The number of elements in each part but the last. */
size_t h5press_plan_part_length(const struct header *header);

/* Plans a part of `count` elements. Returns false if its shape does not suit the wavefront. */
bool h5press_plan_part(const struct header *header, size_t count, struct plan *plan);
