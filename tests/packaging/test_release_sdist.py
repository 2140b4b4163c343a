"""The release's source distribution, and its checksums."""

import tarfile

import pytest

from artefacts import DIST, artefact
from commands import ROOT, run
from conftest import GIVEN_ENVIRONMENT
from test_packages import MAIN_JOB, PYTHONS, check_the_command_and_the_entry_points, pip_install

pytestmark = pytest.mark.release
SDIST = "h5press-[0-9]*.tar.gz"


def test_it_holds_the_sources_and_no_build():
    with tarfile.open(artefact(SDIST)) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert names - {"PKG-INFO"} == set(run("git", "-C", ROOT, "ls-files").splitlines())


def test_pip_installs_it(monkeypatch):
    # Unoptimised, as it is the packaging that is tested.
    monkeypatch.setitem(GIVEN_ENVIRONMENT, "SKBUILD_CMAKE_BUILD_TYPE", "None")
    pip_install(artefact(SDIST))
    run(PYTHONS[2], "-c", MAIN_JOB, PYTHONPATH="site")
    check_the_command_and_the_entry_points()


def test_every_artefact_has_its_checksum():
    checked = run("env", "-C", DIST, "LC_ALL=C", "sha256sum", "--check", "SHA256SUMS")
    files = {str(path.relative_to(DIST)) for path in DIST.rglob("*") if path.is_file()}
    assert set(checked.splitlines()) == {f"{file}: OK" for file in files - {"SHA256SUMS"}}
