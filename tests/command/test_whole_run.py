"""inspect and suggest of a folder, verify's own bounds, and the size that a dry run estimates."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import by_path, field, report, run

DATA = field((120, 160))


def write(path, options=None, **datasets):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        for name, data in datasets.items():
            file.create_dataset(name, data=data, **(options or {}))


def verify(*options, code=0, pair=("a.h5", "b.h5")):
    done = run("h5press", "verify", *options, *pair, code=code)
    return done.stdout + done.stderr


def test_inspect_sums_up_a_tree_and_names_what_fails():
    write("in/a.h5", t=DATA, u=DATA)
    write("in/deep/b.h5", {"compression": "gzip", "chunks": (10, 10)}, t=DATA)
    Path("in/notes.txt").write_text("text")
    Path("in/link.h5").symlink_to("a.h5")
    found = report("inspect", "in")
    row = by_path(found["datasets"])["/t"]
    assert (row["files"], row["shape"], row["filters"]) == (2, "120x160", "varies")
    assert row["written_bytes"] == 2 * DATA.nbytes
    assert [file["status"] for file in found["files"]] == ["inspected", "inspected", "skipped"]
    Path("in/cut.h5").write_bytes(Path("in/a.h5").read_bytes()[:900])
    done = run("h5press", "inspect", "in", code=1)
    assert "cut.h5" in done.stderr and "such as deep/b.h5:/t" in done.stdout
    assert done.stdout.count("\n/t ") == 1


def test_suggest_is_safe_for_every_file_and_pipes_into_repack():
    write("in/a.h5", t=DATA + 280, mixed=DATA + 280, count=DATA, kind=DATA)
    write("in/b.h5", t=DATA / 50 + 280, mixed=np.exp(DATA / 2), count=DATA.round(), kind=[1, 2])
    a, b = (by_path(report("suggest", f"in/{name}.h5")["datasets"]) for name in "ab")
    both = by_path(report("suggest", "in")["datasets"])
    assert both["/t"]["error"] == b["/t"]["error"] < a["/t"]["error"]
    assert a["/mixed"]["error"] and both["/mixed"]["bits"] >= b["/mixed"]["bits"]
    assert both["/count"]["exact_in"] == both["/kind"]["exact_in"] == "b.h5"
    options = run("h5press", "suggest", "in").stdout
    assert "Sampled 2 of 2" in options
    run("h5press", "repack", "--options", "/dev/stdin", "in", "out", input=options)
    bounds = [f"--error={name}={a[name]['error']}" for name in ("/t", "/mixed")]
    assert "2 rounded" in verify(*bounds, pair=("in/a.h5", "out/a.h5"))


def test_suggest_heeds_a_master_and_passes_over_its_virtual_datasets():
    write("in/part.h5", t=DATA, u=DATA)
    with h5py.File("in/master.h5", "w") as file:
        for name, source in {"t": "t", "latitude": "u"}.items():
            layout = h5py.VirtualLayout(DATA.shape, "f4")
            layout[:] = h5py.VirtualSource("part.h5", source, DATA.shape)
            file.create_virtual_dataset(name, layout)
    options = run("h5press", "suggest", "in").stdout
    run("h5press", "repack", "--options", "/dev/stdin", "in", "out", input=options)
    with h5py.File("out/part.h5") as file:
        assert (file["u"][:] == DATA).all() and (file["t"][:] != DATA).any()
    masters = ("in/master.h5", "out/master.h5")
    assert "above the bound" in verify("--error=t=1e-7", code=1, pair=masters)
    assert "is virtual" in verify("--error=latitude=1", code=1, pair=masters)


@pytest.mark.parametrize("options", [None, {"scaleoffset": 1}])
def test_a_bound_needs_no_record(options):
    write("a.h5", t=DATA, u=DATA)
    write("b.h5", options, **dict.fromkeys("tu", DATA if options else DATA.round(1)))
    verify(code=1)
    for bound in ("0.11", "*=0.11", "0.3%"):
        assert "within the bounds" in verify("--error", bound)
    for bound in ("0.04", "0.05%"):
        assert "above the bound" in verify("--error", bound, code=1)
    assert "/u: the values differ" in verify("--error", "t=0.11", code=1)
    assert "no dataset 'v'" in verify("--error", "v=1", code=1)


def test_a_bound_overrules_the_record_in_a_folder():
    write("in/a.h5", t=DATA)
    write("in/b.h5", u=DATA)
    run("h5press", "repack", "--digits", "1", "in", "out")
    pair = ("in", "out")
    verify("--error", "t=0.05", pair=pair)
    assert "a.h5: /t: the largest" in verify("--error", "t*=0.001", code=1, pair=pair)
    assert "fits no file" in verify("--error", "v=1", code=1, pair=pair)


@pytest.mark.skipif(not getattr(netCDF4, "__has_quantization_support__", 0), reason="old netCDF")
def test_a_bound_covers_netcdf_quantize():
    for name, digits in {"a.h5": None, "b.h5": 3}.items():
        with netCDF4.Dataset(name, "w") as file:
            file.createDimension("x", DATA.size)
            file.createVariable("t", "f4", "x", significant_digits=digits)[:] = DATA.ravel()
    verify("--error", "0.1")
    verify("--error", "1e-5", code=1)


@pytest.mark.parametrize("values", [(-99, -99.01), (-99.01, -99), (np.nan, 1), (1, np.inf)])
def test_no_bound_covers_a_change_of_what_is_missing(values):
    for name, value in zip(("a.h5", "b.h5"), values, strict=True):
        write(name, {"fillvalue": -99}, t=np.array([1, 2, value], "f4"))
    assert "differ at [2]" in verify("--error", "1000", code=1)


@pytest.mark.parametrize("options", ["", "--digits 1", "--codec none", "--chunks 7x50x50"])
def test_a_dry_run_estimates_the_size(options):
    write("in/a.h5", t=field((20, 120, 160)))
    write("in/b.h5", {"compression": "gzip"}, t=field((9, 120, 160), "f8"))
    for pair in (("in/a.h5", "out.h5"), ("in", "out")):
        words = ("repack", *options.split(), *pair)
        assert "-> about" in run("h5press", *words, "--dry-run").stdout
        guess, real = report(*words, "--dry-run"), report(*words)
        guess, real = guess.get("totals", guess), real.get("totals", real)
        assert guess["estimated_bytes"] == pytest.approx(real["output_bytes"], rel=0.1)
