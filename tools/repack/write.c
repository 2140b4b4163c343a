#include "tools/repack/write.h"

#include "tools/base/paths.h"
#include "tools/file/chunk_order.h"
#include "tools/repack/room.h"

/*
 * matio lists a MATLAB file's variables in the order in which their group stores them. That is by
 * name only in a symbol table, the form of group that HDF5 had before 1.8.
 */
static bool needs_symbol_tables(hid_t model)
{
    static const char signature[] = "MATLAB 7.3";
    H5G_info_t root;
    if (H5Gget_info(model, &root) < 0 || root.storage_type != H5G_STORAGE_TYPE_SYMBOL_TABLE)
        return false;
    FILE *bytes = h5press_open_bytes(model);
    if (!bytes)
        return false;
    char start[sizeof signature];
    bool is_matlab = fgets(start, sizeof start, bytes) && strcmp(start, signature) == 0;
    fclose(bytes);
    return is_matlab;
}

static hid_t access_properties(hid_t model)
{
    /* The 1.8 format is the oldest that holds large attributes. A file in the 1.10 format keeps
     * it, since single-writer, multiple-reader access depends on that. */
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5F_libver_t oldest = h5press_has_v110_format(model) ? H5F_LIBVER_V110 : H5F_LIBVER_V18;
    if (needs_symbol_tables(model))
        oldest = H5F_LIBVER_EARLIEST;
    H5Pset_libver_bounds(fapl, oldest, H5F_LIBVER_LATEST);
    return fapl;
}

static hid_t create_file(const char *path, hid_t model, struct h5press_file_space space,
                         struct h5press_error *error)
{
    SCOPED_ID root = H5Gopen2(model, "/", H5P_DEFAULT);
    SCOPED_ID root_properties = H5Gget_create_plist(root);
    SCOPED_ID fcpl = H5Pcreate(H5P_FILE_CREATE);
    h5press_copy_object_properties(root_properties, fcpl, true);
    H5Pset_userblock(fcpl, h5press_user_block_of(model));
    H5Pset_file_space_strategy(
        fcpl, space.page_size ? H5F_FSPACE_STRATEGY_PAGE : H5F_FSPACE_STRATEGY_FSM_AGGR,
        space.persist, 1);
    if (space.page_size)
        H5Pset_file_space_page_size(fcpl, space.page_size);

    SCOPED_ID fapl = access_properties(model);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, fcpl, fapl);
    h5press_ok(file, "cannot create the output", error);
    return file;
}

/* Some metadata only gets its place in the file at a flush, so an early one keeps it together. */
static bool flush(hid_t file, struct h5press_error *error)
{
    return h5press_ok(H5Fflush(file, H5F_SCOPE_LOCAL), "cannot write", error);
}

/* The size of metadata blocks can be set only on opening. */
static bool reopen(const char *path, struct h5press_copy *copy, uint64_t block_bytes,
                   struct h5press_error *error)
{
    SCOPED_ID fapl = access_properties(copy->from->file);
    H5Pset_meta_block_size(fapl, block_bytes);
    return h5press_close(&copy->to, error) &&
           h5press_ok(copy->to = H5Fopen(path, H5F_ACC_RDWR, fapl), "cannot write", error);
}

/*
 * Without pages, the room follows the structure, whose size then needs no estimate. With pages it
 * must come first: some attributes start a page for values, which chunks would go on to fill.
 */
static bool copy_with_room(const char *path, struct h5press_copy *copy, uint64_t room,
                           uint64_t page_size, struct h5press_error *error)
{
    struct h5press_placeholders placeholders = {0};
    bool ok = (!page_size || h5press_take_room(copy->to, room, page_size, &placeholders, error)) &&
              h5press_copy_structure(copy, error) && flush(copy->to, error) &&
              (page_size || (reopen(path, copy, room, error) &&
                             h5press_take_room(copy->to, room, 0, &placeholders, error))) &&
              h5press_copy_all_values(copy, error);
    h5press_release_placeholders(&placeholders);
    return ok;
}

static bool write_once(struct h5press_output *output, const char *destination,
                       struct h5press_copy *copy, struct h5press_file_space space, uint64_t room,
                       struct h5press_error *error)
{
    if (!h5press_output_begin(output, destination, error))
        return false;
    /* After a failure the file stays open: on a full disk, closing it can crash HDF5. */
    copy->to = create_file(output->path, copy->from->file, space, error);
    if (copy->to < 0)
        return false;
    hid_t model = copy->from->file;
    if (!(room ? copy_with_room(output->path, copy, room, space.page_size, error)
               : h5press_copy_contents(copy, error)) ||
        !flush(copy->to, error) || !h5press_close(&copy->to, error) ||
        !h5press_output_copy_start(output, h5press_open_bytes(model), h5press_user_block_of(model),
                                   error))
        return false;
    output->bytes = h5press_file_bytes(output->path);
    return true;
}

bool h5press_write_copy(struct h5press_output *output, const char *destination,
                        struct h5press_copy *copy, struct h5press_file_space space,
                        struct h5press_error *error)
{
    enum { MOST_TRIES = 4 };
    if (!copy->metadata_first)
        return write_once(output, destination, copy, space, 0, error);
    struct h5press_room room;
    if (!h5press_estimate_room(copy, space.page_size, &room, error))
        return false;
    size_t lost_before = *copy->lost_references;
    for (int tries = 1;; tries++) {
        SCOPED_INVENTORY written = {0};
        if (!write_once(output, destination, copy, space, room.bytes, error) ||
            !h5press_inventory_open(output->path, &written, error))
            return false;
        output->is_out_of_order = h5press_chunk_order_of(&written) == H5PRESS_METADATA_AMONG_CHUNKS;
        if (!output->is_out_of_order || room.outgrows_pages || tries == MOST_TRIES)
            return true;
        room.bytes = h5press_more_room(&written, space.page_size, room.bytes);
        *copy->lost_references = lost_before;
        h5press_begin_phase(copy->resources, "writing again");
    }
}
