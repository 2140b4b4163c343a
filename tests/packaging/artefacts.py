"""Finds and unpacks what packaging/release.sh built, and installs what the tests of it need."""

import os
import shutil
from pathlib import Path

from commands import ROOT, run

DIST = Path(os.environ.get("H5PRESS_DIST", ROOT / "dist")).resolve()
FILTERS = {folder.name for folder in (ROOT / "filters").iterdir() if folder.is_dir()} - {"builtin"}
CROSS_FILTERS = FILTERS - {"lzf"}
CROSS_LIBRARIES = {"bzip2", "c-blosc", "libdeflate", "libzstd", "lz4", "zlib"}


def artefact(pattern):
    found = list(DIST.glob(pattern))
    assert len(found) == 1, f"{DIST} should hold one {pattern}, and has {found}"
    return found[0]


def stack(name, *packages, **variables):
    script = '. "$0"; stack "$@" >&2; echo -n "$stacks/$1"'
    return Path(
        run("bash", "-ec", script, ROOT / "packaging/stacks.sh", name, *packages, **variables)
    )


def need(*packages):
    run("bash", "-ec", '. "$0"; need "$@"', ROOT / "packaging/apt.sh", *packages)


def licensed(folder):
    """The libraries whose licences are in the folder, beside h5press's own."""
    assert (folder / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    return {
        file.parent.name.removesuffix("-trixie")
        for file in folder.glob("*/*")
        if file.stat().st_size > 500
    }


def cross_archive(platform):
    """Unpacks a plugin archive, checks that it is whole, and returns its folder."""
    shutil.unpack_archive(artefact(f"h5press-plugins-*-{platform}.*"), "archive")
    (folder,) = Path("archive").resolve().iterdir()
    plugins = {file.stem.removeprefix("libh5press_") for file in (folder / "plugins").iterdir()}
    assert plugins == CROSS_FILTERS
    assert "HDF5_PLUGIN_PATH" in (folder / "README.txt").read_text()
    assert licensed(folder / "licenses") >= CROSS_LIBRARIES
    return folder


def check_cross_wheel(python):
    """`python` runs the Python of another system, for which the wheel is installed in site/."""
    chunks = ROOT / "tests/golden/chunks"
    said = python(Path(__file__).with_name("check_cross_wheel.py"), chunks)
    assert said.split() == [str(len(list(chunks.glob("*.predict")))), "chunks"]
    # The message goes to standard error, and is the exception's argument.
    main = "import h5press.__main__ as m\ntry: m.main()\nexcept SystemExit as e: print(e.code)"
    assert python("-c", main).startswith("h5press: this build has the filters but not the command")
    python("-m", "h5press", "--help", code=1)
    assert licensed(*Path("site").glob("h5press-*.dist-info/licenses")) >= CROSS_LIBRARIES
