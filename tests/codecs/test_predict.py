"""predict's format, against an independent decoder, and its sizes on real data."""

import shutil

import h5py
import numpy as np
import pytest

import numpy_decoder
from support import (
    BITROUND,
    DEFLATE,
    FLETCHER32,
    GZIP,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    ROOT,
    SHUFFLE,
    ZSTD,
    assert_bits,
    corpus,
    field,
    filters,
    load,
    round_trip,
    store,
    stored_size,
)

GOLDEN = ROOT / "tests" / "golden"


@pytest.mark.thorough
def test_the_golden_chunks_use_the_whole_format_and_decode_by_its_page():
    seen = set()
    for path in GOLDEN.glob("chunks/[0-9]*.predict"):
        assert (
            numpy_decoder.decode(path.read_bytes(), seen) == path.with_suffix(".raw").read_bytes()
        )
    assert seen == {
        *(f"method {n}" for n in range(7)),
        *("planes regrouped", "scaled exceptions", "scaled corrections/4", "scaled corrections/8"),
        *(f"narrowing {form}" for form in ("0/8", "1/4", "1/8", "2/4", "2/8")),
        *(f"mapping {n}/{lane}" for n in range(4) for lane in (4, 8)),
        *(f"stream {n}" for n in range(8)),
        *(
            "noise",
            "escape",
            "exceptions",
            "corrected",
            "shift",
            "period",
            "segments",
            "big-endian",
            "shuffled",
            "tail",
            "folded",
            "repeats",
        ),
        *("method 7", "label from a slot", "slots reused"),
        *(f"table bits {n}" for n in (10, 11, 12)),
        *(f"correction grid/{lane}" for lane in (4, 8)),
        *(
            "parts",
            "low grid",
            "predicted",
            "counts",
            "patterns",
            "split classes",
            "shared table",
            "weight sets",
            "error shift",
            "difference shift",
            "more raw bits",
        ),
    }


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.h5")), ids=lambda path: path.name)
def test_golden_files(path):
    with h5py.File(path) as file:
        ids = set()
        for name, group in file.items():
            assert_bits(group["stored"][...], group["expected"][...])
            ids |= set(filters(path, f"{name}/stored"))
    first_release = {ZSTD, BITROUND, DEFLATE, QUANTIZE, PASSTHROUGH, PREDICT}
    assert ids >= (first_release if path.stem == "1.0" else {PREDICT})


def golden_chunk(name):
    with h5py.File(GOLDEN / "1.2.h5") as file:
        stored = file[name]["stored"]
        return stored.id.read_direct_chunk((0,) * stored.ndim)[1]


def test_the_golden_file_of_1_2_has_its_methods_and_hidden_rows():
    methods = {"scaled-1": 4, "scaled-2": 4, "ranks-1": 5, "ranks-2": 5}
    methods |= {"unshuffled-1": 6, "unshuffled-2": 6, "labels-2": 7, "rows-1": 1, "rows-2": 2}
    for name, method in methods.items():
        assert golden_chunk(f"predict-{name}")[1] == method, name
        assert filters(GOLDEN / "1.2.h5", f"predict-{name}/stored")[PREDICT][2] == int(name[-1])
    # After the mapping, the count of lags or the part length comes before the lag or the width.
    for name, rows, row in (("rows-1", 300, 7), ("rows-2", 120, 33)):
        chunk = numpy_decoder.Bytes(golden_chunk(f"predict-{name}")[4:])
        assert [chunk.varint() for _ in range(3)] == [1, rows * row - 3, 0]  # rank, shape and tail
        numpy_decoder.read_mapping(chunk, 2)
        assert [chunk.varint() for _ in range(2)][1] == row


@pytest.mark.parametrize(
    ("name", "record", "id_", "values"),
    [
        ("digits", "digits=1", PREDICT, (0, np.float32(1 / 32).view("u4"), 1)),
        ("bits", "bits=7", PREDICT, (0, 7, 2)),
        ("error", "error=0.03", PREDICT, (0, np.float32(0.03).view("u4"), 1)),
        ("appends", "digits=1", QUANTIZE, (1,)),
        ("twice", "error=0.015625 bits=5", GZIP, ()),
    ],
)
def test_the_golden_file_of_1_2_has_records_and_grid_hints(name, record, id_, values):
    path, name = GOLDEN / "1.2.h5", f"repacked-{name}/stored"
    with h5py.File(path) as file:
        assert file[name].attrs["h5press_rounding"] == record.encode()
    assert filters(path, name)[id_][: len(values)] == values


def test_every_dataset_in_the_golden_file_of_1_2_takes_its_values_again():
    shutil.copy(GOLDEN / "1.2.h5", "old.h5")
    with h5py.File("old.h5", "r+") as file:
        names = list(file)
        for group in file.values():
            values = group["stored"][...]
            group["stored"].resize(2 * len(values), 0)
            group["stored"][len(values) :] = values
    for name in names:
        twice = np.concatenate([load("old.h5", f"{name}/expected")] * 2)
        assert_bits(load("old.h5", f"{name}/stored"), twice)


@pytest.mark.parametrize("dtype", ["u1", ">i2", "i4", "u8", "f4", ">f8"])
@pytest.mark.parametrize("mode", [(0, 0), (1, 2), (2, 10)])
def test_what_is_written_today_decodes_by_the_page(dtype, mode):
    data = field((5, 30, 33), dtype)
    data[1, 5:20, 3:9] = 111
    values = round_trip(data, (PREDICT, *mode), fillvalue=111)
    with h5py.File("t.h5") as file:
        assert (
            numpy_decoder.decode(file["d"].id.read_direct_chunk((0, 0, 0))[1]) == values.tobytes()
        )


def test_netcdfs_order_of_filters_costs_little():
    data = field((200, 300), "i4")
    store(data, PREDICT)
    alone = stored_size()
    assert_bits(round_trip(data, FLETCHER32, SHUFFLE, PREDICT), data)
    assert stored_size() <= alone + 8


@pytest.mark.parametrize("path", corpus("*.h5"))
@pytest.mark.thorough
def test_real_arrays(path):
    with h5py.File(path) as file:
        source = file["data"]
        data, digits = source[...], int(source.attrs.get("digits", 0))
        layout = {"chunks": source.chunks, "fillvalue": source.fillvalue}
        gzip_size = source.id.get_storage_size()

    def size(values, *stages, expected=None):
        assert_bits(round_trip(values, *stages, **layout), values if expected is None else expected)
        return stored_size()

    lossless = size(data, PREDICT)
    assert lossless <= 1.02 * size(data, SHUFFLE, ZSTD)
    if path.stem in ("ocean_levitus_temp", "md_solvated_xtc"):  # on decimal grids
        assert 2 * lossless < gzip_size
    rounded = round_trip(data, (QUANTIZE, digits), **layout)
    inside = size(data, SHUFFLE, (PREDICT, 1, digits), expected=rounded)
    assert size(rounded, PREDICT) <= 1.01 * inside
    assert inside <= 1.02 * size(rounded, SHUFFLE, ZSTD)
