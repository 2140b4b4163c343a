#include "tools/file/input.h"

#include "tools/file/classic/classic.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

/* The start of a superblock, which lies at offset 0, or behind a user block at 512, 1024, ... */
#define SIGNATURE "\x89HDF\r\n\x1A\n"
enum {
    SMALLEST_USER_BLOCK = 512,
    VERSION_OFFSET = 8,
    FLAGS_OFFSET = 11, /* in version 3 */
    SUPERBLOCK_START_BYTES = 12,
    VERSION_WITH_FLAGS = 3,
    NEWEST_VERSION = 3,
    FLAG_WRITER = 1,
    FLAG_SWMR_WRITER = 4,
};

const char *h5press_other_format(const char *start)
{
    static const struct {
        const char *signature;
        const char *description;
    } formats[] = {
        {"\x0E\x03\x13\x01", "an HDF4 file; convert it first with h4toh5"},
        {"\xCD\xF3", "in NASA's Common Data Format"},
        {"\xCD\xF2", "in NASA's Common Data Format"},
        {"GRIB", "a GRIB file"},
        {"MATLAB 5.0", "a MATLAB file older than version 7.3"},
        {"\x93NUMPY", "a NumPy array file"},
        {"\x1F\x8B", "a gzip archive; unpack it first"},
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"\x89PNG", "a PNG image"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strncmp(start, formats[i].signature, strlen(formats[i].signature)) == 0)
            return formats[i].description;
    return NULL;
}

const char *h5press_download_stand_in(const char *start)
{
    static const char pointer[] = "version https://git-lfs";
    if (strncmp(start, pointer, strlen(pointer)) == 0)
        return "a Git LFS pointer; fetch the real file first";
    return strcasestr(start, "<html") || strcasestr(start, "<!DOCTYPE html")
               ? "a web page; fetch the real file first"
               : NULL;
}

static const char *foreign_format(const char *start, size_t length)
{
    const char *known = h5press_other_format(start);
    known = known ? known : h5press_download_stand_in(start);
    if (known)
        return known;
    if (length == 0)
        return "empty";
    return strlen(start) == length ? "text, or of an unknown format" : "of an unknown format";
}

static bool read_superblock(FILE *stream, uint8_t start[SUPERBLOCK_START_BYTES])
{
    for (off_t offset = 0;; offset = offset ? 2 * offset : SMALLEST_USER_BLOCK) {
        if (fseeko(stream, offset, SEEK_SET) != 0 ||
            fread(start, SUPERBLOCK_START_BYTES, 1, stream) != 1)
            return false;
        if (memcmp(start, SIGNATURE, strlen(SIGNATURE)) == 0)
            return true;
    }
}

static bool shows_writer(const uint8_t superblock[SUPERBLOCK_START_BYTES])
{
    return superblock[VERSION_OFFSET] == VERSION_WITH_FLAGS &&
           (superblock[FLAGS_OFFSET] & (FLAG_WRITER | FLAG_SWMR_WRITER));
}

bool h5press_is_marked_for_writing(const char *path)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return false;
    uint8_t superblock[SUPERBLOCK_START_BYTES];
    bool is_marked = read_superblock(stream, superblock) && shows_writer(superblock);
    fclose(stream);
    return is_marked;
}

/*
 * Replaces HDF5's reason where the file itself tells more. Its words vary by release, and some
 * releases only say that they found no plugin that opens the file.
 */
static void explain_failure(FILE *stream, struct h5press_error *error)
{
    int lock_error = flock(fileno(stream), LOCK_SH | LOCK_NB) == 0 ? 0 : errno;
    char start[64] = "";
    size_t length = fread(start, 1, sizeof start - 1, stream);
    uint8_t superblock[SUPERBLOCK_START_BYTES];
    if (lock_error == EWOULDBLOCK)
        h5press_set_error(error, "it is locked by another program that has it open for writing; "
                                 "close it there, or wait until that program ends");
    else if (!read_superblock(stream, superblock))
        h5press_set_error(error, "not an HDF5 or netCDF-4 file: it is %s",
                          foreign_format(start, length));
    else if (superblock[VERSION_OFFSET] > NEWEST_VERSION)
        h5press_set_error(error, "its superblock has version %d. " H5PRESS_NEWER_FORMAT,
                          superblock[VERSION_OFFSET]);
    else if (shows_writer(superblock))
        h5press_set_error(error, "it is marked as open for writing; wait until the writer ends, or "
                                 "if that has crashed, clear the mark with h5clear -s");
    else if (lock_error)
        h5press_set_error(error,
                          "%s. Its file system refuses locks; if no program is writing the file, "
                          "set HDF5_USE_FILE_LOCKING=FALSE",
                          error->text);
}

static FILE *open_regular_file(const char *path, struct h5press_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        h5press_set_error(error, "%s: %s", path,
                          S_ISDIR(status.st_mode) ? "it is a folder, not an HDF5 file"
                                                  : "it is not a regular file");
        return NULL;
    }
    FILE *stream = fopen(path, "rb");
    if (!stream)
        h5press_set_error(error, "%s: %s", path, strerror(errno));
    return stream;
}

static bool starts_as_netcdf3(FILE *stream)
{
    char start[4];
    bool is_read = fread(start, sizeof start, 1, stream) == 1;
    rewind(stream);
    return is_read && memcmp(start, "CDF", 3) == 0 &&
           (start[3] == 1 || start[3] == 2 || start[3] == 5);
}

static hid_t lead_nowhere(const char *name, hid_t group, const void *value, size_t size, hid_t lapl,
                          hid_t dxpl)
{
    (void)name, (void)group, (void)value, (void)size, (void)lapl, (void)dxpl;
    return H5I_INVALID_HID;
}

static ssize_t give_value(const char *name, const void *value, size_t size, void *buffer,
                          size_t room)
{
    (void)name;
    if (buffer && size > 0)
        memcpy(buffer, value, min_u64(size, room));
    return (ssize_t)size;
}

/*
 * HDF5 shows and makes a user-defined link only if its class is registered. So each class gets one
 * that hands over the stored bytes and leads nowhere.
 */
static bool admit_user_links(struct h5press_error *error)
{
    for (int id = H5L_TYPE_EXTERNAL + 1; id <= H5L_TYPE_MAX; id++) {
        const H5L_class_t class = {.version = H5L_LINK_CLASS_T_VERS,
                                   .id = (H5L_type_t)id,
                                   .comment = "kept as it is",
                                   .trav_func = lead_nowhere,
                                   .query_func = give_value};
        if (H5Lis_registered(class.id) <= 0 &&
            !h5press_ok(H5Lregister(&class), "cannot register user-defined links", error))
            return false;
    }
    return true;
}

hid_t h5press_open_input(const char *path, struct h5press_error *error)
{
    if (!admit_user_links(error))
        return H5I_INVALID_HID;
    FILE *stream = open_regular_file(path, error);
    if (!stream)
        return H5I_INVALID_HID;
    bool is_netcdf3 = starts_as_netcdf3(stream);
    hid_t file =
        is_netcdf3 ? h5press_classic_open(path, error) : H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (!is_netcdf3 && !h5press_ok(file, "cannot open it", error))
        explain_failure(stream, error);
    if (file < 0)
        h5press_set_error(error, "%s: %s", path, error->text);
    fclose(stream);
    return file;
}

void h5press_close_input(hid_t file)
{
    h5press_classic_close(file);
    h5press_release_id(&file);
}
