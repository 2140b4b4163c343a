#!/usr/bin/env bash
# Builds HDF5's C library for Windows, as a DLL, unless it is there already.
# Usage: packaging/cross/hdf5.sh PREFIX
set -euo pipefail

cross=$(cd "$(dirname "$0")" && pwd)
prefix=$1
[ ! -f "$prefix/include/hdf5.h" ] || exit 0

source=$("$cross/../sources.sh" hdf5/trixie)/hdf5-trixie
cmake -S "$source" -B "$prefix/build" -G Ninja -Wno-dev --toolchain "$cross/windows.cmake" \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PROJECT_HDF5_INCLUDE="$cross/hdf5-project.cmake" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O0 -DNDEBUG" \
    -DHDF5_DISABLE_COMPILER_WARNINGS=ON -DONLY_SHARED_LIBS=ON -DBUILD_TESTING=OFF \
    -DHDF5_BUILD_{TOOLS,UTILS,EXAMPLES,HL_LIB}=OFF -DHDF5_NO_PACKAGES=ON \
    -DHDF5_ENABLE_{SZIP_SUPPORT,NONSTANDARD_FEATURE_FLOAT16}=OFF -DHDF5_ENABLE_Z_LIB_SUPPORT=ON \
    -DZLIB_INCLUDE_DIR=/usr/x86_64-w64-mingw32/include \
    -DZLIB_LIBRARY=/usr/x86_64-w64-mingw32/lib/libz.a >/dev/null
cmake --build "$prefix/build" --target hdf5-shared -- --quiet
cmake --install "$prefix/build" --component libraries >/dev/null
cmake --install "$prefix/build" --component headers >/dev/null
rm -rf "$prefix/build"
