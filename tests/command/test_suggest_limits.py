"""What suggest prints can be given to repack unread."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from support import corpus, field, load, report, run


def rms(values):
    return np.sqrt(np.nanmean(values**2))


def follow(path):
    """Checks the limits, and returns the plans of what was rounded."""
    Path("options").write_text(run("h5press", "suggest", path).stdout)
    planned = report("repack", "--options", "options", path, "out.h5")["datasets"]
    run("h5press", "repack", "--codec", "none", path, "exact.h5")
    rounded = {plan["path"]: plan for plan in planned if plan["largest_error"]}
    for name in rounded:
        before, after = (load(file, name).astype("f8") for file in ("exact.h5", "out.h5"))
        with h5py.File("exact.h5") as file:
            is_missing = (before == file[name].fillvalue) & (before != 0) | (abs(before) > 1e9)
        assert np.array_equal(after[is_missing], before[is_missing])
        before[is_missing] = np.nan
        error = rms(after - before)
        assert error <= 0.01 * np.nanstd(before), name
        for axis in np.flatnonzero(np.array(before.shape) > 1):
            assert error <= 0.1 * rms(np.diff(before, axis=axis)), (name, axis)
    return rounded


def follow_for(values):
    with h5py.File("in.h5", "w") as file:
        file["d"] = values
    return follow("in.h5")


@pytest.mark.parametrize("path", corpus("classic/coads*"))
def test_a_real_climatology(path):
    rounded = follow(path)
    assert all(rounded[name]["largest_error"] < 0.1 for name in ("/UWND", "/VWND", "/SST"))


@pytest.mark.parametrize("path", corpus("[ao]*_*.h5") + corpus("md_*") + corpus("kinds/grid_e*"))
@pytest.mark.thorough
def test_real_fields_and_trajectories(path):
    assert follow(path)


def test_a_running_total_keeps_its_steps():
    random = np.random.default_rng(0)
    rain = random.exponential(1, (400, 20, 30)) * (random.random((400, 20, 30)) < 0.3)
    assert follow_for(np.cumsum(rain, 0).astype("f4"))
    assert (np.diff(load("out.h5"), axis=0)[rain[1:] > 0] > 0).mean() > 0.85


def test_particle_velocities():
    random = np.random.default_rng(0)
    assert follow_for(np.repeat(random.normal(0, 300, (2000, 3)), 9, 0) + field((18000, 3)) * 4)


def test_a_field_that_changes_slowly_in_time():
    assert follow_for(field((60, 70), "f8") + field((30, 60, 70), "f8") * 1e-3)


def test_it_suggests_an_error_for_like_magnitudes_and_bits_for_decades():
    with h5py.File("in.h5", "w") as file:
        file["decades"], file["like"] = 10 ** (field((200, 300)) / 8), field((200, 300)) + 280
    rounded = follow("in.h5")
    assert rounded["/decades"]["bits"] > 0
    assert (rounded["/like"]["bits"], rounded["/like"]["error"] > 0) == (None, True)
