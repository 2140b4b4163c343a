"""h5press.references of many files, against xarray's own joining of what netCDF reads."""

import http.server
import json
import re
import shlex
import threading
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from support import field, run

xr = pytest.importorskip("xarray")
pytest.importorskip("kerchunk")

DAYS = 31, 28, 31, 30


def month(number, *, days=DAYS, dims=("time", "lat", "lon"), fixed=False, sign=1, **storage):
    Path("in").mkdir(exist_ok=True)
    path, steps = f"in/{number}.nc", sum(days[:number]) + np.arange(days[number])
    lengths = {"time": len(steps), "lat": 12, "lon": 16, "nv": 2}
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts({"title": "run", "month": number})
        for name, length in lengths.items():
            file.createDimension(name, None if name == "time" and not fixed else length)
        time = file.createVariable("time", ">f8", "time", endian="big")
        time.setncatts({"units": "days since 2001-01-01", "bounds": "time_bnds"})
        time[:] = sign * steps
        file.createVariable("time_bnds", "f8", ("time", "nv"))[:] = sign * steps[:, None] + [0, 1]
        file.createVariable("lat", "f4", "lat")[:] = np.arange(12)
        file.createVariable("height", "f4")[...] = 2
        file.createVariable("label", str, "time")[:] = steps.astype(str).astype(object)
        file.createVariable("mean", "f4", "time", fill_value=-1)[:3] = steps[:3]
        chunks = [1 if name == "time" else 8 for name in dims]
        storage = {"datatype": "f4", "zlib": True, "chunksizes": chunks, **storage}
        tas = file.createVariable("tas", dimensions=dims, **{"fill_value": -99, **storage})
        tas[:] = field([lengths[name] for name in dims], seed=number)
    return path


def assert_joined(refs, paths):
    parts = [xr.load_dataset(path, engine="netcdf4") for path in paths]
    expected = xr.concat(parts, "time", data_vars="minimal", coords="minimal", compat="equals")
    joined = xr.open_dataset(json.loads(json.dumps(refs)), engine="kerchunk")
    xr.testing.assert_equal(joined, expected)
    assert joined.attrs == {"title": "run"}


@pytest.mark.parametrize("options", [{}, {"dims": ("lat", "time", "lon")}, {"sign": -1}])
def test_files_are_joined_in_the_order_of_their_coordinate(h5press, options):
    paths = [month(number, **options) for number in range(3)]
    assert_joined(h5press.references((paths[i] for i in (2, 0, 1)), concat="time"), paths)


def test_the_last_file_may_end_within_a_chunk(h5press):
    paths = [month(number, days=(8, 4, 7), chunksizes=(4, 5, 5)) for number in range(3)]
    assert_joined(h5press.references(paths[::-1], concat="time"), paths)


@pytest.mark.parametrize(
    ("all_", "second", "reason"),
    [
        ({"chunksizes": (4, 8, 8)}, {}, r"31 steps in \S+/0.nc end within a chunk of 4"),
        ({}, {"chunksizes": (1, 4, 4)}, r"chunks are \(1, 4, 4\) in \S+/1.nc"),
        ({}, {"shuffle": False}, r"filters are \['zlib'\] in \S+/1.nc"),
        ({"fixed": True, "zlib": False, "chunksizes": None}, {}, r"\(28, 12, 16\) in \S+/1.nc"),
    ],
)
def test_the_remedy_lines_the_files_up(h5press, all_, second, reason):
    paths = [month(0, **all_), month(1, **all_, **second), month(2, **all_)]
    with pytest.raises(ValueError, match=reason) as caught:
        h5press.references(paths, concat="time")
    run(*shlex.split(str(caught.value).splitlines()[-1])[:-2], "in", "out")
    assert_joined(h5press.references(Path("out").glob("*.nc"), concat="time"), paths)


@pytest.mark.parametrize(
    ("name", "attribute", "value"),
    [
        ("time", "units", "days since 2001-02-01"),
        ("time", "calendar", "noleap"),
        ("time_bnds", "units", "hours since 2001-01-01"),
        ("tas", "scale_factor", 2.0),
        ("tas", "add_offset", 1.0),
        ("tas", "missing_value", np.float32(5)),
        ("lat", "units", "radians"),
        ("lat", None, 7),
        ("height", None, 10),
    ],
)
def test_another_meaning_is_refused(h5press, name, attribute, value):
    paths = [month(0), month(1)]
    with netCDF4.Dataset(paths[1], "a") as file:
        if attribute:
            file[name].setncattr(attribute, value)
        else:
            file[name][...] = value
    with pytest.raises(
        ValueError, match=rf"'/{name}': .*{attribute or 'values'}.*/1.nc.*no repack"
    ):
        h5press.references(paths, concat="time")
    assert f"{name}/.zarray" not in h5press.references(paths, concat="time", skip=name)["refs"]


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ({"datatype": "f8"}, "type '<f8' in"),
        ({"fill_value": -5}, "_FillValue -5.0 in"),
        ({"dims": ("time", "lon", "lat")}, "dimensions .* in"),
        ({"days": (30, 28)}, r"1.nc overlaps"),
    ],
)
def test_other_types_fills_and_shapes_and_overlaps_are_refused(h5press, second, reason):
    with pytest.raises(ValueError, match=reason):
        h5press.references([month(0), month(1, **second)], concat="time")


def test_bad_lists_are_refused(h5press):
    a, b = month(0), month(1)
    with netCDF4.Dataset(b, "a") as file:
        file.createVariable("extra", "f4", "time")
        file["tas"].comment = "late"
    for paths, keywords, reason in [
        ([], {}, "empty"),
        ([a, a], {}, "2 times"),
        ([a, b], {"concat": None}, "concat="),
        ([a, b], {"concat": "day"}, "0.nc has the dimension 'day'"),
        ([a, b], {"url": "x"}, "names 1"),
        ([a, b], {}, "0.nc does not"),
    ]:
        with pytest.raises(ValueError, match=reason):
            h5press.references(paths, **{"concat": "time", **keywords})
    with pytest.warns(UserWarning, match="'comment' of '/tas'"):
        h5press.references([a, b], concat="time", skip=["extra"])


@pytest.fixture
def server():
    """Serves ranges of the files in the current folder, and lists the requests."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            body = Path(self.path[1:]).read_bytes()[first : last + 1]
            served.requests.append(self.path)
            self.send_response(206)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests = []
        served.socket.listen(64)
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


@pytest.mark.thorough
def test_a_point_s_series_over_http_takes_one_request_a_chunk(h5press, server):
    pytest.importorskip("aiohttp")
    sources = [month(number, chunksizes=(7, 12, 16)) for number in range(len(DAYS))]
    h5press.repack("in", "out", codec={"tas": "predict"}, chunks={"tas": (1, 6, 8)})
    paths = [path.replace("in/", "out/") for path in sources]
    urls = [f"http://127.0.0.1:{server.server_port}/{path}" for path in paths]
    refs = h5press.references(paths, concat="time", url=urls)
    options = {"remote_protocol": "http", "remote_options": {"asynchronous": True}}
    joined = xr.open_dataset(refs, engine="kerchunk", storage_options=options)
    assert joined.time_bnds.values.shape == (sum(DAYS), 2)
    assert server.requests == ["/out/0.nc"]  # for lat
    server.requests.clear()
    expected = np.concatenate([xr.load_dataset(path).tas[:, 7, 9] for path in sources])
    assert (joined.tas[:, 7, 9].values == expected).all()
    assert len(server.requests) == sum(DAYS)
