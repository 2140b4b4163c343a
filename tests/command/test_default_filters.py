"""Where no codec is named, repack takes the smallest of the filters that need no plugin."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from support import GZIP, SHUFFLE, assert_bits, field, filters, load, plans, repack, stored_size

RANDOM = np.random.default_rng(0)
# As AnnData's normalized counts: few different floats, which shuffle tears apart.
FEW = RANDOM.choice(np.log1p(np.arange(1, 60, dtype="f4")), 200_000)
POSITIONS = RANDOM.uniform(0, 50, (20, 1000, 3)).astype("f4")


def write(values, count=1, **options):
    with h5py.File("in.h5", "w") as file:
        for name in ["d", *map(str, range(count - 1))]:
            file.create_dataset(name, data=values, **options)


def assert_no_larger():
    assert Path("out.h5").stat().st_size <= Path("in.h5").stat().st_size
    assert_bits(load("out.h5"), load("in.h5"))


@pytest.mark.parametrize(
    ("values", "count", "options"),
    [
        (FEW, 1, {"compression": 4}),
        (FEW, 1, {"compression": 9, "chunks": FEW.shape, "fletcher32": True}),
        (FEW[:300], 50, {"compression": 9}),
        (POSITIONS, 1, {"scaleoffset": 2}),
        (POSITIONS, 1, {"scaleoffset": 2, "compression": 4, "fillvalue": -1}),
        (RANDOM.integers(0, 1000, 100_000), 1, {"scaleoffset": 0}),
        (RANDOM.integers(0, 256, 300_000, "u1"), 1, {}),
        (RANDOM.integers(0, 256, 300_000, "u1"), 1, {"chunks": (10_000,)}),
    ],
)
def test_the_default_does_not_enlarge(values, count, options):
    write(values, count, **options)
    repack()
    assert_no_larger()


def test_shuffle_is_chosen_for_each_dataset_unless_the_codec_is_named():
    with h5py.File("in.h5", "w") as file:
        file["d"] = FEW
        file["smooth"] = field((300, 300))
    assert "gzip:4 without shuffle" in repack("--dry-run").stdout
    repack()
    assert list(filters("out.h5")) == [GZIP]
    assert list(filters("out.h5", "smooth")) == [SHUFFLE, GZIP]
    repack("--codec gzip", target="named.h5")
    assert list(filters("named.h5")) == [SHUFFLE, GZIP]
    assert stored_size("out.h5") < 0.8 * stored_size("named.h5")


def test_filters_that_do_worse_are_replaced():
    write(field((300, 300)), compression=9)
    assert plans()["d"]["codec"] == "gzip"
    assert stored_size("out.h5") < 0.95 * stored_size("in.h5")


def test_filters_that_need_a_plugin_are_replaced():
    write(field((300, 300)))
    repack("--codec predict", target="predict.h5")
    plans(source="predict.h5")
    assert list(filters("out.h5")) == [SHUFFLE, GZIP]


@pytest.mark.parametrize("option", ["--bits=d=12", "--chunks=3x500x3"])
def test_values_never_pass_through_a_lossy_filter_again(option):
    write(POSITIONS, scaleoffset=2)
    assert plans()["d"]["codec"] == "keep"
    assert filters("out.h5") == filters("in.h5")
    assert plans(option)["d"]["codec"] == "gzip"
    assert set(filters("out.h5")) <= {SHUFFLE, GZIP}
