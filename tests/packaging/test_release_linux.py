"""The release's wheel and plugin archive for Linux on x86-64. Needs root, for a bare system."""

import itertools
import json
import os
import re
import shutil
import zipfile
from functools import partial
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

import samples
from artefacts import CROSS_LIBRARIES, FILTERS, artefact, licensed, stack
from commands import GOLDEN, ROOT, run
from conftest import BUILD
from support import PREDICT, field, filters

pytestmark = pytest.mark.release

STACKS = Path(os.environ["H5PRESS_STACKS"])
WHEEL = "h5press-*-py3-none-manylinux*_x86_64.whl"
PIP = ("-m", "pip", "install", "-q", "--no-index", "--no-compile")
CODEC_LIBRARIES = CROSS_LIBRARIES | {"isa-l", "liblzf", "snappy"}
COMMAND_LIBRARIES = {"hdf5", "jansson", "libaec", "netcdf", "popt"}
SLOWEST = 1.05
ROUND_TRIP = """
import numpy as np
x = np.sin(np.arange(10**5, dtype="f4") / 99)
with h5py.File("t.h5", "w") as file:
    file.create_dataset("t", data=x, **h5press.Predict(digits=2))
    file.create_dataset("b", data=x, **h5press.Blosc("snappy"))
    file.create_dataset("g", data=x, compression="gzip", shuffle=True)
h5press.accelerate()
for name, values in (("t", np.rint(x * 128) / 128), ("b", x), ("g", x)):
    with h5py.File("t.h5") as file:
        assert (file[name][:] == values).all() and (h5press.read(file[name]) == values).all()
        assert file[name].id.get_storage_size() < x.nbytes
    with netCDF4.Dataset("t.h5") as file:
        assert (file[name][:] == values).all()
print(*{line.split()[-1] for line in open("/proc/self/maps") if "/libhdf5-" in line})
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, installed alone into a folder."""
    folder = tmp_path_factory.mktemp("site")
    run(STACKS / "hdf5-2.2/bin/python", *PIP, "--no-deps", "--target", folder, artefact(WHEEL))
    return folder


def install_bundling_wheel(name, tools, folder):
    """conda's build of a package, as a wheel with a libhdf5 of its own like those on PyPI."""
    (packages,) = (STACKS / "hdf5-1.14/lib").glob("python3.??/site-packages")
    (info,) = packages.glob(f"{name.lower()}-*.dist-info")
    for part in (packages / name, info):
        shutil.copytree(
            part, folder / "tree" / part.name, ignore=shutil.ignore_patterns("__pycache__", "tests")
        )
    # auditwheel names a library by its checksum, and two of one name would be loaded as one.
    for hdf5 in (STACKS / "hdf5-1.14/lib").glob("libhdf5*.so.???"):
        (folder / hdf5.name).write_bytes(hdf5.read_bytes() + name.encode())
    for module in folder.glob("tree/*/*.so"):
        run(tools / "patchelf", "--remove-rpath", module)
    run(tools / "wheel", "pack", "-d", folder, folder / "tree")
    repair = (
        tools / "auditwheel",
        "repair",
        "-z",
        "0",
        "-w",
        folder / "out",
        *folder.glob("*.whl"),
    )
    run(*repair, LD_LIBRARY_PATH=f"{folder}:{STACKS}/hdf5-1.14/lib", PATH=str(tools))
    run(tools / "python", *PIP, "--no-deps", *folder.glob("out/*.whl"))


@pytest.fixture(scope="module")
def bare_system(tmp_path_factory):
    """A root folder with glibc 2.17, bash, Python and wheels of h5py and netCDF4. It is kept."""
    python = (STACKS / "hdf5-1.14/bin/python").resolve().name.replace("python", "python=")
    packages = "sysroot_linux-64=2.17 bash pip numpy cftime certifi auditwheel patchelf wheel"
    usr = stack("bare/usr", python, *packages.split(), CONDA_OVERRIDE_GLIBC="2.17")
    assert not [*usr.glob("lib/*hdf5*"), *usr.glob("bin/*cc")]
    root = usr.parent
    for name in ("dev", "proc", "tmp"):
        (root / name).mkdir(exist_ok=True)
    run("ln", "-sfn", "usr/x86_64-conda-linux-gnu/sysroot/lib64", root / "lib64")
    for name in ("h5py", "netCDF4"):
        if not any(usr.glob(f"lib/python*/site-packages/{name}")):
            install_bundling_wheel(name, usr / "bin", tmp_path_factory.mktemp(name))
    return root


@pytest.fixture(scope="module")
def bare_root(bare_system):
    """That system, with the wheel installed by its own pip."""
    wheel = artefact(WHEEL)
    inside(
        bare_system,
        wheel.parent,
        "/usr/bin/python",
        *PIP,
        "--force-reinstall",
        "--no-deps",
        wheel.name,
    )
    return bare_system


def inside(root, folder, *command):
    """Runs a command in the root folder's system, which sees `folder` as /tmp."""
    enter = """mount --rbind /dev "$0/dev"; mount --rbind /proc "$0/proc"; mount --bind "$1" "$0/tmp"
        shift; exec env -i PATH=/usr/bin /usr/bin/unshare --root="$0" --wd=/tmp "$@" """
    return run("unshare", "--mount", "sh", "-ec", enter, root, folder, *command)


@pytest.fixture
def bare(bare_root, tmp_path):
    return partial(inside, bare_root, tmp_path)


def check_binaries(folder):
    """Each needs only glibc 2.17 and what is in the folder, and searches only from its own place."""
    binaries = [p for p in folder.rglob("*") if p.is_file() and p.read_bytes()[:4] == b"\x7fELF"]
    assert len(binaries) > len(FILTERS)
    for binary in binaries:
        said = run("readelf", "--dynamic", "--version-info", binary)
        for paths in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", said):
            assert all(path.startswith("$ORIGIN") for path in paths.split(":")), binary
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", said))) <= 17, binary
        if binary.name.startswith("libh5press"):
            exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", binary)
            assert not re.findall(
                r"^(?:ZSTD|LZ4|BZ2|_Z|__cxa|blosc|snappy|libdeflate|inflate).*", exported, re.M
            )
        needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", said)) - {path.name for path in binaries}
        assert all(re.match(r"lib(c|m|dl|rt|pthread)\.so|ld-linux", name) for name in needed), (
            binary
        )


def test_what_the_wheel_holds(site):
    assert artefact(WHEEL).stat().st_size <= 10**7
    assert "manylinux_2_17_x86_64" in artefact(WHEEL).name
    assert {p.stem.removeprefix("libh5press_") for p in site.glob("h5press/plugins/*")} == FILTERS
    check_binaries(site)
    assert licensed(*site.glob("*.dist-info/licenses")) == CODEC_LIBRARIES | COMMAND_LIBRARIES
    shared = {re.match(r"lib[a-z0-9]+", name)[0] for name in os.listdir(site / "h5press.libs")}
    assert shared == {"libhdf5", "libisal"}  # another would need its licence
    assert zipfile.ZipFile(artefact(WHEEL)).testzip() is None


def test_the_readme_on_a_bare_system(bare, bare_root):
    assert (
        bare("python", "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))")
        == "glibc 2.17\n"
    )
    samples.write_netcdf("in.nc")
    examples = dict(
        re.findall(r"^```(sh|python)\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
    )
    bare("python", "-c", examples["python"])
    assert list(filters("data.h5", "t")) == [PREDICT]

    # ncdump would bring an HDF5, so it runs outside, with the plugins that the example names.
    script = examples["sh"].replace(
        "ncdump", """bash -c 'echo "$HDF5_PLUGIN_PATH" "$@"' - ncdump"""
    )
    bare("bash", "-euc", script)
    *plugins, program, option, variable, file = Path("values.txt").read_text().split()
    path = ":".join(f"{bare_root}{folder}" for folder in plugins)
    run(program, option, variable, file, code=1)
    dump = run(program, option, variable, file, HDF5_PLUGIN_PATH=path)
    first = float(dump.partition(" temperature =")[2].split(",")[0])
    assert first == pytest.approx(netCDF4.Dataset("in.nc")["temperature"][0, 0, 0], abs=0.01)


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"])
def test_netcdf_3_on_a_bare_system(bare, form):
    with netCDF4.Dataset("in.nc", "w", format=form) as file:
        file.createDimension("time", None)
        file.createDimension("x", 64)
        file.createVariable("t", "f4", ("time", "x"))[:] = field()
    assert ", verified" in bare("h5press", "repack", "in.nc", "out.nc")
    assert (h5py.File("out.nc")["t"][:] == field()).all()
    assert ", verified" in bare("h5press", "repack", "--codec", "predict", "in.nc", "predict.nc")


def test_szip_on_a_bare_system(bare):
    values = field((400, 640), "i4")
    with h5py.File("in.h5", "w") as file:
        assert (
            file.create_dataset("t", data=values, compression="szip").id.get_storage_size()
            < values.nbytes / 2
        )
    assert ", verified" in bare("h5press", "repack", "--codec", "predict", "in.h5", "out.h5")
    assert list(filters("out.h5", "t")) == [PREDICT]
    bare("python", "-c", "import h5press, h5py; h5py.File('out.h5')['t'][:].tofile('values')")
    assert (np.fromfile("values", "i4") == values.ravel()).all()


@pytest.mark.parametrize(
    "order", list(itertools.permutations(["h5press", "h5py", "netCDF4"])), ids="-".join
)
def test_beside_wheels_with_their_own_hdf5(bare, order):
    loaded = bare(
        "python", "-W", "error:h5press", "-c", f"import {', '.join(order)}{ROUND_TRIP}"
    ).split()
    assert {Path(path).parent.name.lower() for path in loaded} == {"h5py.libs", "netcdf4.libs"}


@pytest.mark.parametrize("order", ["h5press, hdf5plugin", "hdf5plugin, h5press"])
def test_beside_hdf5plugin(site, order):
    python = STACKS / "hdf5-2.2/bin/python"
    theirs = f"""
assert h5press.__file__.startswith("{site}")
with h5py.File("theirs.h5", "w") as file:
    for kind in (hdf5plugin.Blosc, hdf5plugin.Bitshuffle, hdf5plugin.Zstd, hdf5plugin.LZ4, hdf5plugin.Blosc2):
        file.create_dataset(kind.__name__, data=x, **kind())
with h5py.File("theirs.h5") as file:
    assert all((d[:] == x).all() and (h5press.read(d) == x).all() for d in file.values())
"""
    run(python, "-c", f"import {order}, h5py, netCDF4{ROUND_TRIP}{theirs}", PYTHONPATH=str(site))


@pytest.mark.parametrize("threads", ["1", "2"])
def test_run_serves_a_stock_program(site, threads):
    dump = ("/usr/bin/h5dump", "-d", "predict-digits/stored", GOLDEN)
    assert "(0,0): " in run(site / "h5press/bin/h5press", "run", "--threads", threads, "--", *dump)


def test_doctor_objects_to_a_path_that_only_an_older_hdf5_gives_up_on(site):
    doctor, plugins = (site / "h5press/bin/h5press", "doctor", GOLDEN), site / "h5press/plugins"
    run(*doctor, HDF5_PLUGIN_PATH=str(plugins))
    path = f"{Path('absent').resolve()}:{plugins}"
    run("/usr/bin/h5dump", "-d", "predict-digits/stored", GOLDEN, code=1, HDF5_PLUGIN_PATH=path)
    assert "remove it from HDF5_PLUGIN_PATH" in run(*doctor, code=1, HDF5_PLUGIN_PATH=path)


def test_the_codecs_are_as_fast_as_the_native_build(site):
    script = Path(__file__).with_name("compare_speed.py")
    best = {}
    for _ in range(3):  # where a process's memory happens to lie is worth a few percent
        ratios = json.loads(
            run("/usr/bin/python3", script, BUILD / "python/h5press", site / "h5press")
        )
        best = {case: min(ratio, best.get(case, ratio)) for case, ratio in ratios.items()}
        if max(best.values()) <= SLOWEST:
            break
    print(best)
    assert {case: ratio for case, ratio in best.items() if ratio > SLOWEST} == {}


def test_the_plugin_archive_with_stock_programs():
    shutil.unpack_archive(artefact("h5press-plugins-*-linux-x86_64.tar.gz"), "archive")
    (folder,) = Path("archive").resolve().iterdir()
    check_binaries(folder)
    assert licensed(folder / "licenses") == CODEC_LIBRARIES
    assert {p.stem.removeprefix("libh5press_") for p in folder.glob("plugins/*.so")} == FILTERS
    samples.write_netcdf("in.nc")
    for codec in (
        "predict",
        "deflate:1",
        "zstd",
        "blosc-lz4",
        "bitshuffle-lz4",
        "lz4",
        "lzf",
        "bzip2",
    ):
        Path("out.nc").unlink(missing_ok=True)
        run(BUILD / "bin/h5press", "repack", "--codec", codec, "in.nc", "out.nc")
        for dump, data in (
            (("/usr/bin/ncdump", "-v", "temperature"), "data:"),
            (("/usr/bin/h5dump", "-d", "temperature"), "DATA {"),
        ):
            said = run(*dump, "out.nc", HDF5_PLUGIN_PATH=str(folder / "plugins"))
            assert said.split(data)[1] == run(*dump, "in.nc").split(data)[1]
            if codec == "predict":
                run(*dump, "out.nc", code=1)
