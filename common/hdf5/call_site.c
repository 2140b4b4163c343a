/*
 * A call to another library goes through a slot, in which the loader has put the function's
 * address. The call instruction names the slot, or a stub that jumps through it. This file follows
 * that trail, and gives up at any instruction that is no part of one.
 */
#include "common/hdf5/call_site.h"

#include "common/os/os.h"
#include "common/util.h"

/* For comparing only. NULL if the address lies in no library. */
static const struct h5press_library *library_at(const void *address)
{
    struct h5press_library *library = h5press_os_library_at(address);
    if (library)
        h5press_os_library_close(library);
    return library;
}

/* Bytes that only look like a call can lead anywhere. */
static bool can_read(const uint8_t *at, size_t size)
{
    return library_at(at) && library_at(at + size - 1);
}

#if defined(__x86_64__)

enum { OFFSET_BYTES = 4, LONGEST_STUB = 16 };

struct opcode {
    const char *bytes;
    size_t operand_bytes;
};

static const struct opcode call_stub = {"\xE8", OFFSET_BYTES};
static const struct opcode call_slot = {"\xFF\x15", OFFSET_BYTES};
static const struct opcode jump_slot = {"\xFF\x25", OFFSET_BYTES};
/* What linkers may put before a stub's jump, in this order. */
static const struct opcode preludes[] = {
    {"\xF3\x0F\x1E\xFA", 0}, /* endbr64 */
    {"\x41\xBB", 4},         /* mov $index, %r11d */
    {"\xF2", 0},             /* bnd */
};

static size_t length_of(struct opcode opcode)
{
    return strlen(opcode.bytes) + opcode.operand_bytes;
}

static bool is_at(const uint8_t *at, struct opcode opcode)
{
    return memcmp(at, opcode.bytes, strlen(opcode.bytes)) == 0;
}

/* What the instruction that ends at `end` refers to. */
static const uint8_t *target_of(const uint8_t *end)
{
    return end + (int32_t)load_le(end - OFFSET_BYTES, OFFSET_BYTES);
}

static const uint8_t *slot_of_call(const uint8_t *end)
{
    if (!can_read(end - length_of(call_slot), length_of(call_slot)))
        return NULL;
    if (is_at(end - length_of(call_slot), call_slot))
        return target_of(end);
    if (!is_at(end - length_of(call_stub), call_stub) || !can_read(target_of(end), LONGEST_STUB))
        return NULL;
    const uint8_t *at = target_of(end);
    for (size_t i = 0; i < COUNT_OF(preludes); i++)
        if (is_at(at, preludes[i]))
            at += length_of(preludes[i]);
    return is_at(at, jump_slot) ? target_of(at + length_of(jump_slot)) : NULL;
}

#elif defined(__aarch64__)

enum { WORD = 4, PAGE = 4096, LONGEST_STUB = 5 * WORD };

struct opcode {
    uint32_t mask;
    uint32_t bits;
};

static const struct opcode bl = {0xFC000000, 0x94000000};
static const struct opcode bti_c = {0xFFFFFFFF, 0xD503245F};
static const struct opcode adrp = {0x9F000000, 0x90000000};
static const struct opcode ldr = {0xFFC00000, 0xF9400000};
static const struct opcode add = {0xFFC00000, 0x91000000};
static const struct opcode br = {0xFFFFFC1F, 0xD61F0000};

static bool is_at(const uint8_t *at, struct opcode opcode)
{
    return (load_le(at, WORD) & opcode.mask) == opcode.bits;
}

static int64_t field(const uint8_t *at, unsigned first_bit, unsigned bits)
{
    return (int64_t)(load_le(at, WORD) >> first_bit & ((UINT64_C(1) << bits) - 1));
}

static int64_t signed_field(const uint8_t *at, unsigned first_bit, unsigned bits)
{
    return field(at, first_bit, bits - 1) - (field(at, first_bit + bits - 1, 1) << (bits - 1));
}

/* The stub is: [bti c]; adrp, the slot's page; ldr, from its place in the page; [add]; br. */
static const uint8_t *slot_of_call(const uint8_t *end)
{
    const uint8_t *call = end - WORD;
    if (!can_read(call, WORD) || !is_at(call, bl))
        return NULL;
    const uint8_t *stub = call + signed_field(call, 0, 26) * WORD;
    if (!can_read(stub, LONGEST_STUB))
        return NULL;
    const uint8_t *page = is_at(stub, bti_c) ? stub + WORD : stub;
    const uint8_t *load = page + WORD;
    const uint8_t *jump = is_at(load + WORD, add) ? load + WORD + WORD : load + WORD;
    if (!is_at(page, adrp) || !is_at(load, ldr) || !is_at(jump, br))
        return NULL;
    int64_t pages = signed_field(page, 5, 19) * 4 + field(page, 29, 2);
    return page - (uintptr_t)page % PAGE + pages * PAGE + field(load, 10, 12) * 8;
}

#else

static const uint8_t *slot_of_call(const uint8_t *end)
{
    (void)end;
    return NULL;
}

#endif

bool h5press_is_direct_call(const void *return_address)
{
    static const char in_this_library;
    const uint8_t *slot = slot_of_call(return_address);
    const void *function = NULL;
    if (!slot || !can_read(slot, sizeof function))
        return false;
    memcpy((void *)&function, slot, sizeof function);
    return library_at(function) == library_at(&in_this_library);
}
