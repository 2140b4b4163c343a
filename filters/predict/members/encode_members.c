/*
 * METHOD_MEMBERS, encoding. Each column is coded as the dataset that it would be on its own: it has
 * the chunk's shape, and then the axes of its member, if that is an array.
 *
 * Each column may choose METHOD_PLAIN for itself. So the same method does better on the whole chunk
 * only where the columns are so small that their headers count, or where one repeats another.
 */
#include "filters/predict/members/guess.h"
#include "filters/predict/members/members.h"
#include "filters/predict/plain/plain.h"

#include <libdeflate.h>

enum {
    FEW_RECORDS = 64,     /* with fewer, like members share a column */
    TINY_COLUMN = 32,     /* bytes before coding, on average: less than a column's overhead */
    SMALL_COLUMN = 1024,  /* bytes after coding, on average: the overhead is some percent */
    FINGERPRINTED = 4096, /* bytes in the middle of a column */
    REPEATED_SHARE = 64,  /* repeated columns matter from one part in this many of the result */
};

struct encoder {
    const struct h5press_call *call;
    const struct source *source;
    const struct h5press_members *members;
    enum predict_level level;
    struct table table;
    uint8_t *columns;
    uint8_t *body; /* room for that of any one column */
    struct writer out;
    /* The batch, and the run that each of its members is from. */
    struct batch batch;
    struct h5press_run runs[MAX_BATCH];
    /* Of the columns so far. */
    size_t done;
    uint32_t fingerprints[MAX_BATCH];
    size_t repeated_bytes;
};

/* A run as it is coded: each of its members gets a column. Two parts may have a fill each. */
static struct h5press_run coded_run(const struct table *table, struct h5press_run run)
{
    if (table->records < FEW_RECORDS && run.count > 2)
        h5press_run_repeat(&run, 1);
    return run;
}

static size_t width_of(const struct h5press_run *run)
{
    return (size_t)h5press_run_values(run) * run->size;
}

static void add_axis(struct header *header, size_t length)
{
    append_axis(header->shape, &header->rank, length);
    header->count *= length;
}

static struct header column_header(const struct table *table, const struct h5press_run *run)
{
    struct header header = {
        .element = {.kind = run->kind, .size = run->size, .big_endian = run->big_endian},
        .count = 1,
    };
    for (unsigned axis = 0; axis < table->header->rank; axis++)
        add_axis(&header, table->header->shape[axis]);
    add_axis(&header, table->repeats);
    for (unsigned axis = 0; axis < run->rank; axis++)
        add_axis(&header, run->shape[axis]);
    if (header.rank == 0)
        header.shape[header.rank++] = 1;
    header.bytes = header.count * run->size;
    return header;
}

/* Counts the column's stored bytes as repeated if it looks like one of the last few. */
static void look_for_repeat(struct encoder *encoder, const struct source *column, size_t stored)
{
    size_t length = min_u64(column->bytes, FINGERPRINTED);
    uint32_t fingerprint =
        libdeflate_crc32(0, column->chunk + (column->bytes - length) / 2, length);
    bool is_repeat = false;
    for (size_t i = 0; i < min_u64(encoder->done, MAX_BATCH); i++)
        is_repeat |= encoder->fingerprints[i] == fingerprint;
    encoder->repeated_bytes += is_repeat ? stored : 0;
    encoder->fingerprints[encoder->done % MAX_BATCH] = fingerprint;
}

static bool encode_column(struct encoder *encoder, const struct h5press_run *run, uint8_t *column)
{
    const struct h5press_parts *parts = &encoder->members->parts;
    struct header header = column_header(&encoder->table, run);
    bool is_half = run->kind == H5PRESS_FLOAT && run->size == H5PRESS_HALF_SIZE;
    if (is_half) {
        h5press_fold_halves(column, header.bytes, run->big_endian);
        header.element.kind = H5PRESS_SIGNED;
    } else if (parts->count > 0) {
        header.element = parts->at[encoder->done % COUNT_OF(parts->at)];
    }
    struct source source = *encoder->source;
    source.element = header.element;
    source.chunk = column;
    source.bytes = header.bytes;
    size_t size = h5press_body_bound(header.bytes);
    if (!h5press_body_encode(encoder->call, &source, encoder->level, &header, encoder->body, &size))
        return false;
    put_le(&encoder->out, is_half ? MEMBER_FOLDED_HALF : MEMBER_AS_IT_IS, 1);
    put_varint(&encoder->out, size);
    put_bytes(&encoder->out, encoder->body, size);
    look_for_repeat(encoder, &source, size);
    encoder->done++;
    return true;
}

/* Leaves an empty batch, which starts where this one ends. */
static bool encode_batch(struct encoder *encoder)
{
    struct batch *batch = &encoder->batch;
    h5press_split_columns(&encoder->table, batch, encoder->source->chunk, encoder->columns);
    for (size_t i = 0; i < batch->count; i++) {
        uint8_t *column = encoder->columns + batch->offset * encoder->table.records;
        if (!encoder->out.failed && !encode_column(encoder, &encoder->runs[i], column))
            return false;
        batch->offset += batch->widths[i];
    }
    batch->count = 0;
    return true;
}

static bool add_run(struct encoder *encoder, struct h5press_run run)
{
    struct batch *batch = &encoder->batch;
    for (size_t member = 0; member < run.count; member++) {
        if (batch->count == MAX_BATCH && !encode_batch(encoder))
            return false;
        encoder->runs[batch->count] = run;
        batch->widths[batch->count++] = width_of(&run);
    }
    return true;
}

/* The last run of a list that was cut short. */
static bool add_guesses(struct encoder *encoder, struct h5press_run rest)
{
    const struct h5press_members *members = encoder->members;
    struct unlisted unlisted = {.table = &encoder->table,
                                .chunk = encoder->source->chunk,
                                .offset = encoder->table.record_size - rest.size};
    for (size_t i = 0; i < members->count; i++)
        if (members->runs[i].kind != H5PRESS_OPAQUE && members->runs[i].size > 1)
            unlisted.big_endian = members->runs[i].big_endian;
    while (unlisted.offset < encoder->table.record_size && !encoder->out.failed) {
        struct h5press_run guesses[MAX_GUESSES];
        size_t count = h5press_guess_members(&unlisted, guesses);
        for (size_t i = 0; i < count; i++) {
            if (!add_run(encoder, guesses[i]))
                return false;
            unlisted.offset += guesses[i].size;
        }
    }
    return true;
}

static bool encode_columns(struct encoder *encoder)
{
    const struct h5press_members *members = encoder->members;
    bool can_guess = members->is_cut_short && encoder->table.records >= FEWEST_RECORDS_TO_GUESS;
    for (size_t i = 0; i < members->count; i++) {
        struct h5press_run run = coded_run(&encoder->table, members->runs[i]);
        bool is_rest = i + 1 == members->count && run.kind == H5PRESS_OPAQUE;
        if (!(can_guess && is_rest ? add_guesses(encoder, run) : add_run(encoder, run)))
            return false;
    }
    return encode_batch(encoder);
}

/* Running out of room only sets encoder->out.failed. */
static bool encode_chunk(struct encoder *encoder, size_t widest)
{
    const struct h5press_call *call = encoder->call;
    const struct header *header = encoder->table.header;
    size_t body_room = h5press_body_bound(widest * encoder->table.records);
    encoder->columns = h5press_scratch(call->workspace, H5PRESS_AREA_COLUMNS,
                                       header->bytes + body_room, call->error);
    if (!encoder->columns)
        return false;
    encoder->body = encoder->columns + header->bytes;

    h5press_header_write(&encoder->out, header);
    put_varint(&encoder->out, encoder->table.repeats);
    if (!encode_columns(encoder))
        return false;
    h5press_tail_write(&encoder->out, header, encoder->source->chunk);
    return true;
}

bool h5press_members_encode(const struct h5press_call *call, const struct source *source,
                            const struct h5press_members *members, enum predict_level level,
                            struct header *header, uint8_t *out, size_t *size)
{
    header->method = METHOD_MEMBERS;
    struct encoder encoder = {.call = call,
                              .source = source,
                              .members = members,
                              .level = level,
                              .table = table_of(header, members->repeats),
                              .out = {out, out + *size, false}};
    size_t columns = 0;
    size_t widest = 0;
    for (size_t i = 0; i < members->count; i++) {
        struct h5press_run run = coded_run(&encoder.table, members->runs[i]);
        columns += run.count;
        widest = max_u64(widest, width_of(&run));
    }

    /* Only columns are rounded. Parts make so few of them that they always fit the bound. */
    bool rounds = source_rounds(source);
    if (!rounds && header->bytes / TINY_COLUMN < columns)
        return h5press_plain_encode(call, source, header, out, size, true);
    if (!encode_chunk(&encoder, widest))
        return false;
    if (encoder.out.failed)
        return rounds ? h5press_fail(call->error, "the parts exceeded their bound")
                      : h5press_plain_encode(call, source, header, out, size, true);

    *size = (size_t)(encoder.out.at - out);
    bool whole_might_win =
        *size / SMALL_COLUMN < encoder.done || encoder.repeated_bytes > *size / REPEATED_SHARE;
    return rounds || !whole_might_win ||
           h5press_plain_encode(call, source, header, out, size, false);
}
