/*
 * Stands in for the header that configuring HDF5 generates, so that its public headers can be used
 * as they lie in its source. Nothing that h5press uses from them depends on the configuration.
 */
#pragma once

#define H5_HAVE_SYS_TYPES_H 1
#define H5_SIZEOF_SSIZE_T __SIZEOF_SIZE_T__
