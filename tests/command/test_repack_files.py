"""h5press among other programs and users: locks, links, rights, signals and newer formats."""

import fcntl
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import assert_bits, field, load, repack, run, store, without

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="changing an owner needs root")
USER, GROUP = 12345, 23456


@pytest.fixture(autouse=True)
def _input(_in_a_folder_of_its_own):
    store(field(), path="in.h5")


def rights(path="out.h5"):
    status = os.stat(path)
    return status.st_mode & 0o777, status.st_uid, status.st_gid


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_an_output_that_is_open_elsewhere_is_not_replaced(mode):
    store(np.arange(3), path="out.h5")
    with h5py.File("out.h5", mode):
        assert "open and locked in another program" in repack("--force", code=1).stderr
    assert load("out.h5").tolist() == [0, 1, 2]
    repack("--force")


def test_nor_is_one_with_a_posix_lock():
    with open("out.h5", "w") as stream:
        fcntl.lockf(stream, fcntl.LOCK_EX)
        assert "open and locked" in repack("--force", code=1).stderr


@pytest.mark.parametrize("options", [[], ["--force"], ["--dry-run"]])
@pytest.mark.parametrize("target", ["absent.h5", "out.h5"])
def test_a_symbolic_link_that_leads_nowhere_is_refused(options, target):
    os.symlink(target, "out.h5")
    assert "symbolic link that leads to no file" in repack(" ".join(options), code=1).stderr
    assert (os.readlink("out.h5"), sorted(os.listdir())) == (target, ["in.h5", "out.h5"])


@pytest.mark.parametrize("options", [[], ["--cloud"]])
@pytest.mark.parametrize(
    ("mode", "umask", "expected"),
    [(0o600, 0o022, 0o600), (0o440, 0o002, 0o660), (0o644, 0o027, 0o640), (0o755, 0o022, 0o644)],
)
def test_a_new_output_is_no_more_readable_than_the_input(options, mode, umask, expected):
    os.chmod("in.h5", mode)
    repack(" ".join(options), umask=umask)
    assert rights()[0] == expected


@as_root
def test_a_new_output_is_not_opened_to_another_group():
    os.chown("in.h5", 0, GROUP)
    os.chmod("in.h5", 0o640)
    repack(umask=0o022)
    assert rights() == (0o640, 0, GROUP)
    run(*without("chown"), "h5press", "repack", "in.h5", "second.h5", umask=0o022)
    assert rights("second.h5") == (0o600, 0, os.getegid())


@as_root
def test_a_replaced_output_keeps_its_owner_where_allowed():
    Path("out.h5").touch()
    os.chown("out.h5", USER, GROUP)
    os.chmod("out.h5", 0o664)
    repack("--force")
    assert rights() == (0o664, USER, GROUP)
    run(*without("chown"), "h5press", "repack", "--force", "in.h5", "out.h5")
    assert rights() == (0o644, 0, os.getegid())


def paused_repack(ignored=None):
    """A repack that is stopped while its partial file exists."""

    def prepare():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

    store(field((300, 2000)), path="in.h5", chunks=(50, 2000))
    command = ["h5press", "repack", "--threads", "1", "--codec", "gzip:9", "in.h5", "out.h5"]
    while True:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=prepare)
        while process.poll() is None and len(os.listdir()) == 1:
            time.sleep(0.001)
        process.send_signal(signal.SIGSTOP)
        if process.returncode is None:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if list(Path().glob(".h5press-partial-*")):
            return process
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 0
        os.remove("out.h5")


def resume(process):
    process.send_signal(signal.SIGCONT)
    return process.wait()


@pytest.mark.parametrize("name", ["XCPU", "USR1", "USR2", "PIPE", "ALRM", "FPE", "RTMIN", "HUP"])
def test_a_signal_leaves_no_partial_file(name):
    number = getattr(signal, f"SIG{name}")
    process = paused_repack()
    process.send_signal(number)
    assert (resume(process), os.listdir()) == (-number, ["in.h5"])


@pytest.mark.parametrize(
    ("ignored", "number"),
    [(signal.SIGHUP, signal.SIGHUP), (signal.SIGUSR1, signal.SIGUSR1), (None, signal.SIGWINCH)],
)
def test_an_ignored_or_harmless_signal_changes_nothing(ignored, number):
    process = paused_repack(ignored)
    process.send_signal(number)
    assert resume(process) == 0
    assert_bits(load("out.h5"), load("in.h5"))


def test_a_link_that_appears_meanwhile_stays():
    process = paused_repack()
    os.symlink("absent.h5", "out.h5")
    assert (resume(process), os.readlink("out.h5")) == (1, "absent.h5")


@pytest.mark.parametrize("command", [["inspect"], ["doctor"], ["verify", "in.h5"]])
def test_a_locked_input(command):
    with h5py.File("in.h5", "r+"):
        said = run("h5press", *command, "in.h5", code=None).stderr
    assert "locked by another program that has it open for writing; close it" in said


def test_an_input_whose_writer_crashed():
    with h5py.File("live.h5", "w", libver=("v110", "v110"), userblock_size=1024) as file:
        file.flush()
        shutil.copy("live.h5", "in.h5")
    assert "clear the mark with h5clear -s" in repack(code=1).stderr
    run("h5clear", "-s", "in.h5")
    repack()


@pytest.mark.parametrize("part", ["superblock", "datatype"])
def test_an_input_in_a_newer_format(part):
    content = bytearray(Path("in.h5").read_bytes())
    if part == "superblock":
        content[8] = 9
    else:  # float32's message starts with its version and class, a half byte each
        content[content.index(b"\x11\x20\x1f\x00\x04\x00\x00\x00")] = 0xF1
    Path("in.h5").write_bytes(content)
    said = repack(code=1).stderr
    assert "newer format than this command's HDF5" in said
    assert "HDF5_ROOT" in said
