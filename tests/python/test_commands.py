"""h5press.repack, verify, inspect and suggest, and the command with hdf5plugin's filters."""

import importlib
import importlib.util
import inspect
import os
import pickle
import re
import sys
from pathlib import Path

import h5py
import pytest

from support import BLOSC, IN_CONDA, NO_PLUGINS, by_path, field, load, python, run, store

needs_hdf5plugin = pytest.mark.skipif(
    not importlib.util.find_spec("hdf5plugin"), reason="no hdf5plugin"
)


@pytest.mark.parametrize("name", ["repack", "verify", "inspect", "suggest"])
def test_each_flag_has_its_keyword(h5press, name):
    found = re.findall(r"^ {6}--([a-z0-9-]+)(=?)", run("h5press", name, "--help").stdout, re.M)
    flags = {(flag.replace("-", "_"), bool(value)) for flag, value in found if flag != "json"}
    parameters = inspect.signature(getattr(h5press, name)).parameters.values()
    keywords = {(p.name, p.default is None) for p in parameters if p.kind == p.KEYWORD_ONLY}
    assert flags and flags <= keywords


def test_paths_and_names_stay_text(h5press):
    source, target, name = "--force", Path("-o $(x) 'é'.h5"), "--a b=c"
    with h5py.File(source, "w") as file:
        file[name], file["d"] = field((400, 64)), field((400, 64))
    chunks = [(50, 64), {name: (20, 8)}]
    h5press.repack(source, target, digits={name: 0}, chunks=chunks, codec="zstd", threads=1)
    datasets = by_path(h5press.inspect(target)["datasets"])
    assert (datasets["/d"]["chunks"], datasets[f"/{name}"]["chunks"]) == ([50, 64], [20, 8])
    assert 0.4 < abs(load(target, name) - load(source, name)).max() <= 0.5
    assert h5press.verify(source, target, error={name: 0.5})["differences"] == []
    with pytest.raises(h5press.CommandError, match=name) as caught:
        h5press.verify(source, target, error={name: 0.1})
    assert pickle.loads(pickle.dumps(caught.value)).report["differences"]
    assert h5press.suggest(source, keep=0.9)["keep"] == 0.9


def test_failures_have_the_command_s_message(h5press):
    store(field())
    for keywords, words in ({"codec": "nope"}, ["--codec=nope"]), ({}, []):
        done = run("h5press", "repack", *words, "absent.h5", "out.h5", code=None)
        with pytest.raises(h5press.CommandError) as caught:
            h5press.repack("absent.h5", "out.h5", **keywords)
        assert f"h5press: {caught.value}\n" == done.stderr
        assert caught.value.returncode == done.returncode
    for keywords in {"digits": True}, {"force": "no"}:
        with pytest.raises(TypeError, match=next(iter(keywords))):
            h5press.repack("t.h5", "out.h5", **keywords)


def test_folders(h5press):
    os.mkdir("in")
    store(field((400, 64)), path="in/a.h5")
    assert h5press.repack("in", "out", error=0.1)["totals"]["files"] == 1
    assert h5press.inspect("out")["totals"]["inspected"] == 1
    assert h5press.suggest("in")["sampled_files"] == 1
    with pytest.raises(h5press.CommandError, match=r"a\.h5: /d: "):
        h5press.verify("in", "out", exact=True)
    assert h5press.repack("in/a.h5", in_place=True)["output_bytes"] == os.path.getsize("in/a.h5")
    Path("in/cut.h5").write_bytes(Path("in/a.h5").read_bytes()[:3000])
    with pytest.raises(h5press.CommandError, match=r"cut\.h5: \w"):
        h5press.repack("in", "again")


@needs_hdf5plugin
@pytest.mark.thorough
def test_hdf5plugin_s_filters_are_found_unasked_and_last(monkeypatch):
    if IN_CONDA:  # its plugins need a newer libcrypto than a command built on Debian has loaded
        monkeypatch.setenv("LD_PRELOAD", f"{sys.prefix}/lib/libcrypto.so.3")
    python("""
        import h5py, hdf5plugin as p, numpy
        with h5py.File("in.h5", "w") as file:
            for kind in p.Zfp(reversible=True), p.Blosc2(), p.SZ3(absolute=0.1), p.SZ(absolute=0.1):
                file.create_dataset(type(kind).__name__, data=numpy.arange(9000.0), **kind)""")
    assert "hdf5plugin has it" in run("h5press", "repack", "in.h5", "out.h5", code=1).stderr
    python(
        """
        import sys, h5press
        h5press.repack("in.h5", "out.h5", codec="blosc")
        assert "hdf5plugin" not in sys.modules
        import h5py, hdf5plugin
        a, b = h5py.File("in.h5"), h5py.File("out.h5")
        assert all((a[name][:] == b[name][:]).all() for name in a)""",
    )
    run("h5press", "repack", "--codec=blosc", "out.h5", "own.h5")
    with h5py.File("out.h5") as out, h5py.File("own.h5") as own:
        stages = [f["Zfp"].id.get_create_plist().get_filter_by_id(BLOSC) for f in (out, own)]
    assert stages[0] == stages[1]  # with the name of the code that wrote it

    command = sys.executable, "-m", "h5press"
    run(*command, "verify", "in.h5", "out.h5", env={"HDF5_PLUGIN_PATH": "/absent"})
    assert "itself also searches" in run(*command, "doctor", "in.h5", code=1).stdout
    with h5py.File("vbz.h5", "w") as file:
        options = {"compression": 32020, "allow_unknown_filter": True}
        file.create_dataset("d", (9,), "i2", **options).id.write_direct_chunk((0,), b"x")
    said = run(*command, "repack", "vbz.h5", "no.h5", env=NO_PLUGINS, code=1).stderr
    assert re.search(r"searched: \S+/docs, \S+/hdf5plugin/plugins", said)
