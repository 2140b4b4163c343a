"""advise, inspect, compare, verify, doctor and run."""

import math
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

import samples
from support import (
    BUILD,
    GZIP,
    NBIT,
    NO_PLUGINS,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    SHUFFLE,
    ZSTD,
    field,
    load,
    properties,
    report,
    run,
    store,
    stored_size,
)

COMMANDS = ["advise", "compare", "doctor", "inspect", "repack", "run", "suggest", "verify"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_and_usage_errors(command):
    assert f"Example:\n  h5press {command} " in run("h5press", command, "--help").stdout
    assert command in run("h5press", "--help").stdout
    assert f"h5press {command} --help" in run("h5press", command, "--nonsense", code=2).stderr


def advise(options):
    return report("advise", *options.split())


@pytest.mark.thorough
def test_advice_keeps_its_rules():
    rng = np.random.default_rng(1)
    for _ in range(120):
        shape = [int(n) for n in rng.choice([1, 3, 50, 180, 1000, 40000], rng.integers(1, 5))]
        block, access = (
            int(rng.choice([4096, 2**18, 2**24])),
            rng.choice(["balanced", "series", "slices"]),
        )
        flags = [
            flag for flag in ("--compressed", "--cloud", "--append-axis 0") if rng.random() < 0.5
        ]
        appends = "--append-axis 0" in flags
        flags += [f"--sync-every {rng.choice([1, 7, 1000])}"] * (appends and rng.random() < 0.5)
        options = f"--shape {'x'.join(map(str, shape))} --dtype f8 --block-size {block} --access {access} {' '.join(flags)}"
        advice = advise(options)
        chunks = advice["chunks"]
        floor = max(block, 65536 * ("--compressed" in flags))
        assert advice["chunk_bytes"] == 8 * math.prod(chunks) <= max(4 * block, 2**22), options
        assert advice["chunk_bytes"] >= floor or (chunks == shape and not appends), options
        assert all(c <= n for c, n in list(zip(chunks, shape, strict=True))[appends:]), options
        pieces = [math.ceil(n / c) for c, n in zip(chunks, shape, strict=True)]
        touched = pieces[0] if access == "series" else math.prod(pieces[1:])
        assert advice["cache_bytes"] >= min(touched * advice["chunk_bytes"], 2**63 - 1), options
        assert {"block_size", "chunks", "cache"} <= advice["reasons"].keys()


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f4", "c8", "complex64", "c16"])
def test_advice_takes_numpy_s_names_of_types(dtype):
    assert advise(f"--shape 10 --dtype {dtype}")["chunk_bytes"] == 10 * np.dtype(dtype).itemsize


def test_advice_for_a_trajectory_weighs_the_syncs():
    frames = "--shape 0x50x3 --append-axis 0 --compressed --block-size 4k"
    assert advise(frames)["chunks"] == [1747, 50, 3]
    assert advise(frames)["persist_free_space"]
    every_frame = advise(f"{frames} --sync-every 1")
    assert every_frame["chunks"] == [110, 50, 3]
    assert "55.5 times over" in every_frame["reasons"]["sync_every"]
    assert advise(f"{frames} --sync-every 5000")["chunks"] == [1250, 50, 3]


def test_advice_on_the_block_size_and_on_mpi():
    assert advise("--shape 9")["block_size"] == os.statvfs(".").f_bsize
    parallel = advise("--shape 999x999 --compressed --parallel")
    assert (parallel["collective"], parallel["cache_bytes"]) == (True, 0)
    assert (
        "needs an append axis"
        in run("h5press", "advise", "--shape", "9", "--sync-every", "2", code=2).stderr
    )


def test_inspect_describes_and_warns():
    with h5py.File("t.h5", "w") as file:
        file.create_dataset(
            "good",
            data=np.zeros((4, 50000), ">f4"),
            chunks=(1, 50000),
            shuffle=True,
            **{"compression": ZSTD},
        )
        file.create_dataset("tiny", (999,), "u2", chunks=(10,))
        file.create_dataset("small", (99999,), "f4", chunks=(2000,), compression="gzip")
        file.create_dataset("large", (999999,), "f4", chunks=(999999,))
        file.create_dataset(
            "foreign", (9,), "i4", chunks=(9,), dcpl=properties(40000, optional=True)
        )
        file.create_dataset(
            "hazard", (9,), "i4", chunks=(9,), dcpl=properties(SHUFFLE, NBIT, (GZIP, 1))
        )
        file.create_dataset(
            "cured", (9,), "i4", chunks=(9,), dcpl=properties(SHUFFLE, NBIT, PASSTHROUGH, (GZIP, 1))
        )
        file["gone"], file["kept"] = np.zeros(99999), np.zeros(999)
        del file["gone"]
    summary = report("inspect", "--block-size", "4k", "t.h5")
    assert {(w["path"], w["code"]) for w in summary["warnings"]} == {
        ("/tiny", "chunk-below-block"),
        ("/small", "small-compressed-chunk"),
        ("/large", "chunk-above-cache"),
        ("/foreign", "missing-plugin"),
        ("/hazard", "nbit-hazard"),
        (None, "wasted-space"),
    }
    (good,) = (dataset for dataset in summary["datasets"] if dataset["path"] == "/good")
    assert (good["type"], good["shape"], good["chunks"]) == ("float32be", [4, 50000], [1, 50000])
    assert [stage["name"] for stage in good["filters"]] == ["shuffle", "zstd"]
    assert good["ratio"] == pytest.approx(800000 / stored_size(name="good"))
    assert 2000 < summary["metadata_bytes"] < 20000
    text = run("h5press", "inspect", "--block-size", "4k", "t.h5").stdout
    assert text.count("fix: ") == 6
    assert "shuffle + zstd" in text


def test_names_stay_text():
    with h5py.File("t.h5", "w") as file:
        file[b"\x1b[2J\n%s"] = 1
        file[b"caf\xe9"], file['"ü"\u009b'] = 2, 3
    assert [d["path"] for d in report("inspect", "t.h5")["datasets"]] == [
        "/\x1b[2J\n%s",
        '/"ü"\u009b',
        "/caf\\xe9",
    ]
    text = run("h5press", "inspect", "t.h5").stdout
    assert r"/\x1b[2J\x0a%s " in text
    assert r'/"ü"\x9b ' in text


def test_compare():
    store(field((8, 100, 200)), chunks=(1, 100, 200))
    codecs = {
        (c["name"], c["rounded"]): c for c in report("compare", "--digits", "1", "t.h5")["codecs"]
    }
    run("h5press", "repack", "--codec", "predict", "--digits", "1", "t.h5", "out.h5")
    assert codecs["predict", True]["ratio"] == pytest.approx(640000 / stored_size("out.h5"))
    assert 0.03 < codecs["zstd", True]["largest_error"] <= 1 / 32
    assert codecs["stock gzip", False]["largest_error"] == 0
    assert "#" * 40 in run("h5press", "compare", "t.h5").stdout
    with h5py.File("t.h5", "w") as file:
        file["d"] = 1
    assert "holds no array" in run("h5press", "compare", "t.h5", code=1).stderr


@pytest.mark.thorough
def test_compare_writes_large_figures_out():
    store(np.zeros((1000, 1000), "f8"), chunks=(1000, 1000))
    ratio = max(codec["ratio"] for codec in report("compare", "t.h5")["codecs"])
    assert ratio > 10000
    assert f" {ratio:.0f} #" in run("h5press", "compare", "t.h5").stdout


def _retarget(file):
    del file["soft"]
    file["soft"] = h5py.SoftLink("/x")


def _unshare(file):
    del file["again"]
    file["again"] = file["größe = 1"][...]


CHANGES = {
    r"/checked: the values differ at [7, 9]": lambda f: f["checked"].__setitem__((7, 9), 0),
    r"/sparse: the values differ at [50, 50]": lambda f: f["sparse"].__setitem__((50, 50), 0),
    "/texts: the values differ": lambda f: f["texts"].__setitem__(1, "u"),
    "/ragged: the values differ": lambda f: f["ragged"].__setitem__(1, [1, 2]),
    "/objects: the values differ": lambda f: f["objects"].__setitem__(1, f["z first/a"].ref),
    "/regions: the values differ": lambda f: f["regions"].__setitem__(
        0, f["checked"].regionref[2:9:3, 6]
    ),
    "the shapes differ: 100x90 and 101x90": lambda f: f["sparse"].resize(101, 0),
    "attribute 'a' has other values": lambda f: f["z first"].attrs.modify("a", "b"),
    "attribute 'new' is only in the second": lambda f: f["x"].attrs.create("new", 1),
    "'one' is only in the first": lambda f: f.__delitem__("one"),
    "link 'soft' has another target": _retarget,
    "the comments differ": lambda f: f.id.set_comment(b"records", b"another"),
    "does not share its object": _unshare,
    "created in another order": lambda f: (f.move("one", "two"), f.move("two", "one")),
}


@pytest.mark.parametrize("message", CHANGES)
def test_verify_finds(message):
    samples.write_hdf5("a.h5")
    shutil.copy("a.h5", "b.h5")
    assert report("verify", "a.h5", "b.h5")["same"]
    with h5py.File("b.h5", "r+") as file:
        CHANGES[message](file)
    assert message in run("h5press", "verify", "a.h5", "b.h5", code=1).stdout


def test_verify_allows_the_recorded_rounding_and_no_more():
    data = field()
    data[0, :2] = -99.9, np.nan
    store(data, path="a.h5", fillvalue=-99.9)
    store(data, (QUANTIZE, 1), path="b.h5", fillvalue=-99.9)
    assert report("verify", "a.h5", "b.h5")["largest_error"] == pytest.approx(1 / 32, rel=0.01)
    rounded = load("b.h5")
    for index, value, record, code in (
        (2, rounded[0, 2], 1, 0),
        (2, rounded[0, 2], 2, 1),
        (0, -99.875, 1, 1),
        (1, 0, 1, 1),
    ):
        store(
            np.where(np.arange(data.size).reshape(data.shape) == index, np.float32(value), rounded),
            path="b.h5",
            fillvalue=-99.9,
        )
        with h5py.File("b.h5", "r+") as file:
            file["d"].attrs["least_significant_digit"] = record
        run("h5press", "verify", "a.h5", "b.h5", code=code)


def test_doctor():
    store(field(), SHUFFLE, PREDICT)
    healthy = report("doctor", "t.h5")
    assert [need["provider"] for need in healthy["needs"]] == [
        "built in",
        f"{BUILD}/plugins/libh5press_predict.so",
    ]
    assert "MISSING" in run("h5press", "doctor", "t.h5", env=NO_PLUGINS, code=1).stdout
    assert (
        "switches all plugins off"
        in run("h5press", "doctor", env={"HDF5_PLUGIN_PRELOAD": "::"}, code=1).stdout
    )
    said = run(
        "h5press", "doctor", env={"HDF5_PLUGIN_PATH": f"/absent:{BUILD}/plugins"}, code=1
    ).stdout
    assert "/absent: No such file or directory; HDF5 1.10 stops searching" in said

    Path("mine").mkdir()
    Path("mine/libbroken.so").write_text("not a library")
    for name in ("zstd.so", "libsecond.so"):
        shutil.copy(BUILD / "plugins" / "libh5press_zstd.so", Path("mine", name))
    said = run("h5press", "doctor", env={"HDF5_PLUGIN_PATH": f"{BUILD}/plugins:mine"}).stdout
    assert "libbroken.so is not used: it does not load" in said
    assert "zstd.so is not used: HDF5 only looks at files named lib*.so" in said
    assert "libh5press_zstd.so comes first" in said


def test_run():
    store(np.arange(5), PREDICT)
    moved = Path("a b")
    for part in ("bin", "lib", "plugins"):
        shutil.copytree(
            BUILD / part, moved / part, ignore=shutil.ignore_patterns("CMakeFiles", "*.a")
        )
    for command in (BUILD / "bin" / "h5press", moved.absolute() / "bin" / "h5press"):
        done = run(
            command,
            "run",
            "--",
            "h5dump",
            "-d",
            "d",
            "t.h5",
            env={**NO_PLUGINS, "H5PRESS_DEBUG": "1"},
        )
        assert "0, 1, 2, 3, 4" in done.stdout
        assert "acceleration is active" in done.stderr
    assert (
        run(command, "run", "sh", "-c", 'echo "$1"; exit 7', "sh", "$HOME; x", code=7).stdout
        == "$HOME; x\n"
    )
    assert "cannot run absent" in run("h5press", "run", "--", "absent", code=1).stderr


def test_progress_shows_on_a_terminal_only():
    store(field(), path="in.h5")
    assert run("h5press", "repack", "in.h5", "quiet.h5").stderr == ""
    controller, terminal = pty.openpty()
    subprocess.run(
        ["h5press", "repack", "in.h5", "out.h5"],
        stderr=terminal,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    assert b"\rwriting   [###" in os.read(controller, 999)
    os.close(controller)
    os.close(terminal)


@pytest.mark.parametrize("operands", [("in/t.h5", "out.h5"), ("in", "out")])
def test_repack_names_the_folder_that_readers_need(operands):
    store(field())
    Path("in").mkdir()
    Path("t.h5").rename("in/t.h5")
    text = run("h5press", "repack", "--codec", "predict", *operands).stdout
    (folder,) = re.findall(r"Readers need the plugins: add (.*) to HDF5_PLUGIN_PATH", text)
    assert Path(folder, "libh5press_predict.so").exists()


@pytest.mark.parametrize("command", ["repack", "verify"])
def test_a_list_of_files_is_pointed_to_folders(command):
    assert "give their folder" in run("h5press", command, "a.nc", "b.nc", "out", code=2).stderr
