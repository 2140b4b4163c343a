#include "lib/files/repack/paging.h"

#include "lib/advice/advice.h"

#define MAX_ADVISED_CACHE (256 * MIB)

/* The padding that pages of each size would add, if every chunk of a dataset had its mean size. */
static void estimate_padding(const struct h5press_inventory *inventory, uint64_t padding[64])
{
    struct h5press_error ignored;
    for (size_t i = 0; i < inventory->count; i++) {
        SCOPED_DATASET dataset = {0};
        hsize_t pieces = 1;
        if (inventory->objects[i].type != H5O_TYPE_DATASET ||
            !h5press_dataset_open(inventory->file, inventory->objects[i].path, &dataset,
                                  &ignored) ||
            dataset.is_elsewhere)
            continue;
        if (dataset.layout == H5D_CHUNKED)
            H5Dget_num_chunks(dataset.id, dataset.space, &pieces);
        uint64_t mean = pieces ? H5Dget_storage_size(dataset.id) / pieces : 0;
        for (uint64_t page = H5PRESS_MIN_PAGE; mean && page <= H5PRESS_MAX_CLOUD_PAGE; page *= 2)
            padding[bit_length(page)] +=
                mean > page ? pieces * (-mean % page) : pieces / (page / mean) * (page % mean);
    }
}

bool h5press_write_paged(struct h5press_output *paged, const struct h5press_output *unpaged,
                         const char *destination, const struct h5press_copy *first_copy,
                         struct h5press_file_space *space, struct h5press_error *error)
{
    SCOPED_INVENTORY from = {0};
    if (!h5press_inventory_open(unpaged->path, &from, error))
        return false;
    /* The copy kept every link's place in the listing, so the plans line up with its objects. */
    struct h5press_copy copy = {&from, first_copy->plans,     H5I_INVALID_HID,
                                true,  first_copy->resources, first_copy->lost_references};
    uint64_t allowance = max_u64(unpaged->bytes / 10, MIB);
    uint64_t padding[64] = {0};
    estimate_padding(&from, padding);
    uint64_t user_block = h5press_user_block_of(from.file); /* must be whole pages */
    uint64_t page = min_u64(H5PRESS_MAX_CLOUD_PAGE, user_block ? user_block : UINT64_MAX);
    while (page > 4 * KIB && 2 * page > unpaged->bytes)
        page /= 2;
    for (;; page /= 2) {
        bool is_last = page == H5PRESS_MIN_PAGE;
        if (!is_last && page / 2 + padding[bit_length(page)] / 2 > allowance)
            continue;
        space->page_size = page;
        h5press_begin_phase(copy.resources, "paging");
        if (!h5press_output_write(paged, destination, &copy, *space, error))
            return false;
        if (paged->bytes <= unpaged->bytes + allowance)
            return true;
        if (is_last)
            return h5press_fail(error, "no page size keeps the growth within 10%%; choose larger "
                                       "chunks, or give --page-size");
    }
}

struct h5press_reader_settings h5press_reader_settings(const struct h5press_inventory *output,
                                                       const struct h5press_dataset_plan *plans)
{
    uint64_t metadata = 0;
    uint64_t cache = H5PRESS_DEFAULT_CACHE;
    uint64_t chunks = 1;
    for (size_t i = 0; i < output->count; i++) {
        SCOPED_ID object = H5Oopen(output->file, output->objects[i].path, H5P_DEFAULT);
        metadata += h5press_metadata_bytes(object);
        if (!plans[i].chunked)
            continue;
        /* Room for the chunks of one slice, and for one chunk at the least. */
        struct h5press_box slice = plans[i].whole;
        slice.count[0] = 1;
        uint64_t touched = min_u64(h5press_count_tiles(&slice, plans[i].chunk),
                                   MAX_ADVISED_CACHE / plans[i].chunk_bytes);
        chunks = max_u64(chunks, touched);
        cache = max_u64(cache, max_u64(touched, 1) * plans[i].chunk_bytes);
    }
    /* All the metadata, and several pages of data. */
    uint64_t page = h5press_file_space_of(output->file).page_size;
    uint64_t pages = divide_up(metadata + metadata / 4, page) + max_u64(4, 4 * MIB / page);
    return (struct h5press_reader_settings){pages * page, divide_up(cache, MIB) * MIB,
                                            h5press_cache_slots(chunks)};
}
