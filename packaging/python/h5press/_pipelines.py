"""An HDF5 filter pipeline as a chain of numcodecs codecs that reads the same chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._filters import (
    LZ4,
    LZF,
    BitRound,
    Bitshuffle,
    Blosc,
    BZip2,
    Deflate,
    Passthrough,
    Predict,
    Quantize,
    Zstd,
)
from ._settings import CODEC_NAME

Config = dict[str, Any]

_GZIP, _SHUFFLE, _FLETCHER32, _NBIT = 1, 2, 3, 5
_CHECKSUM_BYTES = 4
_ROUNDING_OR_NOTHING = (Quantize.filter_id, BitRound.filter_id, Passthrough.filter_id)
# These streams describe themselves, so reading needs none of the writer's settings.
_COMPRESSORS: dict[int, Config] = {
    _GZIP: {"id": "zlib"},
    Deflate.filter_id: {"id": "zlib"},
    Zstd.filter_id: {"id": "zstd"},
    Blosc.filter_id: {"id": "blosc"},
    BZip2.filter_id: {"id": "bz2"},
    Predict.filter_id: {"id": CODEC_NAME},
}
_BITSHUFFLES = {2: "bitshuffle-lz4", 3: "bitshuffle-zstd"}
# Places in the filters' stored values.
_NBIT_KEEPS_ALL_BITS = 1
_BITSHUFFLE_ELEMENT_SIZE, _BITSHUFFLE_COMPRESSOR = 2, 4
_PREDICT_TYPE = 3
_TYPE_IS_SHUFFLED = 8


class Inexpressible(Exception):
    """Its text says what is in the way."""


class NeedsRepack(Inexpressible):
    """What is in the way is how the values are stored, and not what they are."""


@dataclass(frozen=True)
class Stage:
    id: int
    values: tuple[int, ...]
    name: str

    def value(self, index: int) -> int:
        return self.values[index] if index < len(self.values) else 0

    @property
    def is_idle(self) -> bool:
        """Whether reading leaves the bytes as they are."""
        if self.id == _NBIT:
            return bool(self.value(_NBIT_KEEPS_ALL_BITS))
        return self.id in _ROUNDING_OR_NOTHING

    @property
    def undoes_shuffle(self) -> bool:
        return self.id == Predict.filter_id and bool(self.value(_PREDICT_TYPE) & _TYPE_IS_SHUFFLED)


def stages_of(dcpl: Any) -> list[Stage]:
    filters = map(dcpl.get_filter, range(dcpl.get_nfilters()))
    return [Stage(id_, values, name.decode(errors="replace")) for id_, _, values, name in filters]


def _own(name: str, element_size: int, size: int | None) -> Config:
    return {"id": "h5press.filter", "name": name, "element_size": element_size, "size": size}


def _shuffle(stage: Stage, size: int | None) -> Config:
    element_size = stage.value(0) or 1
    if size is not None and size % element_size == 0:
        return {"id": "shuffle", "elementsize": element_size}
    return _own("shuffle", element_size, size)


def _bitshuffle(stage: Stage, size: int | None) -> Config:
    name = _BITSHUFFLES.get(stage.value(_BITSHUFFLE_COMPRESSOR))
    if name is None:
        raise NeedsRepack("there is no codec for bitshuffle without a compressor")
    if size is None:
        raise NeedsRepack("there is no codec for bitshuffle after a compressor")
    return _own(name, stage.value(_BITSHUFFLE_ELEMENT_SIZE), size)


def _codec(stage: Stage, size: int | None) -> Config:
    """`size` is that of what the stage is given on writing, where it is known."""
    if stage.id in _COMPRESSORS:
        return dict(_COMPRESSORS[stage.id])
    if stage.id == _SHUFFLE:
        return _shuffle(stage, size)
    if stage.id == _FLETCHER32:
        return {"id": "fletcher32"}
    if stage.id == Bitshuffle.filter_id:
        return _bitshuffle(stage, size)
    if stage.id in (LZ4.filter_id, LZF.filter_id):
        return _own("lz4" if stage.id == LZ4.filter_id else "lzf", 1, size)
    raise NeedsRepack(f"there is no codec for its filter {stage.id} ({stage.name!r})")


def codecs_of(stages: Sequence[Stage], chunk_bytes: int) -> list[Config]:
    """The configurations of the codecs, in the order of writing. Raises Inexpressible."""
    codecs: list[Config] = []
    size: int | None = chunk_bytes
    for stage in stages:
        if stage.is_idle:
            continue
        if stage.undoes_shuffle:
            del codecs[-1:]  # only idle filters can be between the shuffle and such a predict
        codecs.append(_codec(stage, size))
        if stage.id == _FLETCHER32 and size is not None:
            size += _CHECKSUM_BYTES
        elif stage.id != _SHUFFLE:
            size = None
    return codecs
