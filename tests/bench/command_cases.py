"""The h5press command, appending, and MPI."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import h5py
import numpy as np

import h5press
from harness import BUILD, Bench, use_stock_filters
from object_store import reads_to_list_attributes, write_many_variables

COMMAND = BUILD / "bin" / "h5press"


def _seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _seconds_and_peak(bench: Bench, *arguments: object) -> tuple[float, float]:
    """Of a repack, in MiB. GNU time starts it, as our own child would inherit our peak."""
    peak = bench.scratch / "peak"
    seconds = _seconds(
        "/usr/bin/time", "-f%M", "-o", peak, COMMAND, "repack", "--force", *arguments
    )
    return seconds, int(peak.read_text()) / 1024


def _best_seconds(
    bench: Bench, commands: Sequence[Sequence[Any]], source: Path, target: Path
) -> list[float]:
    """Each command makes `target` from `source`, in turn. Both are removed."""
    best = [math.inf] * len(commands)
    for _ in range(min(bench.rounds, 2)):
        for i, command in enumerate(commands):
            best[i] = min(best[i], _seconds(*command, source, target))
            target.unlink()
    source.unlink()
    return best


def repack(bench: Bench) -> None:
    source, target = bench.scratch / "plain.h5", bench.scratch / "packed.h5"
    with h5py.File(source, "w") as file:
        for copy in range(math.ceil(100e6 / sum(array.data.nbytes for array in bench.arrays))):
            for array in bench.arrays:
                file.create_dataset(f"{copy}/{array.name}", data=array.data, chunks=array.chunks)
    ours = (COMMAND, "repack", "--codec", "gzip:4", "--threads", 2)
    commands = [("h5repack", "-f", "SHUF", "-f", "GZIP=4"), (*ours, "--no-verify"), ours]
    best = _best_seconds(bench, commands, source, target)
    bench.report("repack, two threads / h5repack", best[0] / best[1], 3)
    bench.report("repack, two threads, verified / h5repack", best[0] / best[2], 3.5)


def cmip7(bench: Bench) -> None:
    """400 maps with a chunk each, as CMOR writes them, against the call that cmip7repack makes."""
    source, target = bench.scratch / "tas.nc", bench.scratch / "published.nc"
    shape = (400, 180, 360)
    days = np.arange(shape[0], dtype="f8")
    variables = {
        "time": (days, "400"),
        "time_bnds": (np.stack([days, days + 1], axis=1), "400x2"),
        "tas": (np.resize(bench.arrays[0].data.astype("f4"), shape), "16x180x360"),
    }
    theirs = ["h5repack", f"--metadata_block_size={1 << 20}"]
    with h5py.File(source, "w") as file:
        for name, (data, chunks) in variables.items():
            layout = {"chunks": (1, *data.shape[1:]), "maxshape": (None, *data.shape[1:])}
            file.create_dataset(name, data=data, shuffle=True, compression=1, **layout)
            theirs += ["-l", f"/{name}:CHUNK={chunks}"]
            for stage in ("SHUF", "GZIP=4", "FLET"):
                theirs += ["-f", f"/{name}:{stage}"]
        file.attrs["variable_id"] = "tas"
        file["time"].attrs["bounds"] = "time_bnds"
    commands = [theirs, [COMMAND, "repack", "--cmip7", "--threads", "2"]]
    best = _best_seconds(bench, commands, source, target)
    bench.report("repack --cmip7, two threads, verified / h5repack", best[0] / best[1], 4)


def cloud(bench: Bench) -> None:
    source, target = bench.scratch / "many.nc", bench.scratch / "cloud.nc"
    write_many_variables(source)
    report = subprocess.check_output([COMMAND, "repack", "--cloud", "--json", source, target])
    settings = json.loads(report)["reader"]["h5py"]
    bench.report(
        "300 variables, reads to list all attributes: before", reads_to_list_attributes(source)
    )
    bench.report(
        "300 variables, reads to list all attributes: --cloud",
        reads_to_list_attributes(target, **settings),
        10,
        at_most=True,
    )


def rechunk(bench: Bench) -> None:
    side, band = 32768, 512
    source, target = bench.scratch / "rows.h5", bench.scratch / "columns.h5"
    values = np.resize(bench.arrays[0].data.astype("f4"), (band, side))
    with h5py.File(source, "w") as file:
        dataset = file.create_dataset(
            "data", (side, side), "f4", chunks=(8, side), **h5press.Predict()
        )
        for first in range(0, side, band):
            h5press.write(dataset, np.s_[first : first + band], values)
    options = ("--chunks", f"{side}x8", "--codec", "predict", "--memory", "256MiB")
    seconds, peak = _seconds_and_peak(bench, *options, source, target)
    source.unlink()
    target.unlink()
    bench.report(
        "4 GiB, rows to columns, --memory 256MiB: peak MiB",
        peak,
        400,
        at_most=True,
    )
    bench.report("4 GiB, rows to columns, verified: seconds", seconds)


def scale(bench: Bench) -> None:
    """Repacks a job, and one ten times as large: (datasets, chunks in each, bytes in a chunk)."""
    source, target = bench.scratch / "scale.h5", bench.scratch / "scaled.h5"
    large_chunks = [(1, 3, 10 << 20), (1, 3, 100 << 20)]
    for label, codec, jobs in [
        ("chunks of 10 to 100 MiB", "predict", large_chunks),
        ("the same with predict:2", "predict:2", large_chunks),
        ("10,000 to 100,000 chunks", "predict", [(1, 10_000, 4096), (1, 100_000, 4096)]),
        ("1,000 to 10,000 datasets", "predict", [(1000, 2, 4096), (10_000, 2, 4096)]),
    ]:
        costs = []
        for datasets, chunks, size in jobs:
            data = np.resize(bench.arrays[0].data.astype("f4"), (chunks, size // 4))
            with h5py.File(source, "w") as file:
                for i in range(datasets):
                    file.create_dataset(str(i), data=data, chunks=(1, size // 4))
            runs = 1 if costs else 2  # a slow run of the small job would hide growth
            job = ("--codec", codec, source, target)
            costs.append(min(_seconds_and_peak(bench, *job) for _ in range(runs)))
        for i, measure in enumerate(("time", "memory")):
            bench.report(
                f"repack, {label}: growth in {measure}", costs[1][i] / costs[0][i], 12, at_most=True
            )


def append(bench: Bench) -> None:
    """2,000 frames of 8 replicas of a 50-atom chain that diffuses, appended one at a time."""
    use_stock_filters()
    rng = np.random.default_rng(3)
    shape = (8, 50, 3)
    chains = np.cumsum(rng.normal(0, 0.09, shape), axis=1) + 3
    frames = (chains + np.cumsum(rng.normal(0, 0.01, (2000, *shape)), axis=0)).astype("f4")
    advice = h5press.advise_chunks(
        (0, *shape), "f4", append_axis=0, compressed=True, path=bench.scratch
    )
    setups = {
        "one-frame gzip": {"chunks": (1, *shape), "shuffle": True, "compression": "gzip"},
        "advised predict": {"chunks": advice.chunks, **h5press.Predict(digits=3)},
    }
    best = dict.fromkeys(setups, math.inf)
    for _ in range(bench.rounds):
        for name, options in setups.items():
            start = time.perf_counter()
            with h5py.File(bench.scratch / name, "w", rdcc_nbytes=advice.cache_bytes) as file:
                dataset = file.create_dataset(
                    "x", (0, *shape), "f4", maxshape=(None, *shape), **options
                ).id
                memory = h5py.h5s.create_simple(shape)
                for step, frame in enumerate(frames):
                    dataset.set_extent((step + 1, *shape))
                    space = dataset.get_space()
                    space.select_hyperslab((step, 0, 0, 0), (1, *shape))
                    dataset.write(memory, space, frame)
            best[name] = min(best[name], time.perf_counter() - start)
    for name in setups:
        bench.report(
            f"appended trajectory, {name}: MB", (bench.scratch / name).stat().st_size / 1e6
        )
        bench.report(f"appended trajectory, {name}: ms", best[name] * 1000)


def mpi(bench: Bench) -> None:
    """Collective writes of 16 chunks or more on two ranks, by the program in mpi_write.c."""
    if not shutil.which("h5pcc"):
        print("h5pcc is not installed, so MPI is left out", file=sys.stderr)
        return
    here = Path(__file__).parent
    program, source = bench.scratch / "mpi_write", bench.scratch / "mpi.h5"
    subprocess.run(
        ["h5pcc", "-shlib", "-O2", here / "mpi_write.c", "-o", program],
        check=True,
        cwd=bench.scratch,
    )
    gains = []
    for array in bench.arrays:
        array = replace(array, data=array.rounded()).repeated_to(16)
        with h5py.File(source, "w") as file:
            file.create_dataset("data", data=array.data, chunks=array.chunks, fillvalue=array.fill)
        mode = ["0", "0"] if array.digits is None else ["1", str(array.digits)]
        output = subprocess.check_output(
            [here.parent / "mpirun.sh", "2", program, source, bench.scratch / "out.h5", *mode],
            env={**os.environ, "HDF5_PLUGIN_PATH": h5press.PLUGIN_PATH},
        )
        gzip_seconds, predict_seconds = map(float, output.split())
        gains.append(gzip_seconds / predict_seconds)
    bench.report("MPI, 2 ranks, predict / gzip 4, rounded: write", geometric_mean(gains), 5)
