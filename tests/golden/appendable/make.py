"""Adds a file whose datasets can grow, with the stored values of the current release.

PYTHONPATH=build/python python3 tests/golden/appendable/make.py 1.0

Each dataset holds the first row of `unrounded`; tests append the second.
"""

import sys
from pathlib import Path

import h5py
import numpy as np

from h5press import BitRound, Deflate, Predict, Quantize, Zstd, pipeline


def told(grid):
    return {"compression": Predict.filter_id, "compression_opts": (0, grid)}


FILL = -999.9
PIPELINES = {
    "deflate": ("shuffle", Deflate()),
    "zstd": ("shuffle", Zstd()),
    "predict": (Predict(),),
    "quantize-digits": (Quantize(1),),
    "quantize-shuffled-digits": ("shuffle", Quantize(1)),
    "predict-digits": (Predict(digits=1),),
    "bitround-bits": (BitRound(7),),
    "bitround-shuffled-bits": ("shuffle", BitRound(7)),
    "predict-shuffled-bits": ("shuffle", Predict(bits=7)),
    "predict-error": (Predict(error=0.03),),
    "predict-level-2-error": (Predict(error=0.03, level=2),),
    # Lossless, and told of the grid that the values are said to lie on. These lie on none.
    "predict-bits-grid": (told(7),),
    "predict-shuffled-error-grid": ("shuffle", told(int(np.float32(0.03).view("u4")))),
}

row = 280 + np.sin(np.arange(40) / 3) * 9
row[5] = FILL
with h5py.File(Path(__file__).with_name(f"{sys.argv[1]}.h5"), "x", libver=("v110", "v110")) as file:
    file["unrounded"] = [row, row[::-1]]
    for dtype in ("<f4", ">f4", "<f8"):
        for name, stages in PIPELINES.items():
            file.create_dataset(
                f"{dtype} {name}",
                data=[row],
                dtype=dtype,
                chunks=(1, row.size),
                maxshape=(None, row.size),
                fillvalue=FILL,
                **pipeline(*stages),
            )
