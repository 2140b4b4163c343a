# The libraries that h5press links, as static archives for another system. They are compiled
# straight from their sources: their own builds differ from each other, and spend longer examining
# the compiler than compiling.
cmake_minimum_required(VERSION 3.20)
project(h5press_libraries LANGUAGES C)

set(SOURCES "" CACHE PATH "The folder that packaging/sources.sh printed")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_options(-w)
string(REGEX MATCH "^(x86_64|AMD64)$" x86_64 "${CMAKE_SYSTEM_PROCESSOR}")

# Builds libNAME.a from files in the Debian package PACKAGE, and installs it with MODULE.pc.
function(library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "PACKAGE;MODULE" "FILES;HEADERS;DEFINES;NEEDS")
  set(folder "${SOURCES}/${given_PACKAGE}")
  list(TRANSFORM given_FILES PREPEND "${folder}/")
  list(TRANSFORM given_HEADERS PREPEND "${folder}/")
  file(GLOB files ${given_FILES})
  list(GET given_HEADERS 0 header)
  cmake_path(GET header PARENT_PATH includes)
  add_library(${name} STATIC ${files})
  target_include_directories(${name} PUBLIC "${includes}")
  target_compile_definitions(${name} PRIVATE ${given_DEFINES})
  target_link_libraries(${name} PRIVATE ${given_NEEDS})
  install(TARGETS ${name} DESTINATION lib)
  install(FILES ${given_HEADERS} DESTINATION include)

  file(STRINGS "${folder}/debian/changelog" newest LIMIT_COUNT 1)
  string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" version "${newest}")
  list(PREPEND given_NEEDS ${name})
  list(JOIN given_NEEDS " -l" libraries)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # Else their functions are exported, and mix with those of a program's own copy.
    list(JOIN given_NEEDS ".a:lib" archives)
    string(APPEND libraries " -Wl,--exclude-libs,lib${archives}.a")
  endif()
  file(CONFIGURE OUTPUT ${given_MODULE}.pc @ONLY CONTENT [[
Name: @given_MODULE@
Description: @given_PACKAGE@, built for h5press
Version: @version@
Cflags: -I@CMAKE_INSTALL_PREFIX@/include
Libs: -L@CMAKE_INSTALL_PREFIX@/lib -l@libraries@
]])
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${given_MODULE}.pc" DESTINATION lib/pkgconfig)
endfunction()

library(zstd PACKAGE libzstd MODULE libzstd HEADERS lib/zstd.h lib/zstd_errors.h
  FILES lib/common/*.c lib/compress/*.c lib/decompress/*.c DEFINES ZSTD_TRACE=0)
if(x86_64 AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  enable_language(ASM)
  target_sources(zstd PRIVATE "${SOURCES}/libzstd/lib/decompress/huf_decompress_amd64.S")
else()
  target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
endif()
library(deflate PACKAGE libdeflate MODULE libdeflate HEADERS libdeflate.h FILES lib/*.c lib/*/*.c)
# Unless fdopen is a macro, zlib takes macOS for the Mac OS of old, which lacked it.
library(z PACKAGE zlib MODULE zlib HEADERS zlib.h zconf.h DEFINES fdopen=fdopen
  FILES adler32.c compress.c crc32.c deflate.c inf*.c trees.c uncompr.c zutil.c)
library(lz4 PACKAGE lz4 MODULE liblz4 HEADERS lib/lz4.h lib/lz4hc.h FILES lib/lz4.c lib/lz4hc.c)
library(bz2 PACKAGE bzip2 MODULE bzip2 HEADERS bzlib.h
  FILES blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c)
# Snappy is C++, so Blosc has it only where an enclosing project names its target in BLOSC_SNAPPY.
library(blosc PACKAGE c-blosc MODULE blosc HEADERS blosc/blosc.h blosc/blosc-export.h
  FILES blosc/blosc*.c blosc/fastcopy.c blosc/shuffle.c blosc/*-generic.c
  DEFINES HAVE_LZ4 HAVE_ZLIB HAVE_ZSTD $<$<BOOL:${BLOSC_SNAPPY}>:HAVE_SNAPPY>
  NEEDS lz4 z zstd ${BLOSC_SNAPPY})
if(x86_64)
  # shuffle.c asks the CPU which of these it can run.
  set(folder "${SOURCES}/c-blosc/blosc")
  file(GLOB sse2 "${folder}/*-sse2.c")
  file(GLOB avx2 "${folder}/*-avx2.c")
  target_sources(blosc PRIVATE ${sse2} ${avx2})
  set_source_files_properties(${avx2} PROPERTIES COMPILE_OPTIONS -mavx2)
  target_compile_definitions(blosc PRIVATE SHUFFLE_USE_SSE2 SHUFFLE_USE_AVX2)
  # On Windows it asks with the intrinsic _xgetbv.
  set_source_files_properties("${folder}/shuffle.c" PROPERTIES COMPILE_OPTIONS -mxsave)
endif()

library(cmocka PACKAGE cmocka MODULE cmocka HEADERS include/cmocka.h FILES src/cmocka.c
  DEFINES HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_SNPRINTF HAVE_VSNPRINTF HAVE_GCC_THREAD_LOCAL_STORAGE)
