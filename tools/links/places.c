#include "tools/links/places.h"

size_t h5press_count_places(const struct h5press_dataset *dataset)
{
    size_t count = 0;
    if (dataset->layout != H5D_VIRTUAL)
        return (size_t)H5Pget_external_count(dataset->dcpl);
    H5Pget_virtual_count(dataset->dcpl, &count);
    return count;
}

struct h5press_place h5press_place(const struct h5press_dataset *dataset, size_t index)
{
    struct h5press_place place = {.size = 0};
    if (dataset->layout == H5D_VIRTUAL) {
        H5Pget_virtual_filename(dataset->dcpl, index, place.file, PATH_MAX - 1);
        H5Pget_virtual_dsetname(dataset->dcpl, index, place.dataset, PATH_MAX - 1);
    } else {
        H5Pget_external(dataset->dcpl, (unsigned)index, PATH_MAX - 1, place.file, &place.offset,
                        &place.size);
    }
    return place;
}
