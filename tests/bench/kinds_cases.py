"""predict on arrays that are no smooth fields: packed floats, few values, labels and the like."""

import sys
from statistics import geometric_mean

import contenders
import h5press
from contenders import LEVELS, gzip, hdf5plugin, predict, shuffled
from harness import Bench, Contender, Results
from predict_cases import FAST, MEASURES, SMALL, compare

ERA5, LABELS = "grid_era5_", "labels_"  # how the names of such arrays begin


def _general_codecs() -> list[Contender]:
    """Besides shuffle and gzip 4. Only their sizes count, so they run once."""
    once = contenders.SLOW
    return [
        Contender("gzip 4, no shuffle", lambda _: {"compression": "gzip"}, once=once),
        shuffled("zstd 3", h5press.Zstd(3), once=once),
        Contender("zstd 3, no shuffle", lambda _: h5press.Zstd(3), once=once),
        *([contenders.blosc2_zstd(bits, once) for bits in (False, True)] if hdf5plugin else []),
    ]


def _leads(results: Results, ours: str) -> dict[str, float]:
    """For each array, the smallest size by a general codec over ours."""
    peers = [by_array for name, by_array in results.items() if name not in LEVELS.values()]
    return {
        array: result.ratio / max(peer[array].ratio for peer in peers)
        for array, result in results[ours].items()
    }


def kinds(bench: Bench) -> None:
    if not bench.kinds:
        print("kinds is skipped: the folder has no arrays in kinds/", file=sys.stderr)
        return
    peers = [gzip(4), *_general_codecs()]
    results = bench.race("kinds", [*map(predict, LEVELS), *peers], bench.kinds)
    for ours, target in ((FAST, 1.35), (SMALL, 1.6)):
        lead = geometric_mean(_leads(results, ours).values())
        bench.report(f"{ours} / best general codec, kinds: smaller", lead, target)

    leads = _leads(results, SMALL)
    others = _leads(bench.race("kinds, other arrays", [predict(2), *peers], rounds=1), SMALL)
    worst = min(*leads.values(), *others.values())
    bench.report(f"{SMALL} / best general codec, worst of all arrays: smaller", worst, 0.97)
    if era5 := [lead for array, lead in leads.items() if array.startswith(ERA5)]:
        bench.report(f"{SMALL} / best general codec, ERA5: smaller", geometric_mean(era5), 1.65)

    for ours, setting, start, targets in (
        (FAST, "ERA5", ERA5, {}),
        (SMALL, "ERA5", ERA5, {}),
        (FAST, "kinds", "", {"read": 4, "write": 5}),
        (SMALL, "kinds", "", {}),
        (SMALL, "labels", LABELS, {"read": 1, "write": 1}),
    ):
        if some := {a: result for a, result in results[ours].items() if a.startswith(start)}:
            race = {**results, ours: some}
            compare(bench, race, ours, "gzip 4", setting, **dict.fromkeys(MEASURES) | targets)
