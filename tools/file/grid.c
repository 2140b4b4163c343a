#include "tools/file/grid.h"

#include <stdlib.h>

uint64_t h5press_tile_number(const struct h5press_box *whole, const hsize_t *shape,
                             const hsize_t *start)
{
    uint64_t number = 0;
    for (int axis = 0; axis < whole->rank; axis++)
        number = number * divide_up(whole->count[axis], shape[axis]) + start[axis] / shape[axis];
    return number;
}

struct h5press_box h5press_tile_box(const struct h5press_box *whole, const hsize_t *shape,
                                    uint64_t number)
{
    struct h5press_box tile = {.rank = whole->rank};
    for (int axis = whole->rank - 1; axis >= 0; axis--) {
        uint64_t along = divide_up(whole->count[axis], shape[axis]);
        tile.start[axis] = number % along * shape[axis];
        tile.count[axis] = min_u64(shape[axis], whole->count[axis] - tile.start[axis]);
        number /= along;
    }
    return tile;
}

static int compare_numbers(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

size_t h5press_sort_unique(uint64_t *numbers, size_t count)
{
    if (count == 0)
        return 0;
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    return kept;
}
