"""The command's repack, verify, inspect and suggest as functions, which return its JSON report.

A keyword is the option of the same name, and only the command knows what its value may be.
"""

import json
import os
import subprocess
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ._children import command_environment
from ._layout import COMMAND

Path = str | os.PathLike[str]
Report = dict[str, Any]
Value = str | float
Rules = Value | Mapping[str, Value] | Sequence[Value | Mapping[str, Value]]
"""One value for all datasets, values by PATH, or a list of both."""
Shape = str | Sequence[int] | Mapping[str, int]
Chunks = Shape | Mapping[str, Shape] | Sequence[Shape | Mapping[str, Shape]]

NO_COMMAND = (
    "this build has the filters but not the command, so it cannot repack, verify, inspect or "
    "suggest. The command is in the wheel for Linux on x86-64, and builds from source on any Linux."
)

_PREFIX = "h5press: "
_WARNING = "warning: "


class CommandError(RuntimeError):
    """The command failed, or found a difference.

    `returncode` is its exit status, and `report` what it had to tell all the same.
    """

    def __init__(self, message: str, returncode: int = 1, report: Report | None = None) -> None:
        super().__init__(message)
        self.returncode = returncode
        self.report = report or {}


def _are_lengths(items: Any) -> bool:
    return len(items) > 0 and all(hasattr(item, "__index__") for item in items)


def _texts(keyword: str, value: Any) -> Iterator[str]:
    """The value of each occurrence of an option."""
    if isinstance(value, bool) or value is None:
        raise TypeError(f"{keyword} takes a value, not {value}")
    if isinstance(value, str | bytes | os.PathLike):
        yield os.fsdecode(value)
    elif isinstance(value, Mapping):
        if keyword == "chunks" and _are_lengths(value.values()):
            yield ",".join(f"{name}={length}" for name, length in value.items())
        else:
            for path, item in value.items():
                yield from (f"{path}={text}" for text in _texts(keyword, item))
    elif not isinstance(value, Sequence):
        yield str(value)
    elif keyword == "chunks" and _are_lengths(value):
        yield "x".join(map(str, value))
    else:
        for item in value:
            yield from _texts(keyword, item)


def _options(function: Callable[..., Report], given: Mapping[str, Any]) -> Iterator[str]:
    for keyword, default in (function.__kwdefaults__ or {}).items():
        option, value = "--" + keyword.replace("_", "-"), given[keyword]
        if default is False and value not in (True, False):
            raise TypeError(f"{keyword} must be True or False, not {value!r}")
        if default is False:
            yield from [option] if value else []
        elif value is not None:
            yield from (f"{option}={text}" for text in _texts(keyword, value))


def _findings(report: Report) -> Iterator[str]:
    """The failures that the command puts in its report, and not in a message."""
    for difference in report.get("differences", ()):
        yield f"{difference['path']}: {difference['text']}"
    for file in report.get("files", ()):
        if file["status"] in ("failed", "different"):
            reasons = list(_findings(file.get("report") or {})) or [file["reason"]]
            yield from (f"{file['path']}: {reason}" for reason in reasons)


def _run(function: Callable[..., Report], given: Mapping[str, Any], *paths: Path) -> Report:
    """Runs the subcommand of the function's name. `given` has the function's arguments."""
    if not COMMAND.exists():
        raise CommandError(NO_COMMAND)
    words: list[Path] = [function.__name__, "--json", *_options(function, given), "--", *paths]
    with subprocess.Popen(
        [COMMAND, *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=command_environment(),
        encoding="utf-8",
        errors="backslashreplace",
    ) as process:
        try:
            output, said = process.communicate()
        except BaseException:
            process.terminate()  # unlike kill(), this lets it remove its partial files
            process.communicate()
            raise
    code, messages = process.returncode, []
    for line in filter(None, said.split("\n")):
        message = line.removeprefix(_PREFIX)
        if message.startswith(_WARNING):
            warnings.warn(message.removeprefix(_WARNING), stacklevel=3)
        else:
            messages.append(message)
    if code < 0:
        raise CommandError("\n".join([*messages, f"h5press was ended by signal {-code}"]), code)
    report: Report = json.loads(output or "{}")
    if code == 0:
        return report
    messages += [text for text in _findings(report) if f"failed: {text}" not in messages]
    raise CommandError("\n".join(messages), code, report)


def repack(
    source: Path,
    target: Path | None = None,
    *,
    codec: Rules | None = None,
    digits: Rules | None = None,
    bits: Rules | None = None,
    error: Rules | None = None,
    significant: Rules | None = None,
    options: Path | Sequence[Path] | None = None,
    round_appends: bool = False,
    chunks: Chunks | None = None,
    access: str | None = None,
    cloud: bool = False,
    cmip7: bool = False,
    page_size: int | str | None = None,
    persist_free_space: bool = False,
    convert: bool = False,
    threads: int | None = None,
    memory: int | str | None = None,
    shard: str | None = None,
    in_place: bool = False,
    dry_run: bool = False,
    force: bool = False,
    no_verify: bool = False,
    allow_lost_sources: bool = False,
) -> Report:
    """`h5press repack` of a file or folder. With `in_place` there is no target.

    Each keyword is an option of `h5press repack --help`. One that takes a PATH takes a dict too, or
    a list: `error=[0.01, {"rain": "0.1%"}]`. Chunks are text, lengths such as `(1, 180, 360)`, or
    lengths by dimension: `{"time": 1}`.

    Returns the `--json` report, and gives the command's warnings as Python's. Raises CommandError
    on failure, and in a build without the command.
    """
    return _run(repack, locals(), source, *([] if target is None else [target]))


def verify(
    a: Path,
    b: Path,
    *,
    exact: bool = False,
    error: Rules | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    shard: str | None = None,
) -> Report:
    """`h5press verify` of two files or folders, with keywords and a result as for `repack`.

    Raises CommandError, also if they differ.
    """
    return _run(verify, locals(), a, b)


def inspect(path: Path, *, block_size: int | str | None = None) -> Report:
    """`h5press inspect` of a file or folder, with keywords, result and errors as for `repack`."""
    return _run(inspect, locals(), path)


def suggest(path: Path, *, keep: Value | None = None, codec: str | None = None) -> Report:
    """`h5press suggest` for a file or folder, with keywords, result and errors as for `repack`."""
    return _run(suggest, locals(), path)
