#!/usr/bin/env bash
# Puts the tools that build the Linux wheel, and the libraries that it bundles, into PREFIX.
# Each is made again only when its recipe changes.
# Usage: packaging/release/linux/libraries.sh PREFIX SOURCES
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
prefix=$1
sources=$2
export H5PRESS_CROSS_PREFIX=$prefix

compile() { # NAME SOURCE CMAKE_OPTION...
    local build=$prefix/build/$1
    cmake -S "$2" -B "$build" -G Ninja -Wno-dev --log-level=ERROR --toolchain "$here/toolchain.cmake" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_SKIP_RPATH=ON "${@:3}" >/dev/null
    cmake --build "$build" -- --quiet
    cmake --install "$build" >/dev/null
}

make_tools() {
    rm -rf "$prefix/tools"
    micromamba create -q -y -p "$prefix/tools" --override-channels -c conda-forge \
        sysroot_linux-64=2.17 python=3.11 pip scikit-build-core auditwheel patchelf wheel isa-l
    mkdir -p "$prefix"/{include,lib/pkgconfig}
    cp -a "$prefix"/tools/include/isa-l* "$prefix/include"
    cp -a "$prefix"/tools/lib/libisal.so* "$prefix/lib"
    cp "$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$prefix"/tools/conda-meta/isa-l-*.json)/info/licenses/LICENSE" \
        "$prefix/isa-l.licence"
    patchelf --remove-rpath "$prefix/lib/libisal.so"
    sed "s|$prefix/tools|$prefix|" "$prefix/tools/lib/pkgconfig/libisal.pc" >"$prefix/lib/pkgconfig/libisal.pc"
}

# The command spends its time in the codecs, so HDF5 is optimised only lightly.
make_hdf5() {
    compile hdf5 "$sources/hdf5-trixie" -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG" \
        -DHDF5_DISABLE_COMPILER_WARNINGS=ON -DONLY_SHARED_LIBS=ON -DBUILD_TESTING=OFF \
        -DHDF5_BUILD_{TOOLS,UTILS,EXAMPLES,HL_LIB}=OFF -DHDF5_NO_PACKAGES=ON \
        -DHDF5_ENABLE_{Z_LIB,SZIP}_SUPPORT=ON -DZLIB_INCLUDE_DIR="$prefix/include" \
        -DZLIB_LIBRARY="$prefix/lib/libz.a" -DSZIP_DIR="$here/szip" -DLIBAEC_PACKAGE_NAME=szip
    # HDF5's build only warns of a library that it cannot find.
    grep -q '^#define H5_HAVE_FILTER_DEFLATE' "$prefix/include/H5pubconf.h"
    grep -q '^#define H5_HAVE_FILTER_SZIP' "$prefix/include/H5pubconf.h"
}

# The command reads only netCDF-3 through it.
make_netcdf() {
    compile netcdf "$sources/netcdf-trixie" -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG -w" \
        -DNETCDF_BUILD_UTILITIES=OFF -DBUILD_TESTING=OFF \
        -DNETCDF_ENABLE_{HDF5,DAP,NCZARR,BYTERANGE,REMOTE_FUNCTIONALITY,PLUGINS,LIBXML2}=OFF \
        -DNETCDF_ENABLE_{TESTS,EXAMPLES,V2_API,FILTER_SZIP,FILTER_BZ2,FILTER_BLOSC,FILTER_ZSTD}=OFF \
        -DCMAKE_DISABLE_FIND_PACKAGE_{ZLIB,CURL}=ON
}

once() { # NAME
    local recipe
    recipe=$({ declare -f compile "make_$1" && cat "$here/toolchain.cmake"; } | cksum)
    [ "$(cat "$prefix/$1.recipe" 2>/dev/null)" != "$recipe" ] || return 0
    rm -rf "$prefix/build/$1"
    "make_$1"
    echo "$recipe" >"$prefix/$1.recipe"
}

PATH=$PATH:$prefix/tools/bin
once tools
compile static "$here" --no-warn-unused-cli -DSOURCES="$sources" -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG"
once netcdf &
once hdf5
wait $!
