"""predict's format, against an independent decoder, and its sizes on real data."""

import h5py
import pytest

import numpy_decoder
from support import (
    BITROUND,
    DEFLATE,
    FLETCHER32,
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
