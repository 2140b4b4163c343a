#include "tools/repack/inherit.h"

#include "tools/base/memory.h"
#include "tools/repack/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODE_BITS ((mode_t)(S_ISUID | S_ISGID | S_ISVTX | H5PRESS_ALL_RIGHTS))

static bool fail_to_keep(const char *what, struct h5press_error *error)
{
    return h5press_fail(error, "the new file cannot be given its %s: %s", what, strerror(errno));
}

/* Other attributes can be set only while the file is writable, and chmod() edits these. */
enum attributes { PLAIN_ATTRIBUTES, ACCESS_LISTS };

#ifdef __APPLE__
#include <copyfile.h>
#define st_atim st_atimespec
#define st_mtim st_mtimespec

static bool copy_attributes(int from, int to, enum attributes kind, struct h5press_error *error)
{
    return fcopyfile(from, to, NULL, kind == ACCESS_LISTS ? COPYFILE_ACL : COPYFILE_XATTR) == 0 ||
           fail_to_keep("extended attributes", error);
}
#else
#include <linux/limits.h>
#include <sys/xattr.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_of_kind(const char *name, enum attributes kind)
{
    /* The system keeps these itself. They sign the bytes, or say where those lie. */
    static const char *const of_the_bytes[] = {"security.ima", "security.evm", "lustre."};
    for (size_t i = 0; i < COUNT_OF(of_the_bytes); i++)
        if (starts_with(name, of_the_bytes[i]))
            return false;
    return starts_with(name, "system.") == (kind == ACCESS_LISTS);
}

/* Sets or removes it, unless both files agree already. */
static bool match_attribute(int from, int to, const char *name)
{
    SCOPED char *wanted = h5press_allocate(XATTR_SIZE_MAX, 1);
    SCOPED char *present = h5press_allocate(XATTR_SIZE_MAX, 1);
    ssize_t size = fgetxattr(from, name, wanted, XATTR_SIZE_MAX);
    if (size < 0)
        return errno == ENODATA && fremovexattr(to, name) == 0;
    return (fgetxattr(to, name, present, XATTR_SIZE_MAX) == size &&
            memcmp(wanted, present, (size_t)size) == 0) ||
           fsetxattr(to, name, wanted, (size_t)size, 0) == 0;
}

/* The new file's own are listed too, as its folder may have given it an access control list. */
static bool copy_attributes(int from, int to, enum attributes kind, struct h5press_error *error)
{
    const int files[] = {from, to};
    SCOPED char *names = h5press_allocate(XATTR_LIST_MAX, 1);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        ssize_t size = flistxattr(files[i], names, XATTR_LIST_MAX);
        if (size < 0)
            return errno == ENOTSUP || fail_to_keep("extended attributes", error);
        for (const char *name = names; name < names + size; name += strlen(name) + 1)
            if (is_of_kind(name, kind) && !match_attribute(from, to, name))
                return fail_to_keep(name, error);
    }
    return true;
}
#endif

static bool inherit(int from, int to, struct h5press_error *error)
{
    struct stat old;
    struct stat new;
    if (fstat(from, &old) != 0 || fstat(to, &new) != 0)
        return fail_to_keep("owner", error);
    if ((new.st_uid != old.st_uid || new.st_gid != old.st_gid) &&
        fchown(to, old.st_uid, old.st_gid) != 0)
        return fail_to_keep("owner and group", error);
    if (!copy_attributes(from, to, PLAIN_ATTRIBUTES, error))
        return false;
    if (new.st_mode != old.st_mode && fchmod(to, old.st_mode & MODE_BITS) != 0)
        return fail_to_keep("mode", error);
    if (futimens(to, (struct timespec[]){old.st_atim, old.st_mtim}) != 0)
        return fail_to_keep("modification time", error);
    return copy_attributes(from, to, ACCESS_LISTS, error) &&
           (h5press_sync(to) ||
            h5press_fail(error, "cannot write the new file: %s", strerror(errno)));
}

bool h5press_inherit(const char *original, const char *heir, struct h5press_error *error)
{
    int from = open(original, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (from < 0)
        return h5press_fail(error, "cannot open it again: %s", strerror(errno));
    int to = open(heir, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool ok = to >= 0 ? inherit(from, to, error)
                      : h5press_fail(error, "cannot open the new file: %s", strerror(errno));
    close(from);
    if (to >= 0)
        close(to);
    return ok;
}
