add_subdirectory(os)
include(kernels/kernels.cmake)

# Everything that a codec needs. No HDF5 here.
file(GLOB sources CONFIGURE_DEPENDS codec/*.c kernels/*.c)
add_library(h5press_common STATIC hdf5/buffer.c hdf5/thread_workspace.c)
h5press_add_sources(h5press_common ${sources})
target_link_libraries(h5press_common PUBLIC h5press_os PkgConfig::ZSTD m)

if(NOT H5PRESS_CODECS_ONLY)
  # HDF5's headers, but not its library: host.c finds that at run time.
  add_library(h5press_host STATIC hdf5/adapter.c hdf5/call_site.c hdf5/describe.c
    hdf5/describe_members.c hdf5/describe_number.c hdf5/host.c)
  target_include_directories(h5press_host SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS})
  target_link_libraries(h5press_host PUBLIC h5press_common)
endif()
