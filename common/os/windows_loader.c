/*
 * The system layer on Windows: loaded libraries and paths. A library is its module handle, which is
 * the address of its image in memory. Callers' paths are UTF-8 with '/', and the system's are
 * UTF-16 with '\'.
 *
 * Windows looks a symbol up in one module only, and has no symbols that a whole process shares.
 * So this file follows the import tables itself, nearest modules first, as dlsym() does.
 */
#include "common/os/os.h"

#include <stdio.h>
#include <wchar.h>
#include <windows.h>

#include <psapi.h>

enum { MAX_MODULES = 1024, MAX_REASON = 512 };

static void replace_all(wchar_t *text, wchar_t from, wchar_t to)
{
    for (wchar_t *at = wcschr(text, from); at; at = wcschr(at + 1, from))
        *at = to;
}

static bool to_native(const char *path, wchar_t native[H5PRESS_MAX_PATH])
{
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, native, H5PRESS_MAX_PATH))
        return false;
    replace_all(native, L'/', L'\\');
    return true;
}

/* Changes `native`. The system writes \\?\C:\a for C:\a, and \\?\UNC\server for \\server. */
static bool from_native(wchar_t *native, char path[H5PRESS_MAX_PATH])
{
    static const wchar_t long_path[] = L"//?/";
    static const wchar_t long_share[] = L"//?/UNC/";
    replace_all(native, L'\\', L'/');
    if (wcsncmp(native, long_share, wcslen(long_share)) == 0) {
        native += wcslen(long_share) - wcslen(L"//");
        native[0] = L'/';
    } else if (wcsncmp(native, long_path, wcslen(long_path)) == 0) {
        native += wcslen(long_path);
    }
    return WideCharToMultiByte(CP_UTF8, 0, native, -1, path, H5PRESS_MAX_PATH, NULL, NULL) > 0;
}

/* Takes no reference. */
static HMODULE module_at(const void *address)
{
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       address, &module);
    return module;
}

/* NULL is the program. */
static bool module_path(HMODULE module, char path[H5PRESS_MAX_PATH])
{
    wchar_t native[H5PRESS_MAX_PATH];
    DWORD length = GetModuleFileNameW(module, native, H5PRESS_MAX_PATH);
    return length > 0 && length < H5PRESS_MAX_PATH && from_native(native, path);
}

static const char *describe_last_error(const char *path)
{
    static H5PRESS_THREAD_LOCAL char reason[MAX_REASON];
    char text[MAX_REASON / 2] = "unknown error";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, GetLastError(), 0, text, sizeof text, NULL);
    snprintf(reason, sizeof reason, "%s: %s", path, text);
    return reason;
}

struct h5press_library *h5press_os_library_load(const char *path, const char **reason)
{
    wchar_t native[H5PRESS_MAX_PATH];
    HMODULE module = to_native(path, native) ? LoadLibraryW(native) : NULL;
    if (!module)
        *reason = describe_last_error(path);
    return (struct h5press_library *)module;
}

struct h5press_library *h5press_os_library_if_loaded(const char *path)
{
    wchar_t native[H5PRESS_MAX_PATH];
    HMODULE module = NULL;
    if (to_native(path, native))
        GetModuleHandleExW(0, native, &module);
    return (struct h5press_library *)module;
}

struct h5press_library *h5press_os_library_at(const void *address)
{
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &module);
    return (struct h5press_library *)module;
}

/* MinGW names a DLL libNAME.dll, and Visual C++ names it NAME.dll. */
static bool is_named(HMODULE module, const char *stem)
{
    static const char prefix[] = "lib";
    char path[H5PRESS_MAX_PATH];
    const char *slash = module_path(module, path) ? strrchr(path, '/') : NULL;
    if (!slash)
        return false;
    const char *name = slash + 1;
    if (_strnicmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    return _strnicmp(name, stem, strlen(stem)) == 0;
}

size_t h5press_os_libraries_named(const char *stem, struct h5press_library **found, size_t capacity)
{
    HMODULE modules[MAX_MODULES];
    DWORD bytes = 0;
    if (!EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes))
        return 0;
    size_t loaded = min_u64(bytes / sizeof(HMODULE), MAX_MODULES);
    size_t count = 0;
    for (size_t i = 0; i < loaded && count < capacity; i++) {
        struct h5press_library *library = h5press_os_library_at(modules[i]);
        if (library && is_named((HMODULE)library, stem))
            found[count++] = library;
        else if (library)
            h5press_os_library_close(library);
    }
    return count;
}

void h5press_os_library_close(struct h5press_library *library)
{
    FreeLibrary((HMODULE)library);
}

/* Modules in the order in which they are searched, each once. */
struct search {
    HMODULE modules[MAX_MODULES];
    size_t count;
};

static void add_module(struct search *search, HMODULE module)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->modules[i] == module)
            return;
    if (module && search->count < MAX_MODULES)
        search->modules[search->count++] = module;
}

/* A place in a module's image, whose tables hold offsets from its start. */
static const void *in_image(HMODULE module, size_t offset)
{
    return (const uint8_t *)module + offset;
}

static void add_imports(struct search *search, HMODULE module)
{
    const IMAGE_DOS_HEADER *start = in_image(module, 0);
    const IMAGE_NT_HEADERS *headers = in_image(module, (size_t)start->e_lfanew);
    DWORD table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    if (!table)
        return;
    for (const IMAGE_IMPORT_DESCRIPTOR *import = in_image(module, table); import->Name; import++) {
        /* An imported address tells apart two DLLs of one name. But the DLL may have forwarded
         * that symbol to another, so its name is followed too. */
        const void *const *addresses = in_image(module, import->FirstThunk);
        if (addresses[0])
            add_module(search, module_at(addresses[0]));
        add_module(search, GetModuleHandleA(in_image(module, import->Name)));
    }
}

void *h5press_os_symbol(struct h5press_library *library, const char *name)
{
    struct search search;
    search.count = 0;
    add_module(&search, (HMODULE)library);
    for (size_t i = 0; i < search.count; i++) {
        FARPROC address = GetProcAddress(search.modules[i], name);
        if (address)
            return (void *)(uintptr_t)address;
        add_imports(&search, search.modules[i]);
    }
    return NULL;
}

void *h5press_os_global_symbol(const char *name)
{
    return h5press_os_symbol((struct h5press_library *)GetModuleHandleW(NULL), name);
}

/* One DLL's symbol never hides another's. */
void *h5press_os_next_symbol(const char *name)
{
    (void)name;
    return NULL;
}

bool h5press_os_path_at(const void *address, char path[H5PRESS_MAX_PATH])
{
    HMODULE module = module_at(address);
    return module && module_path(module, path);
}

bool h5press_os_program_path(char path[H5PRESS_MAX_PATH])
{
    char as_started[H5PRESS_MAX_PATH];
    return module_path(NULL, as_started) && h5press_os_real_path(as_started, path);
}

bool h5press_os_real_path(const char *path, char real[H5PRESS_MAX_PATH])
{
    wchar_t native[H5PRESS_MAX_PATH];
    if (!to_native(path, native))
        return false;
    /* A folder opens only with the last of these flags. */
    HANDLE file = CreateFileW(native, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    DWORD length = GetFinalPathNameByHandleW(file, native, H5PRESS_MAX_PATH, VOLUME_NAME_DOS);
    CloseHandle(file);
    return length > 0 && length < H5PRESS_MAX_PATH && from_native(native, real);
}

size_t h5press_os_block_size(const char *path)
{
    wchar_t native[H5PRESS_MAX_PATH];
    wchar_t volume[H5PRESS_MAX_PATH];
    if (!to_native(path, native) || GetFileAttributesW(native) == INVALID_FILE_ATTRIBUTES)
        return 0;
    DWORD sectors = 0;
    DWORD sector_bytes = 0;
    DWORD clusters = 0;
    bool known = GetVolumePathNameW(native, volume, H5PRESS_MAX_PATH) &&
                 GetDiskFreeSpaceW(volume, &sectors, &sector_bytes, &clusters, &clusters);
    return known ? (size_t)sectors * sector_bytes : 0;
}
