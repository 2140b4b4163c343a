"""Method 4 for numpy_decoder.py, written from docs/predict-format.md."""

import struct

import numpy as np

MARK = 2**31 - 1


def term(source):
    return struct.unpack(">d", source.varint().to_bytes(8, "little"))[0]


def values_of(integers, narrowing, step, offset, factor):
    def rounded(values, level):
        return values.astype("f4").astype("f8") if narrowing >= level else values

    return rounded(rounded(rounded(integers * step, 2) + offset, 2) * factor, 1)


def scaled_method(source, count, size, seen, decode_body):
    """The elements, as rows of little-endian bytes."""
    integers = np.frombuffer(decode_body(source.read(source.number(4))), "<i4")
    corrections = np.zeros(count, "i4")
    if length := source.number(4):
        corrections = np.frombuffer(decode_body(source.read(length)), "<i4")
        seen.add(f"scaled corrections/{size}")
    plane, scale_count = source.varint(), source.varint()
    scales = [
        (source.number(), term(source), term(source), term(source)) for _ in range(scale_count)
    ]
    phase_bytes, list_bytes = source.varint(), source.varint()
    numbers = list(source.stream(count // plane).read())
    phases, runs = source.stream(phase_bytes), source.stream(list_bytes)
    if numbers != sorted(numbers):
        seen.add("planes regrouped")

    planes = np.empty((len(numbers), plane), "i4")
    planes[np.argsort(numbers, kind="stable")] = integers.reshape(-1, plane)
    bits = corrections.reshape(-1, plane).astype(f"<u{size}")
    for number, row, out in zip(numbers, planes, bits, strict=True):
        narrowing, step, offset, factor = scales[number]
        seen.add(f"narrowing {narrowing}/{size}")
        phase = int(f"{phases.varint():048b}"[::-1], 2) / 2**48
        values = values_of(row.astype("f8"), narrowing, step, offset + phase * step, factor)
        if size == 8 and narrowing:
            out <<= np.uint64(29)
        out += values.astype(f"<f{size}").view(out.dtype)

    exceptions = []
    while runs.tell() < list_bytes:
        repeats = runs.varint() + 1
        exceptions += repeats * [runs.number(size)]
        seen.add("scaled exceptions")
    assert len(exceptions) == (planes == MARK).sum()
    bits[planes == MARK] = np.array(exceptions, bits.dtype)
    return bits.view("u1").reshape(count, size)
