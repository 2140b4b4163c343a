"""The codecs that race. Each peer gets the settings and the shape of array that suit it best."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5press
from harness import Array, Contender, register_plugin

try:
    import hdf5plugin
except ImportError:
    hdf5plugin = None

LEVELS = {1: "predict", 2: "predict:2"}  # predict's names, as --codec has them
SLOW = ("write", "read")

_BLOSC2_BYTEDELTA = 35  # c-blosc2's number for the filter, which hdf5plugin has no name for
_BLOSC2_FILTER_SLOT = 5
_SPERR_MIN_LENGTH = 9
_ZFP_MAX_RANK = 4


def shuffled(name: str, options: Mapping[str, Any], **more: Any) -> Contender:
    return Contender(name, lambda _: {"shuffle": True, **options}, **more)


def gzip(level: int) -> Contender:
    return shuffled(f"gzip {level}", {"compression": "gzip", "compression_opts": level})


def predict(level: int, rounding: str = "none") -> Contender:
    """Lossless; rounded "inside" to the array's digits; or "bounded" by its tolerance."""

    def options(array: Array) -> h5press.Predict:
        if rounding == "bounded":
            return h5press.Predict(error=array.tolerance, level=level)
        return h5press.Predict(array.digits if rounding == "inside" else None, level=level)

    return Contender(LEVELS[level], options, rounding=rounding)


def peer_plugin(name: str) -> Callable[[], None]:
    """Makes hdf5plugin's filter the one that serves its id, which h5press may serve as well."""
    return lambda: register_plugin(Path(hdf5plugin.PLUGIN_PATH) / f"libh5{name}.so")


def _squeezed(array: Array) -> Array:
    """Without axes of length 1, which SZ3 and ZFP take for real dimensions."""
    axes = [axis for axis, length in enumerate(array.data.shape) if length > 1]
    return array.reshaped([array.data.shape[a] for a in axes], [array.chunks[a] for a in axes])


def _flattened(array: Array) -> Array:
    """With one axis, if that leaves each chunk the same elements."""
    array = _squeezed(array)
    if array.chunks[1:] != array.data.shape[1:]:
        return array
    return array.reshaped([array.data.size], [math.prod(array.chunks)])


def bitshuffle_lz4() -> Contender:
    options = hdf5plugin.Bitshuffle(cname="lz4")
    return Contender("bitshuffle-LZ4", lambda _: options, prepare=peer_plugin("bshuf"))


def blosc2_zstd(bits: bool = False, once: tuple[str, ...] = ("write",)) -> Contender:
    """Level 5, behind its own shuffle of bytes or of bits."""
    shuffle = hdf5plugin.Blosc2.BITSHUFFLE if bits else hdf5plugin.Blosc2.SHUFFLE
    options = hdf5plugin.Blosc2("zstd", 5, shuffle)
    return Contender("Blosc2-zstd" + ", bit shuffle" * bits, lambda _: options, once=once)


def blosc2_bytedelta() -> Contender:
    """Shuffle, bytedelta and zstd. The plugin has room for one filter, so HDF5 shuffles.

    With several axes the plugin would cut the shuffled bytes into tiles, which spoils them.
    """
    values = list(hdf5plugin.Blosc2("zstd").filter_options)
    values[_BLOSC2_FILTER_SLOT] = _BLOSC2_BYTEDELTA
    options = {"compression": hdf5plugin.BLOSC2_ID, "compression_opts": tuple(values)}
    return shuffled("Blosc2-bytedelta", options, view=_flattened, once=("write",))


def sz3() -> Contender:
    """Integers are to be exact, which any bound below 1 ensures."""
    return Contender(
        "SZ3",
        lambda array: hdf5plugin.SZ3(absolute=array.bound or 0.5),
        view=lambda array: (
            _squeezed(array) if array.bound or array.data.dtype.kind != "f" else None
        ),
        rounding="own",
        once=SLOW,
    )


def zfp() -> Contender:
    def view(array: Array) -> Array | None:
        rank = sum(length > 1 for length in array.chunks)
        return _squeezed(array) if array.data.itemsize >= 4 and rank <= _ZFP_MAX_RANK else None

    def options(array: Array) -> Mapping[str, Any]:
        settings = {"accuracy": array.bound} if array.bound else {"reversible": True}
        return dict(hdf5plugin.Zfp(**settings))

    return Contender("ZFP", options, view=view, rounding="own", once=SLOW)


def as_planes_or_volumes(array: Array) -> Array | None:
    """For SPERR: floats with a bound and no gaps, in whole chunks with two or three axes."""
    array = _squeezed(array)
    shape, chunks = array.data.shape, array.chunks
    if not array.bound or len(shape) < 2 or min(chunks[-2:]) < _SPERR_MIN_LENGTH:
        return None
    if len(shape) > 2:
        depth = chunks[-3] if chunks[-3] >= _SPERR_MIN_LENGTH else 1
        array = array.reshaped((-1, *shape[-2:]), (depth, *chunks[-2:]))
    whole = all(n % c == 0 for n, c in zip(array.data.shape, array.chunks, strict=True))
    return array if whole and array.valid.all() else None


def sperr() -> Contender:
    return Contender(
        "SPERR",
        lambda array: hdf5plugin.Sperr(absolute=array.bound, swap=True),
        view=as_planes_or_volumes,
        rounding="own",
        once=SLOW,
    )


def exact_peers(rounding: str) -> list[Contender]:
    """The lossless codecs. With `rounding` "before", they get values that are rounded already."""
    peers = [gzip(4), shuffled("zstd 3", h5press.Zstd(3))]
    if hdf5plugin:
        peers += [bitshuffle_lz4(), blosc2_zstd(), blosc2_bytedelta()]
    return [replace(peer, rounding=rounding) for peer in peers]


def lossy_peers() -> list[Contender]:
    return [sz3(), zfp(), sperr()] if hdf5plugin else []
