"""Adds the golden chunks of predict's method for labels. Existing files are never touched.

HDF5_PLUGIN_PATH=build/plugins PYTHONPATH=tests/helpers python3 tests/golden/make_labels.py
"""

import io
import zlib
from pathlib import Path

import h5py

from label_maps import cells

CHUNKS = Path(__file__).parent / "chunks"


def add(name, body, suffix, expected):
    path = CHUNKS / f"{name}.predict"
    if not path.exists():
        path.write_bytes(body + zlib.crc32(body).to_bytes(4, "little"))
        path.with_suffix(suffix).write_bytes(expected)


def body_of(data):
    with h5py.File(io.BytesIO(), "w") as file:
        dataset = file.create_dataset(
            "d", data=data, chunks=data.shape, compression=48504, compression_opts=(0, 0, 2)
        )
        file.flush()
        return dataset.id.read_direct_chunk((0,) * data.ndim)[1][:-4]


volume = cells((6, 30, 40), 30, "u1", 7)
for name, data in {
    "volume": volume,
    "ids": cells((110, 120), 280, ">u2"),
    "series": cells((3000,), 60, "f8", 3),
}.items():
    add(f"1.2-labels-{name}", body_of(data), ".raw", data.tobytes())

body = body_of(volume)
start, payload = body[:5], body[9:]  # around the shape and the tail
for name, (damaged, message) in {
    "cut": (body[:-1], "invalid labels"),
    "longer": (body + b"\0", "invalid labels"),
    "row": (body[:9] + b"\xff\x7f" + payload[1:], "invalid layout of labels"),
    "huge": (start + b"\xff\xff\x7f\x1e\x28\0" + payload, "cannot hold"),
    "wide": (b"\1\7\0\x09" + body[4:], "cannot hold"),
}.items():
    add(f"invalid-labels-{name}", damaged, ".error", f"{message}\n".encode())
