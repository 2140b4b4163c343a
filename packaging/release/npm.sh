#!/usr/bin/env bash
# The npm package, and its example page alone, for those who have no npm.
# Usage: packaging/release/npm.sh DIST
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build-web
"$root/packaging/web/build.sh" "$build"
version=$(node -p 'require(process.argv[1]).version' "$build/package/package.json")
cp "$build/h5press-wasm.tgz" "$1/h5press-wasm-$version.tgz"
tar -czf "$1/h5press-viewer-$version.tar.gz" -C "$build/package" --owner=0 --group=0 --sort=name \
    --transform "s/^example/h5press-viewer-$version/" example
