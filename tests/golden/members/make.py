"""Adds golden files for elements with members. Existing files are never touched.

    HDF5_PLUGIN_PATH=build/plugins python3 tests/golden/members/make.py 1.1

RELEASE.h5 has, for each case, a group with the filtered dataset `stored` and the unfiltered
`expected`. Each has one chunk, and can grow. The chunks alone go to ../chunks.
"""

import sys
import zlib
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import DTypeLike

HERE = Path(__file__).parent
SHUFFLE, FLETCHER32, PREDICT = 2, 3, 48504
LOSSLESS = (0,)
WITHIN_A_HUNDREDTH = (3, int(np.float32(0.01).view("u4")))
SHAPE = (1, 1000)
POINT = np.dtype([("x", "f4"), ("n", ">i2"), ("name", "S3"), ("v", "f4", (2, 3))], align=True)

# The type, the filters ahead, predict's values, and the fill.
CASES = {
    "complex": ("c8", (), WITHIN_A_HUNDREDTH, -99.9 + 88.8j),
    "half": (">f2", (FLETCHER32, SHUFFLE), LOSSLESS, None),
    "nested": ([("t", ">f8"), ("point", POINT)], (SHUFFLE,), LOSSLESS, None),
    "records": (([("a", "i4"), ("b", "f2")], 3), (), LOSSLESS, None),
    "pattern": ([(f"m{i}", ("i2", ">i4", "u1")[i % 3]) for i in range(12)], (), LOSSLESS, None),
}


def fill_in(data: np.ndarray, rng: np.random.Generator) -> None:
    if data.dtype.names:
        for name in data.dtype.names:
            fill_in(data[name], rng)
    elif data.dtype.kind == "c":
        fill_in(data.real, rng)
        fill_in(data.imag, rng)
    else:
        walk = rng.integers(0, 3, data.shape).cumsum(1) - 100
        data[...] = walk / 10 if data.dtype.kind == "f" else walk


def store(
    group: h5py.Group,
    name: str,
    data: np.ndarray,
    dtype: DTypeLike,
    stages: list[tuple[int, ...]],
    fill: complex | None = None,
) -> h5py.Dataset:
    kind = h5py.h5t.py_create(np.dtype(dtype), logical=True)
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    dcpl.set_chunk(SHAPE)
    if fill is not None:
        dcpl.set_fill_value(np.array(fill, dtype))
    for number, *values in stages:
        dcpl.set_filter(number, 0, tuple(values))
    space = h5py.h5s.create_simple(SHAPE, (h5py.h5s.UNLIMITED, SHAPE[1]))
    dataset = h5py.h5d.create(group.id, name.encode(), kind, space, dcpl)
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, data, kind)
    dataset.close()
    return group[name]


def add(name: str, content: bytes) -> None:
    path = HERE.parent / "chunks" / name
    if not path.exists():
        path.write_bytes(content)


def add_invalid() -> None:
    """Chunks of one element of 2 bytes. A valid member is a byte, stored by method 0."""
    header = bytes([1, 3, 0, 2, 1, 1, 0])
    frame = bytes.fromhex("28b52ffd2001090000") + b"a"

    def member(body: bytes, form: int = 0) -> bytes:
        return bytes([form, len(body)]) + body

    def plain(size: int = 1) -> bytes:
        return bytes([1, 0, 0, size, 1, 1, 0]) + frame

    one = member(plain())
    for name, payload, message in (
        ("records", b"\3" + one * 2, "records do not make up an element"),
        ("missing", b"\1" + one, "a member is cut short"),
        ("extra", b"\1" + one * 3, "wrong length"),
        ("wide", b"\1" + one + member(plain(2)), "members do not make up a record"),
        ("nested", b"\1" + member(header + b"\1" + one * 2), "a member has an invalid header"),
        ("form", b"\1" + one + member(plain(), 9), "unknown member form 9"),
        ("fold", b"\1" + one + member(plain(), 1), "members do not make up a record"),
    ):
        body = header + payload
        add(f"invalid-members-{name}.predict", body + zlib.crc32(body).to_bytes(4, "little"))
        add(f"invalid-members-{name}.error", f"{message}\n".encode())


def main(release: str) -> None:
    rng = np.random.default_rng(1)
    with (
        h5py.File(HERE / f"{release}.h5", "x") as file,
        h5py.File("spare", "w", "core", backing_store=False) as spare,
    ):
        for name, (dtype, ahead, values, fill) in CASES.items():
            data = np.zeros(SHAPE, dtype)
            fill_in(data, rng)
            if fill is not None:
                data[0, 50:60] = fill
            group = file.create_group(name)
            stages: list[tuple[int, ...]] = [(number,) for number in ahead]
            stored = store(group, "stored", data, dtype, [*stages, (PREDICT, *values)], fill)
            stored.id.read(h5py.h5s.ALL, h5py.h5s.ALL, data, stored.id.get_type())
            store(group, "expected", data, dtype, [(SHUFFLE,), (1, 9)])
            given = store(spare, name, data, dtype, stages)
            for suffix, dataset in (("predict", stored), ("raw", given)):
                add(f"{release}-members-{name}.{suffix}", dataset.id.read_direct_chunk((0, 0))[1])
    add_invalid()


if __name__ == "__main__":
    main(sys.argv[1])
