"""Writes the files for the tests here, with the native plugins. Usage: make_files.py FOLDER"""

import json
import sys
import warnings
from pathlib import Path

import h5py
import netCDF4
import numpy as np

from h5press import (
    LZ4,
    LZF,
    BitRound,
    Bitshuffle,
    Blosc,
    BZip2,
    Deflate,
    Passthrough,
    Predict,
    Quantize,
    Zstd,
    pipeline,
    set_filter,
)

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
HOSTILE = "<img src=x onerror=document.title='run'>"
UNKNOWN_ID = 48999
RAMP = np.arange(1, 25, dtype="f4").reshape(4, 6)


def add_unfiltered(group, name, dataset):
    """What the native plugins read, in the dataset's own type."""
    kind, space = dataset.id.get_type(), dataset.id.get_space()
    values = np.zeros(dataset.size * kind.get_size(), "u1")
    dataset.id.read(h5py.h5s.ALL, h5py.h5s.ALL, values, kind)
    copy = h5py.h5d.create(
        group.id, name.encode(), kind, h5py.h5s.create_simple(space.shape), h5py.h5p.DEFAULT
    )
    copy.write(h5py.h5s.ALL, h5py.h5s.ALL, values, kind)


def write_unfiltered_twin(source, target):
    with h5py.File(source) as file, h5py.File(target, "w") as twin:

        def visit(name, item):
            if isinstance(item, h5py.Group):
                twin.create_group(name)
            else:
                add_unfiltered(twin, name, item)

        file.visititems(visit)


def create_optionally_filtered(group, name, size, *filter_ids):
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    dcpl.set_chunk((size,))
    for filter_id in filter_ids:
        dcpl.set_filter(filter_id, h5py.h5z.FLAG_OPTIONAL, (0,))
    space = h5py.h5s.create_simple((size,))
    return h5py.Dataset(h5py.h5d.create(group.id, name.encode(), h5py.h5t.STD_U8LE, space, dcpl))


def add_chunk(file, name, chunk, size, filter_id=Predict.filter_id):
    """One chunk of bytes. Behind a compressor, which the mask skips, predict expects no size."""
    dataset = create_optionally_filtered(file, name, size, h5py.h5z.FILTER_DEFLATE, filter_id)
    dataset.id.write_direct_chunk((0,), chunk, filter_mask=1)


def write_optional(path):
    with h5py.File(path, "w") as file:
        group = file.create_group("bytes")
        group["expected"] = values = np.arange(200, dtype="u1")
        create_optionally_filtered(group, "stored", values.size, Predict.filter_id)[:] = values


def write_golden_chunks(path):
    with h5py.File(path, "w") as file:
        for chunk in (GOLDEN / "chunks").glob("*.predict"):
            raw = chunk.with_suffix(".raw")
            size = raw.stat().st_size if raw.exists() else 1
            add_chunk(file, chunk.stem, chunk.read_bytes(), size)


def damage(dataset):
    corner = (0,) * dataset.ndim
    chunk = bytearray(dataset.id.read_direct_chunk(corner)[1])
    chunk[len(chunk) // 2] ^= 0x10
    dataset.id.write_direct_chunk(corner, bytes(chunk))


def write_fresh(path):
    """What the encoders write today, in chunks that do not divide the shape."""
    z, y, x = np.mgrid[:3, :70, :90]
    field = 40 * np.sin(x / 9 + z) * np.cos(y / 7) + 50
    field += np.random.default_rng(1).normal(0, 0.05, field.shape)
    cases = {
        "deflate": pipeline("shuffle", Deflate()),
        "deflate-unsized": pipeline(Zstd(-5), Deflate()),
        "zstd": pipeline("shuffle", Zstd()),
        "quantize": pipeline(Quantize(1), "shuffle", Deflate()),
        "bitround": pipeline(BitRound(8), "shuffle", Zstd()),
    }
    for level in (1, 2):
        for rounding in ({}, {"digits": 2}, {"bits": 9}, {"error": 0.03}):
            cases["-".join([f"predict{level}", *rounding])] = Predict(level=level, **rounding)
    with h5py.File(path, "w") as file:
        for name, options in cases.items():
            for dtype in ("u1", ">i2", "i4", "u8", "f2", "f4", ">f8", "c8"):
                data = field.astype(dtype)
                if data.dtype.kind == "f":
                    data[1, 5, :4] = np.nan, np.inf, -0.0, 1e-7
                file.create_dataset(f"{name}/{dtype}", data=data, chunks=(2, 64, 64), **options)
        # Larger than the first guess at a size that no stored value gives.
        file.create_dataset(
            "deflate-measured",
            data=np.arange(6 << 20).astype("u1"),
            chunks=(6 << 20,),
            **pipeline(Deflate(0), Deflate()),
        )


def write_damaged(path):
    data = np.random.default_rng(1).integers(0, 99, 4000).astype("i4")
    with h5py.File(path, "w") as file:
        for name, options in (("predict", Predict()), ("deflate", Deflate()), ("zstd", Zstd())):
            damage(file.create_dataset(name, data=data, chunks=data.shape, **options))
        file.create_dataset("sound", data=np.arange(100, dtype="i4"), **Predict())


def add_virtual(file, name, source_file, source):
    layout = h5py.VirtualLayout(RAMP.shape, RAMP.dtype)
    layout[...] = h5py.VirtualSource(source_file, source, RAMP.shape)
    file.create_virtual_dataset(name, layout)


def add_nbit(file, name, kind, values):
    kind = kind.copy()
    kind.set_precision(12)
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    dcpl.set_chunk(values.shape)
    dcpl.set_filter(h5py.h5z.FILTER_NBIT)
    space = h5py.h5s.create_simple(values.shape)
    h5py.Dataset(h5py.h5d.create(file.id, name.encode(), kind, space, dcpl))[...] = values


def write_wide(folder):
    """Slices whose extremes are single pixels, which a sample would miss."""
    counts = np.random.default_rng(1).poisson(900, (2, 60, 4500))
    counts[0, 31, 4099], counts[0, 7, 2051], counts[1] = 114_000, 3, 500_000
    cases = {
        "predict1": (counts / 7, "f4", Predict(digits=2)),
        "predict2": (counts / 7, "f8", Predict(level=2)),
        "predict-big-endian": (-counts, ">i4", Predict()),
        "bitshuffle-lz4": (counts, "u4", Bitshuffle(cname="lz4")),
    }
    with h5py.File(folder / "wide.h5", "w") as file:
        for name, (data, dtype, codec) in cases.items():
            file.create_dataset(name, data=data.astype(dtype), chunks=(1, 32, 2000), **codec)
    with h5py.File(folder / "wide.h5") as file:
        ranges = {name: [d[0].min().item(), d[0].max().item()] for name, d in file.items()}
    (folder / "wide.json").write_text(json.dumps(ranges))


def write_conventions(folder):
    """Variables whose attributes change their values, and what netCDF4-python reads of each."""
    f4, i1, i2 = np.float32, np.int8, np.int16
    era5 = {"scale_factor": 0.0018, "add_offset": 268.3, "missing_value": i2(-32767)}
    unsigned = {"_Unsigned": "true", "_FillValue": i1(-1), "valid_max": i1(-3)}
    cases = {
        "era5": ("i2", [-32767, -32766, 0, 32767], {**era5, "_FillValue": i2(-32767)}),
        "single": ("i2", [-7, 0, 1, 12345], {"scale_factor": f4(0.01), "add_offset": f4(273.15)}),
        "double": ("i4", [-7, 0, 1, 12345], {"scale_factor": f4(0.01)}),
        "offset": ("f4", [-7.5, 0, 1, 2], {"add_offset": f4(0.1)}),
        "onto-fill": ("i2", [0, 5, 6, 9], {"add_offset": -5.0, "_FillValue": i2(0)}),
        "markers": ("f4", [1e20, -9.9, 1, 2], {"missing_value": f4([1e20, -9.9])}),
        "range": ("i2", [-1, 0, 50, 51], {"valid_range": i2([0, 50]), "scale_factor": 0.5}),
        "minimum": ("f8", [-1, 0, 50, 51], {"valid_min": 0.0}),
        "other-units": ("i2", [-1, 0, 5, 9], {"valid_range": [0.1, 0.6], "scale_factor": 0.1}),
        "unsigned": ("i1", [-1, -2, -3, 4], {**unsigned, "scale_factor": 2.0}),
        "long": ("i8", [-9, 0, 1, 2**40], {"missing_value": -9}),
        **{f"unwritten-{kind}": (kind, [1, 2], {}) for kind in ("f4", "f8", "i2", "u4", "i8")},
        "scalar": ("i2", 7, era5),
    }
    with netCDF4.Dataset(folder / "conventions.nc", "w") as file:
        file.createDimension("y", 2)
        file.createDimension("x", 4)
        for name, (dtype, stored, attributes) in cases.items():
            fill = attributes.pop("_FillValue", None)
            dimensions = ("y", "x") if np.ndim(stored) else ()
            variable = file.createVariable(name, dtype, dimensions, fill_value=fill)
            variable[np.s_[:, : len(stored)] if dimensions else ...] = np.array(stored, dtype)
            variable.setncatts(attributes)
        file.createVariable("nanoseconds", "i8", ("y", "x"))[0] = 2**60 + 1
        file.createVariable("worded", "i2", ("y", "x")).scale_factor = "a tenth"
    with netCDF4.Dataset(folder / "conventions.nc") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "WARNING: valid_range not used")
        read = {name: np.ma.ravel(file[name][...]).tolist() for name in cases}
    (folder / "conventions.json").write_text(json.dumps(read))


def write_for_the_page(folder):
    with h5py.File(folder / "filters.h5", "w") as file:
        for name, codec in {
            "deflate": Deflate(),
            "zstd": Zstd(),
            "quantize": pipeline(Quantize(1), Passthrough()),
            "bitround": BitRound(8),
            "blosc": Blosc(),
            "bzip2": BZip2(),
            "lz4": LZ4(),
            "lzf": LZF(),
        }.items():
            file.create_dataset(name, data=np.tile(RAMP, (20, 20)), **codec)
    with h5py.File(folder / "source.h5", "w") as file:
        file["ramp"] = RAMP
    with h5py.File(folder / "page.h5", "w") as file:
        file.create_dataset("ramp", data=RAMP, **Bitshuffle())
        file.create_dataset(HOSTILE, data=RAMP, **Predict()).attrs[HOSTILE] = HOSTILE
        damage(file.create_dataset("damaged", data=RAMP, chunks=RAMP.shape, **Predict()))
        add_chunk(file, "foreign", b"abcd", 4, UNKNOWN_ID)
        add_virtual(file, "outside", "source.h5", "ramp")
        add_virtual(file, "outside-nested", ".", "outside")
        add_virtual(file, "outside-named", HOSTILE, "ramp")
        add_virtual(file, "sourceless", ".", "nowhere")
        add_virtual(file, "inside", ".", "ramp")
        add_virtual(file, "inside-nested", ".", "inside")
        file["saturated"] = np.array([[1, 65535]] * 2, "u2")
        add_nbit(file, "nbit-signed", h5py.h5t.STD_I16LE, RAMP - 10)
        add_nbit(file, "nbit-unsigned", h5py.h5t.STD_U16LE, RAMP)
    with netCDF4.Dataset(folder / "ocean.nc", "w") as file:
        file.createDimension("lat", 90)
        file.createDimension("lon", 180)
        y, x = np.mgrid[:90, :180]
        land = np.hypot(y - 60, x - 50) < 20
        sst = file.createVariable("sst", "f4", ("lat", "lon"), fill_value=1e20)
        set_filter(sst, Predict(level=2))
        sst[:] = np.ma.masked_array(y + x % 30.0, land)
        flags = file.createVariable("flags", "i1", ("lat", "lon"), fill_value=-1)
        flags[:] = np.ma.masked_array((y + x % 30 + 100).astype("i1"), land)
        flags.setncattr("_Unsigned", "true")
    netCDF4.Dataset(folder / "classic.nc", "w", format="NETCDF3_CLASSIC").close()
    # Only values are lost, so nothing but the file's length shows it.
    for name, options in {
        "earliest": {},
        "latest": {"libver": "latest"},
        "user-block": {"libver": "latest", "userblock_size": 16384},
    }.items():
        path = folder / f"whole-{name}.h5"
        with h5py.File(path, "w", **options) as file:
            file["ramp"] = np.tile(RAMP, (20, 20))
        (folder / f"cut-{name}.h5").write_bytes(path.read_bytes()[:-8000])
    (folder / "text.h5").write_text("not HDF5\n" * 100)


def main(folder):
    folder.mkdir(exist_ok=True)
    for path in GOLDEN.rglob("*.h5"):
        write_unfiltered_twin(path, folder / "-".join(["twin", *path.relative_to(GOLDEN).parts]))
    write_golden_chunks(folder / "chunks.h5")
    write_fresh(folder / "fresh.h5")
    write_unfiltered_twin(folder / "fresh.h5", folder / "twin-fresh.h5")
    write_damaged(folder / "damaged.h5")
    write_optional(folder / "optional.h5")
    write_wide(folder)
    write_conventions(folder)
    write_for_the_page(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
