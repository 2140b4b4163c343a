"""The h5press benchmark. docs/benchmark.md describes the cases and the method."""

import argparse
import json
import os
import platform
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

# PYTHONPATH comes first, so that another build can be measured.
sys.path.append(str(Path(__file__).resolve().parents[2] / "build" / "python"))

import h5py

import command_cases
import filter_cases
import h5press
import harness
import micro_cases

CASES = {
    case.__name__: case
    for case in (
        filter_cases.predict,
        filter_cases.small_chunks,
        filter_cases.deflate,
        filter_cases.zstd,
        micro_cases.quantize,
        micro_cases.reopen,
        filter_cases.accelerated,
        filter_cases.threads,
        command_cases.repack,
        command_cases.cloud,
        command_cases.rechunk,
        command_cases.scale,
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
        "hdf5plugin": getattr(filter_cases.hdf5plugin, "version", None),
    }


def print_row(row: dict[str, Any]) -> None:
    target = "" if row["target"] is None else f"{'≤' if row['at_most'] else '≥'} {row['target']:g}"
    verdict = {None: "", True: "met", False: "MISSED"}[row["met"]]
    print(f"| {row['case']:<62} | {row['value']:>8.4g} | {target:<7} | {verdict:<6} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of HDF5 files")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=CASES,
        default=list(CASES),
        metavar="CASE",
        help=", ".join(CASES),
    )
    parser.add_argument("--rounds", type=int, default=5, help="the best of so many counts")
    parser.add_argument("--scratch", help="the folder for temporary files")
    parser.add_argument(
        "--json", type=Path, help="write the JSON there, with every array's figures"
    )
    arguments = parser.parse_args()
    arrays = harness.load(arguments.folder) if arguments.folder.is_dir() else []
    if not arrays:
        parser.error(
            f"{arguments.folder} holds no HDF5 file with a numeric dataset of 64 KiB or more"
        )
    if not filter_cases.hdf5plugin:
        print("hdf5plugin is not installed, so the peers are left out", file=sys.stderr)

    print(f"| {'case':<62} | measured | target  |        |")
    print(f"|{'-' * 64}|---------:|---------|--------|")
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        bench = harness.Bench(arrays, Path(scratch), arguments.rounds)
        for name in arguments.only:
            printed = len(bench.rows)
            CASES[name](bench)
            for row in bench.rows[printed:]:
                print_row(row)
    report = {"machine": machine(), "rows": bench.rows}
    if arguments.json:
        arguments.json.write_text(
            json.dumps({**report, "races": bench.details}, default=asdict) + "\n"
        )
    else:
        print(f"\n{json.dumps(report)}")


if __name__ == "__main__":
    main()
