#include "tools/folders/triage.h"

#include "tools/folders/formats.h"

bool h5press_is_in_shard(const struct h5press_entry *entry, struct h5press_shard shard)
{
    if (entry->kind == H5PRESS_ENTRY_FOLDER || entry->kind == H5PRESS_ENTRY_TEMPORARY)
        return false;
    return entry->kind == H5PRESS_ENTRY_UNLISTED ||
           h5press_shard_has(shard, h5press_key_of(entry->path));
}

bool h5press_is_mirrored(const char *root, const struct h5press_entry *entry)
{
    bool is_link = entry->kind == H5PRESS_ENTRY_LINK;
    if (!is_link && entry->kind != H5PRESS_ENTRY_FILE)
        return false;
    SCOPED char *path = h5press_join(root, is_link ? entry->detail : entry->path);
    return !path || (is_link && h5press_is_folder(path)) || h5press_may_be_data(path);
}

void h5press_tell_unmirrored(const struct h5press_observer *observer,
                             struct h5press_surroundings *surroundings,
                             const struct h5press_entry *entry)
{
    struct h5press_error reason;
    if (entry->kind == H5PRESS_ENTRY_UNLISTED)
        h5press_tell(observer, entry->path, H5PRESS_FILE_FAILED, entry->detail);
    else if (h5press_is_lost_data(surroundings, entry, &reason))
        h5press_tell(observer, entry->path, H5PRESS_FILE_FAILED, reason.text);
    else if (entry->kind == H5PRESS_ENTRY_OTHER || entry->kind == H5PRESS_ENTRY_BROKEN)
        h5press_tell(observer, entry->path, H5PRESS_FILE_SKIPPED, entry->detail);
    else
        h5press_tell(observer, entry->path, H5PRESS_FILE_SKIPPED, H5PRESS_NOT_DATA);
}
