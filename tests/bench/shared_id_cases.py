"""bitshuffle, LZ4, LZF, Blosc and bzip2, each against the plugin that users have today."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import h5py

import h5press
from filter_cases import hdf5plugin
from harness import Bench, Contender, gain, register_plugin


def hdf5plugins(name: str) -> Callable[[], None]:
    return lambda: register_plugin(Path(hdf5plugin.PLUGIN_PATH) / f"libh5{name}.so")


def race(
    bench: Bench,
    name: str,
    options: Mapping[str, Any],
    peer: str,
    register_peer: Callable[[], None],
    target: float | None,
) -> None:
    """Both get the same options, and both read the peer's file."""
    theirs = Contender("theirs", lambda _: options, prepare=register_peer)
    results = bench.race(name, [theirs, Contender("ours", lambda _: options, reads="theirs")])
    for measure in ("read", "write"):
        value = gain(results, "ours", "theirs", measure)
        bench.report(f"{name} / {peer}'s: {measure}", value, target)
    bench.report(f"{name} / {peer}'s: size", gain(results, "theirs", "ours", "ratio"))


def bitshuffle(bench: Bench) -> None:
    """The target is for detector frames."""
    if not hdf5plugin:
        return
    for compressor, target in (("lz4", 1.2), ("zstd", None)):
        options = h5press.Bitshuffle(cname=compressor)
        race(bench, f"bitshuffle-{compressor}", options, "hdf5plugin", hdf5plugins("bshuf"), target)


def shared_ids(bench: Bench) -> None:
    lzf = {"shuffle": True, **h5press.LZF()}
    race(bench, "lzf", lzf, "h5py", h5py.h5z._register_lzf, 0.95)
    if not hdf5plugin:
        return
    for name, options in (
        ("lz4", {"shuffle": True, **h5press.LZ4()}),
        ("blosc", h5press.Blosc()),
        ("bzip2", {"shuffle": True, **h5press.BZip2()}),
    ):
        race(bench, name, options, "hdf5plugin", hdf5plugins(name), 0.95)
