"""Times the codecs of two builds side by side, and prints the second's time over the first's as JSON.
Usage: compare_speed.py PACKAGE_FOLDER PACKAGE_FOLDER"""

import importlib
import json
import statistics
import sys
import time
import types
from functools import partial

import numpy as np

CODECS = (
    *("predict:1", "predict:2", "deflate:1", "deflate:4", "zstd:3", "lz4:0", "lzf:0", "bzip2:9"),
    *("bitshuffle-lz4:0", "blosc-lz4:5", "blosc-blosclz:5", "blosc-zstd:3", "blosc-zlib:3"),
)
DIGITS = 1
PAIRS = 31


def codec_module(name, folder):
    """The package's codecs under another name, without the rest of it."""
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [folder]
    return importlib.import_module(f"{name}._codec")


def seconds(call):
    start = time.thread_time()
    call()
    return time.thread_time() - start


def ratio(first, second):
    """They take turns, and turns at going first, so that a busy machine slows both alike."""
    ratios = []
    for turn in range(PAIRS):
        times = {call: seconds(call) for call in ((first, second), (second, first))[turn % 2]}
        ratios.append(times[second] / times[first])
    return round(statistics.median(ratios), 3)


builds = [codec_module(f"build{i}", folder) for i, folder in enumerate(sys.argv[1:])]
y, x = np.indices((256, 512))
noise = np.random.default_rng(0).normal(0, 0.05, x.shape)
values = (280 + 20 * np.sin(x / 40) * np.cos(y / 30) + noise).astype("f4")
results = {}
for codec in CODECS:
    name, level = codec.split(":")
    writes, reads = [], []
    for build in builds:
        shuffle = name in ("deflate", "zstd", "lz4", "lzf", "bzip2")
        settings = build.Settings(name.encode(), int(level), shuffle, DIGITS, 2)
        writes.append(partial(build.encode, values, settings))
        chunk = np.frombuffer(writes[0](), "u1")
        reads.append(partial(build.decode_array, chunk, settings, values.shape, values.dtype))
        assert abs(reads[-1]() - values).max() <= 0.005
    results[f"{codec} write"], results[f"{codec} read"] = ratio(*writes), ratio(*reads)
print(json.dumps(results))
