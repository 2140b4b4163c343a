"""Runs the blocks marked sh, python and c in the docs. Those marked shell install or build."""

import os
import re
from pathlib import Path

import h5py
import numpy as np
import pytest

import samples
from support import BUILD, ROOT, compile_c, field, filters, python, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
C_PROGRAM = """
    #include <h5press.h>
    #include <stdio.h>
    int main(void) {{
        static float values[100][100];
        hid_t file = H5Fcreate("c.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        hid_t space = H5Screate_simple(2, (hsize_t[]){{100, 100}}, NULL);
        hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_chunk(dcpl, 2, (hsize_t[]){{50, 100}});
        hid_t dataset = H5Dcreate2(file, "before", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
        {}
        dataset = H5Dcreate2(file, "after", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
        return *h5press_last_error() || H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
    }}"""


def blocks():
    for page in PAGES:
        if page.stem == "how-to-archive":  # its blocks build on each other, and have their own test
            continue
        for number, (language, code) in enumerate(
            re.findall(r"^```(sh|python|c)\n(.*?)^```", page.read_text(), re.M | re.S)
        ):
            yield pytest.param(language, code, id=f"{page.stem}-{number}")


@pytest.mark.parametrize(("language", "code"), list(blocks()))
def test_block(language, code):
    samples.write_netcdf("in.nc")
    with h5py.File("in.h5", "w") as file:
        file.create_dataset(
            "temperature", data=field((6, 30, 40)), chunks=(1, 30, 40), compression="gzip"
        )
        file["counts"] = np.arange(1000, dtype="i4") * 1001
    Path("build").symlink_to(BUILD)
    if language == "python":
        for package in re.findall(r"\b(?:xarray|h5netcdf|zarr|kerchunk)\b", code):
            pytest.importorskip(package)
        if re.search(r"h5press\.zarr|zarr_format=3", code):
            pytest.importorskip("zarr", minversion="3.1")
        python(code)
    elif language == "c":
        Path("p.c").write_text(C_PROGRAM.format(code))
        assert run(compile_c("p.c", "p")).stderr == ""
    else:
        run("bash", "-euo", "pipefail", "-c", code, env={"PWD": os.getcwd()})
        # These tools exit with 0 when they drop a filter.
        for pattern, path in ((r"h5repack .*", "out.h5"), (r"nccopy -F .*", "out.nc")):
            for command in re.findall(pattern, code)[-1:]:
                assert {int(id_) for id_ in re.findall(r"\b(?:320|485)\d\d\b", command)} <= set(
                    filters(path, "temperature")
                )


def prose(page):
    """The page without its code blocks, where neither headings nor links count."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the repository, as the file that it leads to and the anchor, if any."""
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name} has no #{anchor}"


def test_the_readme_links_to_every_page():
    readme, *pages = PAGES
    assert set(pages) - {target for target, _ in links(readme)} == set()
