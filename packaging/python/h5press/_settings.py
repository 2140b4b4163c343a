"""The settings that predict's two Zarr codecs share, as they are kept in an array's metadata."""

import math
import operator
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from ._codec import Settings
from ._filters import Predict

CODEC_NAME = "h5press.predict"

_Codec = TypeVar("_Codec", bound="PredictSettings")


@dataclass(frozen=True)
class PredictSettings:
    """Those of `h5press.Predict`, and `fill`: a value that marks missing data."""

    digits: int | None = None
    bits: int | None = None
    error: float | None = None
    level: int = 1
    fill: float | None = None

    # For _zarr_chains.py. They are no settings, and are not stored.
    is_from_store = False
    _is_exact = False

    @classmethod
    def from_config(cls: type[_Codec], config: dict[str, Any]) -> _Codec:
        """The codec that an array's metadata describes."""
        codec = cls(**config)
        object.__setattr__(codec, "is_from_store", True)
        return codec

    def stop_rounding(self) -> None:
        object.__setattr__(self, "_is_exact", True)

    def __post_init__(self) -> None:
        """Check the settings, and turn numpy's numbers into ones that JSON can hold."""
        Predict(self.digits, self.bits, error=self.error, level=self.level)
        plain = {
            "digits": None if self.digits is None else operator.index(self.digits),
            "bits": None if self.bits is None else operator.index(self.bits),
            "error": None if self.error is None else float(self.error),
            "level": operator.index(self.level),
            "fill": self._checked_fill(),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    def _checked_fill(self) -> float | None:
        fill: Any = self.fill
        if fill is None:
            return None
        if isinstance(fill, bool) or not isinstance(fill, Real):
            raise TypeError(f"fill must be a number, not {fill!r}")
        if fill == 0 and self.rounds:
            raise ValueError("with a fill of 0, small values would be rounded to missing ones")
        # Rounding changes no NaN or infinity, and JSON has neither.
        return float(fill) if math.isfinite(fill) else None

    @property
    def rounds(self) -> bool:
        return (self.digits, self.bits, self.error) != (None, None, None)

    def configuration(self) -> dict[str, Any]:
        """The settings that are given."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def for_library(self) -> Settings:
        if self._is_exact:
            return Settings(level=self.level)
        return Settings(
            level=self.level,
            mode=Predict(self.digits, self.bits, error=self.error).filter_options[0],
            precision=self.digits or self.bits or 0,
            error=min(self.error or 0, float(np.finfo(np.float32).max)),
        )
