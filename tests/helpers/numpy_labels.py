"""Method 7 for numpy_decoder.py, written from docs/predict-format.md."""

from collections import defaultdict

import numpy as np

# Planes, rows and columns back.
NEIGHBOURS = [
    *[(0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 1, -1), (0, 1, 1), (1, 0, -1), (1, -1, 0)],
    *[(1, 0, 1), (0, 0, 2), (0, 2, 0), (0, 1, -2), (1, 1, 0)],
]


class Bits:
    def __init__(self, source):
        self.source = source
        self.low, self.high, self.code = 0, 2**32 - 1, int.from_bytes(source.read(4), "big")
        self.contexts = defaultdict(lambda: (2**15, 0))

    def learn(self, context, bit):
        chance, uses = self.contexts[context]
        shift = (uses + 1).bit_length()
        chance += (65535 - chance) >> shift if bit else -(chance >> shift)
        self.contexts[context] = chance, min(uses + 1, 127)

    def bit(self, *context):
        middle = self.low + ((self.high - self.low) * self.contexts[context][0] >> 16)
        bit = self.code <= middle
        self.low, self.high = (self.low, middle) if bit else (middle + 1, self.high)
        self.learn(context, bit)
        while self.low >> 24 == self.high >> 24:
            self.low, self.high = self.low % 2**24 * 256, self.high % 2**24 * 256 + 255
            self.code = self.code % 2**24 * 256 + self.source.number()
        return bit

    def number(self, *context):
        length, number = 0, 1
        while length < 8 and self.bit(*context, "longer", length):
            length += 1
        for _ in range(length):
            number = 2 * number + self.bit(*context, length, number)
        return number


def labels_method(source, count, size, seen):
    """The elements, as rows of little-endian bytes."""
    row, plane = source.varint(), source.varint()
    lags = [
        z * plane + y * row + x if (plane or not z) and (row or not y) else 0
        for z, y, x in NEIGHBOURS
    ]
    bits, slots, spelt = Bits(source), [0] * 255, [0]

    def stranger(west):
        number = bits.number("slot", west * 0x9E3779B97F4A7C15 % 2**64 >> 60)
        if number > 1:
            seen.add("label from a slot")
            return slots[(number - 2) % 255]
        step = sum((bits.number("byte", i) - 1) % 256 << 8 * i for i in range(size))
        spelt.append((spelt[-1] + step) % 256**size)
        slots[(len(spelt) - 2) % 255] = spelt[-1]
        if len(spelt) > 256:
            seen.add("slots reused")
        return spelt[-1]

    def run(span, deep):
        length = span.bit_length()
        if bits.bit("whole", deep, length):
            return span
        late = bits.bit("late", length)
        distance = bits.number("distance", late, length)
        assert distance <= span
        return span - distance if late else distance - 1

    def pick(labels, deep):
        same = tuple(label == labels[0] for label in labels)
        context, parent = ("west", deep, same), ("parent", deep, same[:7])
        uses = bits.contexts[context][1]
        if uses == 0:
            bits.contexts[context] = bits.contexts[parent][0], 2
        is_west = bits.bit(*context)
        if uses < 16:
            bits.learn(parent, is_west)
        if is_west:
            return labels[0]
        others = list(dict.fromkeys(labels[:7]))[1:]
        for other in others:
            same = tuple(label == other for label in labels[:7])
            if bits.bit("other", deep, other == others[0], other == others[-1], same):
                return other
        return stranger(labels[0])

    out = [stranger(0)]
    while (at := len(out)) < count:
        back = [lag if 0 < lag <= at else 1 for lag in lags]
        labels, deep, west = [out[-lag] for lag in back], 0 < plane <= at, out[-1]
        if set(labels[:7]) != {west}:
            out.append(pick(labels, deep))
            continue
        span = min(256, count - at, *(lag - at for lag in lags if lag > at))
        for lag in (back[3], back[5], back[6]):
            span = next((i for i in range(min(span, lag)) if out[i - lag] != west), span)
        length = run(span, deep)
        out += [west] * length + ([stranger(west)] if length < span else [])
    assert bits.code == bits.low
    return np.array(out, "<u8").view("u1").reshape(count, 8)[:, :size]
