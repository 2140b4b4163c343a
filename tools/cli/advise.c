#include "lib/h5press.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/print.h"

#include <unistd.h>

static void report_json(int rank, const h5press_advice *advice)
{
    json_t *reasons = json_object();
    for (int i = 0; i < advice->reason_count; i++)
        json_object_set_new(reasons, advice->reasons[i].setting,
                            json_text(advice->reasons[i].text));
    print_json(json_pack(
        "{so sI sI sI sI so so sb sb so}", "chunks", json_extents(rank, advice->chunks),
        "chunk_bytes", (json_int_t)advice->chunk_bytes, "block_size",
        (json_int_t)advice->block_size, "cache_bytes",
        (json_int_t)min_u64(advice->cache_bytes, INT64_MAX), "cache_slots",
        (json_int_t)advice->cache_slots, "page_size", json_size(advice->page_size),
        "page_buffer_bytes", json_size(advice->page_buffer_bytes), "persist_free_space",
        advice->persist_free_space, "collective", advice->collective, "reasons", reasons));
}

static void report_text(int rank, const h5press_advice *advice)
{
    say("chunks       %s (%s)", h5press_format_extents(rank, advice->chunks, "x").text,
        SIZE(advice->chunk_bytes));
    say("chunk cache  %s (rdcc_nbytes=%zu, rdcc_nslots=%zu)", SIZE(advice->cache_bytes),
        advice->cache_bytes, advice->cache_slots);
    if (advice->page_size)
        say("pages        %s (fs_strategy=\"page\", fs_page_size=%zu, page_buf_size=%zu)",
            SIZE(advice->page_size), advice->page_size, advice->page_buffer_bytes);
    if (advice->persist_free_space)
        say("free space   persistent (%sfs_persist=True)",
            advice->page_size ? "" : "fs_strategy=\"fsm\", ");
    puts("\nWhy:");
    for (int i = 0; i < advice->reason_count; i++)
        say("  %s: %s", advice->reasons[i].setting, advice->reasons[i].text);
}

int command_advise(int argc, const char **argv)
{
    static struct {
        char *shape, *dtype, *append_axis, *sync_every, *access, *block_size;
        int compressed, cloud, parallel, json;
    } given;
    const struct poptOption options[] = {
        VALUE("shape", &given.shape, "AxBxC",
              "the dataset's shape; on the append axis, the expected length or 0"),
        VALUE("dtype", &given.dtype, "TYPE", "such as float32, f8 or int16 (default: float32)"),
        VALUE("append-axis", &given.append_axis, "AXIS", "the axis that grows, from 0"),
        VALUE("sync-every", &given.sync_every, "N", "the file is flushed after every N steps"),
        FLAG("compressed", &given.compressed, "the data will be compressed"),
        FLAG("cloud", &given.cloud, "it will be read from an object store"),
        FLAG("parallel", &given.parallel, "it is written through MPI"),
        VALUE("access", &given.access, "PATTERN",
              "how it will be read: series (all steps at a few points), slices (the reverse) or "
              "balanced "
              "(the default)"),
        VALUE("block-size", &given.block_size, "SIZE",
              "the file system's block size, such as 4MiB (default: that of FOLDER, or of the "
              "working folder)"),
        JSON_FLAG(&given.json),
        POPT_TABLEEND,
    };
    const struct syntax syntax = {
        .operands = "--shape AxBxC [OPTION...] [FOLDER]",
        .least = 0,
        .most = 1,
        .description = "Choose chunks and caches for data that is yet to be written.",
        .example = "h5press advise --shape 0x8x50x3 --dtype float32 --append-axis 0 --compressed",
        .options = options,
    };
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);

    struct h5press_error error;
    struct h5press_shape shape;
    if (!given.shape || !h5press_parse_shape(given.shape, &shape, &error))
        usage_error("--shape", given.shape ? error.text : "it is required");
    h5press_workload workload = {
        .rank = shape.rank,
        .append_axis =
            (int)integer_option("--append-axis", given.append_axis, 0, shape.rank - 1, 0),
        .access = access_option(given.access),
        .flags = (given.append_axis ? H5PRESS_ADVISE_APPEND : 0) |
                 (given.compressed ? H5PRESS_ADVISE_COMPRESSED : 0) |
                 (given.cloud ? H5PRESS_ADVISE_CLOUD : 0) |
                 (given.parallel ? H5PRESS_ADVISE_PARALLEL : 0),
        .sync_every = (hsize_t)integer_option("--sync-every", given.sync_every, 1, INT64_MAX, 0),
        .block_size = size_option("--block-size", given.block_size, 0),
        .path = arguments->count ? arguments->operands[0] : NULL,
    };
    for (int axis = 0; axis < shape.rank; axis++)
        workload.shape[axis] = shape.extents[axis];
    if (!h5press_parse_dtype(given.dtype ? given.dtype : "float32", &workload.element_size, &error))
        usage_error("--dtype", error.text);
    if (workload.path && access(workload.path, F_OK) != 0)
        usage_error(workload.path, "there is no such folder");
    h5press_advice advice;
    if (h5press_advise(&workload, &advice) < 0)
        usage_error("advise", h5press_last_error());
    (given.json ? report_json : report_text)(shape.rank, &advice);
    return EXIT_SUCCESS;
}
