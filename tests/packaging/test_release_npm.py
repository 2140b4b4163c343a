"""The release's npm package and viewer. tests/web runs them under Node and in Chromium."""

import json
import re
import tarfile

import pytest

from artefacts import artefact
from commands import ROOT, run

pytestmark = pytest.mark.release
PACKAGE, VIEWER = "h5press-wasm-*.tgz", "h5press-viewer-*.tar.gz"
READ = """
    import assert from "node:assert/strict";
    import h5wasm from "h5wasm/node";
    import { install } from "h5press-wasm";
    await install(h5wasm);
    const group = new h5wasm.File(process.argv[1], "r").get("predict-divided");
    assert.deepEqual(group.get("stored").value, group.get("expected").value);
"""


def contents(pattern):
    """The files by their paths, without the top folder."""
    with tarfile.open(artefact(pattern)) as archive:
        return {
            member.name.partition("/")[2]: archive.extractfile(member).read()
            for member in archive
            if member.isfile()
        }


def test_the_installed_package_reads_predict():
    h5wasm = json.loads((ROOT / "tests/web/package.json").read_text())["dependencies"]["h5wasm"]
    run("npm", "install", "--prefix=.", "--no-audit", f"h5wasm@{h5wasm}", artefact(PACKAGE))
    run("node", "--input-type=module", "-e", READ, ROOT / "tests/golden/1.0.h5")


def test_the_package_has_the_version_and_the_licences():
    package = contents(PACKAGE)
    version = re.search(r"h5press VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert json.loads(package["package.json"])["version"] == version
    assert {"LICENSE", "licenses/zstd", "licenses/libdeflate", "licenses/zlib"} <= set(package)


def test_the_viewer_is_the_packages_example_with_the_licences_of_what_it_bundles():
    viewer = contents(VIEWER)
    example = {
        name: data for name, data in contents(PACKAGE).items() if name.startswith("example/")
    }
    assert {f"example/{name}": data for name, data in viewer.items()} == example
    notices = {re.sub(r"^licenses/|@\d.*", "", name) for name in viewer}
    assert {"LICENSE", "@h5web/app", "@h5web/lib", "h5wasm", "h5wasm-plugins"} <= notices
    assert {"react", "three", "fiber", "c-blosc", "bitshuffle", "zfp", "zstd"} <= notices
