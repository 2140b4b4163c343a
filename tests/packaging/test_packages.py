"""Builds each package, installs it outside the checkout, and runs the main job. For CI: it installs
and removes a .deb, and needs the conda environments in H5PRESS_STACKS."""

import os
import signal
from pathlib import Path

from commands import GOLDEN, ROOT, run

STACKS = Path(os.environ["H5PRESS_STACKS"])
PYTHONS = ["/usr/bin/python3", STACKS / "hdf5-1.14/bin/python", STACKS / "hdf5-2.2/bin/python"]
MAIN_JOB = """
import h5press, h5py, netCDF4, numpy as np, pathlib
assert pathlib.Path("site").resolve() in pathlib.Path(h5press.__file__).parents
assert pathlib.Path(h5press.__file__).with_name("py.typed").exists()
assert len(list(pathlib.Path(h5press.PLUGIN_PATH).glob("lib*.so"))) == 11
x = np.sin(np.arange(10**5, dtype="f4") / 99)
with h5py.File("t.h5", "w") as file:
    file.create_dataset("t", data=x, **h5press.Predict(digits=2))
h5press.accelerate()
assert (h5press.read(h5py.File("t.h5")["t"]) == np.rint(x * 128) / 128).all()
assert (netCDF4.Dataset("t.h5")["t"][:] == np.rint(x * 128) / 128).all()
assert pathlib.Path("t.h5").stat().st_size < x.nbytes / 5
"""
WRITE_ZARR = """
import h5press.numcodecs, h5press.zarr, numpy as np, zarr
x = np.arange(1000.0) + 0.1
zarr.create_array("2.zarr", data=x, zarr_format=2, compressors=h5press.numcodecs.Predict(digits=0))
zarr.create_array("3.zarr", data=x, serializer=h5press.zarr.Predict(digits=0), compressors=None)
"""
READ_ZARR = """
import sys
sys.modules["h5py"] = None
import zarr
assert all(list(zarr.open(path)[:]) == list(range(1000)) for path in ("2.zarr", "3.zarr"))
assert "libhdf5" not in open("/proc/self/maps").read()
"""


def pip_install(what):
    run(
        PYTHONS[2],
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        "site",
        what,
    )


def check_the_command_and_the_entry_points():
    site = {"PYTHONPATH": "site"}
    command = "site/bin/h5press"
    said = run(PYTHONS[2], "-m", "h5press", "repack", "--codec", "predict", GOLDEN, "o.h5", **site)
    assert ", verified" in said
    run(command, "verify", GOLDEN, "absent.h5", code=1, **site)

    dump = "/usr/bin/h5dump -d predict-digits/stored o.h5; cat /proc/$$/maps /proc/$$/status"
    for threads, preload in (("1", "libh5press_preload.so"), ("2", "libh5press_threads.so")):
        said = run(command, "run", "--threads", threads, "--", "sh", "-ec", dump, **site)
        assert "(0,0): " in said
        assert f"site/h5press/lib/{preload}" in said
        ignored_signals = int(said.partition("SigIgn:")[2].split()[0], 16)
        assert not ignored_signals & 1 << (signal.SIGPIPE - 1)

    run(PYTHONS[2], "-c", WRITE_ZARR, **site)
    run(PYTHONS[2], "-c", READ_ZARR, **site)


def test_one_wheel_serves_every_hdf5():
    run(PYTHONS[2], "-m", "build", "--no-isolation", "--outdir", ".", ROOT)  # through the sdist
    pip_install(*Path().glob("h5press-*-py3-none-*.whl"))
    for python in PYTHONS:
        run(python, "-c", MAIN_JOB, PYTHONPATH="site")
    check_the_command_and_the_entry_points()
    assert {path.name.partition("-")[0] for path in Path("site").iterdir()} == {"bin", "h5press"}


def test_pip_install_from_git():
    pip_install(f"git+{ROOT.as_uri()}")
    run(PYTHONS[2], "-c", MAIN_JOB, PYTHONPATH="site")
    check_the_command_and_the_entry_points()


def check_the_deb(deb):
    dump = ("/usr/bin/h5dump", "-d", "predict-digits/stored", GOLDEN)
    run(*dump, code=1)
    run("dpkg", "-i", deb)
    try:
        assert "(0,0): " in run(*dump)
        assert "(0,0): " in run("/usr/bin/h5press", "run", "--", *dump)
        run("/usr/bin/h5press", "doctor", GOLDEN)
        # From the package itself: slim images do not install manual pages.
        run("dpkg-deb", "-x", deb, "tree")
        assert "repack IN OUT" in run("man", "-l", "tree/usr/share/man/man1/h5press.1.gz")
        complete = 'COMP_WORDS=(h5press repack --clo); COMP_CWORD=2; _h5press h5press; echo "${COMPREPLY[@]}"'
        assert (
            run("bash", "-c", f". /usr/share/bash-completion/completions/h5press; {complete}")
            == "--cloud\n"
        )
    finally:
        run("dpkg", "-r", "h5press")
    run(*dump, code=1)


def test_the_deb():
    run(ROOT / "packaging/deb/build.sh", ".")
    check_the_deb(*Path().glob("h5press_*.deb"))
