"""Adds golden chunks for floats that were integers. Existing files are never touched.

HDF5_PLUGIN_PATH=build/plugins python3 tests/golden/make_scaled.py 1.2
"""

import sys
import zlib
from pathlib import Path

import h5py
import numpy as np

PREDICT, SCALED = 48504, 4


def add(name: str, content: bytes) -> None:
    path = Path(__file__).parent / "chunks" / name
    if not path.exists():
        path.write_bytes(content)


def cases() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(1)
    z, y, x = np.mgrid[:6, :12, :25]
    field = 20 * np.sin(x / 9 + z / 20) * np.cos(y / 7) + rng.normal(0, 0.02, x.shape)
    lowest = (field.min((1, 2), keepdims=True) * 100).astype("f4").astype("f8")
    step = 2.0 ** (z % 2)
    grib = (np.rint((field * 100 - lowest) / step) * step + lowest) * 0.01
    unpacked = np.rint(field * 81).astype("f4") * np.float32(0.01234567) + np.float32(3.21987)
    gaps = grib.astype("f4")
    gaps[:, 3, 4:9] = np.nan
    gaps[2, 5, 5:8] = np.inf, -0.0, 1e30
    gaps[4, 7, 7] = np.nextafter(gaps[4, 7, 7], np.float32(0))
    return {
        "grib-f8": grib,
        "gaps": gaps,
        "widened": gaps.astype(">f8"),
        "unpacked": unpacked,
        "unpacked-widened": unpacked.astype("f8"),
    }


def add_invalid() -> None:
    """Chunks of one float32. A valid one has an integer by method 0, and a scale of 2."""
    header = bytes([1, SCALED, 3, 4, 1, 1, 0])

    def framed(body: bytes) -> bytes:
        return len(body).to_bytes(4, "little") + body

    def word(value: int = 7, kind: int = 2) -> bytes:
        frame = bytes.fromhex("28b52ffd2004210000") + value.to_bytes(4, "little")
        return framed(bytes([1, 0, kind, 4, 1, 1, 0]) + frame) + framed(b"")

    def tables(plane: int = 1, step: int = 0x40, number: int = 0) -> bytes:
        return bytes([plane, 1, 1, step, 0, 0x40, 1, 0, 0, number, 0, 0])

    for name, payload, message in (
        ("cut", word()[:9], "its integers are cut short"),
        ("nested", framed(header + word() + tables()), "its integers have an invalid header"),
        ("unsigned", word(kind=1) + tables(), "its integers do not match its elements"),
        ("plane", word() + tables(plane=0), "invalid scales"),
        ("step", word() + tables(step=0), "invalid scales"),
        ("number", word() + tables(number=1), "its planes do not match their lists"),
        ("list", word(2**31 - 1) + tables(), "its planes do not match their lists"),
        ("longer", word() + tables() + b"\0", "wrong length"),
    ):
        body = header + payload
        add(f"invalid-scaled-{name}.predict", body + zlib.crc32(body).to_bytes(4, "little"))
        add(f"invalid-scaled-{name}.error", f"{message}\n".encode())


def main(release: str) -> None:
    with h5py.File("spare", "w", "core", backing_store=False) as file:
        for name, data in cases().items():
            stored = file.create_dataset(
                name, data=data, chunks=data.shape, compression=PREDICT, compression_opts=(0, 0, 2)
            )
            chunk = stored.id.read_direct_chunk((0, 0, 0))[1]
            assert chunk[1] == SCALED
            add(f"{release}-scaled-{name}.predict", chunk)
            add(f"{release}-scaled-{name}.raw", data.tobytes())
    add_invalid()


if __name__ == "__main__":
    main(sys.argv[1])
