"""A decompressor for zlib's format, with a bit reader and canonical Huffman codes."""

import random
import zlib
from collections import Counter
from itertools import accumulate

LENGTH_BITS = [max(0, i // 4 - 1) for i in range(28)] + [0]
LENGTH_BASES = [*accumulate((1 << bits for bits in LENGTH_BITS[:27]), initial=3), 258]
DISTANCE_BITS = [max(0, i // 2 - 1) for i in range(30)]
DISTANCE_BASES = list(accumulate((1 << bits for bits in DISTANCE_BITS[:29]), initial=1))
CODE_LENGTH_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)


class BitReader:
    def __init__(self, data):
        self.data = memoryview(data)
        self.position = 0
        self.buffer = 0
        self.available = 0

    def bits(self, count):
        while self.available < count:
            self.buffer |= self.data[self.position] << self.available
            self.position += 1
            self.available += 8
        value = self.buffer & ((1 << count) - 1)
        self.buffer >>= count
        self.available -= count
        return value

    def whole_bytes(self, count):
        self.buffer = self.available = 0
        self.position += count
        return self.data[self.position - count : self.position]


class Huffman:
    def __init__(self, lengths):
        tally = Counter(lengths)
        self.counts = [tally[length] for length in range(1, 16)]
        self.symbols = sorted((s for s, length in enumerate(lengths) if length), key=lengths.__getitem__)

    def decode(self, reader):
        code = skipped = 0
        for count in self.counts:
            code = code << 1 | reader.bits(1)
            if code < count:
                return self.symbols[skipped + code]
            code -= count
            skipped += count
        raise ValueError("not a code")


class Adler32:
    MODULUS = 65521

    def __init__(self):
        self.low, self.high = 1, 0

    def update(self, data):
        for byte in data:
            self.low = (self.low + byte) % self.MODULUS
            self.high = (self.high + self.low) % self.MODULUS
        return self

    def __int__(self):
        return self.high << 16 | self.low


class Inflater:
    def __init__(self, data):
        self.reader = BitReader(data)
        self.output = bytearray()

    def run(self):
        if int.from_bytes(self.reader.whole_bytes(2), "big") % 31:
            raise ValueError("bad header")
        is_last = False
        while not is_last:
            is_last = self.reader.bits(1)
            (self.stored, self.fixed, self.dynamic)[self.reader.bits(2)]()
        if int.from_bytes(self.reader.whole_bytes(4), "big") != int(Adler32().update(self.output)):
            raise ValueError("bad checksum")
        return bytes(self.output)

    def stored(self):
        size = int.from_bytes(self.reader.whole_bytes(4)[:2], "little")
        self.output += self.reader.whole_bytes(size)

    def fixed(self):
        self.expand(Huffman([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8), Huffman([5] * 30))

    def dynamic(self):
        bits = self.reader.bits
        literals, distances, codes = bits(5) + 257, bits(5) + 1, bits(4) + 4
        code_lengths = [0] * 19
        for symbol in CODE_LENGTH_ORDER[:codes]:
            code_lengths[symbol] = bits(3)
        table, lengths = Huffman(code_lengths), []
        while len(lengths) < literals + distances:
            symbol = table.decode(self.reader)
            if symbol < 16:
                lengths.append(symbol)
            elif symbol == 16:
                lengths += lengths[-1:] * (3 + bits(2))
            else:
                lengths += [0] * (3 + bits(3) if symbol == 17 else 11 + bits(7))
        self.expand(Huffman(lengths[:literals]), Huffman(lengths[literals:]))

    def expand(self, literals, distances):
        reader, output = self.reader, self.output
        while (symbol := literals.decode(reader)) != 256:
            if symbol < 256:
                output.append(symbol)
                continue
            length = LENGTH_BASES[symbol - 257] + reader.bits(LENGTH_BITS[symbol - 257])
            symbol = distances.decode(reader)
            distance = DISTANCE_BASES[symbol] + reader.bits(DISTANCE_BITS[symbol])
            for _ in range(length):
                output.append(output[-distance])


def decompress_all(streams):
    return [Inflater(stream).run() for stream in streams]


ENTRY = decompress_all


def arguments():
    rng = random.Random(11)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(3000)]
    text = " ".join(rng.choices(words, [1 / rank for rank in range(1, 3001)], k=100_000)).encode()
    return ([zlib.compress(text), zlib.compress(text[:40]), zlib.compress(rng.randbytes(5000))],)
