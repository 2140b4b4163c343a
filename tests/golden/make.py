"""Adds golden files for the current release. Existing files are never touched.

    PATH=build/bin:$PATH PYTHONPATH=build/python python3 tests/golden/make.py 1.2

RELEASE.h5 has, for each case that the release added, a group with the filtered dataset `stored`
and the unfiltered `expected`. chunks/ has the predict chunks alone, for tests that have no HDF5.
"""

import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import h5py
import numpy as np

from h5press import BitRound, Deflate, Passthrough, Predict, Quantize, Zstd, pipeline

HERE = Path(__file__).parent
FORMAT = "v110", "v110"  # whose chunk indexes are small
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

CASES = {}
CASES["1.0"] = {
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

# Level 2 is kept only where it is the smaller, so these are fields that suit it.
z, y, x = np.mgrid[:3, :32, :50]
waves = (
    40 * np.sin(x / 4 + y / 7 + z / 9) + 25 * np.cos(x / 14 - y / 3) + rng.normal(0, 0.5, x.shape)
)
sea = np.where(np.sin(x / 9) * np.cos(y / 6) + z / 9 > 0.6, -99.9, waves)
sea[1, 20, 3:6] = np.nan, np.inf, 1e30
series = np.sin(np.outer(np.arange(4000), [0.3, 0.8, 1.7])).sum(1) + rng.normal(0, 1e-3, 4000)
rows, columns = np.mgrid[:200, :100]
smooth = 30 * np.sin(columns / 5 + rows / 3) * np.cos(rows / 11 - columns / 17)


def frame(shape, mean):
    counts = rng.poisson(mean, shape)
    counts[:, 20:27] = -1
    counts[40, 40] = -2
    return counts


CASES["1.1"] = {
    "predict-fitted-sea": (sea.astype("f4"), Predict(digits=0, level=2)),
    "predict-fitted-coarse": (
        smooth[:100].astype(">f4"),
        pipeline("shuffle", Predict(error=2, level=2)),
    ),
    "predict-fitted-series": ((series * 3e5).astype("i4"), Predict(level=2)),
    "predict-fitted-low-words": ((series * 3e9).astype("i8") - 10**15, Predict(level=2)),
    "predict-fitted-across-zero": (series.astype("f4"), Predict(level=2)),
    "predict-fitted-across-zero-f8": (series, Predict(level=2)),
    "predict-fitted-tail": (
        waves.astype("i2"),
        pipeline("fletcher32", "shuffle", Predict(level=2)),
    ),
    "predict-fitted-counts": (frame((64, 100), 1).astype("i2"), Predict(level=2)),
    "predict-fitted-sparse": (rng.poisson(0.01, (384, 400)).astype("i1"), Predict(level=2)),
    "predict-fitted-few-counts": (rng.poisson(0.02, (260, 330)).astype("i1"), Predict(level=2)),
}


# Each is named for the method that it is to get.
rng = np.random.default_rng(2)
z, y, x = np.mgrid[:4, :16, :30]
swell = (
    20 * np.sin(x / 3 + y / 5 + z / 9) + 9 * np.cos(x / 9 - y / 2) + rng.normal(0, 0.02, x.shape)
)
unpacked = np.rint(swell * 81).astype("f4") * np.float32(0.01234567) + np.float32(3.21987)
grib = np.rint(swell * 64) / 64 + rng.uniform(270, 280, (4, 1, 1))
grib[:, 3, 4:9] = -99.9
calibrated = np.sinh(np.cumsum(rng.integers(-5, 6, 2400)) / 30)
echoes = rng.normal(size=500)
for at in np.flatnonzero(rng.random(480) < 0.3) + 20:
    echoes[at] = echoes[at - rng.integers(1, 20)]
y, x = np.mgrid[:50, :60]
regions = (np.hypot(x - 20, y - 25) // 9 * 7 + np.hypot(x - 55, y - 5) // 17 * 3) % 11 * 997
y, x = np.mgrid[:120, :33]
ripples = 30 * np.sin(y / 4 + x / 2) + 21 * np.cos(y / 7 - x) + rng.normal(0, 3, x.shape)
channels = (rng.integers(-2, 3, (300, 7)).cumsum(0) + rng.integers(0, 9999, 7)).ravel()[:-3]
marked = np.where(ocean == -99.9, -999.9, field)[:12].astype("f4")

CASES["1.2"] = {
    "predict-scaled-1": (unpacked, Predict()),
    "predict-scaled-2": (grib.astype(">f8"), pipeline("shuffle", Predict(level=2))),
    "predict-ranks-1": (calibrated.astype("f4"), pipeline("fletcher32", "shuffle", Predict())),
    "predict-ranks-2": (calibrated.astype(">f4"), Predict(level=2)),
    "predict-unshuffled-1": (echoes, pipeline("shuffle", Predict())),
    "predict-unshuffled-2": (echoes.astype(">f8"), Predict(level=2)),
    "predict-labels-2": (regions.astype("u2"), Predict(level=2)),
    "predict-rows-1": (channels.astype("i2"), Predict()),
    "predict-rows-2": (ripples.ravel()[:-3].astype("i2"), Predict(level=2)),
    "quantize-spared": (marked, pipeline("shuffle", Quantize(1), Zstd())),
    "bitround-spared": (marked, pipeline(BitRound(7), "shuffle", Deflate())),
}
# The options of `h5press repack` that make `stored` from `marked`, run after run.
REPACKED = {
    "1.2": {
        "repacked-digits": ["--codec=d=predict --digits=d=1"],
        "repacked-bits": ["--codec=d=predict:2 --bits=d=7"],
        "repacked-error": ["--codec=d=predict --error=d=0.03"],
        "repacked-appends": ["--codec=d=zstd --digits=d=1 --round-appends"],
        "repacked-twice": ["--codec=d=gzip --error=d=0.03", "--bits=d=5"],
    }
}


def add_repacked(group, runs):
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}.h5" for number in range(len(runs) + 1)]
        with h5py.File(paths[0], "w") as file:
            file.create_dataset("d", data=marked, **one_chunk(marked))
        for options, source, target in zip(runs, paths, paths[1:], strict=False):
            subprocess.run(["h5press", "repack", *options.split(), source, target], check=True)
        with h5py.File(paths[-1]) as file:
            file.copy("d", group, "stored")


def one_chunk(data):
    fill = -99.9 if data.dtype.kind == "f" else None
    return {"chunks": data.shape, "maxshape": (None, *data.shape[1:]), "fillvalue": fill}


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def add(name, content):
    if not (HERE / "chunks" / name).exists():
        (HERE / "chunks" / name).write_bytes(content)


def invalid_chunks(good):
    body = good[:-4]
    return (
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
    )


# Where the fields of 1.1-fitted-counts.predict start.
SHAPE, PART_LENGTH, LAYOUT, LINE_GAP, NEIGHBOURS = 5, 10, 12, 17, 20


def invalid_fitted_chunks(good):
    body = good[:-4]

    def changed(at, length, replacement):
        return sealed(body[:at] + replacement + body[at + length :])

    many_rows = b"\x80\x80\x80\x08"  # 2^24
    middle = len(body) // 2
    return (
        ("fitted-part", changed(PART_LENGTH, 2, b"\0"), "invalid header"),
        ("fitted-huge", changed(SHAPE, 1, many_rows), "cannot hold"),
        ("fitted-width", changed(LAYOUT, 1, b"\0"), "invalid model"),
        ("fitted-steps", changed(LINE_GAP, 1, many_rows), "invalid model"),
        ("fitted-tap", changed(NEIGHBOURS, 1, b"\1"), "invalid model"),
        ("fitted-unit", changed(middle, 1, bytes([body[middle] ^ 1])), "a grid does not decode"),
        ("fitted-cut", sealed(body[:middle]), "invalid model"),
        ("fitted-longer", sealed(body + b"\0"), "wrong length"),
    )


def add_two_parts(name):
    """The encoder cuts only very large chunks into parts, so this one is a chunk's part twice."""
    body = (HERE / "chunks" / f"{name}.predict").read_bytes()[:-4]
    twice_the_rows = b"\x80\1"
    doubled = body[:SHAPE] + twice_the_rows + body[SHAPE + 1 :] + body[LAYOUT:]
    add(f"{name}-twice.predict", sealed(doubled))
    add(f"{name}-twice.raw", 2 * (HERE / "chunks" / f"{name}.raw").read_bytes())


def add_recurring_chunks():
    """Chunks of methods 5 and 6, and invalid ones around a table of 7 and 9."""
    random = np.random.default_rng(5)
    noise = random.normal(size=1500)
    walk = np.cumsum(random.integers(-9, 10, 6000))
    for name, data, options in (
        ("ranks-skewed", noise[random.geometric(0.2, 2000)].astype("f4"), Predict()),
        ("ranks-calibrated", np.sinh(walk / 300).astype(">f8"), Predict(level=2)),
        ("unshuffled", noise[np.arange(220) // 2 + random.integers(0, 20, 220)], Predict(level=2)),
    ):
        with h5py.File("spare", "w", "core", backing_store=False) as spare:
            stored = spare.create_dataset(name, data=data, chunks=data.shape, **options)
            add(f"1.2-{name}.predict", stored.id.read_direct_chunk((0,))[1])
        add(f"1.2-{name}.raw", data.tobytes())

    def array(*values, method=6):
        """A body of bytes, as a zstd frame of one raw block."""
        frame = b"\x28\xb5\x2f\xfd\0\0" + bytes([8 * len(values) + 1, 0, 0, *values])
        return bytes([1, method, 1, 1, 1, len(values), 0]) + frame

    def chunk(*bodies):
        return sealed(b"\1\5\1\1\1\3\0" + b"".join(bytes([len(body)]) + body for body in bodies))

    add("1.2-ranks-by-hand.predict", chunk(array(7, 9), array(1, 0, 1)))
    add("1.2-ranks-by-hand.raw", bytes([9, 7, 9]))
    for name, content, message in (
        ("ranks-beyond", chunk(array(7, 9), array(1, 2, 1)), "a rank is beyond its table"),
        ("ranks-count", chunk(array(7, 9), array(1, 0)), "do not make up the array"),
        ("ranks-table", chunk(array(7, 9, 8, 6), array(1, 0, 1)), "do not make up the array"),
        ("ranks-nested", chunk(array(7, 9), array(1, 0, 1, method=5)), "an invalid header"),
        ("ranks-cut", chunk(array(7, 9)), "cut short"),
        ("unshuffled-short", sealed(array(1, 2, 3)[:7] + array(1, 2)[7:]), "a frame is too short"),
    ):
        add(f"invalid-{name}.predict", content)
        add(f"invalid-{name}.error", f"{message}\n".encode())


def add_made_up_chunks():
    good = {path.stem: path.read_bytes() for path in HERE.glob("chunks/*.predict")}
    add_two_parts("1.1-fitted-counts")
    add_recurring_chunks()
    for name, chunk, message in (
        *invalid_chunks(good["1.0-digits"]),
        *invalid_fitted_chunks(good["1.1-fitted-counts"]),
    ):
        add(f"invalid-{name}.predict", chunk)
        add(f"invalid-{name}.error", f"{message}\n".encode())


def main(release):
    path = HERE / f"{release}.h5"
    with h5py.File(path, "x", libver=FORMAT) as file:
        for name, (data, options) in CASES[release].items():
            file.create_dataset(f"{name}/stored", data=data, **one_chunk(data), **options)
        for name, runs in REPACKED.get(release, {}).items():
            add_repacked(file.create_group(name), runs)
    with (
        h5py.File(path, "r+", libver=FORMAT) as file,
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
    add_made_up_chunks()


if __name__ == "__main__":
    main(sys.argv[1])
