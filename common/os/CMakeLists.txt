# The system layer: os.h, and the files that implement it on one system.
if(H5PRESS_SINGLE_THREAD)
  add_library(h5press_os STATIC single.c)
  target_compile_definitions(h5press_os PUBLIC H5PRESS_OS_SINGLE)
  return()
endif()

if(WIN32) # without process.h, which only the command uses
  add_library(h5press_os STATIC windows.c windows_loader.c)
  target_compile_definitions(h5press_os PRIVATE WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
  return()
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(h5press_os STATIC posix.c posix_process.c posix_volume.c linux.c)
elseif(APPLE)
  add_library(h5press_os STATIC posix.c posix_process.c posix_volume.c macos.c)
else()
  message(FATAL_ERROR "common/os has no file for ${CMAKE_SYSTEM_NAME}. "
    "-DH5PRESS_SINGLE_THREAD=ON -DH5PRESS_CODECS_ONLY=ON builds the codecs without one.")
endif()
find_package(Threads REQUIRED)
target_link_libraries(h5press_os PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
