# Cross-compiles for Linux on 64-bit Arm, with conda-forge's gcc, which must be on the PATH. Its
# sysroot decides the oldest glibc that will do.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-conda-linux-gnu-gcc)
set(CMAKE_C_STANDARD 11) # Blosc is not valid C23, this compiler's default

include("${CMAKE_CURRENT_LIST_DIR}/search.cmake")
