"""Without noise, deflate and accelerated gzip take at most 1.1 times zlib's size + 1 KiB."""

import zlib

import h5py
import numpy as np
import pytest

from regular import KINDS, regular_array
from support import BUILD, DEFLATE, NO_PLUGINS, SHUFFLE, python, store


def assert_close_to_zlib(dataset, data, level):
    plain = data.view("u1").reshape(-1, data.itemsize)
    plain = (plain.T if dataset.shuffle else plain).tobytes()
    _, stream = dataset.id.read_direct_chunk((0,) * data.ndim)
    assert zlib.decompress(stream) == plain
    assert len(stream) <= 1.1 * len(zlib.compress(plain, min(level, 9))) + 1024, (dataset, level)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.thorough
def test_the_plugin_at_every_level(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    for level in (*range(1, 13), 1, 2, 4, 6):
        for shuffle in ([], [(SHUFFLE,)]):
            sizes = [8000, 30000] + [65536, 200000, 2**19, 2**20] * (level <= 6)
            data = regular_array(kind, rng, rng.choice(sizes))
            store(data, *shuffle, (DEFLATE, level))
            with h5py.File("t.h5") as file:
                assert_close_to_zlib(file["d"], data, level)


def test_accelerated_gzip():
    rng = np.random.default_rng(0)
    cases = {
        "map": (rng.integers(0, 20, (64, 64), "u1").repeat(16, 0).repeat(16, 1), 4),
        "linspace": (np.linspace(0, 1, 2**18, dtype="f4"), 4),
        "square": (np.where(np.arange(2**19) // 100 % 2, 1000, -1000).astype("i2"), 6),
        "row": (np.tile(rng.normal(size=3000).astype("f4"), (80, 1)), 1),
    }
    np.savez("in.npz", **{f"{name} {level}": data for name, (data, level) in cases.items()})
    script = """import h5py, numpy as np
with h5py.File("t.h5", "w") as file:
    for name, data in np.load("in.npz").items():
        for shuffle in (False, True):
            file.create_dataset(f"{name}/{shuffle}", data=data, chunks=data.shape, shuffle=shuffle,
                                compression=int(name.split()[1]))"""
    preload = {"LD_PRELOAD": str(BUILD / "lib" / "libh5press_preload.so"), "H5PRESS_DEBUG": "1"}
    assert "acceleration is active" in python(script, env={**preload, **NO_PLUGINS}).stderr
    with h5py.File("t.h5") as file:
        for name, (data, level) in cases.items():
            for dataset in file[f"{name} {level}"].values():
                assert_close_to_zlib(dataset, data, level)
