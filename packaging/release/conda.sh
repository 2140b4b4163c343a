#!/usr/bin/env bash
# A conda channel in DIST/conda: libh5press for each HDF5, and h5press, the Python package. They
# bundle no library. Usage: conda.sh DIST
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
dist=$(realpath -m "$1")
work=$root/build-release-conda
# shellcheck source=packaging/stacks.sh
. "$root/packaging/stacks.sh"

stack rattler-build rattler-build
rm -rf "$work" "$dist/conda"
"$stacks/rattler-build/bin/rattler-build" build -c conda-forge --recipe "$root/packaging/conda" \
    --output-dir "$work" --log-style plain
mkdir -p "$dist/conda"
cp -r "$work"/{linux-64,noarch} "$dist/conda"
