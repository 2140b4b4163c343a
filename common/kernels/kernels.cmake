# Compiles every *_kernel.c once for each instruction set. kernel.h explains the templates.
#
# A new set NAME needs an entry here, its vocabulary in sets/NAME.h, and cpu_has_NAME() in cpu.c.
include(CheckSymbolExists)

# The compiler is asked, as CMAKE_SYSTEM_PROCESSOR has many spellings and may name the host.
check_symbol_exists(__x86_64__ "" H5PRESS_TARGET_IS_X86_64)
check_symbol_exists(__AARCH64EL__ "" H5PRESS_TARGET_IS_ARM64)

# The fastest comes last.
set(sets scalar)
if(H5PRESS_TARGET_IS_X86_64)
  list(APPEND sets avx2 avx512)
  set(flags_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    # GCC cannot align the Windows stack to 32 bytes, yet spills vectors as if it had (bug 54412).
    list(APPEND flags_avx2 -Wa,-muse-unaligned-vector-move)
  endif()
  # Vectors of 64 bytes would lower the clock of some CPUs, for the whole program. Without the
  # tuning GCC copies structures with them.
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq
    -mprefer-vector-width=256 -mtune=skylake-avx512)
elseif(H5PRESS_TARGET_IS_ARM64)
  list(APPEND sets neon)
endif()

set_property(GLOBAL PROPERTY H5PRESS_SETS ${sets})
foreach(set IN LISTS sets)
  add_library(h5press_set_${set} INTERFACE)
  target_compile_options(h5press_set_${set} INTERFACE ${flags_${set}})
  target_compile_definitions(h5press_set_${set} INTERFACE
    H5PRESS_SET=${set} H5PRESS_SET_HEADER="common/kernels/sets/${set}.h")
  if(H5PRESS_SANITIZE MATCHES undefined AND NOT set STREQUAL scalar)
    # In unrolled vector code these checks take minutes to compile. ASan still sees each access.
    target_compile_options(h5press_set_${set} INTERFACE
      -fno-sanitize=pointer-overflow,null,alignment,object-size)
  endif()
  if(H5PRESS_SANITIZE MATCHES fuzzer)
    # A kernel compares little but loop counters, and tracing those takes most of a fuzzer's time.
    target_compile_options(h5press_set_${set} INTERFACE -fno-sanitize-coverage=trace-cmp)
  endif()
  string(APPEND have_sets "#define H5PRESS_HAVE_${set}\n")
  string(APPEND each_set " X(${set}, argument)")
endforeach()

file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/common/kernels/sets.h" CONTENT [[
/* Generated from the list in common/kernels/kernels.cmake. */
#pragma once
@have_sets@#define H5PRESS_EACH_SET(X, argument)@each_set@
]] @ONLY)

# Adds sources to a target, as target_sources() does, but each *_kernel.c once for each set.
function(h5press_add_sources target)
  set(ordinary ${ARGN})
  set(kernels ${ARGN})
  list(FILTER ordinary EXCLUDE REGEX "_kernel\\.c$")
  list(FILTER kernels INCLUDE REGEX "_kernel\\.c$")
  target_sources(${target} PRIVATE ${ordinary})
  if(NOT kernels)
    return()
  endif()
  get_property(sets GLOBAL PROPERTY H5PRESS_SETS)
  foreach(set IN LISTS sets)
    set(objects ${target}_${set})
    if(NOT TARGET ${objects})
      add_library(${objects} OBJECT)
      target_link_libraries(${objects} PRIVATE h5press_set_${set})
      target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
      target_compile_definitions(${objects} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endif()
    target_sources(${objects} PRIVATE ${kernels})
  endforeach()
endfunction()
