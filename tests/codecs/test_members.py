"""predict codes the members of compounds, complex numbers, arrays and float16 apart."""

import shutil

import h5py
import numpy as np
import pytest

import numpy_decoder
from support import FLETCHER32, PREDICT, ROOT, SHUFFLE, ZSTD, filters, run

GOLDEN = ROOT / "tests" / "golden" / "members"
MEMBERS_METHOD = 3
SHAPE = (40, 150)
PARTICLE = [("id", "u8"), ("x", "f4"), ("y", "f4"), ("energy", "f8"), ("charge", "i1")]
COLOUR = h5py.enum_dtype({"red": 0, "green": 1, "blue": 2}, "u1")
TYPES = {
    "complex64": "c8",
    "complex128": ">c16",
    "float16": "f2",
    "float16-be": ">f2",
    "packed": PARTICLE,
    "padded": np.dtype(PARTICLE, align=True),
    "orders": [("a", ">f4"), ("b", "<f4"), ("c", ">i2"), ("d", "u1"), ("e", ">u8"), ("f", ">f2")],
    "nested": [("t", "f8"), ("p", PARTICLE), ("name", "S7"), ("z", "c8"), ("colour", COLOUR)],
    "out-of-order": {
        "names": ["b", "a"],
        "formats": ["f4", "i2"],
        "offsets": [6, 1],
        "itemsize": 13,
    },
    "array-members": [("v", "f4", 3), ("n", "i4"), ("m", "i2", (5, 6)), ("w", "c8", 4)],
    "vector": ("f4", 3),
    "matrix": ("f8", (4, 5)),
    "complex-array": ("c8", 6),
    "compound-array": ([("a", "f4"), ("b", "i2")], 5),
    "many-alike": [(f"m{i}", "f4") for i in range(70)],
    "pattern": [(f"m{i}", ("f4", ">i2", "f8", "u1")[i % 4]) for i in range(120)],
}


def leaves(data):
    """Views of the plain arrays inside, as they would be stored apart."""
    if data.dtype.names:
        return [leaf for name in data.dtype.names for leaf in leaves(data[name])]
    if data.ndim == 3 and data.shape[-1] == 3:
        return list(np.moveaxis(data, -1, 0))
    return [data.real, data.imag] if data.dtype.kind == "c" else [data]


def make(dtype, shape=SHAPE):
    """Each member is a smooth field of its own, with a little noise."""
    data = np.zeros(shape, dtype)
    rng = np.random.default_rng(0)
    for leaf in leaves(data):
        phase = sum(rng.uniform(0.02, 0.06) * axis for axis in np.indices(leaf.shape))
        wave = np.sin(phase + rng.uniform(0, 6)) + rng.normal(0, 0.002, leaf.shape)
        if leaf.dtype.kind == "f":
            leaf[...] = wave * 10 ** rng.uniform(0, 3)
        elif leaf.dtype.metadata:
            leaf[...] = wave + 1.5
        else:
            leaf[...] = ((wave + 1.1) * (50 if leaf.itemsize == 1 else 9000)).astype("i4")
    return data


def write(data, *stages, dtype=None, kind=None, chunks=None, fill=None, path="t.h5"):
    """Stores the very bytes of `data`, padding too. Returns the stored size."""
    dtype = np.dtype(dtype or data.dtype)
    shape = data.shape[: data.ndim - dtype.ndim]
    kind = kind or h5py.h5t.py_create(dtype, logical=True)
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    dcpl.set_chunk(chunks or shape)
    if fill is not None:
        dcpl.set_fill_value(np.array(fill, dtype))
    for stage in stages:
        number, *values = stage if isinstance(stage, tuple) else (stage,)
        dcpl.set_filter(number, 0, tuple(values))
    with h5py.File(path, "w") as file:
        dataset = h5py.h5d.create(file.id, b"d", kind, h5py.h5s.create_simple(shape), dcpl)
        dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, np.ascontiguousarray(data), kind)
        file.flush()
        return dataset.get_storage_size()


def read(like, path="t.h5"):
    back = np.zeros_like(like)
    with h5py.File(path) as file:
        file["d"].id.read(h5py.h5s.ALL, h5py.h5s.ALL, back, file["d"].id.get_type())
    return back


def first_chunk(path="t.h5"):
    with h5py.File(path) as file:
        return file["d"].id.read_direct_chunk((0,) * file["d"].ndim)[1]


def size_apart(data, stage=PREDICT):
    return sum(write(leaf.copy(), stage) for leaf in leaves(data))


def whole_as_bytes(data, shape=SHAPE):
    """The size that the elements have when nothing is known of them."""
    return write(
        data.reshape(*shape, -1).view("u1").view(f"V{data.nbytes // np.prod(shape)}"), PREDICT
    )


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("name", TYPES)
def test_members_take_what_they_would_take_apart(name, level):
    data = make(TYPES[name])
    size = write(data, (PREDICT, 0, 0, level), dtype=TYPES[name])
    assert first_chunk()[1] == MEMBERS_METHOD
    assert read(data).tobytes() == data.tobytes()
    values = filters()[PREDICT]
    assert len(values) <= 16
    assert values[-1] == 0
    assert size <= 1.05 * size_apart(data, (PREDICT, 0, 0, level))
    assert size < whole_as_bytes(data)


@pytest.mark.parametrize("ahead", [(SHUFFLE,), (FLETCHER32,), (FLETCHER32, SHUFFLE)])
@pytest.mark.parametrize("name", TYPES)
def test_filters_ahead_cost_nothing(name, ahead):
    data = make(TYPES[name], (20, 150))
    alone = write(data, PREDICT, dtype=TYPES[name])
    assert write(data, *ahead, PREDICT, dtype=TYPES[name]) <= alone + 4
    assert read(data).tobytes() == data.tobytes()


@pytest.mark.parametrize("mode", [(1, 0), (2, 3)])
@pytest.mark.parametrize("name", ["complex64", "float16", "vector", "nested"])
def test_digits_and_bits_leave_them_exact(name, mode):
    data = make(TYPES[name])
    write(data, (PREDICT, *mode), dtype=TYPES[name])
    assert read(data).tobytes() == data.tobytes()


@pytest.mark.parametrize("shape", [(1,), (3,), (70,), (2,) * 10, (3, 1, 500)])
@pytest.mark.parametrize("name", TYPES)
def test_any_bytes_come_back_and_take_no_more_than_plain_ones(name, shape):
    data = np.zeros(shape, TYPES[name])
    data.view("u1")[...] = np.random.default_rng(1).integers(0, 256, data.view("u1").shape)
    size = write(data, SHUFFLE, PREDICT, dtype=TYPES[name])
    assert read(data).tobytes() == data.tobytes()
    assert size <= 1.03 * whole_as_bytes(data, shape)


def test_a_member_that_repeats_another_costs_nothing():
    data = np.zeros(20000, [("a", "f8"), ("b", "f8")])
    data["a"] = data["b"] = np.random.default_rng(2).normal(size=len(data))
    assert write(data, PREDICT) <= 1.02 * write(data, SHUFFLE, ZSTD)


@pytest.mark.parametrize(("order", "ahead"), [("<", ()), (">", (SHUFFLE,))])
def test_a_type_too_intricate_for_the_stored_values_loses_little(order, ahead):
    kinds = np.random.default_rng(3).choice(["f4", "f8", "i2", "i4", "u1"], 400)
    data = make([(f"m{i}", order + kind) for i, kind in enumerate(kinds)], (3000,))
    for name in data.dtype.names[::2]:
        data[name] = data[name].round(2)
    size = write(data, *ahead, PREDICT)
    assert read(data).tobytes() == data.tobytes()
    assert size <= 1.05 * size_apart(data)


def test_members_beside_variable_length_ones():
    data = np.zeros(3000, [("x", "f8"), ("name", h5py.string_dtype()), ("n", "i4")])
    data["x"], data["n"] = np.arange(3000) / 7, np.arange(3000) ** 2
    data["name"] = [b"%d" % i for i in range(3000)]
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("d", data=data, chunks=data.shape, compression=PREDICT)
    with h5py.File("t.h5") as file:
        assert (file["d"][...] == data).all()


def test_an_enum_is_an_integer():
    data = make("i2")
    names = h5py.enum_dtype({"none": 0, "one": 1}, "i2")
    assert write(data, PREDICT, dtype=names) == write(data, PREDICT)


@pytest.mark.debian
def test_re_chunking_keeps_the_members():
    data = make(TYPES["pattern"])
    write(data, PREDICT, chunks=(20, 50))
    run("h5repack", "-l", "CHUNK=40x150", "t.h5", "out.h5")
    assert read(data, "out.h5").tobytes() == data.tobytes()
    write(data, PREDICT)
    assert first_chunk("out.h5") == first_chunk()


@pytest.mark.parametrize("name", ["complex128", "float16-be", "nested", "compound-array"])
@pytest.mark.parametrize("ahead", [(), (FLETCHER32, SHUFFLE)])
def test_chunks_decode_by_the_page(name, ahead):
    data = make(TYPES[name], (20, 150))
    write(data, *ahead, dtype=TYPES[name])
    given = first_chunk()
    write(data, *ahead, PREDICT, dtype=TYPES[name])
    assert numpy_decoder.decode(first_chunk()) == given


@pytest.mark.skipif(not hasattr(h5py.h5t, "COMPLEX_IEEE_F32LE"), reason="it needs HDF5 2")
def test_the_native_complex_class():
    data = make("c8")
    within_one = (PREDICT, 3, int(np.float32(1).view("u4")))
    for stage in (PREDICT, within_one):
        write(data, stage)
        write(data, stage, kind=h5py.h5t.COMPLEX_IEEE_F32LE, path="native.h5")
        assert first_chunk("native.h5") == first_chunk()


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.h5")), ids=lambda path: path.name)
def test_golden_files_are_read_and_appended_to(path):
    shutil.copy(path, "old.h5")
    with h5py.File("old.h5", "r+") as file:
        for group in file.values():
            stored, values = group["stored"], group["expected"][...]
            assert (stored[...] == values).all()
            stored.resize(2, 0)
            memory = h5py.h5s.create_simple(stored.chunks)
            place = stored.id.get_space()
            place.select_hyperslab((1, 0), stored.chunks)
            stored.id.write(memory, place, values, stored.id.get_type())
    with h5py.File("old.h5") as file:
        for group in file.values():
            assert (group["stored"][...] == group["expected"][...]).all()
            assert group["stored"].id.read_direct_chunk((1, 0))[1][1] == MEMBERS_METHOD
        assert len(file) == 5


@pytest.mark.debian
@pytest.mark.parametrize("codec", ["predict", "predict:2"])
def test_the_threaded_path_writes_the_same_chunks(codec):
    data = make(TYPES["nested"])
    write(data)
    options = ("--codec", codec, "--chunks", "d=20x150", "--threads", 3)
    run("h5press", "repack", *options, "t.h5", "out.h5")
    assert read(data, "out.h5").tobytes() == data.tobytes()
    write(data, (PREDICT, *filters("out.h5")[PREDICT][:3]), chunks=(20, 150))
    assert first_chunk("out.h5") == first_chunk()
