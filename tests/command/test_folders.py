"""repack and verify on folders: what is mirrored, what is redone, and shards."""

import json
import os
import pty
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest

from archive import RECORDS, contents, partials, repack, statuses, write, write_many
from support import GZIP, PREDICT, assert_bits, field, filters, load, report, run


def test_the_tree_is_mirrored():
    write("in/a.h5")
    write("in/x/y/no ending", 1)
    with h5py.File("in/x/block.mat", "w", userblock_size=1024) as file:
        file["d"] = field()
    Path("in/empty").mkdir(mode=0o700)
    Path("in/README").write_text("notes")
    Path("in/._a.h5").write_bytes(b"\0\5\x16\7 Finder")
    os.mkfifo("in/pipe.h5")
    with tarfile.open("in/old.tar", "w", format=tarfile.USTAR_FORMAT) as tar:
        tar.add("in/a.h5")
    data = ["a.h5", "x/y/no ending", "x/block.mat"]
    others = dict.fromkeys(["README", "._a.h5", "pipe.h5", "old.tar"], "skipped")

    assert repack("--codec", "predict") == dict.fromkeys(data, "repacked") | others
    assert set(contents("out")) == set(data)
    assert Path("out/empty").stat().st_mode & 0o777 == 0o700
    assert list(filters("out/a.h5")) == [PREDICT]
    assert_bits(load("out/x/y/no ending"), field(seed=1))
    with h5py.File("out/a.h5") as file:
        assert not file.attrs.keys() | file["d"].attrs.keys()
    assert statuses("verify", "in/", "out/") == dict.fromkeys(data, "same") | others


def test_totals_and_records():
    paths = write_many(3)
    said = report("repack", "--digits", 1, "in", "out")
    for side in ("in", "out"):
        assert said["totals"][f"{side}put_bytes"] == sum(map(len, contents(side).values()))
    assert [file["report"]["datasets"][0]["digits"] for file in said["files"]] == [1, 1, 1]
    text = run("h5press", "repack", "--digits", 2, "in", "out").stdout
    assert all(re.search(f"{path}: .* -> .*1 dataset.s. rounded", text) for path in paths)
    assert "3 file(s): 3 repacked." in text
    assert re.search(r"In all: .* -> .* \(\d\.\d\dx\)", text)


def test_the_summary_names_the_largest_errors():
    Path("in").mkdir()
    ramp = np.roll(np.linspace(0, 1, 4000), 9)  # a monotonic one would stay exact
    originals = {"wide.h5": 1000 * ramp, "narrow.h5": 5 * ramp, "twin.h5": 5 * ramp}
    for name, values in originals.items():
        with h5py.File(f"in/{name}", "w") as file:
            file[name[0]] = values
    options = ("--digits", 1, "--digits", "w=0", "in", "out")
    assert "argest error" not in run("h5press", "repack", "--no-verify", *options).stdout
    repacked = run("h5press", "repack", *options).stdout
    verified = run("h5press", "verify", "in", "out").stdout
    errors = {
        name: np.abs(load(f"out/{name}", name[0]) - values).max()
        for name, values in originals.items()
    }
    for text in (repacked, verified):
        for name, error in errors.items():
            assert re.search(f"^{name}: .*, largest error {error:.3g}$", text, re.M)
        assert f"Largest error: {errors['wide.h5']:.3g}, for /w in wide.h5\n" in text
        assert f"range: {100 * errors['narrow.h5'] / 5:.3g}%, for /n in narrow.h5\n" in text
    assert "wide.h5: the same within the recorded rounding" in verified
    assert "wide.h5: the same\n" in run("h5press", "verify", "in", "in").stdout


def test_an_empty_folder():
    Path("in").mkdir()
    assert repack() == statuses("verify", "in", "out") == {}


def test_a_dry_run_writes_nothing():
    paths = write_many(3)
    said = report("repack", "--dry-run", "--codec", "zstd", "--chunks", "auto", "in", "out")
    assert [file["report"]["datasets"][0]["codec"] for file in said["files"]] == ["zstd"] * 3
    text = run("h5press", "repack", "--dry-run", "--codec", "zstd:5", "in", "out").stdout
    assert text.count("\n  /d: chunks 40x64, zstd:5\n") == 3
    assert "Readers need the plugins" in text
    assert os.listdir() == ["in"]
    repack()
    write(f"in/{paths[0]}", 9)
    before = contents("out")
    assert (
        "1 to be repacked, 2 up to date"
        in run("h5press", "repack", "--dry-run", "in", "out").stdout
    )
    assert contents("out") == before


def test_bad_files_do_not_stop_the_rest():
    good = write_many(4)
    whole = Path("in", good[0]).read_bytes()
    bad = {"cut": whole[:3000], "empty.nc": b"", "page.NC": b"<html>", "classic": b"CDF\1\0\0"}
    for name, data in bad.items():
        Path("in", name).write_bytes(data)
    assert repack(code=1) == dict.fromkeys(good, "repacked") | dict.fromkeys(bad, "failed")
    said = run("h5press", "repack", "in", "out", code=1).stderr
    assert all(f"failed: {name}: " in said for name in bad)
    assert set(contents("out")) == set(good)


def test_what_cannot_be_read_is_a_failure():
    for path in ("a.h5", "secret", "closed/b.h5"):
        write(f"in/{path}")
    for path in ("secret", "closed"):
        Path("in", path).chmod(0)
    # Root reads everything, unless it is root only in a namespace that maps no owner.
    as_user = ["unshare", "--user"] if os.getuid() == 0 else []
    if run(*as_user, "h5press", "--version", code=None).returncode:
        pytest.skip("cannot give up root's rights")
    done = run(*as_user, "h5press", "repack", "in", "out", code=1)
    assert re.search("failed: secret: .*Permission denied", done.stderr)
    assert "failed: closed: Permission denied" in done.stderr
    assert set(contents("out")) == {"a.h5"}
    Path("in/closed").chmod(0o700)


def test_odd_names_stay_text():
    names = ["a b\n\x1b[31m.h5", os.fsdecode(b"\xff/\xfe.h5"), "-%s%n\"'é.h5", "x" * 252 + ".h5"]
    for name in names:
        write(f"in/{name}")
    assert "\x1b" not in run("h5press", "repack", "in", "out").stdout
    assert set(contents("out")) == set(names)
    assert repack() == dict.fromkeys([names[0], r"\xff/\xfe.h5", *names[2:]], "up_to_date")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("in in/", "the same folder"),
        ("in in/new", "in/new is inside in"),
        ("in link/new/", "is inside in"),
        ("in/0 in", "in/0 is inside in"),
        ("in .", "in is inside ."),
        ("in file", "must be one too"),
        ("in no/such", "No such file"),
    ],
)
def test_folders_that_cannot_be_used(arguments, reason):
    write_many(1)
    Path("link").symlink_to("in/0")
    Path("file").touch()
    before = sorted(Path().rglob("*"))
    assert reason in run("h5press", "repack", *arguments.split(), code=1).stderr
    assert sorted(Path().rglob("*")) == before


def test_symbolic_links():
    write("in/x/a.h5")
    write("elsewhere/b.h5", 1)
    Path("out").mkdir()
    Path("in/y").mkdir()
    links = {
        "y/latest.h5": (Path("in/x/a.h5").absolute(), "linked"),
        "alias": ("x", "linked"),
        "far.h5": ("../elsewhere/b.h5", "repacked"),
        "x/up": ("..", "skipped"),
        "top": ("..", "skipped"),
        "self": ("self", "skipped"),
        "results": ("../out", "skipped"),
        "lost.nc": ("nothing", "failed"),
    }
    for path, (target, _) in links.items():
        Path("in", path).symlink_to(target)
    Path("in/far").symlink_to("../elsewhere")
    Path("elsewhere/again").symlink_to(".")
    more = {"x/a.h5": "repacked", "far/b.h5": "repacked", "far/again": "skipped"}
    assert repack(code=1) == {path: status for path, (_, status) in links.items()} | more
    assert (os.readlink("out/y/latest.h5"), os.readlink("out/alias")) == ("../x/a.h5", "x")
    assert not Path("out/far.h5").is_symlink()
    Path("in/lost.nc").unlink()
    assert set(repack().values()) == {"up_to_date", "skipped"}
    assert set(statuses("verify", "in", "out").values()) == {"same", "skipped"}

    write("in/y/c.h5", 2)
    Path("in/y/latest.h5").unlink()
    Path("in/y/latest.h5").symlink_to("c.h5")
    assert repack()["y/latest.h5"] == "linked"
    assert os.readlink("out/y/latest.h5") == "c.h5"


def test_links_in_the_output_are_not_written_through():
    for path in ("a.h5", "x/b.h5", "x/y/c.h5", "z/d.h5"):
        write(f"in/{path}")
    before = sorted(Path("in").rglob("*")), contents("in")
    Path("out").mkdir()
    Path("out/a.h5").symlink_to("../in/a.h5")
    Path("out/x").symlink_to("../in/z")
    assert repack(code=1)["a.h5"] == "failed"
    found = repack("--force", code=1)
    assert (found["a.h5"], found["x/b.h5"]) == ("repacked", "failed")
    assert (sorted(Path("in").rglob("*")), contents("in")) == before


def test_a_second_run_redoes_only_what_it_must():
    kept, removed, older, disguised = write_many(4)
    repack()
    inode = Path("out", kept).stat().st_ino
    Path("out", removed).unlink()
    for path, shift in ((older, -(10**12)), (disguised, 0)):
        before = Path("in", path).stat()
        with h5py.File(f"in/{path}", "r+") as file:
            file["d"][0, 0] = 7
        os.utime(f"in/{path}", ns=(before.st_atime_ns, before.st_mtime_ns + shift))
        assert Path("in", path).stat().st_size == before.st_size
    write("in/new.h5")
    redone = dict.fromkeys([removed, older, disguised, "new.h5"], "repacked")
    assert repack() == {kept: "up_to_date"} | redone
    assert Path("out", kept).stat().st_ino == inode
    run("h5press", "verify", "in", "out")


def test_other_options_redo_the_file():
    write("in/a.h5")
    for options, status in [
        ("--no-verify", "repacked"),
        ("--no-verify --threads 1 --memory 64M --force", "up_to_date"),
        ("", "repacked"),
        ("--no-verify", "up_to_date"),
        ("--digits 1", "repacked"),
        ("--bits 1", "repacked"),
        ("--cloud", "repacked"),
        ("--page-size 4k", "repacked"),
        ("", "repacked"),
    ]:
        assert repack(*options.split()) == {"a.h5": status}, options


@pytest.mark.parametrize("how", ["never written", "edited", "records lost"])
def test_only_force_replaces_a_file_of_someone_else(how):
    write("in/a.h5")
    if how == "never written":
        write("out/a.h5", 1)
    else:
        repack()
    if how == "edited":
        with h5py.File("out/a.h5", "r+") as file:
            file.attrs["note"] = "mine"
    if how == "records lost":
        shutil.rmtree(f"out/{RECORDS}")
    before = contents("out")
    assert "use --force" in run("h5press", "repack", "--digits", "1", "in", "out", code=1).stderr
    assert contents("out") == before
    assert repack("--force") == {"a.h5": "repacked"}
    assert GZIP in filters("out/a.h5")


def test_a_file_that_needs_all_the_memory_gets_it():
    write_many(4)
    with h5py.File("in/wide.h5", "w") as file:
        file.create_dataset("d", (2**21,), "f4", chunks=(2**21,), compression=1)[:9] = 1
    assert (
        "--memory" in run("h5press", "repack", "--memory", "32M", "in/wide.h5", "o", code=1).stderr
    )
    assert set(repack("--threads", 2, "--memory", "64M").values()) == {"repacked"}


def test_verify_names_each_difference():
    same, changed, missing, damaged = write_many(4)
    repack("--digits", 1)
    with h5py.File(f"out/{changed}", "r+") as file:
        file["d"][0, 0] = 99
    Path("out", missing).rename("out/extra.h5")
    os.truncate(f"out/{damaged}", 999)
    different = dict.fromkeys([changed, missing, "extra.h5"], "different")
    assert statuses("verify", "in", "out", code=1) == {same: "same", damaged: "failed"} | different
    assert statuses("verify", "--exact", "in", "out", code=1)[same] == "different"
    assert f"different: {changed}: /d: " in run("h5press", "verify", "in", "out", code=1).stderr


def test_shards_are_fixed_and_cover_everything_once():
    paths = write_many(30)

    def shares():
        return [set(repack("--shard", f"{i}/4", "--dry-run")) for i in (1, 2, 3, 4)]

    before = shares()
    assert sorted(path for share in before for path in share) == sorted(paths)
    assert [len(share) for share in before] == [7, 11, 9, 3]  # every release must share alike
    write("in/0/0 new.h5")
    Path("in", paths[0]).unlink()
    assert [s - {"0/0 new.h5"} for s in shares()] == [s - {paths[0]} for s in before]


def test_shards_under_gnu_parallel():
    if not shutil.which("parallel"):
        pytest.skip("no GNU parallel")
    paths = write_many(20)
    for command, status in (("repack", "repacked"), ("verify", "same")):
        line = f"h5press {command} --threads 1 --json --shard {{}}/4 in out >{{}}.json"
        run("parallel", "-j4", line, ":::", 1, 2, 3, 4, env={"HOME": os.getcwd()})
        files = [f for i in "1234" for f in json.loads(Path(f"{i}.json").read_text())["files"]]
        assert sorted((f["path"], f["status"]) for f in files) == [
            (p, status) for p in sorted(paths)
        ]
    assert repack() == dict.fromkeys(paths, "up_to_date")
    assert partials() == []


@pytest.mark.parametrize("shard", ["0/4", "5/4", "1/0", "1", "1/2/3", "/", "a/b"])
def test_a_bad_shard(shard):
    write_many(1)
    assert "1/8" in run("h5press", "repack", "--shard", shard, "in", "out", code=2).stderr


def test_a_file_has_no_shards():
    write("a.h5")
    assert "folder" in run("h5press", "repack", "--shard", "1/2", "a.h5", "b.h5", code=2).stderr


def test_a_terminal_shows_progress():
    write_many(3)
    ours, theirs = pty.openpty()
    subprocess.run(["h5press", "repack", "in", "out"], stderr=theirs, check=True)
    assert b"3 of 3 files, 100%" in os.read(ours, 2**16)
    os.close(ours)
    os.close(theirs)
