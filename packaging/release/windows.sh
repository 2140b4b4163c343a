#!/usr/bin/env bash
# The wheel and the plugin archive for Windows on x86-64. Usage: windows.sh DIST
set -euo pipefail
# shellcheck source=packaging/cross/artefacts.sh
. "$(dirname "$0")/../cross/artefacts.sh" windows "$1"

need gcc-mingw-w64-x86-64-win32
compile bin/libh5press.dll
x86_64-w64-mingw32-strip "$stage"/{plugins,lib}/*.dll
install -Dm644 /usr/share/doc/mingw-w64-common/copyright "$stage/licenses/mingw-w64/copyright"
archive windows-x86_64 zip <<END
The h5press $version filter plugins for HDF5, for Windows 10 or later on x86-64.
They have been tested only under wine. The program's HDF5 must be a DLL.
END
wheel win_amd64
