/*
 * Each output has a small text file of its own in the records folder, so shards have no file in
 * common. A line there says: a file with this size and date was made from this input with these
 * options.
 *
 * The line is added before the output gets its name, and earlier lines stay. Wherever a run is
 * killed, the file that has the name, old or new, is therefore known as ours.
 *
 * The record is also the lock on its output. Where a file system has no locks, shards are still
 * safe from each other, as each removes only the partial files of its own outputs.
 */
#include "lib/files/folders/ledger.h"

#include "lib/files/model/scratch_copy.h"
#include "lib/files/repack/temporaries.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

#define RECORD_MODE (S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)

struct line {
    char text[3 * sizeof(struct h5press_stamp)];
};

/* Only the system sets the time of the last change of status. */
struct h5press_stamp h5press_input_stamp(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    struct h5press_stamp stamp;
    snprintf(stamp.text, sizeof stamp.text, "%jd,%jd.%09ld,%jd.%09ld,%ju", (intmax_t)status.st_size,
             (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
             (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, (uintmax_t)status.st_ino);
    return stamp;
}

/* The start of a line. It outlasts a renaming, a change of mode, and a copy that keeps dates. */
static bool stamp_output(const char *path, struct h5press_stamp *stamp)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    snprintf(stamp->text, sizeof stamp->text, "output=%jd,%jd.%09ld ", (intmax_t)status.st_size,
             (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    return true;
}

static struct line format_line(const struct h5press_stamp *output,
                               const struct h5press_origin *origin, bool is_verified)
{
    struct line line;
    snprintf(line.text, sizeof line.text, "%sinput=%s options=%016" PRIx64 " verified=%d\n",
             output->text, origin->input.text, origin->options, is_verified);
    return line;
}

static struct h5press_tag tag_of_key(uint64_t key)
{
    struct h5press_tag tag;
    snprintf(tag.text, sizeof tag.text, "%016" PRIx64, key);
    return tag;
}

struct h5press_tag h5press_tag_of(const char *path)
{
    return tag_of_key(h5press_key_of(path));
}

static char *record_path(const char *root, struct h5press_tag tag, struct h5press_error *error)
{
    return h5press_new_text(error, "%s/" H5PRESS_RECORDS_FOLDER "/%s", root, tag.text);
}

enum h5press_standing h5press_standing_of(const char *root, const char *path,
                                          const struct h5press_origin *origin)
{
    struct h5press_error ignored;
    SCOPED char *output = h5press_join(root, path, &ignored);
    SCOPED char *record = record_path(root, h5press_tag_of(path), &ignored);
    struct h5press_stamp stamp;
    if (!output || !record)
        return H5PRESS_OUTPUT_FOREIGN;
    if (!stamp_output(output, &stamp))
        return H5PRESS_OUTPUT_ABSENT;
    FILE *stream = fopen(record, "r");
    if (!stream)
        return H5PRESS_OUTPUT_FOREIGN;
    struct line as_asked = format_line(&stamp, origin, origin->is_verified);
    struct line verified = format_line(&stamp, origin, true);
    enum h5press_standing standing = H5PRESS_OUTPUT_FOREIGN;
    for (struct line line; fgets(line.text, sizeof line.text, stream);) {
        if (strcmp(line.text, as_asked.text) == 0 || strcmp(line.text, verified.text) == 0)
            standing = H5PRESS_OUTPUT_CURRENT;
        else if (strncmp(line.text, stamp.text, strlen(stamp.text)) == 0)
            standing = H5PRESS_OUTPUT_STALE;
    }
    fclose(stream);
    return standing;
}

static int claim_record(const char *root, struct h5press_tag tag, struct h5press_error *error)
{
    SCOPED char *record = record_path(root, tag, error);
    if (!record)
        return -1;
    int claim = open(record, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, RECORD_MODE);
    if (claim < 0) {
        h5press_set_error(error, "cannot write %s: %s", record, strerror(errno));
    } else if (flock(claim, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        h5press_set_error(error, "another h5press is writing its output just now");
        close(claim);
        return -1;
    }
    return claim;
}

int h5press_claim_output(const char *root, const char *path, struct h5press_error *error)
{
    return claim_record(root, h5press_tag_of(path), error);
}

bool h5press_enter_output(int claim, const char *partial, const struct h5press_origin *origin,
                          struct h5press_error *error)
{
    struct h5press_stamp stamp;
    /* The first newline ends any line that a full disk has cut short. */
    bool ok = stamp_output(partial, &stamp) &&
              dprintf(claim, "\n%s", format_line(&stamp, origin, origin->is_verified).text) > 0;
    /* EINVAL comes from file systems that have nothing to sync. */
    if (ok && (fsync(claim) == 0 || errno == EINVAL))
        return true;
    return h5press_fail(error, "cannot write its record in " H5PRESS_RECORDS_FOLDER ": %s",
                        strerror(errno));
}

/* False for the partial file of a repack of one file, which carries no tag. */
static bool read_key(const char *name, uint64_t *key)
{
    const char *tag = name + strlen(H5PRESS_PARTIAL_PREFIX);
    char *end = NULL;
    *key = strtoull(tag, &end, 16);
    return end == tag + strlen(tag_of_key(*key).text) && *end == '-';
}

static void clear_temporary(const char *root, const char *path, struct h5press_shard shard)
{
    const char *name = h5press_base_name(path);
    /* A scratch file is used without its name, so losing that harms no run. */
    if (strncmp(name, H5PRESS_SCRATCH_PREFIX, strlen(H5PRESS_SCRATCH_PREFIX)) == 0) {
        unlink(path);
        return;
    }
    uint64_t key = 0;
    if (!read_key(name, &key) || !h5press_shard_has(shard, key))
        return;
    struct h5press_error ignored;
    int claim = claim_record(root, tag_of_key(key), &ignored);
    if (claim >= 0) {
        unlink(path);
        close(claim);
    }
}

bool h5press_clear_partials(const char *root, struct h5press_shard shard,
                            struct h5press_error *error)
{
    SCOPED_FOLDER_TREE tree = {0};
    if (!h5press_list_tree(root, NULL, &tree, error))
        return false;
    for (size_t i = 0; i < tree.count; i++) {
        if (tree.at[i].kind != H5PRESS_ENTRY_TEMPORARY)
            continue;
        SCOPED char *path = h5press_join(root, tree.at[i].path, error);
        if (!path)
            return false;
        clear_temporary(root, path, shard);
    }
    return true;
}
