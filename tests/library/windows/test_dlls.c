/*
 * The loader on Windows, and the plugins as DLLs. This program stands in for HDF5: it exports the
 * functions that a plugin looks for, and keeps chunks on a heap of its own.
 */
#include "common/os/os.h"
#include "lib/h5press_codec.h"
#include "tests/helpers/other_heap.h"
#include "tests/helpers/testing.h"

#include <hdf5.h>
#include <windows.h>

/* Filtering calls none but the allocator. windows.cmake exports these under HDF5's names. */
void *stand_in_allocate(size_t size, bool clear);
int stand_in_release(void *memory);
void stand_in_unused(void);

void *stand_in_allocate(size_t size, bool clear)
{
    return other_allocate(size, clear);
}

int stand_in_release(void *memory)
{
    return other_release(memory);
}

void stand_in_unused(void)
{
    abort();
}

static struct h5press_library *load(const char *path)
{
    const char *reason = "";
    struct h5press_library *library = h5press_os_library_load(path, &reason);
    if (!library)
        fail_msg("%s", reason);
    return library;
}

static const H5Z_class2_t *class_of(struct h5press_library *plugin)
{
    const void *(*get_info)(void) = NULL;
    *(void **)&get_info = h5press_os_symbol(plugin, "H5PLget_plugin_info");
    REQUIRE(get_info);
    return get_info();
}

static void round_trip(void *filter_class)
{
    static const uint8_t zeros[100 * KIB];
    const H5Z_class2_t *class = filter_class;
    size_t capacity = sizeof zeros;
    void *data = other_copy(zeros, sizeof zeros);
    size_t size = class->filter(0, 0, NULL, sizeof zeros, &capacity, &data);
    REQUIRE(size > 0 && size < sizeof zeros);
    size_t made_before = blocks_made;
    size = class->filter(H5Z_FLAG_REVERSE, 0, NULL, size, &capacity, &data);
    REQUIRE(size == sizeof zeros && memcmp(data, zeros, size) == 0);
    REQUIRE(blocks_made == made_before + 1);
    other_release(data);
    REQUIRE(blocks_alive == 0);
}

TEST(a_plugin_uses_the_heap_of_its_caller)
{
    static const char *const paths[] = {PLUGINS "/libh5press_deflate.dll",
                                        PLUGINS "/libh5press_predict.dll",
                                        PLUGINS "/libh5press_zstd.dll"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct h5press_library *plugin = load(paths[i]);
        round_trip((void *)class_of(plugin));
        round_trip((void *)class_of(plugin));
        h5press_os_library_close(plugin);
    }
}

/* As H5close() does, while the thread still has a workspace, which the plugin's code frees. */
static void filter_and_unload(void *plugin)
{
    round_trip((void *)class_of(plugin));
    h5press_os_library_close(plugin);
}

TEST(a_thread_may_outlive_the_unloading_of_a_plugin)
{
    static const char path[] = PLUGINS "/libh5press_deflate.dll";
    struct h5press_thread thread;
    assert_true(h5press_os_thread_start(&thread, filter_and_unload, load(path)));
    h5press_os_thread_join(&thread);
    assert_non_null(GetModuleHandleA("libh5press_deflate.dll"));
}

TEST(a_symbol_is_found_through_imports)
{
    static const char name[] = "h5press_codec_create";
    h5press_codec_destroy(h5press_codec_create()); /* so that this program imports libh5press */
    HMODULE holder = GetModuleHandleA("libh5press.dll");
    assert_non_null(holder);
    assert_null(GetProcAddress(GetModuleHandleA(NULL), name));

    struct h5press_library *program = h5press_os_library_at(&blocks_alive);
    void *address = h5press_os_symbol(program, name);
    assert_int_equal((uintptr_t)address, (uintptr_t)GetProcAddress(holder, name));
    assert_ptr_equal(h5press_os_global_symbol(name), address);
    assert_non_null(h5press_os_symbol(program, "NtClose")); /* two imports away */
    assert_null(h5press_os_symbol(program, "absent"));
    assert_null(h5press_os_symbol(program, "h5press_filter_run")); /* not exported */
    h5press_os_library_close(program);
}

TEST(a_loaded_library_is_found_by_name_address_and_path)
{
    struct h5press_library *by_name = NULL;
    assert_int_equal(h5press_os_libraries_named("absent", &by_name, 1), 0);
    assert_int_equal(h5press_os_libraries_named("Kernel32", &by_name, 1), 1);
    assert_int_equal(h5press_os_libraries_named("h5press.", &by_name, 1), 1);
    void *address = h5press_os_symbol(by_name, "h5press_version");
    char path[H5PRESS_MAX_PATH];
    assert_true(h5press_os_path_at(address, path));
    assert_string_equal(strrchr(path, '/'), "/libh5press.dll");
    assert_ptr_equal(h5press_os_library_if_loaded(path), by_name);
    assert_ptr_equal(h5press_os_library_at(address), by_name);

    const char *reason = "";
    assert_null(h5press_os_library_load("./absent.dll", &reason));
    assert_contains(reason, "absent.dll");
}

TEST(paths_are_utf8)
{
    char real[H5PRESS_MAX_PATH];
    CreateDirectoryW(L"\u03b1\u00e9", NULL);
    assert_true(h5press_os_real_path("./\u03b1\u00e9", real));
    assert_true(RemoveDirectoryW(L"\u03b1\u00e9"));
    assert_string_equal(strrchr(real, '/'), "/\u03b1\u00e9");
    assert_int_equal(real[1], ':');
}

RUN_TESTS(T(a_plugin_uses_the_heap_of_its_caller),
          T(a_thread_may_outlive_the_unloading_of_a_plugin), T(a_symbol_is_found_through_imports),
          T(a_loaded_library_is_found_by_name_address_and_path), T(paths_are_utf8))
