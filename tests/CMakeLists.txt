set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(test_support STATIC unit/support.c)
target_link_libraries(test_support PUBLIC h5press_filters)

# Tests labelled "codec" need no HDF5, so they also run on emulated CPUs.
function(unit_test name label)
  add_executable(test_${name} unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support PkgConfig::CMOCKA ${ARGN})
  target_compile_definitions(test_${name} PRIVATE GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/golden")
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endfunction()

# With fuzzer-no-link among the sanitizers, these are libFuzzer programs. Otherwise they replay.
function(fuzz_target name)
  add_executable(fuzz_${name} fuzz/fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE test_support ${ARGN})
  if(H5PRESS_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE fuzz/replay.c)
  endif()
  file(GLOB inputs CONFIGURE_DEPENDS "fuzz/corpus/${name}/*")
  add_test(NAME replay_${name} COMMAND fuzz_${name} ${inputs})
  set_tests_properties(replay_${name} PROPERTIES LABELS codec)
endfunction()

foreach(name deflate predict round_trip values zstd)
  fuzz_target(${name})
endforeach()
fuzz_target(syntax)
target_sources(fuzz_syntax PRIVATE ../lib/files/repack/syntax.c)

add_executable(exhaustive_rounding unit/exhaustive_rounding.c)
target_link_libraries(exhaustive_rounding PRIVATE test_support)

foreach(name compressors error_bound kernels predict)
  unit_test(${name} codec)
endforeach()
unit_test(predict_forecast codec)
unit_test(predict_ratios codec)
target_link_options(test_predict_ratios PRIVATE LINKER:--wrap=ZSTD_CCtx_setParameter)
unit_test(os codec)
unit_test(codec_interface codec h5press_codec)
if(H5PRESS_CODECS_ONLY)
  return()
endif()

add_library(test_allocator OBJECT unit/allocations.c)
foreach(name malloc calloc realloc ZSTD_createCCtx ZSTD_createDCtx libdeflate_alloc_compressor
        libdeflate_alloc_decompressor)
  target_link_options(test_allocator INTERFACE LINKER:--wrap=${name})
endforeach()

unit_test(allocations library test_allocator h5press_static)
unit_test(codec_allocations library test_allocator h5press_codec)
unit_test(builtin library h5press_static HDF5::HDF5)
unit_test(transfer threads test_allocator h5press_static HDF5::HDF5)
