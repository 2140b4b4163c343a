"""Means of a race's results, such that contenders are compared on the same arrays."""

from collections.abc import Iterable
from statistics import geometric_mean

Race = dict[str, dict[str, dict[str, float]]]  # by contender, array and measure


def fair_groups(race: Race) -> list[tuple[list[str], list[str]]]:
    """Lists of arrays, each with the contenders that took them all: every array, and the common."""
    taken = {name: set(results) for name, results in race.items() if results}
    everything = set.union(*taken.values())
    common = set.intersection(*taken.values())
    return [
        (sorted(arrays), [name for name in taken if arrays <= taken[name]])
        for arrays in ([everything] if common in (everything, set()) else [everything, common])
    ]


def mean(race: Race, contender: str, arrays: Iterable[str], measure: str) -> float:
    return geometric_mean(race[contender][array][measure] for array in arrays)
