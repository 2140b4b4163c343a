# Read by HDF5's own build. Each of its files includes windows.h, which takes longer than compiling
# the rest, so that is precompiled.
function(precompile_windows_h)
  set(header "${CMAKE_BINARY_DIR}/precompiled.h")
  file(CONFIGURE OUTPUT "${header}" CONTENT [[
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <H5public.h>
#include <windows.h>
#include <winsock2.h>
#include <shlwapi.h>
]])
  target_precompile_headers(hdf5-shared PRIVATE "${header}")
endfunction()
cmake_language(DEFER CALL precompile_windows_h)
