#!/usr/bin/env bash
# The source distribution, from which pip compiles where no wheel fits.
# Usage: packaging/release/sdist.sh DIST
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=packaging/stacks.sh
. "$root/packaging/stacks.sh"

stack sdist python=3.11 python-build scikit-build-core
"$stacks/sdist/bin/python" -m build --sdist --no-isolation --outdir "$1" "$root" >/dev/null
