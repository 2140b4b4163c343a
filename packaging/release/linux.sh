#!/usr/bin/env bash
# The manylinux wheel for x86-64, and a plain archive of the same plugins.
# Usage: packaging/release/linux.sh DIST
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
here=$root/packaging/release/linux
dist=$(realpath "$1")
prefix=${H5PRESS_CROSS:-${XDG_CACHE_HOME:-$HOME/.cache}/h5press-cross}/manylinux
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck source=packaging/apt.sh
. "$root/packaging/apt.sh"
# shellcheck source=packaging/licences.sh
. "$root/packaging/licences.sh"
need gcc g++ cmake ninja-build pkgconf m4 dpkg-dev libisal-dev

sources=$("$root/packaging/sources.sh" libzstd libdeflate zlib lz4 bzip2 c-blosc cmocka snappy popt jansson \
    {liblzf,libaec,hdf5,netcdf}/trixie)
"$here/libraries.sh" "$prefix" "$sources"
export H5PRESS_CROSS_PREFIX=$prefix
tools=$prefix/tools/bin
PATH=$PATH:$tools

command_licences=(hdf5-trixie/COPYING{,_LBNL_HDF5} netcdf-trixie/COPYRIGHT libaec-trixie/LICENSE.txt
    popt/COPYING jansson/LICENSE)

# These plugins have three libraries that the cross builds lack.
copy_linux_licences() { # FOLDER [FILE...]
    copy_licences "$1" "$sources" snappy/COPYING liblzf-trixie/LICENSE "${@:2}"
    install -Dm644 "$prefix/isa-l.licence" "$1/isa-l/LICENSE"
}

# With no RPATH of the build's, the only ones are auditwheel's, which start at $ORIGIN.
CMAKE_GENERATOR=Ninja "$tools/python" -m pip wheel -q --no-deps --no-index --no-build-isolation \
    -w "$work/plain" "$root" -C build-dir="$root/build-manylinux" -C cmake.build-type=Release \
    -C cmake.args="--toolchain=$here/toolchain.cmake;-DCMAKE_PREFIX_PATH=$prefix;-DHDF5_ROOT=$prefix" \
    -C cmake.define.CMAKE_SKIP_RPATH=ON -C cmake.define.H5PRESS_SHIP_NETCDF=ON
LD_LIBRARY_PATH=$prefix/lib "$tools/auditwheel" repair --plat manylinux_2_17_x86_64 --only-plat \
    -w "$work/repaired" "$work"/plain/*.whl 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
"$tools/wheel" unpack -d "$work" "$work"/repaired/*.whl >/dev/null
tree=$(echo "$work"/h5press-*)
name=${tree##*/}
copy_linux_licences "$tree/$name.dist-info/licenses" "${command_licences[@]}"
"$tools/wheel" pack -d "$dist" "$tree" >/dev/null

# HDF5 tries every library in a plugin folder, so ISA-L lies one level down.
archive=$work/archive/${name/-/-plugins-}-linux-x86_64
mkdir -p "$archive/plugins/bundled"
cp "$tree"/h5press/plugins/*.so "$archive/plugins"
cp "$tree"/h5press.libs/libisal* "$archive/plugins/bundled"
for plugin in "$archive"/plugins/*.so; do
    # shellcheck disable=SC2016 # $ORIGIN is the loader's own syntax.
    [ -z "$(patchelf --print-rpath "$plugin")" ] || patchelf --set-rpath '$ORIGIN/bundled' "$plugin"
done
copy_linux_licences "$archive/licenses"
cp "$here/README.txt" "$archive"
tar -C "$work/archive" --owner=0 --group=0 --sort=name -czf "$dist/${archive##*/}.tar.gz" "${archive##*/}"
