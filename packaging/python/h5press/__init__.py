"""Fast, exact HDF5 filters.

Importing the package registers them with h5py and netCDF4-python, and lets child processes find
them. The codecs in `h5press.zarr` and `h5press.numcodecs` work without either library.
"""

from ._advice import Advice, advise_chunks
from ._children import export_plugin_path
from ._commands import CommandError, inspect, repack, suggest, verify
from ._encoding import encoding, watch_xarray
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
from ._netcdf import set_filter
from ._plot import plot_loss
from ._references import references
from ._rounded import rounded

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
    "CommandError",
    "Deflate",
    "Filter",
    "Passthrough",
    "Predict",
    "Quantize",
    "Zstd",
    "accelerate",
    "advise_chunks",
    "encoding",
    "inspect",
    "pipeline",
    "plot_loss",
    "read",
    "references",
    "repack",
    "rounded",
    "set_filter",
    "suggest",
    "verify",
    "write",
]

attach()
export_plugin_path()
watch_xarray()
