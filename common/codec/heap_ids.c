/*
 * A heap id is the value's length, the address of a heap and an index in that heap, little-endian.
 * That of an absent value is all zeros. A heap counts its objects from 1 in 16 bits, so the index
 * reads as a subnormal float, which measured data does not have at every third or fourth place.
 *
 * Big-endian float32s with few mantissa bits do look like indexes. They are told by the rest: no
 * two values share an object, heaps do not overlap, and the address is one that a file can have.
 * Floats that still pass for heap ids only stay exact.
 */
#include "common/codec/heap_ids.h"

enum { LENGTH_BYTES = 4, INDEX_BYTES = 4, MAX_INDEX = UINT16_MAX, LEAST_HEAP_BYTES = 4096 };
enum { ADDRESS_BITS = 48, ADDRESS_BITS_IF_BIG_ENDIAN = 44 };

/* A file has one of these, by H5Pset_sizes(). */
static const size_t address_sizes[] = {8, 4, 2, 16};

/* Without a shuffle, there is one plane. */
struct planes {
    const uint8_t *data;
    size_t count;
    size_t length;
};

struct heap_id {
    uint64_t length;
    uint64_t address;
    uint64_t index;
};

/* From the bytes as they were before the shuffle, which leaves an incomplete element in place. */
static uint64_t number_at(const struct planes *planes, size_t start, size_t bytes)
{
    uint64_t number = 0;
    for (size_t i = start + bytes; i-- > start;) {
        size_t element = i / planes->count;
        size_t place = element < planes->length ? i % planes->count * planes->length + element : i;
        number = number << 8 | planes->data[place];
    }
    return number;
}

static struct heap_id id_at(const struct planes *planes, size_t start, size_t address_bytes)
{
    return (struct heap_id){number_at(planes, start, LENGTH_BYTES),
                            number_at(planes, start + LENGTH_BYTES, address_bytes),
                            number_at(planes, start + LENGTH_BYTES + address_bytes, INDEX_BYTES)};
}

static bool can_coexist(struct heap_id a, struct heap_id b)
{
    uint64_t distance = max_u64(a.address, b.address) - min_u64(a.address, b.address);
    return distance == 0 ? a.index != b.index : distance >= LEAST_HEAP_BYTES;
}

/* Goes round the chunk, from the id that holds the byte `first`. */
static bool are_heap_ids(const struct planes *planes, size_t size, size_t first,
                         size_t address_bytes, unsigned address_bits)
{
    size_t id_bytes = LENGTH_BYTES + address_bytes + INDEX_BYTES;
    if (size % id_bytes != 0)
        return false;
    struct heap_id last = {0};
    for (size_t done = 0; done < size; done += id_bytes) {
        struct heap_id id = id_at(planes, (first - first % id_bytes + done) % size, address_bytes);
        if (id.length == 0 && id.address == 0 && id.index == 0)
            continue;
        if (id.address == 0 || id.address >> address_bits || id.index == 0 || id.index > MAX_INDEX)
            return false;
        if (last.address != 0 && !can_coexist(last, id))
            return false;
        last = id;
    }
    return last.address != 0;
}

static size_t count_leading_zeros(const uint8_t *data, size_t size)
{
    static const uint8_t zeros[256];
    size_t count = 0;
    while (size - count >= sizeof zeros && memcmp(data + count, zeros, sizeof zeros) == 0)
        count += sizeof zeros;
    while (count < size && data[count] == 0)
        count++;
    return count;
}

bool h5press_holds_heap_ids(const struct h5press_element *element, const uint8_t *data, size_t size)
{
    size_t count = element->shuffled ? element->size : 1;
    struct planes planes = {data, count, size / count};
    /* Starting at a byte that is not zero, floats are told at once, however sparse they are. */
    size_t first = count_leading_zeros(data, size);
    if (first == size)
        return false;
    if (first < count * planes.length)
        first = first % planes.length * count + first / planes.length;
    unsigned address_bits = element->big_endian ? ADDRESS_BITS_IF_BIG_ENDIAN : ADDRESS_BITS;
    for (size_t i = 0; i < COUNT_OF(address_sizes); i++)
        if (are_heap_ids(&planes, size, first, address_sizes[i], address_bits))
            return true;
    return false;
}
