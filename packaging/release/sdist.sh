#!/usr/bin/env bash
# The source distribution, from which pip compiles where no wheel fits.
# Usage: packaging/release/sdist.sh DIST
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
micromamba create -q -y -p "$tools/python" --override-channels -c conda-forge \
    python=3.11 python-build scikit-build-core
"$tools/python/bin/python" -m build --sdist --no-isolation --outdir "$1" "$root" >/dev/null
