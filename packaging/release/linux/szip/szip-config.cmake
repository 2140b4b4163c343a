# Shows HDF5's build the static libaec.
set(SZIP_INCLUDE_DIR "$ENV{H5PRESS_CROSS_PREFIX}/include")
set(SZIP_LIBRARIES szip)
add_library(szip STATIC IMPORTED)
set_target_properties(szip PROPERTIES
  OUTPUT_NAME sz IMPORTED_LOCATION "$ENV{H5PRESS_CROSS_PREFIX}/lib/libsz.a")
