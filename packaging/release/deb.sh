#!/usr/bin/env bash
# The Debian package, for this release of Debian. It bundles no library. Usage: deb.sh DIST
set -euo pipefail

exec "$(dirname "$0")/../deb/build.sh" "$1"
