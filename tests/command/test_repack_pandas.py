"""pandas and PyTables read repack's output, and their queries give the same rows."""

import numpy as np
import pytest

from support import assert_bits, corpus, import_pytables, load, quantized, report, run

pd = pytest.importorskip("pandas")
tables = import_pytables()
QUERY = "a > 0.501 & a < 0.511"
OPTIONS = [
    "--digits 1",
    "--bits 3",
    "--cloud",
    "--chunks auto",
    "--access series",
    "--chunks 100",
    "--chunks 1x64 --codec none",
    "--codec predict --digits 1",
]


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    columns = {"a": random.random(20000), "b": random.random(20000) * 50}
    return pd.DataFrame(columns, index=random.random(20000) * 50)


@pytest.fixture(scope="module")
def table(frame, tmp_path_factory):
    """Small blocks fill every level of the index."""
    path = tmp_path_factory.mktemp("pandas") / "in.h5"
    frame.to_hdf(path, key="t", format="table", data_columns=["a"])
    with tables.open_file(path, "a") as file:
        column = file.root.t.table.cols.a
        column.remove_index()
        column.create_index(_blocksizes=(16384, 4096, 1024, 128))
        file.create_array("/", "image", np.ones((64, 64)))
        file.create_array("/", "line", np.ones(4000))
    return path


@pytest.mark.parametrize("options", OPTIONS)
def test_a_query_gives_the_same_rows(frame, table, options):
    run("h5press", "repack", *options.split(), table, "out.h5")
    found = pd.read_hdf("out.h5", "t", where=QUERY)
    assert len(found) > 100
    pd.testing.assert_frame_equal(found, frame.query(QUERY), check_exact=True)
    frame.to_hdf("out.h5", key="t", format="table", append=True, data_columns=["a"])
    assert len(pd.read_hdf("out.h5", "t", where=QUERY)) == 2 * len(found)


@pytest.mark.parametrize("option", ["--digits {}=1", "--chunks {}=auto", "--chunks t/table=100"])
def test_not_even_a_path_changes_an_index(table, option):
    words = option.format("t/_i_table/a/sorted").split()
    assert "PyTables index" in run("h5press", "repack", *words, table, "out.h5", code=1).stderr


def test_labels_and_blocks_are_exact_and_a_series_is_rounded(frame):
    wide = frame.iloc[:600].T
    frame.to_hdf("in.h5", key="frame")
    frame.b.to_hdf("in.h5", key="series")
    wide.to_hdf("in.h5", key="wide")
    frame.set_index("a", append=True).to_hdf("in.h5", key="levels")
    run("h5press", "repack", "--digits", "1", "in.h5", "out.h5")
    for key in ("frame", "series", "wide", "levels"):
        before, after = pd.read_hdf("in.h5", key), pd.read_hdf("out.h5", key)
        assert all(a.equals(b) for a, b in zip(after.axes, before.axes, strict=True))
        values = before.to_numpy()
        assert_bits(after.to_numpy(), quantized(values, 1) if key == "series" else values)


@pytest.mark.parametrize("option", ["--bits 10", "--error 0.1%"])
def test_ids_beside_measurements_in_a_block(frame, option):
    mixed = frame.assign(id=np.arange(len(frame)) + 1e5)
    mixed.to_hdf("in.h5", key="frame")
    run("h5press", "repack", *option.split(), "in.h5", "out.h5")
    pd.testing.assert_frame_equal(pd.read_hdf("out.h5"), mixed, check_exact=True)


@pytest.mark.parametrize("path", corpus("files/indexes_2_1.h5"))
def test_real_indexes(path):
    planned = report("repack", "--cloud", "--digits", "0", path, "out.h5")["datasets"]
    for name in [dataset["path"] for dataset in planned if "/_i_" in dataset["path"]]:
        assert_bits(load("out.h5", name), load(path, name))
    with tables.open_file("out.h5") as after, tables.open_file(path) as before:
        rows = [file.root.table1.get_where_list("var4 > 5").tolist() for file in (before, after)]
        assert rows[0] == rows[1] != []
