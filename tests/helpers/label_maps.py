"""Generated segmentations."""

import numpy as np


def cells(shape, count, dtype, kinds=None):
    """A Voronoi diagram. Its cells have arbitrary ids, or one of a few `kinds`."""
    rng = np.random.default_rng(1)
    axes = np.indices(shape, "f4", sparse=True)
    nearest, labels = np.full(shape, np.inf, "f4"), np.zeros(shape, dtype)
    for label in rng.integers(0, kinds or 2**62, count).astype(dtype):
        distance = sum((axis - rng.uniform(0, axis.size)) ** 2 for axis in axes).astype("f4")
        labels[distance < nearest] = label
        np.minimum(nearest, distance, out=nearest)
    return labels
