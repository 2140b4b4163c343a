"""The quickstart's demo: stock h5repack writes with the plugins, and stock readers read."""

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

DIGITS = 2
PREDICT = 48504
PIPELINES = {
    "shuffle + gzip 4 (built in)": ["SHUF", "GZIP=4"],
    "shuffle + zstd 3": ["SHUF", "UD=32015,0,1,3"],
    "predict": [f"UD={PREDICT},0,1,0"],
    "predict:2": [f"UD={PREDICT},0,3,0,0,2"],
    f"predict, {DIGITS} digits": [f"UD={PREDICT},0,2,1,{DIGITS}"],
    f"predict:2, {DIGITS} digits": [f"UD={PREDICT},0,3,1,{DIGITS},2"],
}
NEXT = """
Next, put h5press and its plugins where your programs find them:
  export PATH={bin}:$PATH HDF5_PLUGIN_PATH={plugins}
Then shrink a file or folder of yours, without loss:
  h5press repack --codec predict:2 IN OUT
Without --codec, readers need no plugin. docs/choosing.md helps you choose."""


def make_sample(path: Path) -> Path:
    """Something like a month of temperatures: waves that drift, and noise."""
    day, lat, lon = np.ix_(np.arange(32), np.linspace(-1.5, 1.5, 360), np.linspace(0, 6.28, 720))
    kelvin = (
        250 + 45 * np.cos(lat) + 6 * np.sin(5 * lon + day / 5) * np.sin(4 * lat + np.cos(3 * lon))
    )
    kelvin += np.random.default_rng(1).normal(0, 0.02, kelvin.shape)
    with h5py.File(path, "w") as file:
        file.create_dataset("temperature", data=kelvin.astype("f4"), chunks=(1, 360, 720))
    return path


def datasets(file: h5py.File) -> list[str]:
    names: list[str] = []
    file.visit(names.append)
    return [name for name in names if isinstance(file[name], h5py.Dataset)]


def check_size(source: Path) -> None:
    """h5repack writes out even virtual data, and the demo holds each dataset whole."""
    with h5py.File(source) as file:
        for name in datasets(file):
            if file[name].shape and file[name].nbytes > 2**31:
                sys.exit(
                    f"{name!r} is too large for the demo; try h5press compare and h5press repack"
                )


def arrays(file: h5py.File) -> list[str]:
    """The numeric datasets that h5repack has filtered, the largest first."""
    found = [n for n in datasets(file) if file[n].chunks and file[n].dtype.kind in "iuf"]
    return sorted((n for n in found if file[n].size), key=lambda name: -file[name].nbytes)


def check(source: Path, result: Path) -> tuple[float, float, str]:
    """Reads the result through h5py. Gives MB/s, the largest error and the largest dataset."""
    seconds = megabytes = error = 0.0
    with h5py.File(source) as before, h5py.File(result) as after:
        names = arrays(after)
        if not names:
            sys.exit(f"{source} has no numeric array that h5repack would compress")
        for name in names:
            original, dataset = before[name][...], after[name]
            values = original.copy()
            start = time.perf_counter()
            dataset.read_direct(values)
            seconds += time.perf_counter() - start
            megabytes += values.nbytes / 1e6
            changed = (values != original) & ~(np.isnan(values) & np.isnan(original))
            error = max(
                error, np.abs(values[changed].astype("f8") - original[changed]).max(initial=0)
            )
    return megabytes / seconds, error, names[0]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(done.stderr.strip() or f"{command[0]} failed")
    return done.stdout


def main(build: Path, given: list[str]) -> None:
    h5press = build / "bin" / "h5press"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(given[0]).absolute() if given else make_sample(Path(folder, "sample.h5"))
        result = Path(folder, "repacked.h5")
        # First, since it names the cause if the file cannot be read.
        run(h5press, "doctor", source)

        title = f"{source.name!r}, {source.stat().st_size / 1e6:.2f} MB"
        if not h5py.is_hdf5(source):  # netCDF-3, which h5repack cannot read
            classic, source = source, Path(folder, "netcdf-4.nc")
            run(h5press, "repack", "--codec", "none", classic, source)
            title += ", as netCDF-4"
        check_size(source)

        print(f"\n{title}, through h5repack -f:\n")
        print(f"{'':28}{'size, MB':>9}{'repack, s':>11}{'read, MB/s':>12}{'largest error':>15}")
        for label, filters in PIPELINES.items():
            start = time.perf_counter()
            run("h5repack", *(word for f in filters for word in ("-f", f)), source, result)
            seconds = time.perf_counter() - start
            speed, error, largest = check(source, result)
            size = result.stat().st_size / 1e6
            print(f"{label:28}{size:9.2f}{seconds:11.2f}{speed:12.0f}{error:15.3g}", flush=True)

        # h5repack exits with 0 when it drops a filter, so look.
        dump = run("h5dump", "-p", "-d", largest, "-b", "LE", "-o", Path(folder, "values"), result)
        if f"FILTER_ID {PREDICT}" not in dump:
            sys.exit(f"h5repack did not apply the filter to {largest!r}")
    print(f"\nStock h5dump read {largest!r} back through the plugin.")
    print(NEXT.format(**{name: shlex.quote(str(build / name)) for name in ("bin", "plugins")}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
