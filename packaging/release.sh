#!/usr/bin/env bash
# Builds what a release publishes into dist/, or H5PRESS_DIST, with checksums. It uploads nothing.
# Needs Debian on x86-64, root or sudo for missing packages, and micromamba. Start from a clean
# checkout and an empty dist/. `.ci/run install test release` builds it all and tests each file.
#
# Usage: packaging/release.sh [PART...]    all of them by default
#   linux               the x86-64 wheel, with the command, and the plugin archive. Its test holds
#                       each codec to within 5% of a native build's time.
#   windows, aarch64    a wheel without the command, and the plugin archive
#   macos               the plugin archive
#   npm                 the package, and an archive of the viewer for a static host
#   conda, deb, sdist   a conda channel, and those packages
# A part is a script packaging/release/PART.sh, which is given the folder to fill.
set -euo pipefail

packaging=$(dirname "$0")
mapfile -t known < <(basename --suffix=.sh "$packaging"/release/*.sh)
[ $# -gt 0 ] || set -- "${known[@]}"
for part; do
    if [ ! -f "$packaging/release/$part.sh" ]; then
        echo "There is no part '$part'. The parts are: ${known[*]}" >&2
        exit 2
    fi
done

dist=$(realpath -m "${H5PRESS_DIST:-$packaging/../dist}")
mkdir -p "$dist"
for part; do
    echo "== release: $part, at $SECONDS s"
    "$packaging/release/$part.sh" "$dist"
done

cd "$dist"
sums=$(find . -type f ! -name SHA256SUMS -printf '%P\0' | sort -z | xargs -0 sha256sum)
tee SHA256SUMS <<<"$sums"
