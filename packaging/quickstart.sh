#!/usr/bin/env bash
# Sets up a Debian machine, builds h5press in build/, and shows or tests it.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
python=/usr/bin/python3 # Debian's own, which has Debian's h5py
# shellcheck source=packaging/apt.sh
. "$root/packaging/apt.sh"

build() {
    need gcc libc6-dev make cmake pkgconf libhdf5-dev libdeflate-dev libzstd-dev zlib1g-dev \
        libisal-dev liblz4-dev liblzf-dev libblosc-dev libbz2-dev libpopt-dev libjansson-dev \
        libnetcdf-dev hdf5-tools python3-h5py "$@"
    echo "Building in $root/build, which takes a few minutes the first time"
    cmake -S "$root" -B "$root/build" >/dev/null
    cmake --build "$root/build" --parallel "$(nproc)" >/dev/null
}

case ${1-}:$# in
demo:[12])
    build
    HDF5_PLUGIN_PATH=$root/build/plugins${HDF5_PLUGIN_PATH:+:$HDF5_PLUGIN_PATH} \
        "$python" -B "$root/packaging/demo.py" "$root/build" "${@:2}"
    ;;
test:1)
    build libcmocka-dev python3-pytest python3-pytest-xdist python3-netcdf4 netcdf-bin time
    ctest --test-dir "$root/build" --output-on-failure --parallel "$(nproc)"
    cd "$root"
    "$python" -B -m pytest -q -n "$(nproc)" -m 'not thorough'
    ;;
*)
    cat >&2 <<EOF
Usage: $0 demo [FILE]   repack FILE, or a sample, with h5repack and the plugins
       $0 test          run the tests
EOF
    exit 2
    ;;
esac
