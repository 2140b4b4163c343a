"""h5press.set_filter, on netCDF4-python's variables."""

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    NO_PLUGINS,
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
    stored_size,
)

WRITER = """
    import os
    import netCDF4, numpy as np
    import h5press

    frames = np.load("frames.npy")
    is_new = not os.path.exists("t.nc")
    with netCDF4.Dataset("t.nc", "w" if is_new else "a") as file:
        if is_new:
            for name, size in zip("tyx", (None, *frames.shape[1:])):
                file.createDimension(name, size)
            variable = file.createVariable("d", "f4", tuple("tyx"), chunksizes=(4, 40, 64))
            h5press.set_filter(variable, h5press.Predict(digits=3))
        start = len(file["d"])
        for step in range(start, start + 7):
            file["d"][step] = frames[step]
            if step % 3 == 0:
                file.sync()
"""


def new_file(path="t.nc", **options):
    file = netCDF4.Dataset(path, "w", **options)
    file.createDimension("x", 64)
    return file


def skipped_filters():
    """The filter mask of each chunk."""
    with h5py.File("t.nc") as file:
        dataset = file["d"].id
        return [dataset.get_chunk_info(i).filter_mask for i in range(dataset.get_num_chunks())]


def test_a_writer_appends_frames_closes_and_resumes_within_a_chunk():
    frames = field((14, 40, 64))
    np.save("frames.npy", frames)
    for count in (7, 14):
        python(WRITER, env=NO_PLUGINS)
        assert_bits(load("t.nc"), quantized(frames[:count], 3))
    assert list(filters("t.nc")) == [PREDICT]
    assert skipped_filters() == [0] * 4
    assert stored_size("t.nc") < frames.nbytes / 2


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "u8", "S1"])
@pytest.mark.parametrize("options", [{}, {"contiguous": True}])
def test_it_holds_in_a_group_and_through_later_definitions(h5press, dtype, options):
    data = field((64,), dtype)
    with new_file() as file:
        variable = file.createGroup("g").createVariable("d", dtype, "x", **options)
        h5press.set_filter(variable, h5press.Predict(level=2))
        variable.units = "K"
        file.createVariable("x", "f4", "x")[:] = np.arange(64)
        variable[:] = data
    assert list(filters("t.nc", "g/d")) == [PREDICT]
    assert_bits(load("t.nc", "g/d"), data)


def test_calls_add_up_to_a_chain_with_negative_values(h5press):
    data = 100 * field((64,))
    with new_file() as file:
        variable = file.createVariable("d", "f4", "x")
        h5press.set_filter(variable, h5press.Quantize(-1))
        h5press.set_filter(variable, h5press.Zstd(-3))
        variable[:] = data
    assert list(filters("t.nc")) == [QUANTIZE, ZSTD]
    assert_bits(load("t.nc"), quantized(data, -1))


def test_the_fill_value_is_not_rounded(h5press):
    data = np.ma.masked_greater(field((64,)), 20)
    with new_file() as file:
        variable = file.createVariable("d", "f4", "x", fill_value=1.2345)
        h5press.set_filter(variable, h5press.Predict(digits=0))
        variable[:] = data
    with netCDF4.Dataset("t.nc") as file:
        assert data.mask.any() and (file["d"][:].mask == data.mask).all()


@pytest.mark.parametrize("event", ["write", "write another", "sync", "a", "r"])
def test_too_late(h5press, event):
    file = new_file()
    for name in ("d", "another"):
        file.createVariable(name, "f4", "x")
    if event == "sync":
        file.sync()
    elif event.startswith("write"):
        file["d" if event == "write" else "another"][:] = 1
    else:
        file.close()
        file = netCDF4.Dataset("t.nc", event)
    with file, pytest.raises(ValueError, match="Predict on the variable 'd': it is too late"):
        h5press.set_filter(file["d"], h5press.Predict(digits=3))
    assert filters("t.nc") == {}


@pytest.mark.parametrize(
    "name", ["NETCDF4_CLASSIC", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
)
def test_another_format(h5press, name):
    with new_file(format=name) as file, pytest.raises(ValueError, match='use format="NETCDF4"'):
        h5press.set_filter(file.createVariable("d", "f4", "x"), h5press.Predict())


def test_a_variable_that_cannot_take_it_is_left_usable(h5press):
    with new_file() as file:
        ragged = file.createVLType("i4", "ragged")
        for name, arguments, options, message in [
            ("scalar", ("f4",), {}, "a scalar has no chunks"),
            ("text", (str, "x"), {}, "variable length"),
            ("rows", (ragged, "x"), {}, "variable length"),
            ("summed", ("f4", "x"), {"fletcher32": True}, "before any other filter"),
            ("d", ("f4", "x"), {"zlib": True}, "before any other filter"),
        ]:
            variable = file.createVariable(name, *arguments, **options)
            with pytest.raises(ValueError, match=f"'{name}': .*{message}"):
                h5press.set_filter(variable, h5press.Predict(digits=3))
        file["d"][:] = field((64,))
    assert list(filters("t.nc")) == [SHUFFLE, h5py.h5z.FILTER_DEFLATE]
    assert_bits(load("t.nc"), field((64,)))


def test_a_second_call_does_not_replace_the_first(h5press):
    with new_file() as file:
        variable = file.createVariable("d", "f4", "x")
        h5press.set_filter(variable, h5press.Predict())
        with pytest.raises(ValueError, match="has that filter already"):
            h5press.set_filter(variable, h5press.Predict(digits=0))
        variable[:] = field((64,))
    assert_bits(load("t.nc"), field((64,)))


def test_a_closed_file_is_not_taken_for_the_one_that_has_its_id(h5press):
    with new_file("closed.nc") as file:
        stale = file.createVariable("d", "f4", "x")
    with new_file() as file:
        assert file.createVariable("d", "f4", "x")._grpid == stale._grpid
        with pytest.raises(ValueError, match="its file is closed"):
            h5press.set_filter(stale, h5press.Predict(digits=0))
    assert filters("t.nc") == {}


def test_wrong_arguments(h5press):
    with new_file() as file:
        variable = file.createVariable("d", "f4", "x")
        with pytest.raises(TypeError, match="one filter"):
            h5press.set_filter(variable, h5press.pipeline("shuffle", h5press.Zstd()))
        with pytest.raises(TypeError, match="Variable, not Dataset"):
            h5press.set_filter(file, h5press.Predict())
