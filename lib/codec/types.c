#include "lib/codec/types.h"

_Static_assert(H5PRESS_MAX_MEMBER_RANK == H5PRESS_MEMBER_AXES, "the two headers must agree");

enum { COMPLEX_PARTS = 2 };

/* Returns false if no member can be like that. */
static bool run_of(const h5press_member *member, struct h5press_run *run)
{
    bool is_complex = member->type == H5PRESS_TYPE_COMPLEX;
    if ((unsigned)member->type > H5PRESS_TYPE_COMPLEX || member->size > H5PRESS_MAX_ELEMENT_SIZE)
        return false;
    if ((unsigned)member->rank > H5PRESS_MAX_MEMBER_RANK)
        return false;
    *run = (struct h5press_run){
        .kind = is_complex ? H5PRESS_FLOAT : (enum h5press_kind)member->type,
        .big_endian = member->big_endian,
        .count = is_complex ? COMPLEX_PARTS : 1,
    };
    run->size = (uint32_t)member->size / run->count;
    if (h5press_run_bytes(run) != member->size)
        return false;
    for (int axis = member->rank - 1; axis >= 0; axis--)
        h5press_run_repeat(run, member->shape[axis]);
    return h5press_run_is_valid(run);
}

static bool add_members(const h5press_array *array, struct h5press_members *members,
                        struct h5press_error *error)
{
    if (!array->members || array->member_count == 0)
        return h5press_fail(error, "an element of this type needs its members listed");
    size_t end = 0;
    for (size_t i = 0; i < array->member_count; i++) {
        const h5press_member *member = &array->members[i];
        struct h5press_run run;
        if (!run_of(member, &run))
            return h5press_fail(error, "member %zu has an invalid type, size or shape", i);
        if (member->offset < end)
            return h5press_fail(error,
                                "member %zu starts before the end of member %zu; list them "
                                "in the order of their offsets",
                                i, i - 1);
        size_t bytes = (size_t)h5press_run_bytes(&run);
        if (member->offset > array->element_size || bytes > array->element_size - member->offset)
            return h5press_fail(error, "member %zu ends past the element's %zu bytes", i,
                                array->element_size);
        end = member->offset + bytes;
        /* Those that the list has no room for are plain bytes. */
        if (run.kind != H5PRESS_OPAQUE)
            h5press_members_add(members, member->offset, run);
    }
    bool is_filled_by_one =
        array->member_count == 1 && array->members[0].offset == 0 && end == array->element_size;
    return array->type != H5PRESS_TYPE_ARRAY || is_filled_by_one ||
           h5press_fail(error, "an array element has one member, which fills it");
}

bool h5press_type_from_array(const h5press_array *array, struct h5press_chunk_form *form,
                             struct h5press_error *error)
{
    size_t size = array->element_size;
    if ((unsigned)array->type > H5PRESS_TYPE_ARRAY)
        return h5press_fail(error, "type %d is unknown", (int)array->type);
    bool lists_members = array->type >= H5PRESS_TYPE_COMPOUND;
    if (!lists_members && array->member_count > 0)
        return h5press_fail(error, "only a compound or an array element has members");
    h5press_member whole = {.type = lists_members ? H5PRESS_TYPE_BYTES : array->type,
                            .big_endian = array->big_endian,
                            .size = size};
    struct h5press_run run;
    if (!run_of(&whole, &run))
        return h5press_fail(error, "an element of this type cannot have %zu bytes", size);

    struct h5press_element number = {.kind = run.kind, .size = size, .big_endian = run.big_endian};
    if (run.kind != H5PRESS_OPAQUE && run.count == 1 && h5press_element_is_valid(&number)) {
        form->element = number;
        if (array->fill)
            h5press_element_set_fill(&form->element, array->fill);
        return true;
    }

    struct h5press_members *members = &form->members;
    form->element = (struct h5press_element){.size = size};
    if (!lists_members)
        h5press_members_add(members, 0, run);
    else if (!add_members(array, members, error))
        return false;
    h5press_members_finish(members, size, 1);
    if (array->type != H5PRESS_TYPE_COMPOUND)
        h5press_members_find_parts(members);
    if (array->fill)
        h5press_parts_set_fill(&members->parts, array->fill);
    return true;
}

/* Lists the numbers of every record, as far as there is room. Returns how many it listed. */
static size_t list_members(const struct h5press_members *members, h5press_member *listed)
{
    size_t count = 0;
    size_t offset = 0;
    for (size_t i = 0; i < members->repeats * members->count; i++) {
        const struct h5press_run *run = &members->runs[i % members->count];
        size_t width = (size_t)h5press_run_values(run) * run->size;
        for (size_t j = 0; j < run->count && run->kind != H5PRESS_OPAQUE; j++) {
            if (count == H5PRESS_LISTED_MEMBERS)
                return count;
            listed[count++] = (h5press_member){.type = (h5press_type)run->kind,
                                               .big_endian = run->big_endian,
                                               .size = run->size,
                                               .offset = offset + j * width,
                                               .rank = run->rank > 0,
                                               .shape = {run->rank > 0 ? width / run->size : 0}};
        }
        offset += width * run->count;
    }
    return count;
}

void h5press_type_to_array(const struct h5press_chunk_form *form, h5press_array *array,
                           h5press_member listed[H5PRESS_LISTED_MEMBERS])
{
    size_t count = list_members(&form->members, listed);
    array->element_size = form->element.size;
    if (count == 0) {
        array->type = (h5press_type)form->element.kind;
        array->big_endian = form->element.big_endian;
    } else if (listed[0].size == array->element_size) {
        array->type = listed[0].type; /* as for float16 */
        array->big_endian = listed[0].big_endian;
    } else {
        array->type = H5PRESS_TYPE_COMPOUND;
        array->members = listed;
        array->member_count = count;
    }
}
