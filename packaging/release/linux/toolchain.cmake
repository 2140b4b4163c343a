# Debian's gcc, so that the code is that of a native build, with the headers and libraries of
# glibc 2.17. libraries.sh puts those under H5PRESS_CROSS_PREFIX.
set(CMAKE_C_COMPILER gcc)
set(CMAKE_CXX_COMPILER g++)
set(CMAKE_SYSROOT "$ENV{H5PRESS_CROSS_PREFIX}/tools/x86_64-conda-linux-gnu/sysroot")
# gcc would take the start files and libc from beside itself first.
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
    "-B${CMAKE_SYSROOT}/usr/lib64 -L${CMAKE_SYSROOT}/usr/lib64 -Wl,--gc-sections -s")
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)

include("${CMAKE_CURRENT_LIST_DIR}/../../cross/search.cmake")
