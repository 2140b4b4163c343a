#!/usr/bin/env bash
# The plugin archive for macOS on Apple silicon. Usage: macos.sh DIST
set -euo pipefail
# shellcheck source=packaging/cross/artefacts.sh
. "$(dirname "$0")/../cross/artefacts.sh" macos "$1"

need llvm
stack zig zig=0.15
PATH=$stacks/zig/bin:$PATH
compile lib/libh5press.dylib
archive macos-arm64 tar.gz <<END
The h5press $version filter plugins for HDF5, for macOS 13 or later on Apple silicon.
THEY HAVE NEVER BEEN RUN: they were compiled and linked on Linux. Before you rely on them, read back
what they write. They are not notarised, so macOS may refuse a downloaded copy until you run
    xattr -dr com.apple.quarantine plugins
END
