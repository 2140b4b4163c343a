/*
 * In a paged file no chunk straddles a page that it could fit in, so large pages save reads but add
 * padding. How much depends on the compressed sizes. Page sizes are tried from the largest down; an
 * estimate rules out the hopeless ones, and a real copy decides.
 */
#include "tools/repack/paging.h"

#include "lib/advice/advice.h"

#define MAX_ADVISED_CACHE (256 * MIB)

/* Paging may add a tenth of the file, or this much if that is more. */
#define MIN_ALLOWANCE MIB
enum { ALLOWANCE_DIVISOR = 10 };

/* A small file gets pages of at most half its size, down to the block of a file system. */
#define SMALL_FILE_PAGE (4 * KIB)

/* A reader's page buffer holds the metadata and at least this much data. */
#define MIN_BUFFERED_BYTES (4 * MIB)
enum { MIN_BUFFERED_PAGES = 4 };

/* Page sizes are powers of two, and a table has a place for each bit_length(). */
enum { PAGE_SIZES = 64 };

static uint64_t padding_of(uint64_t pieces, uint64_t piece_bytes, uint64_t page)
{
    if (piece_bytes > page) {
        uint64_t rest_of_last_page = divide_up(piece_bytes, page) * page - piece_bytes;
        return pieces * rest_of_last_page;
    }
    uint64_t full_pages = pieces / (page / piece_bytes);
    return full_pages * (page % piece_bytes);
}

/* The padding that pages of each size would add, if every chunk of a dataset had its mean size. */
static void estimate_padding(const struct h5press_inventory *inventory,
                             uint64_t padding[PAGE_SIZES])
{
    struct h5press_error ignored;
    for (size_t i = 0; i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        if (object->type != H5O_TYPE_DATASET)
            continue;
        SCOPED_DATASET dataset = {0};
        if (!h5press_dataset_open(inventory->file, object->path, &dataset, &ignored) ||
            dataset.is_elsewhere)
            continue;
        hsize_t pieces = 1;
        if (dataset.layout == H5D_CHUNKED)
            H5Dget_num_chunks(dataset.id, dataset.space, &pieces);
        uint64_t mean = pieces ? H5Dget_storage_size(dataset.id) / pieces : 0;
        if (mean == 0)
            continue;
        for (uint64_t page = H5PRESS_MIN_PAGE; page <= H5PRESS_MAX_CLOUD_PAGE; page *= 2)
            padding[bit_length(page)] += padding_of(pieces, mean, page);
    }
}

static uint64_t largest_page(hid_t file, uint64_t file_bytes)
{
    uint64_t page = H5PRESS_MAX_CLOUD_PAGE;
    uint64_t user_block = h5press_user_block_of(file);
    if (user_block)
        page = min_u64(page, user_block); /* it must be whole pages */
    while (page > SMALL_FILE_PAGE && 2 * page > file_bytes)
        page /= 2;
    return page;
}

bool h5press_write_paged(struct h5press_output *paged, const struct h5press_output *unpaged,
                         const char *destination, const struct h5press_copy *first_copy,
                         struct h5press_file_space *space, struct h5press_error *error)
{
    SCOPED_INVENTORY from = {0};
    if (!h5press_inventory_open(unpaged->path, &from, error))
        return false;
    /* The copy kept every link's place in the listing, so the plans line up with its objects. */
    struct h5press_copy copy = *first_copy;
    copy.from = &from;
    copy.already_planned = true;
    copy.is_draft = false;
    copy.metadata_first = true;
    uint64_t allowance = max_u64(unpaged->bytes / ALLOWANCE_DIVISOR, MIN_ALLOWANCE);
    uint64_t padding[PAGE_SIZES] = {0};
    estimate_padding(&from, padding);
    for (uint64_t page = largest_page(from.file, unpaged->bytes);; page /= 2) {
        bool is_last = page == H5PRESS_MIN_PAGE;
        /* The last page is half empty on average. Half the estimate errs in the size's favour. */
        uint64_t likely_growth = page / 2 + padding[bit_length(page)] / 2;
        if (!is_last && likely_growth > allowance)
            continue;
        space->page_size = page;
        h5press_begin_phase(copy.resources, "paging");
        if (!h5press_write_copy(paged, destination, &copy, *space, error))
            return false;
        paged->input = unpaged->input;
        if (paged->bytes <= unpaged->bytes + allowance)
            return true;
        if (is_last)
            return h5press_fail(error, "no page size keeps the growth within 10%%; choose larger "
                                       "chunks, or give --page-size");
    }
}

struct h5press_reader_settings h5press_reader_settings(const struct h5press_inventory *output,
                                                       const struct h5press_dataset_plan *plans,
                                                       size_t plan_count)
{
    uint64_t metadata = 0;
    uint64_t cache = H5PRESS_DEFAULT_CACHE;
    uint64_t chunks = 1;
    for (size_t i = 0; i < output->count; i++)
        metadata += h5press_metadata_of(output->file, output->objects[i].path).bytes;
    for (size_t i = 0; i < plan_count; i++) {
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
    uint64_t page = h5press_file_space_of(output->file).page_size;
    uint64_t uncounted = metadata / 4; /* heaps and padding that HDF5 does not report */
    uint64_t pages = divide_up(metadata + uncounted, page) +
                     max_u64(MIN_BUFFERED_PAGES, MIN_BUFFERED_BYTES / page);
    return (struct h5press_reader_settings){pages * page, divide_up(cache, MIB) * MIB,
                                            h5press_cache_slots(chunks)};
}
