"""The plugin archive for macOS. Nothing here can run it, so it is only examined."""

import pytest

from artefacts import cross_archive
from commands import run

pytestmark = pytest.mark.release


def test_the_archive():
    folder = cross_archive("macos-arm64")
    assert "NEVER BEEN RUN" in (folder / "README.txt").read_text()
    for plugin in (folder / "plugins").iterdir():
        exports = run("llvm-nm", "--extern-only", "--defined-only", plugin).split()
        assert {"_H5PLget_plugin_type", "_H5PLget_plugin_info"} <= set(exports)
        headers = run("llvm-objdump", "--macho", "--private-headers", plugin)
        assert "ARM64" in headers
        assert "minos 13.0" in headers
        assert "LC_CODE_SIGNATURE" in headers  # Apple silicon runs nothing without one
        assert "LC_RPATH" not in headers
        assert headers.count("LC_LOAD_DYLIB") == 1
        assert "/usr/lib/libSystem.B.dylib" in headers
