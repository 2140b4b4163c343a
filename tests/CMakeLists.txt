set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(test_support STATIC helpers/support.c)
target_link_libraries(test_support PUBLIC h5press_filters)

# Tests labelled "codec" need no HDF5, so they also run on emulated CPUs.
function(unit_test path label)
  get_filename_component(name ${path} NAME)
  get_filename_component(folder ${path} DIRECTORY)
  add_executable(test_${name} ${folder}/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support PkgConfig::CMOCKA ${ARGN})
  target_compile_definitions(test_${name} PRIVATE GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/golden")
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endfunction()

# With fuzzer-no-link among the sanitizers, these are libFuzzer programs. Otherwise they replay.
function(fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" SOURCE "")
  if(NOT given_SOURCE)
    set(given_SOURCE fuzz/fuzz_${name}.c)
  endif()
  add_executable(fuzz_${name} ${given_SOURCE})
  target_link_libraries(fuzz_${name} PRIVATE test_support ${given_UNPARSED_ARGUMENTS})
  if(H5PRESS_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE fuzz/replay.c)
  endif()
  file(GLOB inputs CONFIGURE_DEPENDS "fuzz/corpus/${name}/*")
  add_test(NAME replay_${name} COMMAND fuzz_${name} ${inputs})
  set_tests_properties(replay_${name} PROPERTIES LABELS codec)
endfunction()

foreach(name deflate labels level_2 predict ranks round_trip stretches values zstd)
  fuzz_target(${name})
endforeach()
fuzz_target(members h5press_codec)
get_property(built_filters GLOBAL PROPERTY H5PRESS_BUILT_FILTERS)
foreach(name bitshuffle blosc bzip2 lz4 lzf)
  if(name IN_LIST built_filters)
    fuzz_target(${name} SOURCE fuzz/fuzz_compressor.c)
    target_compile_definitions(fuzz_${name} PRIVATE FILTER=h5press_${name}_filter)
  endif()
endforeach()
if(NOT WIN32)
  fuzz_target(syntax)
  target_sources(fuzz_syntax PRIVATE ../tools/plan/syntax.c)
endif()

add_executable(exhaustive_rounding codecs/exhaustive_rounding.c)
target_link_libraries(exhaustive_rounding PRIVATE test_support)

foreach(name compressors deflate error_bound guard kernels predict)
  unit_test(codecs/${name} codec)
endforeach()
unit_test(codecs/predict_fitted codec)
unit_test(codecs/predict_forecast codec)
unit_test(codecs/predict_labels codec)
unit_test(codecs/predict_ranks codec)
unit_test(codecs/predict_steps codec)
unit_test(codecs/predict_ratios codec)
target_link_options(test_predict_ratios PRIVATE LINKER:--wrap=ZSTD_CCtx_setParameter)
unit_test(codecs/bit_shuffle codec)
unit_test(codecs/shared_ids codec)
unit_test(codecs/os codec)
unit_test(codecs/golden_chunks codec)
unit_test(codecs/other_heap codec)
unit_test(library/codec_interface codec h5press_codec)
unit_test(codecs/members codec h5press_codec)
if(WIN32 AND NOT H5PRESS_CODECS_ONLY)
  include(library/windows/windows.cmake)
endif()
# The rest are linked to HDF5, and use GNU's linker and loader.
if(H5PRESS_CODECS_ONLY OR H5PRESS_HDF5_HEADERS OR NOT H5PRESS_ON_LINUX)
  return()
endif()

add_library(test_allocator OBJECT helpers/allocations.c)
foreach(name malloc calloc realloc ZSTD_createCCtx ZSTD_createDCtx libdeflate_alloc_compressor
        libdeflate_alloc_decompressor)
  target_link_options(test_allocator INTERFACE LINKER:--wrap=${name})
endforeach()

unit_test(library/allocations library test_allocator h5press_static)
unit_test(library/codec_allocations library test_allocator h5press_codec)
unit_test(library/builtin library h5press_static HDF5::HDF5)
unit_test(library/transfer threads test_allocator h5press_static HDF5::HDF5)

# Its messages prove that the threads ran. With these expressions, ctest ignores the exit code.
unit_test(library/takeover threads h5press_threads HDF5::HDF5)
set_tests_properties(takeover PROPERTIES
  ENVIRONMENT "H5PRESS_THREADS=3;H5PRESS_DEBUG=1;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:h5press_threads>"
  PASS_REGULAR_EXPRESSION "H5Dwrite ran on.*H5Dread ran on.*PASSED"
  FAIL_REGULAR_EXPRESSION "FAILED;Sanitizer;left to HDF5")

# test_threads.py compiles this against each HDF5. It is listed here so that clang-tidy knows how.
add_library(threads_calls OBJECT EXCLUDE_FROM_ALL library/threads_calls.c)
target_link_libraries(threads_calls PRIVATE HDF5::HDF5)
