"""Programs that import hdf5plugin, under h5press run. Each is checked by one that runs without."""

import importlib.util
import re
import sys
import textwrap

import numpy as np
import pytest

from support import NO_PLUGINS, field, run

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("hdf5plugin"), reason="needs hdf5plugin"
)

START = """
import h5py, hdf5plugin, numpy
data = numpy.load("data.npy")

def write(path, pipelines, chunks):
    with h5py.File(path, "w") as file:
        for name, stages in pipelines.items():
            dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            for id_, values in stages:
                dcpl.set_filter(id_, h5py.h5z.FLAG_MANDATORY, values)
            file.create_dataset(name, data=data, chunks=chunks, dcpl=dcpl)

def check(path):
    with h5py.File(path, rdcc_nbytes=2**18) as file:
        assert len(file) and all((dataset[...] == data).all() for dataset in file.values())

def stage(options):
    return options.filter_id, options.filter_options
"""


def program(source, *launcher):
    source = START + textwrap.dedent(source)
    return run(*launcher, sys.executable, "-c", source, env={"H5PRESS_DEBUG": "1", **NO_PLUGINS})


@pytest.mark.parametrize(
    ("setup", "threaded_reads"), [("", 5), ("hdf5plugin.register()", 0)], ids=["import", "register"]
)
def test_threads_serve_the_shared_filters_until_hdf5plugin_replaces_them(setup, threaded_reads):
    np.save("data.npy", field((400, 500)))
    write = """
        names = "Zstd", "LZ4", "Bitshuffle", "Blosc", "BZip2", "Blosc2"
        write({!r}, {{name: [stage(getattr(hdf5plugin, name)())] for name in names}}, (50, 300))"""
    program(write.format("theirs.h5"))
    source = f"\n        {setup}\n        check('theirs.h5')" + write.format("ours.h5")
    done = program(source, "h5press", "run", "--threads", "2", "--")
    assert len(re.findall("H5Dread ran on", done.stderr)) == threaded_reads
    program("check('ours.h5')")


def test_acceleration_beside_filters_that_overstate_their_buffer():
    """Blosc2 does so when it encodes, and LZ4 when it decodes in HDF5 2.2."""
    np.save("data.npy", field((400, 256)).round())
    source = """
        hdf5plugin.register()
        gzip, fletcher32 = (h5py.h5z.FILTER_DEFLATE, (1,)), (h5py.h5z.FILTER_FLETCHER32, ())
        blosc2, lz4 = stage(hdf5plugin.Blosc2()), stage(hdf5plugin.LZ4())
        write("t.h5", {"blosc2": [blosc2, fletcher32], "lz4": [gzip, lz4]}, (4, 256))
        check("t.h5")"""
    program(source, "h5press", "run", "--")
    program("check('t.h5')")
