add_compile_definitions(H5PRESS_BUILDING_LIBRARY)

# The public codec interface, which needs no HDF5.
add_library(h5press_codec OBJECT codec/chunks.c codec/context.c codec/types.c)
target_link_libraries(h5press_codec PUBLIC h5press_filters)
if(H5PRESS_CODECS_ONLY)
  return()
endif()

add_library(h5press_overrides STATIC accelerate/overrides.c)
target_link_libraries(h5press_overrides PUBLIC h5press_filters h5press_host)

file(GLOB rules CONFIGURE_DEPENDS rules/*.c)
add_library(h5press_objects OBJECT ${rules}
  accelerate/accelerate.c advice/advice.c api.c io/box.c io/direct.c io/layout.c
  io/pipeline.c io/plain.c io/pool.c io/stored_chunk.c io/transfer.c registry.c setters.c units.c)
target_link_libraries(h5press_objects PUBLIC h5press_overrides)

# The same code for the command and the tests, which use its inner functions too.
add_library(h5press_static STATIC)
target_link_libraries(h5press_static PUBLIC h5press_objects h5press_codec)

add_library(h5press SHARED)
target_link_libraries(h5press PRIVATE h5press_objects h5press_codec)
target_include_directories(h5press INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(NOT APPLE AND NOT WIN32)
  target_sources(h5press PRIVATE static_host.c)
  # HDF5 keeps pointers to the registered filters, so the library must outlive a dlclose(). macOS
  # keeps every library that has thread-local variables, and common/os sees to it on Windows.
  target_link_options(h5press PRIVATE LINKER:-z,nodelete)
endif()
set_target_properties(h5press PROPERTIES PUBLIC_HEADER
  "${CMAKE_CURRENT_SOURCE_DIR}/h5press.h;${CMAKE_CURRENT_SOURCE_DIR}/h5press_codec.h")
if(NOT SKBUILD) # a wheel holds no symbolic links
  set_target_properties(h5press PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

# The preloads rest on LD_PRELOAD, by which one library's function hides another's.
if(H5PRESS_ON_LINUX)
  add_library(h5press_preload SHARED accelerate/preload.c accelerate/running.c)
  target_link_libraries(h5press_preload PRIVATE h5press_overrides)

  # The preload of `h5press run --threads`. It stands apart so that the other leaves H5Dread alone.
  add_library(h5press_threads SHARED accelerate/preload.c accelerate/running.c
    accelerate/threads/binding.c accelerate/threads/examine.c accelerate/threads/screen.c
    accelerate/threads/selection.c accelerate/threads/takeover.c)
  target_link_libraries(h5press_threads PRIVATE h5press_static)
  target_link_options(h5press_threads PRIVATE LINKER:--exclude-libs,libh5press_static.a)
endif()
