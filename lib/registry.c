#include "lib/registry.h"

#include "common/hdf5/adapter.h"
#include "filters/list.h"
#include "lib/api.h"
#include "lib/h5press.h"

H5PRESS_EACH_FILTER(H5PRESS_DEFINE_CLASS)

#define ENTRY(name) {&h5press_##name##_filter, name##_class},
static const struct entry {
    const struct h5press_filter *filter;
    H5Z_class2_t (*make_class)(void);
} entries[] = {H5PRESS_EACH_FILTER(ENTRY)};

static const struct entry *find_entry(int id)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (entries[i].filter->id == id)
            return &entries[i];
    return NULL;
}

static bool register_entry(const struct h5press_host *host, const struct entry *entry)
{
    H5Z_class2_t class = entry->make_class();
    return host->H5Zregister(&class) >= 0;
}

void h5press_provide_filter(const struct h5press_host *host, int id)
{
    const struct entry *entry = find_entry(id);
    if (entry && host->H5Zfilter_avail(id) <= 0)
        register_entry(host, entry);
}

/* Whether other code may serve a public id, and does. H5Zfilter_avail would go and load plugins. */
static bool is_taken(const struct h5press_host *host, int id)
{
    enum { FIRST_PRIVATE_ID = 32768 };
    if (id >= FIRST_PRIVATE_ID)
        return false;
    struct h5press_handler handler = h5press_replace_handler(host, NULL, NULL);
    unsigned abilities = 0;
    bool found = host->H5Zget_filter_info(id, &abilities) >= 0 && abilities != 0;
    h5press_restore_handler(host, handler);
    return found;
}

herr_t h5press_register(void)
{
    struct h5press_error error;
    const struct h5press_host *host = h5press_api_host(H5PRESS_CALLER, &error);
    bool ok = host;
    for (size_t i = 0; ok && i < COUNT_OF(entries); i++)
        ok = is_taken(host, entries[i].filter->id) || register_entry(host, &entries[i]) ||
             h5press_fail_hdf5(host, &error, "cannot register the filters");
    return h5press_api_result(ok, &error);
}
