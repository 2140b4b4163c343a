#include "lib/io/stored_chunk.h"

#include "common/util.h"
#include "lib/api.h"

static herr_t note_eviction(unsigned depth, const H5E_error2_t *entry, void *found)
{
    (void)depth;
    if (entry->func_name && strcmp(entry->func_name, "H5D__chunk_cache_evict") == 0)
        *(bool *)found = true;
    return 0;
}

bool h5press_lost_cached_chunk(const struct h5press_host *host)
{
    bool found = false;
    host->H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, note_eviction, &found);
    return found;
}

bool h5press_read_stored_chunk(const struct h5press_host *host, hid_t dataset, const hsize_t *start,
                               size_t room, struct h5press_buffer *buffer, uint32_t *mask,
                               struct h5press_error *error)
{
    hsize_t stored = 0;
    if (host->H5Dget_chunk_storage_size(dataset, start, &stored) < 0) {
        if (h5press_lost_cached_chunk(host))
            return h5press_fail_hdf5(host, error, "cannot write the cached chunk");
        stored = 0;
    }
    buffer->size = stored;
    *mask = 0;
    if (stored == 0)
        return true;
    if (!h5press_buffer_reserve(buffer, max_u64(stored, room), error))
        return false;
    herr_t status =
        host->read_chunk2
            ? host->read_chunk2(dataset, H5P_DEFAULT, start, mask, buffer->data, &buffer->size)
            : host->read_chunk(dataset, H5P_DEFAULT, start, mask, buffer->data);
    return status >= 0 || h5press_fail_hdf5(host, error, "cannot read");
}
