"""Writes the files for the tests here, with the native plugins. Usage: make_files.py FOLDER"""

import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np

from h5press import BitRound, Deflate, Predict, Quantize, Zstd, pipeline

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
HOSTILE = "<img src=x onerror=document.title='run'>"
UNKNOWN_ID = 48999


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


def write_for_the_page(folder):
    ramp = np.arange(24, dtype="f4").reshape(4, 6)
    with h5py.File(folder / "page.h5", "w") as file:
        cube = ramp + 100 * np.arange(6, dtype="f4").reshape(2, 3, 1, 1)
        cube[0, 0, 1, :4] = np.nan, -999.9, np.inf, -np.inf
        dataset = file.create_dataset(
            "group/cube", data=cube, fillvalue=-999.9, **Predict(digits=1)
        )
        dataset.attrs["_FillValue"] = np.float32(-999.9)
        file.create_dataset("big", data=2**63 + np.arange(5, dtype="u8"), **Predict(level=2))
        file["big"].attrs["missing_value"] = np.uint64(2**63 + 1)
        file.create_dataset("long", data=np.arange(5000, dtype=">i2"), **Deflate())
        file.create_dataset(HOSTILE, data=ramp, **Zstd()).attrs["units"] = HOSTILE
        damage(file.create_dataset("damaged", data=ramp, chunks=ramp.shape, **Predict()))
        add_chunk(file, "foreign", b"abcd", 4, UNKNOWN_ID)
        file["scalar"] = 2.5
        file["nothing but NaN"] = [np.nan, np.nan]
        file["text"] = [b"a", b"b"]
        file["empty"] = np.zeros((0, 3))
        file["dangling"] = h5py.SoftLink("/nowhere")
    with netCDF4.Dataset(folder / "packed.nc", "w") as file:
        file.createDimension("x", 4)
        variable = file.createVariable("t", "i2", ("x",), fill_value=-1, zlib=True)
        variable.setncatts({"scale_factor": 0.5, "add_offset": 270.0, "units": "K"})
        variable[:3] = 271, 272, 280
    with netCDF4.Dataset(folder / "maps.nc", "w") as file:
        file.createDimension("x", 6)
        for name, step, attributes in (
            ("northward", 1, {"units": "degrees_north"}),
            ("projected", 1, {"units": "m", "axis": "Y"}),
            ("southward", -1, {"units": "degrees_north"}),
            ("depth", 1, {"units": "m"}),
        ):
            file.createDimension(name, 4)
            file.createVariable(name, "f4", name).setncatts(attributes)
            file[name][:] = step * np.arange(4)
            file.createVariable(f"by_{name}", "f4", (name, "x"))[:] = ramp
    netCDF4.Dataset(folder / "classic.nc", "w", format="NETCDF3_CLASSIC").close()
    h5py.File(folder / "bare.h5", "w").close()
    (folder / "cut.h5").write_bytes((folder / "page.h5").read_bytes()[:3000])
    (folder / "<b>text.h5").write_text("not HDF5\n" * 100)


def main(folder):
    folder.mkdir(exist_ok=True)
    for path in GOLDEN.rglob("*.h5"):
        write_unfiltered_twin(path, folder / "-".join(["twin", *path.relative_to(GOLDEN).parts]))
    write_golden_chunks(folder / "chunks.h5")
    write_fresh(folder / "fresh.h5")
    write_unfiltered_twin(folder / "fresh.h5", folder / "twin-fresh.h5")
    write_damaged(folder / "damaged.h5")
    write_optional(folder / "optional.h5")
    write_for_the_page(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
