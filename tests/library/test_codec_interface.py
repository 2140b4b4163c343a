from pathlib import Path

import numpy as np
import pytest

from support import NO_PLUGINS, PREDICT, ROOT, compile_c, filters, library_flags, load, run


def test_the_detector_example_writes_chunks_that_the_plugin_reads():
    run(compile_c(ROOT / "docs/examples/detector.c", "detector", "-pthread"), env=NO_PLUGINS)
    pixel = np.arange(256 * 512).reshape(256, 512)
    expected = [np.where(pixel % 101 == 0, frame + pixel % 7, 0) for frame in range(32)]
    assert list(filters("frames.h5", "frames")) == [PREDICT]
    np.testing.assert_array_equal(load("frames.h5", "frames"), expected)


@pytest.mark.debian
def test_a_program_with_no_hdf5_can_encode():
    Path("alone.c").write_text("""
        #include <h5press_codec.h>
        int main(void)
        {
            static float values[1000], chunk[1000];
            h5press_array array = {H5PRESS_TYPE_FLOAT, 0, sizeof(float), 1, {1000}};
            h5press_codec_context *context = h5press_codec_create();
            size_t length = 0;
            h5press_codec_configure(context, &array, NULL);
            h5press_codec_encode(context, values, sizeof values, chunk, sizeof chunk, &length);
            return !(length > 0 && length < 100);
        }""")
    run("cc", "-std=c99", "-Wall", "-Werror", "alone.c", "-o", "alone", *library_flags())
    assert "hdf5" not in run("ldd", "alone").stdout
    run("./alone")
