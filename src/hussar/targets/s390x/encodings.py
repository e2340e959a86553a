"""The instructions, after the z/Architecture Principles of Operation. An encoding's name is its mnemonic.

The number in the name of a register's field is its nibble, counted from the start of the instruction.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.codegen.fields import Encoder, EncodingTable, Field, encodings, field, from_here, signed, unsigned
from hussar.rewrite.arithmetic import is_run, lowest_one

# Which of the four condition codes each name takes in. After a comparison they are equal, low, high and unordered.
MASKS = {"e": 8, "l": 4, "h": 2, "o": 1, "le": 12, "he": 10}
MASKS |= {f"n{name}": 15 - mask for name, mask in MASKS.items()}
OPPOSITES = {name: name[1:] if name[0] == "n" else f"n{name}" for name in MASKS}
LANE_LETTERS = {8: "b", 16: "h", 32: "f", 64: "g"}
_ALL_ONES = (1 << 64) - 1


def _place(nibble: int) -> int:
    return 44 - 4 * nibble


def _named(prefix: str) -> Callable[[Any], str]:
    return lambda number: f"%{prefix}{number}"


def _selection(zeroing: int) -> Field:
    """Make the field for a run of ones that may wrap around, as its first and last bits counted from the highest."""

    def edges(mask: int) -> tuple[int, int]:
        if is_run(mask):
            return 64 - mask.bit_length(), 63 - lowest_one(mask) + zeroing
        return 64 - lowest_one(~mask), 63 - (_ALL_ONES - mask).bit_length() + zeroing

    def code(mask: int) -> int | None:
        if 0 < mask <= _ALL_ONES and (is_run(mask) or is_run(_ALL_ONES - mask)):
            return edges(mask)[0] << 8 | edges(mask)[1]
        return None

    return Field([(16, 16, 0)], code, lambda mask: "{}, {}".format(*edges(mask)))


FIELDS = {
    **{f"{bank}{n}": unsigned(_place(n), 4, spell=_named(bank)) for bank in "rf" for n in (2, 3, 4, 6, 7)},
    **{
        f"v{n}": field(range(32), (_place(n), 4, 0), (fifth, 1, 4), spell=_named("v"))
        for n, fifth in ((2, 11), (3, 10), (4, 9), (8, 8))
    },
    "pair": field(range(0, 16, 2), (_place(6) + 1, 3, 0), spell=_named("r")),
    "base": field(range(1, 16), (_place(4), 4, 0), spell=_named("r")),
    "index": unsigned(_place(3), 4, spell=lambda number: f"%r{number}," if number else ""),
    "d12": unsigned(16, 12),
    "d20": field(range(-1 << 19, 1 << 19), (16, 12, 0), (8, 8, 12)),
    "count": unsigned(16, 6),
    "rotation": unsigned(8, 6),
    "kept": _selection(0),
    "only": _selection(128),
    "s8": signed(8, 8),
    "u8": unsigned(8, 8),
    "s16": signed(16, 16),
    "u16": unsigned(16, 16),
    "s32": signed(0, 32),
    "u32": unsigned(0, 32),
    "step": signed(32, 8),
    "rounding": field(range(8), (_place(4), 4, 0)),
    "vrounding": field(range(8), (_place(6), 4, 0)),
    "to16": signed(16, 16, 2, from_here),
    "to32": signed(0, 32, 2, from_here),
}


def _long(first: str, endings: str) -> str:
    """List instructions of six bytes, by their first byte and a word `mnemonic:last` for each."""
    return endings.replace(":", f":{first}00000000")


def _conditional(code: str, mask: int) -> EncodingTable:
    table = encodings("{to16}", "j:A7040000", bits=mask << 20, suffix=code)
    table |= encodings("{r6}, {r7}", "locgr:B9E20000", bits=mask << 12, suffix=code)
    table |= encodings("{r2}, {s16}", _long("EC", "locghi:46"), bits=mask << 32, suffix=code)
    if code not in ("o", "no"):
        mask &= 14
        table |= encodings("{r2}, {r3}, {to16}", _long("EC", "cgrj:64 clgrj:65 crj:76 clrj:77"), "", mask << 12, code)
        table |= encodings("{r2}, {s8}, {to16}", _long("EC", "cgij:7C cij:7E"), "", mask << 32, code)
        table |= encodings("{r2}, {u8}, {to16}", _long("EC", "clgij:7D clij:7F"), "", mask << 32, code)
    return table


def _integer_vectors(bits: int) -> EncodingTable:
    table: EncodingTable = {}
    letter, size = LANE_LETTERS[bits], bits.bit_length() - 4

    def add(operands: str, endings: str) -> None:
        table.update(encodings(operands, _long("E7", endings), bits=size << 12, suffix=letter))

    add("{v2}, {v3}, {v4}", "va:F3 vs:F7 vmn:FE vmx:FF vmnl:FC vmxl:FD vceq:F8 vch:FB vchl:F9 vmrh:61")
    add("{v2}, {v3}, {v4}", "veslv:70 vesrlv:78 vesrav:7A")
    add("{v2}, {v3}, {count}", "vesl:30 vesrl:38 vesra:3A")
    add("{v2}, {v3}", "vlp:DF vlc:DE")
    add("{v2}, {v3}, 0", "vrep:4D")
    add("{v2}, {r3}, 0", "vlvg:22")
    add("{r2}, {v3}, 0", "vlgv:21")
    add("{v2}, {d12}({index}{base})", "vlrep:05")
    table |= encodings("{v2}, {d12}({index}{base}), 0", _long("E7", f"vste{letter}:0{'89BA'[size]}"))
    if bits < 64:
        add("{v2}, {v3}, {v4}", "vmh:A3 vmlh:A1")
        add("{v2}, {v3}", "vuph:D7 vuplh:D5")
        table[f"vml{letter}"] = (
            f"vml{'hw' if bits == 16 else letter} {{v2}}, {{v3}}, {{v4}}",
            0xE7000000_00A2 | size << 12,
        )
    if bits > 8:
        add("{v2}, {v3}, {v4}", "vpk:94")
    return table


def _float_vectors(letter: str, size: int) -> EncodingTable:
    suffix = f"{letter}b"
    arithmetic = "vfa:E3 vfs:E2 vfm:E7 vfd:E5 vfce:E8 vfch:EB vfche:EA"
    return {
        **encodings("{v2}, {v3}, {v4}", _long("E7", arithmetic), "", size << 12, suffix),
        **encodings("{v2}, {v3}, {v4}, {v8}", _long("E7", "vfma:8F vfms:8E"), "", size << 24, suffix),
        **encodings("{v2}, {v3}", "vfsq:E700000000CE vflc:E700000000CC vflp:E700002000CC", "", size << 12, suffix),
        **encodings("{v2}, {v3}, 4, {vrounding}", "vfi:E700000400C7", "", size << 12, suffix),
    }


ENCODINGS: EncodingTable = {
    # Memory
    **encodings("{r2}, {d12}({index}{base})", "la:41000000 st:50000000 sth:40000000 stc:42000000"),
    **encodings("{f2}, {d12}({index}{base})", "le:78000000 ld:68000000 ste:70000000 std:60000000"),
    **encodings("{r2}, {d20}({index}{base})", _long("E3", "lay:71 sty:50 sthy:70 stcy:72 stg:24")),
    **encodings("{r2}, {d20}({index}{base})", _long("E3", "lg:04 llgf:16 llgh:91 llgc:90 lgf:14 lgh:15 lgb:77")),
    **encodings("{r2}, {d20}({index}{base})", _long("E3", "ag:08 sg:09 msg:0C ng:80 og:81 xg:82")),
    **encodings("{f2}, {d20}({index}{base})", _long("ED", "ley:64 ldy:65 stey:66 stdy:67")),
    **encodings("{f2}, {d12}({index}{base})", _long("ED", "aeb:0A adb:1A seb:0B sdb:1B meeb:17 mdb:1C deb:0D ddb:1D")),
    **encodings("{v2}, {d12}({index}{base})", _long("E7", "vl:06 vst:0E")),
    **encodings("{r2}, {r3}, {d20}({base})", _long("EB", "stmg:24 lmg:04")),
    **encodings("{d20}({base}), {step}", _long("EB", "asi:6A agsi:7A")),
    **encodings("{r2}, {r3}, 0({base})", _long("EB", "laa:F8 laag:E8 csy:14 csg:30")),
    **encodings("1, 0({base})", "pfd:E31000000036"),
    "fence": ("bcr 14, %r0", 0x07E0),
    # Integers
    **encodings("{r2}, {r3}", "lpr:1000 cr:1900 clr:1500 basr:0D00"),
    **encodings("{r6}, {r7}", "lgr:B9040000 lcgr:B9030000 lpgr:B9000000 msgr:B90C0000 cgr:B9200000 clgr:B9210000"),
    **encodings("{r6}, {r7}", "lgbr:B9060000 lghr:B9070000 lgfr:B9140000 llgcr:B9840000 llghr:B9850000 llgfr:B9160000"),
    **encodings("{pair}, {r7}", "mlgr:B9860000 dsgr:B90D0000 dlgr:B9870000 flogr:B9830000"),
    **encodings("{r6}, {r7}", "popcnt:B9E10000"),
    **encodings("{pair}, {r7}, {r4}", "mgrk:B9EC0000"),
    **encodings("{r6}, {r7}, {r4}", "agrk:B9E80000 sgrk:B9E90000 msgrkc:B9ED0000"),
    **encodings("{r6}, {r7}, {r4}", "ngrk:B9E40000 ogrk:B9E60000 xgrk:B9E70000"),
    **encodings("{r2}, {s16}", "lghi:A7090000 mghi:A70D0000"),
    **encodings("{r2}, {u16}", "tmll:A7010000"),
    **encodings("{r2}, {r3}, {s16}", _long("EC", "aghik:D9")),
    **encodings("{r2}, {s32}", "lgfi:C00100000000 agfi:C20800000000 msgfi:C20000000000"),
    **encodings("{r2}, {s32}", "cgfi:C20C00000000 cfi:C20D00000000"),
    **encodings("{r2}, {u32}", "llilf:C00F00000000 llihf:C00E00000000 iilf:C00900000000"),
    **encodings("{r2}, {u32}", "oilf:C00D00000000 xilf:C00700000000 clgfi:C20E00000000 clfi:C20F00000000"),
    **encodings("{r2}, {r3}, {count}", _long("EB", "sllg:0D srlg:0C srag:0A rllg:1C srlk:DE srak:DC rll:1D")),
    **encodings("{r2}, {r3}, 0({base})", _long("EB", "sllg:0D srlg:0C srag:0A sllk:DF srlk:DE srak:DC"), ".by"),
    **encodings("{r2}, {r3}, {only}, {rotation}", _long("EC", "risbgn:59"), ".only"),
    **encodings("{r2}, {r3}, {kept}, {rotation}", _long("EC", "risbgn:59 rosbg:56 rxsbg:57")),
    # Floats
    **encodings("{f2}, {f3}", "ldr:2800"),
    **encodings("{f6}", "lzdr:B3750000"),
    **encodings("{f6}, {f7}", "aebr:B30A0000 adbr:B31A0000 sebr:B30B0000 sdbr:B31B0000 meebr:B3170000 mdbr:B31C0000"),
    **encodings("{f6}, {f7}", "debr:B30D0000 ddbr:B31D0000 sqebr:B3140000 sqdbr:B3150000 cebr:B3090000 cdbr:B3190000"),
    **encodings("{f6}, {f7}", "ldebr:B3040000 ledbr:B3440000 lcdfr:B3730000 lpdfr:B3700000"),
    **encodings("{f6}, {f4}, {f7}", "cpsdr:B3720000"),
    **encodings("{f4}, {f6}, {f7}", "maebr:B30E0000 madbr:B31E0000 msebr:B30F0000 msdbr:B31F0000"),
    **encodings("{f6}, {rounding}, {f7}", "fiebr:B3570000 fidbr:B35F0000"),
    **encodings("{f6}, {r7}", "ldgr:B3C10000 cegbr:B3A40000 cdgbr:B3A50000"),
    **encodings("{f6}, 0, {r7}, 0", "celgbr:B3A00000 cdlgbr:B3A10000"),
    **encodings("{r6}, {f7}", "lgdr:B3CD0000"),
    **encodings("{r6}, 5, {f7}", "cgebr:B3A85000 cgdbr:B3A95000"),
    **encodings("{f2}, {f3}, {f4}", _long("E7", "wfadb:E3 wfsdb:E2 wfmdb:E7 wfddb:E5"), bits=0x83000),
    # Vectors
    **encodings("{v2}", _long("E7", "vzero:44")),
    **encodings("{v2}, {v3}", _long("E7", "vlr:56")),
    **encodings("{v2}, {v3}, {v4}", _long("E7", "vn:68 vo:6A vx:6D vnc:69 vno:6B")),
    **encodings("{v2}, {v3}, {v4}, {v8}", _long("E7", "vsel:8D")),
    **encodings("{v2}, {v3}, {v4}, {count}", _long("E7", "vsldb:77")),
    **encodings("{r2}, {v3}, 1", "vlgvg:E70000013021", ".second"),
    **encodings("{v2}, {v3}", "vldeb:E700000020C4"),
    **encodings("{v2}, {v3}, 0, 0", _long("E7", "vledb:C5 vcdgb:C3 vcdlgb:C1"), bits=0x3000),
    **encodings("{v2}, {v3}, 0, 5", "vcgdb:E700005030C2"),
    **{name: encoding for bits in LANE_LETTERS for name, encoding in _integer_vectors(bits).items()},
    **_float_vectors("s", 2),
    **_float_vectors("d", 3),
    # Control
    **{name: encoding for code, mask in MASKS.items() for name, encoding in _conditional(code, mask).items()},
    **encodings("{to16}", "j:A7F40000"),
    **encodings("{to32}", "jg:C0F400000000"),
    **encodings("{r2}, {to16}", "brctg:A7070000"),
    **encodings("{r2}, {to32}", "larl:C00000000000 lgrl:C40800000000 brasl:C00500000000"),
    **encodings("{r3}", "br:07F0"),
    "nop": ("nopr %r7", 0x0707),
}
ENCODER = Encoder(FIELDS, ENCODINGS, "big", 6)
