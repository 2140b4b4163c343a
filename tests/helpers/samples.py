"""Files that hold everything which repack must carry over."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np

from support import field


def write_hdf5(path, **more):
    with h5py.File(path, "w", userblock_size=1024, track_order=True, **more) as file:
        _objects(file)
        _storage(file)
        _references(file)
    with open(path, "r+b") as file:
        file.write(b"a user block")


def _objects(file):
    group = file.create_group("z first", track_order=True)
    for name in "cab":
        group.attrs[name] = name
        group.create_group(name)
    group["a/cycle"] = group
    file["soft"], file["dangling"] = h5py.SoftLink("/z first/a"), h5py.SoftLink("/nothing")
    file["outside"] = h5py.ExternalLink("absent.h5", "/x")
    file["z first/b/type"] = np.dtype([("n", ">i2"), ("x", "f8", (2,))])
    record = file["z first/b/type"]
    record.attrs["about"] = "a committed type"
    file.create_dataset("records", data=np.ones(400, record.dtype), dtype=record)
    file.attrs.create("record", np.ones((), record.dtype), dtype=record)
    file.attrs["nothing"], file.attrs["large"] = h5py.Empty("f4"), np.arange(8300.0)
    file["größe = 1"] = field((30, 40), ">f8")
    file["again"] = file["größe = 1"]
    file.id.set_comment(b"records", b"a comment")


def _storage(file):
    file["scalar"], file["one"], file["empty"], file["null"] = (
        1.5,
        [2.5],
        np.zeros((0, 3)),
        h5py.Empty("i4"),
    )
    file.create_dataset("never written", (50, 50), "f4", fillvalue=4)
    sparse = file.create_dataset(
        "sparse", (100, 90), "f4", chunks=(10, 10), maxshape=(None, None), fillvalue=-1
    )
    sparse[15, 15] = sparse[99, 0:30] = 7
    file.create_dataset("checked", data=field(), fletcher32=True, compression="gzip")
    file.create_dataset("texts", data=["", "ü", "x" * 5000], compression="gzip")
    file.create_dataset("ragged", (3,), h5py.vlen_dtype("i4"))[1] = [1, 2, 3]
    file.create_dataset(
        "mixed", data=np.array([(1, "a"), (2, "bc")], [("n", "i1"), ("s", h5py.string_dtype())])
    )
    file["choice"] = np.array([0, 1] * 2000, h5py.enum_dtype({"no": 0, "yes": 1}, "u1"))
    Path("outside.bin").write_bytes(np.arange(8, dtype="i4").tobytes())
    file.create_dataset("external", (8,), "i4", external=[("outside.bin", 0, 32)])
    layout = h5py.VirtualLayout((2, 64), "f4")
    layout[0], layout[1] = (
        h5py.VirtualSource(file["checked"])[3],
        h5py.VirtualSource("absent.h5", "x", (64,)),
    )
    file.create_virtual_dataset("virtual", layout, fillvalue=-5)
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    dcpl.set_layout(h5py.h5d.COMPACT)
    file.create_dataset("compact", data=np.arange(9), dcpl=dcpl)
    times = h5py.h5d.create(file.id, b"times", h5py.h5t.UNIX_D32LE, h5py.h5s.create_simple((900,)))
    times.write(h5py.h5s.ALL, h5py.h5s.ALL, np.arange(900, dtype="i4"), h5py.h5t.UNIX_D32LE)


def _references(file):
    checked = file["checked"]
    file["x"] = np.linspace(0, 1, 64)
    file["x"].make_scale("x")
    checked.dims[1].attach_scale(file["x"])
    checked.dims[0].label = "row"
    objects = file.create_dataset("objects", (4,), h5py.ref_dtype)
    objects[:3] = [file.ref, file["z first/c"].ref, file["x"].ref]
    regions = file.create_dataset("regions", (3,), h5py.regionref_dtype)
    regions[:2] = [checked.regionref[2:9:3, 5], checked.regionref[field() > 24]]
    file["z first"].attrs["later"] = file["regions"].ref


def write_netcdf(path):
    with netCDF4.Dataset(path, "w") as file:
        for name, length in (("time", None), ("lat", 30), ("lon", 40), ("nv", 2), ("station", 600)):
            file.createDimension(name, length)
        file.createVariable("time", "f8", "time")[:] = np.arange(6) + 0.123
        file.createVariable("lat", "f4", "lat")[:] = np.arange(30) + 0.123
        file["lat"].bounds = "lat_bounds"
        file.createVariable("lat_bounds", "f4", ("lat", "nv"))[:] = field((30, 2))
        file.createVariable("height", "f4", ("lat", "lon"))[:] = field((30, 40))
        temperature = file.createVariable(
            "temperature", "f4", ("time", "lat", "lon"), fill_value=-99.9
        )
        temperature.coordinates = "height"
        temperature[:] = np.ma.masked_greater(field((6, 30, 40)), 15)
        rain = file.createVariable("rain", "f4", "station")
        rain.setncatts({"missing_value": np.float32([-8.88, 3]), "valid_max": np.float32(20.99)})
        rain.set_auto_mask(False)
        rain[:] = np.concatenate([[-8.88, 3, 3.01, 20.98, 1.01], field((595,)) / 3 - 9.5])
        file.createVariable("name", str, "station", fill_value="none")[1] = "Zürich"
        group = file.createGroup("inner")
        pair = file.createCompoundType(np.dtype([("a", "i4"), ("b", "f4")]), "pair")
        group.createVariable("pairs", pair, "lon")[:] = np.ones(40, pair.dtype)
        group.createVariable("lists", group.createVLType("i2", "list"), "nv")[0] = np.int16([1, 2])
        group.createVariable("count", "i4", ("time", "lon"))[:] = field((6, 40), "i4")
