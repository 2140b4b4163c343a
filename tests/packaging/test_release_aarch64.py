"""The wheel and the plugin archive for 64-bit Arm, with h5py and glibc 2.17 under qemu."""

import re
import shutil
from pathlib import Path

import pytest

from artefacts import artefact, check_cross_wheel, cross_archive, need, stack
from commands import ROOT, run

pytestmark = pytest.mark.release

WHEEL = "h5press-*-py3-none-manylinux_2_17_aarch64.whl"
READ_GOLDEN = f"""
import glob, h5py
for path in glob.glob("{ROOT}/tests/golden/*.h5"):
    for name, group in h5py.File(path).items():
        assert group["stored"][...].tobytes() == group["expected"][...].tobytes(), name
        print(name)
"""
WRITE = """
import h5press, h5py, numpy as np, os
assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.17"
x = np.sin(np.arange(10**5, dtype="f4") / 99)
h5press.accelerate()
with h5py.File("t.h5", "w") as file:
    file.create_dataset("t", data=x, chunks=(10**4,), **h5press.Predict(digits=2))
assert (h5press.read(h5py.File("t.h5")["t"], threads=2) == np.rint(x * 128) / 128).all()
assert os.path.getsize("t.h5") < x.nbytes / 5
"""


@pytest.fixture(scope="module")
def python():
    need("qemu-user")
    packages = ("--platform=linux-aarch64", "--no-pyc", "h5py", "sysroot_linux-aarch64=2.17")
    prefix = stack("aarch64-python", *packages, CONDA_OVERRIDE_GLIBC="2.17")
    sysroot = prefix / "aarch64-conda-linux-gnu/sysroot"
    qemu = ("qemu-aarch64", "-L", sysroot, "-E", f"LD_LIBRARY_PATH={sysroot}/lib64")
    return lambda *words, **more: run(
        *qemu, prefix / "bin/python", *words, PYTHONPATH="site", **more
    )


def check_binaries(folder):
    said = run("readelf", "--dynamic", "--version-info", *folder.rglob("*.so"))
    assert not re.search(r"\(R(UN)?PATH\)", said)
    assert set(re.findall(r"Name: (\S+)", said)) == {"GLIBC_2.17"}


def test_the_wheel(python):
    shutil.unpack_archive(artefact(WHEEL), "site", "zip")
    check_binaries(Path("site"))
    check_cross_wheel(python)
    assert "predict-digits" in python("-c", f"import h5press\n{READ_GOLDEN}{WRITE}")


def test_the_wheel_meets_its_tag():
    said = run(stack("auditwheel", "auditwheel") / "bin/auditwheel", "show", artefact(WHEEL))
    assert 'following platform tag: "manylinux_2_17_aarch64"' in " ".join(said.split())


def test_the_archive(python):
    folder = cross_archive("linux-aarch64")
    check_binaries(folder)
    python("-c", READ_GOLDEN, code=1)
    assert "predict-digits" in python("-c", READ_GOLDEN, HDF5_PLUGIN_PATH=str(folder / "plugins"))
