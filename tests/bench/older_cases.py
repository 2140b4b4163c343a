"""This build against an older one, which --older names. The targets are over release 1.1."""

import math
import multiprocessing
import os
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import h5py
import numpy as np

from contenders import LEVELS, predict
from harness import BUILD, Array, Bench, Results, gain, register_plugin

PLUGIN, COMMAND = "plugins/libh5press_predict.so", "bin/h5press"  # in a build's folder
# By H5PRESS_SIMD's name: what the CPU must have, and the read targets for each level.
INSTRUCTION_SETS = {
    "avx512": ({"avx512f", "avx512bw", "avx512dq", "avx512vl"}, {1: 1.15, 2: 1.3}),
    "avx2": ({"avx2"}, {1: 1.08, 2: 1.1}),
}
WRITE_TARGETS = {1: 0.97, 2: 1.15}
SMALL_DATASETS = 10_000


def _older_build(bench: Bench, section: str) -> Path | None:
    if not bench.older:
        print(f"{section} is skipped: it needs --older", file=sys.stderr)
    return bench.older


def _race(bench: Bench, build: Path, rounding: str, levels: tuple[int, ...] = (1, 2)) -> Results:
    """Each level of both builds in turn. Each build reads what it wrote."""
    racers = []
    for ours in (predict(level, rounding) for level in levels):
        prepare = partial(register_plugin, build / PLUGIN)
        racers += [ours, replace(ours, name=f"older {ours.name}", prepare=prepare)]
    return bench.race("older", racers)


def _race_with(instruction_set: str, bench: Bench, build: Path) -> Results:
    """In a new process, as a plugin chooses its instruction set only once."""
    with (
        mock.patch.dict(os.environ, H5PRESS_SIMD=instruction_set),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return pool.submit(_race, bench, build, "inside").result()


def _gain(results: Results, level: int, measure: str) -> float:
    return gain(results, LEVELS[level], f"older {LEVELS[level]}", measure)


def _images() -> Array:
    """Colour images with a photograph's spectrum: amplitudes fall as 1 / frequency, the channels
    share most of their detail, and a sensor adds a little noise."""
    count, side, channels = 170, 64, 3
    rng = np.random.default_rng(4)
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side))) + 1 / side
    white = rng.normal(size=(count, 1 + channels, side, side))
    fields = np.fft.irfft2(np.fft.rfft2(white) / frequency)
    brightness, colour = np.split(fields / fields.std(), [1], axis=1)
    pixels = 120 + 45 * brightness + 10 * colour + rng.normal(0, 1, colour.shape)
    data = np.moveaxis(pixels, 1, -1).clip(0, 255).astype("u1", order="C")
    return Array("images", data, (count // 2, side, side, channels), 0, None)


def older(bench: Bench) -> None:
    if not (build := _older_build(bench, "older")):
        return
    cpu_has = set(Path("/proc/cpuinfo").read_text().split())
    races = {}
    for name, (needs, read_targets) in INSTRUCTION_SETS.items():
        if needs <= cpu_has:
            races[name] = _race_with(name, replace(bench, frames=[], kinds=[]), build)
        for measure, targets in (("read", read_targets), ("write", WRITE_TARGETS)):
            for level, target in targets.items():
                case = f"{LEVELS[level]} / older, rounded, {name}: {measure}"
                if name in races:
                    bench.report(case, _gain(races[name], level, measure), target)
                else:
                    bench.skip(case, f"the CPU lacks {name}", target)

    for setting, rounding in (("rounded", "inside"), ("lossless", "none")):
        races[setting] = _race(replace(bench, rounds=1), build, rounding)
        for level, name in LEVELS.items():
            size = 1 / _gain(races[setting], level, "ratio")
            bench.report(f"{name} / older, {setting}: size", size, 1.01, at_most=True)

    races["images"] = _race(replace(bench, arrays=[_images()]), build, "none", levels=(2,))
    case = f"{LEVELS[2]} / older, 64 x 64 x 3 images"
    bench.report(f"{case}: read", _gain(races["images"], 2, "read"), 4)
    bench.report(f"{case}: size", 1 / _gain(races["images"], 2, "ratio"))
    del bench.details["older"]
    bench.details.update({f"older, {name}": results for name, results in races.items()})


def _cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def older_repack(bench: Bench) -> None:
    if not (build := _older_build(bench, "older_repack")):
        return
    source, target = bench.scratch / "small.h5", bench.scratch / "repacked.h5"
    data = np.resize(bench.arrays[0].data.astype("f4"), (2, 1024))
    with h5py.File(source, "w") as file:
        for i in range(SMALL_DATASETS):
            file.create_dataset(str(i), data=data, chunks=(1, 1024))
    best = [math.inf, math.inf]
    for _ in range(min(bench.rounds, 2)):
        for i, folder in enumerate((BUILD, build)):
            seconds = _cpu_seconds(folder / COMMAND, "repack", "--codec", "predict", source, target)
            best[i] = min(best[i], seconds)
            target.unlink()
    source.unlink()
    case = f"repack / older, {SMALL_DATASETS:,} small datasets, verified: CPU time"
    bench.report(case, best[0] / best[1], 0.7, at_most=True)
