#include "tools/inspect/inspect.h"

#include "lib/advice/advice.h"
#include "lib/units.h"
#include "tools/base/paths.h"
#include "tools/file/dataset_io.h"
#include "tools/file/file_format.h"
#include "tools/links/graph.h"

#include <stdio.h>

#define RECHUNK "h5press repack --chunks auto IN OUT"

static struct h5press_error *warn(struct h5press_warnings *warnings, const char *code,
                                  const char *mend)
{
    struct h5press_warning *warning = &warnings->at[warnings->count++];
    warning->code = code;
    warning->mend = mend;
    return &warning->text;
}

static void name_type(const struct h5press_dataset *dataset, char *name, size_t room)
{
    static const char *const classes[] = {"int",      "float",  "time",     "string",
                                          "bitfield", "opaque", "compound", "reference",
                                          "enum",     "vlen",   "array",    "complex"};
    H5T_class_t class = H5Tget_class(dataset->type);
    const char *word = (size_t) class < COUNT_OF(classes) ? classes[class] : "unknown";
    if (class == H5T_INTEGER || class == H5T_FLOAT)
        snprintf(name, room, "%s%s%zu%s", dataset->element.kind == H5PRESS_UNSIGNED ? "u" : "",
                 word, 8 * dataset->element_size,
                 dataset->element.big_endian && dataset->element_size > 1 ? "be" : "");
    else if (dataset->has_pointers)
        snprintf(name, room, "%s", word);
    else
        snprintf(name, room, "%s[%zu]", word, dataset->element_size);
}

static void check_chunks(const struct h5press_dataset *dataset, size_t block_size,
                         struct h5press_warnings *warnings)
{
    uint64_t bytes = h5press_shape_bytes(dataset, dataset->chunk);
    /* A dataset in one chunk cannot have larger ones. */
    bool has_several = h5press_count_tiles(&dataset->whole, dataset->chunk) > 1;
    if (has_several && bytes < block_size)
        h5press_set_error(warn(warnings, "chunk-below-block", RECHUNK),
                          "chunks of %s are below the file system's block size of %s", SIZE(bytes),
                          SIZE(block_size));
    if (has_several && dataset->pipeline.count > 0 && bytes < H5PRESS_MIN_COMPRESSED_CHUNK)
        h5press_set_error(
            warn(warnings, "small-compressed-chunk", RECHUNK),
            "compressed chunks of %s are below %s, so they compress less well and more slowly",
            SIZE(bytes), SIZE(H5PRESS_MIN_COMPRESSED_CHUNK));
    if (bytes > H5PRESS_DEFAULT_CACHE)
        h5press_set_error(
            warn(warnings, "chunk-above-cache",
                 "give readers a larger cache (rdcc_nbytes, H5Pset_chunk_cache), or " RECHUNK),
            "chunks of %s are above the default chunk cache (1 MiB before HDF5 2.0, then 8 MiB), "
            "so each partial read fetches a whole chunk again",
            SIZE(bytes));
    struct h5press_error missing;
    if (!h5press_check_decodable(dataset, &missing))
        *warn(warnings, "missing-plugin",
              "install the plugin and add its folder to HDF5_PLUGIN_PATH; h5press doctor FILE "
              "explains") = missing;
    if (h5press_has_nbit_hazard(dataset))
        h5press_set_error(
            warn(warnings, "nbit-hazard",
                 "read it under h5press run, or drop the filter with h5press repack IN OUT"),
            "an nbit or scaleoffset filter that keeps every bit is combined with other filters; "
            "HDF5 1.10 and 1.14 can then return wrong values, silently");
}

static void check_skips(const struct h5press_dataset *dataset, uint64_t chunks,
                        struct h5press_dataset_report *report)
{
    if (dataset->pipeline.count == 0 || chunks == 0)
        return;
    report->skips = h5press_count_skips(dataset, chunks, report->stored_bytes);
    if (report->skips.chunks > 0)
        h5press_set_error(
            warn(&report->warnings, "skipped-filter",
                 "h5press repack IN OUT; start programs that append with h5press run"),
            "%s%llu of %llu chunks skipped a filter: it is optional, and the writer did not have "
            "it, or it failed on them",
            report->skips.is_complete ? "" : "at least ", (unsigned long long)report->skips.chunks,
            (unsigned long long)chunks);
}

static void describe(const struct h5press_dataset *dataset, size_t block_size,
                     struct h5press_dataset_report *report)
{
    static const char *const layouts[] = {"compact", "contiguous", "chunked", "virtual"};
    name_type(dataset, report->type, sizeof report->type);
    report->layout = dataset->is_elsewhere && dataset->layout != H5D_VIRTUAL
                         ? "external"
                         : layouts[dataset->layout];
    report->stored_bytes = h5press_stored_bytes(dataset);
    uint64_t written = h5press_dataset_bytes(dataset);
    hsize_t chunks = 0;
    report->skips.is_complete = true;
    if (dataset->classic) {
        report->layout = dataset->layout == H5D_CHUNKED ? "records" : "contiguous";
    } else if (dataset->layout == H5D_CHUNKED &&
               H5Dget_num_chunks(dataset->id, dataset->space, &chunks) >= 0) {
        written = min_u64(written, chunks * h5press_shape_bytes(dataset, dataset->chunk));
        check_chunks(dataset, block_size, &report->warnings);
        check_skips(dataset, chunks, report);
    }
    if (report->stored_bytes && !dataset->has_pointers)
        report->ratio = (double)written / (double)report->stored_bytes;
}

static void check_waste(struct h5press_file_report *file)
{
    /* The last metadata page and the last data page are never full. */
    uint64_t expected = max_u64(file->bytes / 10, 64 * KIB) + 2 * file->space.page_size;
    if (file->other_bytes > expected)
        h5press_set_error(
            warn(&file->warnings, "wasted-space",
                 "h5press repack IN OUT; add --persist-free-space if the file is appended to"),
            "%s of the file's %s is wasted space: neither data nor metadata",
            SIZE(file->other_bytes), SIZE(file->bytes));
}

static void check_sources(const struct h5press_graph *graph, struct h5press_warnings *warnings)
{
    struct h5press_error *text = NULL;
    size_t more = 0;
    for (size_t i = 0; i < graph->source_count; i++) {
        const struct h5press_source *source = &graph->sources[i];
        const char *reason = h5press_source_problem(source);
        if (reason && text) {
            more++;
        } else if (reason) {
            text = warn(warnings, "missing-source",
                        "put the file where HDF5 finds it, as beside this one; h5press doctor FILE "
                        "lists them all");
            h5press_set_error(text, "%s takes data from '%s', which %s", source->owner,
                              source->name, reason);
        }
    }
    if (more)
        h5press_set_error(text, "%s; %zu more are missing too", text->text, more);
}

static bool
inspect_linked(const struct h5press_inventory *inventory, const char *path,
               void (*on_dataset)(void *context, const struct h5press_dataset_report *report),
               void *context, struct h5press_file_report *file, struct h5press_error *error)
{
    SCOPED_GRAPH graph = {0};
    if (!h5press_build_graph(inventory, (struct h5press_reader){path, H5PRESS_WORK_BESIDE, NULL},
                             &graph, error))
        return false;
    check_sources(&graph, &file->warnings);
    for (size_t i = 0; i < graph.reached_count; i++) {
        const struct h5press_reached *reached = &graph.reached[i];
        SCOPED_DATASET dataset = {0};
        if (!reached->is_dataset)
            continue;
        if (!h5press_open_node(&graph, graph.first_reached + i, &dataset, error))
            return h5press_fail(error, "%s: %s: %s", reached->file, reached->path, error->text);
        SCOPED char *name = h5press_format("/%s", reached->path + strspn(reached->path, "/"));
        struct h5press_dataset_report report = {
            .file = reached->file, .path = name, .dataset = &dataset};
        describe(&dataset, file->block_size, &report);
        on_dataset(context, &report);
        file->linked_stored_bytes += report.stored_bytes;
    }
    return true;
}

bool h5press_inspect(const char *path, size_t block_size,
                     void (*on_dataset)(void *context, const struct h5press_dataset_report *report),
                     void *context, struct h5press_file_report *file, struct h5press_error *error)
{
    SCOPED_INVENTORY inventory = {0};
    if (!h5press_inventory_open(path, &inventory, error))
        return false;
    H5F_info2_t info = {0};
    H5Fget_info2(inventory.file, &info);
    *file = (struct h5press_file_report){
        .bytes = h5press_file_bytes(path),
        .metadata_bytes = info.super.super_size + info.super.super_ext_size + info.free.meta_size +
                          info.sohm.hdr_size + info.sohm.msgs_info.index_size +
                          info.sohm.msgs_info.heap_size,
        .user_block = h5press_user_block_of(inventory.file),
        .block_size = block_size ? block_size : h5press_block_size(path),
        .space = h5press_file_space_of(inventory.file),
        .order = h5press_chunk_order_of(&inventory),
    };
    const struct h5press_classic_facts *classic = h5press_classic_behind(inventory.file);
    if (classic) {
        file->classic_format = classic->format;
        file->metadata_bytes = classic->header_bytes;
    }
    bool has_heap_data = false;
    for (size_t i = 0; i < inventory.count; i++) {
        const struct h5press_object *object = &inventory.objects[i];
        if (!classic)
            file->metadata_bytes += h5press_metadata_of(inventory.file, object->path).bytes;
        if (object->type != H5O_TYPE_DATASET)
            continue;
        SCOPED_DATASET dataset = {0};
        if (!h5press_dataset_open(inventory.file, object->path, &dataset, error))
            return h5press_blame(object, error);
        if (classic && !dataset.classic)
            continue; /* a dimension without a variable */
        struct h5press_dataset_report report = {.path = object->path, .dataset = &dataset};
        describe(&dataset, file->block_size, &report);
        on_dataset(context, &report);
        file->stored_bytes += dataset.layout == H5D_COMPACT ? 0 : report.stored_bytes;
        has_heap_data |= dataset.has_pointers && dataset.elements > 1;
    }
    file->other_bytes =
        file->bytes -
        min_u64(file->bytes, file->stored_bytes + file->metadata_bytes + file->user_block);
    /* HDF5 does not tell the size of the heaps that hold variable-length values. */
    if (!has_heap_data)
        check_waste(file);
    return inspect_linked(&inventory, path, on_dataset, context, file, error);
}
