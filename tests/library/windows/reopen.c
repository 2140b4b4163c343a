/*
 * The benchmark's "reopen" case, for Windows: open a file, read two differently chunked datasets of
 * nearly constant values, and close it, 1,000 times. HDF5's gzip and the deflate plugin take turns.
 */
#include "tests/helpers/support.h"

#include <h5press.h>
#include <windows.h>

#include <psapi.h>

enum { SIDE = 512, VALUES = SIDE * SIDE, OUTLIERS = 200, LEVEL = 4 };
enum { VISITS = 1000, WARM_UP = 100, WINDOW = 200 };
enum { GZIP, DEFLATE, CODECS };

static const char *const paths[CODECS] = {"gzip.h5", "deflate.h5"};
static const struct {
    const char *name;
    hsize_t chunk[2];
} layouts[] = {{"wide", {128, 512}}, {"square", {64, 64}}};

static float values[VALUES];
static float back[COUNT_OF(layouts)][VALUES];

static void write_file(int codec)
{
    hid_t file = H5Fcreate(paths[codec], H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){SIDE, SIDE}, NULL);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_chunk(dcpl, 2, layouts[i].chunk);
        H5Pset_shuffle(dcpl);
        REQUIRE((codec == GZIP ? H5Pset_deflate(dcpl, LEVEL) : h5press_set_deflate(dcpl, LEVEL)) >=
                0);
        hid_t dataset = H5Dcreate2(file, layouts[i].name, H5T_NATIVE_FLOAT, space, H5P_DEFAULT,
                                   dcpl, H5P_DEFAULT);
        REQUIRE(H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
        REQUIRE(H5Dclose(dataset) >= 0);
        H5Pclose(dcpl);
    }
    H5Sclose(space);
    REQUIRE(H5Fclose(file) >= 0);
}

static double now(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

/* Returns the seconds that it took. */
static double visit(int codec)
{
    memset(back, 0, sizeof back);
    double start = now();
    hid_t file = H5Fopen(paths[codec], H5F_ACC_RDONLY, H5P_DEFAULT);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        hid_t dataset = H5Dopen2(file, layouts[i].name, H5P_DEFAULT);
        REQUIRE(H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, back[i]) >= 0);
        H5Dclose(dataset);
    }
    H5Fclose(file);
    double seconds = now() - start;
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        REQUIRE(memcmp(back[i], values, sizeof values) == 0);
    return seconds;
}

static double resident_mib(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    REQUIRE(GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters));
    return (double)counters.WorkingSetSize / MIB;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(const double *numbers, size_t count)
{
    double sorted[VISITS];
    qsort(memcpy(sorted, numbers, count * sizeof *numbers), count, sizeof *numbers, ascending);
    return sorted[count / 2];
}

int main(void)
{
    for (int i = 0; i < VALUES; i++)
        values[i] = 7;
    for (int i = 0; i < OUTLIERS; i++)
        values[(rand() % SIDE) * SIDE + rand() % SIDE] = 8;
    write_file(GZIP);
    write_file(DEFLATE);

    static double seconds[CODECS][VISITS];
    static double gains[VISITS];
    double warm_mib = 0;
    for (int i = 0; i < VISITS; i++) {
        for (int codec = 0; codec < CODECS; codec++)
            seconds[codec][i] = visit(codec);
        gains[i] = seconds[GZIP][i] / seconds[DEFLATE][i];
        if (i == WARM_UP)
            warm_mib = resident_mib();
    }
    printf("reopen %d times, median ms: gzip %.2f, deflate %.2f\n", VISITS,
           1000 * median(seconds[GZIP], VISITS), 1000 * median(seconds[DEFLATE], VISITS));
    printf("speed, deflate / gzip: %.2f\n", median(gains, VISITS));
    /* Against gzip's visit beside it, so that the machine's own drift cancels. */
    printf("time, last %d / first %d: %.2f\n", WINDOW, WINDOW,
           median(gains, WINDOW) / median(gains + VISITS - WINDOW, WINDOW));
    printf("MiB gained after the first %d: %.2f\n", WARM_UP, resident_mib() - warm_mib);
    return 0;
}
