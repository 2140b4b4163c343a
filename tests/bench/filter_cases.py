"""The standard formats: zstd and threads."""

from dataclasses import replace
from pathlib import Path

import h5press
from contenders import gzip, hdf5plugin, peer_plugin, shuffled
from harness import KIB, Bench, gain


def zstd(bench: Bench) -> None:
    if not hdf5plugin:
        return
    theirs = shuffled("hdf5plugin", hdf5plugin.Zstd(3), prepare=peer_plugin("zstd"))
    for size, target in ((1024, 0.9), (16, 1.0)):
        arrays = [array.with_chunks_of(size * KIB) for array in bench.arrays]
        results = bench.race(
            f"zstd {size} KiB", [theirs, shuffled("ours", h5press.Zstd(3))], arrays
        )
        for measure in ("read", "write"):
            bench.report(
                f"zstd 3 / hdf5plugin's, {size} KiB chunks: {measure}",
                gain(results, "ours", "hdf5plugin", measure),
                target,
            )
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    bench.report(
        "copies of libzstd in the process", sum("/libzstd.so" in m for m in mapped), 1, at_most=True
    )


def threads(bench: Bench) -> None:
    ours = replace(gzip(4), name="two threads", threads=2, reads="gzip 4")
    arrays = (array.repeated_to(16) for array in bench.arrays)
    results = bench.race("threads", [gzip(4), ours], arrays, rounds=min(bench.rounds, 2))
    bench.report("two threads / stock: read", gain(results, "two threads", "gzip 4", "read"), 3.5)
    bench.report("two threads / stock: write", gain(results, "two threads", "gzip 4", "write"), 3.3)
