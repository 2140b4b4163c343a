import json
import math
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import h5py
import numpy as np
import pytest

from conftest import BUILD, ROOT

GZIP, SHUFFLE, FLETCHER32, SZIP, NBIT, SCALEOFFSET = range(1, 7)
ZSTD, BITROUND, DEFLATE, QUANTIZE, PASSTHROUGH, PREDICT = 32015, 32032, 48501, 48502, 48503, 48504
BZIP2, LZF, BLOSC, LZ4, BITSHUFFLE = 307, 32000, 32001, 32004, 32008
OLD_HDF5 = h5py.version.hdf5_version_tuple < (2,)
IN_CONDA = (Path(sys.prefix) / "conda-meta").is_dir()
CORPUS = ROOT.parent / "shared" / "corpus"
NO_PLUGINS = {"HDF5_PLUGIN_PATH": str(ROOT / "docs")}


def corpus(pattern):
    """Parameters for the real files, which need not be there."""
    paths = [path for path in sorted(CORPUS.glob(pattern)) if path.suffix != ".md"]
    absent = pytest.param(None, marks=pytest.mark.skip(reason="no corpus"))
    return [pytest.param(path, id=path.name) for path in paths] or [absent]


def import_pytables():
    """Importing it puts its own bzip2 and Blosc filters in the place of the plugins under test."""
    tables = pytest.importorskip("tables")
    for id_ in filter(h5py.h5z.filter_avail, (BZIP2, BLOSC)):
        h5py.h5z.unregister_filter(id_)
    return tables


def run(*command, code=0, env=None, **more):
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        errors="surrogateescape",
        env={**os.environ, **(env or {})},
        timeout=900,
        **more,
    )
    assert code is None or done.returncode == code, done.stdout[-2000:] + done.stderr[-4000:]
    return done


def without(capability):
    """The start of a command that lacks one of root's rights."""
    prefix = ["setpriv", f"--bounding-set=-{capability}", f"--inh-caps=-{capability}"]
    if os.geteuid() != 0 or not shutil.which("setpriv") or run(*prefix, "true", code=None).stderr:
        pytest.skip("only root can set this up, and it needs setpriv")
    return prefix


def python(source, **more):
    return run(sys.executable, "-c", textwrap.dedent(source), **more)


def report(*arguments, **more):
    return json.loads(run("h5press", *arguments, "--json", **more).stdout)


def repack(options="", source="in.h5", target=None, **more):
    """Of one file, by default into out.h5 or out.nc. The options are split at blanks."""
    target = target or f"out{Path(source).suffix}"
    return run("h5press", "repack", *options.split(), source, target, **more)


def plans(*options, source="in.h5"):
    """Repacks into out.h5, and returns the report of each dataset, by its path without the /."""
    done = report("repack", "--force", *options, source, "out.h5")
    return {dataset["path"].lstrip("/"): dataset for dataset in done["datasets"]}


def by_path(entries):
    return {entry["path"]: entry for entry in entries}


def claims(verdict):
    """From verify's report, the declared rounding of each dataset that has one."""
    return {entry["path"]: entry["claim"] for entry in verdict["rounded"]}


def compile_c(source, program, *flags):
    """Against the HDF5 that this Python uses."""
    if IN_CONDA:
        stack = [
            f"-I{sys.prefix}/include",
            f"-L{sys.prefix}/lib",
            f"-Wl,-rpath,{sys.prefix}/lib",
            "-lhdf5",
        ]
    else:
        stack = run("pkg-config", "--cflags", "--libs", "hdf5-serial").stdout.split()
    run(
        "cc",
        "-std=c11",
        "-Wall",
        "-Werror",
        source,
        "-o",
        program,
        *library_flags(),
        *flags,
        *stack,
        "-lm",
    )
    return Path(program).absolute()


def debian_flags(package):
    flags = run("pkg-config", "--cflags", "--libs", package, code=None)
    return flags.stdout.split() if flags.returncode == 0 else pytest.skip(f"no {package}")


def library_flags():
    return [f"-I{ROOT}/lib", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lh5press"]


def field(shape=(40, 64), dtype="f4", seed=0):
    """Smooth, with noise, and of both signs unless the type has none."""
    waves = sum(np.sin(axis / 7 + i) for i, axis in enumerate(np.indices(shape)))
    values = 25 * waves / len(shape) + np.random.default_rng(seed).normal(0, 0.1, shape)
    return (values + 30 * (np.dtype(dtype).kind == "u")).astype(dtype)


def properties(*stages, optional=False):
    """Each stage is an id, or a tuple of an id and its values."""
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    for stage in stages:
        id_, *values = stage if isinstance(stage, tuple) else (stage,)
        dcpl.set_filter(id_, int(optional), tuple(value & 0xFFFFFFFF for value in values))
    return dcpl


def store(data, *stages, path="t.h5", chunks=None, optional=False, **more):
    with h5py.File(path, "w") as file:
        file.create_dataset(
            "d",
            data=data,
            chunks=chunks or data.shape,
            dcpl=properties(*stages, optional=optional),
            **more,
        )


def load(path="t.h5", name="d"):
    with h5py.File(path) as file:
        return file[name][...]


def round_trip(data, *stages, **more):
    """Through a closed file, since the chunk cache would return the data unfiltered."""
    store(data, *stages, **more)
    assert list(filters()) == list(
        dict.fromkeys(s[0] if isinstance(s, tuple) else s for s in stages)
    )
    return load()


def filters(path="t.h5", name="d"):
    """The stored values by id, in pipeline order."""
    with h5py.File(path) as file:
        dcpl = file[name].id.get_create_plist()
        return {f[0]: f[2] for f in map(dcpl.get_filter, range(dcpl.get_nfilters()))}


def stored_size(path="t.h5", name="d"):
    with h5py.File(path) as file:
        return file[name].id.get_storage_size()


def quantized(data, digits):
    scale = 2.0 ** math.ceil(digits * math.log2(10))
    return (np.rint(data.astype("f8") * scale) / scale).astype(data.dtype)


def assert_bits(actual, expected):
    assert actual.shape == expected.shape
    assert actual.astype(expected.dtype).tobytes() == expected.tobytes()
