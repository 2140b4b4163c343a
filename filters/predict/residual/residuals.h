/*
 * The residuals of a segment, and their corrections if any, as a stream of lanes. Each is cut into
 * strips; a strip is split into channels of 32-bit words, put in period order, and packed.
 */
#pragma once

#include "filters/predict/residual/blocks.h"

enum { MAX_SEQUENCES = 2, MAX_CHANNELS = 4, RAW_LENGTH_BYTES = 4 };

/* What both directions share. */
struct residuals {
    size_t lane;
    size_t sequences; /* 2 with corrections */
    size_t channels;
    size_t period;
    size_t strip;
    uint8_t *held[MAX_SEQUENCES]; /* a strip that is passing through in pieces */
    uint32_t *words;              /* one channel of a strip */
    uint8_t *modes[MAX_CHANNELS];
    uint8_t *tokens[MAX_CHANNELS];
    size_t blocks; /* done so far in the segment */
};

void h5press_residuals_init(struct residuals *residuals, const struct header *header,
                            struct arena *arena);

/* Whether a strip's lanes are already its one channel. */
static inline bool lanes_are_words(const struct residuals *residuals)
{
    return residuals->lane == 4 && residuals->period == 1;
}

enum { LOW_HALF, HIGH_HALF };

/* One word of each of `count` lanes to residuals->words, and back. Join the low half first. */
DECLARE_KERNEL(void, h5press_split_channel,
               (const struct residuals *residuals, const uint8_t *lanes, size_t count, size_t half))
DECLARE_KERNEL(void, h5press_join_channel,
               (const struct residuals *residuals, uint8_t *lanes, size_t count, size_t half))

struct residual_writer {
    struct residuals shared;
    bool few_streams;
    uint8_t *gathered;
    struct writer *out;
    uint8_t *length_field;
    size_t held_count;
    size_t count;
};

void h5press_residual_writer_init(struct residual_writer *writer, const struct header *header,
                                  struct arena *arena);
void h5press_residuals_begin(struct residual_writer *writer, struct writer *out);
/* Adds lanes [first, first + count) of each sequence. */
void h5press_residuals_put(struct residual_writer *writer, uint8_t *const lanes[MAX_SEQUENCES],
                           size_t first, size_t count);
bool h5press_residuals_end(struct residual_writer *writer, const struct h5press_call *call);

struct residual_reader {
    struct residuals shared;
    const uint8_t *next_token[MAX_CHANNELS][STREAMS];
    struct reader raw; /* its `failed` also records taking more than there is */
    size_t packed;     /* residuals not yet unpacked */
    size_t held_first;
    size_t held_end;
};

/* Reads the streams of a segment of `elements` elements. */
bool h5press_residuals_open(struct residual_reader *reader, const struct h5press_call *call,
                            struct reader *in, size_t elements);
/* Fills lanes [first, first + count) of each sequence; may clobber the rest of the last block. */
void h5press_residuals_take(struct residual_reader *reader, uint8_t *const lanes[MAX_SEQUENCES],
                            size_t first, size_t count);
/* Whether exactly everything was taken. */
bool h5press_residuals_exhausted(const struct residual_reader *reader);
