/*
 * HDF5 does not tell which file it took for a name, and reads a missing virtual source as fill
 * without a word. So the search is retraced here, and HDF5 is never asked to cross into another
 * file: paths are followed one link at a time.
 *
 * Each object that is reached in another file becomes a node, once, which ends every loop. The
 * nodes are then read in order, and each adds those that it names in turn.
 */
#include "tools/links/graph.h"

#include "tools/base/paths.h"

#include <jansson.h>
#include <sys/stat.h>

/* HDF5 gives up on a path after this many soft and external links. */
enum { MAX_HOPS = 16 };

/* In place of the index of a source. */
#define TOP_FILE SIZE_MAX

/* In place of a node. */
#define ABSENT H5PRESS_NO_OBJECT
#define UNREADABLE (ABSENT - 1)

/* An open file in which names are being read. */
struct holder {
    hid_t file;
    size_t source;
    const char *owner; /* of the sources that the top file names */
};

struct builder {
    struct h5press_graph *graph;
    struct h5press_reader reader;
    json_t *nodes; /* by the identity of their file and their address */
    struct h5press_text_set edges;
};

static size_t follow_path(struct builder *builder, struct holder holder, const char *path,
                          unsigned hops);

/* HDF5 passes over what is not an HDF5 file. One that is locked just now still counts. */
static bool serves(enum h5press_source_kind kind, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (kind == H5PRESS_SOURCE_STORAGE)
        return !S_ISDIR(status.st_mode);
    return S_ISREG(status.st_mode) && H5Fis_hdf5(path) != 0;
}

static const char *last_tried(const struct h5press_source *source)
{
    return source->tried.at[source->tried.count - 1];
}

/* Searches for the file, and adds it as the last source. */
static size_t add_source(struct builder *builder, struct holder holder,
                         enum h5press_source_kind kind, const char *name)
{
    struct h5press_graph *graph = builder->graph;
    const struct h5press_reader *reader = &builder->reader;
    const struct h5press_source *via =
        holder.source == TOP_FILE ? NULL : &graph->sources[holder.source];
    struct h5press_source source = {.kind = kind,
                                    .owner = h5press_format("%s", via ? via->owner : holder.owner),
                                    .via = h5press_format("%s", via ? via->name : ""),
                                    .name = h5press_format("%s", name)};
    SCOPED_TEXTS paths =
        h5press_source_candidates(reader, kind, via ? last_tried(via) : reader->path, name);
    for (size_t i = 0; i < paths.count && !source.found; i++) {
        h5press_texts_add(&source.tried, paths.at[i], SIZE_MAX);
        SCOPED char *contents = h5press_contents_of(reader, kind, paths.at[i], &source.is_mirrored);
        source.is_top_file = h5press_same_place(paths.at[i], reader->path);
        if (source.is_top_file || serves(kind, contents))
            source.found = h5press_format("%s", contents);
    }
    h5press_make_room(&graph->sources, graph->source_count, sizeof source);
    graph->sources[graph->source_count] = source;
    return graph->source_count++;
}

static void free_source(struct h5press_source *source)
{
    free(source->owner);
    free(source->via);
    free(source->name);
    free(source->found);
    h5press_texts_free(&source->tried);
}

/* The node of an object that hard links lead to. It is added if it is new. */
static size_t node_at(struct builder *builder, struct holder holder, const char *path)
{
    struct h5press_graph *graph = builder->graph;
    struct h5press_object_facts facts;
    bool is_readable = h5press_object_facts(holder.file, path, &facts);
    if (holder.source == TOP_FILE)
        return is_readable ? h5press_object_at(graph->inventory, facts.address) : ABSENT;
    struct h5press_source *source = &graph->sources[holder.source];
    source->is_unreadable |= !is_readable;
    if (!is_readable)
        return UNREADABLE;
    SCOPED char *key = h5press_format("%s %ju", h5press_file_identity(source->found).text,
                                      (uintmax_t)facts.address);
    const json_t *known = json_object_get(builder->nodes, key);
    if (known)
        return (size_t)json_integer_value(known);
    size_t node = graph->first_reached + graph->reached_count;
    json_object_set_new(builder->nodes, key, h5press_or_exit(json_integer((json_int_t)node)));
    h5press_make_room(&graph->reached, graph->reached_count, sizeof *graph->reached);
    graph->reached[graph->reached_count++] =
        (struct h5press_reached){h5press_format("%s", source->found), h5press_format("%s", path),
                                 facts.type == H5O_TYPE_DATASET, holder.source};
    return node;
}

static void add_edge(struct builder *builder, size_t from, size_t to, bool is_link)
{
    struct h5press_graph *graph = builder->graph;
    SCOPED char *key = h5press_format("%zu %zu", from, to);
    if (to == ABSENT || to == UNREADABLE || !h5press_text_set_add(&builder->edges, key))
        return;
    h5press_make_room(&graph->edges, graph->edge_count, sizeof *graph->edges);
    graph->edges[graph->edge_count++] = (struct h5press_edge){from, to, is_link};
}

/* Adds the file `name`, and follows `path` in it. */
static size_t follow_name(struct builder *builder, struct holder holder,
                          enum h5press_source_kind kind, const char *name, const char *path,
                          unsigned hops)
{
    struct h5press_graph *graph = builder->graph;
    size_t index = add_source(builder, holder, kind, name);
    const struct h5press_source source = graph->sources[index];
    /* A reader in some other folder may find the top file under its own base name. */
    bool is_namesake = !strcmp(h5press_base_name(name), h5press_base_name(builder->reader.path));
    if (source.is_top_file || (!source.found && is_namesake))
        return follow_path(builder, (struct holder){graph->inventory->file, TOP_FILE, NULL}, path,
                           hops);
    if (!source.found)
        return ABSENT;
    SCOPED_ID file = H5Fopen(source.found, H5F_ACC_RDONLY, H5P_DEFAULT);
    graph->sources[index].is_unreadable = file < 0;
    if (file < 0)
        return UNREADABLE;
    size_t node = follow_path(builder, (struct holder){file, index, NULL}, path, hops);
    graph->sources[index].lacks_object = node == ABSENT && graph->source_count == index + 1;
    return node;
}

/* Goes on from the soft or external link at `link`, with the `rest` of a path. */
static size_t cross_link(struct builder *builder, struct holder holder, const char *link,
                         const H5L_info_t *info, const char *rest, unsigned hops)
{
    SCOPED char *value = h5press_allocate(info->u.val_size + 1, 1);
    if (hops >= MAX_HOPS || H5Lget_val(holder.file, link, value, info->u.val_size, H5P_DEFAULT) < 0)
        return ABSENT;
    if (info->type == H5L_TYPE_SOFT) {
        int group_length = value[0] == '/' ? 0 : (int)(h5press_base_name(link) - link);
        SCOPED char *path = h5press_format("%.*s%s%s", group_length, link, value, rest);
        return follow_path(builder, holder, path, hops + 1);
    }
    const char *name = NULL;
    const char *object = NULL;
    if (info->type != H5L_TYPE_EXTERNAL ||
        H5Lunpack_elink_val(value, info->u.val_size, NULL, &name, &object) < 0)
        return ABSENT;
    /* A link of the top file owns its source, by whichever path it is reached. */
    SCOPED char *group = h5press_folder_of(link);
    size_t parent = holder.source == TOP_FILE ? node_at(builder, holder, group) : ABSENT;
    SCOPED char *owner =
        h5press_join(parent == ABSENT ? group : builder->graph->inventory->objects[parent].path,
                     h5press_base_name(link));
    holder.owner = owner;
    SCOPED char *path = h5press_format("%s%s", object, rest);
    return follow_name(builder, holder, H5PRESS_SOURCE_LINK, name, path, hops + 1);
}

/* Returns the node at the end of the path. */
static size_t follow_path(struct builder *builder, struct holder holder, const char *path,
                          unsigned hops)
{
    for (const char *rest = path + strspn(path, "/"); *rest; rest += strspn(rest, "/")) {
        rest += strcspn(rest, "/");
        SCOPED char *link = h5press_format("%.*s", (int)(rest - path), path);
        if (strcmp(h5press_base_name(link), ".") == 0)
            continue;
        H5L_info_t info;
        if (H5Lget_info(holder.file, link, &info, H5P_DEFAULT) < 0)
            return ABSENT;
        if (info.type != H5L_TYPE_HARD)
            return cross_link(builder, holder, link, &info, rest, hops);
    }
    return node_at(builder, holder, path);
}

/* Whether the source was found elsewhere than *earlier, which then becomes its place. */
static bool is_news(const struct h5press_source *source, const char **earlier)
{
    const char *place = source->found ? source->found : "";
    bool differs = !*earlier || strcmp(place, *earlier) != 0;
    *earlier = place;
    return differs;
}

static void follow_mapping(struct builder *builder, struct holder holder, size_t virtual,
                           const struct h5press_place *place)
{
    struct h5press_graph *graph = builder->graph;
    const char *first_file = NULL;
    const char *last_file = NULL;
    for (size_t block = 0;; block++) {
        bool file_varies = false;
        bool path_varies = false;
        SCOPED char *name = h5press_expand_source_name(place->file, block, &file_varies);
        SCOPED char *path = h5press_expand_source_name(place->dataset, block, &path_varies);
        size_t first = graph->source_count;
        size_t node = strcmp(name, ".") == 0
                          ? follow_path(builder, holder, path, 0)
                          : follow_name(builder, holder, H5PRESS_SOURCE_VIRTUAL, name, path, 0);
        add_edge(builder, virtual, node, false);
        bool was_added = graph->source_count > first;
        /* The gap that ends a series is no missing source. */
        if (node == ABSENT && block > 0 && was_added) {
            graph->sources[first].lacks_object = false;
            if (!graph->sources[first].found && graph->source_count == first + 1)
                free_source(&graph->sources[--graph->source_count]);
        }
        if (node == ABSENT || (!file_varies && !path_varies))
            return;
        if (!was_added)
            continue;
        /* A series would never end if each block gave the same files and sought nothing new. */
        bool is_new_start = is_news(&graph->sources[first], &first_file);
        bool is_new_end = is_news(&graph->sources[graph->source_count - 1], &last_file);
        if (!is_new_start && !is_new_end && (!path_varies || node == UNREADABLE))
            return;
    }
}

/* Its extent is not asked for, as HDF5 would open the sources for that. */
static bool read_dataset(struct builder *builder, struct holder holder, size_t node,
                         const char *path, struct h5press_error *error)
{
    SCOPED_ID id = H5Dopen2(holder.file, path, H5P_DEFAULT);
    SCOPED_ID dcpl = id < 0 ? id : H5Dget_create_plist(id);
    if (!h5press_ok(dcpl, "cannot open the dataset", error))
        return false;
    struct h5press_dataset dataset = {.dcpl = dcpl, .layout = H5Pget_layout(dcpl)};
    for (size_t i = 0, count = h5press_count_places(&dataset); i < count; i++) {
        struct h5press_place place = h5press_place(&dataset, i);
        if (dataset.layout == H5D_VIRTUAL)
            follow_mapping(builder, holder, node, &place);
        else
            add_source(builder, holder, H5PRESS_SOURCE_STORAGE, place.file);
    }
    return true;
}

static bool read_top_object(struct builder *builder, size_t index, struct h5press_error *error)
{
    const struct h5press_inventory *inventory = builder->graph->inventory;
    const struct h5press_object *object = &inventory->objects[index];
    struct holder holder = {inventory->file, TOP_FILE, object->path};
    if (h5press_may_be_elsewhere(inventory, index))
        return read_dataset(builder, holder, index, object->path, error) ||
               h5press_blame(object, error);
    for (size_t i = object->first_link; i < object->first_link + object->link_count; i++) {
        if (inventory->links[i].type == H5L_TYPE_HARD)
            continue;
        SCOPED char *path = h5press_join(object->path, inventory->links[i].name);
        add_edge(builder, inventory->count + i, follow_path(builder, holder, path, 0), true);
    }
    return true;
}

static herr_t add_member(hid_t group, const char *name, const H5L_info_t *info, void *names)
{
    (void)group, (void)info;
    h5press_texts_add(names, name, SIZE_MAX);
    return H5_ITER_CONT;
}

/* Damage in another file is noted on its source, and is no error of the top file. */
static void read_reached(struct builder *builder, size_t index, hid_t file)
{
    struct h5press_graph *graph = builder->graph;
    struct h5press_reached reached = graph->reached[index];
    struct holder holder = {file, reached.source, NULL};
    struct h5press_error ignored;
    SCOPED_TEXTS members = {0};
    SCOPED_ID object = H5Oopen(file, reached.path, H5P_DEFAULT);
    bool ok = object >= 0;
    if (reached.is_dataset)
        ok = read_dataset(builder, holder, graph->first_reached + index, reached.path, &ignored);
    else if (H5Iget_type(object) == H5I_GROUP)
        ok = H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, NULL, add_member, &members) >= 0;
    for (size_t i = 0; i < members.count; i++) {
        SCOPED char *path = h5press_join(reached.path, members.at[i]);
        follow_path(builder, holder, path, 0);
    }
    graph->reached[index].is_dataset &= ok;
    graph->sources[reached.source].is_unreadable |= !ok;
}

static int compare_sources(const void *a, const void *b)
{
    const struct h5press_source *first = a;
    const struct h5press_source *second = b;
    int order = strcmp(first->owner, second->owner);
    if (order == 0)
        order = strcmp(first->via, second->via);
    if (order == 0)
        order = strcmp(first->name, second->name);
    return order ? order : (int)first->kind - (int)second->kind;
}

/* Puts the sources in their final order, and merges those that repeat. */
static void sort_sources(struct h5press_graph *graph)
{
    if (graph->source_count == 0)
        return;
    qsort(graph->sources, graph->source_count, sizeof *graph->sources, compare_sources);
    struct h5press_source *kept = graph->sources;
    for (size_t i = 1; i < graph->source_count; i++) {
        struct h5press_source *source = &graph->sources[i];
        if (compare_sources(kept, source) == 0 && !strcmp(last_tried(kept), last_tried(source))) {
            kept->is_unreadable |= source->is_unreadable;
            kept->lacks_object |= source->lacks_object;
            free_source(source);
        } else {
            *++kept = *source;
        }
    }
    graph->source_count = (size_t)(kept - graph->sources) + 1;
}

bool h5press_build_graph(const struct h5press_inventory *inventory, struct h5press_reader reader,
                         struct h5press_graph *graph, struct h5press_error *error)
{
    graph->inventory = inventory;
    graph->first_reached = inventory->count + inventory->link_count;
    struct builder builder = {graph, reader, .nodes = h5press_or_exit(json_object())};
    bool ok = true;
    for (size_t i = 0; ok && i < inventory->count; i++)
        ok = read_top_object(&builder, i, error);
    for (size_t next = 0; ok && next < graph->reached_count;) {
        const char *path = graph->reached[next].file;
        SCOPED_ID file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
        for (; next < graph->reached_count && !strcmp(graph->reached[next].file, path); next++)
            read_reached(&builder, next, file);
    }
    sort_sources(graph);
    json_decref(builder.nodes);
    h5press_text_set_free(&builder.edges);
    return ok;
}

void h5press_graph_free(struct h5press_graph *graph)
{
    for (size_t i = 0; i < graph->source_count; i++)
        free_source(&graph->sources[i]);
    for (size_t i = 0; i < graph->reached_count; i++) {
        free(graph->reached[i].file);
        free(graph->reached[i].path);
    }
    free(graph->sources);
    free(graph->reached);
    free(graph->edges);
}

const char *h5press_source_problem(const struct h5press_source *source)
{
    if (!source->found)
        return "is not found";
    if (source->is_unreadable)
        return "cannot be read";
    return source->lacks_object ? "lacks the dataset or group" : NULL;
}

const struct h5press_source *h5press_found_source(const struct h5press_graph *graph,
                                                  const struct h5press_source *like)
{
    const struct h5press_source *match =
        graph->source_count
            ? bsearch(like, graph->sources, graph->source_count, sizeof *like, compare_sources)
            : NULL;
    return match && match->found ? match : NULL;
}

char *h5press_node_path(const struct h5press_graph *graph, size_t node)
{
    const struct h5press_inventory *inventory = graph->inventory;
    if (node >= graph->first_reached)
        return h5press_format("%s", graph->reached[node - graph->first_reached].path);
    if (node < inventory->count)
        return h5press_format("%s", inventory->objects[node].path);
    size_t link = node - inventory->count;
    const struct h5press_object *group = inventory->objects;
    while (link < group->first_link || link >= group->first_link + group->link_count)
        group++;
    return h5press_join(group->path, inventory->links[link].name);
}

bool h5press_open_node(const struct h5press_graph *graph, size_t node,
                       struct h5press_dataset *dataset, struct h5press_error *error)
{
    const struct h5press_inventory *inventory = graph->inventory;
    if (node < inventory->count)
        return h5press_dataset_open(inventory->file, inventory->objects[node].path, dataset, error);
    const struct h5press_reached *reached = &graph->reached[node - graph->first_reached];
    SCOPED_ID file = H5Fopen(reached->file, H5F_ACC_RDONLY, H5P_DEFAULT);
    return h5press_ok(file, "cannot open it", error) &&
           h5press_dataset_open(file, reached->path, dataset, error);
}
