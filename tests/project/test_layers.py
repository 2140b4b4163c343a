"""The shape of the C sources: includes run one way, and only common/os talks to the system."""

import graphlib
import re
from collections import defaultdict
from pathlib import PurePosixPath

import pytest

from support import BUILD, ROOT, run

pytestmark = pytest.mark.debian

# Each may include only itself and those before it.
LAYERS = [
    "common/util.h",
    "common/ieee.h",
    "common/os/",
    "common/kernels/",
    "common/codec/",
    "common/hdf5/",
    "filters/",
    "lib/",
    "tools/base/",
    "tools/file/",
    "tools/links/",
    "tools/rounding/",
    "tools/stream/",
    "tools/verify/",
    "tools/plan/",
    "tools/inspect/",
    "tools/repack/",
    "tools/folders/",
    "tools/cli/",
]

SYSTEM_ONLY = {
    "threads": r"\bpthread\w*|<threads\.h>|\b(thrd|mtx|cnd|tss)_\w+|#\s*pragma omp|<omp\.h>",
    "per-thread storage": r"\b(_Thread_local|thread_local|__thread)\b",
    "the loader": r"<(dlfcn|link|windows)\.h>|<mach-o/|\bdl(m?open|v?sym|addr|close|error|info)\b"
    r"|\bdl_iterate_phdr\b|\bRTLD_\w+|\(\(destructor\)\)",
    "CPU counts": r"\bsched_\w+|\bget_nprocs\w*|\b_SC_NPROCESSORS_\w+",
    "the program's path": r"/proc/self/exe|\bprogram_invocation_\w+",
    "file system facts": r"\bf?statv?fs\s*\(",
}


def without_comments(text):
    string_or_comment = r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|/\*.*?\*/|//[^\n]*"""
    return re.sub(string_or_comment, lambda match: match[1] or " ", text, flags=re.S)


@pytest.fixture(scope="module")
def sources():
    """The code of each C file of the product, by its path from the root."""
    found = {
        path.relative_to(ROOT).as_posix(): without_comments(path.read_text())
        for folder in ("common", "filters", "lib", "tools")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".h", ".inc")
    }
    assert "common/os/os.h" in found
    return found


def includes(sources):
    for path, code in sources.items():
        for name in re.findall(r'^\s*#\s*include "([^"]+)"', code, re.M):
            beside = str(PurePosixPath(path).parent / name)
            target = beside if beside in sources else name
            if target in sources:
                yield path, target


def find_circle(sources):
    """
    A circle among the entries of any one folder, or None. An entry is a subfolder, or a source
    together with its header. An include counts in the folder where the two paths part.
    """
    needs = defaultdict(set)
    for path, target in includes(sources):
        ours, theirs = (PurePosixPath(name).with_suffix("").parts for name in (path, target))
        for depth in range(1, min(len(ours), len(theirs)) + 1):
            if ours[:depth] != theirs[:depth]:
                needs["/".join(ours[:depth])].add("/".join(theirs[:depth]))
                break
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return " includes ".join(reversed(error.args[1]))
    return None


def system_calls(sources):
    return [
        f"{path} uses {match[0]}; common/os/os.h is the way to {subject}"
        for path, code in sources.items()
        if not path.startswith("common/os/")
        for subject, pattern in SYSTEM_ONLY.items()
        for match in re.finditer(pattern, code)
    ]


def needs_of_hdf5(binary):
    """The libraries and symbols of HDF5 that the loader must find for it. Weak ones may be absent."""
    said = run("readelf", "--wide", "--dynamic", "--dyn-syms", binary).stdout
    return re.findall(r"(?:\(NEEDED\).*\[|GLOBAL +DEFAULT +UND )(libhdf5[\w.]*|H5\w+)", said)


def layer(path):
    places = [place for place, start in enumerate(LAYERS) if path.startswith(start)]
    assert places, f"{path} is in no layer"
    return places[0]


def test_only_the_system_layer_calls_the_system(sources):
    assert system_calls(sources) == []


def test_the_system_layers_interface_names_no_system(sources):
    assert re.findall(r"#include (\S+)", sources["common/os/os.h"]) == ['"common/util.h"']


def test_no_layer_includes_a_higher_one(sources):
    upward = [(path, target) for path, target in includes(sources) if layer(target) > layer(path)]
    assert upward == []


def test_includes_have_no_circle(sources):
    assert find_circle(sources) is None


def test_the_libraries_are_not_linked_to_hdf5():
    """They find the program's own HDF5 when they run, so one binary serves every release."""
    binaries = [*BUILD.glob("lib/libh5press*.so"), *BUILD.glob("plugins/*.so")]
    assert BUILD / "lib/libh5press.so" in binaries
    assert {path.name: found for path in binaries if (found := needs_of_hdf5(path))} == {}
    assert "H5Fopen" in needs_of_hdf5(BUILD / "bin/h5press")


def test_the_checks_see_what_they_look_for():
    files = {"a/x.c": '#include "a/y.h"', "a/x.h": "", "a/y.c": '#include "x.h"', "a/y.h": ""}
    assert "a/x includes a/y" in find_circle(files)
    folders = {"a/x.c": '#include "b/x.h"', "a/y.h": "", "b/x.h": "", "b/y.c": '#include "a/y.h"'}
    assert "a includes b" in find_circle(folders)
    code = without_comments('/* dlopen */ open("/proc/self/exe"); pthread_self();')
    assert len(system_calls({"lib/x.c": code})) == 2
