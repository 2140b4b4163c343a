#!/usr/bin/env bash
# The wheel and the plugin archive for Linux on 64-bit Arm. Usage: aarch64.sh DIST
set -euo pipefail
# shellcheck source=packaging/cross/artefacts.sh
. "$(dirname "$0")/../cross/artefacts.sh" aarch64 "$1"

need patchelf
stack aarch64-gcc gcc_impl_linux-aarch64=15 sysroot_linux-aarch64=2.17
PATH=$PATH:$stacks/aarch64-gcc/bin
compile lib/libh5press.so
aarch64-conda-linux-gnu-strip "$stage"/{plugins,lib}/*.so
patchelf --remove-rpath "$stage"/{plugins,lib}/*.so # conda's gcc adds one of its own
archive linux-aarch64 tar.gz <<END
The h5press $version filter plugins for HDF5, for Linux on 64-bit Arm with glibc 2.17 or later.
They have been tested only under qemu.
END
wheel manylinux_2_17_aarch64
