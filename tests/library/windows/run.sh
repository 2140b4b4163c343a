#!/usr/bin/env bash
# Runs the DLLs in build-windows under wine with a real HDF5, which it first builds for Windows.
# Then the plugins in build/ read what was written there.
set -euo pipefail

root=$(cd "$(dirname "$0")/../../.." && pwd)
cache=${H5PRESS_CROSS:-${XDG_CACHE_HOME:-$HOME/.cache}/h5press-cross}
hdf5=$cache/windows-hdf5
build=$root/build-windows
cmocka=$(sed -n 's/^CMAKE_PREFIX_PATH:[A-Z]*=//p' "$build/CMakeCache.txt")
"$root/packaging/cross/hdf5.sh" "$hdf5"

mkdir -p "$build/with-hdf5"
cd "$build/with-hdf5"
cp "$hdf5"/bin/*.dll "$build/bin/libh5press.dll" .
for program in with_hdf5 reopen; do
    x86_64-w64-mingw32-gcc-win32 -std=c11 -O1 -Wall -Wextra -Werror -static-libgcc \
        -DH5_BUILT_AS_DYNAMIC_LIB -DGOLDEN="\"$root/tests/golden\"" \
        -I"$root" -I"$root/lib" -I"$build/generated" -isystem "$hdf5/include" -isystem "$cmocka/include" \
        "$root/tests/library/windows/$program.c" -o "$program.exe" \
        -L"$build/lib" -L"$hdf5/lib" -L"$cmocka/lib" -lh5press -lhdf5 -lcmocka
    HDF5_PLUGIN_PATH=$(winepath -w "$build/plugins") wine "$program.exe"
done

HDF5_PLUGIN_PATH=$root/build/plugins /usr/bin/python3 - <<'PYTHON'
import h5py

with h5py.File("written.h5") as file:
    assert len(file) > 0
    for name, group in file.items():
        assert group["stored"][...].tobytes() == group["expected"][...].tobytes(), name
    print(f"Linux reads all {len(file)} datasets that Windows wrote")
PYTHON
