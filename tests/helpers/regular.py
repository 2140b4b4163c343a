"""Arrays without noise: block maps, ramps, waves and repeats, with random sizes and periods."""

import numpy as np

TYPES = ("u1", "i2", "i4", "i8", "f4", "f8", ">i2", ">f4")


def _spread(rng, least, most):
    """A whole number, as likely in one octave as in another."""
    return int(np.exp(rng.uniform(np.log(least), np.log(most))))


def _values(rng, count, dtype):
    if dtype.kind == "f":
        return rng.normal(280, 20, count)
    return rng.integers(0, min(np.iinfo(dtype).max, 2 ** int(rng.integers(2, 32))), count)


def _grid(rng, count):
    """The row and the column of each element."""
    return np.divmod(np.arange(count), rng.choice([256, 360, 512, 1000, 1024, 1440]))


def block_map(rng, count, dtype):
    row, column = _grid(rng, count)
    side = rng.choice([4, 8, 10, 16, 32, 50])
    cell = row // side * 1440 + column // side
    labels = _values(rng, _spread(rng, 2, 256), dtype)
    return rng.choice(labels, cell.max() + 1)[cell]


def checkerboard(rng, count, dtype):
    row, column = _grid(rng, count)
    side = _spread(rng, 1, 100)
    return (row // side + column // side) % 2


def disc(rng, count, dtype):
    row, column = _grid(rng, count)
    return np.hypot(row - row.mean(), column - column.mean()) // _spread(rng, 4, 200)


def linspace(rng, count, dtype):
    return np.linspace(rng.choice([0, 1, -90]), rng.choice([100, 360, 1e4, 1e6]), count)


def ramp(rng, count, dtype):
    return np.arange(count) * rng.choice([1, 1, 2, 3, 10, 60, 0.1, 0.25]) + rng.choice([0, 1000])


def stairs(rng, count, dtype):
    return np.arange(count) // _spread(rng, 2, 2000)


def slope(rng, count, dtype):
    row, column = _grid(rng, count)
    return row * rng.choice([0, 1, 3, 0.5]) + column * rng.choice([1, 2, 0.1, 0.25])


def sawtooth(rng, count, dtype):
    return np.arange(count) % _spread(rng, 3, 5000)


def square_wave(rng, count, dtype):
    return np.where(np.arange(count) // _spread(rng, 2, 2000) % 2, 1000, -1000)


def sine_wave(rng, count, dtype):
    period = _spread(rng, 8, 5000) + rng.choice([0, 0, 0.5, 0.37])
    return 100 * np.sin(np.arange(count) * 2 * np.pi / period)


def repeated_row(rng, count, dtype):
    return np.resize(_values(rng, _spread(rng, 5, 30000), dtype), count)


def repeated_values(rng, count, dtype):
    times = _spread(rng, 2, 300)
    return _values(rng, count // times + 1, dtype).repeat(times)[:count]


def rows_from_a_few(rng, count, dtype):
    length = _spread(rng, 16, 2000)
    rows = _values(rng, 6 * length, dtype).reshape(6, length)
    return rng.choice(rows, count // length + 1).ravel()[:count]


KINDS = (
    block_map,
    checkerboard,
    disc,
    linspace,
    ramp,
    stairs,
    slope,
    sawtooth,
    square_wave,
    sine_wave,
    repeated_row,
    repeated_values,
    rows_from_a_few,
)


def regular_array(kind, rng, size):
    """About `size` bytes of that kind, in a random type. Integers wrap."""
    dtype = np.dtype(rng.choice(TYPES))
    values = kind(rng, size // dtype.itemsize, dtype)
    return (values if dtype.kind == "f" else values.astype("i8")).astype(dtype)
