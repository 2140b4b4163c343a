"""Draws ratio against read speed from the benchmark's JSON: chart.py RESULTS.json CHART.png"""

import json
import sys
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

LABELS = {
    "predict": "h5press predict",
    "zstd 3": "h5press zstd 3",
    "gzip 4": "HDF5's gzip 4",
    "unfiltered": "no filter",
}


def main(source: str, target: str) -> None:
    report = json.loads(Path(source).read_text())
    race = report["races"]["rounded"]
    figure = Figure(figsize=(7.2, 3.6), dpi=120, layout="constrained")
    axes = figure.subplots()
    for name, arrays in race.items():
        speed, ratio = (
            geometric_mean(a[key] for a in arrays.values()) for key in ("read", "ratio")
        )
        label = LABELS.get(name, name)
        if len(arrays) < len(race["predict"]):
            label += f" ({len(arrays)} arrays)"
        colour = "#c2410c" if label.startswith("h5press") else "#475569"
        axes.scatter(speed, ratio, s=90 if name == "predict" else 45, color=colour, zorder=3)
        below = name in ("zstd 3", "ZFP", "gzip 4")
        axes.annotate(
            label,
            (speed, ratio),
            (0, -16 if below else 9),
            textcoords="offset points",
            ha="center",
            color=colour,
        )
    axes.set(
        xscale="log",
        xlabel="read speed through H5Dread, MB/s, one thread",
        ylabel="compression ratio",
    )
    axes.set_xticks(ticks := [100, 200, 500, 1000, 2000, 5000], map(str, ticks))
    axes.margins(x=0.12, y=0.15)
    axes.set_ylim(bottom=0)
    axes.set_title(
        f"{len(race['predict'])} real arrays at the same error bound, geometric means", fontsize=11
    )
    axes.grid(color="#e2e8f0")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(target, metadata={"Software": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
