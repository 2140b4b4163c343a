"""Growth in CPU time and in peak memory, from a job to one ten times as large."""

import ctypes
import itertools
import math
import multiprocessing
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

import h5press
from command_cases import COMMAND
from harness import Bench, transfer

MOST_GROWTH = 12
CHUNK_MIB = (1, 10, 100)
FILES = (100, 1000)
SIDE = 256  # of a plane of 4-byte elements, four of which make a MiB
SCALED, RANKS, LABELS = 4, 5, 7  # predict's methods


class Cost(NamedTuple):
    seconds: float
    mib: float


def _status_mib(name: str) -> float:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _warm_up() -> None:
    """Touches the libraries' pages, whose cost would hide the growth of a small job."""
    with h5py.File("warm", "w", "core", backing_store=False) as file:
        for level in (1, 2):
            file.create_dataset(str(level), data=np.arange(4096.0), **h5press.Predict(level=level))
            file[str(level)][...]


def _cost_here(job: Callable[[], object]) -> Cost:
    _warm_up()
    ctypes.CDLL(None).malloc_trim(0)  # or what the parent has freed would be had for nothing
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = _status_mib("VmRSS"), time.process_time()
    job()
    return Cost(time.process_time() - start, _status_mib("VmHWM") - before)


def _apart(function: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, so that no job finds memory that another has used."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["run"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def _cost(job: Callable[[], object], runs: int) -> Cost:
    """The least of some runs."""
    costs = [_apart(_cost_here, job) for _ in range(runs)]
    return Cost(*map(min, zip(*costs, strict=True)))


def _report(bench: Bench, label: str, pairs: list[tuple[Cost, Cost]]) -> None:
    """The largest growth among pairs of a small job and a large one."""
    for i, measure in enumerate(("time", "memory")):
        most = max(large[i] / small[i] for small, large in pairs)
        bench.report(f"{label}: growth in {measure}", most, MOST_GROWTH, at_most=True)


def _waves(rng: np.random.Generator, planes: int) -> np.ndarray:
    """Whole numbers from 0 to 4,095."""
    z, y, x = np.indices((planes, SIDE, SIDE), "f4", sparse=True)
    smooth = 2000 + 2000 * np.sin(x / 40 + z / 5) * np.cos(y / 30 + z / 7)
    return smooth.astype("u2") + rng.integers(0, 8, smooth.shape, "u2")


def _scaled(rng: np.random.Generator, planes: int) -> np.ndarray:
    return _waves(rng, planes) / np.float32(64) + rng.uniform(250, 260, (planes, 1, 1)).astype("f4")


def _ranked(rng: np.random.Generator, planes: int) -> np.ndarray:
    return np.sort(rng.normal(size=4096)).astype("f4")[_waves(rng, planes)]


def _with_strays(rng: np.random.Generator, data: np.ndarray, count: int) -> np.ndarray:
    strays = np.arange(count) * data.size // count + rng.integers(0, data.size // count, count)
    data.ravel()[strays] += rng.random(count, "f4") / 100
    return data


def _nearly_scaled(rng: np.random.Generator, planes: int) -> np.ndarray:
    return _with_strays(rng, _scaled(rng, planes), planes * SIDE * SIDE // 200)


def _nearly_ranked(rng: np.random.Generator, planes: int) -> np.ndarray:
    """At any size, the table overflows only near the chunk's end."""
    return _with_strays(rng, _ranked(rng, planes), 2**16)


def _labels(rng: np.random.Generator, planes: int) -> np.ndarray:
    z, y, x = np.indices((planes, SIDE, SIDE), sparse=True)
    ids = rng.integers(0, 2**32, (planes // 9 + 1, 32, 32), "u4")
    rows, columns = y + 9 * np.sin(x / 11 + z / 4), x + 9 * np.sin(y / 13 + z / 3)
    return ids[z // 9, rows.astype("i2") // 23, columns.astype("i2") // 19]


def _hidden_rows(rng: np.random.Generator, planes: int) -> np.ndarray:
    count, channels = planes * SIDE * SIDE, 385
    steps = rng.integers(-9, 10, (math.ceil(count / channels), channels), "i4")
    steps[0] = rng.integers(0, 10**6, channels)
    return steps.cumsum(0, "i4").ravel()[:count]


# How each kind of chunk is made, and the method that it must get at each level, or None for any.
KINDS = {
    "floats that were integers": (_scaled, {1: SCALED, 2: SCALED}),
    "nearly on a grid": (_nearly_scaled, {1: None, 2: None}),
    "ranks": (_ranked, {1: RANKS, 2: RANKS}),
    "nearly in a table": (_nearly_ranked, {1: None, 2: None}),
    "labels": (_labels, {2: LABELS}),
    "hidden rows": (_hidden_rows, {1: None, 2: None}),
}


def _write(source: Path, target: Path, level: int) -> None:
    data = np.load(source)
    with h5py.File(target, "w") as file:
        options = h5press.Predict(level=level)
        dataset = file.create_dataset("d", data.shape, data.dtype, chunks=data.shape, **options)
        transfer(dataset.id, data, threads=0, writing=True)


def _read(path: Path) -> np.ndarray:
    with h5py.File(path) as file:
        return np.asarray(file["d"][...])


def _check(source: Path, path: Path, method: int | None) -> None:
    data = np.load(source)
    with h5py.File(path) as file:
        found = file["d"].id.read_direct_chunk((0,) * data.ndim)[1][1]
    if method not in (None, found):
        raise RuntimeError(f"a chunk of {data.shape} has method {found}, and not {method}")
    if not np.array_equal(_read(path), data):
        raise RuntimeError(f"predict read back wrong values of a chunk of {data.shape}")


def _chunks(bench: Bench) -> None:
    source, target = bench.scratch / "growth.npy", bench.scratch / "growth.h5"
    for kind, (make, methods) in KINDS.items():
        costs = {}
        for mib in CHUNK_MIB:
            np.save(source, make(np.random.default_rng(1), 4 * mib))
            runs = min(bench.rounds, 2) if mib == CHUNK_MIB[-1] else bench.rounds
            for level, method in methods.items():
                costs["write", level, mib] = _cost(partial(_write, source, target, level), runs)
                costs["read", level, mib] = _cost(partial(_read, target), runs)
                _apart(_check, source, target, method)
        for way in ("write", "read"):
            for small, large in itertools.pairwise(CHUNK_MIB):
                pairs = [(costs[way, level, small], costs[way, level, large]) for level in methods]
                _report(bench, f"{kind}, {small} to {large} MiB, {way}", pairs)
    source.unlink()
    target.unlink()


def _write_days(folder: Path, count: int) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"{day}.h5" for day in range(count)]
    maps = _ranked(np.random.default_rng(1), 4)[:, :32, :64]
    for day, path in enumerate(paths):
        with h5py.File(path, "w") as file:
            file["time"] = day + np.arange(len(maps)) / len(maps)
            file["time"].make_scale()
            file.create_dataset("t", data=maps, chunks=(1, *maps.shape[1:]))
            file["t"].dims[0].attach_scale(file["time"])
    return paths


def _in_place(bench: Bench, folder: Path) -> Cost:
    """The time of all its processes, and the peak of the largest."""
    figures = bench.scratch / "figures"
    repack = [COMMAND, "repack", "--in-place", "--force", "--codec=predict", "--bits=t=12", folder]
    timer = ["/usr/bin/time", "-f%U %S %M", "-o", figures]
    subprocess.run([*timer, *repack], check=True, stdout=subprocess.DEVNULL)
    user, system, kib = map(float, figures.read_text().split())
    return Cost(user + system, kib / 1024)


def _folders(bench: Bench) -> None:
    folder, repacks, joins = bench.scratch / "days", [], []
    for count in FILES:
        paths = _write_days(folder, count)
        repacks.append(_in_place(bench, folder))
        joins.append(_cost(partial(h5press.references, paths, concat="time"), runs=1))
        shutil.rmtree(folder)
    sizes = f"{FILES[0]} to {FILES[1]:,} files"
    _report(bench, f"repack --in-place, {sizes}", [(repacks[0], repacks[1])])
    _report(bench, f"joined references, {sizes}", [(joins[0], joins[1])])


def growth(bench: Bench) -> None:
    """Each row for chunks gives the worse of predict's two levels."""
    _chunks(bench)
    _folders(bench)
