"""Draws ratio against read speed. Within a panel, all contenders have the same arrays."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from summary import Race, fair_groups, mean

OURS = {"predict": "predict, level 1", "predict:2": "predict, level 2", "zstd 3": "h5press zstd 3"}
OTHERS = {"unfiltered": "no filter"}
OUR_COLOUR, OTHER_COLOUR = "#c2410c", "#475569"
# Where a label may go, in order of preference: its offset in points, and its alignment.
PLACES = [
    ((0, 7), "center", "bottom"),
    ((0, -7), "center", "top"),
    ((7, 0), "left", "center"),
    ((-7, 0), "right", "center"),
    ((4, 5), "left", "bottom"),
    ((-4, 5), "right", "bottom"),
    ((4, -5), "left", "top"),
    ((-4, -5), "right", "top"),
]


def _draw_panel(axes: Axes, race: Race, arrays: list[str], names: list[str]) -> list[Annotation]:
    labels = []
    for name in names:
        point = (mean(race, name, arrays, "read"), mean(race, name, arrays, "ratio"))
        colour = OUR_COLOUR if name in OURS else OTHER_COLOUR
        axes.scatter(*point, s=70 if name.startswith("predict") else 30, color=colour, zorder=3)
        text = (OURS | OTHERS).get(name, name)
        labels.append(
            axes.annotate(text, point, (0, 0), textcoords="offset points", color=colour, size=9)
        )
    axes.set(xscale="log", xlabel="read speed through H5Dread, MB/s, one thread")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(x=0.2, y=0.15)
    axes.grid(color="#e2e8f0")
    axes.spines[["top", "right"]].set_visible(False)
    return labels


def _place(axes: Axes, labels: list[Annotation]) -> None:
    """Moves each label to the first place where it covers no point and no earlier label."""
    points = axes.transData.transform([label.xy for label in labels])
    taken = []
    for label in labels:
        for offset, across, up in PLACES:
            label.set(position=offset, horizontalalignment=across, verticalalignment=up)
            box = label.get_window_extent()
            if not box.count_overlaps(taken) and not box.padded(5).count_contains(points):
                break
        taken.append(box)


def draw(race: Race, target: Path) -> None:
    groups = fair_groups(race)
    figure = Figure(figsize=(5 * len(groups), 4), dpi=110, layout="constrained")
    panels = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    titles = ("all {} arrays", "the {} arrays that every codec takes")
    labels = []
    for axes, (arrays, names), title in zip(panels, groups, titles, strict=False):
        labels.append(_draw_panel(axes, race, arrays, names))
        axes.set_title(title.format(len(arrays)), fontsize=10)
    panels[0].set(ylabel="compression ratio", ylim=(0, None))
    figure.suptitle("Real data at the same error bound, geometric means", fontsize=11)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for axes, panel_labels in zip(panels, labels, strict=True):
        _place(axes, panel_labels)
    figure.savefig(target, metadata={"Software": None})
