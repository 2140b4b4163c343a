"""A predict decoder written from docs/predict-format.md. It shares no code with the C one."""

import ctypes
import io
import math
import zlib

import numpy as np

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
            escape = raw.varint()
            token[i] = -(escape + 1) // 2 if escape % 2 else escape // 2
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


def residual_method(source, count, size, seen):
    """The elements, as rows of little-endian bytes."""
    lane = 4 if size <= 4 else 8
    mapping, option = source.number(), source.number()
    factor = source.number(size) if mapping >= 2 else 0
    corrected = mapping >= 2 and option == 1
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
    if method == 0:
        data = transpose(unzstd(source.read(), count * size + tail), size, to_planes=False)
    elif method == 3:
        data = members_method(source, count, size, seen) + source.read()
    else:
        elements = residual_method(source, count, size, seen)
        data = (elements[:, ::-1] if flags & 4 else elements).tobytes() + source.read()
    assert len(data) == count * size + tail
    return (transpose(data, size, to_planes=True) if flags & 8 else data), flags
