"""A chunk of the file is written by one of dask's blocks."""

import numpy as np
import pytest

xarray = pytest.importorskip("xarray")
pytest.importorskip("dask")


def test_chunks_line_up_with_blocks(h5press):
    data = xarray.Dataset({"d": (("time", "y", "x"), np.ones((24, 90, 180), "f4"))})
    assert h5press.encoding(data.chunk(time=1))["d"]["chunksizes"] == (1, 90, 180)
