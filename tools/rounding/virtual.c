/*
 * A virtual dataset or a link holds no values: it shows those of others. So what protects it must
 * protect those, and whatever they show in turn.
 */
#include "tools/rounding/conventions.h"
#include "tools/rounding/variable.h"

/* What a virtual dataset's attributes say of the values of one kind of source. */
struct view {
    const struct h5press_dataset *virtual;
    struct h5press_variable variable; /* kept, since reading it takes time for each mapping */
};

static bool has_other_attributes(hid_t virtual, hid_t source)
{
    static const char *const markers[] = {"_FillValue", "missing_value", "valid_range", "valid_min",
                                          "valid_max"};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (H5Aexists(virtual, markers[i]) > 0 && H5Aexists(source, markers[i]) <= 0)
            return true;
    return false;
}

static bool are_alike(const struct h5press_parts *a, const struct h5press_parts *b)
{
    return a->count == b->count && a->at[0].size == b->at[0].size && a->at[0].fill == b->at[0].fill;
}

/* Rounding keeps the missing values that a dataset declares itself, and knows of no others. */
static bool adds_missing_values(struct view *view, const struct h5press_graph *graph, size_t node)
{
    struct h5press_error ignored; /* what does not open is not rounded */
    SCOPED_DATASET source = {0};
    if (!h5press_open_node(graph, node, &source, &ignored))
        return false;
    if (has_other_attributes(view->virtual->id, source.id))
        return true;
    if (source.floats.count == 0)
        return false;
    if (!are_alike(&view->variable.floats, &source.floats)) {
        struct h5press_dataset shown = source;
        shown.id = view->virtual->id;
        view->variable = h5press_read_variable(&shown);
    }
    const struct h5press_variable *needed = &view->variable;
    struct h5press_variable kept = h5press_read_variable(&source);
    for (size_t i = 0; i < needed->marker_count; i++)
        if (!h5press_is_missing(&kept, needed->markers[i].low) ||
            !h5press_is_missing(&kept, needed->markers[i].high))
            return true;
    return needed->valid.low > kept.valid.low || needed->valid.high < kept.valid.high;
}

bool h5press_strengthen(enum h5press_reason *reason, enum h5press_reason other)
{
    if (h5press_is_firm(*reason) || other == REASON_NONE || other == *reason)
        return false;
    *reason = other;
    return true;
}

/* Takes the edges of one virtual dataset, from `first` on. Returns the index of the next edge. */
static size_t protect_marked(const struct h5press_graph *graph, size_t first,
                             enum h5press_reason *reasons, size_t *causes)
{
    size_t node = graph->edges[first].from;
    struct h5press_error ignored; /* planning reports a dataset that does not open */
    SCOPED_DATASET virtual = {0};
    bool may_add = !graph->edges[first].is_link && !h5press_is_firm(reasons[node]) &&
                   h5press_open_node(graph, node, &virtual, &ignored);
    if (may_add && virtual.whole.rank > 2)
        reasons[node] = REASON_NONE; /* it is no list of a mesh's nodes */
    struct view view = {.virtual = &virtual};
    for (; first < graph->edge_count && graph->edges[first].from == node; first++) {
        size_t source = graph->edges[first].to;
        if (may_add && !h5press_is_firm(reasons[source]) &&
            adds_missing_values(&view, graph, source)) {
            reasons[source] = REASON_MARKED_ELSEWHERE;
            causes[source] = node;
        }
    }
    return first;
}

size_t *h5press_spread_protections(const struct h5press_graph *graph, enum h5press_reason *reasons)
{
    size_t count = graph->first_reached + graph->reached_count;
    size_t *causes = h5press_allocate(count, sizeof *causes);
    for (size_t i = 0; i < count; i++)
        causes[i] = i;
    for (size_t i = 0; i < graph->edge_count;)
        i = protect_marked(graph, i, reasons, causes);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < graph->edge_count; i++) {
            struct h5press_edge edge = graph->edges[i];
            enum h5press_reason reason = reasons[edge.from];
            if (!edge.is_link && h5press_is_firm(reason))
                reason = REASON_SHOWN_AS_EXACT;
            if (h5press_strengthen(&reasons[edge.to], reason)) {
                causes[edge.to] = causes[edge.from];
                changed = true;
            }
        }
    }
    return causes;
}
