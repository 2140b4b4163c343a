/* The predict chunks in tests/golden/chunks, with and without SIMD. */
#include "common/kernels/cpu.h"
#include "tests/helpers/testing.h"

#include <dirent.h>

#define FOLDER GOLDEN "/chunks"

static const struct h5press_filter *const predict = &h5press_predict_filter;
static const struct h5press_values no_values = {0};

/* The file called `name`, with its suffix replaced. */
static struct h5press_buffer read_file(const char *name, const char *suffix)
{
    static uint8_t bytes[MIB];
    char path[FILENAME_MAX + sizeof FOLDER];
    snprintf(path, sizeof path, FOLDER "/%.*s%s", (int)(strrchr(name, '.') - name), name, suffix);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return buffer_of(bytes, size, 0);
}

/* NAME.predict decodes to NAME.raw; or, if it is invalid, fails with the line in NAME.error. */
static void check_chunk(const char *name)
{
    bool invalid = strstr(name, "invalid-") == name;
    struct h5press_buffer stored = read_file(name, ".predict");
    struct h5press_buffer expected = read_file(name, invalid ? ".error" : ".raw");
    if (invalid) {
        ((char *)expected.data)[expected.size - 1] = 0;
        assert_refused(predict, &no_values, stored.data, stored.size, expected.data);
    } else if (!decodes_to(predict, &no_values, stored.data, stored.size, 0, expected.data,
                           expected.size)) {
        fail_msg("%s does not decode", name);
    }
    free(stored.data);
    free(expected.data);
}

TEST(golden_chunks)
{
    DIR *folder = opendir(FOLDER);
    REQUIRE(folder);
    size_t count = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (!suffix || strcmp(suffix, ".predict") != 0)
            continue;
        for (enum h5press_set set = 0; set < H5PRESS_SETS; set++)
            if (h5press_use_set(set))
                check_chunk(entry->d_name);
        count++;
    }
    closedir(folder);
    assert_true(count > 0);
}

RUN_TESTS(T(golden_chunks))
