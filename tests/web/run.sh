#!/usr/bin/env bash
# Installs the packed npm package in a project of its own, and tests it under Node and in Chromium.
# Needs packaging/web/build.sh and the native build in build/ to have run, and chromium on the PATH.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
project=$root/build-web/project
export H5PRESS_GOLDEN=$root/tests/golden

mkdir -p "$project"
cd "$project"
rm -rf ./*.js files node_modules/h5press-wasm
cp "$root"/tests/web/{*.js,package.json} .
# h5wasm-plugins names only h5wasm 0.8 as its peer.
npm install --loglevel=error --no-save --no-package-lock --no-audit --no-fund --ignore-scripts \
    --legacy-peer-deps ../h5press-wasm.tgz
PYTHONPATH=$root/build/python /usr/bin/python3 -B "$root/tests/web/make_files.py" files

node --test --test-reporter=spec ./*.test.js
H5WASM=h5wasm-oldest node --test --test-reporter=dot read.test.js write.test.js
