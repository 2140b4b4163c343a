if(H5PRESS_ON_LINUX)
  install(TARGETS h5press_preload h5press_threads)
endif()

# The Python package finds its binaries beside itself: in a wheel, and in BUILD/python for tests.
if(SKBUILD)
  install(TARGETS h5press LIBRARY DESTINATION h5press/lib PUBLIC_HEADER DESTINATION h5press/include)
  return()
endif()

set(package "${PROJECT_BINARY_DIR}/python/h5press")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS python/h5press/*.py)
foreach(target IN LISTS modules ITEMS
    "${PROJECT_BINARY_DIR}/bin" "${PROJECT_BINARY_DIR}/lib" "${PROJECT_BINARY_DIR}/plugins")
  get_filename_component(name "${target}" NAME)
  if(NOT WIN32) # where a link needs a privilege
    file(CREATE_LINK "${target}" "${package}/${name}" SYMBOLIC)
  endif()
endforeach()

# Zarr finds the codecs there too, by the entry points of pyproject.toml.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../pyproject.toml)
file(READ ../pyproject.toml pyproject)
string(REGEX MATCH "(\\[project\\.entry-points[^[]*)+" entry_points "${pyproject}")
string(REGEX REPLACE "project\\.entry-points\\.|\"" "" entry_points "${entry_points}")
file(WRITE "${package}.dist-info/entry_points.txt" "${entry_points}")
file(WRITE "${package}.dist-info/METADATA"
  "Metadata-Version: 2.1\nName: h5press\nVersion: ${PROJECT_VERSION}\n")

install(TARGETS h5press EXPORT h5press)
install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)

include(CMakePackageConfigHelpers)
set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/h5press")
configure_package_config_file(h5press-config.cmake.in h5press-config.cmake
  INSTALL_DESTINATION "${config_dir}" PATH_VARS H5PRESS_PLUGIN_DIR)
write_basic_package_version_file(h5press-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT h5press NAMESPACE h5press:: FILE h5press-targets.cmake DESTINATION "${config_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/h5press-config.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/h5press-config-version.cmake" DESTINATION "${config_dir}")

# Paths in the pkg-config file are relative to the file, so that the tree can move.
file(RELATIVE_PATH pc_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" pc_to_prefix "${pc_to_prefix}")
list(TRANSFORM HDF5_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE pc_hdf5_cflags)
list(JOIN pc_hdf5_cflags " " pc_hdf5_cflags)
list(GET HDF5_C_LIBRARIES 0 hdf5_library)
if(TARGET "${hdf5_library}")
  get_target_property(hdf5_library "${hdf5_library}" LOCATION)
endif()
if(hdf5_library MATCHES "^(.+)/lib([^/]+)\\.(so|dylib)[.0-9]*$")
  set(pc_hdf5_libs "-L${CMAKE_MATCH_1} -l${CMAKE_MATCH_2}")
else() # a static libhdf5 needs its own libraries after it
  list(JOIN HDF5_C_LIBRARIES " " pc_hdf5_libs)
endif()
configure_file(h5press.pc.in h5press.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/h5press.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
