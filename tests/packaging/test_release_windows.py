"""The wheel and the plugin archive for Windows, with Windows Python under wine."""

import pytest

from artefacts import CROSS_FILTERS, artefact, check_cross_wheel, cross_archive, need, stack
from commands import run

pytestmark = pytest.mark.release

FILTER_IDS = """
import ctypes, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    plugin = ctypes.CDLL(str(path.absolute()))
    plugin.H5PLget_plugin_info.restype = ctypes.POINTER(ctypes.c_int)
    assert plugin.H5PLget_plugin_type() == 0
    print(plugin.H5PLget_plugin_info()[1])
"""
CHILD_PATH = "import h5press, os; print(os.environ['HDF5_PLUGIN_PATH'])"


@pytest.fixture(scope="module")
def python():
    need("wine", "wine64")
    packages = ("--platform=win-64", "--no-pyc", "python=3.11", "numpy", "pip")
    prefix = stack("windows-python", *packages, CONDA_OVERRIDE_WIN="10")
    wine = {
        "WINEPREFIX": str(prefix.with_name("wine-python")),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "WINEPATH": f"Z:{prefix}/Library/bin",
        # Where micromamba, on Linux, puts the packages that are for any system.
        "PYTHONPATH": f"site;Z:{prefix}/lib/python3.11/site-packages",
    }
    run("wine", "winecfg", "-v", "win10", **wine)
    wine["WINEDLLOVERRIDES"] += ";ucrtbase=n"  # Python's own C runtime, which winecfg lacks
    yield lambda *words, **more: run("wine", prefix / "python.exe", *words, **wine, **more)
    run("wineserver", "--wait", **wine)


def test_the_wheel(python, tmp_path):
    wheel = artefact("h5press-*-py3-none-win_amd64.whl")
    python("-m", "pip", "install", "--no-index", "--no-deps", "--target", "site", wheel)
    check_cross_wheel(python)

    # Children keep HDF5's standard folder. An empty package is enough to pass for netCDF4.
    for folder in ("site/netCDF4", "all/hdf5/lib/plugin"):
        (tmp_path / folder).mkdir(parents=True)
    said = python("-c", f"import os; os.environ['ALLUSERSPROFILE'] = 'all'; {CHILD_PATH}")
    standard, ours = said.strip().split(";")
    assert standard == r"all\hdf5\lib\plugin"
    assert ours.endswith(r"\site\h5press\plugins")


def test_the_archive(python):
    plugins = cross_archive("windows-x86_64") / "plugins"
    ids = set(python("-c", FILTER_IDS, f"Z:{plugins}").split())
    assert len(ids) == len(CROSS_FILTERS)
    assert {"48504", "32015"} <= ids
    headers = run("x86_64-w64-mingw32-objdump", "-p", *plugins.iterdir()).lower().splitlines()
    imports = {line.split()[-1] for line in headers if "dll name:" in line}
    assert imports == {"kernel32.dll", "msvcrt.dll"}
