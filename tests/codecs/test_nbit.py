"""An idle nbit or scaleoffset: the faults of HDF5 before 2.0, and the two cures."""

import h5py
import pytest

from support import (
    BUILD,
    FLETCHER32,
    GZIP,
    NBIT,
    OLD_HDF5,
    PASSTHROUGH,
    ROOT,
    SCALEOFFSET,
    SHUFFLE,
    SZIP,
    python,
)

pytestmark = pytest.mark.thorough

IDLE = {"nbit": NBIT, "scaleoffset": (SCALEOFFSET, 2, 32)}
GZIP1, SZIP_NN = (GZIP, 1), (SZIP, 32, 16)
# What is before it and after it, the data, and the fault.
FAULTS = [
    ([SHUFFLE], [GZIP1], "ramp", "wrong"),
    ([SHUFFLE], [FLETCHER32], "ramp", "wrong"),
    ([FLETCHER32], [GZIP1], "ramp", "error"),
    ([GZIP1], [], "constant", "bloated"),
    ([GZIP1], [], "random", "error"),
    ([SZIP_NN], [], "small", "bloated"),
]
WRITE_AND_READ = """
    import numpy as np, support
    data = {{"ramp": np.arange(1000) * 1001, "constant": np.full(1000, 7), "small": np.arange(1000) % 4,
            "random": np.random.default_rng(1).integers(-2**31, 2**31, 1000)}}["{data}"].astype("i4")
    if {write}:
        support.store(data, *{stages})
    try:
        right = (support.load() == data).all()
        print("wrong" if not right else "bloated" if {small} and support.stored_size() > 1000 else "right")
    except OSError:
        print("error")
"""


def outcome(stages, data, write=True, preload=False):
    """In a process of its own, since the faults read past the ends of buffers."""
    env = {"PYTHONPATH": f"{ROOT}/tests:{ROOT}/tests/helpers"}
    if preload:
        env["LD_PRELOAD"] = str(BUILD / "lib" / "libh5press_preload.so")
    source = WRITE_AND_READ.format(
        stages=stages, data=data, write=write, small=data in ("constant", "small")
    )
    return python(source, env=env).stdout.strip()


@pytest.mark.parametrize("idle", IDLE.values(), ids=IDLE)
@pytest.mark.parametrize(("before", "after", "data", "fault"), FAULTS)
def test_the_fault_and_its_cures(idle, before, after, data, fault):
    if before == [SZIP_NN] and not h5py.h5z.filter_avail(SZIP):
        pytest.skip("this HDF5 has no szip")
    faulty = [*before, idle, *after]
    assert outcome(faulty, data) == (fault if OLD_HDF5 else "right")
    if after:  # such files are intact
        assert outcome(faulty, data, write=False, preload=True) == "right"
    cured = [*before, idle, PASSTHROUGH, *after] if after else [*before, PASSTHROUGH, idle]
    assert outcome(cured, data) == "right"
    assert outcome(faulty, data, preload=True) == "right"
