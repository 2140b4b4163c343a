"""What repack says of formats and plugins, which formats it keeps, and failures as JSON."""

import json
import os
from pathlib import Path

import h5py
import netCDF4
import pytest

from archive import contents, repack, statuses, write
from conftest import BUILD
from support import field, report, run

NEED_NETCDF3 = [
    {"Conventions": "AMBER"},
    {"Conventions": "AMBERRESTART"},
    {"Conventions": "CF-1.0,AMBER"},
    {"ms_template_revision": "1.0.1"},
    {"aia_template_revision": "1.0"},
    {"varid": "MINC standard variable"},
]


def write_netcdf(path, kind="NETCDF3_64BIT_OFFSET", varid="", **attributes):
    Path(path).parent.mkdir(exist_ok=True)
    with netCDF4.Dataset(path, "w", format=kind) as file:
        file.setncatts(attributes)
        file.createDimension("x", 30000)
        file.createVariable("image", "f4", "x")[:] = field((30000,))
        file["image"].varid = varid


@pytest.mark.parametrize("marks", NEED_NETCDF3, ids=str)
def test_a_file_whose_readers_need_netcdf3_is_converted_only_on_request(marks):
    write_netcdf("in.nc", **marks)
    assert "--convert" in run("h5press", "repack", "in.nc", "out.nc", code=1).stderr
    assert os.listdir() == ["in.nc"]
    run("h5press", "repack", "--convert", "in.nc", "out.nc")
    assert h5py.is_hdf5("out.nc")


def test_a_folder_gets_a_copy_of_such_a_file():
    write_netcdf("in/md.nc", Conventions="AMBER")
    write_netcdf("in/md4.nc", "NETCDF4", Conventions="AMBER")
    write_netcdf("in/other.nc", Conventions="CHAMBER")
    Path("in/md.nc").chmod(0o600)
    assert "1 to be copied" in run("h5press", "repack", "--dry-run", "in", "out").stdout
    assert repack("--digits", 1) == {
        "md.nc": "copied",
        "md4.nc": "repacked",
        "other.nc": "repacked",
    }
    assert contents("out")["md.nc"] == contents("in")["md.nc"]
    assert Path("out/md.nc").stat().st_mode & 0o777 == 0o600
    assert set(repack("--digits", 1).values()) == {"up_to_date"}
    assert set(statuses("verify", "in", "out").values()) == {"same"}
    assert repack("--digits", 1, "--convert")["md.nc"] == "repacked"
    assert h5py.is_hdf5("out/md.nc")


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_every_summary_says_when_the_format_changes(options):
    write_netcdf("in/a.nc")
    with h5py.File("in/b.h5", "w") as file:
        file["d"] = field()

    def said(*words):
        return run("h5press", "repack", "--force", *options, *words).stdout

    assert "format changes from netCDF-3 to netCDF-4" in said("in/a.nc", "o")
    assert "1 file(s) of this run changes from netCDF-3 to netCDF-4" in said("in", "out")
    assert "format changes from HDF5 1.8 to HDF5 1.10" in said("--cloud", "in/b.h5", "o")
    assert "format" not in said("in/b.h5", "o")
    files = report("repack", *options, "in", "out2")["files"]
    assert {file["path"]: file["report"]["format_change"] for file in files} == {
        "a.nc": {"from": "netCDF-3", "to": "netCDF-4"},
        "b.h5": None,
    }


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        *(
            (f"{name} none.h5", 1, "none.h5")
            for name in ("inspect", "compare", "suggest", "doctor")
        ),
        ("repack none.h5 new.h5", 1, "No such file"),
        ("repack in/a.h5 b.h5", 1, "--force"),
        ("repack in b.h5", 1, "must be one too"),
        ("repack --digits x=1 in out", 1, "fits no file"),
        ("verify b.h5 none.h5", 1, "No such file"),
        ("verify in none", 1, "must be one too"),
        ("repack --codec what b.h5 new.h5", 2, "--codec"),
        ("inspect --what", 2, "--what"),
        ("advise", 2, "--shape"),
        ('inspect \udcff"\x1b', 1, '\\xff"\x1b'),
    ],
    ids=ascii,
)
def test_a_failure_is_json_too(line, code, cause):
    write("in/a.h5")
    write("b.h5")
    assert cause in report(*line.split(), code=code)["error"]
    assert run("h5press", *line.split(), code=code).stdout == ""


def test_json_may_be_asked_for_in_a_file_of_options():
    Path("options").write_text("--json")
    said = run("h5press", "repack", "--options", "options", "none.h5", "o", code=1).stdout
    assert "none.h5" in json.loads(said)["error"]
    assert run("h5press", "run", "./none", "--json", code=1).stdout == ""


@pytest.mark.parametrize(("codec", "is_own"), [("zstd", False), ("predict", True)])
def test_only_our_own_filters_need_our_plugin_path(codec, is_own):
    write("in/a.h5")
    for words in (f"{codec} in out", f"{codec} in/a.h5 b.h5", "keep b.h5 c.h5"):
        said = run("h5press", "repack", "--codec", *words.split()).stdout
        assert "Readers need the plugins" in said
        assert ("HDF5_PLUGIN_PATH" in said) == is_own


def test_plugins_in_the_default_folder_need_no_path(monkeypatch):
    """As conda and Debian install them. The mount is seen only by this test."""
    monkeypatch.delenv("HDF5_PLUGIN_PATH")
    default = Path(report("doctor", code=None)["folders"][0]["path"])
    if run("unshare", "-m", "mount", "-t", "tmpfs", "none", default.parent, code=None).returncode:
        pytest.skip("cannot mount over HDF5's default folder")
    write("a.h5")
    script = """mount -t tmpfs none "$0" && ln -s "$1" "$2" &&
        h5press repack --codec predict a.h5 b.h5 && h5press doctor b.h5 >/dev/null"""
    said = run(
        "unshare", "-m", "sh", "-c", script, default.parent, BUILD / "plugins", default
    ).stdout
    assert "find them by themselves" in said
    assert "HDF5_PLUGIN_PATH" not in said
