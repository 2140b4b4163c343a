"""Builds against other kinds of HDF5, and installs what is missing while apt is busy. For CI: it
needs the conda environments in H5PRESS_STACKS. The builds are not optimised, to be quick."""

import fcntl
import os
import subprocess
from pathlib import Path

from commands import GOLDEN, ROOT, run
from conftest import GIVEN_ENVIRONMENT

STACKS = Path(os.environ["H5PRESS_STACKS"])


def build(target, *options):
    quick = ("-DCMAKE_BUILD_TYPE=None", "-DH5PRESS_TESTS=OFF")
    run("cmake", "-S", ROOT, "-B", "build", "-G", "Ninja", *quick, *options)
    run("ninja", "-C", "build", target)


def test_an_installation_with_hdf5_root_and_no_hdf5_pc():
    stack, prefix = STACKS / "hdf5-1.14", Path("prefix").absolute()
    build("install", f"-DHDF5_ROOT={stack}", f"-DCMAKE_INSTALL_PREFIX={prefix}")
    assert "(HDF5 1.14." in run(prefix / "bin/h5press", "--version")

    only_ours = next(prefix.rglob("pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", "h5press", PKG_CONFIG_LIBDIR=str(only_ours))
    paths = f"-Wl,-rpath,{only_ours.parent}:{stack}/lib"
    run("cc", ROOT / "docs/examples/write.c", *flags.split(), paths, "-lm", "-o", "write")
    run("./write")
    assert "predict" in run(prefix / "bin/h5press", "inspect", "example.h5")


def test_the_command_with_a_static_hdf5():
    build("h5press_command", "-DHDF5_USE_STATIC_LIBRARIES=ON")
    assert "libhdf5" not in run("ldd", "build/bin/h5press")
    said = run("build/bin/h5press", "repack", "--codec", "predict", GOLDEN, "out.h5")
    assert ", verified" in said


def test_the_quickstart_waits_for_each_of_the_locks_of_apt():
    """The real apt-get, with folders of its own and no sources, so it has nothing to install."""
    here = Path.cwd()
    for folder in ("state/lists/partial", "cache/archives/partial", "etc/apt.conf.d"):
        Path(folder).mkdir(parents=True)
    Path("state/status").touch()
    Path("etc/sources.list").touch()
    Path("apt.conf").write_text(
        f'Dir::State "{here}/state"; Dir::State::status "{here}/state/status";'
        f'Dir::Cache "{here}/cache"; Dir::Etc "{here}/etc";'
    )
    script = f". {ROOT}/packaging/apt.sh; need h5press-no-such-package"
    with open("state/lists/lock", "w") as lists, open("state/lock-frontend", "w") as frontend:
        for lock in (lists, frontend):
            fcntl.lockf(lock, fcntl.LOCK_EX)
        env = GIVEN_ENVIRONMENT | {"APT_CONFIG": str(here / "apt.conf")}
        process = subprocess.Popen(["bash", "-c", script], env=env, stderr=subprocess.PIPE)
        for lock in (lists, frontend):
            said = process.stderr.readline().decode()
            assert said.startswith("Waiting for another program")
            assert lock.name in said
            fcntl.lockf(lock, fcntl.LOCK_UN)
    assert b"Unable to locate package" in process.communicate()[1]
