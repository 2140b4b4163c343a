"""A program that was compiled against a released header runs against today's library."""

from pathlib import Path

import numpy as np
import pytest

from support import NO_PLUGINS, PREDICT, ROOT, compile_c, filters, load, run

PROGRAM = """
#include "%s"
#include <stdio.h>
#define CHECK(call) if ((call) < 0) return fprintf(stderr, #call ": %%s", h5press_last_error()), 1

int main(void)
{
    static float values[600][500], back[600][500];
    for (int i = 0; i < 600 * 500; i++)
        values[i / 500][i %% 500] = (float)i / 1000;
    struct { h5press_advice advice; int guard; } held = {.guard = 7};
    h5press_workload workload = {.rank = 2, .shape = {600, 500}, .element_size = sizeof(float),
                                 .flags = H5PRESS_ADVISE_COMPRESSED | H5PRESS_ADVISE_CLOUD};
    CHECK(h5press_advise(&workload, &held.advice));
    CHECK(h5press_register());
    CHECK(h5press_accelerate());
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, held.advice.chunks);
    CHECK(h5press_set_predict(dcpl, H5PRESS_DIGITS, 1));
    hid_t file = H5Fcreate("t.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t dataset = H5Dcreate2(file, "d", H5T_NATIVE_FLOAT, H5Screate_simple(2, workload.shape, NULL),
                               H5P_DEFAULT, dcpl, H5P_DEFAULT);
    CHECK(h5press_write(dataset, H5T_NATIVE_FLOAT, NULL, NULL, values, 2));
    CHECK(h5press_read(dataset, H5T_NATIVE_FLOAT, NULL, NULL, back, 2));
    printf("%%d %%g %%zu %%zu %%zu %%s", held.guard, back[599][499], sizeof workload, sizeof held.advice,
           held.advice.page_size, held.advice.reasons[held.advice.reason_count - 1].setting);
    return 0;
}"""


CODEC_PROGRAM = """
#include "%s"
#include <stdio.h>
#define CHECK(call) if (call) return fprintf(stderr, #call ": %%s", h5press_codec_message(codec)), 1

int main(void)
{
    static float values[1000][2], back[1000][2];
    static char chunk[2 * sizeof values];
    for (int i = 0; i < 2000; i++)
        values[i / 2][i %% 2] = (float)i / 1000;
    h5press_array array = {.type = H5PRESS_TYPE_COMPLEX, .element_size = sizeof *values, .rank = 1, .shape = {1000}};
    h5press_settings settings = {.level = 2, .mode = H5PRESS_ERROR, .error = 0.125};
    struct { h5press_array array; int guard; } held = {.guard = 7};
    size_t length = 0, size = 0;
    h5press_codec_context *codec = h5press_codec_create();
    CHECK(h5press_codec_configure(codec, &array, &settings));
    CHECK(h5press_codec_encode(codec, values, sizeof values, chunk, sizeof chunk, &length));
    CHECK(h5press_codec_peek(codec, chunk, length, &held.array, &size));
    CHECK(h5press_codec_decode(codec, chunk, length, back, size, &size));
    printf("%%d %%g %%zu %%zu %%d %%zu %%zu %%zu", held.guard, back[550][0], size, held.array.members[1].offset,
           h5press_codec_decode(codec, chunk, length, back, 1, &length) == H5PRESS_TOO_SMALL,
           sizeof array, sizeof settings, sizeof(h5press_member));
    h5press_codec_destroy(codec);
    return 0;
}"""

pytestmark = pytest.mark.debian


def each_released(name):
    paths = sorted(ROOT.glob(f"tests/golden/header-*/{name}"))
    return pytest.mark.parametrize("header", paths, ids=lambda path: path.parent.name)


def output_with(header, program=PROGRAM):
    Path("p.c").write_text(program % header)
    return run(compile_c("p.c", "p"), env=NO_PLUGINS).stdout


@each_released("h5press_codec.h")
def test_a_released_codec_header_gives_what_todays_gives(header):
    todays = output_with(ROOT / "lib" / header.name, CODEC_PROGRAM)
    assert output_with(header, CODEC_PROGRAM) == todays
    assert todays.startswith("7 1 8000 4 1 ")


@each_released("h5press.h")
def test_a_released_header_gives_what_todays_gives(header):
    todays = output_with(ROOT / "lib" / header.name)
    assert output_with(header) == todays
    assert todays.startswith("7 300 ")
    assert filters()[PREDICT][:2] == (1, 1)
    assert np.abs(load().ravel() - np.arange(300000) / 1000).max() < 1 / 31
