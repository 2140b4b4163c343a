/* Whether a chunk's floats were integers, and by which scales. Only samples are looked at. */
#pragma once

#include "filters/predict/model/source.h"
#include "filters/predict/scaled/find_scale.h"
#include "filters/predict/stored_values.h"

enum { CLUES_TO_CHECK = 32 }; /* enough to test a known scale, or to find a phase */

struct survey {
    const struct source *source;
    uint64_t masked; /* the fill, or else infinity, which is an exception anyway */
    bool narrow;
    size_t tries;  /* the guesses at the writer's terms that the level affords */
    double saving; /* an estimate, in bytes, of what the integers save over the floats */
    struct planes planes;
    size_t owners[MAX_SCALES]; /* the plane whose offset a scale has, or SIZE_MAX */
};

/* Starts a survey, as far as the first scale. Returns false if there is nothing to gain. */
bool h5press_survey_chunk(const struct source *source, const struct header *header,
                          enum predict_level level, struct survey *survey);

/* Gives each plane a scale. Returns false if too many have none. */
bool h5press_survey_planes(struct survey *survey);

/*
 * Takes up to `wanted` clues from `length` elements. Returns their share of the elements that it
 * saw. The others are exceptions or repeat the one before, so a scale saves nothing on them.
 */
double h5press_gather_clues(const struct survey *survey, size_t first, size_t length, size_t wanted,
                            struct clues *clues);
