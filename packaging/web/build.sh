#!/usr/bin/env bash
# Builds the npm package h5press-wasm, on Debian, and installs the tools that are missing.
# Usage: packaging/web/build.sh [FOLDER]    leaves FOLDER/h5press-wasm.tgz; build-web by default
# The example page is in it, and in FOLDER/package/example.
set -euo pipefail

web=$(cd "$(dirname "$0")" && pwd)
root=$web/../..
build=$(realpath -m "${1:-$root/build-web}")
package=$build/package
# shellcheck source=packaging/apt.sh
. "$root/packaging/apt.sh"

need clang lld llvm wasi-libc libclang-rt-dev-wasm32 cmake ninja-build dpkg-dev libhdf5-dev
command -v npm >/dev/null || need npm
sources=$("$root/packaging/sources.sh" libzstd libdeflate zlib)

cmake -S "$web/plugin" -B "$build" -G Ninja --toolchain "$web/plugin/wasm32.cmake" \
    --no-warn-unused-cli -DH5PRESS_SOURCES="$sources" \
    -DH5PRESS_HDF5_HEADERS=/usr/include/hdf5/serial >/dev/null
ninja -C "$build" --quiet

rm -rf "$package"
cp -r "$web/package" "$package"
cp -r "$build/plugins" "$root/LICENSE" "$package"
# The notices of what is compiled in.
mkdir "$package/licenses"
cp "$sources/libzstd/LICENSE" "$package/licenses/zstd"
cp "$sources/libdeflate/COPYING" "$package/licenses/libdeflate"
cp "$sources/zlib/debian/copyright" "$package/licenses/zlib"
cp /usr/share/doc/wasi-libc/copyright "$package/licenses/wasi-libc"

# The example page. It has its own copy of the notices, as it is also handed on alone.
rm -rf "$build/viewer"
cp -r "$web/viewer" "$build/viewer"
mkdir "$package/example"
cp -r "$package/licenses" "$package/LICENSE" "$package/example"
cd "$build/viewer"
npm ci --loglevel=error --no-audit --no-fund --ignore-scripts --prefer-offline >/dev/null
node bundle.js "$build/plugins" "$package/example"

cd "$package"
npm pkg set version="$(sed -n 's/^project(h5press VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")"
mv "$(npm pack --silent)" "$build/h5press-wasm.tgz"
echo "Built $build/h5press-wasm.tgz"
