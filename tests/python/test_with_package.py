"""The Python package."""

import importlib
import importlib.util
import sys
import threading

import h5py
import numpy as np
import pytest

from support import (
    BITROUND,
    DEFLATE,
    FLETCHER32,
    NO_PLUGINS,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    SHUFFLE,
    ZSTD,
    assert_bits,
    field,
    filters,
    load,
    python,
    quantized,
    report,
    store,
)


def stored_with(options, data):
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("d", data=data, **options)
    return {id_: values[:2] for id_, values in filters().items()}


def test_each_filter(h5press):
    data = field() * 100
    for options, id_, first, expected in (
        (h5press.Deflate(), DEFLATE, (4,), data),
        (h5press.Zstd(-3), ZSTD, (2**32 - 3,), data),
        (h5press.Quantize(-1), QUANTIZE, (2**32 - 1,), quantized(data, -1)),
        (h5press.BitRound(np.int8(23)), BITROUND, (23,), data),
        (h5press.Passthrough(), PASSTHROUGH, (), data),
        (h5press.Predict(), PREDICT, (0, 0), data),
        (h5press.Predict(digits=0), PREDICT, (1, 0), quantized(data, 0)),
        (h5press.Predict(bits=23), PREDICT, (2, 23), data),
    ):
        assert stored_with(options, data)[id_][: len(first)] == first
        assert_bits(load(), expected)


def test_a_pipeline_keeps_its_order_and_can_be_reused(h5press):
    chain = h5press.pipeline(h5press.Quantize(1), "shuffle", h5press.Zstd(), "fletcher32")
    for _ in range(2):
        assert list(stored_with(chain, field())) == [QUANTIZE, SHUFFLE, ZSTD, FLETCHER32]
        assert_bits(load(), quantized(field(), 1))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("Deflate(13)", ValueError),
        ("Zstd(23)", ValueError),
        ("Zstd('3')", TypeError),
        ("Quantize()", TypeError),
        ("Quantize(1.5)", TypeError),
        ("Quantize(True)", TypeError),
        ("BitRound(-1)", ValueError),
        ("Predict(digits=301)", ValueError),
        ("Predict(digits=1, bits=1)", ValueError),
        ("pipeline()", ValueError),
        ("pipeline('gzip')", TypeError),
        ("read([1])", TypeError),
        ("advise_chunks((0, 5), 'f4')", ValueError),
        ("advise_chunks((5,), 'f4', access='rows')", ValueError),
    ],
)
def test_bad_arguments_raise_at_once(h5press, call, error):
    with pytest.raises(error):
        eval(call, vars(h5press).copy())


SELECTIONS = [
    ...,
    (),
    3,
    -1,
    np.s_[2:17, ..., 5],
    np.s_[..., -4:],
    np.s_[5:5],
    np.s_[::2],
    np.s_[1, 2, 3],
    np.s_[[1, 4]],
    np.s_[9:99],
]


@pytest.mark.parametrize("selection", SELECTIONS, ids=str)
@pytest.mark.parametrize("dtype", ["f4", ">i2", "S3"])
def test_read_and_write_are_indexing(h5press, selection, dtype):
    data = field((20, 11, 13), dtype)
    with h5py.File("t.h5", "w") as file:
        dataset = file.create_dataset(
            "d", data=data, chunks=(6, 4, 13), shuffle=True, compression="gzip"
        )
        result = h5press.read(dataset, selection, threads=3)
        assert type(result) is type(dataset[selection])
        assert np.array_equal(result, data[selection])
        data[selection] = field(data.shape, dtype, seed=1)[::-1][selection]
        h5press.write(dataset, selection, data[selection])
    assert_bits(load(), data)


def test_other_requests_go_through_h5py(h5press):
    with h5py.File("t.h5", "w") as file:
        texts = file.create_dataset("texts", data=["a", "bc"], compression="gzip")
        assert h5press.read(texts).tolist() == [b"a", b"bc"]
        numbers = file.create_dataset("numbers", (4,), "i2", scaleoffset=0)
        h5press.write(numbers, np.s_[1:], 7)
        assert h5press.read(numbers).tolist() == [0, 7, 7, 7]
        with pytest.raises(IndexError):
            h5press.read(numbers, 4)


def test_an_error_names_the_chunk(h5press):
    store(field(), ZSTD, chunks=(10, 64))
    with h5py.File("t.h5", "r+") as file:
        file["d"].id.write_direct_chunk((20, 0), b"garbage")
        with pytest.raises(OSError, match=r"chunk at \[20, 0\]: h5press zstd: damaged"):
            h5press.read(file["d"])


def test_the_gil_is_released(h5press):
    """With so long a switch interval, the other thread runs only if this one lets go."""
    data, ran, go = field((600, 2000)), [], threading.Event()
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    with h5py.File("t.h5", "w") as file:
        dataset = file.create_dataset(
            "d", data.shape, "f4", chunks=(100, 2000), compression="gzip", compression_opts=9
        )
        other.start()
        sys.setswitchinterval(1000)
        try:
            go.set()
            h5press.write(dataset, ..., data, threads=1)
            assert ran
        finally:
            sys.setswitchinterval(interval)
    other.join()


def test_advice_is_the_commands(h5press):
    advice = h5press.advise_chunks(
        (0, 8, 50, 3),
        "f4",
        append_axis=0,
        sync_every=5,
        compressed=True,
        cloud=True,
        block_size=8192,
    )
    options = "--shape 0x8x50x3 --append-axis 0 --sync-every 5 --compressed --cloud --block-size 8k"
    assert {**vars(advice), "chunks": list(advice.chunks)} == report("advise", *options.split())


@pytest.mark.parametrize("imports", ["h5press, netCDF4", "netCDF4, h5press"])
def test_netcdf4_and_xarray_read_our_files_whichever_comes_first(imports):
    store(field(), (PREDICT, 1, 1))
    python(
        f"""
        import {imports}, importlib.util, os
        assert os.listdir(h5press.PLUGIN_PATH)
        h5press.accelerate()
        assert netCDF4.Dataset("t.h5")["d"][3, 3] == {quantized(field(), 1)[3, 3]}
        if importlib.util.find_spec("xarray"):
            import xarray
            assert xarray.open_dataset("t.h5", engine="netcdf4")["d"][3, 3] == {quantized(field(), 1)[3, 3]}
        loaded = {{w for w in open("/proc/self/maps").read().split() if "/libhdf5" in w and "_hl" not in w}}
        assert len(loaded) == 1, loaded""",
        env=NO_PLUGINS,
    )


@pytest.mark.skipif(not importlib.util.find_spec("hdf5plugin"), reason="no hdf5plugin")
@pytest.mark.parametrize("imports", ["h5press, hdf5plugin", "hdf5plugin, h5press"])
def test_it_coexists_with_hdf5plugin(imports):
    python(
        f"""
        import {imports}, h5py, numpy as np
        data = np.arange(999, dtype="f4")
        chains = [h5press.Zstd(), hdf5plugin.Zstd(), h5press.pipeline(h5press.Quantize(0), hdf5plugin.LZ4())]
        with h5py.File("t.h5", "w") as file:
            for i, options in enumerate(chains):
                file.create_dataset(str(i), data=data, **options)
        assert all((d[...] == data).all() for d in h5py.File("t.h5").values())""",
        env=NO_PLUGINS,
    )
