# Everything that a codec needs. No HDF5 here.
add_library(h5press_common STATIC
  buffer.c cpu.c element.c error.c filter.c fletcher32.c rounding.c shuffle.c workspace.c
  zstd_codec.c)
target_link_libraries(h5press_common PUBLIC PkgConfig::ZSTD Threads::Threads m)

if(NOT H5PRESS_CODECS_ONLY)
  # HDF5's headers, but not its library: host.c finds that at run time.
  add_library(h5press_host STATIC adapter.c describe.c host.c)
  target_include_directories(h5press_host SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS})
  target_link_libraries(h5press_host PUBLIC h5press_common ${CMAKE_DL_LIBS})
endif()
