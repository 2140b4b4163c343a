"""The h5press benchmark. docs/benchmark.md describes the cases and the method."""

import argparse
import json
import os
import platform
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

# PYTHONPATH comes first, so that another build can be measured.
sys.path.append(str(Path(__file__).resolve().parents[2] / "build" / "python"))

import h5py

import classic_cases
import command_cases
import contenders
import deflate_cases
import filter_cases
import growth_cases
import h5press
import harness
import kinds_cases
import micro_cases
import older_cases
import page
import predict_cases
import preload_cases
import shared_id_cases
import zarr_cases

CASE_WIDTH = 72
SECTIONS = {
    case.__name__: case
    for case in (
        predict_cases.rounded,
        predict_cases.lossless,
        kinds_cases.kinds,
        older_cases.older,
        predict_cases.bounds,
        predict_cases.small_chunks,
        predict_cases.frames,
        predict_cases.members,
        zarr_cases.zarr,
        deflate_cases.deflate,
        filter_cases.zstd,
        shared_id_cases.bitshuffle,
        shared_id_cases.shared_ids,
        micro_cases.quantize,
        micro_cases.reopen,
        deflate_cases.accelerated,
        filter_cases.threads,
        preload_cases.run_threads,
        command_cases.repack,
        command_cases.cmip7,
        older_cases.older_repack,
        classic_cases.netcdf3,
        command_cases.cloud,
        command_cases.rechunk,
        command_cases.scale,
        growth_cases.growth,
        command_cases.append,
        command_cases.mpi,
    )
}


def machine() -> dict[str, Any]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "cpu": models[0] if models else platform.machine(),
        "cpus": len(os.sched_getaffinity(0)),
        "hdf5": h5py.version.hdf5_version,
        "h5press": h5press.__version__,
        "hdf5plugin": getattr(contenders.hdf5plugin, "version", None),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="HDF5 files, with more in frames/ and kinds/")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=SECTIONS,
        default=list(SECTIONS),
        metavar="SECTION",
        help=", ".join(SECTIONS),
    )
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many counts")
    parser.add_argument(
        "--older", type=Path, metavar="BUILD", help="an older build's folder, to race"
    )
    parser.add_argument("--scratch", help="the folder for temporary files")
    parser.add_argument(
        "--json", type=Path, help="write the JSON there, with every array's figures"
    )
    parser.add_argument(
        "--publish", action="store_true", help="rewrite the page's tables and its chart in docs/"
    )
    arguments = parser.parse_args()
    if arguments.publish and set(arguments.only) != set(SECTIONS):
        parser.error("--publish needs every section; page.py joins the JSON of partial runs")
    older = arguments.older and arguments.older.resolve()
    for part in (older_cases.PLUGIN, older_cases.COMMAND):
        if older and not (older / part).is_file():
            parser.error(f"{older} is no build of h5press: it lacks {part}")
    arrays = harness.load(arguments.folder)
    if not arrays:
        parser.error(
            f"{arguments.folder} holds no HDF5 file with a numeric dataset of 64 KiB or more"
        )
    if not contenders.hdf5plugin:
        print("hdf5plugin is not installed, so the peers are left out", file=sys.stderr)

    print(f"| {'case':<{CASE_WIDTH}} | measured | target  | missed |")
    print(f"|{'-' * (CASE_WIDTH + 2)}|---------:|---------|--------|")
    sections, seconds = {}, {}
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        needs_frames = {"frames", "bitshuffle"} & set(arguments.only)
        frames = harness.load(arguments.folder / "frames") if needs_frames else []
        kinds = harness.load(arguments.folder / "kinds")
        bench = harness.Bench(arrays, frames, kinds, Path(scratch), arguments.rounds, older)
        for name in arguments.only:
            start = time.perf_counter()
            sections[name] = bench.rows = []
            SECTIONS[name](bench)
            seconds[name] = round(time.perf_counter() - start, 1)
            for row in bench.rows:
                print(page.format_row(row, CASE_WIDTH), flush=True)
    met = [row["met"] for rows in sections.values() for row in rows if row["met"] is not None]
    print(f"\n{met.count(False)} of {len(met)} targets missed, in {sum(seconds.values()):.0f} s")

    report = {"machine": machine(), "seconds": seconds, "sections": sections}
    text = json.dumps({**report, "races": bench.details}, default=asdict)
    if arguments.json:
        arguments.json.write_text(text + "\n")
    if arguments.publish:
        page.publish([json.loads(text)])


if __name__ == "__main__":
    main()
