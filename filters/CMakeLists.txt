# The list of filters. Each is a folder NAME whose sources define h5press_NAME_filter.
set(H5PRESS_FILTERS
  bitround
  deflate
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
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.c")
  h5press_add_sources(h5press_filters ${sources})
  string(APPEND each_filter " X(${name})")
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
