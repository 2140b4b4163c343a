# The static libraries of the Linux wheel: those of every cross build, and the rest that a native
# build has. popt is built without iconv, which would bring the LGPL.
cmake_minimum_required(VERSION 3.20)
project(h5press_linux_libraries LANGUAGES C CXX ASM)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(BLOSC_SNAPPY snappy)
add_subdirectory(../../cross/libraries cross)
# As Debian builds it.
target_compile_options(z PRIVATE -O3 -DUNALIGNED_OK)
add_compile_options(-w)
include_directories("${PROJECT_BINARY_DIR}")

# What these would say is given as DEFINES.
file(CONFIGURE OUTPUT config.h CONTENT "")
file(CONFIGURE OUTPUT jansson_private_config.h CONTENT "")

function(generated header template)
  configure_file("${SOURCES}/${template}" ${header} @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${header}" DESTINATION include)
endfunction()

library(lzf PACKAGE liblzf-trixie MODULE liblzf HEADERS lzf.h FILES lzf_c.c lzf_d.c)

generated(libaec.h libaec-trixie/include/libaec.h.in)
library(sz PACKAGE libaec-trixie MODULE libsz HEADERS include/szlib.h
  FILES src/decode.c src/encode*.c src/sz_compat.c src/vector.c DEFINES HAVE_DECL___BUILTIN_CLZLL)

library(popt PACKAGE popt MODULE popt HEADERS src/popt.h FILES src/popt*.c
  DEFINES _GNU_SOURCE HAVE_FNMATCH_H HAVE_GLOB_H HAVE_GLOB_PATTERN_P HAVE_MBSRTOWCS
  HAVE_SECURE_GETENV HAVE_STPCPY HAVE_STRERROR HAVE_VASPRINTF
  [[PACKAGE="popt"]] POPT_SYSCONFDIR="/etc")

set(json_inline inline)
foreach(feature long_long localeconv atomic_builtins sync_builtins)
  set(json_have_${feature} 1)
endforeach()
generated(jansson_config.h jansson/src/jansson_config.h.in)
library(jansson PACKAGE jansson MODULE jansson HEADERS src/jansson.h FILES src/*.c
  DEFINES HAVE_STDINT_H HAVE_UNISTD_H HAVE_ATOMIC_BUILTINS HAVE_SCHED_H HAVE_SCHED_YIELD
  HAVE_LOCALE_H HAVE_SYS_TYPES_H HAVE_GETPID HAVE_GETTIMEOFDAY HAVE_SYS_TIME_H)

# Snappy is C++. With runtime.cc, and without the functions that Blosc never calls, it needs no libstdc++.
set(HAVE_SYS_UIO_H_01 1)
foreach(part MAJOR MINOR PATCH)
  set(PROJECT_VERSION_${part} 0) # nothing asks
endforeach()
configure_file("${SOURCES}/snappy/snappy-stubs-public.h.in" snappy-stubs-public.h)
library(snappy PACKAGE snappy MODULE snappy HEADERS snappy-c.h
  FILES snappy.cc snappy-c.cc snappy-sinksource.cc snappy-stubs-internal.cc
  DEFINES HAVE_ATTRIBUTE_ALWAYS_INLINE=1 HAVE_BUILTIN_CTZ=1 HAVE_BUILTIN_EXPECT=1)
target_sources(snappy PRIVATE runtime.cc)
target_compile_options(snappy PRIVATE -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections
  -fvisibility=hidden -fvisibility-inlines-hidden)
