/* METHOD_MEMBERS, decoding. A member cannot have members, so nothing here goes deeper than one. */
#include "filters/predict/members/columns.h"
#include "filters/predict/members/members.h"

/* A walk through the members of a payload. */
struct listing {
    struct reader in;
    struct table table;
    size_t offset; /* of the next member in its record */
};

struct member {
    enum member_form form;
    size_t offset;
    size_t width;
    struct header header;
    struct reader payload;
};

static bool damaged(struct h5press_error *error, const char *why)
{
    return h5press_fail(error, "damaged chunk: %s", why);
}

static bool open_listing(const struct header *header, struct reader payload,
                         struct listing *listing, struct h5press_error *error)
{
    uint64_t repeats = get_varint(&payload);
    if (header->element.kind != H5PRESS_OPAQUE || header->count == 0)
        return damaged(error, "invalid header");
    if (payload.failed || repeats == 0 || header->element.size % repeats != 0)
        return damaged(error, "its records do not make up an element");
    *listing = (struct listing){payload, table_of(header, (size_t)repeats), 0};
    return true;
}

static bool has_more(const struct listing *listing)
{
    return listing->offset < listing->table.record_size;
}

/* Whether the body is a column of whole values that fits the rest of the record. */
static bool is_column(const struct listing *listing, const struct member *member)
{
    const struct header *header = &member->header;
    const struct h5press_element *element = &header->element;
    if (element->shuffled || header->foreign_size || tail_bytes(header) != 0)
        return false;
    if (member->form == MEMBER_FOLDED_HALF &&
        (element->kind != H5PRESS_SIGNED || element->size != H5PRESS_HALF_SIZE))
        return false;
    return header->count > 0 && header->count % listing->table.records == 0 &&
           member->width <= listing->table.record_size - listing->offset;
}

static bool next_member(struct listing *listing, struct member *member, struct h5press_error *error)
{
    uint64_t form = get_le(&listing->in, 1);
    member->payload = get_section(&listing->in, get_varint(&listing->in));
    const uint8_t *body = member->payload.at;
    if (listing->in.failed || bytes_left(&member->payload) <= METHOD_AT)
        return damaged(error, "a member is cut short");
    if (form >= MEMBER_FORMS)
        return h5press_fail_because(
            H5PRESS_CAUSE_NEWER_FORMAT, error,
            "the chunk uses unknown member form %u; upgrade h5press to read it", (unsigned)form);
    if (body[VERSION_AT] != FORMAT_VERSION || body[METHOD_AT] == METHOD_MEMBERS)
        return damaged(error, "a member has an invalid header");
    member->form = (enum member_form)form;
    if (!h5press_body_open(&member->payload, &member->header, error))
        return false;
    member->offset = listing->offset;
    member->width = member->header.bytes / listing->table.records;
    if (!is_column(listing, member))
        return damaged(error, "its members do not make up a record");
    listing->offset += member->width;
    return true;
}

bool h5press_members_check(const struct header *header, struct reader payload,
                           struct h5press_error *error)
{
    struct listing listing;
    struct member member;
    if (!open_listing(header, payload, &listing, error))
        return false;
    while (has_more(&listing))
        if (!next_member(&listing, &member, error))
            return false;
    return bytes_left(&listing.in) == tail_bytes(header) || damaged(error, "wrong length");
}

static bool decode_batch(const struct h5press_call *call, struct listing *listing, uint8_t *columns,
                         uint8_t *out)
{
    struct batch batch = {.offset = listing->offset};
    while (has_more(listing) && batch.count < MAX_BATCH) {
        struct member member;
        if (!next_member(listing, &member, call->error))
            return false;
        uint8_t *column = columns + member.offset * listing->table.records;
        if (!h5press_body_decode(call, &member.header, &member.payload, column))
            return false;
        if (member.form == MEMBER_FOLDED_HALF)
            h5press_fold_halves(column, member.header.bytes, member.header.element.big_endian);
        batch.widths[batch.count++] = member.width;
    }
    h5press_join_columns(&listing->table, &batch, columns, out);
    return true;
}

bool h5press_members_decode(const struct h5press_call *call, const struct header *header,
                            struct reader *in, uint8_t *out)
{
    struct listing listing;
    if (!open_listing(header, *in, &listing, call->error))
        return false;
    uint8_t *columns =
        h5press_scratch(call->workspace, H5PRESS_AREA_COLUMNS, header->bytes, call->error);
    if (!columns)
        return false;
    while (has_more(&listing))
        if (!decode_batch(call, &listing, columns, out))
            return false;
    return h5press_tail_read(&listing.in, header, out, call->error);
}

bool h5press_members_peek(const struct header *header, struct reader payload,
                          struct h5press_members *members, struct h5press_error *error)
{
    struct listing listing;
    struct member member;
    *members = (struct h5press_members){0};
    if (!open_listing(header, payload, &listing, error))
        return false;
    while (has_more(&listing)) {
        if (!next_member(&listing, &member, error))
            return false;
        const struct h5press_element *element = &member.header.element;
        struct h5press_run run = {
            .kind = member.form == MEMBER_FOLDED_HALF ? H5PRESS_FLOAT : element->kind,
            .big_endian = element->big_endian,
            .size = (uint32_t)element->size,
            .count = 1,
        };
        h5press_run_repeat(&run, member.width / element->size);
        h5press_members_add(members, member.offset, run);
    }
    h5press_members_finish(members, header->element.size, listing.table.repeats);
    return true;
}
