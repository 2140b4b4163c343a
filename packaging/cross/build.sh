#!/usr/bin/env bash
# Cross-compiles the plugins and libh5press on Debian, into build-SYSTEM. The libraries that they
# need are fetched, compiled once into a cache, and linked statically. HDF5 is not compiled.
#
# Usage: packaging/cross/build.sh windows|macos|aarch64|i686 [CMAKE_OPTION...]
# In the environment: TARGETS, if not everything is wanted; OPTIMISE and OPTIMISE_LIBRARIES, the
# flags for h5press and for the libraries, if not -O3 and -O2; BUILD, for another folder.
# -DH5PRESS_TESTS=OFF leaves the tests out.
#
# Every system needs cmake, ninja-build, pkg-config and dpkg-dev. None gets LZF, Blosc's Snappy or
# ISA-L.
#   windows   Windows 10 or later on x86-64. Needs gcc-mingw-w64-x86-64-win32; Visual C++ cannot
#             compile h5press. Makes plugins/, bin/libh5press.dll and lib/libh5press.dll.a, which
#             import only kernel32.dll and msvcrt.dll. The program's HDF5 must be a DLL that exports
#             its allocator, and paths that are given to libh5press are UTF-8.
#             `.ci/run windows windows-hdf5` tests it under wine, with HDF5 1.14.5.
#   macos     Apple silicon, without the preload libraries. Needs llvm, and zig 0.15 on the PATH.
#             The result has never been run.
#   aarch64   Linux on 64-bit Arm. Needs conda-forge's gcc_impl_linux-aarch64 on the PATH.
#   i686      32-bit x86, for tests. Needs gcc-i686-linux-gnu and libc6-dev-i386-cross.
set -euo pipefail

cross=$(cd "$(dirname "$0")" && pwd)
root=$cross/../..
system=${1:?say which system: windows, macos, aarch64 or i686}
build=${BUILD:-$root/build-$system}
optimise_libraries=${OPTIMISE_LIBRARIES:--O2}
cache=${H5PRESS_CROSS:-${XDG_CACHE_HOME:-$HOME/.cache}/h5press-cross}
sources=$("$cross/../sources.sh" libzstd libdeflate zlib lz4 bzip2 c-blosc cmocka hdf5/trixie)
export H5PRESS_CROSS_PREFIX=$cache/$system$optimise_libraries

configure() { # SOURCE BUILD OPTIMISATION CMAKE_OPTION...
    cmake -S "$1" -B "$2" -G Ninja -Wno-dev --toolchain "$cross/$system.cmake" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="$3 -DNDEBUG" "${@:4}" >/dev/null
}

recipe=$(cat "$cross/libraries/CMakeLists.txt" "$cross/$system.cmake" | cksum)
if [ "$(cat "$H5PRESS_CROSS_PREFIX/recipe" 2>/dev/null)" != "$recipe" ]; then
    rm -f "$H5PRESS_CROSS_PREFIX/build/CMakeCache.txt" # which may be that of another checkout
    configure "$cross/libraries" "$H5PRESS_CROSS_PREFIX/build" "$optimise_libraries" \
        -DSOURCES="$sources" -DCMAKE_INSTALL_PREFIX="$H5PRESS_CROSS_PREFIX"
    cmake --build "$H5PRESS_CROSS_PREFIX/build" -- --quiet
    cmake --install "$H5PRESS_CROSS_PREFIX/build" >/dev/null
    echo "$recipe" >"$H5PRESS_CROSS_PREFIX/recipe"
fi

hdf5=$sources/hdf5-trixie/src
read -ra targets <<<"${TARGETS:-all}"
configure "$root" "$build" "${OPTIMISE:--O3}" -DH5PRESS_TOOLS=OFF \
    -DH5PRESS_HDF5_HEADERS="$hdf5;$hdf5/H5FDsubfiling;$cross" \
    -DCMAKE_PREFIX_PATH="$H5PRESS_CROSS_PREFIX" "${@:2}"
cmake --build "$build" --target "${targets[@]}" -- --quiet
