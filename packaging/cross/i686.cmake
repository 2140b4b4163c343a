# Cross-compiles for 32-bit x86 on Debian, whose 64-bit kernel runs the tests.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_C_COMPILER i686-linux-gnu-gcc)
# The x87 unit computes with more bits than a float has, and so would round differently.
set(CMAKE_C_FLAGS_INIT "-msse2 -mfpmath=sse")
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

include("${CMAKE_CURRENT_LIST_DIR}/search.cmake")
