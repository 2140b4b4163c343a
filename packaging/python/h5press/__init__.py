"""Fast, exact HDF5 filters. Importing the package registers them with h5py and netCDF4-python."""

from ._advice import Advice, advise_chunks
from ._filters import (
    LZ4,
    LZF,
    BitRound,
    Bitshuffle,
    Blosc,
    BZip2,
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
from ._plot import plot_loss

__version__: str = library.h5press_version().decode()

__all__ = [
    "LZ4",
    "LZF",
    "PLUGIN_PATH",
    "Advice",
    "BZip2",
    "BitRound",
    "Bitshuffle",
    "Blosc",
    "Deflate",
    "Filter",
    "Passthrough",
    "Predict",
    "Quantize",
    "Zstd",
    "accelerate",
    "advise_chunks",
    "pipeline",
    "plot_loss",
    "read",
    "write",
]

attach()
