/* Turns a descriptor into the filter class that HDF5 takes. */
#pragma once

#include "common/codec/filter.h"
#include "common/hdf5/host.h"

herr_t h5press_adapt_set_local(const struct h5press_filter *filter, const void *caller, hid_t dcpl,
                               hid_t type, hid_t space);
size_t h5press_adapt_filter(const struct h5press_filter *filter, const void *caller, unsigned flags,
                            size_t count, const unsigned values[], size_t nbytes, size_t *buf_size,
                            void **buf);

/* HDF5's callbacks carry no context, so each filter needs functions of its own. */
#define H5PRESS_DEFINE_CALLBACK(function, descriptor)                                              \
    static size_t function(unsigned flags, size_t count, const unsigned values[], size_t nbytes,   \
                           size_t *buf_size, void **buf)                                           \
    {                                                                                              \
        return h5press_adapt_filter(&(descriptor), H5PRESS_CALLER, flags, count, values, nbytes,   \
                                    buf_size, buf);                                                \
    }

/* Defines `H5Z_class2_t NAME_class(void)` for the descriptor h5press_NAME_filter. */
#define H5PRESS_DEFINE_CLASS(NAME)                                                                 \
    extern const struct h5press_filter h5press_##NAME##_filter;                                    \
    H5PRESS_DEFINE_CALLBACK(NAME##_run, h5press_##NAME##_filter)                                   \
    static herr_t NAME##_set_local(hid_t dcpl, hid_t type, hid_t space)                            \
    {                                                                                              \
        return h5press_adapt_set_local(&h5press_##NAME##_filter, H5PRESS_CALLER, dcpl, type,       \
                                       space);                                                     \
    }                                                                                              \
    static H5Z_class2_t NAME##_class(void)                                                         \
    {                                                                                              \
        return (H5Z_class2_t){.version = H5Z_CLASS_T_VERS,                                         \
                              .id = h5press_##NAME##_filter.id,                                    \
                              .encoder_present = 1,                                                \
                              .decoder_present = 1,                                                \
                              .name = h5press_##NAME##_filter.name,                                \
                              .set_local = NAME##_set_local,                                       \
                              .filter = NAME##_run};                                               \
    }
