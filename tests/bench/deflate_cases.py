"""Deflate: the plugin, and the same code behind HDF5's own gzip filter."""

from dataclasses import replace

import h5press
from contenders import gzip, shuffled
from harness import Bench, Results, gain, ratios


def _report_sizes(
    bench: Bench, case: str, results: Results, ours: str, theirs: str, mean_target: float
) -> None:
    sizes = (results, theirs, ours, "ratio")
    bench.report(f"{case}: size", gain(*sizes), mean_target, at_most=True)
    bench.report(f"{case}: size, worst array", max(ratios(*sizes)), 1.03, at_most=True)


def deflate(bench: Bench) -> None:
    ours = [shuffled(f"deflate {level}", h5press.Deflate(level)) for level in (1, 4)]
    results = bench.race("deflate", [gzip(1), gzip(4), *ours])
    bench.report("deflate 4 / gzip 4: read", gain(results, "deflate 4", "gzip 4", "read"), 1.7)
    bench.report("deflate 4 / gzip 4: write", gain(results, "deflate 4", "gzip 4", "write"), 1.8)
    bench.report("deflate 1 / gzip 1: write", gain(results, "deflate 1", "gzip 1", "write"), 5.5)
    _report_sizes(bench, "deflate 4 / gzip 4", results, "deflate 4", "gzip 4", 1.005)
    _report_sizes(bench, "deflate 1 / gzip 1", results, "deflate 1", "gzip 1", 1.01)


def accelerated(bench: Bench) -> None:
    """Both kinds of reader on both kinds of file: a faster writer must not slow either down."""
    stock = gzip(4)
    ours = replace(stock, name="accelerated", prepare=h5press.accelerate, reads=stock.name)
    ours_on_ours = replace(ours, name="accelerated, our file", reads="", once=("write",))
    stock_on_ours = replace(stock, name="gzip 4, our file", reads=ours.name, once=("write",))
    results = bench.race("accelerated", [stock, ours, ours_on_ours, stock_on_ours])
    bench.report("accelerated / stock: read", gain(results, ours.name, stock.name, "read"), 2.1)
    bench.report("accelerated / stock: write", gain(results, ours.name, stock.name, "write"), 6)
    _report_sizes(bench, "accelerated / stock", results, ours.name, stock.name, 1.005)
    for label, on_ours, on_zlibs in (
        ("accelerated", ours_on_ours, ours),
        ("stock", stock_on_ours, stock),
    ):
        bench.report(
            f"accelerated's file / stock's file: {label} read",
            gain(results, on_ours.name, on_zlibs.name, "read"),
            1,
        )
