"""The filters, acceleration and threads, on the arrays."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5press
from harness import Array, Bench, Contender, gain, ratios, register_plugin

try:
    import hdf5plugin
except ImportError:
    hdf5plugin = None

KIB = 1024


def shuffled(name: str, options: Mapping[str, Any], **more: Any) -> Contender:
    return Contender(name, lambda _: {"shuffle": True, **options}, **more)


def gzip(level: int) -> Contender:
    return shuffled(f"gzip {level}", {"compression": "gzip", "compression_opts": level})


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
    plugin = Path(hdf5plugin.PLUGIN_PATH) / "libh5zstd.so"
    theirs = shuffled("hdf5plugin", hdf5plugin.Zstd(3), prepare=lambda: register_plugin(plugin))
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


def sz3(array: Array) -> Mapping[str, Any] | None:
    """Integers are to be exact, which any bound below 1 ensures."""
    if array.data.dtype.kind == "f" and not array.bound:
        return None
    return hdf5plugin.SZ3(absolute=array.bound or 0.5)


def zfp(array: Array) -> Mapping[str, Any] | None:
    if array.data.itemsize < 4 or sum(length > 1 for length in array.chunks) > 4:
        return None
    return hdf5plugin.Zfp(accuracy=array.bound) if array.bound else hdf5plugin.Zfp(reversible=True)


ROUNDED = [
    replace(gzip(4), rounding="before"),
    shuffled("zstd 3", h5press.Zstd(3), rounding="before"),
    Contender("predict", lambda array: h5press.Predict(array.digits), rounding="inside"),
]


def predict(bench: Bench) -> None:
    contenders = [*ROUNDED, Contender("unfiltered", lambda _: {}, rounding="before")]
    if hdf5plugin:
        contenders += [
            Contender("Blosc2-zstd", lambda _: hdf5plugin.Blosc2("zstd"), rounding="before"),
            Contender("SZ3", sz3, rounding="own"),
            Contender("ZFP", zfp, rounding="own"),
        ]
    results = bench.race("rounded", contenders)
    for label, measure, target in (
        ("smaller", "ratio", 1.6),
        ("read", "read", 5),
        ("write", "write", 10),
    ):
        bench.report(
            f"predict / gzip 4, rounded: {label}",
            gain(results, "predict", "gzip 4", measure),
            target,
        )
    bench.report(
        "unfiltered / gzip 4, rounded: read", gain(results, "unfiltered", "gzip 4", "read")
    )
    if hdf5plugin:
        bench.report(
            "predict / Blosc2-zstd, rounded: read",
            gain(results, "predict", "Blosc2-zstd", "read"),
            1.3,
        )
        for peer in ("SZ3", "ZFP"):
            bench.report(f"predict / {peer}: smaller", gain(results, "predict", peer, "ratio"))
            bench.report(
                f"predict / {peer}: smaller, worst array",
                min(ratios(results, "predict", peer, "ratio")),
                1,
            )

    lossless = bench.race(
        "lossless",
        [
            gzip(4),
            shuffled("zstd 3", h5press.Zstd(3)),
            Contender("predict", lambda _: h5press.Predict()),
        ],
    )
    for label, measure, target in (
        ("smaller", "ratio", 1.25),
        ("read", "read", None),
        ("write", "write", None),
    ):
        bench.report(
            f"predict / gzip 4, lossless: {label}",
            gain(lossless, "predict", "gzip 4", measure),
            target,
        )
    worst = max(max(ratios(race, "zstd 3", "predict", "ratio")) for race in (results, lossless))
    bench.report("predict / zstd 3: size, worst array", worst, 1.02, at_most=True)


def small_chunks(bench: Bench) -> None:
    for size in (64, 16):
        arrays = [array.with_chunks_of(size * KIB) for array in bench.arrays]
        results = bench.race(f"rounded {size} KiB", ROUNDED, arrays)
        for label, measure in (("smaller", "ratio"), ("read", "read"), ("write", "write")):
            bench.report(
                f"predict / gzip 4, rounded, {size} KiB chunks: {label}",
                gain(results, "predict", "gzip 4", measure),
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
    arrays = (array.repeated_to(64) for array in bench.arrays)
    results = bench.race("threads", [gzip(4), ours], arrays, rounds=min(bench.rounds, 2))
    bench.report("two threads / stock: read", gain(results, "two threads", "gzip 4", "read"), 3.5)
    bench.report("two threads / stock: write", gain(results, "two threads", "gzip 4", "write"), 3.3)
