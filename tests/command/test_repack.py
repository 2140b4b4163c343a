"""h5press repack: what survives, and that every option is applied or refused."""

import ctypes
import re
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

import samples
from support import (
    BITROUND,
    BUILD,
    GZIP,
    NBIT,
    NO_PLUGINS,
    PREDICT,
    SHUFFLE,
    ZSTD,
    assert_bits,
    corpus,
    field,
    filters,
    load,
    quantized,
    repack,
    report,
    round_trip,
    run,
    store,
)

VARIANTS = [
    "",
    "--codec none",
    "--codec zstd --chunks auto",
    "--codec predict --chunks 7x9 --memory 1m",
    "--cloud",
]


def dump(path, *options):
    """Without the file's name and the addresses that references show."""
    text = run("h5dump", "-m", "%.17g", *options, path).stdout.replace(str(path), "")
    return re.sub(
        r"(DATASET|GROUP|DATATYPE) \d+ |#\d+",
        r"\1 ",
        re.sub(r"\s+", " ", re.sub(r"\([\d,]+\): ", "", text)),
    )


def chunks_of(path, name):
    with h5py.File(path) as file:
        return file[name].chunks


@pytest.mark.parametrize("libver", ["earliest", "v110"])
@pytest.mark.parametrize("options", VARIANTS)
def test_everything_survives(options, libver):
    samples.write_hdf5("in.h5", libver=(libver, "v110"))
    said = repack(options).stderr
    assert "user block of 1024 bytes" in said if options == "--cloud" else said == ""
    assert dump("out.h5", "-q", "creation_order") == dump("in.h5", "-q", "creation_order")
    assert Path("out.h5").read_bytes()[:1024] == Path("in.h5").read_bytes()[:1024]
    with h5py.File("out.h5") as file:
        assert list(file["z first"]) == list(file["z first"].attrs)[:3] == ["c", "a", "b"]
        assert file["z first/a/cycle"] == file["z first"]
        assert file["records"].id.get_type().committed()
        assert [file[ref].name for ref in file["objects"][:3]] == ["/", "/z first/c", "/x"]
        assert not file["objects"][3]
        assert_bits(file["checked"][file["regions"][0]].ravel(), field()[2:9:3, 5])
        assert file["checked"].dims[1][0] == file["x"]
        assert file["checked"].fletcher32
        assert file["virtual"].is_virtual
        assert file["external"].external
        assert file["never written"].id.get_storage_size() == 0
        assert (file["sparse"].maxshape, file["sparse"].fillvalue) == ((None, None), -1)
        assert (
            file["sparse"].id.get_num_chunks()
            == {(10, 10): 4, (7, 9): 16, (100, 90): 1}[file["sparse"].chunks]
        )


@pytest.mark.parametrize("options", VARIANTS)
def test_netcdf_reads_the_same_and_can_append(options):
    samples.write_netcdf("in.nc")
    repack(options, "in.nc")
    assert run("ncdump", "-n", "n", "out.nc").stdout == run("ncdump", "-n", "n", "in.nc").stdout
    with netCDF4.Dataset("out.nc", "a") as file:
        file["temperature"][6] = 1
        file.createVariable("new", "i4", "time")[:] = 2
    with netCDF4.Dataset("out.nc") as file:
        assert (file["temperature"][6].sum(), len(file["new"])) == (1200, 7)
        assert file["name"][:3].tolist() == ["none", "Zürich", "none"]


@pytest.mark.parametrize("options", ["", "--cloud"])
@pytest.mark.parametrize("path", corpus("files/*"))
@pytest.mark.thorough
def test_real_files(path, options):
    if path.name == "h5ex_filters.h5":
        said = repack(options, path, "out.h5", code=1).stderr
        assert re.search(rf"/VBZ: .*filter 32020 .*Folders searched: {BUILD}/plugins", said)
        assert not list(Path().iterdir())
        return
    repack(options, path, "out.h5")
    headers_only = ["-H"] if path.name.startswith("DLS") else []
    assert dump("out.h5", *headers_only) == dump(path, *headers_only)
    if path.suffix == ".nc":
        assert (
            run("ncdump", "-n", "n", "out.h5", env=NO_PLUGINS).stdout
            == run("ncdump", "-n", "n", path).stdout
        )
        with netCDF4.Dataset("out.h5", "a") as file:
            file.createDimension("added", 2)
            file.createVariable("added", "i4", "added")[:] = [1, 2]
        assert load("out.h5", "added").tolist() == [1, 2]


def test_every_option_shows_in_the_output():
    samples.write_netcdf("in.h5")
    repack(
        "--codec zstd:-2 --codec temperature=predict --codec /rain=GZIP:9 --codec lat=none --chunks time=2,lat=10 "
        "--chunks rain=50 --digits temperature=2 --bits height=5 --page-size 8k --persist-free-space --threads 3"
    )
    assert filters("out.h5", "temperature")[PREDICT][:2] == (0, np.float32(2**-8).view("u4"))
    assert_bits(
        load("out.h5", "temperature")[-1, -1], quantized(load("in.h5", "temperature")[-1, -1], 2)
    )
    assert filters("out.h5", "rain") == {SHUFFLE: (4,), GZIP: (9,)}
    assert filters("out.h5", "inner/count")[ZSTD] == (2**32 - 2,)
    assert filters("out.h5", "lat") == {}
    expected = {
        "temperature": (2, 10, 40),
        "height": (10, 40),
        "rain": (50,),
        "inner/count": (2, 40),
        "time": (2,),
    }
    assert {name: chunks_of("out.h5", name) for name in expected} == expected
    assert_bits(load("out.h5", "height"), round_trip(load("in.h5", "height"), (BITROUND, 5)))
    summary = report("inspect", "out.h5")
    assert (summary["page_size"], summary["persist_free_space"]) == (8192, True)


def test_the_default_needs_no_plugin():
    store(field(), (PREDICT, 1, 1), path="in.h5")
    repack(env=NO_PLUGINS)
    assert filters("out.h5") == {SHUFFLE: (4,), GZIP: (4,)}


def test_auto_chunks_follow_the_access_pattern():
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("d", (2000, 300, 400), "f4", chunks=(1, 10, 10))
    chosen = {
        access: report("repack", "--dry-run", "--access", access, "in.h5", "out.h5")["datasets"][0][
            "chunks"
        ]
        for access in ("series", "slices", "balanced")
    }
    assert (chosen["series"][0], chosen["slices"]) == (2000, [1, 300, 400])
    assert 100 < chosen["balanced"][0] < 500
    assert not Path("out.h5").exists()


def test_paths_with_spaces_equals_signs_and_other_letters():
    samples.write_hdf5("in = ä.h5")
    run(
        "h5press",
        "repack",
        "--digits",
        "größe = 1=-1",
        "--chunks",
        "/größe = 1=3x4",
        "--chunks",
        "checked=row=5",
        "in = ä.h5",
        "out.h5",
    )
    assert_bits(load("out.h5", "again"), quantized(field((30, 40), ">f8"), -1))
    assert (chunks_of("out.h5", "again"), chunks_of("out.h5", "checked")) == ((3, 4), (5, 64))


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize(
    ("option", "record"),
    [
        ("--digits 1", "digits=1"),
        ("--bits 1", "bits=1"),
    ],
)
def test_rounding_spares_coordinates_and_missing_values_and_is_recorded(codec, option, record):
    samples.write_netcdf("in.h5")
    repack(f"--codec {codec} {option} {option.replace(' ', ' rain=')}")
    with netCDF4.Dataset("in.h5") as before, netCDF4.Dataset("out.h5") as after:
        for name in ("time", "lat", "lat_bounds", "height"):
            assert_bits(after[name][:].data, before[name][:].data)
            assert "h5press_rounding" not in after[name].ncattrs()
        for name in ("temperature", "rain"):
            assert_bits(after[name][:].mask, before[name][:].mask)
            assert (after[name][:] != before[name][:]).mean() > 0.4
        assert after["rain"][4] == 1
    with netCDF4.Dataset("out.h5") as file:
        assert file["temperature"].h5press_rounding.split()[0] == record
    assert report("verify", "in.h5", "out.h5")["rounded_datasets"] == 2
    assert "was rounded before" in repack(option.replace("1", "0"), "out.h5", "coarser.h5").stderr
    repack(option.replace("1", "3"), "out.h5", "finer.h5")
    with netCDF4.Dataset("finer.h5") as file:
        assert file["temperature"].h5press_rounding.split()[0] == record


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (
            "--chunks temperature=5x5",
            1,
            "/temperature: .*the chunks have rank 2, and the dataset has rank 3",
        ),
        ("--chunks 1x1x1x1", 1, "fits no dataset; the largest, /temperature, has rank 3"),
        ("--chunks height=31x2", 1, "/height: .*axis 0 has only 30 elements"),
        ("--chunks height=time=1", 1, "/height: .*no dimension 'time'"),
        ("--chunks tiem=1,lat=2", 1, "no dimension or dataset 'tiem'"),
        ("--chunks time=9999999999", 1, "4 GiB or more"),
        ("--codec temprature=zstd", 1, "no dataset 'temprature'"),
        ("--codec inner=zstd", 1, "'inner' is not a dataset"),
        ("--codec name=zstd", 1, "/name: .*variable-length"),
        ("--digits inner/count=1", 1, "/inner/count: .*not float32 or float64"),
        ("--digits 1 --bits 9", 1, "--digits 1 and --bits 9 are for the same data"),
        ("--chunks keep --access series", 1, "--chunks keep leaves none"),
        ("--memory 1k", 1, "give --memory 1MiB or more"),
        ("--codec lzma", 2, "'lzma' is not a codec"),
        ("--codec gzip:10", 2, "from 0 to 9"),
        ("--codec none:1", 2, "takes no level"),
        ("--codec predict:3", 2, "from 1 to 2"),
        ("--digits 1.5", 2, "'1.5' is not a whole number"),
        ("--bits 99", 2, "out of range"),
        ("--chunks 0x5", 2, "length of 0"),
        ("--memory lots", 2, "'lots' is not a size"),
        ("--page-size 100", 2, "from 512 bytes"),
        ("--threads 0", 2, "from 1 to 1024"),
        ("--fast", 2, "--fast: unknown option"),
    ],
)
def test_an_option_that_cannot_be_applied_is_an_error(options, code, message):
    samples.write_netcdf("in.h5")
    assert re.search(message, repack(options, code=code).stderr)
    assert [path.name for path in Path().iterdir()] == ["in.h5"]


@pytest.mark.parametrize("size", ["8M", "8MiB", "8192k", "8 MB", "8mib", "8388608", "0.0078125G"])
def test_sizes(size):
    store(field(), path="in.h5")
    assert (
        report("repack", "--dry-run", "--page-size", size, "in.h5", "out.h5")["page_size"]
        == 8 << 20
    )


def test_other_inputs_are_named_for_what_they_are():
    store(field(), path="whole.h5")
    contents = {
        "cut": Path("whole.h5").read_bytes()[:3000],
        "empty": b"",
        "text": b"a,b\n",
        "grib": b"GRIB\0",
    }
    for name, content in contents.items():
        Path(name).write_bytes(content)
    for name, message in {
        "cut": "truncated",
        "empty": "it is empty",
        "text": "it is text",
        "grib": "a GRIB file",
        "absent": "No such file",
    }.items():
        assert message in repack("", name, "out.h5", code=1).stderr


def test_the_nbit_hazard_does_not_reach_the_output():
    data = np.arange(1000, dtype="i4") * 1001
    store(data, SHUFFLE, NBIT, (GZIP, 1), path="in.h5")
    repack()
    assert_bits(load("out.h5"), data)


def test_more_bits_than_the_type_has_are_not_recorded():
    samples.write_netcdf("in.h5")
    repack("--bits 24")
    with netCDF4.Dataset("out.h5", "a") as file:
        file["temperature"][6] = 1.2345
    assert load("out.h5", "temperature")[6, 0, 0] == np.float32(1.2345)


@pytest.mark.parametrize("options", ["", "--chunks 3", "--cloud"])
def test_a_string_variable_with_unwritten_chunks(options):
    with netCDF4.Dataset("in.h5", "w") as file:
        file.createDimension("t", None)
        texts = file.createVariable("s", str, "t", chunksizes=(4,), fill_value="none")
        texts[0], texts[20] = "a", "b"
    repack(options)
    with netCDF4.Dataset("out.h5", "a") as file:
        assert file["s"][:].tolist() == ["a", *["none"] * 19, "b"]


def test_auto_chunks_leave_a_short_unlimited_axis_room_to_grow():
    store(np.zeros(1), path="in.h5", chunks=(512,), maxshape=(None,))
    repack("--cloud")
    assert chunks_of("out.h5", "d") == (512,)


def test_a_coordinate_of_two_dimensions_takes_chunks_by_name():
    with netCDF4.Dataset("in.h5", "w") as file:
        file.createDimension("lat", 30)
        file.createDimension("n", 3)
        file.createVariable("lat", "f4", ("lat", "n"))[:] = 1
    repack("--chunks lat=10,n=1")
    assert chunks_of("out.h5", "lat") == (10, 1)


@pytest.mark.parametrize(
    "attributes",
    [
        {"units": "degrees_N"},
        {"standard_name": "latitude"},
        {"axis": "Z"},
        {"units": "days since 2000-01-01"},
        {"formula_terms": "a: d"},
        {"scale_factor": 1000.0},
    ],
    ids=str,
)
def test_general_rounding_keeps_exact(attributes):
    store(field(), path="in.h5")
    with h5py.File("in.h5", "r+") as file:
        file["d"].attrs.update(attributes)
    assert "warning: --digits 1 has no data to round" in repack("--digits 1").stderr
    assert_bits(load("out.h5"), field())


def test_a_missing_value_given_as_text_is_protected():
    store(np.float32([-99.9, 1.01]), path="in.h5")
    with h5py.File("in.h5", "r+") as file:
        file["d"].attrs["missing_value"] = "-99.9"
    repack("--digits d=1")
    assert_bits(load("out.h5"), np.float32([-99.9, 1]))


def test_files_that_the_input_depends_on():
    samples.write_hdf5("in.h5")
    assert (
        "outside.bin, which must not be replaced"
        in repack("--force", "in.h5", "outside.bin", code=1).stderr
    )
    store(field(), path="absent.h5")
    assert (
        "absent.h5, which must not be replaced"
        in repack("--force", "in.h5", "absent.h5", code=1).stderr
    )
    Path("elsewhere").mkdir()
    lost = "takes data from 'absent.h5', which the output will not find"
    refusal = repack("", "in.h5", "elsewhere/out.h5", code=1).stderr
    assert "which the output will not find" in refusal
    assert not Path("elsewhere/out.h5").exists()
    assert lost in repack("--allow-lost-sources", "in.h5", "elsewhere/out.h5").stderr


def test_a_reference_to_a_deleted_object_becomes_null_with_a_warning():
    with h5py.File("in.h5", "w") as file:
        file.attrs["gone"] = file.create_group("g").ref
        del file["g"]
    assert "1 reference(s) point at deleted or unlinked objects" in repack().stderr
    with h5py.File("out.h5") as file:
        assert not file.attrs["gone"]


@pytest.mark.parametrize("fill", ["undefined", "never written"])
@pytest.mark.parametrize("chunks", ["8x1024", "1024x4"], ids=["directly", "through scratch"])
def test_gaps_that_have_no_fill_become_zeros(fill, chunks):
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    dcpl.set_chunk((4, 1024))
    kind = h5py.h5t.NATIVE_FLOAT
    if fill == "undefined":
        set_fill_value = ctypes.CDLL(h5py.h5p.__file__).H5Pset_fill_value
        assert set_fill_value(ctypes.c_int64(dcpl.id), ctypes.c_int64(kind.id), None) == 0
    else:
        dcpl.set_fill_value(np.array([7], "f4"))
        dcpl.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    expected = np.zeros((1024, 1024), "f4")
    # Directly, one half of each new chunk is written. Through scratch, whole bands are not.
    rows = [8 * i + 4 * (i % 3 == 0) for i in range(128)] if chunks == "8x1024" else [0, 300, 1020]
    with h5py.File("in.h5", "w") as file:
        space = h5py.h5s.create_simple(expected.shape)
        dataset = h5py.Dataset(h5py.h5d.create(file.id, b"d", kind, space, dcpl))
        for row in rows:
            dataset[row : row + 4] = expected[row : row + 4] = row + 1
    run("h5press", "repack", "--chunks", chunks, "--memory=400k", "in.h5", "out.h5")
    assert_bits(load("out.h5"), expected)
