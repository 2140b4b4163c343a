# The plugins for h5wasm. ../build.sh runs this, with the toolchain in wasm32.cmake.
cmake_minimum_required(VERSION 3.20)
project(h5press_wasm LANGUAGES C)

set(H5PRESS_SOURCES "" CACHE PATH "The folder that packaging/sources.sh prints")
set(H5PRESS_HDF5_HEADERS "" CACHE PATH "The folder of hdf5.h, of any release")
set(plugins bitround deflate passthrough predict quantize zstd)

get_filename_component(root ../../.. ABSOLUTE)
set(zstd "${H5PRESS_SOURCES}/libzstd/lib")
set(libdeflate "${H5PRESS_SOURCES}/libdeflate")
set(zlib "${H5PRESS_SOURCES}/zlib")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE H5PRESS_OS_SINGLE NDEBUG)
# Link-time optimisation is what drops the encoders: see plugin.c.
add_compile_options(-O2 -flto -ffp-contract=off -fno-math-errno)
include_directories(SYSTEM "${zstd}" "${libdeflate}" "${zlib}" "${H5PRESS_HDF5_HEADERS}")

file(GLOB sources "${zstd}/common/*.c" "${zstd}/decompress/*.c")
foreach(name adler32 crc32 deflate_decompress utils zlib_decompress)
  list(APPEND sources "${libdeflate}/lib/${name}.c")
endforeach()
foreach(name adler32 inffast inflate inftrees zutil)
  list(APPEND sources "${zlib}/${name}.c")
endforeach()
add_library(libraries STATIC ${sources})
target_compile_definitions(libraries PRIVATE NO_GZIP ZSTD_TRACE=0)

include_directories("${root}" "${PROJECT_BINARY_DIR}/generated")
set(warnings -Wall -Wextra -Wpedantic -Wshadow)
include("${root}/common/kernels/kernels.cmake")
file(GLOB sources CONFIGURE_DEPENDS "${root}/common/codec/*.c" "${root}/common/kernels/*.c")
foreach(name IN LISTS plugins)
  file(GLOB_RECURSE filter CONFIGURE_DEPENDS "${root}/filters/${name}/*.c")
  list(APPEND sources ${filter})
endforeach()
add_library(codecs STATIC "${root}/common/hdf5/buffer.c" "${root}/common/hdf5/thread_workspace.c"
  "${root}/common/os/single.c")
h5press_add_sources(codecs ${sources})

# What the decoders need of the C library and h5wasm does not export. These members of wasi-libc
# have no static data, so they work at any address. The whole archive would bring a second malloc().
set(libc_members fenv.o ldexp.o memcmp.o scalbn.o)
add_custom_command(OUTPUT ${libc_members} COMMAND "${CMAKE_AR}" x "${WASI_LIBC}" ${libc_members})
add_library(libc STATIC vsnprintf.c ${libc_members})
target_compile_options(libc PRIVATE ${warnings} -fno-lto)
# The compiler's own helpers, such as the 128-bit product.
execute_process(COMMAND "${CMAKE_C_COMPILER}" --target=wasm32-wasi -print-libgcc-file-name
  OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

foreach(name IN LISTS plugins)
  add_executable(${name} plugin.c)
  target_compile_definitions(${name} PRIVATE H5PRESS_FILTER=h5press_${name}_filter)
  target_compile_options(${name} PRIVATE ${warnings})
  target_link_libraries(${name} PRIVATE codecs libraries libc "${builtins}")
  set_target_properties(${name} PROPERTIES PREFIX libh5press_ SUFFIX .so
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
endforeach()
