"""Writes WRITER.h5 here, with each filter that the writer has. It refuses to replace a file.

Usage: make.py hdf5plugin|h5py|pytables|h5press-VERSION
Every dataset has the values of the unfiltered dataset /plain/NAME that its own name ends with.
"""

import importlib
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np

CHUNK = 2051  # more than a bitshuffle block, and not whole groups of 8
ARRAYS = {
    "ramp": (np.arange(3000) // 37).astype("<i4"),
    "wave": np.rint(np.sin(np.arange(1001) / 90) * 8).astype(">f8"),
    "noise": np.random.default_rng(0).integers(0, 256, 300).astype("u1"),
}
PYTABLES = ("blosc:blosclz", "blosc:lz4", "blosc:lz4hc", "blosc:zlib", "blosc:zstd", "bzip2")


def settings(writer: str) -> dict[str, Any]:
    lzf = {"lzf": {"compression": "lzf"}, "lzf-shuffle": {"compression": "lzf", "shuffle": True}}
    if writer == "h5py":
        return lzf
    package = importlib.import_module(writer.partition("-")[0])
    if writer != "hdf5plugin":
        h5py.h5z.unregister_filter(h5py.h5z.FILTER_LZF)
        package.library.h5press_register()
    return {
        **({} if writer == "hdf5plugin" else lzf),
        "bitshuffle": package.Bitshuffle(cname="none"),
        "bitshuffle-lz4": package.Bitshuffle(),
        "bitshuffle-lz4-256": package.Bitshuffle(256),
        "bitshuffle-zstd": package.Bitshuffle(cname="zstd"),
        "blosc-lz4": package.Blosc(),
        "blosc-zstd-bits": package.Blosc("zstd", 3, package.Blosc.BITSHUFFLE),
        "bzip2": package.BZip2(),
        "lz4": package.LZ4(),
        "lz4-1000": package.LZ4(1000),
    }


def write_with_pytables(path: Path) -> None:
    tables = importlib.import_module("tables")
    with tables.open_file(path, "a") as file:
        for library in PYTABLES:
            for name, data in ARRAYS.items():
                file.create_carray(
                    f"/{library.replace(':', '_')}",
                    name,
                    obj=data,
                    chunkshape=(min(CHUNK, data.size),),
                    filters=tables.Filters(5, library),
                    createparents=True,
                )


def main(writer: str) -> None:
    path = Path(__file__).with_name(f"{writer}.h5")
    groups = {} if writer == "pytables" else settings(writer)
    with h5py.File(path, "x", libver=("v110", "v110")) as file:
        for name, data in ARRAYS.items():
            file[f"plain/{name}"] = data
            for group, options in groups.items():
                chunks = (min(CHUNK, data.size),)
                file.create_dataset(f"{group}/{name}", data=data, chunks=chunks, **options)
    if writer == "pytables":
        write_with_pytables(path)


if __name__ == "__main__":
    main(sys.argv[1])
