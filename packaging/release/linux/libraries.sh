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
        sysroot_linux-64=2.17 python=3.11 pip scikit-build-core auditwheel patchelf wheel
}

# Debian's own build, as it is assembly that needs little of glibc.
make_isal() {
    local libraries=/usr/lib/x86_64-linux-gnu
    mkdir -p "$prefix"/{include,lib/pkgconfig}
    rm -rf "$prefix"/include/isa-l* "$prefix"/lib/libisal.*
    cp -r /usr/include/isa-l* "$prefix/include"
    cp -P "$libraries"/libisal.so* "$prefix/lib"
    cp /usr/share/doc/libisal2/copyright "$prefix/isa-l.licence"
    sed "s|$libraries|$prefix/lib|; s|/usr|$prefix|; s|/x86_64-linux-gnu||" "$libraries/pkgconfig/libisal.pc" \
        >"$prefix/lib/pkgconfig/libisal.pc"
}

make_static() {
    compile static "$here" --no-warn-unused-cli -DSOURCES="$sources" -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG"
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

# The command reads netCDF-3 with it, and checks that it can read the result. Of HDF5's high-level
# library it needs only dimension scales, so that is linked in statically.
make_netcdf() {
    local hdf5=$sources/hdf5-trixie high=$prefix/build/netcdf/high-level
    mkdir -p "$high"
    (cd "$high" && printf '%s\0' "$hdf5"/hl/src/H5{DS,IM,LT,TB}.c | xargs -0 -n 1 -P 0 \
        gcc --sysroot="$prefix/tools/x86_64-conda-linux-gnu/sysroot" -c -w -fPIC -DNDEBUG -D_GNU_SOURCE \
        -ffunction-sections -fdata-sections -fvisibility=hidden -I"$prefix/include" -I"$hdf5/src")
    ar rcs "$prefix/lib/libhdf5_hl.a" "$high"/*.o
    cp "$hdf5"/hl/src/{hdf5_hl,*public}.h "$prefix/include"
    compile netcdf "$sources/netcdf-trixie" -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG -w" \
        -DNETCDF_BUILD_UTILITIES=OFF -DBUILD_TESTING=OFF \
        -DNETCDF_ENABLE_{DAP,NCZARR,BYTERANGE,REMOTE_FUNCTIONALITY,PLUGINS,LIBXML2}=OFF \
        -DNETCDF_ENABLE_{TESTS,EXAMPLES,V2_API,FILTER_SZIP,FILTER_BZ2,FILTER_BLOSC,FILTER_ZSTD}=OFF \
        -DNETCDF_ENABLE_HDF5=ON -DHDF5_ROOT="$prefix" -DHDF5_NO_FIND_PACKAGE_CONFIG_FILE=ON \
        -DHDF5_C_COMPILER_EXECUTABLE=false -DHDF5_hdf5_hl_LIBRARY_RELEASE="$prefix/lib/libhdf5_hl.a" \
        -DCMAKE_C_STANDARD_LIBRARIES="$prefix/lib/libhdf5.so"
}

once() { # NAME [FILE_OF_THE_RECIPE...]
    local recipe
    recipe=$({ declare -f compile "make_$1" && cat "$here/toolchain.cmake" "${@:2}"; } | cksum)
    [ "$(cat "$prefix/$1.recipe" 2>/dev/null)" != "$recipe" ] || return 0
    rm -rf "$prefix/build/$1"
    "make_$1"
    echo "$recipe" >"$prefix/$1.recipe"
}

once tools
once isal
once static "$here/CMakeLists.txt" "$here/../../cross/libraries/CMakeLists.txt"
once hdf5
once netcdf
