"""Adds golden files for the current release. Existing files are never touched.

    PYTHONPATH=build/python python3 tests/golden/make.py 1.0

RELEASE.h5 has, for each case, a group with the filtered dataset `stored` and the unfiltered
`expected`. chunks/ has the predict chunks alone, for tests that have no HDF5.
"""

import sys
import zlib
from pathlib import Path

import h5py
import numpy as np

from h5press import BitRound, Deflate, Passthrough, Predict, Quantize, Zstd, pipeline

HERE = Path(__file__).parent
rng = np.random.default_rng(1)
y, x = np.mgrid[:24, :50]
field = 40 * np.sin(x / 9) * np.cos(y / 7) + rng.normal(0, 0.02, x.shape)
ocean = np.where((x - 20) ** 2 + (y - 9) ** 2 < 60, -99.9, field)
ocean[2, 3:8] = np.nan, np.inf, -np.inf, -0.0, 1e30
thousandths = np.rint(field * 1000)
water = np.repeat(rng.uniform(0, 9, (300, 3)), 3, 0) + rng.normal(0, 0.05, (900, 3))
# Blocks of every magnitude from none upwards, and outliers of every size among them.
ladder = np.rint(
    rng.normal(0, 1, 81920)
    * np.repeat(rng.choice([0, 0, 0, 0, 0, 0, 0, 0.2, 0.6, 1, 1.6, 2.4], 2560), 32)
)
ladder[:3000:61] = 1.22 ** np.arange(50)

CASES = {
    "deflate": (field.astype("f4"), {"shuffle": True, **Deflate(4)}),
    "deflate-1": (thousandths.astype("i4"), Deflate(1)),
    "zstd": (field.astype("f4"), {"shuffle": True, **Zstd(-3)}),
    "quantize": (ocean.astype(">f4"), pipeline("shuffle", Quantize(1), Zstd())),
    "bitround": (ocean.astype("f4"), pipeline(BitRound(7), "shuffle", Deflate())),
    "passthrough": (thousandths.astype("i2"), Passthrough()),
    "predict-plain": (np.array([b"%d" % (i * i % 17) for i in range(300)], "S5"), Predict()),
    "predict-repeats": (
        np.tile(rng.normal(0, 1, 37), 30).astype("f4"),
        pipeline("shuffle", Predict()),
    ),
    "predict-digits": (ocean.astype("f4"), Predict(digits=2)),
    "predict-digits-f8": (ocean.astype(">f8"), pipeline("shuffle", Predict(digits=3))),
    "predict-bits": (ocean.astype("f4"), Predict(bits=9)),
    "predict-lossless-f8": (field + 300, Predict()),
    "predict-divided": ((thousandths / 1000).astype("f4"), Predict()),
    "predict-divided-f8": (thousandths / 1000, Predict()),
    "predict-corrected": (thousandths.astype("f4") * np.float32(0.001) * np.float32(10), Predict()),
    "predict-corrected-f8": (thousandths * 0.001 * 10 + 1e-15, Predict()),
    "predict-water": (np.rint(water * 1000).astype("f4") * np.float32(0.001), Predict()),
    "predict-i2": (ladder.astype("i2"), Predict()),
    "predict-u1": (
        (
            np.add.outer(np.arange(300) // 7, np.arange(260) // 9) + (rng.random((300, 260)) < 0.02)
        ).astype("u1"),
        Predict(),
    ),
    "predict-i8": ((thousandths * 10**11).astype(">i8") * 8, Predict()),
    "predict-tail": (thousandths.astype("i4"), pipeline("fletcher32", "shuffle", Predict())),
}


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def add(name, content):
    if not (HERE / "chunks" / name).exists():
        (HERE / "chunks" / name).write_bytes(content)


def add_invalid(good):
    body = good[:-4]
    for name, chunk, message in (
        ("version", b"\xff" + good[1:], "unknown format version 255"),
        ("method", sealed(body[:1] + b"\xff" + body[2:]), "unknown method 255"),
        ("flags", sealed(body[:2] + b"\x83" + body[3:]), "unknown flags 131"),
        ("mapping", sealed(body[:8] + b"\xff" + body[9:]), "unknown mapping 255"),
        ("element", sealed(body[:3] + b"\x05" + body[4:]), "invalid header"),
        ("checksum", body + bytes(4), "the checksum does not match"),
        ("cut", sealed(body[:-9]), "damaged chunk"),
        ("longer", sealed(body + b"\0"), "wrong length"),
        ("huge", sealed(b"\1\0\0\1\1\xff\xff\xff\xff\x0f\0" + bytes(9)), "cannot hold"),
        # Sizes that come to 4 bytes in 32-bit arithmetic: 2^30 + 1 floats, and 2^32 + 1.
        ("wrap-bytes", sealed(b"\1\0\3\4\1\x81\x80\x80\x80\4\0" + bytes(9)), "invalid header"),
        ("wrap-axis", sealed(b"\1\0\3\4\1\x81\x80\x80\x80\x10\0" + bytes(9)), "invalid header"),
    ):
        add(f"invalid-{name}.predict", chunk)
        add(f"invalid-{name}.error", f"{message}\n".encode())


def main(release):
    path = HERE / f"{release}.h5"
    with h5py.File(path, "x") as file:
        for name, (data, options) in CASES.items():
            fill = -99.9 if data.dtype.kind == "f" else None
            file.create_dataset(
                f"{name}/stored", data=data, chunks=data.shape, fillvalue=fill, **options
            )
    with (
        h5py.File(path, "r+") as file,
        h5py.File("spare", "w", "core", backing_store=False) as spare,
    ):
        for name, group in file.items():
            stored = group["stored"]
            group.create_dataset("expected", data=stored[...], compression="gzip")
            if not name.startswith("predict"):
                continue
            # What predict was given: the same values through the filters ahead of it.
            dcpl = stored.id.get_create_plist()
            dcpl.remove_filter(Predict.filter_id)
            ahead = spare.create_dataset(name, data=stored[...], chunks=stored.chunks, dcpl=dcpl)
            spare.flush()
            for suffix, dataset in (("predict", stored), ("raw", ahead)):
                add(
                    f"{release}-{name.removeprefix('predict-')}.{suffix}",
                    dataset.id.read_direct_chunk((0,) * stored.ndim)[1],
                )
        add_invalid(file["predict-digits/stored"].id.read_direct_chunk((0, 0))[1])


if __name__ == "__main__":
    main(sys.argv[1])
