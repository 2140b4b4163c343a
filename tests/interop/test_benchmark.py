"""The benchmark runs on any folder. Its speeds are not tested."""

import json
import sys
from pathlib import Path

import h5py

from support import PREDICT, ROOT, field, run, store, stored_size


def test_it_prints_a_table_and_json():
    Path("data").mkdir()
    with h5py.File("data/t.h5", "w") as file:
        file.create_dataset("group/d", data=field((8, 64, 64))).attrs["digits"] = 1
    cases = ["predict", "deflate", "zstd", "quantize", "accelerated"]
    table = run(
        sys.executable,
        ROOT / "tests/bench/run.py",
        "data",
        "--rounds",
        1,
        "--json",
        "out.json",
        "--only",
        *cases,
    ).stdout
    result = json.loads(Path("out.json").read_text())
    assert all(row["case"] in table for row in result["rows"])
    store(field((8, 64, 64)), (PREDICT, 1, 1))
    assert result["races"]["rounded"]["predict"]["t/group/d"]["ratio"] == 131072 / stored_size()
