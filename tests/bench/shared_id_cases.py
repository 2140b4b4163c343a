"""bitshuffle, LZ4, LZF, Blosc and bzip2, each against the plugin that users have today."""

from collections.abc import Callable, Mapping
from typing import Any

import h5py

import h5press
from contenders import hdf5plugin, peer_plugin
from harness import Array, Bench, Contender, gain


def race(
    bench: Bench,
    name: str,
    options: Mapping[str, Any],
    peer: str,
    register_peer: Callable[[], None],
    target: float | None,
    arrays: list[Array] | None = None,
) -> None:
    """Both get the same options, and both read the peer's file."""
    theirs = Contender("theirs", lambda _: options, prepare=register_peer)
    ours = Contender("ours", lambda _: options, reads="theirs")
    results = bench.race(name, [theirs, ours], arrays)
    for measure in ("read", "write"):
        value = gain(results, "ours", "theirs", measure)
        bench.report(f"{name} / {peer}'s: {measure}", value, target)
    bench.report(f"{name} / {peer}'s: size", gain(results, "theirs", "ours", "ratio"))


def bitshuffle(bench: Bench) -> None:
    if not hdf5plugin or not bench.frames:
        return
    for compressor, target in (("lz4", 1.2), ("zstd", None)):
        options = h5press.Bitshuffle(cname=compressor)
        name = f"frames, bitshuffle-{compressor}"
        race(bench, name, options, "hdf5plugin", peer_plugin("bshuf"), target, bench.frames)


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
        race(bench, name, options, "hdf5plugin", peer_plugin(name), 0.95)
