# Keeps this system's own libraries out of a cross build. Those for the target are under the folder
# that the environment variable H5PRESS_CROSS_PREFIX names; build.sh sets it.
list(APPEND CMAKE_FIND_ROOT_PATH "$ENV{H5PRESS_CROSS_PREFIX}")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} "$ENV{H5PRESS_CROSS_PREFIX}/lib/pkgconfig")
