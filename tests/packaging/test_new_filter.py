"""A new filter is one folder and one line. This adds one to a copy of the tree, and builds that."""

import json
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np

from commands import ROOT, run

# It stores each byte plus the level. FAULT lets the test see that the fuzzer reaches it.
TOY = """
#include "common/codec/filter.h"
#include <stdlib.h>

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    *values = (struct h5press_values){1, {values->count ? values->at[0] : 1}};
    return form && error;
}
static size_t bound(size_t size) { return size; }
static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *length)
{
    unsigned level = (call->count ? call->values[0] : 0) + (getenv("FAULT") != NULL);
    for (*length = 0; *length < size; ++*length)
        out[*length] = (uint8_t)(in[*length] + level);
    return true;
}
static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    *result = (struct h5press_estimate){size, true};
    return call && in;
}
static enum h5press_outcome decode(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *length)
{
    for (*length = 0; *length < size; ++*length)
        out[*length] = (uint8_t)(in[*length] - (call->count ? call->values[0] : 0));
    return H5PRESS_DECODED;
}
static const struct h5press_recipe recipe = {"toy", 1, 7, 3, .wants_shuffle = true};
const struct h5press_filter h5press_toy_filter = {
    .id = 300, .name = "h5press toy", .recipes = &recipe, .recipe_count = 1,
    .configure = configure, .bound = bound, .encode = encode, .estimate = estimate, .decode = decode,
};
"""


def test_the_command_and_the_fuzzers_know_a_new_filter():
    shutil.copytree(ROOT, "tree", ignore=shutil.ignore_patterns("build", "build-*", ".*"))
    Path("tree/filters/toy").mkdir()
    Path("tree/filters/toy/toy.c").write_text(TOY)
    filters = Path("tree/filters/CMakeLists.txt")
    filters.write_text(filters.read_text().replace("\n  zstd\n", "\n  toy\n  zstd\n"))
    run("cmake", "-S", "tree", "-B", "b", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None")
    run("ninja", "-C", "b", "h5press_command", "h5press_toy", "fuzz_round_trip", "fuzz_values")

    def report(*arguments):
        return json.loads(run("b/bin/h5press", *arguments, "--json"))

    with h5py.File("in.h5", "w") as file:
        file["d"] = np.arange(30000.0)
    assert report("repack", "--codec", "d=toy:5", "in.h5", "out.h5")["verified"]
    stages = report("inspect", "out.h5")["datasets"][0]["filters"]
    assert [(stage["name"], stage["values"]) for stage in stages] == [
        ("shuffle", [8]),
        ("toy", [5]),
    ]
    assert "toy" in [trial["name"] for trial in report("compare", "in.h5")["codecs"]]
    assert "toy" in run("b/bin/h5press", "repack", "--help")
    assert Path("b/plugins/libh5press_toy.so").exists()

    # The byte that chooses the filter takes every value.
    for fuzzer, before, after in (
        ("round_trip", b"\1\0\5", bytes(3)),
        ("values", b"", b"\1\2data"),
    ):
        inputs = [Path(f"{fuzzer}-{choice}") for choice in range(256)]
        for choice, path in enumerate(inputs):
            path.write_bytes(before + bytes([choice]) + after)
        command = [f"b/tests/fuzz_{fuzzer}", *inputs]
        run(*command)
        assert subprocess.run(command, env={"FAULT": "1"}, check=False).returncode != 0
