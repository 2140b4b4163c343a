/*
 * HDF5 also looks for sources in the reader's working folder, where one of the two files may find
 * the other's by chance. So each is taken as a reader in its own folder would find it.
 */
#include "tools/verify/verify_steps.h"

#include "tools/base/paths.h"
#include "tools/base/texts.h"
#include "tools/links/graph.h"

static void adopt_findings(const struct h5press_verifier *verifier,
                           const struct h5press_source *source, const struct h5press_verdict *inner)
{
    verifier->verdict->datasets += inner->datasets;
    verifier->verdict->changed += inner->changed;
    for (size_t i = 0; i < inner->count; i++)
        h5press_note_difference(verifier->verdict, source->owner, "in its source '%s', %s: %s",
                                source->name, inner->differences[i].path,
                                inner->differences[i].text);
    for (size_t i = 0; i < inner->paired_count; i++) {
        struct h5press_paired dataset = inner->paired[i];
        SCOPED char *path = h5press_format("%s:%s", source->name, dataset.path);
        dataset.path = path;
        h5press_note_paired(verifier->verdict, &dataset);
    }
}

static bool compare_found(const struct h5press_verifier *verifier, const struct h5press_source *a,
                          const struct h5press_source *b)
{
    struct h5press_error *error = verifier->error;
    if (h5press_same_file(a->found, b->found) || h5press_same_contents(a->found, b->found))
        return true;
    if (a->kind == H5PRESS_SOURCE_STORAGE) {
        verifier->verdict->changed++;
        h5press_note_difference(verifier->verdict, a->owner,
                                "its external file '%s' has other bytes, or cannot be read",
                                a->name);
        return true;
    }
    SCOPED_VERDICT verdict = {0};
    SCOPED_INVENTORY first = {0};
    SCOPED_INVENTORY second = {0};
    struct h5press_verifier inner = {.pairing = {&first, &second, NULL},
                                     .leeway = verifier->leeway,
                                     .is_source = true,
                                     .resources = verifier->resources,
                                     .verdict = &verdict,
                                     .error = error};
    if (!h5press_inventory_open(a->found, &first, error) ||
        !h5press_inventory_open(b->found, &second, error) || !h5press_verify_inventories(inner))
        return h5press_fail(error, "%s: in its source '%s', %s", a->owner, a->name, error->text);
    adopt_findings(verifier, a, &verdict);
    return true;
}

static void note_lost(const struct h5press_verifier *verifier, const struct h5press_graph *finder,
                      const struct h5press_graph *other, const char *which)
{
    for (size_t i = 0; i < finder->source_count; i++) {
        const struct h5press_source *source = &finder->sources[i];
        if (source->found && !h5press_found_source(other, source))
            h5press_note_difference(verifier->verdict, source->owner,
                                    "it takes data from '%s', which only the %s file finds",
                                    source->name, which);
    }
}

bool h5press_verify_sources(const struct h5press_verifier *verifier, const char *path_a,
                            const char *path_b)
{
    SCOPED_GRAPH a = {0};
    SCOPED_GRAPH b = {0};
    struct h5press_reader reader_a = {path_a, H5PRESS_WORK_BESIDE, NULL};
    struct h5press_reader reader_b = {path_b, H5PRESS_WORK_BESIDE, NULL};
    if (!h5press_build_graph(verifier->pairing.a, reader_a, &a, verifier->error) ||
        !h5press_build_graph(verifier->pairing.b, reader_b, &b, verifier->error))
        return false;
    note_lost(verifier, &a, &b, "first");
    note_lost(verifier, &b, &a, "second");
    SCOPED_TEXT_SET compared = {0}; /* pairs of paths, which several owners may share */
    for (size_t i = 0; i < a.source_count; i++) {
        const struct h5press_source *source = &a.sources[i];
        const struct h5press_source *partner = h5press_found_source(&b, source);
        if (!source->found || !partner || (source->is_top_file && partner->is_top_file))
            continue;
        SCOPED char *pair = h5press_format("%s\n%s", source->found, partner->found);
        if (h5press_text_set_add(&compared, pair) && !compare_found(verifier, source, partner))
            return false;
    }
    return true;
}
