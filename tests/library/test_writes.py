"""Writes to existing datasets: by the library, and by programs that know nothing of h5press."""

import sys

import h5py
import numpy as np
import pytest

from support import (
    BITROUND,
    BUILD,
    DEFLATE,
    NO_PLUGINS,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    ZSTD,
    assert_bits,
    field,
    load,
    python,
    run,
    store,
)


@pytest.mark.parametrize("chunks, shape", [((1000,), (600,)), ((40, 25), (40, 11))], ids=str)
def test_a_shrunk_dataset_of_one_chunk(chunks, shape):
    python(f"""
        import h5py, h5press, numpy as np
        values = np.arange(np.prod({shape}), dtype="i4").reshape({shape})
        with h5py.File("t.h5", "w", libver="latest") as file:
            d = file.create_dataset("d", {chunks}, "i4", chunks={chunks}, compression="gzip")
            d.resize({shape})
            h5press.write(d, ..., values)
            d[:3] = -1""")
    expected = np.arange(np.prod(shape), dtype="i4").reshape(shape)
    expected[:3] = -1
    assert_bits(load(), expected)


@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_a_write_to_a_read_only_file_is_refused(libver):
    with h5py.File("t.h5", "w", libver=libver) as file:
        file.create_dataset("d", data=np.arange(4000), chunks=(1000,), compression="gzip")
    python("""
        import h5py, h5press, numpy as np, pytest
        with h5py.File("t.h5") as file:
            d = file["d"]
            with pytest.raises(OSError, match="read-only"):
                h5press.write(d, ..., np.random.default_rng(0).integers(0, 2**60, 4000))
            assert (d[...] == np.arange(4000)).all()""")


STAGES = [(PREDICT, 1, 2), ZSTD, DEFLATE, (QUANTIZE, 2), (BITROUND, 8), PASSTHROUGH]
APPEND = """
import h5py, numpy as np
with h5py.File("t.h5", "r+") as file:
    {prepare}
    file["d"].resize(80, axis=0)
    file["d"][40:] = np.load("frame.npy")
"""


def start_a_file(stage, optional):
    np.save("frame.npy", field())
    store(field(), stage, optional=optional, maxshape=(None, 64))


def assert_appended_through_the_filter():
    with h5py.File("t.h5") as file:
        assert file["d"].id.get_chunk_info(1).filter_mask == 0
        assert_bits(file["d"][40:], file["d"][:40])


@pytest.mark.parametrize("stage", STAGES, ids=str)
def test_the_preload_alone_lets_a_program_append(stage):
    start_a_file(stage, optional=True)
    preload = {"LD_PRELOAD": str(BUILD / "lib" / "libh5press_preload.so"), **NO_PLUGINS}
    python(APPEND.format(prepare=""), env=preload)
    assert_appended_through_the_filter()


@pytest.mark.parametrize("optional", [True, False])
def test_run_lets_a_program_append(optional):
    start_a_file((PREDICT, 1, 2), optional)
    run("h5press", "run", "--", sys.executable, "-c", APPEND.format(prepare=""), env=NO_PLUGINS)
    assert_appended_through_the_filter()


@pytest.mark.parametrize("prepare", [f"h5py.h5z.filter_avail({PREDICT})", "file['d'][0, 0]"])
def test_the_documented_ways_to_append_with_only_the_plugin_path(prepare):
    start_a_file((PREDICT, 1, 2), optional=True)
    python(APPEND.format(prepare=prepare))
    assert_appended_through_the_filter()
