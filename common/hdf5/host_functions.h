/* The public HDF5 functions that h5press calls through a struct h5press_host. */
#pragma once

/* clang-format off */

/* For the plugins: every HDF5 from 1.10.0 has them. */
#define H5PRESS_FILTER_FUNCTIONS(X) \
    X(H5Epush2) X(H5Pfill_value_defined) X(H5Pget_fill_value) X(H5Pget_filter2) \
    X(H5Pget_nfilters) X(H5Pmodify_filter) X(H5Sget_simple_extent_dims) X(H5Tequal) \
    X(H5Tget_class) X(H5Tget_order) X(H5Tget_sign) X(H5Tget_size) \
    X(H5allocate_memory) X(H5free_memory)

/* For libh5press: from 1.10.3, and in every program that links HDF5 statically. */
#define H5PRESS_LIBRARY_FUNCTIONS(X) \
    X(H5Dget_chunk_storage_size) X(H5Dget_create_plist) X(H5Dget_space) X(H5Dget_type) \
    X(H5Dread) X(H5Dwrite) X(H5Dwrite_chunk) X(H5Eget_auto2) X(H5Eset_auto2) X(H5Ewalk2) \
    X(H5Fclose) X(H5Fget_intent) \
    X(H5Pclose) X(H5Pget_chunk) X(H5Pget_chunk_opts) X(H5Pget_fill_time) \
    X(H5Pget_layout) X(H5Pset_filter) X(H5Sclose) X(H5Screate_simple) X(H5Sselect_hyperslab) \
    X(H5Tclose) X(H5Tget_member_type) X(H5Tget_nmembers) X(H5Tget_super) \
    X(H5Tis_variable_str) X(H5Zfilter_avail) X(H5Zget_filter_info) X(H5Zregister) \
    X(H5get_libversion)

/* Looked up by name where they are used, since they may be absent or are no functions. */
#define H5PRESS_OTHER_SYMBOLS(X) \
    X(H5Dread_chunk) X(H5Dread_chunk2) X(H5Fget_mpi_atomicity) X(H5Iget_file_id) \
    X(H5Tget_array_dims2) X(H5Tget_member_index) X(H5Tget_member_offset) \
    X(H5E_ERR_CLS_g) X(H5E_PLINE_g) X(H5E_BADVALUE_g) \
    X(H5T_IEEE_F32LE_g) X(H5T_IEEE_F32BE_g) X(H5T_IEEE_F64LE_g) X(H5T_IEEE_F64BE_g) \
    X(H5Z_register) X(H5Z_DEFLATE) X(H5Z_SHUFFLE) X(H5Z_FLETCHER32) X(H5Z_NBIT) X(H5Z_SCALEOFFSET)

/* clang-format on */
