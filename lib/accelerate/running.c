#include "lib/accelerate/running.h"

#include "filters/catalogue.h"

#include <stdatomic.h>

static struct record {
    const struct h5press_host *_Atomic host; /* set once, in the order of the array */
    _Atomic uint64_t own_filters;            /* a bit for each place in the catalogue */
} records[H5PRESS_MAX_HOSTS];

static atomic_uint starts;

/* Adds the record if need be. There is room for every host. */
static struct record *record_of(const struct h5press_host *host)
{
    for (struct record *record = records;; record++) {
        const struct h5press_host *found = NULL;
        if (atomic_compare_exchange_strong(&record->host, &found, host) || found == host)
            return record;
    }
}

/* 0 for an id that h5press has no codec for. */
static uint64_t bit_of(int id)
{
    for (size_t i = 0; i < 64 && h5press_filter_at(i); i++)
        if (h5press_filter_at(i)->id == id)
            return UINT64_C(1) << i;
    return 0;
}

void h5press_note_start(const struct h5press_host *host)
{
    record_of(host);
    starts++;
}

void h5press_note_filter(const struct h5press_host *host, int id, bool is_own)
{
    if (is_own)
        record_of(host)->own_filters |= bit_of(id);
    else
        record_of(host)->own_filters &= ~bit_of(id);
}

bool h5press_runs_own_filter(const struct h5press_host *host, int id)
{
    return record_of(host)->own_filters & bit_of(id);
}

const struct h5press_host *h5press_running_host(size_t index)
{
    return index < COUNT_OF(records) ? records[index].host : NULL;
}

unsigned h5press_count_starts(void)
{
    return starts;
}
