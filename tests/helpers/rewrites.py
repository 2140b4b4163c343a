"""For the promise that a value is its original or its rounded form, however it is rewritten.

The forms and bounds follow docs/rounding.md, and share no code with h5press. This needs no h5py.
"""

import math
from dataclasses import dataclass

import numpy as np

SHAPE = (48, 60)
FILL = -8888.75
PRECISIONS = {"digits": (0, 1, 2), "bits": (5, 8, 12), "error": (0.003, 0.02, 0.11, 0.7)}


@dataclass(frozen=True)
class Rounding:
    kind: str
    precision: float

    @property
    def keywords(self):
        return {self.kind: self.precision}

    @property
    def bound(self):
        """Of an error: the float32 that is not above it."""
        bound = np.float32(self.precision)
        return np.nextafter(bound, np.float32(0)) if float(bound) > self.precision else bound

    def step(self, values, binary):
        if self.kind == "digits":
            return 2.0 ** -math.ceil(self.precision * math.log2(10))
        if self.kind == "bits":
            return np.ldexp(1.0, np.frexp(values)[1] - 1 - self.precision)
        fraction, exponent = math.frexp(2 * float(self.bound))
        bits = 1 if binary else 8
        return math.ldexp(math.floor(fraction * 2**bits), exponent - bits)

    def check(self, original, stored, binary=False):
        """`binary` is for the step that an error gets where predict is not the codec."""
        stored = stored.astype(original.dtype)
        bits = f"u{original.itemsize}"
        changed = stored.view(bits) != original.view(bits)
        before, after = original[changed], stored[changed]
        assert np.isfinite(before).all() and FILL not in before and FILL not in after
        step = np.asarray(self.step(before, binary), before.dtype.newbyteorder("="))
        np.testing.assert_array_equal(after, np.rint(before / step) * step)
        bound = self.precision if self.kind == "error" else step / 2
        assert (np.abs(after.astype("f8") - before) <= bound).all()
        assert changed.mean() > 0.1


def awkward(rng, dtype):
    """A noisy field, with patches of all that the guard spares in some chunks and not in others."""
    y, x = np.indices(SHAPE)
    values = 40 * np.sin(x / 9 + rng.uniform(0, 6)) * np.cos(y / 7) + rng.normal(0, 1, SHAPE)
    values = np.clip(values + rng.choice([0, 70]), -21.37, rng.choice([100, 93.21]))
    for marker in (None, None, FILL, np.nan, -999.9, -9.99, 1e20, 1, rng.normal(0, 300)):
        patch = tuple(slice(at := rng.integers(n), at + rng.integers(1, n // 2)) for n in SHAPE)
        values[patch] = np.rint(values[patch]) if marker is None else marker
    return values.astype(dtype)


def start(seed, dtypes=("<f4", ">f4", "<f8", ">f8")):
    """A generator, a rounding and values. Consecutive seeds take the kinds and types in turn."""
    rng = np.random.default_rng(seed)
    kind = list(PRECISIONS)[seed % len(PRECISIONS)]
    rounding = Rounding(kind, rng.choice(PRECISIONS[kind]).item())
    return rng, rounding, awkward(rng, dtypes[seed % len(dtypes)])


def some_chunks(rng, least=3):
    return tuple(int(rng.integers(least, length + 1)) for length in SHAPE)


def overwrite(rng, original, stored):
    """Gives a box of both arrays new values."""
    box = tuple(slice(at := int(rng.integers(n)), at + int(rng.integers(1, n))) for n in SHAPE)
    stored[box] = original[box] = awkward(rng, original.dtype)[box]
