"""repack --in-place: the originals go for good, so every file is whole, old or new."""

import os
import random
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from archive import RECORDS, contents, partials, statuses, write, write_many
from support import NO_PLUGINS, field, load, report, run, without

SHAPE = (200, 200)
IN_PLACE = ["h5press", "repack", "--in-place"]
FILE = "in/a.h5"
both = pytest.mark.parametrize("target", ["in", FILE])


def in_place(*options, **more):
    return statuses("repack", "--in-place", *options, "in", **more)


def assert_left(target, words, *options, code=1, prefix=()):
    before = os.stat(FILE)
    done = run(*prefix, *IN_PLACE, *options, target, code=code)
    assert words in done.stdout + done.stderr
    after = os.stat(FILE)
    assert (after.st_ino, after.st_ctime_ns) == (before.st_ino, before.st_ctime_ns)
    assert not partials("in")


def access_list(user):
    """Linux's form of u::rw,u:USER:r,g::-,m::r,o::-."""
    entries = [(1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@both
@pytest.mark.parametrize("has_list", [False, True])
def test_it_shrinks_and_keeps_all_else(target, has_list):
    def facts():
        status = os.stat(FILE)
        attributes = {name: os.getxattr(FILE, name) for name in os.listxattr(FILE)}
        return status.st_uid, status.st_gid, status.st_mode, status.st_mtime_ns, attributes

    write(FILE, shape=SHAPE)
    os.setxattr(FILE, "user.origin", b"run 7")
    os.chmod(FILE, 0o440)
    if has_list:
        os.setxattr(FILE, "system.posix_acl_access", access_list(123))
    os.setxattr("in", "system.posix_acl_default", access_list(456))
    if os.geteuid() == 0:
        os.chown(FILE, 12, 34)
    os.utime(FILE, ns=(1, 1_234_567_890_123_456_789))
    before, size = facts(), os.path.getsize(FILE)
    run(*IN_PLACE, target)
    assert facts() == before
    assert os.path.getsize(FILE) < size
    assert np.array_equal(load(FILE), field(SHAPE))


def test_shards_a_dry_run_and_resuming():
    paths = write_many(6, shape=SHAPE)
    before = contents("in")
    assert set(in_place("--dry-run", "--bits", "5").values()) == {"repacked"}
    assert contents("in") == before
    assert not Path("in", RECORDS).exists()
    first = in_place("--shard", "1/2")
    assert 0 < len(first) < len(paths)
    assert in_place() == {path: "up_to_date" if path in first else "repacked" for path in paths}


@both
def test_what_would_not_shrink_is_left_unless_a_layout_is_asked(target):
    write(FILE, shape=SHAPE)
    run(*IN_PLACE, "--codec", "predict", FILE)
    assert_left(target, "would not shrink", "--codec", "none", code=0)
    for layout in (["--chunks", "10x10"], ["--cloud"], ["--page-size", "1m"]):
        before = contents("in")
        run(*IN_PLACE, "--codec", "none", *layout, target)
        assert contents("in") != before


@both
def test_force_takes_a_file_back_to_gzip(target):
    write(FILE, shape=SHAPE)
    values = load(FILE)
    run(*IN_PLACE, "--codec", "predict", target)
    assert_left(target, "would not shrink", "--force", code=0)
    assert_left(target, "still needs its plugin; --force", "--codec", "gzip", code=0)
    done = run(*IN_PLACE, "--force", "--codec", "gzip", target)
    assert "more programs can read" in done.stdout + done.stderr
    run("h5dump", FILE, env=NO_PLUGINS)
    assert (load(FILE) == values).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--bits", "5"], "--force"), (["--no-verify"], "verified"), (["other"], "expected")],
)
def test_wrong_usage(options, words):
    write(FILE)
    assert_left("in", words, *options, code=2)


@pytest.mark.parametrize("codec", ["gzip", "predict"])
def test_nothing_is_rounded_twice_even_without_the_ledger(codec):
    write(FILE, shape=SHAPE)
    options = ["--force", "--codec", codec, "--cloud", "--error"]
    in_place(*options, "0.1%")
    once = load(FILE)
    assert not np.array_equal(once, field(SHAPE))
    shutil.rmtree(Path("in", RECORDS))
    in_place(*options, "0.1%")
    assert np.array_equal(load(FILE), once)
    assert_left("in", "/d is rounded already", *options, "0.5%", code=0)
    assert "rounded already" in report("repack", "--in-place", *options, "0.5%", FILE)["left"]


@both
def test_hard_links_open_files_and_trailers(target):
    write(FILE, shape=SHAPE)
    os.link(FILE, "twin")
    assert_left(target, "hard links")
    os.remove("twin")
    with open(FILE, "ab") as stream:  # with no lock, like a writer of netCDF-3
        assert_left(target, "in use")
        stream.write(b"signed")
    assert_left(target, "bytes after the end")


@both
def test_records_that_a_netcdf3_header_does_not_count(target):
    """libnetcdf counts them on closing, so a writer that is killed leaves such a file."""
    Path("in").mkdir()
    with netCDF4.Dataset(FILE, "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("time", None)
        file.createDimension("n", 10_001)
        for name in "ab":  # each is padded with its fill value
            file.createVariable(name, "i2", ("time", "n"))[:] = np.ones((9, 10_001))
    whole = Path(FILE).read_bytes()
    for count in (0, 8):
        Path(FILE).write_bytes(whole[:4] + struct.pack(">I", count) + whole[8:])
        assert_left(target, "bytes after the end")
    Path(FILE).write_bytes(whole + bytes(100))
    run(*IN_PLACE, target)
    assert h5py.is_hdf5(FILE)


@both
@pytest.mark.parametrize("owner", [(12, 0), (0, 34)])
def test_a_file_that_would_lose_its_owner(target, owner):
    prefix = without("chown")
    write(FILE, shape=SHAPE)
    os.chown(FILE, *owner)
    assert_left(target, "cannot be given its owner and group", prefix=prefix)


@both
def test_a_file_that_would_lose_an_extended_attribute(target):
    prefix = without("sys_admin")
    write(FILE, shape=SHAPE)
    try:
        os.setxattr(FILE, "security.label", b"secret")
    except OSError:
        pytest.skip("cannot set an attribute that needs root's rights")
    assert_left(target, "cannot be given its security.label", prefix=prefix)


@both
@pytest.mark.parametrize("place", ["dataset", "attribute"])
def test_a_file_that_would_lose_an_unlinked_object(target, place):
    write(FILE, shape=SHAPE)
    with h5py.File(FILE, "r+") as file:
        hidden = file.create_group("hidden")
        hidden["itself"], hidden["values"] = hidden, [1, 2, 3]  # the cycle keeps it alive
        (file if place == "dataset" else file.attrs)["way"] = hidden.ref
        del file["hidden"]
    assert_left(target, "references to unlinked objects")
    with h5py.File(FILE) as file:
        way = file["way"][()] if place == "dataset" else file.attrs["way"]
        assert list(file[way]["values"]) == [1, 2, 3]


def test_symbolic_links():
    write(FILE, shape=SHAPE)
    write("far/b.h5", shape=SHAPE)
    before = contents("far")
    Path("in/b.h5").symlink_to("../far/b.h5")
    Path("in/far").symlink_to("../far")
    assert in_place() == {"a.h5": "repacked", "b.h5": "skipped", "far": "skipped"}
    assert contents("far") == before
    run(*IN_PLACE, "in/b.h5")
    assert Path("in/b.h5").is_symlink()
    assert contents("far") != before


@pytest.mark.parametrize(("conventions", "start"), [("CF-1.8", b"\x89HD"), ("AMBER", b"CDF")])
def test_netcdf3(conventions, start):
    with netCDF4.Dataset("a.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.Conventions = conventions
        file.createDimension("n", 100_000)
        file.createVariable("v", "i4", "n")[:] = np.arange(100_000)
    run(*IN_PLACE, "a.nc")
    assert Path("a.nc").read_bytes().startswith(start)
    with netCDF4.Dataset("a.nc") as file:
        assert np.array_equal(file["v"][:], np.arange(100_000))


@both
def test_a_masters_axis_stays_exact(target):
    write(FILE, shape=SHAPE)
    with h5py.File("in/master.h5", "w") as file:
        file["latitude"] = h5py.ExternalLink("a.h5", "d")
        file.flush()
        assert_left(target, "may be a master", "--force", "--bits", "5")
    run(*IN_PLACE, "--force", "--bits", "5", target)
    assert np.array_equal(load("in/master.h5", "latitude"), field(SHAPE))


@both
def test_a_data_file_that_is_raw_storage_too(target):
    write(FILE, shape=SHAPE)
    with h5py.File(FILE) as data, h5py.File("in/master.h5", "w") as file:
        place = (os.path.abspath(FILE), data["d"].id.get_offset(), data["d"].nbytes)
        file.create_dataset("d", SHAPE, "f4", external=[place])
    assert_left(target, "raw values", code=0)
    assert report("repack", "--in-place", FILE)["input_bytes"] == os.path.getsize(FILE)


def start(*arguments, **more):
    command = [*IN_PLACE, *arguments]
    return subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL, **more)


def stop_while_writing(process):
    """Looks only while the run is stopped, as a partial file may be gone a moment later."""
    while True:
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(0.02)  # for the signal to arrive
        if any(path.stat().st_size > 4096 for path in partials("in")):
            return
        os.killpg(process.pid, signal.SIGCONT)
        time.sleep(0.001)
        assert process.poll() is None


@pytest.mark.thorough
@both
def test_a_change_meanwhile_and_a_kill(target):
    write(FILE, shape=(1500, 1000))
    with start(target, stderr=subprocess.PIPE, text=True) as process:
        stop_while_writing(process)
        before = os.stat(FILE)
        with open(FILE, "r+b") as stream:
            stream.seek(5000)
            stream.write(b"news")
        os.utime(FILE, ns=(before.st_atime_ns, before.st_mtime_ns))
        os.killpg(process.pid, signal.SIGCONT)
        assert "it changed" in process.stderr.read()
    assert os.stat(FILE).st_ino == before.st_ino
    with start(target) as process:
        stop_while_writing(process)
        os.killpg(process.pid, signal.SIGKILL)
    time.sleep(0.1)  # for the worker to let go of its locks
    assert partials("in")
    run(*IN_PLACE, target)
    assert not partials("in")


@pytest.mark.thorough
def test_kills_at_random_moments_and_runs_at_once():
    options = ["--force", "--error", "1%", "--threads", "2", "in"]
    paths = write_many(4, shape=SHAPE)
    old = contents("in")
    began = time.monotonic()
    run(*IN_PLACE, *options)
    seconds = time.monotonic() - began
    new = contents("in")
    assert all(len(new[path]) < len(old[path]) for path in paths)
    chance = random.Random(0)
    interrupted = 0
    for _ in range(50):
        for path in chance.sample(paths, 3):
            Path("in", path).write_bytes(old[path])
        with start(*options, stderr=subprocess.DEVNULL) as process:
            time.sleep(chance.uniform(0, seconds))
            os.killpg(process.pid, signal.SIGKILL)
        interrupted += bool(partials("in"))
        assert all(Path("in", path).read_bytes() in (old[path], new[path]) for path in paths)
    assert interrupted > 0
    with start(*options), start(*options):
        pass
    run(*IN_PLACE, *options)
    assert contents("in") == new


@pytest.mark.thorough
def test_a_disk_that_is_95_percent_full():
    if run("unshare", "-rm", "mount", "-t", "tmpfs", "none", ".", code=None).returncode:
        pytest.skip("cannot mount a small file system")
    write_many(8, shape=SHAPE)
    write("in/large.h5", shape=(700, 700))
    size = int(sum(map(len, contents("in").values())) / 0.95)
    Path("small").mkdir()
    script = f"""set -e; mount -t tmpfs -o size={size} none small; cp -r in/* small
        df --output=pcent small | tail -1
        h5press repack --in-place small/large.h5 || cmp in/large.h5 small/large.h5
        h5press repack --in-place --force --bits 7 --threads 1 small; cp -r small out"""
    done = run("unshare", "-rm", "bash", "-c", script)
    assert int(done.stdout.split("%")[0]) >= 95
    assert "No space left on device" in done.stderr
    assert done.stdout.index("large.h5") > done.stdout.index("7.h5")
    assert set(statuses("verify", "in", "out").values()) == {"same"}
    assert all(len(data) < len(contents("in")[path]) for path, data in contents("out").items())
