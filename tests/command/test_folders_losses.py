"""A folder repack neither destroys an only copy nor passes over a damaged file."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

from archive import RECORDS, contents, repack, statuses, write, write_many
from support import report, run


def keeps_births():
    return int(run("stat", "-c", "%W", ".").stdout) > 0


def edit(path):
    """Changes a byte, and neither the size nor the mtime."""
    before = Path(path).stat()
    data = bytearray(Path(path).read_bytes())
    data[-9] ^= 1
    Path(path).write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def as_written_by_1_1():
    for record in Path("out", RECORDS).iterdir():
        output, *rest = record.read_text().splitlines()[-1].split()[:4]
        record.write_text(" ".join(["\n" + output.rsplit(",", 2)[0], *rest]) + "\n")


@pytest.mark.parametrize("records", [lambda: None, as_written_by_1_1], ids=["new", "1.1"])
@pytest.mark.parametrize("second", ["1991", "in", "link"])
def test_the_output_of_another_input_needs_force(second, records):
    if second == "in" and not keeps_births():
        pytest.skip("the file system cannot tell a new folder from an old one")
    write("in/jan.h5", 1990)
    repack()
    records()
    before, old = contents("out"), Path("in/jan.h5").stat()
    shutil.rmtree("in")
    write(f"{second}/feb.h5")
    if second == "link":
        Path("link/jan.h5").symlink_to("feb.h5")
    else:
        write(f"{second}/jan.h5", 1991)
        os.utime(f"{second}/jan.h5", ns=(old.st_atime_ns, old.st_mtime_ns))
    for options in (["--dry-run"], [], ["--codec", "zstd"]):
        said = run("h5press", "repack", *options, second, "out", code=1).stderr
        assert "made from another file of that name" in said
        assert contents("out")["jan.h5"] == before["jan.h5"]
    run("h5press", "repack", "--force", second, "out")
    run("h5press", "verify", second, "out")


@pytest.mark.parametrize("earlier", [[], ["--bits", "12"]], ids=["exact", "finer"])
def test_an_output_is_not_replaced_from_a_rounded_copy_of_itself(earlier):
    write("in/a.h5", shape=(200, 200))
    repack(*earlier)
    before = contents("out")
    run("h5press", "repack", "--bits", "7", "out", "rounded")
    assert "only copy" in run("h5press", "repack", "rounded", "out", code=1).stderr
    assert contents("out") == before
    # The other way round, nothing is lost.
    assert statuses("repack", "in", "rounded") == {"a.h5": "repacked"}


@pytest.mark.parametrize("move", ["mv", "cp -a", "cp -r"])
def test_moved_folders_need_no_rerun(move):
    paths = write_many(3)
    repack()
    for old, new in (("in", "in2"), ("out", "out2")):
        run(*move.split(), old, new)
    assert statuses("repack", "in2", "out2") == dict.fromkeys(paths, "up_to_date")
    records = contents(f"out2/{RECORDS}")
    statuses("repack", "in2", "out2")
    assert contents(f"out2/{RECORDS}") == records  # the stamps alone have told
    if keeps_births():
        write("next.h5", 9)
        Path("next.h5").rename(f"in2/{paths[0]}")
        assert statuses("repack", "in2", "out2")[paths[0]] == "repacked"


def test_the_records_of_1_1_know_their_inputs():
    kept, edited = write_many(2)
    repack()
    as_written_by_1_1()
    assert repack() == dict.fromkeys([kept, edited], "up_to_date")
    if keeps_births():
        write(f"in/{edited}", 9)
        assert repack() == {kept: "up_to_date", edited: "repacked"}


def test_an_output_that_was_edited_in_disguise():
    edited, private = write_many(2)
    repack()
    expected = contents("out")
    edit(f"out/{edited}")
    Path("out", private).chmod(0o400)
    assert repack(code=1) == {edited: "failed", private: "up_to_date"}
    assert repack("--force") == {edited: "repacked", private: "up_to_date"}
    assert contents("out") == expected


def test_damaged_files_fail_by_the_endings_of_their_neighbours():
    good = ["x/a.run", "x/a.dat", "x/a.mat", "x/plain"]
    for path in good:
        write(f"in/{path}")
    zeroed = ["z.nwb", "z.fast5", "z.cool", "z.loom", "z.h5md", "z.cdf", "z.RUN", "zeros"]
    bad = dict.fromkeys(zeroed, bytes(4096))
    bad |= {"empty.run": b"", "page.run": b"<!DOCTYPE html>", "noise.run": bytes(range(256))}
    others = {
        "notes.dat": b"1 2\n",
        "old.mat": b"MATLAB 5.0 MAT-file\0\1",
        "nasa.cdf": b"\xcd\xf3\0",
    }
    others |= {"DONE": b"", "empty.log": b"", "mask.raw": bytes(99), "program": b"\x7fELF\0"}
    for name, data in (bad | others).items():
        Path("in", name).write_bytes(data)
    Path("in/gone.run").symlink_to("nothing")
    rest = dict.fromkeys([*bad, "gone.run"], "failed") | dict.fromkeys(others, "skipped")
    assert repack(code=1) == dict.fromkeys(good, "repacked") | rest
    assert statuses("verify", "in", "in", code=1) == dict.fromkeys(good, "same") | rest
    verified = statuses("verify", "in", "out", code=1)
    assert {verified[name] for name in bad} <= {"failed", "different"}
    shards = [repack("--shard", f"{i}/3", code=None) for i in (1, 2, 3)]
    assert shards[0] | shards[1] | shards[2] == dict.fromkeys(good, "up_to_date") | rest


@pytest.mark.parametrize("name", ["a.cdf", "a.odd", "a"])
@pytest.mark.parametrize("left", [b"", b"text"])
def test_a_file_that_was_destroyed_after_its_repack(name, left):
    write(f"in/{name}")
    repack()
    before = contents("out")
    Path("in", name).write_bytes(left)
    assert repack("--force", code=1) == {name: "failed"}
    assert contents("out") == before
    for folders in (("in", "out"), ("out", "in")):
        assert statuses("verify", *folders, code=1) == {name: "failed"}


def test_an_output_whose_writer_holds_no_lock_is_not_replaced():
    write("in.h5")
    write("out.h5", 1)
    writer = "import h5py; f = h5py.File('out.h5', 'r+', libver='v110'); f.swmr_mode = True"
    command = [sys.executable, "-uc", f"{writer}; print(); input(); f.close()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        done = run("h5press", "repack", "--force", "in.h5", "out.h5", code=None)
        process.communicate(b"\n")
    assert done.returncode == 1
    assert "marked as open for writing" in done.stderr
    run("h5press", "repack", "--force", "in.h5", "out.h5")
    assert h5py.is_hdf5("out.h5")


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(5))
def test_a_damaged_ledger_vouches_for_no_edited_file(seed):
    rng = random.Random(seed)
    paths = write_many(60)
    repack()
    edited_outputs, edited_inputs = paths[:20], paths[20:40]
    for path in edited_outputs:
        edit(f"out/{path}")
    for path in edited_inputs:
        edit(f"in/{path}")
    for ledger in sorted(Path("out", RECORDS).iterdir()):
        text = bytearray(ledger.read_bytes())
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text) + 1)
            new = rng.choice([b"", b" ", b",", b"\n", b"\0", b"9" * 3000, rng.randbytes(3)])
            text[at : at + rng.choice([0, 1, 1, 30, 300])] = new
        ledger.write_bytes(text)
    before = contents("out")

    said = report("repack", "in", "out", code=1)
    found = {file["path"]: file["status"] for file in said["files"]}
    assert not [file for file in said["files"] if "ended" in (file["reason"] or "")]
    assert {found[path] for path in edited_outputs} == {"failed"}
    assert {found[path] for path in edited_inputs} == {"failed", "repacked"}
    assert "up_to_date" in found.values()
    after = contents("out")
    assert all(after[path] == before[path] for path in paths if found[path] != "repacked")
    repack("--force")
    run("h5press", "verify", "--exact", "in", "out")
