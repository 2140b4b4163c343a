"""Time follows the stored chunks, and memory follows --memory. Calls are counted, never timed."""

import collections
import os
import pty
import subprocess
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import PREDICT, field, python, report, run, store

pytestmark = pytest.mark.thorough


# Stands between the command and HDF5, and notes the calls that cost a pass or a look-up.
SPY = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#define SPY(name, parameters, ...) int name parameters { \\
    fputs(#name "\\n", stderr); \\
    return ((int (*) parameters)dlsym(RTLD_NEXT, #name))(__VA_ARGS__); }
typedef int64_t id;
SPY(H5Dget_num_chunks, (id d, id s, void *n), d, s, n)
SPY(H5Dchunk_iter, (id d, id p, void *f, void *c), d, p, f, c)
SPY(H5Dget_chunk_storage_size, (id d, void *at, void *n), d, at, n)
SPY(H5Dget_chunk_info, (id d, id s, id n, void *at, void *m, void *a, void *z), d, s, n, at, m, a, z)
"""


def count_calls(*arguments):
    """Passes over a chunk index, and look-ups of single places."""
    Path("spy.c").write_text(SPY)
    run("cc", "-shared", "-fPIC", "spy.c", "-o", "spy.so", "-ldl")
    spied = {"LD_PRELOAD": str(Path("spy.so").absolute())}
    calls = collections.Counter(run("h5press", *arguments, env=spied).stderr.split())
    assert calls["H5Dget_num_chunks"] > 0
    passes = calls["H5Dget_num_chunks"] + calls["H5Dchunk_iter"] + calls["H5Dget_chunk_info"]
    return passes, calls["H5Dget_chunk_storage_size"]


def scatter(places, shape, maxshape=None, libver="earliest"):
    """One value in each place, each in a chunk of its own."""
    with h5py.File("in.h5", "w", libver=libver) as file:
        dataset = file.create_dataset("d", shape, "i4", maxshape=maxshape, chunks=(1,) * len(shape))
        for number, place in enumerate(places, 1):
            dataset.id.write_direct_chunk(place, np.int32(number).tobytes())


def assert_copied(places):
    with h5py.File("out.h5") as file:
        dataset = file["d"]
        assert dataset.id.get_num_chunks() == len(places)
        assert [dataset[place] for place in places] == list(range(1, len(places) + 1))


def random_places(count, shape):
    numbers = np.random.default_rng(0).choice(np.prod(shape), count, replace=False)
    return [tuple(map(int, np.unravel_index(number, shape))) for number in numbers]


@pytest.mark.parametrize(
    "shape, maxshape",
    [
        ((100, 3000), (100, None)),
        ((100, 3000), (170, None)),
        ((7, 5000, 9), (8, None, 11)),
        ((7, 9, 5000), (7, 9, None)),
        ((3000, 100), (None, 120)),
        ((3000, 100), (None, None)),
        ((3000, 100), (3100, 130)),
    ],
    ids=str,
)
def test_a_few_chunks_take_a_few_passes_over_any_index(shape, maxshape):
    places = random_places(3, shape)
    scatter(places, shape, maxshape, libver="v110")
    passes, probes = count_calls("repack", "--chunks", "keep", "in.h5", "out.h5")
    assert passes <= 2 * (1 + len(places))  # the input is listed once, and so is the output
    assert probes < np.prod(shape) / 100
    assert_copied(places)


def test_scattered_chunks_are_listed_once():
    places = random_places(1000, (10**5, 10**5))
    scatter(places, (10**5, 10**5))
    passes, _ = count_calls("repack", "--chunks", "keep", "in.h5", "out.h5")
    assert passes <= 2 * (1 + len(places))
    assert_copied(places)


def test_the_gaps_between_scattered_chunks_are_not_read():
    places = random_places(300, (1000, 1000))
    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset("d", (1000, 1000), "i4", chunks=(1, 1), compression="gzip")
        for number, place in enumerate(places, 1):
            dataset[place] = number
    _, probes = count_calls("repack", "--chunks", "keep", "in.h5", "out.h5")
    assert probes < 30 * len(places)
    assert_copied(places)


def test_runs_of_chunks_take_a_pass_for_each_run():
    places = [(row, column) for row in (5, 70000, 99999) for column in range(500, 1000)]
    scatter(places, (10**5, 10**5))
    passes, probes = count_calls("repack", "--chunks", "keep", "in.h5", "out.h5")
    assert passes <= 8
    assert probes < 10 * len(places)
    assert_copied(places)


def has_chunk_iter():
    command = Path(run("sh", "-c", "command -v h5press").stdout.strip())
    return b"H5Dchunk_iter" in command.read_bytes()


def test_too_many_scattered_chunks_are_refused_early():
    if has_chunk_iter():
        pytest.skip("this HDF5 has no such limit")
    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset("d", (230000, 10**5), "i1", chunks=(1, 1))
        for row in range(0, 230000, 1000):
            dataset[row : row + 1000, 0] = 1
    said = run("h5press", "repack", "--chunks", "keep", "in.h5", "out.h5", code=1).stderr
    assert "/d: its 230000 chunks are too scattered" in said
    assert not Path("out.h5").exists()
    assert not report("inspect", "in.h5")["datasets"][0]["chunks_skipping_filters"]


def test_a_slow_listing_shows_progress():
    if has_chunk_iter():
        pytest.skip("this HDF5 lists chunks in one pass")
    scatter(random_places(50, (10**5, 10**5)), (10**5, 10**5))
    screen, terminal = pty.openpty()
    subprocess.run(["h5press", "verify", "in.h5", "in.h5"], stderr=terminal, check=True)
    os.write(terminal, b"end")
    assert b"listing" in os.read(screen, 4096)


def peak_bytes(*arguments):
    done = run("/usr/bin/time", "-f%M", "h5press", *arguments)
    return int(done.stderr.split()[-1]) * 1024


@pytest.mark.parametrize(
    "shape, chunks, length",
    [((1000,), (1000,), 100_000), ((100, 500), (100, 500), 2000), ((200,), None, 500_000)],
    ids=str,
)
def test_variable_length_values_keep_to_the_memory(shape, chunks, length):
    def row(index):
        count = int(np.prod(shape[1:]))
        texts = [f"{index} {i} ".encode().ljust(length, b"x") for i in range(count)]
        return np.array(texts, object) if shape[1:] else texts[0]

    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset("d", shape, h5py.string_dtype(), chunks=chunks)
        for index in range(shape[0]):
            dataset[index] = row(index)
    cap = 24 * 2**20
    assert peak_bytes("repack", f"--memory={cap}", "in.h5", "out.h5") < 2 * cap
    with h5py.File("out.h5") as file:
        assert all(np.all(file["d"][index] == row(index)) for index in range(shape[0]))
    for path in "in.h5", "out.h5":
        Path(path).unlink()


def test_sparse_sequences_larger_than_the_memory_are_copied():
    kind = np.dtype([("id", "i4"), ("samples", h5py.vlen_dtype("f8"))])
    lengths = {0: 3, 1: 400_000, 2: 0, 3: 20_000, 8: 20_000, 9: 5, 11: 30_000}
    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset("d", (40,), kind, chunks=(4,))
        for index, length in lengths.items():
            dataset[index] = (index, np.arange(length, dtype="f8"))
    run("h5press", "repack", "--memory=2MiB", "--chunks=keep", "in.h5", "out.h5")
    with h5py.File("out.h5") as file:
        assert file["d"].id.get_num_chunks() == 2
        for index, length in lengths.items():
            assert file["d"][index]["id"] == index
            assert np.array_equal(file["d"][index]["samples"], np.arange(length))


def skips(path):
    found = report("inspect", path)
    (dataset,) = found["datasets"]
    assert dataset["all_chunks_checked"]
    warned = "skipped-filter" in [warning["code"] for warning in found["warnings"]]
    assert warned == (dataset["chunks_skipping_filters"] > 0)
    return dataset["chunks_skipping_filters"]


def test_inspect_counts_chunks_that_were_appended_without_the_plugin():
    store(field(), (PREDICT, 1, 2), optional=True, maxshape=(None, 64))
    assert skips("t.h5") == 0
    python(
        """
        import h5py
        with h5py.File("t.h5", "r+") as file:
            file["d"].resize(120, axis=0)
            file["d"][40:] = 1.2345""",
        env={"HDF5_PLUGIN_PRELOAD": "::"},
    )
    assert skips("t.h5") == 2
    assert "2 of 3 chunks skipped a filter" in run("h5press", "inspect", "t.h5").stdout
    run("h5press", "repack", "t.h5", "out.h5")
    assert skips("out.h5") == 0


def test_inspect_counts_skips_among_many_chunks():
    with h5py.File("t.h5", "w") as file:
        dataset = file.create_dataset("d", (90000,), "i1", chunks=(9,), compression="gzip")
        for number in range(6000):
            is_raw = number % 1000 == 7
            chunk = bytes(9) if is_raw else zlib.compress(bytes(9))
            dataset.id.write_direct_chunk((9 * number,), chunk, filter_mask=int(is_raw))
    assert skips("t.h5") == 6


# Notes each dataset that the command opens, by either call.
OPEN_SPY = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define SPY(name) int64_t name(int64_t at, const char *path, int64_t list) { \\
    if (strstr(path, "data")) fprintf(stderr, "%s\\n", strstr(path, "data")); \\
    return ((int64_t (*)(int64_t, const char *, int64_t))dlsym(RTLD_NEXT, #name))(at, path, list); }
SPY(H5Dopen2)
SPY(H5Oopen)
"""


@pytest.mark.parametrize("options", [[], ["--digits", "2"], ["--bits", "9"]])
def test_a_verified_repack_opens_a_dataset_four_times(options):
    count = 300  # more than a copy holds open
    with h5py.File("in.h5", "w", track_order=True) as file:
        scale = file.create_dataset("x", data=np.arange(8000.0))
        scale.make_scale()
        for number in range(count):
            values = np.random.default_rng(number).normal(280, 9, 8000).astype("f4")
            dataset = file.create_dataset(f"data_set{number}", data=values)
            dataset.attrs.update(units="K", missing_value=np.float32(-999))
            dataset.dims[0].attach_scale(scale)
    Path("spy.c").write_text(OPEN_SPY)
    run("cc", "-shared", "-fPIC", "spy.c", "-o", "spy.so", "-ldl")
    spied = {"LD_PRELOAD": str(Path("spy.so").absolute())}
    result = run("h5press", "repack", "in.h5", "out.h5", *options, env=spied)
    assert "verified" in result.stdout
    assert f"{count if options else 0} rounded" in result.stdout
    opens = collections.Counter(line for line in result.stderr.split() if line.startswith("data"))
    assert len(opens) == count
    assert max(opens.values()) <= 4


def test_references_lead_past_the_datasets_that_a_copy_holds_open():
    with h5py.File("in.h5", "w") as file:
        targets = [file.create_dataset(f"n{number}", data=[number]) for number in range(600)]
        file["a"] = np.array([target.ref for target in targets], h5py.ref_dtype)
        for number, target in enumerate(targets):
            target.attrs["other"] = targets[number * 7 % 600].ref
        file["a"].attrs["region"] = targets[-1].regionref[:1]
        file["a"].attrs["group"] = file.create_group("z/z").ref
    run("h5press", "repack", "in.h5", "out.h5")
    with h5py.File("out.h5") as file:
        targets = [file[reference] for reference in file["a"]]
        assert [target[0] for target in targets] == list(range(600))
        others = [file[target.attrs["other"]][0] for target in targets]
        assert others == [number * 7 % 600 for number in range(600)]
        assert file[file["a"].attrs["region"]][0] == 599
        assert file[file["a"].attrs["group"]] == file["z/z"]
