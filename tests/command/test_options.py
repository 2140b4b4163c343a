"""Files of options, globs and significant digits."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from support import assert_bits, field, load, report, run

NAMES = ["temp_a", "temp_b", "wind speed", "a*", "ab", "g/temp_c", "g/h/temp_d"]
OPTIONS = """# Temperatures, in °C
--codec zstd:5   # it's fast
--digits 'temp_*=2' --bits
   "wind speed"=9

--chunks temp_a=10x64 \\
--threads=1
"""


@pytest.fixture(autouse=True)
def source():
    with h5py.File("in.h5", "w") as file:
        for seed, name in enumerate(NAMES):
            file[name] = field((100, 64), seed=seed)
        file["lat"] = np.linspace(-89.123, 89.123, 4000)
        file["temp_count"] = field((100, 64), "i4")


def planned(*options, key):
    datasets = report("repack", "--dry-run", *options, "in.h5", "out.h5")["datasets"]
    return {entry["path"]: entry[key] for entry in datasets if entry[key] is not None}


def plan_from(content):
    Path("options").write_bytes(content)
    return report("repack", "--dry-run", "--options", "options", "in.h5", "out.h5")["datasets"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_as_the_command_line_however_it_was_saved(encoding, line_end):
    same = ["--codec=zstd:5", "--digits=temp_*=2", "--bits=wind speed=9", "--chunks=temp_a=10x64"]
    expected = report("repack", "--dry-run", *same, "in.h5", "out.h5")["datasets"]
    assert plan_from(OPTIONS.replace("\n", line_end).encode(encoding)) == expected
    assert plan_from(OPTIONS.replace("\n", line_end).rstrip().encode(encoding)) == expected


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_another_encoding_is_told_how_to_be_saved(encoding):
    Path("options").write_bytes(OPTIONS.encode(encoding))
    said = run("h5press", "repack", "--options", "options", "in.h5", "out.h5", code=2).stderr
    assert "options is not text in UTF-8" in said and "Save As" in said


@pytest.mark.parametrize(
    ("written", "name"),
    [("'a #b'", "a #b"), ("a#b", "a#b"), (r"a\ #b", "a #b"), ('"it\'s"', "it's"), ("°C", "°C")],
)
def test_a_comment_starts_only_outside_a_word(written, name):
    with h5py.File("in.h5", "a") as file:
        file[name] = field()
    Path("options").write_bytes(f"--digits {written}=2 # it's 'ab=1'".encode())
    assert planned("--options", "options", key="digits") == {f"/{name}": 2}


def test_a_file_of_comments_changes_nothing():
    assert plan_from(b"") == plan_from(b"# --digits 2\n\n")


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("--digts 2", 2, "unknown option"),
        ("--digits two", 2, "not a whole number"),
        ("--digits", 2, "missing argument"),
        ("--threads 0", 2, "from 1 to"),
        ("digits 2", 2, "not an option"),
        ("--bits wind speed=3", 2, "not a whole number"),
        ("--bits 'wind speed=3", 2, "quote is not closed"),
        ("\N{EN DASH}digits 2", 2, "not an option"),
        ("--options options", 2, "command line"),
        ("--digits tmep=2", 1, "no dataset 'tmep'"),
        ("--digits temp_count=2", 1, "not float32"),
        ("--codec zstd", 1, "give one"),
    ],
)
def test_an_error_names_the_line(line, code, cause):
    Path("options").write_bytes(f"--codec gzip\r\n# a note\r\n{line}\r\n".encode())
    done = run("h5press", "repack", "--options", "options", "in.h5", "out.h5", code=code)
    assert "options, line 3: " in done.stderr
    assert cause in done.stderr
    assert not Path("out.h5").exists()


@pytest.mark.parametrize(
    ("path", "cause"), [("no", "No such"), (".", "directory"), ("in.h5", "not text")]
)
def test_what_is_no_file_of_options_is_named(path, cause):
    assert cause in run("h5press", "repack", "--options", path, "in.h5", "o", code=2).stderr


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("temp_*", {"/temp_a", "/temp_b"}),
        ("/temp_[b-z]", {"/temp_b"}),
        ("*/temp_?", {"/g/temp_c"}),
        ("**/temp_?", {"/temp_a", "/temp_b", "/g/temp_c", "/g/h/temp_d"}),
        ("g/**", {"/g/temp_c", "/g/h/temp_d"}),
        ("a*", {"/a*"}),
        ("*", {"/temp_a", "/temp_b", "/wind speed", "/a*", "/ab"}),
    ],
)
def test_globs_round_measurements_and_a_name_beats_a_pattern(glob, expected):
    assert set(planned("--digits", f"{glob}=2", key="digits")) == expected


def test_a_name_beats_a_later_glob_which_beats_an_earlier_one_and_the_general_option():
    rules = ["temp_a=4", "**/temp*=2", "g/*=3", "1"]
    digits = planned(*(f"--digits={rule}" for rule in rules), key="digits")
    assert [digits[name] for name in ("/temp_a", "/temp_b", "/g/temp_c", "/ab")] == [4, 2, 3, 1]


@pytest.mark.parametrize(("glob", "cause"), [("x*", "no dataset 'x*'"), ("la*", "skips every")])
def test_a_glob_that_applies_to_nothing_fails(glob, cause):
    assert cause in run("h5press", "repack", f"--digits={glob}=2", "in.h5", "o", code=1).stderr


@pytest.mark.parametrize("digits", [1, 3, 6])
def test_significant_digits_are_right_to_half_of_the_last(digits):
    run("h5press", "repack", "--significant", digits, "in.h5", "out.h5")
    before, after = load("in.h5", "ab").astype("f8"), load("out.h5", "ab").astype("f8")
    last_digit = 10 ** (np.floor(np.log10(np.abs(before))) + 1 - digits)
    assert 0.1 < (np.abs(after - before) / last_digit).max() <= 0.5
    assert_bits(load("out.h5", "lat"), load("in.h5", "lat"))
    run("h5press", "verify", "in.h5", "out.h5")
