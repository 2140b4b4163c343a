"""A predict decoder written from docs/predict-format.md. It shares no code with the C one."""

import ctypes
import io
import math
import zlib

import numpy as np

from numpy_labels import labels_method
from numpy_scaled import scaled_method

_zstd = ctypes.CDLL("libzstd.so.1")
_zstd.ZSTD_decompress.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
_zstd.ZSTD_decompress.restype = ctypes.c_size_t


def unzstd(frame, size):
    out = ctypes.create_string_buffer(size)
    assert _zstd.ZSTD_decompress(out, size, frame, len(frame)) == size
    return out.raw


class Bytes(io.BytesIO):
    def number(self, size=1):
        data = self.read(size)
        assert len(data) == size
        return int.from_bytes(data, "little")

    def varint(self):
        byte = self.number()
        return byte if byte < 128 else byte - 128 + 128 * self.varint()

    def zigzag(self):
        code = self.varint()
        return -(code + 1) // 2 if code % 2 else code // 2

    def stream(self, size):
        stored = self.varint() if size else 0
        return Bytes(unzstd(self.read(stored), size) if stored else self.read(size))

    def fields(self, width):
        packed = self.number(4 * width)
        return np.array([packed >> i * width & 2**width - 1 for i in range(32)])


def token_bits(stream):
    return (0, 2, 4, 4, 4, 8, 8, 8)[stream]


def block(mode, raw, tokens, seen):
    stream, shift = divmod(mode, 32)
    shift = 32 if mode == 31 else shift
    seen.add("noise" if mode == 31 else f"stream {stream}")
    words = np.zeros(32, "i8")
    for bit in range(0, shift, 8):
        words += raw.fields(min(8, shift - bit)) << bit
    if stream:
        width = token_bits(stream)
        token = tokens[stream].fields(width)
        for i in np.flatnonzero(token == 0) if width == 8 else ():
            token[i] = raw.zigzag()
            seen.add("escape")
        words += token * 2**shift - (2**width + 1) * 2**shift // 2
    return words.astype("i4")


def channels(source, count, period, seen):
    raw = Bytes(source.read(source.number(4)))
    ordinary = source.varint()
    coded = []
    for _ in range(count):
        modes = source.stream(math.ceil(ordinary / 32))
        uses = [mode // 32 for mode in modes.getvalue()]
        coded.append((modes, [source.stream(4 * token_bits(s) * uses.count(s)) for s in range(8)]))
    words = np.zeros((count, ordinary), "i8")
    strip = 32 * period * (64 // period)
    for first in range(0, ordinary, strip):
        length = min(strip, ordinary - first)
        order = np.concatenate([np.arange(phase, length, period) for phase in range(period)])
        for row, (modes, tokens) in zip(words, coded, strict=True):
            blocks = [block(modes.number(), raw, tokens, seen) for _ in range(0, length, 32)]
            row[first + order] = np.concatenate(blocks)[:length]
    assert not raw.read()
    return words


def exceptions(source, size, is_exception, values):
    length = source.varint()
    runs = source.stream(length)
    at = value = 0
    while runs.tell() < length:
        at += runs.varint()
        run, is_new = divmod(runs.varint(), 2)
        value = runs.number(size) if is_new else value
        is_exception[at : at + run + 1] = True
        values[at : at + run + 1] = value
        at += run + 1


def to_bits(integers, mapping, option, factor, size):
    """Signed lanes to unsigned ones."""
    unsigned = np.dtype(f"u{integers.itemsize}")
    if mapping == 0:
        return integers.view(unsigned) << unsigned.type(option)
    sign = unsigned.type(1 << 8 * size - 1)
    magnitude = np.where(integers < 0, ~integers, integers).astype(unsigned)
    if mapping == 1:
        bits = magnitude << unsigned.type(option) & ~sign
    else:
        points = (magnitude % np.uint64(2**52)).astype(f"f{size}")
        factor = np.array(factor, unsigned).view(f"f{size}")
        with np.errstate(all="ignore"):
            bits = (points * factor if mapping == 2 else points / factor).view(unsigned)
    return np.where(integers < 0, bits | sign, bits)


def read_mapping(source, size):
    mapping, option = source.number(), source.number()
    factor = source.number(size) if mapping >= 2 else 0
    return mapping, option, factor, mapping >= 2 and option == 1


def residual_method(source, count, size, seen):
    """The elements, as rows of little-endian bytes."""
    lane = 4 if size <= 4 else 8
    mapping, option, factor, corrected = read_mapping(source, size)
    lags = [source.varint() for _ in range(source.number())]
    period, segment = source.number(), 2 ** source.number()
    facts = {
        "corrected": corrected,
        "period": period > 1,
        "segments": count > segment,
        "shift": mapping < 2 and option,
    }
    seen.update({f"mapping {mapping}/{lane}", *(name for name, holds in facts.items() if holds)})

    sequences = np.zeros((1 + corrected, count), f"i{lane}")
    is_exception, spelt = np.zeros(count, bool), np.zeros(count, f"u{lane}")
    for first in range(0, count, segment):
        part = slice(first, first + segment)
        words = channels(source, len(sequences) * lane // 4, period, seen)
        exceptions(source, size, is_exception[part], spelt[part])
        sequences[:, part][:, ~is_exception[part]] = (
            words if lane == 4 else words[::2] + (words[1::2] << 32)
        )

    integers = sequences[0]
    for lag in lags:
        rows = np.append(integers, np.zeros(-count % lag, integers.dtype)).reshape(-1, lag)
        integers = rows.cumsum(0, dtype=integers.dtype).ravel()[:count]
    bits = to_bits(integers, mapping, option, factor, size)
    if corrected:
        bits += sequences[1].view(bits.dtype)
    if is_exception.any():
        seen.add("exceptions")
    return (
        np.where(is_exception, spelt, bits)
        .astype(f"<u{lane}")
        .view("u1")
        .reshape(count, lane)[:, :size]
    )


EMPTY, EXCEPTION = -(2**31), -(2**31) + 1
LANES = np.arange(32)


def wrapped(numbers):
    return numbers.astype("i4").astype("i8")


class Layout:
    def __init__(self, source, count):
        width, row_gap, height, plane_gap, length, line_gap, self.skew = (
            source.varint() for _ in range(7)
        )
        self.period = length + line_gap
        self.delay = self.period - 32 * self.skew
        z, y, x = np.unravel_index(np.arange(count), (count, height, width))
        position = z * (height * (width + row_gap) + plane_gap) + y * (width + row_gap) + x
        line = position // length
        start = line // 32 * self.period + line % 32 * self.skew
        self.cells = start + position % length, line % 32
        self.steps = start[-1] + length

    def lines_at(self, step):
        """Negative for a lane that has not started."""
        return (step - LANES * self.skew) // self.period * 32 + LANES

    def taps(self, source, count):
        """For each tap and lane: how many steps earlier it leads, and to which lane."""
        back, up = np.divmod(np.array([source.varint() for _ in range(count)], int)[:, None], 32)
        return back + self.delay * (up > LANES), (LANES - up) % 32


def weight_sets(source, tap_count):
    first_lines, of_neighbours, of_taps = [], [], []
    for index in range(source.varint() + 1):
        first_lines.append(first_lines[-1] + source.varint() if index else 0)
        of_neighbours.append([source.number() for _ in range(8)])
        of_taps.append([source.zigzag() for _ in range(2 * tap_count)])
    sets = len(first_lines)
    return (
        first_lines,
        np.array(of_neighbours).reshape(sets, 4, 2),
        np.array(of_taps, int).reshape(sets, tap_count, 2),
    )


def frequency_tables(data, count, table_bits, has_exceptions, seen):
    """For each table and slot: the symbol, its frequency, and the start of its range."""
    bits = iter(np.unpackbits(np.frombuffer(data, "u1"), bitorder="little").tolist())
    tables = []
    for index in range(count):
        if index and next(bits):
            tables.append(tables[-1])
            seen.add("shared table")
            continue
        slots, frequency = [], 0
        for symbol in [124] * has_exceptions + list(range(124)):
            order, zeros, number = (frequency // 2).bit_length(), 0, 1
            while not next(bits):
                zeros += 1
            for _ in range(zeros + order):
                number = 2 * number + next(bits)
            frequency = number - 2**order
            slots += [(symbol, frequency, len(slots))] * frequency
            if len(slots) >= 2**table_bits:
                break
        assert len(slots) == 2**table_bits
        tables.append(np.array(slots))
    assert len(list(bits)) < 8
    return np.array(tables)


class Rans:
    def __init__(self, source):
        self.states = np.frombuffer(source.read(128), "<u4").astype("i8")
        self.units = np.frombuffer(source.read(2 * source.varint()), "<u2")

    def refill(self):
        low = self.states < 2**16
        taken, self.units = np.split(self.units, [low.sum()])
        self.states[low] = self.states[low] * 2**16 + taken

    def take(self, bits):
        self.states, taken = np.divmod(self.states, 2**bits)
        self.refill()
        return taken

    def symbols(self, tables, choice, is_coded):
        rest, slot = np.divmod(self.states, tables.shape[1])
        symbol, frequency, start = tables[choice, slot].T
        self.states = np.where(is_coded, frequency * rest + slot - start, self.states)
        self.refill()
        return np.where(is_coded, symbol, 0)


def grid(source, layout, seen):
    """The elements' words, and whether the grid has the flag for exceptions."""
    has_exceptions, predicted = divmod(source.varint(), 2)
    neighbours = layout.taps(source, 4)
    error_shift, error_gain = source.varint(), source.varint()
    difference_shift, weight_shift, tap_count = (
        source.varint() if predicted else 0 for _ in range(3)
    )
    taps = layout.taps(source, tap_count)
    first_lines, activity_weights, tap_weights = weight_sets(source, tap_count)
    table_bits, lowest, highest, split = (source.varint() for _ in range(4))
    class_tables = highest - lowest + 1 + 3 * split
    tables = frequency_tables(
        source.read(source.varint()),
        class_tables + 15 * has_exceptions,
        table_bits,
        has_exceptions,
        seen,
    )
    rans = Rans(source)
    facts = {
        "predicted" if predicted else "counts": True,
        "patterns": has_exceptions,
        "split classes": split,
        "weight sets": len(first_lines) > 1,
        "error shift": error_shift,
        "difference shift": difference_shift,
        f"table bits {table_bits}": True,
    }
    seen.update(name for name, holds in facts.items() if holds)

    is_coded = np.zeros((layout.steps, 32), bool)
    is_coded[layout.cells] = True
    # The last row is never written, and stands for all steps before 0.
    words = np.full((layout.steps + 1, 32), EMPTY)
    differences, errors = np.zeros((2, layout.steps + 1, 32, 2), int)
    latest = np.zeros(32, int)
    for step in range(layout.steps):
        near, far = ((np.maximum(step - back, -1), lane) for back, lane in (neighbours, taps))
        sets = np.maximum(np.searchsorted(first_lines, layout.lines_at(step), "right") - 1, 0)
        activity = np.minimum(
            np.einsum("nlh,lnh->l", errors[near], activity_weights[sets]) >> 8, 32767
        )
        mantissa, exponent = np.frexp(activity + 1)
        rank = np.clip(2 * (exponent - 1) + (mantissa >= 0.75), lowest, highest) - lowest
        pattern = has_exceptions * 2 ** np.arange(4) @ (words[near] == EXCEPTION)

        prediction, fraction, direction = 0, 0, 1
        if predicted:
            base = latest
            for word in words[near][::-1]:
                base = np.where(word > EXCEPTION, word, base)
            total = wrapped(np.einsum("nlh,lnh->l", differences[far], tap_weights[sets]))
            whole, eighths = np.divmod(wrapped((total >> weight_shift << difference_shift) + 4), 8)
            prediction = base + whole
            direction = np.where(eighths >= 4, 1, -1)
            fraction = np.where(eighths >= 4, eighths - 4, 3 - eighths)

        choice = np.where(rank < split, 4 * rank + fraction, rank + 3 * split)
        choice = np.where(pattern, class_tables + pattern - 1, choice)
        symbol = rans.symbols(tables, choice, is_coded[step])
        bits = np.where((symbol >= 4) & (symbol < 124), symbol // 4 - 1, 0)
        raw = rans.take(np.minimum(bits, 16))
        raw += rans.take(np.maximum(bits - 16, 0)) << 16
        if bits.max() > 16:
            seen.add("more raw bits")
        code = np.where(symbol < 4, symbol, (4 + symbol % 4 << bits) + raw)
        miss = np.where(code % 2, (code + 1) // 2, -code // 2) if predicted else code
        word = np.where(symbol == 124, EXCEPTION, wrapped(prediction + direction * miss))
        word = words[step] = np.where(is_coded[step], word, EMPTY)

        is_word, others = word > EXCEPTION, words[near][:2]
        apart = np.clip(wrapped(word - others) >> difference_shift, -32768, 32767)
        differences[step] = np.where(is_word & (others > EXCEPTION), apart, 0).T
        error = np.minimum(abs(wrapped(8 * miss - fraction)) >> error_shift, 32767 >> error_gain)
        errors[step] = np.transpose([np.where(is_word, error << error_gain, activity), activity])
        latest = np.where(is_word, word, latest)
    assert len(rans.units) == 0
    assert (rans.states == 2**16).all()
    return words[layout.cells], has_exceptions


def fitted_part(source, count, size, stored_mapping, seen):
    """The elements' bits."""
    mapping, option, factor, corrected = stored_mapping
    lane = 4 if size <= 4 else 8
    layout = Layout(source, count)
    origin, low_bits = (source.number(8), source.varint()) if lane == 8 else (0, 0)
    high, has_exceptions = grid(source, layout, seen)
    integers = np.uint64(origin) + (high.astype("u4").astype("u8") << np.uint64(low_bits))
    if low_bits:
        integers += grid(source, layout, seen)[0].astype("u4")
        seen.add("low grid")
    bits = to_bits(integers.astype(f"i{lane}"), mapping, option, factor, size)
    if corrected:
        bits += grid(source, layout, seen)[0].astype(bits.dtype)
        seen.add(f"correction grid/{lane}")
    length = source.varint()
    runs, values = source.stream(length), []
    while runs.tell() < length:
        repeats = runs.varint() + 1
        values += repeats * [runs.number(size)]
    is_exception = (high == EXCEPTION) & bool(has_exceptions)
    assert len(values) == is_exception.sum()
    bits[is_exception] = np.array(values, bits.dtype)
    return bits.astype(f"<u{lane}")


def fitted_method(source, count, size, seen):
    """The elements, as rows of little-endian bytes."""
    mapping, length = read_mapping(source, size), source.varint()
    if length < count:
        seen.add("parts")
    parts = [
        fitted_part(source, min(length, count - first), size, mapping, seen)
        for first in range(0, count, length)
    ]
    return np.concatenate(parts).view("u1").reshape(count, -1)[:, :size]


def transpose(data, size, to_planes):
    whole = len(data) // size * size
    shape = (-1, size) if to_planes else (size, -1)
    return np.frombuffer(data[:whole], "u1").reshape(shape).T.tobytes() + data[whole:]


def decode(chunk, seen=None):
    """The chunk's bytes. The parts of the format that it uses are added to the set `seen`."""
    seen = set() if seen is None else seen
    assert zlib.crc32(chunk[:-4]) == int.from_bytes(chunk[-4:], "little")
    return body(Bytes(chunk[:-4]), seen)[0]


def members_method(source, count, size, seen):
    """The elements' bytes."""
    repeats = source.varint()
    columns = []
    while sum(column.shape[1] for column in columns) < size // repeats:
        folded = source.number()
        data, flags = body(Bytes(source.read(source.varint())), seen)
        if folded:
            halves = np.frombuffer(data, ">i2" if flags & 4 else "<i2")
            data = np.where(halves < 0, halves ^ 0x7FFF, halves).astype(halves.dtype).tobytes()
            seen.add("folded")
        columns.append(np.frombuffer(data, "u1").reshape(count * repeats, -1))
    if repeats > 1:
        seen.add("repeats")
    return np.hstack(columns).tobytes()


def ranks_method(source, count, size, seen):
    """The elements' bytes, little-endian."""
    table, ranks = (body(Bytes(source.read(source.varint())), seen)[0] for _ in range(2))
    ranks = np.frombuffer(ranks, f"<u{len(ranks) // count}")
    return np.frombuffer(table, "u1").reshape(-1, size)[ranks]


def body(source, seen):
    """The output of a chunk without its checksum, and its flags."""
    version, method, flags, size = (
        source.number(),
        source.number(),
        source.number(),
        source.varint(),
    )
    assert version == 1
    count = math.prod([source.varint() for _ in range(source.number())])
    tail = source.varint()
    facts = {"big-endian": flags & 4, "shuffled": flags & 8, "tail": tail}
    seen.update({f"method {method}", *(name for name, holds in facts.items() if holds)})
    if method == 6:
        data = unzstd(source.read(), count * size + tail)
    elif method == 5:
        elements = ranks_method(source, count, size, seen)
        data = (elements[:, ::-1] if flags & 4 else elements).tobytes() + source.read()
    elif method == 4:
        elements = scaled_method(source, count, size, seen, lambda it: body(Bytes(it), seen)[0])
        data = (elements[:, ::-1] if flags & 4 else elements).tobytes() + source.read()
    elif method == 0:
        data = transpose(unzstd(source.read(), count * size + tail), size, to_planes=False)
    elif method == 3:
        data = members_method(source, count, size, seen) + source.read()
    else:
        elements = {1: residual_method, 2: fitted_method, 7: labels_method}[method](
            source, count, size, seen
        )
        data = (elements[:, ::-1] if flags & 4 else elements).tobytes() + source.read()
    assert len(data) == count * size + tail
    return (transpose(data, size, to_planes=True) if flags & 8 else data), flags
