"""netCDF-3 input: what comes out, as netCDF's own programs see it."""

import shutil
import struct
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import PREDICT, assert_bits, corpus, field, filters, repack, report, run

FORMATS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
DEFAULT_FILL = np.float32(netCDF4.default_fillvals["f4"])

ODD = r"""netcdf odd {
dimensions: z = 2 ; t = UNLIMITED ; x = 3 ; unused = 5 ; station = 2 ; len = 4 ; \1\ é = 1 ;
variables:
    short zebra(t, x) ; zebra:z = 1s, 2s ; zebra:empty = "" ; zebra:nul = "a\000b\000" ;
        zebra:_FillValue = -1s ; zebra:a = 1b ; zebra:lines = "one\ntwo" ; zebra:é = 1.5f ;
        zebra:b = NaN ; zebra:c = 1 ; zebra:d = -0. ; zebra:e = "é" ;
    char station(station, len) ;
    double scalar ; char letter ; int len ;
    int z(x) ; float x(x) ; char flag(t) ; byte square(x, x) ; float a\ b\:c(\1\ é) ;
    float unwritten(z) ;
    :title = "odd" ; :Conventions = "none" ; :numbers = 1., 2. ;
data:
    station = "ab", "cdef" ; scalar = 2.5 ; letter = "q" ; z = 1, 2, 3 ; x = 4, 5, 6 ;
    square = -1, 2, 3, 4, 5, 6, 7, 8, -128 ; RECORDS
}"""


def weather(path="in.nc", kind=FORMATS[0], records=6, shape=(48, 96)):
    with netCDF4.Dataset(path, "w", format=kind) as file:
        for name, length, units in (
            ("time", None, "days since 2000-01-01"),
            ("lat", shape[0], "degrees_north"),
            ("lon", shape[1], "degrees_east"),
        ):
            file.createDimension(name, length)
            file.createVariable(name, "f8", (name,)).units = units
        file["time"][:] = np.arange(records)
        file["lat"][:] = np.linspace(-80, 80, shape[0])
        file["lon"][:] = np.linspace(0, 350, shape[1])
        file.createVariable("height", "f4", ("lat", "lon"))[:] = field(shape)
        for name, fill in (("filled", -999.9), ("plain", None)):
            variable = file.createVariable(name, "f4", ("time", "lat", "lon"), fill_value=fill)
            variable[:, 2:] = field((records, shape[0] - 2, shape[1]))


def generate(cdl, kind="nc3"):
    Path("in.cdl").write_text(cdl, encoding="utf-8")
    run("ncgen", "-k", kind, "-o", "in.nc", "in.cdl")


def dump(path, *options):
    return run("ncdump", "-n", "same", "-p", "9,17", *options, path).stdout


def raw(path, name):
    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        return file[name][...]


def patch(old, new):
    content = Path("in.nc").read_bytes()
    assert content.count(old) == 1
    Path("in.nc").write_bytes(content.replace(old, new))


@pytest.mark.parametrize("kind", ["nc3", "nc6", "nc5"])
@pytest.mark.parametrize("records", ["", 'zebra = 1, _, 3, 4, 5, 6 ; flag = "yn" ;'])
@pytest.mark.thorough
def test_ncdump_prints_the_same(kind, records):
    generate(ODD.replace("RECORDS", records), kind)
    repack("--force", "in.nc")
    assert dump("out.nc") == dump("in.nc")
    assert run("ncdump", "-k", "out.nc").stdout.strip() == "netCDF-4 classic model"
    run("h5press", "verify", "out.nc", "in.nc")


@pytest.mark.parametrize("body", ["", "dimensions: t = UNLIMITED ;", "variables: :a = 1 ;"])
def test_files_without_variables(body):
    generate(f"netcdf x {{ {body} }}")
    repack("--force", "in.nc")
    assert dump("out.nc") == dump("in.nc")


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "i8", "u8"])
@pytest.mark.parametrize("in_attribute", [False, True])
def test_the_types_of_cdf5_leave_the_classic_model(dtype, in_attribute):
    values = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    with netCDF4.Dataset("in.nc", "w", format=FORMATS[2]) as file:
        file.createDimension("x", 3)
        file.createVariable("v", "f4" if in_attribute else dtype, ("x",))[:2] = values
        if in_attribute:
            file["v"].ends = values
    repack("--force", "in.nc")
    assert dump("out.nc") == dump("in.nc")
    assert run("ncdump", "-k", "out.nc").stdout.strip() == "netCDF-4"


def test_attributes_that_libnetcdf_would_not_write_are_kept():
    generate("netcdf x { variables: float v ; v:_FillValuX = 1. ; v:gone = 7 ; data: v = 1 ; }")
    patch(b"_FillValuX", b"_FillValue")
    patch(b"gone" + struct.pack(">3i", 4, 1, 7), b"gone" + struct.pack(">2i", 4, 0))
    with open("in.nc", "ab") as file:
        file.write(bytes(4))
    repack("--force", "in.nc")
    assert dump("out.nc") == dump("in.nc")
    with netCDF4.Dataset("out.nc") as file:
        assert file["v"].getncattr("_FillValue").dtype == "f8"
        assert len(file["v"].gone) == 0


@pytest.mark.parametrize(
    "old, new, message",
    [(b"ABCD", b"NAME", "reserves the attribute name 'NAME'"), (b"a_b", b"a/b", "name 'a/b'")],
)
def test_what_netcdf4_cannot_hold_is_named(old, new, message):
    generate('netcdf x { variables: int a_b ; a_b:ABCD = "x" ; }')
    patch(old, new)
    assert message in repack("--force --no-verify", "in.nc", code=1).stderr
    assert not Path("out.nc").exists()


def test_verification_reads_the_metadata_back_through_libnetcdf():
    """libnetcdf hides this attribute in netCDF-4, though HDF5 stores it like any other."""
    generate("netcdf x { variables: int v ; :_IsNetcdfX = 5 ; }")
    patch(b"_IsNetcdfX", b"_IsNetcdf4")
    assert "would not be the same in netCDF-4" in repack("--force", "in.nc", code=1).stderr


@pytest.mark.parametrize("name", ["[a]b#mode=nczarr,file", "back\\slash", " lead", "\udcff"])
def test_the_file_name_is_only_a_name(name):
    weather()
    shutil.copy("in.nc", name)
    repack("--force", name, "out.nc")
    assert dump("out.nc", "-h") == dump("in.nc", "-h")


@pytest.mark.parametrize("kind", FORMATS)
def test_a_cut_off_file_is_an_error(kind):
    weather("whole.nc", kind)
    whole = Path("whole.nc").read_bytes()
    for length in (4, 100, 2000, len(whole) // 2, len(whole) - 1):
        Path("in.nc").write_bytes(whole[:length])
        assert "truncated" in repack("--force --no-verify", "in.nc", code=1).stderr
    assert not Path("out.nc").exists()
    for command in (["inspect"], ["compare"], ["verify", "whole.nc"]):
        assert "truncated" in run("h5press", *command, "in.nc", code=1).stderr


@pytest.mark.parametrize("other, padding", [("", 0), ("byte w(t) ;", 3)])
def test_only_padding_may_be_missing(other, padding):
    """A lone record variable has no padding between its records."""
    generate(
        f"netcdf x {{ dimensions: t = UNLIMITED ; variables: {other} byte v(t) ;"
        " data: v = 1, 2, 3, 4, 5, 6, 7, 8 ; }"
    )
    whole = Path("in.nc").read_bytes()
    Path("in.nc").write_bytes(whole[: len(whole) - padding])
    repack("--force", "in.nc")
    assert list(raw("out.nc", "v")) == list(range(1, 9))
    Path("in.nc").write_bytes(whole[: len(whole) - padding - 1])
    assert "truncated" in repack("--force", "in.nc", code=1).stderr


@pytest.mark.parametrize("options", [[], ["--codec", "predict"], ["--cloud"], ["--codec", "none"]])
def test_the_output_takes_appends(options):
    weather()
    repack(f"--force {' '.join(options)}", "in.nc")
    for path in ("in.nc", "out.nc"):
        with netCDF4.Dataset(path, "a") as file:
            file["time"][6:8] = [6, 7]
            file["filled"][7] = field((48, 96))
            file.createVariable("more", "i2", ("time", "lat"))[0] = 3
            file.comment = "appended"
    assert dump("out.nc") == dump("in.nc")


@pytest.mark.skipif(not shutil.which("ncrcat") or not shutil.which("cdo"), reason="no NCO or cdo")
def test_nco_and_cdo_read_the_output():
    weather()
    repack("--force", "in.nc")
    assert run("cdo", "-s", "diffn", "in.nc", "out.nc").stdout == ""
    run("ncrcat", "out.nc", "out.nc", "twice.nc")
    assert_bits(raw("twice.nc", "filled")[6:], raw("in.nc", "filled"))


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_reads_the_output(engine):
    xarray = pytest.importorskip("xarray")
    pytest.importorskip(engine.replace("netcdf4", "netCDF4"))
    weather()
    repack("--force", "in.nc")
    xarray.testing.assert_identical(
        xarray.load_dataset("out.nc", engine=engine), xarray.load_dataset("in.nc")
    )


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize("rounding", [["--digits", "1"], ["--bits", "6"]])
def test_rounding_keeps_fills_and_coordinates(codec, rounding):
    weather()
    repack(f"--force --codec {codec} {' '.join(rounding)}", "in.nc")
    assert (PREDICT in filters("out.nc", "plain")) == (codec == "predict")
    assert_bits(raw("out.nc", "lat"), raw("in.nc", "lat"))
    for name, fill in (("filled", np.float32(-999.9)), ("plain", DEFAULT_FILL)):
        before, after = raw("in.nc", name), raw("out.nc", name)
        assert (after[:, :2] == fill).all()
        assert 0 < abs(after - before).max() <= 0.125
    run("h5press", "verify", "in.nc", "out.nc")
    run("h5press", "verify", "out.nc", "in.nc")
    run("h5press", "verify", "--exact", "in.nc", "out.nc", code=1)
    run("nccopy", "-k", "nc3", "-F", "none", "out.nc", "back.nc")
    assert_bits(raw("back.nc", "plain"), raw("out.nc", "plain"))


def test_chunks_are_advised_unless_they_are_given():
    def chunks(*options):
        repack(f"--force {' '.join(options)}", "in.nc")
        with h5py.File("out.nc") as file:
            return file["filled"].chunks

    weather(records=24)
    assert chunks() == chunks("--chunks", "auto") != (1, 48, 96)
    assert chunks("--chunks", "keep") == (1, 48, 96)
    assert chunks("--chunks", "time=24,lon=8") == (24, 48, 8)


def test_chunks_that_cross_the_records_need_little_memory():
    weather(records=100, shape=(64, 128))
    repack("--force --chunks time=100,lat=4,lon=32 --memory 1MiB", "in.nc")
    assert_bits(raw("out.nc", "filled"), raw("in.nc", "filled"))


@pytest.mark.parametrize("kind", ["nc4", "nc7", "nc6"])
def test_verify_accepts_a_copy_by_nccopy(kind):
    generate(ODD.replace("RECORDS", 'zebra = 1, 2, 3 ; flag = "y" ;'))
    run("nccopy", "-k", kind, "in.nc", "copy.nc")
    run("h5press", "verify", "in.nc", "copy.nc")
    run("h5press", "verify", "copy.nc", "in.nc")


@pytest.mark.parametrize("kind", ["nc3", "nc4"])
@pytest.mark.parametrize(
    "old, new, message",
    [
        ("x = 4, 5, 6", "x = 4, 5, 7", "the values differ at [2]"),
        ('"odd"', '"even"', "attribute 'title'"),
        ("unused = 5", "unused = 6", "shapes"),
        ("unwritten(z)", "unwritten(station)", "DIMENSION_LIST"),
        ("z = 2 ; t = UNLIMITED ;", "t = UNLIMITED ; z = 2 ;", "_Netcdf4Dimid"),
        ("double scalar ; char letter ;", "char letter ; double scalar ;", "another order"),
    ],
)
def test_verify_finds_differences(kind, old, new, message):
    cdl = ODD.replace("RECORDS", "")
    generate(cdl.replace(old, new))
    run("nccopy", "-k", kind, "in.nc", "other.nc")
    generate(cdl)
    done = run("h5press", "verify", "in.nc", "other.nc", code=1)
    assert message in done.stdout + done.stderr


def test_inspect_and_compare_describe_the_file_itself():
    weather(kind=FORMATS[1])
    found = report("inspect", "in.nc")
    assert found["format"] == "netCDF-3 (64-bit offset)"
    assert found["stored_bytes"] + found["metadata_bytes"] == Path("in.nc").stat().st_size
    layouts = {entry["path"]: (entry["layout"], entry["chunks"]) for entry in found["datasets"]}
    assert layouts["/plain"] == ("records", None)
    assert layouts["/height"] == ("contiguous", None)
    assert "predict" in run("h5press", "compare", "in.nc").stdout


def test_a_folder_goes_on_past_a_cut_off_file():
    Path("old").mkdir()
    weather("old/whole.nc")
    Path("old/cut.nc").write_bytes(Path("old/whole.nc").read_bytes()[:-1])
    done = run("h5press", "repack", "old", "new", code=1)
    assert "truncated" in done.stdout + done.stderr
    assert not Path("new/cut.nc").exists()
    assert dump("new/whole.nc") == dump("old/whole.nc")


def test_suggest_says_what_it_says_of_the_netcdf4_file():
    def options(path):
        lines = run("h5press", "suggest", path).stdout.splitlines()
        return [line.partition("#")[0] for line in lines if line.startswith("--")]

    weather()
    repack("--force", "in.nc")
    assert options("in.nc") == options("out.nc") != []


def test_the_command_is_not_linked_to_libnetcdf():
    assert "netcdf" not in run("ldd", shutil.which("h5press")).stdout


@pytest.mark.parametrize("path", corpus("classic/*"))
def test_real_files_come_out_no_larger_than_by_nccopy(path):
    repack("--force", path, "out.nc")
    run("nccopy", "-k", "nc4", "-d", "4", "-s", path, "copy.nc")
    assert Path("out.nc").stat().st_size <= Path("copy.nc").stat().st_size
    assert dump("out.nc", "-c") == dump(path, "-c")
