"""Filter settings as keyword arguments for h5py's create_dataset."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np

from ._native import integer
from ._rules import Rounding

_MIN_ZSTD_LEVEL = -131072
_MODE_LOSSLESS, _MODE_DIGITS, _MODE_BITS, _MODE_ERROR = range(4)
_MAX_INT = 2**31 - 1
_MAX_LZ4_BLOCK = 0x7E000000
_BITSHUFFLE_COMPRESSORS = {"none": 0, "lz4": 2, "zstd": 3}
_BLOSC_COMPRESSORS = {"blosclz": 0, "lz4": 1, "lz4hc": 2, "snappy": 3, "zlib": 4, "zstd": 5}
_BUILT_IN = ("shuffle", "fletcher32")


class Filter(Mapping[str, Any]):
    """The base of the filters. Unpack one with ** into create_dataset."""

    filter_id: ClassVar[int]

    def __init__(self, *values: int) -> None:
        self._values = values
        self.filter_options: tuple[int, ...] = tuple(value & 0xFFFFFFFF for value in values)

    def __getitem__(self, key: str) -> Any:
        return {"compression": self.filter_id, "compression_opts": self.filter_options}[key]

    def __iter__(self) -> Iterator[str]:
        return iter(("compression", "compression_opts"))

    def __len__(self) -> int:
        return 2

    def __repr__(self) -> str:
        return f"<h5press.{type(self).__name__} {list(self._values)}>"


def _digits(digits: int) -> int:
    return integer("digits", digits, -300, 300)


def _bits(bits: int) -> int:
    return integer("bits", bits, 0, 64)


class Deflate(Filter):
    """A plain zlib stream, made and read faster than by gzip."""

    filter_id = 48501

    def __init__(self, level: int = 4) -> None:
        super().__init__(integer("level", level, 0, 12))


class Zstd(Filter):
    """Zstandard, interchangeable with other plugins. Negative levels are faster."""

    filter_id = 32015

    def __init__(self, level: int = 3) -> None:
        super().__init__(integer("level", level, _MIN_ZSTD_LEVEL, 22))


def _choice(name: str, value: str, codes: Mapping[str, int]) -> int:
    if not isinstance(value, str) or value not in codes:
        raise ValueError(f"{name} must be one of {', '.join(codes)}, not {value!r}")
    return codes[value]


class Bitshuffle(Filter):
    """Shuffle bits, then compress with "lz4", "zstd" or "none". The arguments are hdf5plugin's.

    `nelems` is the elements in a block: a multiple of 8, or 0 for about 8 KiB. `clevel` is zstd's.
    """

    filter_id = 32008

    def __init__(self, nelems: int = 0, cname: str = "lz4", clevel: int = 3) -> None:
        block = integer("nelems", nelems, 0, _MAX_INT)
        if block % 8:
            raise ValueError(f"nelems must be a multiple of 8, not {block}")
        compressor = _choice("cname", cname, _BITSHUFFLE_COMPRESSORS)
        level = integer("clevel", clevel, _MIN_ZSTD_LEVEL, 22)
        super().__init__(block, compressor, *((level,) if cname == "zstd" else ()))


class Blosc(Filter):
    """Blosc 1, which shuffles and then compresses. The arguments are hdf5plugin's."""

    filter_id = 32001
    NOSHUFFLE: ClassVar[int] = 0
    SHUFFLE: ClassVar[int] = 1
    BITSHUFFLE: ClassVar[int] = 2

    def __init__(self, cname: str = "lz4", clevel: int = 5, shuffle: int = SHUFFLE) -> None:
        filled_in_by_the_filter = (0, 0, 0, 0)
        super().__init__(
            *filled_in_by_the_filter,
            integer("clevel", clevel, 0, 9),
            integer("shuffle", shuffle, self.NOSHUFFLE, self.BITSHUFFLE),
            _choice("cname", cname, _BLOSC_COMPRESSORS),
        )


class BZip2(Filter):
    """bzip2, which is slow. `blocksize` is its level, in units of 100 kB."""

    filter_id = 307

    def __init__(self, blocksize: int = 9) -> None:
        super().__init__(integer("blocksize", blocksize, 1, 9))


class LZ4(Filter):
    """LZ4, in blocks of `nbytes` bytes. 0 makes each chunk one block."""

    filter_id = 32004

    def __init__(self, nbytes: int = 0) -> None:
        super().__init__(integer("nbytes", nbytes, 0, _MAX_LZ4_BLOCK))


class LZF(Filter):
    """LZF, the same as h5py's compression="lzf"."""

    filter_id = 32000

    def __init__(self) -> None:
        super().__init__()


class Quantize(Filter):
    """Round floats to `digits` decimal places. Follow it with a compressor."""

    filter_id = 48502

    def __init__(self, digits: int) -> None:
        super().__init__(_digits(digits))


class BitRound(Filter):
    """Round floats to `bits` mantissa bits. Follow it with a compressor."""

    filter_id = 32032

    def __init__(self, bits: int) -> None:
        super().__init__(_bits(bits))


class Passthrough(Filter):
    """Change no data. Works around HDF5's bug in an nbit or scaleoffset filter beside it."""

    filter_id = 48503

    def __init__(self) -> None:
        super().__init__()


def _error_bits(error: float) -> int:
    """The bits of the largest float32 that is not above the bound."""
    if isinstance(error, bool) or not isinstance(error, Real):
        raise TypeError(f"error must be a number, not {error!r}")
    limits = np.finfo(np.float32)
    if not float(limits.smallest_subnormal) <= float(error) < math.inf:
        raise ValueError(f"error must be finite and above zero (as a float32), not {error}")
    nearest = np.float32(min(float(error), float(limits.max)))
    return int(nearest.view(np.uint32)) - (float(nearest) > float(error))


class Predict(Filter):
    """The codec for numeric arrays. It is lossless unless floats are to be rounded.

    They can be rounded to `digits` decimal places, to `bits` mantissa bits, or to within an
    absolute `error`. Level 1 is the fastest, and level 2 the smallest.
    """

    filter_id = 48504

    def __init__(
        self,
        digits: int | None = None,
        bits: int | None = None,
        *,
        error: float | None = None,
        level: int = 1,
    ) -> None:
        if sum(value is not None for value in (digits, bits, error)) > 1:
            raise ValueError("give only one of digits, bits and error")
        if digits is not None:
            rounding = (_MODE_DIGITS, _digits(digits))
        elif bits is not None:
            rounding = (_MODE_BITS, _bits(bits))
        elif error is not None:
            rounding = (_MODE_ERROR, _error_bits(error))
        else:
            rounding = (_MODE_LOSSLESS, 0)
        is_default_level = integer("level", level, 0, 2) <= 1
        super().__init__(*rounding, *(() if is_default_level else (int(level),)))
        self.digits, self.bits, self.error, self.level = digits, bits, error, level
        self.rounding = Rounding(*rounding)


Stage = Mapping[str, Any] | Literal["shuffle", "fletcher32"]


class _Pipeline(Mapping[str, Any]):
    """All stages but the last are in a property list, made afresh because h5py adds to it.

    The last is given by keyword, which makes h5py choose chunks when the caller does not.
    """

    def __init__(self, stages: tuple[Stage, ...]) -> None:
        *self._leading, last = stages
        self._keywords: dict[str, Any] = {last: True} if isinstance(last, str) else dict(last)

    def __getitem__(self, key: str) -> Any:
        if key != "dcpl":
            return self._keywords[key]
        import h5py

        dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        for stage in self._leading:
            if isinstance(stage, str):
                getattr(dcpl, f"set_{stage}")()
            else:
                options = tuple(stage["compression_opts"])
                dcpl.set_filter(stage["compression"], h5py.h5z.FLAG_OPTIONAL, options)
        return dcpl

    def __iter__(self) -> Iterator[str]:
        return iter(("dcpl", *self._keywords))

    def __len__(self) -> int:
        return 1 + len(self._keywords)


def pipeline(*stages: Stage) -> Mapping[str, Any]:
    """Chain filters in the order given: ours, hdf5plugin's, "shuffle" and "fletcher32"."""
    if not stages:
        raise ValueError("a pipeline needs at least one filter")
    for stage in stages:
        is_filter = isinstance(stage, Mapping) and isinstance(stage.get("compression"), int)
        if not is_filter and not (isinstance(stage, str) and stage in _BUILT_IN):
            raise TypeError(f'{stage!r} is not a filter, "shuffle" or "fletcher32"')
    return _Pipeline(stages)
