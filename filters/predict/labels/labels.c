#include "filters/predict/labels/labels.h"

#include "filters/predict/format/scratch.h"
#include "filters/predict/labels/walk.h"
#include "filters/predict/model/scatter.h"

#include "common/ieee.h"

#include <float.h>

enum {
    MAX_RATIO = 1 << 15, /* of the data to the payload */
    MIN_ELEMENTS = 256,
    WINDOW = 32,
    MAX_SAMPLED_WINDOWS = 64,
    SAMPLED_PART = 32,
};

/* Rows and planes are the fastest axes that are longer than 1. */
static struct volume volume_of(const struct header *array)
{
    struct volume volume = {.size = array->element.size, .count = array->count};
    size_t stride = 1;
    for (unsigned axis = array->rank; axis-- > 0 && !volume.plane; stride *= array->shape[axis])
        if (array->shape[axis] > 1 && stride > 1)
            *(volume.row ? &volume.plane : &volume.row) = stride;
    return volume;
}

/* What a sample shows of the elements that differ from the one before. */
struct survey {
    size_t seen, changes;
    size_t strangers; /* that are not in the row or the plane before either */
    double step;      /* the smallest change */
    size_t steps;     /* changes of about that size */
    uint64_t left[2]; /* the values that the last changes left */
    size_t returns;   /* changes back to one of those */
};

static void note_change(struct survey *survey, const struct h5press_element *element, uint64_t from,
                        uint64_t to)
{
    const double about = 1.5;
    double step = (double)min_u64(to - from, from - to);
    if (element->kind == H5PRESS_FLOAT)
        step = __builtin_fabs(ieee_value(to, element->size) - ieee_value(from, element->size));
    survey->changes++;
    survey->returns += to == survey->left[0] || to == survey->left[1];
    survey->left[1] = survey->left[0];
    survey->left[0] = from;
    if (step * about < survey->step) {
        survey->step = step;
        survey->steps = 0;
    }
    survey->steps += step <= survey->step * about;
}

/*
 * Labels change seldom, or mostly to a label that is nearby. Speckled ones do so less, but
 * they often come back, and unlike magnitudes they do not move by single steps.
 */
static bool suggests_labels(const struct survey *survey)
{
    enum { SELDOM = 16, OFTEN = 3, FEW_STRANGERS = 4 };
    size_t changes = survey->changes;
    return changes * SELDOM <= survey->seen ||
           (changes * OFTEN <= survey->seen && survey->strangers * FEW_STRANGERS <= changes) ||
           (3 * survey->strangers <= 2 * changes && 2 * survey->steps <= changes &&
            3 * survey->returns >= changes);
}

static bool looks_like_labels(const struct source *source, const struct volume *volume)
{
    enum { GLANCE = 8 }; /* windows, after which data that changes all the time is let go */
    size_t size = volume->size;
    size_t reach = max_u64(volume->row, volume->plane);
    size_t windows = min_u64(MAX_SAMPLED_WINDOWS, GLANCE + volume->count / SAMPLED_PART / WINDOW);
    struct survey survey = {.step = DBL_MAX};
    for (uint32_t window = 1; window <= windows; window++) {
        _Alignas(64) uint8_t here[WINDOW * MAX_LABEL_BYTES];
        _Alignas(64) uint8_t north[WINDOW * MAX_LABEL_BYTES];
        _Alignas(64) uint8_t before[WINDOW * MAX_LABEL_BYTES];
        size_t start = reach + scattered(window, volume->count - reach - WINDOW + 1);
        source_copy(source, start, WINDOW, here);
        source_copy(source, start - volume->row, WINDOW, north);
        source_copy(source, start - volume->plane, WINDOW, before);
        for (size_t at = size; at < (WINDOW - 1) * size; at += size, survey.seen++) {
            uint64_t label = load_native(here + at, size);
            uint64_t west = load_native(here + at - size, size);
            if (label == west)
                continue;
            bool is_north = label == load_native(north + at, size) ||
                            label == load_native(north + at + size, size);
            bool is_before = label == load_native(before + at, size);
            note_change(&survey, &source->element, west, label);
            survey.strangers += !(volume->row && is_north) && !(volume->plane && is_before);
        }
        if (window >= GLANCE && 4 * survey.changes > 3 * survey.seen)
            return false;
    }
    return suggests_labels(&survey);
}

/*
 * Differencing leaves a residual at each corner, and one that stands alone costs about a byte or
 * more. Specks, such as photons, are strangers, and the fitted method may code those better.
 */
static bool beats_numbers(const struct label_model *model, size_t count, size_t size)
{
    enum { ELEMENTS_PER_CORNER = 16, CHANGES_PER_STRANGER = 8 };
    return model->corners <= count / ELEMENTS_PER_CORNER &&
           model->strangers <= model->changes / CHANGES_PER_STRANGER && size <= model->corners;
}

bool h5press_labels_can_hold(const struct header *header, size_t payload)
{
    return header->count > 0 && header->element.size <= MAX_LABEL_BYTES &&
           header->bytes / MAX_RATIO <= payload;
}

bool h5press_labels_encode(const struct h5press_call *call, const struct source *source,
                           const struct header *array, uint8_t *out, size_t room,
                           struct labels_result *result)
{
    *result = (struct labels_result){0};
    struct volume volume = volume_of(array);
    if (volume.size > MAX_LABEL_BYTES || volume.count < MIN_ELEMENTS ||
        !looks_like_labels(source, &volume))
        return true;
    bool in_place = h5press_element_is_native(&source->element) && !source_rounds(source);
    struct label_model *model = (struct label_model *)h5press_scratch(
        call->workspace, H5PRESS_AREA_CODEC, sizeof *model + (in_place ? 0 : source->bytes),
        call->error);
    if (!model)
        return false;
    memset(model, 0, sizeof *model);
    uint8_t *copy = (uint8_t *)(model + 1);
    if (!in_place)
        source_copy(source, 0, volume.count, copy);

    struct header header = *array;
    header.method = METHOD_LABELS;
    struct writer writer = {out, out + room, false};
    h5press_header_write(&writer, &header);
    const uint8_t *payload = writer.at;
    put_varint(&writer, volume.row);
    put_varint(&writer, volume.plane);
    struct coder coder = {.out = writer.at, .size = room_left(&writer)};
    h5press_walk_encode(&coder, model, &volume, in_place ? source->chunk : copy);
    if (coder.used > coder.size)
        return true;
    writer.at += coder.used;
    h5press_tail_write(&writer, &header, source->chunk);
    if (writer.failed || !h5press_labels_can_hold(&header, (size_t)(writer.at - payload)))
        return true;
    result->size = (size_t)(writer.at - out);
    result->beats_numbers = beats_numbers(model, volume.count, result->size);
    return true;
}

bool h5press_labels_decode(const struct h5press_call *call, const struct header *header,
                           struct reader *in, uint8_t *out)
{
    struct volume volume = {.size = header->element.size, .count = header->count};
    volume.row = get_varint_up_to(in, (uint32_t)header->count);
    volume.plane = get_varint_up_to(in, (uint32_t)header->count);
    if (in->failed || bytes_left(in) < tail_bytes(header))
        return h5press_fail(call->error, "damaged chunk: invalid layout of labels");
    bool in_place = h5press_element_is_native(&header->element);
    struct label_model *model = (struct label_model *)h5press_decode_scratch(
        call, header, sizeof *model + (in_place ? 0 : header->bytes));
    if (!model)
        return false;
    memset(model, 0, sizeof *model);
    uint8_t *labels = in_place ? out : (uint8_t *)(model + 1);
    struct coder coder = {.size = bytes_left(in) - tail_bytes(header)};
    coder.in = get_bytes(in, coder.size);
    if (!h5press_walk_decode(&coder, model, &volume, labels))
        return h5press_fail(call->error, "damaged chunk: invalid labels");
    if (!in_place)
        h5press_elements_store(&header->element, out, header->bytes, 0, volume.count, labels);
    return h5press_tail_read(in, header, out, call->error);
}
