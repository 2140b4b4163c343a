from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import assert_bits, corpus, field, load, report, run, stored_size

FILL = -999.9


def entropy(*probabilities):
    return -sum(p * np.log2(p) for p in probabilities if p > 0)


def bits_by_the_paper(data, share=0.99):
    """Klöwer and others (2021), along the last axis, with NaN for what is missing."""
    info = np.finfo(data.dtype)
    words = data.view(f"u{data.itemsize}").astype("u8")
    exponent = np.frexp(data)[1].astype("i8") - 1
    signed = np.abs(exponent).astype("u8") + (exponent < 0) * np.uint64(2 ** (info.nexp - 1))
    valid = np.isfinite(data[..., :-1]) & np.isfinite(data[..., 1:])
    planes = [data < 0]
    planes += [signed >> np.uint64(i) & np.uint64(1) for i in reversed(range(info.nexp))]
    planes += [words >> np.uint64(i) & np.uint64(1) for i in reversed(range(info.nmant))]
    lucky = 0.5 + 2.5758 / (2 * np.sqrt(valid.sum()))
    information = []
    for plane in planes:
        a, b = plane[..., :-1][valid].astype(int), plane[..., 1:][valid].astype(int)
        p = np.bincount(2 * a + b, minlength=4).reshape(2, 2) / a.size
        mutual = entropy(*p.sum(0)) + entropy(*p.sum(1)) - entropy(*p.ravel())
        information.append(mutual if mutual > 1 - entropy(lucky, 1 - lucky) else 0)
    kept = np.cumsum(information) >= share * sum(information)
    return max(0, int(kept.argmax()) - info.nexp)


def smooth(noise, dtype="f4", mean=280, seed=0):
    y, x = np.mgrid[:200, :600]
    wobble = np.random.default_rng(seed).normal(0, noise, x.shape)
    return (mean + 30 * np.sin(x / 150 + y / 31) * np.cos(y / 40) + wobble).astype(dtype)


def suggested(data, *options, **creation):
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("d", data=data, **creation)
    return report("suggest", *options, "in.h5")["datasets"][0]


@pytest.mark.parametrize(("noise", "mean"), [(1, 280), (0.01, 280), (0.1, 0), (0.1, 1e5)])
@pytest.mark.parametrize(
    ("dtype", "keep", "share"), [("f4", "99%", 0.99), ("f8", "0.9", 0.9), ("f4", "99.9", 0.999)]
)
@pytest.mark.thorough
def test_it_agrees_with_the_paper(dtype, noise, mean, keep, share):
    data = smooth(noise, dtype, mean)
    expected = bits_by_the_paper(data, share)
    entry = suggested(data.astype(f">{dtype}"), "--keep", keep)
    assert entry["informative_bits"] == expected


@pytest.mark.parametrize("path", corpus("atm_*.h5"))
@pytest.mark.thorough
def test_it_agrees_with_the_paper_on_real_fields(path):
    data = load(path, "data")
    bits, plain = suggested(data)["informative_bits"], bits_by_the_paper(data)
    was_packed = plain > 15
    assert bits < 10 if was_packed else abs(bits - plain) <= 1


DISGUISES = {
    "decimal": lambda data: np.round(data, 1),
    "packed": lambda data: (
        np.rint((data - 277.7) / 0.0931) * np.float32(0.0931) + np.float32(277.7)
    ),
    "packed by level": lambda data: (
        np.rint(data * 32) / 32 + np.arange(200)[:, None] // 20 * 0.0123
    ).astype("f4"),
    "binary": lambda data: np.rint(data * 16) / 16,
    "widened": lambda data: np.round(data.astype("f8"), 1),
    "fill": lambda data: np.where(np.arange(600) < 200, FILL, data).astype("f4"),
    "undeclared fill": lambda data: np.where(np.arange(600) < 200, 1.234e30, data).astype("f4"),
    "clipped": lambda data: np.minimum(data, np.float32(297.123)),
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.thorough
def test_earlier_rounding_packing_and_fills_do_not_fool_it(disguise):
    data = smooth(0.05)
    disguised = DISGUISES[disguise](data)
    assert (
        abs(suggested(disguised, fillvalue=FILL)["informative_bits"] - bits_by_the_paper(data)) <= 1
    )
    assert disguise == "binary" or bits_by_the_paper(disguised) > bits_by_the_paper(data) + 5


@pytest.mark.parametrize("chunks", [(200, 1), (7, 50), None])
@pytest.mark.thorough
def test_chunks_and_sampling_change_little(chunks):
    data = np.tile(smooth(0.2), (20, 1))
    assert (
        abs(suggested(data, chunks=chunks)["informative_bits"] - bits_by_the_paper(data[:200])) <= 1
    )


def test_noise_is_left_exact():
    entry = suggested(np.random.default_rng(0).normal(0, 1, (300, 300)))
    assert (entry["bits"], entry["error"]) == (None, None)
    assert "cannot be measured" in entry["kept_exact"]


def test_its_output_is_a_file_of_options_and_its_forecast_holds():
    names = ["t", "it's # odd=2", "température *"]
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("lat", 200)
        file.createDimension("lon", 600)
        file.createVariable("lon", "f4", "lon")[:] = np.arange(600) * 0.6
        file.createVariable("lat", "f4", ("lon", "lat"))[:] = smooth(0.1).T
        for name in names:
            file.createVariable(name, "f4", ("lat", "lon"))[:] = smooth(0.1)
    with h5py.File("in.nc", "r+") as file:
        file["line\nend\x1b[2J"] = smooth(0.1)
    text = run("h5press", "suggest", "in.nc").stdout
    assert "\x1b" not in text
    assert "# /lon stays exact" in text
    Path("options").write_text(text)
    run("h5press", "repack", "--options", "options", "in.nc", "out.nc")
    assert_bits(load("out.nc", "lon"), load("in.nc", "lon"))
    forecasts = {entry["path"]: entry for entry in report("suggest", "in.nc")["datasets"]}
    for name in (*names, "line\nend\x1b[2J"):
        error = np.abs(load("out.nc", name) - load("in.nc", name)).max()
        assert 0.9 < error / forecasts[f"/{name}"]["largest_error"] <= 1
        assert 0.9 < stored_size("out.nc", name) / forecasts[f"/{name}"]["expected_bytes"] < 1.1


@pytest.mark.parametrize("share", ["0", "101", "-1%", "most"])
def test_a_bad_share_is_a_usage_error(share):
    assert "not a share" in run("h5press", "suggest", f"--keep={share}", "in.h5", code=2).stderr


def test_it_gives_the_error_of_subnormal_numbers():
    with h5py.File("t.h5", "w") as file:
        file["d"] = (field((200, 64), "f8") * 1e-42).astype("f4")
    [suggested] = report("suggest", "t.h5")["datasets"]
    [done] = report("repack", "--bits", f"d={suggested['bits']}", "t.h5", "out.h5")["datasets"]
    assert 0 < done["largest_error"] <= suggested["largest_error"]


@pytest.mark.parametrize(
    "name", [b"caf\xe9", "a\u009bb", "x[1]\n", "a*\\\t", "a b\\", "a\\'b #"], ids=ascii
)
def test_its_options_fit_a_name_that_cannot_be_printed(name):
    with h5py.File("in.h5", "w") as file:
        file[name] = smooth(0.1)
    Path("options").write_text(run("h5press", "suggest", "in.h5").stdout)
    [plan] = report("repack", "--dry-run", "--options", "options", "in.h5", "out.h5")["datasets"]
    assert plan["error"] is not None
