#include "filters/predict/fitted/model.h"

enum { FLAG_PREDICTED = 1, FLAG_EXCEPTIONS = 2, KNOWN_FLAGS = 3 };

static void put_taps(struct writer *out, const struct tap *taps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_varint(out, (uint64_t)taps[i].back * LANES + taps[i].up);
}

static void get_taps(struct reader *in, const struct layout *layout, struct tap *taps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t both = get_varint_up_to(in, UINT32_MAX);
        taps[i] = (struct tap){both / LANES, both % LANES};
        in->failed |= !h5press_tap_is_valid(layout, taps[i]);
    }
}

void h5press_model_write(struct writer *out, const struct model *model)
{
    put_varint(out, (model->predicted ? FLAG_PREDICTED : 0U) |
                        (model->has_exceptions ? FLAG_EXCEPTIONS : 0U));
    put_taps(out, model->neighbours, NEIGHBOURS);
    put_varint(out, model->error_shift);
    put_varint(out, model->error_gain);
    if (model->predicted) {
        put_varint(out, model->difference_shift);
        put_varint(out, model->weight_shift);
        put_varint(out, model->tap_count);
        put_taps(out, model->taps, model->tap_count);
    }
    put_varint(out, model->set_count - 1);
    for (const struct weight_set *set = model->sets; set < model->sets + model->set_count; set++) {
        if (set != model->sets)
            put_varint(out, set->first_line - set[-1].first_line);
        put_bytes(out, set->activity, sizeof set->activity);
        for (size_t tap = 0; tap < model->tap_count; tap++)
            for (size_t half = 0; half < 2; half++)
                put_varint(out, zigzag((uint32_t)set->taps[tap][half]));
    }
}

bool h5press_model_read(struct reader *in, const struct layout *layout, struct model *model)
{
    uint32_t flags = get_varint_up_to(in, KNOWN_FLAGS);
    *model = (struct model){.predicted = flags & FLAG_PREDICTED,
                            .has_exceptions = flags & FLAG_EXCEPTIONS};
    get_taps(in, layout, model->neighbours, NEIGHBOURS);
    model->error_shift = get_varint_up_to(in, MAX_SHIFT);
    model->error_gain = get_varint_up_to(in, MAX_ERROR_GAIN);
    if (model->predicted) {
        model->difference_shift = get_varint_up_to(in, MAX_SHIFT);
        model->weight_shift = get_varint_up_to(in, MAX_SHIFT);
        model->tap_count = get_varint_up_to(in, MAX_TAPS);
        get_taps(in, layout, model->taps, model->tap_count);
    }
    model->set_count = get_varint_up_to(in, MAX_WEIGHT_SETS - 1) + 1;
    for (struct weight_set *set = model->sets; set < model->sets + model->set_count; set++) {
        if (set != model->sets)
            set->first_line = set[-1].first_line + get_varint_up_to(in, MAX_LAYOUT_FIELD);
        for (size_t neighbour = 0; neighbour < NEIGHBOURS; neighbour++)
            for (size_t half = 0; half < 2; half++)
                set->activity[neighbour][half] = (uint8_t)get_le(in, 1);
        for (size_t tap = 0; tap < model->tap_count; tap++)
            for (size_t half = 0; half < 2; half++)
                set->taps[tap][half] = (int16_t)unzigzag(get_varint_up_to(in, UINT16_MAX));
    }
    return !in->failed;
}

size_t h5press_model_reach(const struct model *model, const struct layout *layout)
{
    uint64_t reach = 0;
    for (size_t i = 0; i < NEIGHBOURS; i++)
        reach = max_u64(reach, tap_reach(layout, model->neighbours[i]));
    for (size_t i = 0; i < model->tap_count; i++)
        reach = max_u64(reach, tap_reach(layout, model->taps[i]));
    return (size_t)reach;
}
