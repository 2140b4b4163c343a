"""The Zarr codecs. This file needs no h5py, so that it also runs where there is only Zarr 2."""

import asyncio
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

zarr = pytest.importorskip("zarr")
numcodecs = pytest.importorskip("numcodecs")

IS_ZARR_3 = not zarr.__version__.startswith("2.")
FORMATS = (2, 3) if IS_ZARR_3 else (2,)
each_format = pytest.mark.parametrize("zarr_format", FORMATS)
needs_zarr_3 = pytest.mark.skipif(not IS_ZARR_3, reason="needs zarr-python 3")
pytestmark = pytest.mark.filterwarnings("ignore:.*does not have a Zarr V3 specification")

GOLDEN = Path(__file__).parents[1] / "golden" / "zarr"
WAVES = np.sin(np.arange(60)[:, None] / 7) * np.cos(np.arange(70) / 9) * 25
RECORD = np.dtype([("id", "<u2"), ("x", "<f8"), ("name", "S3")])
DTYPES = ["?", "i1", ">u2", "<i4", ">i8", "f2", "<f4", ">f4", ">f8", "c8", ">c16", "M8[s]", "S5", "U3", RECORD]  # fmt: skip


@pytest.fixture(scope="module", autouse=True)
def _package():
    sys.path.insert(0, os.environ["PYTHONPATH"])


def codec(zarr_format=2, **settings):
    if zarr_format == 2:
        from h5press.numcodecs import Predict
    else:
        from h5press.zarr import Predict
    return Predict(**settings)


def create(data, zarr_format, settings=None, **more):
    ours = codec(zarr_format, **(settings or {}))
    more = {"shape": data.shape, "dtype": data.dtype, "chunks": (25, 30)[: data.ndim]} | more
    if not IS_ZARR_3:
        array = zarr.open("t.zarr", mode="w", compressor=ours, **more)
    else:
        codecs = {"serializer": ours, "compressors": None} if zarr_format == 3 else {"compressors": ours}  # fmt: skip
        array = zarr.create_array("t.zarr", zarr_format=zarr_format, overwrite=True, **codecs, **more)  # fmt: skip
    array[...] = data
    return zarr.open("t.zarr", mode="r+")


def sample(dtype):
    values = WAVES + 30
    if np.dtype(dtype).kind == "c":
        values = values + 1j * WAVES[::-1]
    return (values if np.dtype(dtype).kind in "fc" else values.astype("i8") % 50).astype(dtype)


def first_chunk():
    return next(p for p in sorted(Path("t.zarr").rglob("*0")) if p.is_file())


@each_format
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_type_comes_back(zarr_format, dtype):
    data = sample(dtype)
    array = create(data, zarr_format, fill_value=None)  # zarr-python 2.13 has no 0 for a record
    assert array[...].astype(dtype).tobytes() == data.tobytes()


@each_format
@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
def test_each_setting(zarr_format, dtype):
    data = WAVES.astype(dtype)
    assert (create(data, zarr_format, {"digits": 2})[...] == np.rint(data * 128) / 128).all()
    lost = np.abs(create(data, zarr_format, {"bits": np.int8(5), "level": 2})[...] - data)
    assert (lost <= np.abs(data) / 64).all() and lost.any()
    lost = np.abs(create(data, zarr_format, {"error": np.float32(0.25)})[...] - data)
    assert 0.2 < lost.max() <= 0.25


@each_format
def test_golden_stores_are_read_and_appended_to(zarr_format):
    codec(zarr_format)  # registers it, as the build tree has no entry points
    archives = sorted(GOLDEN.glob(f"*-format-{zarr_format}.zip"))
    assert archives
    for archive in archives:
        shutil.unpack_archive(archive, archive.stem)
        root = zarr.open(archive.stem, mode="r+")
        methods = [name for name in root if name.startswith("predict-")]
        assert bool(methods) == (not archive.name.startswith("1.1-"))
        for name in ("lossless", "digits", "bits", "error", *methods):
            values = root[name]["expected"] if name in methods else root["values"]
            root[name]["stored"].append(values[...])
            twice = np.concatenate([root[name]["expected"][...]] * 2)
            assert root[name]["stored"][...].astype(twice.dtype).tobytes() == twice.tobytes()


@each_format
def test_fortran_order_scalars_and_empty_arrays(zarr_format):
    order = {"config": {"order": "F"}} if zarr_format == 3 else {"order": "F"}
    for data in (WAVES, np.asfortranarray(WAVES), np.repeat(WAVES, 2, axis=1)[:, ::2]):
        for chunks in ((25, 30), data.shape):
            assert (create(data, zarr_format, chunks=chunks, **order)[...] == WAVES).all()
            assert (create(data, zarr_format, chunks=chunks)[...] == WAVES).all()
    assert create(np.array(1.3), zarr_format)[...] == 1.3
    assert create(np.empty((0, 4)), zarr_format)[...].shape == (0, 4)


@each_format
def test_rounding_keeps_the_fill_and_rounds_nothing_onto_it(zarr_format):
    data = WAVES.astype("f4")
    for fill, near in ((-999.9, -999.9), (-999, -999.001)):
        data[0, :2] = fill, near
        assert (create(data, zarr_format, {"digits": 1, "fill": fill})[0, :2] == data[0, :2]).all()


@each_format
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("marker", "settings"),
    [(-999.9, {"error": 0.01}), (-999.9, {"digits": 1}), (-9.99, {"digits": 1}), (1e20, {"bits": 8})],
    ids=str,
)  # fmt: skip
def test_a_marker_is_kept_without_fill(zarr_format, dtype, marker, settings):
    for is_missing in (WAVES > 15, WAVES.max() == WAVES):
        data = np.where(is_missing, marker, WAVES + 25.1).astype(dtype)
        back = create(data, zarr_format, settings)[...]
        assert ((back == data.dtype.type(marker)) == is_missing).all()
        assert (back != data).mean() > 0.5


@pytest.mark.skipif(IS_ZARR_3, reason="needs zarr-python 2")
def test_format_3_is_refused_under_zarr_2():
    with pytest.raises(ImportError, match=r"needs zarr-python 3\.1 or later, and this is 2"):
        codec(3)


@needs_zarr_3
def test_the_fill_value_survives_in_chunks_and_shards_that_are_partly_written():
    for more in ({}, {"shards": (50, 60)}):
        array = create(np.full((60, 70), -1.3, "f4"), 3, {"digits": 0}, fill_value=-1.3, **more)
        array[3:40, 5:33] = WAVES[3:40, 5:33]
        expected = np.full((60, 70), -1.3, "f4")
        expected[3:40, 5:33] = np.rint(WAVES[3:40, 5:33])
        assert (array[...] == expected).all()
        assert (pickle.loads(pickle.dumps(array))[30:, 7] == expected[30:, 7]).all()


@needs_zarr_3
def test_what_cannot_work_is_refused_when_the_array_is_made():
    with pytest.raises(ValueError, match="can keep one value"):
        create(WAVES, 3, {"digits": 1, "fill": -9.9}, fill_value=-1.3)
    with pytest.raises((TypeError, ValueError), match=r"fixed size|codec"):
        create(np.array(["a"], np.dtypes.StringDType()), 3)


def filter_named(zarr_format, name, **settings):
    if zarr_format == 2:
        return numcodecs.get_codec({"id": name, **settings})
    if name == "scale_offset" and not hasattr(zarr.codecs, "ScaleOffset"):
        pytest.skip("this zarr-python has no scale_offset")
    is_zarrs = name in ("scale_offset", "transpose")
    return {"name": name if is_zarrs else f"numcodecs.{name}", "configuration": settings}


@needs_zarr_3
@pytest.mark.filterwarnings("ignore:Numcodecs codecs are not in")
@pytest.mark.parametrize("more", [{}, {"shards": (50, 60)}], ids=str)
@pytest.mark.parametrize(
    ("dtype", "name", "settings"),
    [
        ("f4", "bitround", {"keepbits": 10}),
        ("f8", "bitround", {"keepbits": 30}),
        ("f8", "delta", {"dtype": "f8"}),
        ("f4", "fixedscaleoffset", {"offset": 250, "scale": 100, "dtype": "f4", "astype": "i2"}),
    ],
)
def test_filters_before_it_give_what_they_give_with_zarrs_serializer(dtype, name, settings, more):
    data = (WAVES + 250).astype(dtype)
    more = {"filters": [filter_named(3, name, **settings)], "chunks": (25, 30), **more}
    expected = zarr.create_array({}, data=data, **more)[...]
    assert np.abs(expected - data).max() < 0.2
    assert create(data, 3, **more)[...].tobytes() == expected.tobytes()


@pytest.mark.filterwarnings("ignore:Numcodecs codecs are not in")
@pytest.mark.parametrize("data", [WAVES, WAVES.ravel()], ids=["2-D", "1-D"])
@pytest.mark.parametrize(
    ("zarr_format", "name", "settings"),
    [
        *((each, "delta", {"dtype": "f8"}) for each in FORMATS),
        *((each, "fixedscaleoffset", {"offset": 0, "scale": 0.01, "dtype": "f8"}) for each in FORMATS),
        pytest.param(3, "scale_offset", {"scale": 0.001}, marks=needs_zarr_3),
    ],
)  # fmt: skip
def test_rounding_after_a_filter_that_changes_the_error_is_refused(
    zarr_format, name, settings, data
):
    filters = [filter_named(zarr_format, name, **settings)]
    for more in ({}, {"shards": (50, 60)[: data.ndim]}) if zarr_format == 3 else ({},):
        with pytest.raises(ValueError, match=f"rounds after the filter '{name}'"):
            create(data, zarr_format, {"error": 0.01}, filters=filters, **more)
        assert not [path for path in Path("t.zarr").rglob("*") if path.is_file()]


@each_format
@pytest.mark.filterwarnings("ignore:Numcodecs codecs are not in")
def test_rounding_after_a_harmless_filter(zarr_format):
    for data, name, settings in (
        (WAVES, "astype", {"encode_dtype": "f4", "decode_dtype": "f8"}),
        (WAVES, "bitround", {"keepbits": 30}),
        (WAVES, "fixedscaleoffset", {"offset": 0, "scale": 100, "dtype": "f8", "astype": "i2"}),
        (sample("i4"), "delta", {"dtype": "i4"}),
        *[(WAVES, "transpose", {"order": (1, 0)})] * (zarr_format == 3),
    ):
        filters = [filter_named(zarr_format, name, **settings)]
        array = create(data, zarr_format, {"error": 0.01}, filters=filters)
        assert np.abs(array[...] - data).max() <= 0.01001


@each_format
@pytest.mark.filterwarnings("ignore:Numcodecs codecs are not in")
def test_an_array_that_exists_with_such_a_filter_is_written_exactly(zarr_format):
    data = np.rint(WAVES)
    filters = [filter_named(zarr_format, "delta", dtype="f8")]
    value = 1 + 2**-10  # Delta keeps it, and 2 digits would not
    for more in ({}, {"shards": (50, 60)}) if zarr_format == 3 else ({},):
        create(data, zarr_format, filters=filters, **more)
        metadata = Path("t.zarr", "zarr.json" if zarr_format == 3 else ".zarray")
        metadata.write_text(metadata.read_text().replace('"level"', '"digits": 2, "level"'))

        def opened():
            return pickle.loads(pickle.dumps(zarr.open("t.zarr", mode="r+")))

        opened()[3] = value
        opened().oindex[[1, 2], [3]] = value
        opened().vindex[[5], [2]] = value
        opened().append(data + value)
        expected = np.concatenate([data, data + value])
        expected[3] = expected[1:3, 3] = expected[5, 2] = value
        if IS_ZARR_3:
            asyncio.run(opened().async_array.setitem((7, 7), value))
            expected[7, 7] = value
        assert (opened()[...] == expected).all()
        assert '"digits": 2' in metadata.read_text()
        shutil.rmtree("t.zarr")


@each_format
@pytest.mark.parametrize(
    "settings",
    [{"digits": 1, "bits": 2}, {"level": 3}, {"error": 0}, {"digits": 1.5}, {"fill": "x"}, {"digits": 1, "fill": 0}],
)  # fmt: skip
def test_bad_settings(zarr_format, settings):
    with pytest.raises((TypeError, ValueError), match=next(reversed(settings))):
        codec(zarr_format, **settings)


@each_format
def test_a_damaged_chunk_raises(zarr_format):
    array = create(WAVES, zarr_format)
    good = first_chunk().read_bytes()
    flipped = good[:99] + bytes([good[99] ^ 1]) + good[100:]
    for bad in (flipped, good[:-1], good[:1], b"", codec().encode(WAVES[:3])):
        first_chunk().write_bytes(bad)
        with pytest.raises(ValueError):
            array[...]


def test_buffers_of_every_kind():
    ours = codec()
    read_only = WAVES.copy()
    read_only.flags.writeable = False
    nested = np.dtype([("a", ">f4", (2, 3)), ("b", [("c", "i2"), ("d", "c8")])], align=True)
    records = np.frombuffer(WAVES.tobytes()[: 100 * nested.itemsize], nested)
    for given, expected in (
        (read_only, WAVES.tobytes()),
        (WAVES[::2, ::-3], WAVES[::2, ::-3].tobytes()),
        (np.asfortranarray(WAVES), WAVES.tobytes("F")),
        (np.array(3.5), np.array(3.5).tobytes()),
        (np.empty((0, 3)), b""),
        (records, records.tobytes()),
        (b"some bytes", b"some bytes"),
        (memoryview(WAVES), WAVES.tobytes()),
    ):
        chunk = ours.encode(given)
        assert bytes(ours.decode(chunk)) == expected
        assert ours.decode(memoryview(chunk), bytearray(len(expected))) == expected
    out = np.empty_like(WAVES, order="F")
    assert (ours.decode(ours.encode(np.asfortranarray(WAVES)), out) == WAVES).all()
    with pytest.raises(ValueError, match="`out` has 8"):
        ours.decode(ours.encode(WAVES), np.empty(1))
    with pytest.raises(TypeError, match="fixed size"):
        ours.encode(np.array([None]))


def test_the_configuration_is_json_and_pickles():
    ours = codec(digits=np.int64(0), fill=np.float32(-9.5))
    config = json.loads(json.dumps(ours.get_config()))
    assert config == {"id": "h5press.predict", "digits": 0, "level": 1, "fill": -9.5}
    assert numcodecs.get_codec(config) == pickle.loads(pickle.dumps(ours)) == ours != codec()


def test_threads_share_codecs():
    codecs = [codec(digits=0), codec()]

    def is_right(number):
        data, ours = WAVES[: 1 + number % 60] + number, codecs[number % 2]
        expected = data if number % 2 else np.rint(data)
        return bytes(ours.decode(ours.encode(data))) == expected.tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(200)))


def test_the_gil_is_released():
    """No thread is made to hand over the GIL here, so the other runs only if it is released."""
    ours, ticks, done = codec(), [], threading.Event()
    chunk = ours.encode(np.random.default_rng(0).normal(size=2**21).cumsum())

    def tick():
        while not done.is_set():
            ticks.append(1)
            time.sleep(0.0005)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=tick)
    thread.start()
    before = len(ticks)
    for _ in range(10):
        ours.decode(chunk)
    during = len(ticks) - before
    done.set()
    sys.setswitchinterval(interval)
    thread.join()
    assert during > 0


@each_format
def test_entry_points_load_the_codec_without_h5py_or_libhdf5(zarr_format):
    create(WAVES, zarr_format, {"digits": 0})
    reader = f"""if True:
        import sys
        sys.modules["h5py"] = None
        import zarr
        assert abs(zarr.open("t.zarr", mode="r")[...]).sum() == {np.abs(np.rint(WAVES)).sum()}
        assert "libhdf5" not in open("/proc/self/maps").read()"""
    subprocess.run([sys.executable, "-c", reader], check=True)


@each_format
@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_xarray_keeps_its_missing_values(zarr_format):
    xr = pytest.importorskip("xarray")
    import h5press

    data = np.where(WAVES > 20, np.nan, WAVES).astype("f4")
    ds = xr.Dataset({"t": (("y", "x"), data)}, {"area": (("y", "x"), WAVES)})
    ds.t.encoding["_FillValue"] = -999.9
    encoding = h5press.encoding(ds, h5press.Predict(digits=1), zarr_format=zarr_format)
    which = {"zarr_format": zarr_format} if IS_ZARR_3 else {}
    ds.to_zarr("a.zarr", encoding=encoding, **which)
    xr.open_dataset("a.zarr", engine="zarr").to_zarr("b.zarr", **which)
    for path in ("a.zarr", "b.zarr"):
        back = xr.open_dataset(path, engine="zarr")
        np.testing.assert_array_equal(back.t, np.rint(data * 16) / 16)
        assert (back.area == WAVES).all()
        metadata = "zarr.json" if zarr_format == 3 else ".zarray"
        assert "h5press.predict" in Path(path, "t", metadata).read_text()
        assert "h5press" not in Path(path, "area", metadata).read_text()
