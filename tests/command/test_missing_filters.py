"""A filter that is missing is named, with the package that has it."""

import h5py
import pytest

from support import NO_PLUGINS, PREDICT, field, report, run, store


@pytest.mark.parametrize(
    ("id_", "name", "package"),
    [
        (32013, "ZFP", "hdf5plugin"),
        (32026, "Blosc2", "hdf5plugin"),
        (32020, "VBZ", "vbz-h5py-plugin"),
        (305, "LZO", "PyTables"),
        (40000, "unnamed", "no package"),
    ],
)
def test_every_subcommand_says_where_to_get_it(id_, name, package):
    for path in "a.h5", "b.h5":
        with h5py.File(path, "w") as file:
            dataset = file.create_dataset(
                "d", (9,), "i2", compression=id_, allow_unknown_filter=True
            )
            dataset.id.write_direct_chunk((0,), path.encode())
    for words in "repack a.h5 out.h5", "verify a.h5 b.h5", "inspect a.h5", "doctor a.h5":
        done = run("h5press", *words.split(), code=int("inspect" not in words))
        said = done.stdout + done.stderr
        assert f"filter {id_} ({name})" in said and package in said


def test_doctor_knows_the_filters_of_h5press():
    store(field(), PREDICT)
    (need,) = report("doctor", "t.h5", env=NO_PLUGINS, code=1)["needs"]
    assert need["where_to_get"] == "h5press has it"
