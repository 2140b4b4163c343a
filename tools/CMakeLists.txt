pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_executable(h5press_command ${sources})
target_link_libraries(h5press_command PRIVATE h5press_static HDF5::HDF5
  PkgConfig::POPT PkgConfig::JANSSON)
set_target_properties(h5press_command PROPERTIES
  OUTPUT_NAME h5press RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  # Once installed, it must still find the HDF5 that it was built against.
  INSTALL_RPATH_USE_LINK_PATH ON
  # h5press and other plugins look up HDF5's functions by name, in a static libhdf5 too.
  ENABLE_EXPORTS ON)

# The command finds the plugins and the preload library from its own place, wherever that is.
cmake_path(ABSOLUTE_PATH H5PRESS_PLUGIN_DIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}"
  OUTPUT_VARIABLE plugin_dir)
file(RELATIVE_PATH to_plugins "${CMAKE_INSTALL_FULL_BINDIR}" "${plugin_dir}")
file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_source_files_properties(cli/location.c PROPERTIES COMPILE_DEFINITIONS
  "BIN_TO_PLUGINS=\"${to_plugins}\";BIN_TO_LIBRARIES=\"${to_libraries}\"")

include(file/classic/classic.cmake)

install(TARGETS h5press_command)
install(FILES h5press.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES h5press.bash
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME h5press)
