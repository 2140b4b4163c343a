"""The benchmark runs on any folder, and writes its page. Its speeds are not tested."""

import json
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import BUILD, PREDICT, ROOT, field, run, store, stored_size

pytestmark = pytest.mark.thorough

BENCH = ROOT / "tests/bench"
SECTIONS = [
    "rounded",
    "lossless",
    "kinds",
    "older",
    "bounds",
    "frames",
    "members",
    "deflate",
    "zstd",
    "quantize",
    "accelerated",
]


def test_it_prints_a_table_and_json():
    Path("data/frames").mkdir(parents=True)
    with h5py.File("data/t.h5", "w") as file:
        file.create_dataset("group/d", data=field((8, 64, 64))).attrs["digits"] = 1
    with h5py.File("data/frames/f.h5", "w") as file:
        file["d"] = np.random.default_rng(1).poisson(2, (128, 160)).astype("i4")
    Path("data/kinds").mkdir()
    with h5py.File("data/kinds/labels_a.h5", "w") as file:
        file["d"] = (field((16, 64, 64)) // 4).astype("u1")
    with h5py.File("data/kinds/grid_era5_a.h5", "w") as file:
        file["d"] = field((4, 64, 64)).round(1)
    shutil.copytree(BUILD / "plugins", "old/plugins")
    shutil.copytree(BUILD / "bin", "old/bin")
    options = ("--older", "old", "--rounds", 1, "--json", "out.json", "--only", *SECTIONS)
    table = run(sys.executable, "-B", BENCH / "run.py", "data", *options).stdout
    result = json.loads(Path("out.json").read_text())
    assert list(result["sections"]) == SECTIONS
    lines = {line.split("|")[1].strip(): line for line in table.splitlines() if "|" in line}
    for row in (row for rows in result["sections"].values() for row in rows):
        assert ("missed" in lines[row["case"]]) == (row["met"] is False)
    assert "predict:2, f: bits per pixel" in lines
    values = {row["case"]: row["value"] for rows in result["sections"].values() for row in rows}
    assert values["predict:2 / older, lossless: size"] == 1
    assert "predict:2 / gzip 4, labels: read" in values
    era5 = {name: race["grid_era5_a"]["ratio"] for name, race in result["races"]["kinds"].items()}
    best = max(ratio for name, ratio in era5.items() if not name.startswith("predict"))
    lead = values["predict:2 / best general codec, ERA5: smaller"]
    assert lead == pytest.approx(era5["predict:2"] / best)
    store(field((8, 64, 64)), (PREDICT, 1, 1))
    assert result["races"]["rounded"]["predict"]["t/group/d"]["ratio"] == 131072 / stored_size()


def test_the_page_compares_on_the_same_arrays(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    import page

    def result(ratio, error=0):
        return {"ratio": ratio, "read": 100, "write": 10, "error": error}

    def report(value):
        row = {"case": "verified", "value": value, "target": 2, "at_most": False, "met": value >= 2}
        race = {"ours": {"a": result(2), "b": result(8)}, "peer": {"b": result(5, error=3)}}
        machine = dict.fromkeys(["cpu", "cpus", "hdf5", "h5press", "hdf5plugin"], 1)
        skipped = {**row, "case": "size", "value": None, "met": None}
        gains = [{**row, "case": f"predict / gzip 4: {end}"} for end in ("write", "other", "read")]
        return {
            "machine": machine,
            "sections": {"repack": [row, skipped], "kinds": gains},
            "races": {"lossless": race},
        }

    target = Path("page.md")
    target.write_text(f"before\n{page.BEGIN}\nstale\n{page.END}\nafter\n")
    page.publish([report(3), report(1.5)], target)
    before, _, both, common, notes, _, gains, _, rows, after = target.read_text().split("\n\n")
    assert (before, after) == (f"before\n{page.BEGIN}", f"{page.END}\nafter\n")
    assert both.splitlines()[2:] == ["| ours | 4.00 | 100 | 10 |"]
    assert common.splitlines()[2:] == ["| ours | 8.00 | 100 | 10 |", "| peer | 5.00 | 100 | 10 |"]
    assert notes == "- peer cannot take `a`.\n- peer broke the error bound on `b`."
    assert gains.splitlines()[2:] == ["| predict / gzip 4 |  | 1.5 | 1.5 |"]
    assert rows.splitlines()[2:] == ["| verified | 1.5 |", "| size | skipped |"]

    target.write_text("no marks")
    with pytest.raises(SystemExit, match="lacks the lines"):
        page.publish([report(3)], target)
