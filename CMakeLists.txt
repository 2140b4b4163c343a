cmake_minimum_required(VERSION 3.20)
project(h5press VERSION 1.2.0 DESCRIPTION "Fast, exact HDF5 filter plugins" LANGUAGES C)

# `cmake -LH build` lists the options. Two more are CMake's own:
#   HDF5_ROOT                  The HDF5 to build against. Only the command is tied to it, and finds
#                              it when installed.
#   HDF5_USE_STATIC_LIBRARIES  Links the command to libhdf5.a.
option(H5PRESS_CODECS_ONLY "Build only the codecs and their tests, which need no HDF5" OFF)
option(H5PRESS_SINGLE_THREAD
  "With H5PRESS_CODECS_ONLY: use no threads and no dynamic loader. The result is not thread-safe" OFF)
string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux H5PRESS_ON_LINUX)
option(H5PRESS_TOOLS "Build the h5press command" ${H5PRESS_ON_LINUX})
option(H5PRESS_TESTS "Build the tests, where cmocka is found" ON)
option(H5PRESS_ISAL "Use ISA-L for deflate level 1, where it is found" ON)
option(H5PRESS_WERROR "Make warnings errors; the environment gives the default" "$ENV{H5PRESS_WERROR}")
set(H5PRESS_SANITIZE "" CACHE STRING "The value for -fsanitize=, such as address,undefined")
set(H5PRESS_HDF5_HEADERS "" CACHE STRING
    "HDF5's include folders. With H5PRESS_TOOLS=OFF, builds the plugins and libh5press without its library")

if(H5PRESS_SINGLE_THREAD AND NOT H5PRESS_CODECS_ONLY)
  message(FATAL_ERROR "With no loader, h5press cannot find HDF5. Add -DH5PRESS_CODECS_ONLY=ON.")
endif()
if(H5PRESS_TOOLS AND WIN32)
  message(FATAL_ERROR "The h5press command needs POSIX. Add -DH5PRESS_TOOLS=OFF.")
endif()
if(H5PRESS_TOOLS AND H5PRESS_HDF5_HEADERS)
  message(FATAL_ERROR "The h5press command needs HDF5's library. Add -DH5PRESS_TOOLS=OFF.")
endif()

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
  # Enumerators are this code's named constants, in float arithmetic too.
  $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-enum-float-conversion>
  # A fused multiply-add would round differently from CPU to CPU.
  -ffp-contract=off -fno-fast-math -fno-math-errno)
if(APPLE)
  add_link_options(LINKER:-dead_strip_dylibs)
elseif(WIN32)
  # The printf() that knows %zu. Programs find their DLLs beside them.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
  # MinGW's isfinite() and isnan() hand a double to their float version, in a branch that is dead.
  add_compile_options(-Wno-float-conversion)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
else()
  add_link_options(LINKER:--as-needed)
endif()
if(H5PRESS_SANITIZE)
  add_compile_options(-g -fsanitize=${H5PRESS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${H5PRESS_SANITIZE})
elseif(NOT APPLE AND NOT WIN32) # whose linkers always insist
  add_link_options(LINKER:--no-undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd>=1.4.4)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
if(H5PRESS_HDF5_HEADERS)
  set(HDF5_C_INCLUDE_DIRS ${H5PRESS_HDF5_HEADERS})
  set(HDF5_INCLUDE_DIRS ${H5PRESS_HDF5_HEADERS})
  set(HDF5_C_LIBRARIES -lhdf5) # for the users of h5press.pc
elseif(NOT H5PRESS_CODECS_ONLY)
  find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
endif()

add_subdirectory(common)
add_subdirectory(filters)
add_subdirectory(lib)
if(NOT H5PRESS_CODECS_ONLY)
  add_subdirectory(packaging)
  if(H5PRESS_TOOLS)
    add_subdirectory(tools)
  endif()
endif()
if(H5PRESS_TESTS)
  pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
  if(CMOCKA_FOUND)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
