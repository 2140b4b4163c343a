"""What programs depend on. tests/golden/interface.txt loses a line only with a step in the changelog."""

import re
import shutil
from pathlib import Path

import h5py
import pytest

from support import (
    BUILD,
    NO_PLUGINS,
    PREDICT,
    QUANTIZE,
    ROOT,
    SHUFFLE,
    field,
    python,
    report,
    run,
    store,
)

pytestmark = pytest.mark.debian


def exports(path):
    return {
        line.split()[-1] for line in run("nm", "-D", "--defined-only", path).stdout.splitlines()
    }


def keys(value, prefix):
    if isinstance(value, dict):
        return {f"{prefix}.{key}" for key in value}.union(
            *(keys(item, f"{prefix}.{key}") for key, item in value.items())
        )
    return (
        set().union(*(keys(item, prefix) for item in value)) if isinstance(value, list) else set()
    )


def c_names():
    header = "".join(path.read_text() for path in (ROOT / "lib").glob("h5press*.h"))
    constants = re.findall(r"(?:#define|   ) (H5PRESS_\w+) (?:= )?(\d+)", header)
    # The rules' symbols are private: they serve the Python package of the same build.
    exported = exports(BUILD / "lib" / "libh5press.so")
    symbols = {name for name in exported if not name.startswith("h5press_rules_")}
    return {f"symbol {name}" for name in symbols} | {f"constant {n} {v}" for n, v in constants}


def python_names():
    """With the names of the parameters. The golden Zarr stores pin the codecs' own."""
    return set(
        python("""
            import inspect, h5press
            for name in h5press.__all__:
                print("python", name)
                item = getattr(h5press, name)
                for parameter in inspect.signature(item).parameters if callable(item) else ():
                    print("parameter", name, parameter)""").stdout.splitlines()
    )


def flags():
    commands = "advise", "compare", "doctor", "inspect", "repack", "run", "suggest", "verify"
    return {
        (command, flag)
        for command in commands
        for flag in re.findall(
            r"^ +(?:-h, )?(--[a-z0-9-]+)", run("h5press", command, "--help").stdout, re.M
        )
    }


def json_keys():
    store(field((400, 64)), SHUFFLE, PREDICT, chunks=(9, 64))
    store(field((400, 64)), (QUANTIZE, 1), path="other.h5")
    with h5py.File("other.h5", "r+") as file:
        file["extra"] = 1
    with h5py.File("master.h5", "w") as file:
        file["d"] = h5py.ExternalLink("t.h5", "d")
    Path("in").mkdir()
    shutil.copy("t.h5", "in")
    calls = [
        "advise --shape 0x9 --append-axis 0 --sync-every 1 --compressed --cloud",
        "compare t.h5",
        "doctor t.h5",
        "inspect t.h5",
        "inspect master.h5",
        "inspect in",
        "suggest in",
        "repack --cloud t.h5 out.h5",
        "repack in out",
        "repack --in-place --codec none out.h5",
        "repack --in-place in",
        "suggest t.h5",
        "verify t.h5 other.h5",
        "verify in out",
    ]
    found = set()
    for words in map(str.split, calls):
        found |= keys(report(*words, code=None), words[0])
    # A folder's report holds that of each file, whose keys are pinned already.
    return {f"json {key}" for key in found if ".files.report." not in key}


def interface():
    flag_lines = {f"flag {command} {flag}" for command, flag in flags()}
    return c_names() | python_names() | flag_lines | json_keys()


def test_symbols_flags_and_json_keys_are_pinned():
    assert interface() == set(
        (ROOT / "tests" / "golden" / "interface.txt").read_text().splitlines()
    )


def test_the_plugins_and_the_preload_export_only_their_entry_points_and_link_no_hdf5():
    plugins = sorted((BUILD / "plugins").iterdir())
    assert {path.stem.removeprefix("libh5press_") for path in plugins} == {
        path.name for path in (ROOT / "filters").iterdir() if path.is_dir()
    } - {"builtin"}
    for path in plugins:
        assert exports(path) == {"H5PLget_plugin_type", "H5PLget_plugin_info"}
    assert exports(BUILD / "lib" / "libh5press_preload.so") == {"H5Z_register"}
    assert "libhdf5" not in run("ldd", *plugins, *(BUILD / "lib").glob("*.so")).stdout


def test_every_flag_is_in_the_manuals():
    names = {flag for _, flag in flags()}
    for pattern in ("tools/h5press.1", "docs/*.md"):
        manual = "".join(page.read_text() for page in ROOT.glob(pattern)).replace("\\-", "-")
        assert names <= set(re.findall(r"--[a-z0-9-]+", manual))


def test_one_version():
    version = run("h5press", "--version").stdout.split()[1]
    assert f'\nversion = "{version}"\n' in (ROOT / "pyproject.toml").read_text()
    assert f"  version: {version}\n" in (ROOT / "packaging/conda/recipe.yaml").read_text()


@pytest.fixture
def moved_prefix():
    run("cmake", "--install", BUILD, "--prefix", Path("first").absolute())
    shutil.copy(ROOT / "docs" / "examples" / "write.c", ".")
    return Path("first").rename("moved").absolute()


def test_the_cmake_package_and_the_command_are_relocatable(moved_prefix):
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(example C)
        find_package(h5press 1 REQUIRED)
        add_executable(write write.c)
        target_link_libraries(write h5press::h5press m)""")
    run("cmake", "-B", "b", f"-DCMAKE_PREFIX_PATH={moved_prefix}")
    run("cmake", "--build", "b")
    run("b/write", env=NO_PLUGINS)
    dump = run(
        moved_prefix / "bin" / "h5press",
        "run",
        "h5dump",
        "-d",
        "t",
        "-c",
        "1,1",
        "example.h5",
        env=NO_PLUGINS,
    )
    assert "(0,0): 280" in dump.stdout


def test_pkg_config(moved_prefix):
    env = {"PKG_CONFIG_PATH": str(next(moved_prefix.rglob("pkgconfig")))}
    run(
        "cc",
        "write.c",
        "-o",
        "write",
        *run("pkg-config", "--cflags", "--libs", "h5press", env=env).stdout.split(),
        "-lm",
    )
    folders = {
        name: run("pkg-config", f"--variable={name}", "h5press", env=env).stdout.strip()
        for name in ("libdir", "plugindir")
    }
    run("./write", env={"LD_LIBRARY_PATH": folders["libdir"]})
    assert {path.name for path in Path(folders["plugindir"]).iterdir()} == {
        path.name for path in (BUILD / "plugins").iterdir()
    }
