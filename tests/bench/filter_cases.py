"""The standard formats: deflate, zstd, acceleration and threads."""

from dataclasses import replace
from pathlib import Path

import h5press
from contenders import gzip, hdf5plugin, peer_plugin, shuffled
from harness import Bench, gain, ratios

KIB = 1024


def deflate(bench: Bench) -> None:
    ours = [shuffled(f"deflate {level}", h5press.Deflate(level)) for level in (1, 4)]
    results = bench.race("deflate", [gzip(1), gzip(4), *ours])
    bench.report("deflate 4 / gzip 4: read", gain(results, "deflate 4", "gzip 4", "read"), 1.7)
    bench.report("deflate 4 / gzip 4: write", gain(results, "deflate 4", "gzip 4", "write"), 1.8)
    bench.report("deflate 1 / gzip 1: write", gain(results, "deflate 1", "gzip 1", "write"), 5.5)
    for level, target in ((4, 1.01), (1, 1.05)):
        sizes = (results, f"gzip {level}", f"deflate {level}", "ratio")
        bench.report(f"deflate {level} / gzip {level}: size", gain(*sizes), target, at_most=True)
        bench.report(f"deflate {level} / gzip {level}: size, worst array", max(ratios(*sizes)))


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


def accelerated(bench: Bench) -> None:
    ours = replace(gzip(4), name="accelerated", prepare=h5press.accelerate, reads="gzip 4")
    results = bench.race("accelerated", [gzip(4), ours])
    bench.report("accelerated / stock: read", gain(results, "accelerated", "gzip 4", "read"), 2.1)
    bench.report("accelerated / stock: write", gain(results, "accelerated", "gzip 4", "write"), 1.9)
    bench.report(
        "accelerated / stock: size, worst array",
        max(ratios(results, "gzip 4", "accelerated", "ratio")),
        1.01,
        at_most=True,
    )


def threads(bench: Bench) -> None:
    ours = replace(gzip(4), name="two threads", threads=2, reads="gzip 4")
    arrays = (array.repeated_to(16) for array in bench.arrays)
    results = bench.race("threads", [gzip(4), ours], arrays, rounds=min(bench.rounds, 2))
    bench.report("two threads / stock: read", gain(results, "two threads", "gzip 4", "read"), 3.5)
    bench.report("two threads / stock: write", gain(results, "two threads", "gzip 4", "write"), 3.3)
