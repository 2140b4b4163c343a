#include "tools/folders/file_state.h"

#include "tools/base/paths.h"
#include "tools/folders/tree.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

#define READ_BYTES (64 * KIB)

/* The parts of a stamp. */
enum part { SIZE_PART, MTIME_PART, CTIME_PART, INODE_PART };

static struct h5press_file_state state_of(const char *path, int flags)
{
    struct h5press_file_state state = {.path = path};
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, flags) != 0)
        return state;
    state.is_link = S_ISLNK(status.st_mode);
    snprintf(state.stamp.text, sizeof state.stamp.text, "%jd,%jd.%09ld,%jd.%09ld,%ju",
             (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
             (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, (uintmax_t)status.st_ino);
    return state;
}

struct h5press_file_state h5press_input_state(const char *path)
{
    return state_of(path, 0);
}

struct h5press_file_state h5press_output_state(const char *path)
{
    return state_of(path, AT_SYMLINK_NOFOLLOW);
}

/* CRC-32 alone would miss a change to a block that ends in its own CRC-32, as chunks may. */
struct sums {
    uint32_t crc;
    uint32_t adler;
};

static bool add_bytes(struct sums *sums, const char *bytes, ssize_t count)
{
    if (count <= 0)
        return false;
    sums->crc = libdeflate_crc32(sums->crc, bytes, (size_t)count);
    sums->adler = libdeflate_adler32(sums->adler, bytes, (size_t)count);
    return true;
}

static bool add_contents(struct sums *sums, const struct h5press_file_state *state)
{
    char bytes[READ_BYTES];
    if (state->is_link)
        return add_bytes(sums, bytes, readlink(state->path, bytes, sizeof bytes));
    int descriptor = open(state->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t count = 0;
    do
        count = read(descriptor, bytes, sizeof bytes);
    while (add_bytes(sums, bytes, count));
    close(descriptor);
    return count == 0;
}

const char *h5press_checksum(struct h5press_file_state *state)
{
    struct sums sums = {.crc = 0, .adler = 1};
    if (!*state->checksum.text && add_contents(&sums, state))
        snprintf(state->checksum.text, sizeof state->checksum.text, "%08" PRIx32 "%08" PRIx32,
                 sums.crc, sums.adler);
    return state->checksum.text;
}

static const char *part_of(const char *stamp, enum part part)
{
    for (unsigned i = 0; i < part; i++) {
        stamp += strcspn(stamp, ",");
        stamp += *stamp == ',';
    }
    return stamp;
}

static bool has_part(const struct h5press_file_state *state, const char *stamp, enum part part)
{
    const char *own = part_of(state->stamp.text, part);
    const char *other = part_of(stamp, part);
    size_t length = strcspn(own, ",");
    return length > 0 && length == strcspn(other, ",") && strncmp(own, other, length) == 0;
}

bool h5press_is_unchanged(struct h5press_file_state *state, const char *stamp, const char *checksum)
{
    return strcmp(state->stamp.text, stamp) == 0 ||
           (*checksum && has_part(state, stamp, SIZE_PART) &&
            strcmp(h5press_checksum(state), checksum) == 0);
}

bool h5press_has_size_and_mtime(const struct h5press_file_state *state, const char *stamp)
{
    return has_part(state, stamp, SIZE_PART) && has_part(state, stamp, MTIME_PART);
}

/* In seconds; 0 where the file system does not keep it. A new file often gets a used inode. */
static double birth_of(const char *path)
{
    const double nanosecond = 1e-9;
#ifdef __APPLE__
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return (double)status.st_birthtime + nanosecond * (double)status.st_birthtimespec.tv_nsec;
#elif defined(STATX_BTIME)
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
        return 0;
    return (double)status.stx_btime.tv_sec + nanosecond * status.stx_btime.tv_nsec;
#else /* a C library older than statx() */
    (void)path, (void)nanosecond;
    return 0;
#endif
}

bool h5press_is_file_of(const struct h5press_file_state *state, const char *stamp)
{
    const double rounding = 1e-6; /* of a date in a double */
    double birth = birth_of(state->path);
    return has_part(state, stamp, INODE_PART) && birth > 0 &&
           birth <= strtod(part_of(stamp, CTIME_PART), NULL) + rounding;
}

struct h5press_stamp h5press_folder_identity(const char *file)
{
    struct h5press_stamp identity = {""};
    SCOPED char *folder = h5press_folder_of(file);
    SCOPED char *real = realpath(folder, NULL);
    struct stat status;
    if (!real || stat(real, &status) != 0)
        return identity;
    double birth = birth_of(real);
    snprintf(identity.text, sizeof identity.text, "%ju,%.6f,%" PRIx64, (uintmax_t)status.st_ino,
             birth, birth > 0 ? 0 : h5press_key_of(real));
    return identity;
}
