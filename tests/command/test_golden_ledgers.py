"""What a release has finished in a folder, a later one need not do again, wherever it lies now."""

from pathlib import Path

import h5py
import pytest

from archive import contents, repack, statuses
from support import ROOT, assert_bits, load, run

FILES = ("1990/jan.nc", "data.h5", "master.h5")
GOLDEN = sorted(ROOT.glob("tests/golden/ledgers/*.tar.gz"))


@pytest.fixture(params=GOLDEN, ids=lambda path: path.name)
def options(request):
    run("tar", "--no-same-owner", "-xf", request.param)
    return Path("options").read_text().split()


def test_outputs_are_up_to_date_until_the_options_change(options):
    before = contents("out")
    assert repack(*options) == dict.fromkeys([*FILES, "latest.nc"], "up_to_date")
    assert contents("out") == before
    run("h5press", "verify", "in", "out")
    assert_bits(load("out/data.h5", "angles"), load("in/data.h5", "angles"))
    assert repack()["data.h5"] == "repacked"


def test_an_edited_output_is_not_taken_for_ours(options):
    with h5py.File("out/data.h5", "r+") as file:
        file["angles"][0, 0] = 1
    assert repack(*options, code=1)["data.h5"] == "failed"


def test_a_folder_that_was_repacked_in_place_is_up_to_date(options):
    found = statuses("repack", "--in-place", "--force", *options, "in-place")
    assert [found[name] for name in FILES] == ["up_to_date"] * len(FILES)
    run("h5press", "verify", "in", "in-place")
