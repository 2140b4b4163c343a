"""Fast, exact HDF5 filters. Importing the package registers them with h5py and netCDF4-python."""

from ._advice import Advice, advise_chunks
from ._filters import (
    BitRound,
    Deflate,
    Filter,
    Passthrough,
    Predict,
    Quantize,
    Zstd,
    pipeline,
)
from ._hosts import accelerate, attach
from ._io import read, write
from ._native import PLUGIN_PATH, library

__version__: str = library.h5press_version().decode()

__all__ = [
    "PLUGIN_PATH",
    "Advice",
    "BitRound",
    "Deflate",
    "Filter",
    "Passthrough",
    "Predict",
    "Quantize",
    "Zstd",
    "accelerate",
    "advise_chunks",
    "pipeline",
    "read",
    "write",
]

attach()
