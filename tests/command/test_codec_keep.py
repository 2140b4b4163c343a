"""--codec keep re-chunks or pages a file, and leaves its filters as they are."""

import h5py
import numpy as np
import pytest

from support import (
    FLETCHER32,
    GZIP,
    NO_PLUGINS,
    PREDICT,
    QUANTIZE,
    SHUFFLE,
    ZSTD,
    assert_bits,
    field,
    filters,
    load,
    python,
    quantized,
    report,
    run,
    store,
)

BITSHUFFLE_LZ4 = (32008, 0, 2)
PIPELINES = [
    (SHUFFLE, (GZIP, 7), FLETCHER32),
    (FLETCHER32, (ZSTD, 9)),
    (BITSHUFFLE_LZ4,),
    ((PREDICT, 1, 2),),
    ((QUANTIZE, 1), SHUFFLE, (GZIP, 1)),
    (),
]


def keep(*options, **more):
    return run("h5press", "repack", "--codec", "keep", *options, "t.h5", "out.h5", **more)


def stored_chunks(path):
    with h5py.File(path) as file:
        dataset = file["d"].id
        starts = (dataset.get_chunk_info(i).chunk_offset for i in range(dataset.get_num_chunks()))
        return {start: dataset.read_direct_chunk(start) for start in starts}


@pytest.mark.parametrize("stages", PIPELINES, ids=str)
@pytest.mark.parametrize("options", ["", "--cloud --chunks keep", "--page-size 4k"])
def test_chunks_are_copied_as_stored(stages, options):
    store(field(), *stages, chunks=(9, 64))
    keep(*options.split())
    assert list(filters("out.h5").items()) == list(filters().items())
    assert stored_chunks("out.h5") == stored_chunks("t.h5")


@pytest.mark.parametrize("stages", PIPELINES, ids=str)
def test_other_chunks(stages):
    store(field(), *stages, chunks=(9, 64))
    said = keep("--chunks", "40x8").stdout
    assert ("need no plugin" in said) == all(id_ < 256 for id_ in filters())
    before, after = filters(), filters("out.h5")
    assert list(after) == list(before)
    # These two store the size of a chunk behind the user's values.
    for id_ in before:
        count = {QUANTIZE: 1, PREDICT: 2}.get(id_)
        assert after[id_][:count] == before[id_][:count]
    assert len(stored_chunks("out.h5")) == 8
    assert_bits(load("out.h5"), load())


def test_rounding_goes_ahead_of_the_kept_filters():
    store(field(), SHUFFLE, (ZSTD, 5), chunks=(20, 64))
    keep("--digits", 1)
    assert filters("out.h5") == filters()
    assert_bits(load("out.h5"), quantized(field(), 1))


def test_a_lossy_filter_may_not_lose_twice_even_unverified():
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("d", data=field(), chunks=(5, 64), scaleoffset=1)
    said = keep("--no-verify", "--chunks", "40x8", code=1).stderr
    assert "failed verification" in said
    assert "another --codec" in said
    keep()
    assert_bits(load("out.h5"), load())


def test_every_kind_of_dataset_and_a_path():
    with h5py.File("t.h5", "w") as file:
        file["plain"], file["scalar"] = field((400, 64)), 1
        texts = np.array(["a", "bb"] * 9, h5py.string_dtype())
        file.create_dataset("texts", data=texts, shuffle=True, compression=3)
        file.create_dataset("sparse", (99,), "f4", chunks=(9,), compression=2)[50] = 1
        file.create_dataset("other", data=field(), compression=2)
    said = report("repack", "--codec", "KEEP", "--codec", "other=zstd", "t.h5", "out.h5")
    assert {d["path"] for d in said["datasets"] if d["codec"] != "keep"} == {"/other"}
    with h5py.File("out.h5") as file:
        assert file["plain"].chunks is None
        assert file["sparse"].id.get_num_chunks() == 1
    for name in ("texts", "sparse"):
        assert filters("out.h5", name) == filters("t.h5", name)


@pytest.mark.parametrize("version", [2, 3, 4, 5])
@pytest.mark.parametrize("ahead", [(), (FLETCHER32,)], ids=str)
def test_bitshuffle_with_no_options_gains_none(ahead, version):
    """The values are those of the original plugin, which leaves a chunk that it cannot take."""
    source = f"""
        import h5py, numpy as np
        dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        for id_ in {ahead}:
            dcpl.set_filter(id_)
        dcpl.set_filter(32008, h5py.h5z.FLAG_OPTIONAL, (0, {version}, 8))
        with h5py.File("t.h5", "w") as file:
            file.create_dataset("d", data=np.arange(999.0), chunks=(100,), dcpl=dcpl)"""
    python(source, env=NO_PLUGINS)
    keep()
    assert filters("out.h5")[32008] == (0, 4, 4 if ahead else 8)
    assert_bits(load("out.h5"), np.arange(999.0))
