# Shows HDF5's build the static libaec.
set(SZIP_INCLUDE_DIR "$ENV{H5PRESS_CROSS_PREFIX}/include")
set(SZIP_LIBRARIES "$ENV{H5PRESS_CROSS_PREFIX}/lib/libsz.a")
