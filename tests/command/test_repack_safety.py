"""h5press repack under kills, full disks and size."""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import GZIP, SHUFFLE, assert_bits, field, load, run, store

pytestmark = pytest.mark.thorough

OLD = b"an earlier output"


@pytest.fixture
def original():
    store(field((600, 2000)), path="in.h5", chunks=(50, 2000))
    Path("out.h5").write_bytes(OLD)
    return Path("in.h5").read_bytes()


def assert_untouched(original):
    assert sorted(os.listdir()) == ["in.h5", "out.h5"]
    assert (Path("in.h5").read_bytes(), Path("out.h5").read_bytes()) == (original, OLD)


def test_nothing_is_replaced_unasked(original):
    assert "use --force" in run("h5press", "repack", "in.h5", "out.h5", code=1).stderr
    assert (
        "the input itself" in run("h5press", "repack", "--force", "in.h5", "./in.h5", code=1).stderr
    )
    assert "cannot write in" in run("h5press", "repack", "in.h5", "absent/out.h5", code=1).stderr
    assert_untouched(original)
    Path("out.h5").chmod(0o640)
    run("h5press", "repack", "--force", "in.h5", "out.h5")
    assert Path("out.h5").stat().st_mode & 0o777 == 0o640
    assert_bits(load("out.h5"), load("in.h5"))


@pytest.mark.parametrize(("number", "kills"), [(signal.SIGKILL, 50), (signal.SIGTERM, 10)])
def test_a_kill_at_any_moment_leaves_whole_files(original, number, kills):
    command = ["h5press", "repack", "--force", "--cloud", "in.h5", "out.h5"]
    start = time.monotonic()
    run(*command)
    duration = time.monotonic() - start
    moments, interrupted = random.Random(1), 0
    for _ in range(kills):
        Path("out.h5").write_bytes(OLD)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            time.sleep(moments.uniform(0, duration))
            process.send_signal(number)
        assert Path("in.h5").read_bytes() == original
        if Path("out.h5").read_bytes() == OLD:
            interrupted += 1
        else:
            assert_bits(load("out.h5"), load("in.h5"))
    print(f"{interrupted} of {kills} were interrupted")
    assert interrupted > 0
    assert number == signal.SIGKILL or len(os.listdir()) == 2


SIGNAL_AT_SCRATCH = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
int unlink(const char *path) {
    if (strstr(path, "scratch-"))
        raise(SIGTERM);
    return ((int (*)(const char *))dlsym(RTLD_NEXT, "unlink"))(path);
}
"""


def test_a_signal_while_the_scratch_file_has_a_name():
    Path("hook.c").write_text(SIGNAL_AT_SCRATCH)
    run("cc", "-shared", "-fPIC", "hook.c", "-o", "hook.so", "-ldl")
    store(field((1024, 1024)), path="in.h5", chunks=(4, 1024))
    options = ("--chunks=1024x4", "--memory=200k", "in.h5", "out.h5")
    hooked = {"LD_PRELOAD": str(Path("hook.so").absolute())}
    run("h5press", "repack", *options, env=hooked, code=-signal.SIGTERM)
    assert sorted(os.listdir()) == ["hook.c", "hook.so", "in.h5"]


@pytest.mark.parametrize("room", [0, 600, 3000, 100_000, 3_000_000])
def test_a_write_that_fails(original, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = run("h5press", "repack", "--force", "in.h5", "out.h5", code=1, preexec_fn=limit)
    assert "File too large" in done.stderr
    assert_untouched(original)


@pytest.mark.parametrize("size", ["8k", "1m", "6m"])
def test_a_full_disk(original, size):
    if run("unshare", "-m", "mount", "-t", "tmpfs", "none", ".", code=None).returncode:
        pytest.skip("cannot mount a small file system")
    Path("small").mkdir()
    script = f"""mount -t tmpfs -o size={size} none small && cp out.h5 small/
        h5press repack --force --cloud in.h5 small/out.h5; echo $?; ls -A small; cat small/out.h5"""
    done = run("unshare", "-m", "sh", "-c", script)
    assert done.stdout == f"1\nout.h5\n{OLD.decode()}"
    assert "No space left on device" in done.stderr


def test_a_damaged_input_names_its_chunk(original):
    store(field(), (GZIP, 1), path="in.h5", chunks=(10, 64))
    with h5py.File("in.h5", "r+") as file:
        file["d"].id.write_direct_chunk((30, 0), b"garbage")
    original = Path("in.h5").read_bytes()
    said = run("h5press", "repack", "--force", "in.h5", "out.h5", code=1).stderr
    assert "/d: chunk at [30, 0]: gzip: damaged chunk" in said
    assert_untouched(original)


def capped(*arguments, **more):
    """With 1 GiB of address space and a minute of CPU."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    return run("h5press", *arguments, preexec_fn=limit, **more)


def test_rows_to_columns_keep_to_the_memory_and_read_the_input_a_bounded_number_of_times():
    data = field((4096, 4096))
    store(data, SHUFFLE, (GZIP, 1), path="in.h5", chunks=(4, 4096))
    script = "/usr/bin/time -f%M h5press repack --chunks 4096x4 --memory 4MiB in.h5 out.h5 >&2; grep rchar /proc/$$/io"
    done = run("sh", "-c", script)
    assert int(done.stderr.split()[-1]) * 1024 < data.nbytes * 0.75
    # Input, scratch and output, each at most twice. Without scratch it would be 50 times the input.
    assert int(done.stdout.split()[1]) < 6 * Path("in.h5").stat().st_size
    assert_bits(load("out.h5"), data)


@pytest.mark.parametrize("libver", ["earliest", "v110"])
def test_a_vast_sparse_dataset_costs_what_is_written(libver):
    with h5py.File("in.h5", "w", libver=(libver, "v110")) as file:
        dataset = file.create_dataset(
            "d", (10**7, 10**7), "f4", chunks=(100, 100), maxshape=(None, None)
        )
        dataset[5, 5] = dataset[9_999_999, 4_000_000] = 3
    capped("repack", "--chunks", "64x64", "in.h5", "out.h5")
    with h5py.File("out.h5") as file:
        assert (file["d"][9_999_999, 4_000_000], file["d"].id.get_num_chunks()) == (3, 8)


def test_past_the_limits_the_refusal_is_quick_and_clear():
    with h5py.File("deep.h5", "w") as file:
        file.create_group("/".join("g" * 1001))
    assert "nested more than 1000 deep" in capped("repack", "deep.h5", "out.h5", code=1).stderr
    with h5py.File("big.h5", "w") as file:
        file.create_dataset("d", (2**31,), "f4", chunks=(2**29,))
    assert (
        "/d: its chunks need more memory than 1 GiB"
        in capped("repack", "big.h5", "out.h5", code=1).stderr
    )
    assert "4 GiB or more" in capped("repack", "--chunks", 2**30, "big.h5", "out.h5", code=1).stderr
    assert "up to 32 lengths" in capped("advise", "--shape", "x".join("2" * 33), code=2).stderr


def test_at_the_limits_all_is_well():
    with h5py.File("in.h5", "w") as file:
        file["/".join("g" * 1000)] = np.arange(4096).reshape((2,) * 12 + (1,) * 20)
    run("h5press", "repack", "--codec", "predict", "in.h5", "out.h5")
    assert load("out.h5", "/".join("g" * 1000)).ravel().tolist() == list(range(4096))
