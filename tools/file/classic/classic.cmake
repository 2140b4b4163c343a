# Adds netCDF-3 input to h5press_command. libnetcdf is loaded when needed, so it is not linked.
option(H5PRESS_NETCDF "Read netCDF-3 files, where libnetcdf is found or NETCDF_LIBRARY and \
NETCDF_INCLUDE_DIR name it. It must be built for the same HDF5, and stay where it is" ON)
option(H5PRESS_SHIP_NETCDF "Install a copy of libnetcdf, which the installed command loads instead" OFF)
if(H5PRESS_NETCDF)
  # One that is installed beside this HDF5 was built for it.
  list(TRANSFORM HDF5_INCLUDE_DIRS APPEND "/../lib" OUTPUT_VARIABLE beside_hdf5)
  find_path(NETCDF_INCLUDE_DIR netcdf_mem.h HINTS ${HDF5_INCLUDE_DIRS})
  find_library(NETCDF_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}netcdf${CMAKE_SHARED_LIBRARY_SUFFIX}
    HINTS ${beside_hdf5})
endif()

set(here "${CMAKE_CURRENT_LIST_DIR}")
if(NOT H5PRESS_NETCDF OR NOT NETCDF_INCLUDE_DIR OR NOT NETCDF_LIBRARY)
  message(STATUS "Without libnetcdf: netCDF-3 files will be refused")
  target_sources(h5press_command PRIVATE "${here}/absent.c")
  return()
endif()

# The name with only the major version is the one that outlasts an update of the library.
file(REAL_PATH "${NETCDF_LIBRARY}" libnetcdf)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" libnetcdf "${libnetcdf}")
if(H5PRESS_SHIP_NETCDF)
  cmake_path(GET libnetcdf FILENAME name)
  file(REAL_PATH "${libnetcdf}" original)
  install(PROGRAMS "${original}" DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME "${name}")
  set(libnetcdf "$ORIGIN/${to_libraries}/${name}") # dlopen() puts the command's folder there
endif()
message(STATUS "netCDF-3 input: ${libnetcdf}")
target_sources(h5press_command PRIVATE "${here}/classic.c" "${here}/band.c" "${here}/layout.c" "${here}/libnetcdf.c"
  "${here}/schema.c" "${here}/skeleton.c")
target_include_directories(h5press_command SYSTEM PRIVATE "${NETCDF_INCLUDE_DIR}")
set_source_files_properties("${here}/libnetcdf.c" PROPERTIES
  COMPILE_DEFINITIONS "LIBNETCDF_PATH=\"${libnetcdf}\"")
