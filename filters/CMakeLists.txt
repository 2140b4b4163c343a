# The list of filters. Each is a folder NAME whose sources define h5press_NAME_filter.
# If it needs a library of its own, NAME/library.cmake looks for that and sets `library` to its
# target. The filter is left out where there is no such target.
set(H5PRESS_FILTERS
  bitround
  bitshuffle
  blosc
  bzip2
  deflate
  lz4
  lzf
  passthrough
  predict
  quantize
  zstd
)

# One archive for all: the linker takes from it, and from its libraries, only what a plugin uses.
add_library(h5press_filters STATIC builtin/builtin.c catalogue.c)
target_link_libraries(h5press_filters PUBLIC h5press_common PkgConfig::LIBDEFLATE PkgConfig::ZLIB)
if(H5PRESS_ISAL)
  pkg_check_modules(ISAL IMPORTED_TARGET libisal)
  if(ISAL_FOUND)
    target_compile_definitions(h5press_filters PRIVATE H5PRESS_HAVE_ISAL)
    target_link_libraries(h5press_filters PUBLIC PkgConfig::ISAL)
  endif()
endif()

foreach(name IN LISTS H5PRESS_FILTERS)
  include("${CMAKE_CURRENT_SOURCE_DIR}/${name}/library.cmake" OPTIONAL RESULT_VARIABLE needs_library)
  if(needs_library)
    if(NOT TARGET ${library})
      message(STATUS "Leaving out the ${name} filter, as ${library} was not found")
      continue()
    endif()
    target_link_libraries(h5press_filters PRIVATE ${library})
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.c")
  h5press_add_sources(h5press_filters ${sources})
  string(APPEND each_filter " X(${name})")
  set_property(GLOBAL APPEND PROPERTY H5PRESS_BUILT_FILTERS ${name})
  if(NOT H5PRESS_CODECS_ONLY)
    add_library(h5press_${name} MODULE ../common/hdf5/plugin.c)
    target_compile_definitions(h5press_${name} PRIVATE H5PRESS_PLUGIN=${name})
    target_link_libraries(h5press_${name} PRIVATE h5press_filters h5press_host)
    set_target_properties(h5press_${name} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
    install(TARGETS h5press_${name} LIBRARY DESTINATION "${H5PRESS_PLUGIN_DIR}")
  endif()
endforeach()

file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/filters/list.h" CONTENT [[
/* Generated from the list in filters/CMakeLists.txt. */
#pragma once
#include "common/codec/filter.h"
#define H5PRESS_EACH_FILTER(X)@each_filter@
#define H5PRESS_DECLARE_FILTER(name) extern const struct h5press_filter h5press_##name##_filter;
H5PRESS_EACH_FILTER(H5PRESS_DECLARE_FILTER)
]] @ONLY)
