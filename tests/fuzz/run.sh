#!/usr/bin/env bash
# Fuzzes with libFuzzer under ASan and UBSan, starting from the corpus in this folder.
# Usage: tests/fuzz/run.sh SECONDS [TARGET...]     New inputs and findings go to build-fuzz/.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$here/../../build-fuzz
seconds=${1:?give the seconds for each target}
shift
targets=("$@")
[ $# -gt 0 ] || mapfile -t targets < <(ls "$here/corpus")

CC=clang cmake -S "$here/../.." -B "$build" -DH5PRESS_CODECS_ONLY=ON \
    -DH5PRESS_SANITIZE=address,undefined,fuzzer-no-link >/dev/null
for target in "${targets[@]}"; do
    cmake --build "$build" --target "fuzz_$target" >/dev/null
    mkdir -p "$build/corpus/$target"
    "$build/tests/fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=20 \
        -artifact_prefix="$build/$target-" "$build/corpus/$target" "$here/corpus/$target"
done
