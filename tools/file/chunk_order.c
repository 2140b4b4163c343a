/*
 * HDF5 has no call for the address of an index, and before 1.14 it takes quadratic time to give
 * those of the chunks. So this follows the file's bytes, by the HDF5 File Format Specification:
 * from an object's header to its layout message, and on through the index. It stops as soon as it
 * knows of an index behind a chunk, which in most files is at once.
 */
#include "tools/file/chunk_order.h"

#include "tools/file/classic/classic.h"
#include "tools/file/file_format.h"

#include <sys/stat.h>

enum { SIGNATURE = 4, CHECKSUM = 4, VERSION_AND_KIND = 2, MAX_DEPTH = 32, MAX_SHIFT = 62 };

struct reader {
    FILE *bytes;
    uint64_t base; /* where address 0 is */
    size_t address_size;
    size_t length_size;
    uint64_t at;
    uint64_t buffer_start;
    size_t buffered;
    uint8_t buffer[4 * KIB];
    uint64_t numbers_left; /* ends the circles of a damaged file */
    bool is_damaged;
    uint64_t last_index;
    uint64_t first_chunk;
};

static bool goes_on(const struct reader *reader)
{
    return !reader->is_damaged && reader->last_index < reader->first_chunk;
}

static bool require(struct reader *reader, bool condition)
{
    reader->is_damaged |= !condition;
    return goes_on(reader);
}

static uint8_t take_byte(struct reader *reader)
{
    if (reader->at - reader->buffer_start >= reader->buffered) {
        reader->buffer_start = reader->at;
        reader->buffered = fseeko(reader->bytes, (off_t)(reader->base + reader->at), SEEK_SET) == 0
                               ? fread(reader->buffer, 1, sizeof reader->buffer, reader->bytes)
                               : 0;
    }
    require(reader, reader->buffered > 0);
    return reader->buffered ? reader->buffer[reader->at++ - reader->buffer_start] : 0;
}

/* The next number. All are little-endian. */
static uint64_t take(struct reader *reader, size_t size)
{
    uint64_t number = 0;
    require(reader, reader->numbers_left-- > 0);
    for (size_t i = 0; i < size && !reader->is_damaged; i++) {
        uint64_t byte = take_byte(reader);
        number |= i < sizeof number ? byte << 8 * i : 0;
    }
    return number;
}

static haddr_t take_address(struct reader *reader)
{
    uint64_t undefined = UINT64_MAX >> 8 * (8 - min_u64(reader->address_size, 8));
    uint64_t address = take(reader, reader->address_size);
    return address == undefined || reader->is_damaged ? HADDR_UNDEF : address;
}

static bool take_signature(struct reader *reader, const char *signature)
{
    bool matches = true;
    for (int i = 0; i < SIGNATURE; i++)
        matches &= take_byte(reader) == (uint8_t)signature[i];
    return matches;
}

/* Notes a part of an index, if there is one, and moves past its signature. */
static bool enter(struct reader *reader, haddr_t address, const char *signature)
{
    if (address == HADDR_UNDEF)
        return false;
    reader->at = address;
    reader->last_index = max_u64(reader->last_index, address);
    return require(reader, take_signature(reader, signature));
}

/* Each entry starts with the address of its chunk. */
static void take_entries(struct reader *reader, uint64_t count, uint64_t entry_size)
{
    for (uint64_t i = 0; i < count && goes_on(reader); i++) {
        uint64_t next = reader->at + entry_size;
        reader->first_chunk = min_u64(reader->first_chunk, take_address(reader));
        reader->at = next;
    }
}

static void walk_btree1(struct reader *reader, haddr_t address, uint64_t key_size, int depth)
{
    if (!enter(reader, address, "TREE") || !require(reader, depth < MAX_DEPTH))
        return;
    reader->at += 1; /* its type */
    bool is_leaf = take(reader, 1) == 0;
    uint64_t count = take(reader, 2);
    reader->at += 2 * reader->address_size + key_size; /* its siblings, and the first key */
    uint64_t first = reader->at;
    uint64_t stride = reader->address_size + key_size;
    if (is_leaf)
        take_entries(reader, count, stride);
    for (uint64_t i = 0; !is_leaf && i < count && goes_on(reader); i++) {
        reader->at = first + i * stride;
        walk_btree1(reader, take_address(reader), key_size, depth + 1);
    }
}

struct btree2 {
    uint64_t record_size;
    size_t count_size;             /* of a child's count of its own records */
    size_t total_sizes[MAX_DEPTH]; /* of its count of all below it, by the child's height */
};

static void walk_btree2_node(struct reader *reader, const struct btree2 *tree, haddr_t address,
                             uint64_t count, uint64_t height)
{
    if (!enter(reader, address, height ? "BTIN" : "BTLF"))
        return;
    reader->at += VERSION_AND_KIND;
    take_entries(reader, count, tree->record_size);
    for (uint64_t i = 0; height > 0 && i <= count && goes_on(reader); i++) {
        haddr_t child = take_address(reader);
        uint64_t child_count = take(reader, tree->count_size);
        uint64_t next = reader->at + tree->total_sizes[height - 1];
        walk_btree2_node(reader, tree, child, child_count, height - 1);
        reader->at = next;
    }
}

static size_t bytes_to_hold(uint64_t number)
{
    return divide_up(bit_length(number), 8);
}

static void walk_btree2(struct reader *reader, haddr_t address)
{
    if (!enter(reader, address, "BTHD"))
        return;
    reader->at += VERSION_AND_KIND;
    uint64_t room = take(reader, 4) - (SIGNATURE + VERSION_AND_KIND + CHECKSUM);
    struct btree2 tree = {.record_size = take(reader, 2)};
    uint64_t height = take(reader, 2);
    if (!require(reader, tree.record_size > 0 && height < MAX_DEPTH))
        return;
    /* A count is as wide as the most that it could be. */
    uint64_t most = room / tree.record_size;
    tree.count_size = bytes_to_hold(most);
    for (uint64_t level = 1; level < height; level++) {
        uint64_t pointer = reader->address_size + tree.count_size + tree.total_sizes[level - 1];
        uint64_t records = (room - pointer) / (tree.record_size + pointer);
        most = (records + 1) * most + records;
        tree.total_sizes[level] = bytes_to_hold(most);
    }
    reader->at += 2; /* when nodes split and merge */
    haddr_t root = take_address(reader);
    walk_btree2_node(reader, &tree, root, take(reader, 2), height);
}

struct array {
    uint64_t entry_size;
    uint64_t page_entries;
    uint64_t prefix; /* between a block's signature and its contents */
};

static uint64_t take_power_of_two(struct reader *reader)
{
    return UINT64_C(1) << min_u64(take(reader, 1), MAX_SHIFT);
}

/* A large block is cut into pages. This is 0 for any other. */
static uint64_t count_pages(const struct array *array, uint64_t entries)
{
    return entries > array->page_entries ? divide_up(entries, array->page_entries) : 0;
}

/* The bitmap, from `first_bit` on, tells which pages have been written. */
static void take_block(struct reader *reader, const struct array *array, uint64_t entries,
                       uint64_t bitmap, uint64_t first_bit)
{
    uint64_t pages = count_pages(array, entries);
    uint64_t start = reader->at + CHECKSUM;
    if (pages == 0)
        take_entries(reader, entries, array->entry_size);
    for (uint64_t page = 0; page < pages && goes_on(reader); page++) {
        uint64_t bit = first_bit + page;
        uint64_t before = page * array->page_entries;
        reader->at = bitmap + bit / 8;
        bool is_written = take(reader, 1) >> (7 - bit % 8) & 1;
        reader->at = start + before * array->entry_size + page * CHECKSUM;
        if (is_written)
            take_entries(reader, min_u64(array->page_entries, entries - before), array->entry_size);
    }
}

static void walk_fixed_array(struct reader *reader, haddr_t address)
{
    if (!enter(reader, address, "FAHD"))
        return;
    reader->at += VERSION_AND_KIND;
    struct array array = {take(reader, 1), .prefix = VERSION_AND_KIND + reader->address_size};
    array.page_entries = take_power_of_two(reader);
    uint64_t entries = take(reader, reader->length_size);
    if (!enter(reader, take_address(reader), "FADB"))
        return;
    uint64_t bitmap = reader->at + array.prefix;
    reader->at = bitmap + divide_up(count_pages(&array, entries), 8);
    take_block(reader, &array, entries, bitmap, 0);
}

/* Follows a list of the addresses of data blocks. */
static void walk_data_blocks(struct reader *reader, const struct array *array, uint64_t blocks,
                             uint64_t entries, uint64_t bitmap)
{
    for (uint64_t i = 0; i < blocks && goes_on(reader); i++) {
        uint64_t next = reader->at + reader->address_size;
        if (enter(reader, take_address(reader), "EADB")) {
            reader->at += array->prefix;
            take_block(reader, array, entries, bitmap, i * count_pages(array, entries));
        }
        reader->at = next;
    }
}

/*
 * Its data blocks come in rows, which by turns double the size and the number of their blocks. The
 * index block lists those of the first rows itself. Each later row has a secondary block for that.
 */
static void walk_extensible_array(struct reader *reader, haddr_t address)
{
    enum { STATISTICS = 6 };
    if (!enter(reader, address, "EAHD"))
        return;
    reader->at += VERSION_AND_KIND;
    struct array array = {.entry_size = take(reader, 1)};
    uint64_t most_bits = min_u64(take(reader, 1), MAX_SHIFT);
    uint64_t own_entries = take(reader, 1);
    uint64_t least_entries = take(reader, 1);
    uint64_t least_blocks = take(reader, 1); /* in a row that has a secondary block */
    array.page_entries = take_power_of_two(reader);
    array.prefix = VERSION_AND_KIND + reader->address_size + divide_up(most_bits, 8);
    reader->at += STATISTICS * reader->length_size;
    if (!enter(reader, take_address(reader), "EAIB"))
        return;
    reader->at += VERSION_AND_KIND + reader->address_size;
    take_entries(reader, own_entries, array.entry_size);
    for (uint64_t row = 0; row + bit_length(least_entries) < most_bits + 2 && goes_on(reader);
         row++) {
        uint64_t blocks = UINT64_C(1) << row / 2;
        uint64_t entries = least_entries << (row + 1) / 2;
        if (blocks < least_blocks) {
            walk_data_blocks(reader, &array, blocks, entries, 0);
            continue;
        }
        uint64_t next = reader->at + reader->address_size;
        if (enter(reader, take_address(reader), "EASB")) {
            uint64_t bitmap = reader->at + array.prefix;
            reader->at = bitmap + blocks * divide_up(count_pages(&array, entries), 8);
            walk_data_blocks(reader, &array, blocks, entries, bitmap);
        }
        reader->at = next;
    }
}

/* The layout message of the 1.10 format, after its class. */
static void walk_newer_layout(struct reader *reader)
{
    enum { IS_FILTERED_SINGLE = 2, FILTER_MASK = 4 };
    enum { FIXED_PARAMETERS = 1, EXTENSIBLE_PARAMETERS = 5, BTREE2_PARAMETERS = 6 };
    uint64_t flags = take(reader, 1);
    uint64_t axes = take(reader, 1);
    uint64_t extent_size = take(reader, 1);
    reader->at += axes * extent_size;
    uint64_t index = take(reader, 1);
    if (index == H5D_CHUNK_IDX_FARRAY) {
        reader->at += FIXED_PARAMETERS;
        walk_fixed_array(reader, take_address(reader));
    } else if (index == H5D_CHUNK_IDX_EARRAY) {
        reader->at += EXTENSIBLE_PARAMETERS;
        walk_extensible_array(reader, take_address(reader));
    } else if (index == H5D_CHUNK_IDX_BT2) {
        reader->at += BTREE2_PARAMETERS;
        walk_btree2(reader, take_address(reader));
    } else if (require(reader, index == H5D_CHUNK_IDX_SINGLE || index == H5D_CHUNK_IDX_NONE)) {
        reader->at += flags & IS_FILTERED_SINGLE ? reader->length_size + FILTER_MASK : 0;
        take_entries(reader, 1, 0);
    }
}

static void walk_layout(struct reader *reader)
{
    enum { RESERVED = 5, SIZE_AND_MASK = 8, OFFSET = 8 };
    uint64_t version = take(reader, 1);
    uint64_t axes = version < 3 ? take(reader, 1) : 0;
    if (take(reader, 1) != H5D_CHUNKED)
        return;
    if (version > 3) {
        walk_newer_layout(reader);
        return;
    }
    if (version == 3)
        axes = take(reader, 1);
    else
        reader->at += RESERVED;
    walk_btree1(reader, take_address(reader), SIZE_AND_MASK + OFFSET * axes, 0);
}

struct header_block {
    uint64_t start;
    uint64_t size;
};

static void walk_dataset(struct reader *reader, haddr_t address)
{
    enum { LAYOUT = 0x08, CONTINUATION = 0x10 };
    enum { WIDTH_OF_SIZE = 0x03, HAS_ORDER = 0x04, HAS_LIMITS = 0x10, HAS_TIMES = 0x20 };
    enum { OLD_SIZE_AT = 8, OLD_PREFIX = 16, TIMES = 16, LIMITS = 4 };
    SCOPED struct header_block *blocks = NULL;
    size_t count = 0;
    h5press_make_room(&blocks, count++, sizeof *blocks);
    size_t message_prefix = 8;
    reader->at = address;
    bool is_old = !take_signature(reader, "OHDR");
    if (is_old) {
        reader->at = address + OLD_SIZE_AT;
        blocks[0] = (struct header_block){address + OLD_PREFIX, take(reader, 4)};
    } else {
        reader->at += 1; /* its version */
        uint64_t flags = take(reader, 1);
        reader->at += (flags & HAS_TIMES ? TIMES : 0U) + (flags & HAS_LIMITS ? LIMITS : 0U);
        blocks[0].size = take(reader, (size_t)1 << (flags & WIDTH_OF_SIZE));
        blocks[0].start = reader->at;
        message_prefix = flags & HAS_ORDER ? 6 : 4;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t end = blocks[i].start + blocks[i].size;
        for (uint64_t next = blocks[i].start; next + message_prefix <= end && goes_on(reader);) {
            reader->at = next;
            uint64_t type = take(reader, is_old ? 2 : 1);
            uint64_t size = take(reader, 2);
            reader->at = next + message_prefix;
            next = reader->at + size;
            if (type == LAYOUT) {
                walk_layout(reader);
                return;
            }
            if (type != CONTINUATION)
                continue;
            h5press_make_room(&blocks, count, sizeof *blocks);
            blocks[count].start = take_address(reader) + (is_old ? 0U : SIGNATURE);
            blocks[count++].size =
                take(reader, reader->length_size) - (is_old ? 0U : SIGNATURE + CHECKSUM);
        }
    }
}

enum h5press_chunk_order h5press_chunk_order_of(const struct h5press_inventory *inventory)
{
    if (h5press_classic_behind(inventory->file))
        return H5PRESS_NO_CHUNKS;
    struct reader reader = {.bytes = h5press_open_bytes(inventory->file),
                            .base = h5press_user_block_of(inventory->file),
                            .first_chunk = HADDR_UNDEF};
    if (!reader.bytes)
        return H5PRESS_METADATA_AMONG_CHUNKS;
    SCOPED_ID fcpl = H5Fget_create_plist(inventory->file);
    struct stat status = {0};
    require(&reader, H5Pget_sizes(fcpl, &reader.address_size, &reader.length_size) >= 0 &&
                         fstat(fileno(reader.bytes), &status) == 0);
    reader.numbers_left = (uint64_t)status.st_size;
    for (size_t i = 0; i < inventory->count && goes_on(&reader); i++)
        if (inventory->objects[i].type == H5O_TYPE_DATASET)
            walk_dataset(&reader, inventory->objects[i].address);
    fclose(reader.bytes);
    if (!goes_on(&reader))
        return H5PRESS_METADATA_AMONG_CHUNKS;
    return reader.first_chunk == HADDR_UNDEF ? H5PRESS_NO_CHUNKS : H5PRESS_METADATA_FIRST;
}
