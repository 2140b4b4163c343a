/*
 * HDF5 also looks for sources in the reader's working folder, where one of the two files may find
 * the other's by chance. So each is taken as a reader in its own folder would find it.
 */
#include "tools/verify/verify_sources.h"

#include "tools/base/paths.h"
#include "tools/base/texts.h"
#include "tools/links/sources.h"

#include <errno.h>

struct source_check {
    const struct h5press_verifier *verifier;
    h5press_file_comparison compare;
    struct h5press_text_set compared; /* pairs of paths, which several owners may share */
};

bool h5press_same_bytes(FILE *a, FILE *b, uint64_t count)
{
    uint8_t bytes_a[16 * KIB];
    uint8_t bytes_b[sizeof bytes_a];
    while (count > 0) {
        size_t wanted = min_u64(count, sizeof bytes_a);
        size_t length = fread(bytes_a, 1, wanted, a);
        if (fread(bytes_b, 1, wanted, b) != length || memcmp(bytes_a, bytes_b, length) != 0)
            return false;
        if (length < wanted)
            return !ferror(a) && !ferror(b);
        count -= length;
    }
    return true;
}

static bool compare_bytes(const char *path_a, const char *path_b, bool *same,
                          struct h5press_error *error)
{
    FILE *a = fopen(path_a, "rb");
    if (!a)
        return h5press_fail(error, "%s: %s", path_a, strerror(errno));
    FILE *b = fopen(path_b, "rb");
    if (b) {
        *same = h5press_same_bytes(a, b, UINT64_MAX);
        fclose(b);
    } else {
        h5press_set_error(error, "%s: %s", path_b, strerror(errno));
    }
    fclose(a);
    return b != NULL;
}

/* Takes over `text`, which is NULL if it could not be made. */
static bool note(const struct h5press_verifier *verifier, const char *owner, char *text)
{
    bool ok = text && h5press_note_difference(verifier->verdict, owner, text, verifier->error);
    free(text);
    return ok;
}

static bool adopt_findings(const struct h5press_verifier *verifier,
                           const struct h5press_source *source, const struct h5press_verdict *inner)
{
    struct h5press_error *error = verifier->error;
    verifier->verdict->datasets += inner->datasets;
    verifier->verdict->changed += inner->changed;
    for (size_t i = 0; i < inner->count; i++)
        if (!note(verifier, source->owner,
                  h5press_format("in its source '%s', %s: %s", source->name,
                                 inner->differences[i].path, inner->differences[i].text)))
            return false;
    for (size_t i = 0; i < inner->compared_count; i++) {
        struct h5press_compared dataset = inner->compared[i];
        SCOPED char *path = h5press_format("%s:%s", source->name, dataset.path);
        dataset.path = path;
        if (!path || !h5press_note_compared(verifier->verdict, &dataset, error))
            return false;
    }
    return true;
}

static bool compare_found(struct source_check *check, const struct h5press_source *a,
                          const struct h5press_source *b)
{
    const struct h5press_verifier *verifier = check->verifier;
    struct h5press_error *error = verifier->error;
    if (h5press_same_file(a->found, b->found) || (a->is_listed_file && b->is_listed_file))
        return true;
    SCOPED char *pair = h5press_format("%s\n%s", a->found, b->found);
    bool is_new = false;
    if (!pair || !(is_new = h5press_text_set_add(&check->compared, pair), true))
        return false;
    if (!is_new)
        return true;
    bool same = false;
    if (!compare_bytes(a->found, b->found, &same, error))
        return false;
    if (same)
        return true;
    if (a->kind == H5PRESS_SOURCE_STORAGE) {
        verifier->verdict->changed++;
        return note(verifier, a->owner,
                    h5press_format("its external file '%s' has other bytes", a->name));
    }
    SCOPED_VERDICT inner = {0};
    if (!check->compare(verifier, a->found, b->found, &inner))
        return h5press_fail(error, "%s: in its source '%s', %s", a->owner, a->name, error->text);
    return adopt_findings(verifier, a, &inner);
}

static const struct h5press_source *found_in(const struct h5press_sources *sources,
                                             const struct h5press_source *like)
{
    const struct h5press_source *match = h5press_matching_source(sources, like);
    return match && match->found ? match : NULL;
}

static bool note_lost(const struct h5press_verifier *verifier, const struct h5press_sources *finder,
                      const struct h5press_sources *other, const char *which)
{
    for (size_t i = 0; i < finder->count; i++) {
        const struct h5press_source *source = &finder->at[i];
        if (source->found && !found_in(other, source) &&
            !note(verifier, source->owner,
                  h5press_format("it takes data from '%s', which only the %s file finds",
                                 source->name, which)))
            return false;
    }
    return true;
}

bool h5press_verify_sources(const struct h5press_verifier *verifier, const char *path_a,
                            const char *path_b, h5press_file_comparison compare)
{
    SCOPED_SOURCES a = {0};
    SCOPED_SOURCES b = {0};
    struct h5press_error *error = verifier->error;
    if (!h5press_list_sources(verifier->pairing.a, path_a, H5PRESS_WORK_BESIDE, &a, error) ||
        !h5press_list_sources(verifier->pairing.b, path_b, H5PRESS_WORK_BESIDE, &b, error))
        return false;
    if (!note_lost(verifier, &a, &b, "first") || !note_lost(verifier, &b, &a, "second"))
        return false;
    struct source_check check = {.verifier = verifier, .compare = compare};
    bool ok = true;
    for (size_t i = 0; ok && i < a.count; i++) {
        const struct h5press_source *partner = found_in(&b, &a.at[i]);
        if (a.at[i].found && partner)
            ok = compare_found(&check, &a.at[i], partner);
    }
    h5press_text_set_free(&check.compared);
    return ok;
}
