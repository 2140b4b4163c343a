#!/usr/bin/env bash
# Builds h5press_VERSION_ARCH.deb in the folder given (default: dist/). Needs dpkg-dev.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
out=$(realpath -m "${1:-$root/dist}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/debian/h5press
umask 022

default=$(sed -n 's/^#define H5_DEFAULT_PLUGINDIR "\(.*\)"/\1/p' /usr/include/hdf5/serial/H5pubconf.h)
cmake -S "$root" -B "$work/build" -DCMAKE_INSTALL_PREFIX=/usr -DH5PRESS_TESTS=OFF \
    -DH5PRESS_PLUGIN_DIR="${default#/usr/}" -DCMAKE_SKIP_RPATH=ON >/dev/null
cmake --build "$work/build" --parallel "$(nproc)" >/dev/null
DESTDIR=$stage cmake --install "$work/build" --strip >/dev/null
gzip -9n "$stage/usr/share/man/man1/h5press.1"

# The same binaries serve the MPI builds of HDF5, which have default folders of their own.
for flavour in openmpi mpich; do
    mkdir -p "$stage${default/serial/$flavour}"
    ln -sr "$stage$default"/*.so "$stage${default/serial/$flavour}"
done

cd "$work"
touch debian/control # dpkg-shlibdeps wants one
depends=$(find "$stage" -type f \( -name '*.so*' -o -path '*/bin/*' \) -exec dpkg-shlibdeps -O {} +)
# The command loads libnetcdf only when it needs it, so dpkg-shlibdeps does not see that.
netcdf=$(sed -n 's/^NETCDF_LIBRARY:FILEPATH=\(\/.*\)/\1/p' build/CMakeCache.txt)
if [ -n "$netcdf" ]; then
    depends+=", $(dpkg-query --search "$(realpath "$netcdf")" | cut -d: -f1)"
fi
mkdir -p "$stage/DEBIAN" "$out"
echo "activate-noawait ldconfig" >"$stage/DEBIAN/triggers"
cat >"$stage/DEBIAN/control" <<EOF
Package: h5press
Version: $(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build/CMakeCache.txt)
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The h5press contributors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$stage/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: libhdf5-dev, hdf5-tools
Section: science
Priority: optional
Description: fast, exact HDF5 filter plugins
 Compression and rounding filters for HDF5 and netCDF-4, a library for
 threaded reads and writes, and a command that repacks and inspects files.
EOF
dpkg-deb --root-owner-group --build "$stage" "$out"
