#include "tools/repack/copy_steps.h"

#include "lib/io/stored_chunk.h"
#include "tools/file/attributes.h"
#include "tools/stream/rounding.h"

struct copier {
    const struct h5press_copy *copy;
    const struct h5press_dataset_plan *plan;
    const struct h5press_dataset *source;
    const struct h5press_dataset *target;
    const struct h5press_type_tree *tree;
    const struct h5press_variable *variable; /* if it rounds */
    struct h5press_ends ends;                /* of what it has rounded, if attributes state them */
};

static bool copy_batch(void *context, const struct h5press_batch *batch,
                       struct h5press_error *error)
{
    struct copier *copier = context;
    size_t count = h5press_volume(batch->box.rank, batch->box.count);
    const struct h5press_copy *copy = copier->copy;
    struct h5press_translation translation = {
        .from = copy->from, .to = copy->to, .lost = copy->lost_references};
    if (copier->variable &&
        !h5press_round_batch(copier->variable, copier->plan->rounding, copier->plan->chunk,
                             &batch->box, batch->values, error))
        return false;
    if (copier->variable && copier->variable->states_extremes)
        h5press_add_data_to_ends(copier->variable, batch->values,
                                 count * copier->source->element_size, &copier->ends);
    return h5press_translate_references(copier->tree, batch->values, count, &translation, error) &&
           h5press_write_batch(copier->target, copier->plan->chunk, batch, error);
}

static bool copy_stored_chunks(const struct copier *copier, const struct h5press_tiles *chunks,
                               struct h5press_error *error)
{
    hid_t source = copier->source->id;
    uint64_t count = h5press_tiles_size(chunks);
    for (uint64_t i = 0; i < count; i++) {
        struct h5press_box chunk = h5press_tiles_at(chunks, i);
        struct h5press_buffer stored = {0};
        uint32_t mask = 0;
        bool ok = h5press_read_stored_chunk(h5press_linked_host(), source, chunk.start, 0, &stored,
                                            &mask, error) &&
                  h5press_ok(H5Dwrite_chunk(copier->target->id, H5P_DEFAULT, mask, chunk.start,
                                            stored.size, stored.data),
                             "cannot write", error);
        free(stored.data);
        if (!ok)
            return false;
        h5press_advance(copier->copy->resources, h5press_shape_bytes(copier->source, chunk.count));
    }
    return true;
}

/* Only the rounded values show what attributes such as actual_range must now say. */
static bool restate_extremes(const struct copier *copier, struct h5press_error *error)
{
    hid_t target = copier->target->id;
    SCOPED_TEXTS names = {0};
    bool ordered = false;
    bool ok = h5press_list_attributes(target, &names, &ordered, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        if (h5press_attribute_states(names.at[i]) != H5PRESS_STATES_EXTREMES)
            continue;
        SCOPED_NUMBERS extremes = h5press_read_numbers(target, names.at[i]);
        for (size_t j = 0; j < extremes.count; j++)
            extremes.at[j] = h5press_restate_extreme(copier->variable, copier->plan->rounding,
                                                     &copier->ends, extremes.at[j]);
        SCOPED_ID attribute = H5Aopen(target, names.at[i], H5P_DEFAULT);
        ok = extremes.count == 0 || h5press_ok(H5Awrite(attribute, H5T_NATIVE_DOUBLE, extremes.at),
                                               "cannot write its range", error);
    }
    return ok;
}

bool h5press_copy_values(const struct h5press_copy *copy, const struct h5press_twins *twins,
                         struct h5press_error *error)
{
    const struct h5press_dataset_plan *plan = &copy->plans[twins->index];
    const struct h5press_dataset *source = &twins->source;
    SCOPED_TILES tiles = {.whole = &source->whole, .shape = plan->chunk};
    SCOPED_TREE tree = h5press_type_tree(source->type, error);
    if (!tree || !h5press_mark_written(source, &tiles, error))
        return false;
    /* Writing needs only the type, the shape and the layout. Kept filters are read from the copy.
     */
    SCOPED_DATASET target = {.id = twins->target};
    H5Iinc_ref(target.id);
    if (plan->kept.any && !h5press_dataset_describe(&target, error))
        return false;
    struct h5press_dataset written = *source;
    written.id = target.id;
    written.layout = plan->chunked ? H5D_CHUNKED : source->layout;
    bool rounds = h5press_plan_rounds(plan) && !copy->already_planned;
    struct copier copier = {copy,     plan, source,
                            &written, tree, .variable = rounds ? &twins->variable : NULL};
    struct h5press_walk walk = {source, &tiles, false, copy_batch, &copier};
    bool is_unchanged =
        plan->kept.any && !h5press_plan_rounds(plan) && h5press_chunks_are_alike(source, &target);
    bool as_stored = (copy->already_planned || is_unchanged) && source->pipeline.count > 0 &&
                     !source->has_pointers;
    return (as_stored ? copy_stored_chunks(&copier, &tiles, error)
                      : h5press_walk(&walk, copy->resources, error)) &&
           (!rounds || !twins->variable.states_extremes || restate_extremes(&copier, error));
}
