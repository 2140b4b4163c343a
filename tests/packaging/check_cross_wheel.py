"""Run by the Python of another system, with the folder of golden chunks: checks an installed wheel
that has no command. It needs only NumPy."""

import sys
from pathlib import Path

import numpy as np

import h5press
from h5press import _codec  # what the Zarr codecs call; Zarr itself cannot be had on each system

LARGEST_ELEMENT = 64


def refusal(error, function, *arguments):
    try:
        function(*arguments)
    except error as caught:
        return str(caught)
    raise AssertionError(f"{function.__name__} did not fail")


def as_filter_input(data):
    """A .raw file is what the filter was given, which HDF5's shuffle may have rearranged."""
    for size in range(1, LARGEST_ELEMENT + 1):
        whole = len(data) - len(data) % size
        yield data[:whole].reshape(-1, size).T.tobytes() + data[whole:].tobytes()


assert Path("site").resolve() in Path(h5press.__file__).resolve().parents
chunks = sorted(Path(sys.argv[1]).glob("*.predict"))
for path in chunks:
    chunk = np.fromfile(path, np.uint8)
    if path.name.startswith("invalid-"):
        said = refusal(ValueError, _codec.decode_bytes, chunk, _codec.Settings())
        assert path.with_suffix(".error").read_text().strip() in said, (path, said)
    else:
        decoded = _codec.decode_bytes(chunk, _codec.Settings())
        assert path.with_suffix(".raw").read_bytes() in as_filter_input(decoded), path

values = (np.arange(60_000) ** 2 // 977).astype("f4").reshape(200, 300)
for name in ["predict", "zstd", "deflate", "lz4", "bzip2", "bitshuffle-lz4", "blosc-lz4"]:
    settings = _codec.Settings(name.encode())
    chunk = np.frombuffer(_codec.encode(values, settings), np.uint8)
    assert (_codec.decode_array(chunk, settings, values.shape, values.dtype) == values).all(), name

assert "not the command" in refusal(h5press.CommandError, h5press.inspect, "any.h5")
print(len(chunks), "chunks")
