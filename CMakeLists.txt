cmake_minimum_required(VERSION 3.20)
project(h5press VERSION 1.0.0 DESCRIPTION "Fast, exact HDF5 filter plugins" LANGUAGES C)

option(H5PRESS_CODECS_ONLY "Build only the code that needs no HDF5, and its tests" OFF)
option(H5PRESS_TOOLS "Build the h5press command" ON)
option(H5PRESS_TESTS "Build the tests, where cmocka is found" ON)
option(H5PRESS_ISAL "Use ISA-L for deflate level 1, where it is found" ON)
option(H5PRESS_WERROR "Make warnings errors" OFF)
set(H5PRESS_SANITIZE "" CACHE STRING "The value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
set(H5PRESS_PLUGIN_DIR "${CMAKE_INSTALL_LIBDIR}/h5press/plugins"
    CACHE STRING "Where the plugins are installed, relative to the prefix")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_compile_definitions(_GNU_SOURCE H5PRESS_BUILD_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
  $<$<BOOL:${H5PRESS_WERROR}>:-Werror>
  # A fused multiply-add would round differently from CPU to CPU.
  -ffp-contract=off -fno-fast-math -fno-math-errno)
add_link_options(LINKER:--as-needed)
if(H5PRESS_SANITIZE)
  add_compile_options(-g -fsanitize=${H5PRESS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${H5PRESS_SANITIZE})
else()
  add_link_options(LINKER:--no-undefined)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd>=1.4.4)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
if(NOT H5PRESS_CODECS_ONLY)
  find_package(HDF5 1.10.3 REQUIRED COMPONENTS C)
endif()

add_subdirectory(common)
add_subdirectory(filters)
if(NOT H5PRESS_CODECS_ONLY)
  add_subdirectory(lib)
  add_subdirectory(packaging)
endif()
