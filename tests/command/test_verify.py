"""What verify takes for "the same"."""

import shutil
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    GZIP,
    NBIT,
    OLD_HDF5,
    QUANTIZE,
    SHUFFLE,
    claims,
    compile_c,
    field,
    load,
    quantized,
    report,
    run,
    store,
)

DATA = field((64, 200))
IF_SET, ALLOCATION, NEVER = (
    h5py.h5d.FILL_TIME_IFSET,
    h5py.h5d.FILL_TIME_ALLOC,
    h5py.h5d.FILL_TIME_NEVER,
)
DIGITS, BITS = "least_significant_digit", "_QuantizeBitRoundNumberOfSignificantBits"


def write(path, data=DATA, **attributes):
    store(data, path=path)
    with h5py.File(path, "r+") as file:
        file["d"].attrs.update(attributes)


def differences(*files):
    return run("h5press", "verify", *(files or ("a.h5", "b.h5")), code=1).stdout


def test_a_claim_is_listed_and_exact_accepts_none():
    write("a.h5")
    run("h5press", "repack", "--digits", "d=-1", "a.h5", "b.h5")
    error = np.abs(load("b.h5").astype("f8") - DATA).max()
    for files in (("a.h5", "b.h5"), ("b.h5", "a.h5")):
        (entry,) = report("verify", *files)["compared"]
        assert (entry["path"], entry["claim"], entry["largest_error"]) == ("/d", "digits=-1", error)
        assert "the values differ" in differences("--exact", *files)
    said = run("h5press", "verify", "a.h5", "b.h5").stdout
    assert said.splitlines()[1].split()[5:7] == ["digits=-1", f"{error:.3g}"]
    run("h5press", "repack", "a.h5", "lossless.h5")
    assert claims(report("verify", "--exact", "a.h5", "lossless.h5")) == {}


def test_a_filters_rounding_is_a_claim():
    write("a.h5")
    store(DATA, (QUANTIZE, 1), path="b.h5")
    assert claims(report("verify", "a.h5", "b.h5")) == {"/d": "digits=1"}
    assert "the values differ" in differences("--exact", "a.h5", "b.h5")


@pytest.mark.parametrize("option", ["--digits=d=1", "--bits=d=6"])
@pytest.mark.parametrize("against", ["original", "rounded"])
def test_a_value_within_the_bound_is_not_enough(option, against):
    write("original")
    run("h5press", "repack", option, "original", "rounded")
    shutil.copy("rounded", "b.h5")
    with h5py.File("b.h5", "r+") as file:
        file["d"][3, 4] = (DATA[3, 4] + file["d"][3, 4]) / 2
    assert "the values differ at [3, 4]" in differences(against, "b.h5")


def test_a_bound_covers_zeros_that_rounding_makes_where_zero_is_the_fill():
    store(DATA - DATA.mean(), path="a.h5", fillvalue=0)
    run("h5press", "repack", "--error", "d=0.5", "a.h5", "b.h5")
    assert (load("b.h5") == 0).sum() > (load("a.h5") == 0).sum()
    run("h5press", "verify", "--error", "0.5", "a.h5", "b.h5")
    with h5py.File("b.h5", "r+") as file:
        file["d"][np.unravel_index(DATA.argmax(), DATA.shape)] = 0
    assert "above the bound" in differences("--error", "0.5", "a.h5", "b.h5")


def test_a_value_that_leaves_the_valid_range_is_a_difference():
    write("a.h5", np.float32([0.98]), valid_max=0.99)
    write("b.h5", np.float32([1]), valid_max=0.99, least_significant_digit=1)
    assert "the values differ" in differences()


@pytest.mark.parametrize(
    "rounding",
    [{DIGITS: 1}, {"significant_digits": 8, "quantize_mode": "BitRound"}],
    ids=["netCDF4-python", "netCDF-C"],
)
def test_netcdfs_own_rounding_verifies_with_its_ties(rounding):
    data = np.concatenate([DATA[0], np.float32([256.5, 257.5, -256.5])])
    for path, more in (("a.nc", {}), ("b.nc", rounding)):
        with netCDF4.Dataset(path, "w") as file:
            file.createDimension("x", data.size)
            file.createVariable("d", "f4", "x", **more)[:] = data
    assert report("verify", "a.nc", "b.nc")["rounded_datasets"] == 1


def bit_rounded(data, bits):
    mantissa, exponent = np.frexp(data)
    return np.ldexp(np.rint(mantissa * 2 ** (bits + 1)), exponent - bits - 1)


def test_the_first_versions_records_verify_in_either_order():
    write("a.h5")
    write("digits.h5", quantized(DATA, 1), **{DIGITS: [1]})
    write("both.h5", bit_rounded(quantized(DATA, 1), 6), **{DIGITS: [1], BITS: [6]})
    write("swapped.h5", quantized(bit_rounded(DATA, 6), 1), **{DIGITS: [1], BITS: [6]})
    write("coarser.h5", quantized(quantized(DATA, 1), 0), **{DIGITS: [0]})
    for later in ("digits.h5", "both.h5", "swapped.h5"):
        assert report("verify", "a.h5", later)["rounded_datasets"] == 1
    assert report("verify", "digits.h5", "coarser.h5")["rounded_datasets"] == 1


RECORD_CHANGES = {
    "lost": lambda attrs: attrs.clear(),
    "only netCDF's": lambda attrs: (attrs.clear(), attrs.create(DIGITS, [1])),
    "finer": lambda attrs: attrs.modify("h5press_rounding", np.bytes_("digits=5")),
    "coarser": lambda attrs: attrs.create("h5press_rounding", np.bytes_("digits=1 digits=0")),
    "netCDF's coarser": lambda attrs: attrs.create(DIGITS, [0]),
}


@pytest.mark.parametrize("change", RECORD_CHANGES)
def test_a_lost_or_changed_record(change):
    write("in.h5")
    run("h5press", "repack", "--digits", "d=1", "in.h5", "a.h5")
    shutil.copy("a.h5", "b.h5")
    with h5py.File("b.h5", "r+") as file:
        RECORD_CHANGES[change](file["d"].attrs)
    said = differences()
    assert "rounding record" in said or DIGITS in said


def test_a_rounding_that_is_claimed_but_was_not_done():
    write("a.h5")
    write("b.h5", least_significant_digit=1)
    assert "the rounding records differ" in differences()


def create(file, type_=h5py.h5t.NATIVE_INT32, fill_time=IF_SET, chunked=False):
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    dcpl.set_fill_time(fill_time)
    if chunked:
        dcpl.set_chunk((2,))
    h5py.h5d.create(file.id, b"d", type_, h5py.h5s.create_simple((4,)), dcpl=dcpl)


def text_type(cset=h5py.h5t.CSET_ASCII, padding=h5py.h5t.STR_NULLTERM):
    type_ = h5py.h5t.C_S1.copy()
    type_.set_size(h5py.h5t.VARIABLE)
    type_.set_cset(cset)
    type_.set_strpad(padding)
    return type_


def committed(file, name):
    file["one"] = file["two"] = np.dtype("i4")
    return file[name]


def text_dtype(second):
    return h5py.string_dtype("utf-8" if second else "ascii")


PAIRS = {
    "never filled": (
        "the fill times differ",
        lambda f, second: create(f, fill_time=[IF_SET, NEVER][second], chunked=second),
    ),
    "filled on allocation": (
        "the fill times differ",
        lambda f, second: create(f, fill_time=[IF_SET, ALLOCATION][second]),
    ),
    "committed": (
        "another committed type",
        lambda f, second: create(f, committed(f, ["one", "two"][second]).id),
    ),
    "committed attribute": (
        "committed in only one file",
        lambda f, second: f.attrs.create("a", 1, dtype=["i4", committed(f, "one")][second]),
    ),
    "character set": ("character set", lambda f, second: create(f, text_type(cset=second))),
    "padding": ("padding", lambda f, second: create(f, text_type(padding=second))),
    "attribute's character set": (
        "character set",
        lambda f, second: f.attrs.create("a", "x", dtype=text_dtype(second)),
    ),
    "member's character set": (
        "character set",
        lambda f, second: f.create_dataset("d", (2,), [("n", "i4"), ("s", text_dtype(second))]),
    ),
    "named type's character set": (
        "character set",
        lambda f, second: f.__setitem__("t", text_dtype(second)),
    ),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_metadata_that_a_reader_sees(pair):
    message, make = PAIRS[pair]
    for second, path in enumerate(("a.h5", "b.h5")):
        with h5py.File(path, "w") as file:
            make(file, second)
        run("h5press", "repack", path, f"copy-{path}")
    assert message in differences()


def test_the_fill_time_may_follow_the_layout():
    with h5py.File("a.h5", "w") as a, h5py.File("b.h5", "w") as b:
        create(a)
        create(b, fill_time=ALLOCATION, chunked=True)
    assert report("verify", "a.h5", "b.h5")["same"]


def write_with_source(kind):
    Path("one").mkdir()
    Path("two").mkdir()
    if kind == "external":
        Path("one/source").write_bytes(DATA.tobytes())
    else:
        write("one/source")
    with h5py.File("one/a.h5", "w") as file:
        if kind == "virtual":
            layout = h5py.VirtualLayout(DATA.shape, "f4")
            layout[:] = h5py.VirtualSource("source", "d", DATA.shape)
            file.create_virtual_dataset("v", layout)
        elif kind == "link":
            file["v"] = h5py.ExternalLink("source", "d")
        else:
            file.create_dataset("v", DATA.shape, "f4", external=[("source", 0, DATA.nbytes)])


@pytest.mark.parametrize("kind", ["virtual", "link", "external"])
def test_a_source_that_is_lost_or_has_other_content(kind, monkeypatch):
    write_with_source(kind)
    monkeypatch.chdir("one")  # from where the copy finds the source too, but only by chance
    files = ("a.h5", "../two/a.h5")
    assert "verified" not in run("h5press", "repack", "--allow-lost-sources", *files).stdout
    assert not report("repack", "--allow-lost-sources", "--force", *files)["verified"]
    assert "/v: it takes data from 'source', which only the first file finds" in differences(*files)
    assert "only the second file finds" in differences(*reversed(files))
    shutil.copy("source", "../two")
    assert report("verify", *files)["same"]
    if kind == "external":
        Path("../two/source").write_bytes((DATA + 1).tobytes())
        assert "has other bytes" in differences(*files)
        return
    run("h5press", "repack", "--force", "--digits", "d=1", "source", "../two/source")
    assert "source:/d" in claims(report("verify", *files))
    assert "in its source 'source', /d: the values differ" in differences("--exact", *files)


USER_LINKS = r"""
#include <hdf5.h>
#include <stdio.h>
#include <string.h>

static hid_t follow(const char *name, hid_t group, const void *value, size_t size, hid_t lapl, hid_t dxpl)
{
    return H5Oopen(group, value, lapl);
}

/* Given a target, makes a file with a link to it. Otherwise prints where the file's link leads. */
int main(int argc, char **argv)
{
    H5L_class_t class = {H5L_LINK_CLASS_T_VERS, 77, "test", .trav_func = follow};
    H5Lregister(&class);
    if (argc == 2) {
        hid_t group = H5Gopen2(H5Fopen(argv[1], H5F_ACC_RDONLY, H5P_DEFAULT), "link", H5P_DEFAULT);
        char comment[9] = "";
        H5Oget_comment(group, comment, sizeof comment);
        return puts(comment) < 0;
    }
    hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Oset_comment(H5Gcreate2(file, "x", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "in x");
    return H5Lcreate_ud(file, "link", 77, argv[2], strlen(argv[2]) + 1, H5P_DEFAULT, H5P_DEFAULT) < 0;
}
"""


def test_user_defined_links_are_copied_and_compared():
    Path("links.c").write_text(USER_LINKS)
    program = compile_c("links.c", "links")
    run(program, "a.h5", "x")
    run(program, "b.h5", "y")
    assert "link 'link' has another target" in differences()
    run("h5press", "repack", "--cloud", "a.h5", "out.h5")
    assert run(program, "out.h5").stdout == "in x\n"


# h5press takes the library that has H5Pmodify_filter for HDF5, and asks that for its release.
UNKNOWN_RELEASE = r"""
#include <hdf5.h>

herr_t H5Pmodify_filter(hid_t dcpl, H5Z_filter_t id, unsigned flags, size_t count, const unsigned values[])
{
    return -1;
}

herr_t H5get_libversion(unsigned *major, unsigned *minor, unsigned *release)
{
    *major = 1, *minor = 9, *release = 0;
    return 0;
}
"""


@pytest.mark.skipif(not OLD_HDF5, reason="this HDF5 reads such datasets correctly")
def test_the_nbit_hazard_is_an_error_where_acceleration_fails():
    Path("unknown.c").write_text(UNKNOWN_RELEASE)
    library = compile_c("unknown.c", "unknown.so", "-shared", "-fPIC", "-Wl,--no-as-needed")
    env = {"LD_PRELOAD": str(library)}
    data = np.arange(1000, dtype="i4") * 1001
    store(data, SHUFFLE, NBIT, (GZIP, 1), path="a.h5")
    store(data, SHUFFLE, (GZIP, 1), path="sound.h5")
    for arguments in ("repack a.h5 out.h5", "verify a.h5 a.h5", "verify sound.h5 a.h5"):
        said = run("h5press", *arguments.split(), env=env, code=1).stderr
        assert "/d: this HDF5 would read wrong values" in said
    assert not Path("out.h5").exists()
    run("h5press", "repack", "sound.h5", "out.h5", env=env)


def test_values_are_compared_where_only_the_maximum_shapes_differ():
    changed = DATA.copy()
    changed[40, 150] += 1
    store(DATA, path="a.h5")
    with h5py.File("b.h5", "w") as file:
        file.create_dataset("d", data=changed, chunks=(8, 50), maxshape=(None, 200))
    shapes, values = report("verify", "a.h5", "b.h5", code=1)["differences"]
    assert shapes["text"] == "the maximum shapes differ: [64, 200] and [unlimited, 200]"
    assert "the values differ at [40, 150]" in values["text"]
