"""The instructions, after the Arm Architecture Reference Manual.

An encoding's name is its mnemonic, then what sets its operands apart, then the shape of its result: `w` or `x`,
`s` or `d`, or the arrangement of a whole vector.
"""

from __future__ import annotations

from hussar.codegen.fields import Encoder, EncodingTable, Field, encodings, field, from_here, signed, unsigned
from hussar.rewrite.arithmetic import is_repeated_run, is_run, lowest_one, period

CODES = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")
ARRANGEMENTS = {8: "16b", 16: "8h", 32: "4s", 64: "2d"}
_EXTENSIONS = {"uxtb": 0, "uxth": 1, "uxtw": 2, "sxtb": 4, "sxth": 5, "sxtw": 6}
_BITFIELD = [(10, 13, 0)]  # N, immr and imms


def _logical_code(number: int, bits: int) -> int | None:
    if not (0 <= number < 1 << bits and is_repeated_run(number, bits)):
        return None
    size = period(number, bits)
    group = number & (1 << size) - 1
    start = lowest_one(group) if is_run(group) else (~group & (1 << size) - 1).bit_length()
    return (size == 64) << 12 | -start % size << 6 | -2 * size & 63 | group.bit_count() - 1


def _run(bits: int, placed: bool) -> Field:
    """Make the field for the bits that a bit-field instruction reads, or those that it writes, given as a mask."""

    def code(mask: int) -> int | None:
        if not is_run(mask) or mask >> bits:
            return None
        low = lowest_one(mask)
        return -low % bits << 6 | mask.bit_count() - 1 if placed else low << 6 | mask.bit_length() - 1

    return Field(_BITFIELD, code, lambda mask: f"{lowest_one(mask)}, {mask.bit_count()}")


def _sized_fields(bits: int) -> dict[str, Field]:
    return {
        f"logical{bits}": Field(_BITFIELD, lambda number: _logical_code(number, bits), hex),
        f"read{bits}": _run(bits, placed=False),
        f"written{bits}": _run(bits, placed=True),
        f"amount{bits}": field(range(bits), (10, 6, 0)),
        f"right{bits}": field(range(bits), (16, 6, 0)),
        f"left{bits}": Field(_BITFIELD, lambda n: -n % bits << 6 | bits - 1 - n if 0 <= n < bits else None),
        f"halfword{bits}": field(range(0, bits, 16), (21, 2, 0)),
        f"vleft{bits}": Field([(16, 7, 0)], lambda n: bits + n if 0 <= n < bits else None),
        f"vright{bits}": Field([(16, 7, 0)], lambda n: 2 * bits - n if 0 < n <= bits else None),
    }


_PLACES = {"d": 0, "n": 5, "a": 10, "m": 16}
FIELDS = {
    **{name: field(range(31), (place, 5, 0)) for name, place in _PLACES.items()},
    **{f"v{name}": unsigned(place, 5) for name, place in _PLACES.items()},
    **{f"s{name}": unsigned(_PLACES[name], 5, spell=lambda n: "sp" if n == 31 else f"x{n}") for name in "dn"},
    "zd": unsigned(0, 5, spell=lambda n: "zr" if n == 31 else str(n)),
    "own": Field([(5, 5, 0)], lambda n: n if 0 <= n < 31 and n not in (16, 17) else None, "x{}".format),
    "table": unsigned(5, 5, spell=lambda n: f"{{v{n}.16b}}"),
    "vnm": field(range(32), (5, 5, 0), (16, 5, 0)),
    "nm": field(range(31), (5, 5, 0), (16, 5, 0)),
    "low": unsigned(10, 12),
    "high": unsigned(10, 12, 4096, lambda n: f"{n >> 12}, lsl 12"),
    "half": unsigned(5, 16),
    "scale": field(range(5), (10, 3, 0)),
    "bit": field(range(64), (19, 5, 0), (31, 1, 5)),
    "byte": unsigned(11, 4),
    "if": field(range(len(CODES)), (12, 4, 0), spell=CODES.__getitem__),
    "unless": Field([(12, 4, 0)], lambda n: n ^ 1 if 0 <= n < len(CODES) else None, CODES.__getitem__),
    "unscaled": signed(12, 9),
    **{f"offset{1 << n}": unsigned(10, 12, 1 << n) for n in range(5)},
    **{f"to{bits}": signed(place, bits, 4, from_here) for place, bits in ((5, 14), (5, 19), (0, 26))},
    "to21": field(range(-1 << 20, 1 << 20), (29, 2, 0), (5, 19, 2), spell=from_here),
    **{name: each for bits in ARRANGEMENTS for name, each in _sized_fields(bits).items()},
}


def _integers(r: str, bits: int) -> EncodingTable:
    """List the integer instructions. In the operands, `R` stands for the register's letter and `N` for its bits."""
    wide, long_field = (bits == 64) << 31, (bits == 64) << 22
    table: EncodingTable = {}

    def add(operands: str, opcodes: str, variant: str = "", more: int = 0) -> None:
        table.update(
            encodings(operands.replace("R", r).replace("N", str(bits)), opcodes, f"{variant}.{r}", wide | more)
        )

    sums = "add:0B000000 adds:2B000000 sub:4B000000 subs:6B000000"
    logic = "and:0A000000 orr:2A000000 eor:4A000000 bic:0A200000 orn:2A200000 eon:4A200000"
    tests = "cmp:6B00001F cmn:2B00001F tst:6A00001F"
    for operands, opcodes in (("R{d}, R{n}, R{m}", f"{sums} {logic}"), ("R{n}, R{m}", tests)):
        add(operands, opcodes)
        for number, shift in enumerate(("lsl", "lsr", "asr")):
            add(f"{operands}, {shift} {{amountN}}", opcodes, f".{shift}", number << 22)
    for extension, number in _EXTENSIONS.items():
        add(f"R{{d}}, R{{n}}, w{{m}}, {extension} {{scale}}", sums, f".{extension}", 1 << 21 | number << 13)
    to, source = ("{sd}", "{sn}") if bits == 64 else ("w{d}", "w{n}")
    for part, shifted in (("low", 0), ("high", 1 << 22)):
        add(f"{to}, {source}, {{{part}}}", "add:11000000 sub:51000000", f".{part}", shifted)
        add(f"R{{d}}, R{{n}}, {{{part}}}", "adds:31000000 subs:71000000", f".{part}", shifted)
        add(f"R{{n}}, {{{part}}}", "cmp:7100001F cmn:3100001F", f".{part}", shifted)
    add("R{d}, R{n}, {logicalN}", "and:12000000 orr:32000000 eor:52000000", ".logical")
    add("R{n}, {logicalN}", "tst:7200001F", ".logical")
    add("R{d}, Rzr, {logicalN}", "orr:320003E0", ".only")
    add("R{d}, {half}, lsl {halfwordN}", "movn:12800000 movz:52800000 movk:72800000")
    add("R{d}, R{m}", "mov:2A0003E0 mvn:2A2003E0 neg:4B0003E0")
    add("R{d}, R{n}, R{m}", "mul:1B007C00 sdiv:1AC00C00 udiv:1AC00800 lsl:1AC02000 lsr:1AC02400 asr:1AC02800")
    add("R{d}, R{n}, R{m}, R{a}", "madd:1B000000 msub:1B008000")
    add("R{d}, R{n}, {leftN}", "lsl:53000000", ".by", long_field)
    add("R{d}, R{n}, {rightN}", "lsr:53000000 asr:13000000", ".by", long_field | bits - 1 << 10)
    add("R{d}, R{nm}, {amountN}", "ror:13800000", ".by", long_field)
    add("R{d}, R{n}, {readN}", "ubfx:53000000 sbfx:13000000 bfxil:33000000", "", long_field)
    add("R{d}, R{n}, {writtenN}", "ubfiz:53000000 bfi:33000000", "", long_field)
    add("R{d}, w{n}", "sxtb:13001C00 sxth:13003C00", "", long_field)
    add("R{d}, R{n}, R{m}, {if}", "csel:1A800000")
    add("R{d}, R{nm}, {unless}", "cinc:1A800400 cneg:5A800400")
    add("R{d}, {unless}", "cset:1A9F07E0")
    add("R{d}, {to19}", "cbz:34000000 cbnz:35000000")
    add("R{d}, R{n}", "rbit:5AC00000 clz:5AC01000")
    add("R{d}, [{sn}]", "ldar:88DFFC00 stlr:889FFC00 ldaxr:885FFC00", "", wide >> 1)
    add("w17, R16, [{own}]", "stlxr:8811FC10", "", wide >> 1)  # from the scratch register, with its status in the spare
    return table


def _accesses(mnemonic: str, register: str, size: int, opcode: int) -> EncodingTable:
    name, unscaled, start = f"{mnemonic}.{register[0]}", opcode & ~(1 << 24), f"{register}, [{{sn}}"
    return {
        name: (f"{mnemonic} {start}, {{offset{size}}}]", opcode),
        f"{name}.unscaled": (f"{mnemonic[:2]}u{mnemonic[2:]} {start}, {{unscaled}}]", unscaled),
        f"{name}.index{size.bit_length() - 1}": (
            f"{mnemonic} {start}, x{{m}}, lsl {size.bit_length() - 1}]",
            unscaled | 0x207800,
        ),
        f"{name}.index0": (f"{mnemonic} {start}, x{{m}}]", unscaled | 0x206800),
    }


def _memory() -> EncodingTable:
    table: EncodingTable = {}
    for n, (suffix, letter) in enumerate(zip(("b", "h", "", ""), "wwwx", strict=True)):
        table |= _accesses(f"str{suffix}", f"{letter}{{zd}}", 1 << n, n << 30 | 0x39000000)
        table |= _accesses(f"ldr{suffix}", f"{letter}{{d}}", 1 << n, n << 30 | 0x39400000)
    for n, suffix in enumerate("bhw"):
        table |= _accesses(f"ldrs{suffix}", "x{d}", 1 << n, n << 30 | 0x39800000)
    for n, letter in enumerate("bhsdq"):
        opcode = n % 4 << 30 | n // 4 << 23 | 0x3D000000
        table |= _accesses("str", f"{letter}{{vd}}", 1 << n, opcode)
        table |= _accesses("ldr", f"{letter}{{vd}}", 1 << n, opcode | 1 << 22)
    for register, top in (("x{d}", "58"), ("s{vd}", "1C"), ("d{vd}", "5C"), ("q{vd}", "9C")):
        table |= encodings(f"{register}, {{to19}}", f"ldr:{top}000000", f".{register[0]}.literal")
    for pair, bank in (("x{d}, x{a}", 0xA8000000), ("d{vd}, d{va}", 0x6C000000)):
        table |= encodings(f"{pair}, [sp, -16]!", "stp:01BF03E0", f".{pair[0]}", bank)
        table |= encodings(f"{pair}, [sp], 16", "ldp:00C103E0", f".{pair[0]}", bank)
    return table


def _floats(r: str, double: int) -> EncodingTable:
    table: EncodingTable = {}

    def add(operands: str, opcodes: str, variant: str = "", more: int = 0) -> None:
        table.update(encodings(operands.replace("R", r), opcodes, f"{variant}.{r}", double << 22 | more))

    add("R{vd}, R{vn}, R{vm}", "fadd:1E202800 fsub:1E203800 fmul:1E200800 fdiv:1E201800")
    add("R{vd}, R{vn}", "fabs:1E20C000 fneg:1E214000 fsqrt:1E21C000")
    add("R{vd}, R{vn}", "frintn:1E244000 frintp:1E24C000 frintm:1E254000 frintz:1E25C000")
    add("R{vd}, R{vn}, R{vm}, R{va}", "fmadd:1F000000 fmsub:1F008000 fnmsub:1F208000")
    add("R{vn}, R{vm}", "fcmp:1E202000")
    add("R{vd}, R{vn}, R{vm}, {if}", "fcsel:1E200C00")
    for integer, wide in (("w", 0), ("x", 1 << 31)):
        add(f"R{{vd}}, {integer}{{n}}", "scvtf:1E220000 ucvtf:1E230000", f".{integer}", wide)
        table |= encodings(f"{integer}{{d}}, {r}{{vn}}", "fcvtzs:1E380000", f".{r}.{integer}", wide | double << 22)
    add(f"R{{vd}}, {'wx'[double]}{{n}}", "fmov:1E270000", "", double << 31)
    return table | encodings(
        f"{'wx'[double]}{{d}}, {r}{{vn}}", "fmov:1E260000", f".{'wx'[double]}", double * 0x80400000
    )


def _vectors(bits: int) -> EncodingTable:
    """List the vector instructions. In the operands, `A` stands for the arrangement, and `N` for a lane's bits."""
    table: EncodingTable = {}
    shape, size, lane = ARRANGEMENTS[bits], bits.bit_length() - 4, bits // 8 << 16

    def add(operands: str, opcodes: str, more: int = 0, variant: str = "") -> None:
        table.update(
            encodings(operands.replace("A", shape).replace("N", str(bits)), opcodes, f"{variant}.{shape}", more)
        )

    two, three = "v{vd}.A, v{vn}.A", "v{vd}.A, v{vn}.A, v{vm}.A"
    add(three, "add:4E208400 sub:6E208400 sqadd:4E200C00 sshl:4E204400 ushl:6E204400", size << 22)
    add(three, "cmeq:6E208C00 cmgt:4E203400 cmge:4E203C00 cmhi:6E203400 cmhs:6E203C00", size << 22)
    add(three, "uzp1:4E001800 uzp2:4E005800 zip1:4E003800 zip2:4E007800", size << 22)
    add(two, "abs:4E20B800 neg:6E20B800", size << 22)
    add(three.replace("A", "16b"), "and:4E201C00 bic:4E601C00 orr:4EA01C00 eor:6E201C00")
    add(three.replace("A", "16b"), "bsl:6E601C00 bit:6EA01C00 bif:6EE01C00")
    add(two.replace("A", "16b"), "mvn:6E205800")
    add(f"{two}, {{vleftN}}", "shl:4F005400")
    add(f"{two}, {{vrightN}}", "sshr:4F000400 ushr:6F000400")
    add(f"v{{vd}}.A, {'x' if bits == 64 else 'w'}{{n}}", "dup:4E000C00", lane, ".x")
    add(f"v{{vd}}.A, v{{vn}}.{shape[-1]}[0]", "dup:4E000400", lane, ".v")
    if bits < 64:
        add(three, "mul:4E209C00 mla:4E209400 smin:4E206C00 smax:4E206400 umin:6E206C00 umax:6E206400", size << 22)
        add(f"v{{vd}}.{64 // bits}{shape[-1]}, v{{vn}}.{ARRANGEMENTS[2 * bits]}", "xtn:0E212800", size << 22)
    if bits > 8:
        half = f"{128 // bits}{ARRANGEMENTS[bits // 2][-1]}"
        add(f"v{{vd}}.A, v{{vn}}.{half}", "sxtl:0F00A400 uxtl:2F00A400", bits // 2 << 16)
        add(f"v{{vd}}.A, v{{vn}}.{half}, v{{vm}}.{half}", "smull:0E20C000 umull:2E20C000", size - 1 << 22)
    if bits >= 32:
        double = (bits == 64) << 22
        add(three, "fadd:4E20D400 fsub:4EA0D400 fmul:6E20DC00 fdiv:6E20FC00 fmla:4E20CC00 fmls:4EA0CC00", double)
        add(three, "fcmeq:4E20E400 fcmge:6E20E400 fcmgt:6EA0E400", double)
        add(two, "fneg:6EA0F800 fabs:4EA0F800 fsqrt:6EA1F800 scvtf:4E21D800 ucvtf:6E21D800 fcvtzs:4EA1B800", double)
        add(two, "frintn:4E218800 frintm:4E219800 frintp:4EA18800 frintz:4EA19800", double)
    return table


ENCODINGS: EncodingTable = {
    **_integers("w", 32),
    **_integers("x", 64),
    **encodings("x{d}, x{n}, x{m}", "smulh:9B407C00 umulh:9BC07C00", ".x"),
    **encodings("x{d}, w{n}, w{m}", "smull:9B207C00 umull:9BA07C00", ".x"),
    **encodings("x{d}, w{n}", "sxtw:93407C00", ".x"),
    **encodings("{sd}, {sn}, x{m}, uxtx {scale}", "add:8B206000", ".address"),
    **_memory(),
    **_floats("s", 0),
    **_floats("d", 1),
    **encodings("d{vd}, s{vn}", "fcvt:1E22C000", ".s.d"),
    **encodings("s{vd}, d{vn}", "fcvt:1E624000", ".d.s"),
    **{name: encoding for bits in ARRANGEMENTS for name, encoding in _vectors(bits).items()},
    **encodings("v{vd}.2d, v{vn}.2s", "fcvtl:0E617800", ".2d"),
    **encodings("v{vd}.2s, v{vn}.2d", "fcvtn:0E616800", ".4s"),
    **encodings("v{vd}.16b, v{vnm}.16b", "mov:4EA01C00", ".v"),
    **encodings("v{vd}.16b, v{vn}.16b, v{vm}.16b", "uminp:6E20AC00"),
    **encodings("v{vd}.16b, v{vn}.16b, v{vm}.16b, {byte}", "ext:6E000000"),
    **encodings("v{vd}.16b, {table}, v{vm}.16b", "tbl:4E000000 tbx:4E001000"),
    **encodings("v{vd}.2d, 0", "movi:6F00E400"),
    **encodings("x{d}, {to21}", "adr:10000000"),
    **encodings("x{d}, #0", "adrp:90000000"),
    **encodings("{to26}", "b:14000000 bl:94000000"),
    **encodings("{to19}", " ".join(f"b.{code}:{0x54000000 + n:X}" for n, code in enumerate(CODES))),
    **encodings("x{d}, {bit}, {to14}", "tbz:36000000 tbnz:37000000"),
    **encodings("x{n}", "blr:D63F0000"),
    **encodings("cvau, x{d}", "dc:D50B7B20"),
    **encodings("ivau, x{d}", "ic:D50B7520"),
    **encodings("ish", "dsb:D5033B9F dmb:D5033BBF"),
    **encodings("v{vd}.16b, v{vn}.16b", "cnt:4E205800", ".16b"),
    **encodings("b{vd}, v{vn}.8b", "addv:0E31B800"),
    **encodings("pldl1keep, [{sn}]", "prfm:F9800000"),
    **encodings("", "ret:D65F03C0 nop:D503201F isb:D5033FDF"),
}
ENCODER = Encoder(FIELDS, ENCODINGS, "little", 4)
