"""Writes the benchmark's results into its page and draws the chart: page.py RESULTS.json...

With several files, a section in a later one replaces the same section in an earlier one.
"""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from summary import Race, fair_groups, mean

PAGE = Path(__file__).resolve().parents[2] / "docs" / "benchmark.md"
BEGIN, END = "<!-- written by tests/bench/page.py -->", "<!-- end -->"


class Topic(NamedTuple):
    """A table of the rows that users compare. The benchmark's own output has them all."""

    heading: str
    sections: tuple[str, ...]
    wanted: str  # a pattern that the row's case has
    columns: tuple[str, ...] = ()  # the cases' endings after ": ", or none for a plain list


GAINS = ("smaller", "read", "write")
TOPICS = (
    Topic("Against shuffle + gzip 4", ("rounded", "lossless", "kinds"), "^pre.*/ gzip 4", GAINS),
    Topic("Against other codecs", ("frames", "zarr"), "/ (bitshuffle|Zarr)", GAINS),
    Topic("Size against the best", ("kinds", "bounds"), "predict:2 / (best|SPERR)", ("smaller",)),
    Topic("Standard gzip files", ("accelerated", "threads"), "/ stock:", ("size", "read", "write")),
    Topic("The command", ("repack", "cmip7", "netcdf3", "cloud"), "verified|size|reads"),
    Topic(
        "At ten times the size",
        ("scale", "growth"),
        "^(?!.* 1 to 10 MiB)",
        ("growth in time", "growth in memory"),
    ),
)
# A peer that stores its bound with few digits oversteps it by this much without a fault.
BOUND_SLACK = 1.01

Report = Row = dict[str, Any]


def _value(row: Row, digits: int) -> str:
    return "skipped" if row["value"] is None else f"{row['value']:.{digits}g}"


def format_row(row: Row, width: int) -> str:
    """A line of the benchmark's own output."""
    target = "" if row["target"] is None else f"{'≤' if row['at_most'] else '≥'} {row['target']:g}"
    missed = "missed" if row["met"] is False else ""
    return f"| {row['case']:<{width}} | {_value(row, 4):>8} | {target:<7} | {missed:<6} |"


def _names(arrays: Iterable[str]) -> str:
    return ", ".join(f"`{array}`" for array in sorted(arrays))


def _race_tables(title: str, race: Race) -> list[str]:
    paragraphs = []
    groups = fair_groups(race)
    for arrays, names in groups:
        lines = [f"| {title}, {len(arrays)} arrays | ratio | read, MB/s | write, MB/s |"]
        lines.append("|---|---:|---:|---:|")
        for name in names:
            ratio, read, write = (mean(race, name, arrays, m) for m in ("ratio", "read", "write"))
            lines.append(f"| {name} | {ratio:.2f} | {read:.0f} | {write:.0f} |")
        paragraphs.append("\n".join(lines))
    notes = []
    for name, results in race.items():
        if left_out := set(groups[0][0]) - set(results):
            notes.append(f"- {name} cannot take {_names(left_out)}.")
        if broken := [array for array in results if results[array]["error"] > BOUND_SLACK]:
            notes.append(f"- {name} broke the error bound on {_names(broken)}.")
    return [*paragraphs, "\n".join(notes)] if notes else paragraphs


def _topic_table(topic: Topic, sections: dict[str, list[Row]]) -> list[str]:
    columns = topic.columns or ("measured",)
    table: dict[str, dict[str, str]] = {}
    for row in (row for name in topic.sections for row in sections.get(name, ())):
        case, _, column = row["case"].rpartition(": ")
        if not topic.columns:
            case, column = row["case"], columns[0]
        if column in columns and re.search(topic.wanted, row["case"]):
            table.setdefault(case, dict.fromkeys(columns, ""))[column] = _value(row, 3)
    lines = [f"| case | {' | '.join(columns)} |", "|---|" + "---:|" * len(columns)]
    lines += [f"| {case} | {' | '.join(values.values())} |" for case, values in table.items()]
    return [f"### {topic.heading}", "\n".join(lines)] if table else []


def results_text(report: Report) -> str:
    machine = report["machine"]
    peers = f" and hdf5plugin {machine['hdf5plugin']}" if machine["hdf5plugin"] else ""
    paragraphs = [
        f"h5press {machine['h5press']} on {machine['cpus']} CPUs, {machine['cpu']}, with HDF5 "
        f"{machine['hdf5']}{peers}."
    ]
    for title in ("rounded", "lossless"):
        if title in report["races"]:
            paragraphs += _race_tables(title, report["races"][title])
    for topic in TOPICS:
        paragraphs += _topic_table(topic, report["sections"])
    return "\n\n".join(paragraphs)


def publish(reports: Sequence[Report], page: Path = PAGE) -> None:
    """Rewrites the marked part of the page, and chart.png beside it."""
    report = {"machine": reports[-1]["machine"]}
    for part in ("sections", "races"):
        report[part] = {name: value for each in reports for name, value in each[part].items()}
    before, _, rest = page.read_text().partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        sys.exit(f"{page} lacks the lines {BEGIN} and {END}")
    page.write_text(f"{before}{BEGIN}\n\n{results_text(report)}\n\n{END}{after}")
    if "rounded" in report["races"]:
        import chart  # only this needs matplotlib

        chart.draw(report["races"]["rounded"], page.with_name("chart.png"))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    publish([json.loads(Path(name).read_text()) for name in sys.argv[1:]])
