/*
 * Each output has a small text file of its own in the ledger folder, so shards have no file in
 * common. A line there says: a file with this stamp and checksum was made with these options, from
 * an input with that stamp and checksum in that folder. Stamps settle most questions without a
 * read. Where one has changed, the checksum tells a move or a copy from an edit.
 *
 * A line is added before the output gets its name, and earlier lines stay. Wherever a run is
 * killed, the file that has the name, old or new, is therefore known as ours. The renaming changes
 * the stamp, so another line follows it.
 *
 * A line also says what masters needed exact, and whether the input may have links of its own.
 *
 * The lines of release 1.1 end before the checksums, and have only the output's size and mtime.
 *
 * The ledger is also the lock on its output. Where a file system has no locks, shards are still
 * safe from each other, as each removes only the partial files of its own outputs.
 */
#include "tools/folders/ledger.h"

#include "tools/base/temporaries.h"
#include "tools/repack/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define LINK_STAMP "link"

struct line {
    struct h5press_stamp output, input, options, verified;
    struct h5press_stamp output_checksum, input_checksum, folder, exact, links;
};

#define LINE_FORMAT(FIELD)                                                                         \
    "output=" FIELD " input=" FIELD " options=" FIELD " verified=" FIELD " output_sum=" FIELD      \
    " input_sum=" FIELD " folder=" FIELD " exact=" FIELD " links=" FIELD
enum { FIELDS = 9, FIELDS_OF_1_1 = 4 };

static bool is_of_1_1(const struct line *line)
{
    return strchr(line->output.text, ',') == strrchr(line->output.text, ',');
}

struct h5press_origin h5press_link_origin(const char *path, const char *target)
{
    return (struct h5press_origin){
        .input = {.path = path, .stamp = {LINK_STAMP}, .checksum = {LINK_STAMP}},
        .options = h5press_key_of(target),
        .is_verified = true};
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

static char *ledger_path(const char *root, struct h5press_tag tag)
{
    return h5press_format("%s/" H5PRESS_LEDGER_FOLDER "/%s", root, tag.text);
}

/* The whole lines of an output's ledger, for free(). *count starts at 0. */
static struct line *read_ledger(const char *root, const char *path, size_t *count)
{
    SCOPED char *ledger = ledger_path(root, h5press_tag_of(path));
    FILE *stream = fopen(ledger, "r");
    struct line *lines = NULL;
    _Static_assert(sizeof lines->output.text == 127 + 1, "the width of a field");
    for (char text[2 * sizeof *lines]; stream && fgets(text, sizeof text, stream);) {
        struct line line = {0};
        int fields =
            sscanf(text, LINE_FORMAT("%127s"), line.output.text, line.input.text, line.options.text,
                   line.verified.text, line.output_checksum.text, line.input_checksum.text,
                   line.folder.text, line.exact.text, line.links.text);
        if (fields == FIELDS || (fields == FIELDS_OF_1_1 && is_of_1_1(&line))) {
            h5press_make_room(&lines, *count, sizeof line);
            lines[(*count)++] = line;
        }
    }
    if (stream)
        fclose(stream);
    return lines;
}

/* What was kept exact for a master stays so when no master is left in the input. */
static bool has_options(const struct line *line, const struct h5press_origin *origin)
{
    return strcmp(line->options.text, tag_of_key(origin->options).text) == 0 &&
           (!origin->exact || strcmp(line->exact.text, tag_of_key(origin->exact).text) == 0) &&
           (!origin->is_verified || strcmp(line->verified.text, "1") == 0);
}

static bool has_output_stamp(const struct line *line, const struct h5press_file_state *output)
{
    return is_of_1_1(line) ? h5press_has_size_and_mtime(output, line->output.text)
                           : strcmp(output->stamp.text, line->output.text) == 0;
}

bool h5press_is_stamped_current(const char *root, const char *path,
                                const struct h5press_file_state *output,
                                const struct h5press_origin *origin)
{
    size_t count = 0;
    SCOPED struct line *lines = read_ledger(root, path, &count);
    for (size_t i = 0; i < count; i++)
        if (has_output_stamp(&lines[i], output) && has_options(&lines[i], origin) &&
            strcmp(origin->input.stamp.text, lines[i].input.text) == 0)
            return true;
    return false;
}

bool h5press_is_known_unlinked(const char *root, const char *path, const char *input)
{
    size_t count = 0;
    SCOPED struct line *lines = read_ledger(root, path, &count);
    struct h5press_stamp stamp = h5press_input_state(input).stamp;
    for (size_t i = 0; i < count; i++)
        if (strcmp(stamp.text, lines[i].input.text) == 0 && strcmp(lines[i].links.text, "0") == 0)
            return true;
    return false;
}

/* A file that takes the place of another in the same folder is its next version. */
static bool is_later_version(const struct line *line, const struct h5press_file_state *input)
{
    if (is_of_1_1(line))
        return h5press_is_file_of(input, line->input.text);
    return strcmp(line->folder.text, h5press_folder_identity(input->path).text) == 0;
}

static enum h5press_output_kind judge_by(const struct line *line, struct h5press_file_state *output,
                                         struct h5press_origin *origin)
{
    if (!has_output_stamp(line, output) &&
        !h5press_is_unchanged(output, line->output.text, line->output_checksum.text))
        return H5PRESS_OUTPUT_FOREIGN;
    if (h5press_is_unchanged(&origin->input, line->input.text, line->input_checksum.text))
        return has_options(line, origin) ? H5PRESS_OUTPUT_CURRENT : H5PRESS_OUTPUT_STALE;
    /* A link holds no data that could be lost. */
    return output->is_link || is_later_version(line, &origin->input)
               ? H5PRESS_OUTPUT_STALE
               : H5PRESS_OUTPUT_OF_OTHER_INPUT;
}

enum h5press_output_kind h5press_judge_output(const char *root, const char *path,
                                              struct h5press_file_state *output,
                                              struct h5press_origin *origin)
{
    enum h5press_output_kind best = H5PRESS_OUTPUT_FOREIGN;
    size_t count = 0;
    SCOPED struct line *lines = read_ledger(root, path, &count);
    for (const struct line *line = lines; count-- > 0; line++) {
        enum h5press_output_kind kind = judge_by(line, output, origin);
        origin->is_unlinked |= kind == H5PRESS_OUTPUT_CURRENT && strcmp(line->links.text, "0") == 0;
        best = kind > best ? kind : best;
    }
    return best;
}

bool h5press_make_ledger_folder(const char *root, struct h5press_error *error)
{
    SCOPED char *ledgers = h5press_join(root, H5PRESS_LEDGER_FOLDER);
    return h5press_make_folder(ledgers, H5PRESS_ALL_RIGHTS, error);
}

int h5press_lock_output(const char *root, struct h5press_tag tag, struct h5press_error *error)
{
    SCOPED char *ledger = ledger_path(root, tag);
    int lock =
        open(ledger, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, H5PRESS_OPEN_MODE);
    if (lock < 0) {
        h5press_set_error(error, "cannot write %s: %s", ledger, strerror(errno));
    } else if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        h5press_set_error(error, "another h5press is writing its output just now");
        close(lock);
        return -1;
    }
    return lock;
}

bool h5press_enter_output(int lock, struct h5press_file_state *output,
                          struct h5press_origin *origin, struct h5press_error *error)
{
    struct h5press_file_state *input = &origin->input;
    if (!*h5press_checksum(input) || !*h5press_checksum(output))
        return h5press_fail(error, "cannot read it or its output for a checksum: %s",
                            strerror(errno));
    /* The first newline ends any line that a full disk has cut short. */
    bool ok = dprintf(lock, "\n" LINE_FORMAT("%s") "\n", output->stamp.text, input->stamp.text,
                      tag_of_key(origin->options).text, origin->is_verified ? "1" : "0",
                      output->checksum.text, input->checksum.text,
                      h5press_folder_identity(input->path).text, tag_of_key(origin->exact).text,
                      origin->is_unlinked ? "0" : "1") > 0;
    if (ok && h5press_sync(lock))
        return true;
    return h5press_fail(error, "cannot write its ledger in " H5PRESS_LEDGER_FOLDER ": %s",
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
    int lock = h5press_lock_output(root, tag_of_key(key), &ignored);
    if (lock >= 0) {
        unlink(path);
        close(lock);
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
        SCOPED char *path = h5press_join(root, tree.at[i].path);
        clear_temporary(root, path, shard);
    }
    return true;
}
