"""h5press repack --cloud."""

import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import ROOT, assert_bits, compile_c, load, report, run

sys.path.append(str(ROOT / "tests" / "bench"))
import object_store


@pytest.mark.thorough
def test_300_variables_take_ten_reads_with_the_printed_settings():
    object_store.write_many_variables("in.nc")
    printed = run("h5press", "repack", "--cloud", "in.nc", 'a "b".nc').stdout
    settings = report("repack", "--cloud", "in.nc", "out.nc")["reader"]["h5py"]
    assert object_store.reads_to_list_attributes("out.nc", **settings) <= 10
    assert object_store.reads_to_list_attributes("in.nc") > 500

    names = {"h5py": h5py}
    exec(next(line for line in printed.splitlines() if "h5py.File" in line).strip(), names)
    assert len(names["f"]) == 303
    names["f"].close()
    Path("p.c").write_text(
        f'#include <hdf5.h>\nint main(void) {{ {printed.partition("C:")[2]} return H5Fopen("out.nc", 0, fapl) < 0; }}'
    )
    run(compile_c("p.c", "p"))


@pytest.mark.parametrize(
    ("megabytes", "chunks"), [(0.1, "auto"), (1.7, "auto"), (30, "auto"), (30, "740000")]
)
@pytest.mark.thorough
def test_pages_stay_within_the_growth_budget(megabytes, chunks):
    with h5py.File("in.h5", "w") as file:
        file["d"] = np.frombuffer(np.random.default_rng(1).bytes(int(megabytes * 1e6)), "u1")
    paged = report("repack", "--cloud", "--chunks", chunks, "in.h5", "paged.h5")
    same_chunks = str(paged["datasets"][0]["chunks"][0])
    unpaged = report("repack", "--chunks", same_chunks, "in.h5", "unpaged.h5")["output_bytes"]
    assert Path("paged.h5").stat().st_size <= unpaged + max(unpaged / 10, 2**20)
    assert paged["page_size"] >= min(unpaged / 8, 2**16)
    if chunks == "auto" and megabytes > 1:
        assert 2**20 <= int(same_chunks) <= 2**22
    with h5py.File("paged.h5", **paged["reader"]["h5py"]) as file:
        assert_bits(file["d"][...], load("in.h5"))
