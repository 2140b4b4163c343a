# test_dlls.c stands in for HDF5, so it exports every function that host_functions.h lists.
file(READ "${PROJECT_SOURCE_DIR}/common/hdf5/host_functions.h" lists)
string(REGEX MATCH "define H5PRESS_FILTER_FUNCTIONS[^#]*" filter_list "${lists}")
string(REGEX MATCHALL "H5[A-Za-z][a-z][a-z0-9_]+" exports "${filter_list}")
list(TRANSFORM exports APPEND "=stand_in_unused")
list(TRANSFORM exports REPLACE "^(H5allocate_memory)=.*" "\\1=stand_in_allocate")
list(TRANSFORM exports REPLACE "^(H5free_memory)=.*" "\\1=stand_in_release")
list(JOIN exports "\n" exports)
file(CONFIGURE OUTPUT stand_in.def CONTENT "EXPORTS\n${exports}\n")

add_executable(test_dlls library/windows/test_dlls.c "${CMAKE_CURRENT_BINARY_DIR}/stand_in.def")
target_link_libraries(test_dlls PRIVATE h5press test_support PkgConfig::CMOCKA)
target_include_directories(test_dlls SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_compile_definitions(test_dlls PRIVATE PLUGINS="${PROJECT_BINARY_DIR}/plugins")
set_target_properties(test_dlls PROPERTIES
  ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(test_dlls h5press_deflate h5press_predict h5press_zstd)
add_test(NAME dlls COMMAND test_dlls)
