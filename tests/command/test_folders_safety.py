"""A folder repack that is killed, crashes or runs out of room is finished by the next one."""

import contextlib
import os
import pty
import random
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

from archive import contents, partials, repack, write, write_many
from support import run

pytestmark = pytest.mark.thorough

SLOW = ["--codec", "gzip:9", "--threads", "2"]
KILLS = int(os.environ.get("H5PRESS_KILLS", "50"))


@contextlib.contextmanager
def running(*options, **more):
    """A repack in a process group of its own, which is gone afterwards."""
    more = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | more
    command = ["h5press", "repack", *options, "in", "out"]
    with subprocess.Popen(command, start_new_session=True, **more) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.001)
    return found


def stop_while_writing(process):
    """Stops the whole run at a moment when it has a partial file. Gives that, and its writer."""

    def attempt():
        assert process.poll() is None
        if not partials():
            return None
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(0.05)
        return partials() or os.killpg(process.pid, signal.SIGCONT)

    partial = wait_until(attempt)[0]
    return partial, int(partial.name.split("-")[3])


def advance_for_one_redraw(process):
    """Slow motion for a stopped run, which a fast machine would finish between two redraws."""
    os.killpg(process.pid, signal.SIGCONT)
    time.sleep(0.002)
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(0.11)


def undisturbed(*options):
    run("h5press", "repack", *options, "in", "expected")
    return contents("expected")


def test_kills_at_random_moments():
    paths = write_many(8)
    Path("in/latest.h5").symlink_to(paths[0])
    start = time.monotonic()
    expected = undisturbed("--threads", "2")
    seconds = time.monotonic() - start
    chance = random.Random(0)
    left_partials = 0
    for kill in range(KILLS):
        # Other options give each run work, and make it replace what the one before wrote.
        with running("--threads", "2", "--codec", f"zstd:{kill % 5 + 1}") as process:
            time.sleep(chance.uniform(0, seconds))
            if kill % 10 == 0:
                wait_until(lambda process=process: partials() or process.poll() is not None)
        left_partials += bool(partials())
        if kill % 5 == 0:
            repack("--threads", "2")
            assert contents("out") == expected
    repack("--threads", "2")
    assert contents("out") == expected
    assert left_partials > 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_parent_and_leave_nothing(number):
    write_many(2, shape=(2000, 1000))
    with running(*SLOW, stdout=subprocess.PIPE) as process:
        stop_while_writing(process)
        process.send_signal(number)
        os.killpg(process.pid, signal.SIGCONT)
        assert process.wait() == -number
        if number == signal.SIGKILL:
            process.stdout.read()  # which ends when the workers have
        assert contents("out") == {}


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL])
def test_a_crash_is_the_failure_of_one_file(number):
    others = write_many(2)
    write("in/large.h5", shape=(2000, 1000))
    with running(*SLOW, "--threads", "1", stderr=subprocess.PIPE, text=True) as process:
        os.kill(stop_while_writing(process)[1], number)
        os.killpg(process.pid, signal.SIGCONT)
        said = process.stderr.read()
        assert process.wait() == 1
    assert "failed: large.h5: the process that worked on it ended early" in said
    assert set(contents("out")) == set(others)


def test_a_live_run_keeps_its_partial_file_and_shows_the_time_left():
    write("in/large.h5", shape=(2000, 1000))
    ours, theirs = pty.openpty()
    with running(*SLOW, stderr=theirs) as process:
        partial, _ = stop_while_writing(process)
        said = [
            run("h5press", "repack", "--shard", shard, "in", "out", code=None).stderr
            for shard in ("1/2", "2/2")
        ]
        assert "another h5press is writing" in "".join(said)
        assert partials() == [partial]
        time.sleep(1)  # no estimate is given before that
        shown = b""
        while not re.search(rb"0 of 1 files, \d+%, 0:\d\d:\d\d left", shown):
            assert process.poll() is None
            advance_for_one_redraw(process)
            if select.select([ours], [], [], 0)[0]:
                shown += os.read(ours, 2**16)
        os.killpg(process.pid, signal.SIGCONT)
        assert process.wait() == 0
    os.close(ours)
    os.close(theirs)
    assert repack(*SLOW) == {"large.h5": "up_to_date"}


def test_an_input_that_changes_meanwhile_is_a_failure():
    write("in/large.h5", shape=(2000, 1000))
    with running(*SLOW, stderr=subprocess.PIPE, text=True) as process:
        stop_while_writing(process)
        os.utime("in/large.h5")
        os.killpg(process.pid, signal.SIGCONT)
        assert "it changed while it was being repacked" in process.stderr.read()
    assert contents("out") == {}


@pytest.mark.parametrize("room", ["size=4k", "size=12k", "size=64k", "size=100k", "nr_inodes=12"])
def test_a_full_disk(room):
    if run("unshare", "-m", "mount", "-t", "tmpfs", "none", ".", code=None).returncode:
        pytest.skip("cannot mount a small file system")
    write_many(12)
    Path("small").mkdir()
    script = f"""mount -t tmpfs -o size=9m,{room} none small
        h5press repack in small/out >/dev/null; echo $?; find small -name '.h5press-*'
        mount -o remount,size=9m,nr_inodes=999 small
        h5press repack in small/out >/dev/null; echo $?; cp -r small/out out"""
    done = run("unshare", "-m", "sh", "-c", script)
    assert done.stdout == "1\n0\n"
    assert "No space left on device" in done.stderr
    assert contents("out") == undisturbed()
