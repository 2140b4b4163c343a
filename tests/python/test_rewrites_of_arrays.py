"""What tests/codecs/test_rewrites.c shows of the filters, of h5press.rounded and the Zarr codecs."""

import importlib

import pytest

from rewrites import FILL, SHAPE, overwrite, some_chunks, start
from support import load, repack, store

xr = pytest.importorskip("xarray")


def round_again(h5press, array, **rounding):
    return h5press.rounded(array.to_dataset(name="d"), variables={"d": rounding})["d"].compute()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("is_lazy", [False, True])
def test_rounded_takes_its_own_result(h5press, seed, is_lazy):
    if is_lazy:
        pytest.importorskip("dask")
    rng, rounding, original = start(seed)
    array = xr.DataArray(original.copy(), dims=("y", "x"), attrs={"_FillValue": FILL})
    for _ in range(3):
        if is_lazy:
            array = array.chunk(dict(zip("yx", some_chunks(rng, least=9), strict=True)))
        array = round_again(h5press, array, **rounding.keywords)
        rounding.check(original, array.values, binary=True)
        overwrite(rng, original, array.values)
    assert len(array.attrs["h5press_rounding"].split()) == 1


def test_rounded_keeps_to_the_grid_that_repack_gave_predict(h5press):
    _, rounding, original = start(2)
    store(original, fillvalue=FILL)
    repack(f"--codec d=predict --error d={rounding.precision}", "t.h5")
    attributes = {"_FillValue": FILL, "h5press_rounding": f"error={rounding.precision}"}
    array = xr.DataArray(load("out.h5"), attrs=attributes)
    rounding.check(original, round_again(h5press, array, **rounding.keywords).values)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.usefixtures("h5press")
def test_zarr_overwrites_parts_and_copies_into_other_chunks(seed, zarr_format):
    zarr = pytest.importorskip("zarr", "3.1" if zarr_format == 3 else None)
    module = importlib.import_module("h5press.zarr" if zarr_format == 3 else "h5press.numcodecs")
    rng, rounding, original = start(seed)
    values = original
    for level in (1, 2, 1):
        codec = module.Predict(**rounding.keywords, level=level, fill=FILL)
        layout = {"shape": SHAPE, "chunks": some_chunks(rng, least=9), "dtype": original.dtype}
        if zarr_format == 3:
            array = zarr.create_array({}, serializer=codec, compressors=None, **layout)
        else:
            version = {} if zarr.__version__.startswith("2.") else {"zarr_format": 2}
            array = zarr.create(compressor=codec, **version, **layout)
        array[...] = values
        for _ in range(2):
            overwrite(rng, original, array)
            values = array[...]
            rounding.check(original, values)
