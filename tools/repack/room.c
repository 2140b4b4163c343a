/*
 * Room that stays unused is lost, so the estimates follow the sizes in HDF5's format closely. They
 * need not be safe: the output is checked, and written again if they were short.
 */
#include "tools/repack/room.h"

#include "tools/file/file_format.h"
#include "tools/file/tiles.h"

enum { ADDRESS = 8, OFFSET = 8, FILTER_MASK = 4 };
enum { LEAST_PLACEHOLDER = 96, PLACEHOLDERS_IN_PAGE = 16, LARGEST_PLACEHOLDER = 16 * KIB };

/* An index, as so many blocks of one size and some bytes in smaller ones. */
struct index_size {
    uint64_t blocks;
    uint64_t block_bytes;
    uint64_t other_bytes;
};

static struct index_size btree1_size(const struct h5press_dataset_plan *plan, uint64_t chunks)
{
    /* A node that splits keeps nine tenths if chunks come in order. New shapes may not come so. */
    enum { ENTRIES = H5PRESS_BTREE1_ENTRIES, IN_ORDER = ENTRIES * 9 / 10, CHEAP_CHUNK = 64 * KIB };
    uint64_t kept =
        plan->changes_chunks && plan->chunk_bytes >= CHEAP_CHUNK ? ENTRIES / 2 : IN_ORDER;
    uint64_t nodes = 1;
    for (uint64_t entries = chunks; entries > ENTRIES; nodes += entries)
        entries = 1 + divide_up(entries - ENTRIES, kept);
    return (struct index_size){nodes, h5press_btree1_node_bytes(plan->whole.rank), 0};
}

static struct index_size btree2_size(uint64_t chunks, uint64_t record)
{
    enum { HEADER = 38, NODE = 2048, NODE_PREFIX = 10 };
    uint64_t most = (NODE - NODE_PREFIX) / record;
    return (struct index_size){chunks <= most ? 1 : 1 + divide_up(chunks, most * 9 / 10), NODE,
                               HEADER};
}

static struct index_size fixed_array_size(uint64_t places, uint64_t entry)
{
    enum { HEADER = 28, BLOCK_PREFIX = 19, PAGE_ENTRIES = 1024, PAGE_COST = 5 };
    uint64_t pages = divide_up(places, PAGE_ENTRIES);
    return (struct index_size){1, BLOCK_PREFIX + places * entry + pages * PAGE_COST, HEADER};
}

/* Its blocks come in rows, which by turns double the size and the number of their blocks. */
static struct index_size extensible_array_size(uint64_t chunks, uint64_t entry)
{
    enum { HEADER_AND_INDEX_BLOCK = 338, OWN_ENTRIES = 4, LEAST_ENTRIES = 16, BLOCK_PREFIX = 22 };
    enum { ENTRIES_PER_SPARE_BYTE = 64 }; /* for the checksums and bitmaps of large blocks */
    uint64_t largest = HEADER_AND_INDEX_BLOCK + OWN_ENTRIES * entry;
    uint64_t all = largest + chunks / ENTRIES_PER_SPARE_BYTE;
    for (uint64_t row = 0, held = OWN_ENTRIES; held < chunks; row++) {
        uint64_t entries = (uint64_t)LEAST_ENTRIES << (row + 1) / 2;
        uint64_t places = UINT64_C(1) << row / 2;
        uint64_t blocks = min_u64(places, divide_up(chunks - held, entries));
        uint64_t block_bytes = BLOCK_PREFIX + entries * entry;
        all += BLOCK_PREFIX + places * ADDRESS + blocks * block_bytes;
        largest = max_u64(largest, block_bytes);
        held += blocks * entries;
    }
    return (struct index_size){1, largest, all - largest};
}

/* The 1.10 format chooses by the number of unlimited axes. */
static struct index_size newer_index_size(const struct h5press_dataset *source,
                                          const struct h5press_dataset_plan *plan, uint64_t chunks)
{
    uint64_t size_bytes =
        H5_VERSION_GE(2, 0, 0) ? 8 : 1 + divide_up(bit_length(plan->chunk_bytes), 8);
    bool is_filtered = h5press_plan_encodes(plan) || plan->fletcher32;
    uint64_t entry = ADDRESS + (is_filtered ? size_bytes + FILTER_MASK : 0);
    struct h5press_box largest = source->whole;
    int unlimited = 0;
    for (int axis = 0; axis < largest.rank; axis++) {
        largest.count[axis] = source->max_shape[axis];
        unlimited += source->max_shape[axis] == H5S_UNLIMITED;
    }
    if (unlimited > 1)
        return btree2_size(chunks, entry + OFFSET * (uint64_t)largest.rank);
    if (unlimited == 1)
        return extensible_array_size(chunks, entry);
    if (h5press_volume(largest.rank, plan->chunk) == source->elements &&
        h5press_count_tiles(&largest, plan->chunk) == 1)
        return (struct index_size){0};
    return fixed_array_size(h5press_count_tiles(&largest, plan->chunk), entry);
}

struct metadata_sum {
    uint64_t indexes;
    uint64_t others;
};

static struct metadata_sum sum_metadata(const struct h5press_inventory *inventory)
{
    struct metadata_sum sum = {0};
    for (size_t i = 0; i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        struct h5press_metadata metadata = h5press_metadata_of(inventory->file, object->path);
        uint64_t index = object->type == H5O_TYPE_DATASET ? metadata.index_bytes : 0;
        sum.indexes += index;
        sum.others += metadata.bytes - index;
    }
    return sum;
}

/* Pages also hold the superblock, and some space in them fits nothing. */
static uint64_t room_for(struct metadata_sum sum, uint64_t page_size)
{
    enum { SPARE_DIVISOR = 8 };
    uint64_t all = sum.indexes + sum.others;
    return page_size ? all + all / SPARE_DIVISOR + KIB : sum.indexes + LEAST_PLACEHOLDER;
}

bool h5press_estimate_room(const struct h5press_copy *copy, uint64_t page_size,
                           struct h5press_room *room, struct h5press_error *error)
{
    const struct h5press_inventory *from = copy->from;
    bool is_newer = h5press_has_v110_format(from->file);
    uint64_t indexes = 0;
    *room = (struct h5press_room){0};
    for (size_t i = 0; i < from->count; i++) {
        const struct h5press_dataset_plan *plan = &copy->plans[i];
        if (!plan->chunked || plan->bytes == 0)
            continue;
        SCOPED_DATASET source = {0};
        SCOPED_TILES tiles = {.whole = &source.whole, .shape = plan->chunk};
        if (!h5press_dataset_open_listed(from, i, copy->resources, &source, error) ||
            !h5press_mark_written(&source, &tiles, error))
            return h5press_blame(&from->objects[i], error);
        uint64_t chunks = h5press_tiles_size(&tiles);
        if (chunks == 0)
            continue;
        struct index_size size =
            is_newer ? newer_index_size(&source, plan, chunks) : btree1_size(plan, chunks);
        if (page_size && size.block_bytes >= page_size)
            room->outgrows_pages = true;
        else if (page_size && size.blocks > 1) /* no block straddles two pages */
            indexes += size.blocks * (page_size / (page_size / size.block_bytes));
        else
            indexes += size.blocks * size.block_bytes;
        indexes += size.other_bytes;
    }
    if (indexes > 0)
        room->bytes = room_for(
            (struct metadata_sum){indexes, page_size ? sum_metadata(from).others : 0}, page_size);
    return true;
}

uint64_t h5press_more_room(const struct h5press_inventory *written, uint64_t page_size,
                           uint64_t tried)
{
    enum { SPARE_DIVISOR = 64 }; /* HDF5 understates a large extensible array a little */
    uint64_t measured = room_for(sum_metadata(written), page_size);
    measured += measured / SPARE_DIVISOR;
    return measured > tried + page_size ? measured : tried + tried / 2 + page_size;
}

void h5press_release_placeholders(struct h5press_placeholders *placeholders)
{
    for (size_t i = 0; i < placeholders->count; i++)
        h5press_release_id(&placeholders->at[i]);
    free(placeholders->at);
    *placeholders = (struct h5press_placeholders){0};
}

/* For a group whose header has about that size, as it expects one link with a name that long. */
static hid_t placeholder_properties(uint64_t bytes)
{
    hid_t gcpl = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(gcpl, false);
    H5Pset_link_creation_order(gcpl, H5P_CRT_ORDER_TRACKED); /* rules out a symbol table */
    H5Pset_est_link_info(gcpl, bytes > LEAST_PLACEHOLDER,
                         (unsigned)(bytes - min_u64(bytes, LEAST_PLACEHOLDER)));
    return gcpl;
}

/*
 * HDF5 adds a block or a page for metadata when those that it has are full, and gives one back
 * only when it is empty. So this fills them, and keeps just the placeholders that began a new one.
 */
bool h5press_take_room(hid_t file, uint64_t bytes, uint64_t page_size,
                       struct h5press_placeholders *kept, struct h5press_error *error)
{
    static const char what[] = "cannot make room for the metadata";
    SCOPED_ID gcpl =
        placeholder_properties(min_u64(page_size / PLACEHOLDERS_IN_PAGE, LARGEST_PLACEHOLDER));
    struct h5press_placeholders fillers = {0};
    hsize_t size = 0;
    bool ok = h5press_ok(H5Fget_filesize(file, &size), what, error);
    uint64_t wanted = size + (page_size ? bytes - min_u64(bytes, page_size) : 1);
    while (ok && size < wanted) {
        hsize_t before = size;
        hid_t group = H5Gcreate_anon(file, gcpl, H5P_DEFAULT);
        ok =
            h5press_ok(group, what, error) && h5press_ok(H5Fget_filesize(file, &size), what, error);
        struct h5press_placeholders *list = size > before ? kept : &fillers;
        h5press_make_room(&list->at, list->count, sizeof *list->at);
        list->at[list->count++] = group;
    }
    h5press_release_placeholders(&fillers);
    return ok;
}
