"""The instructions, after the Power ISA, version 3.0. An encoding's name is its mnemonic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.codegen.fields import Encoder, EncodingTable, Field, encodings, field, from_here, signed, unsigned
from hussar.rewrite.arithmetic import is_run, lowest_one

CONDITION_BITS = {"lt": 0, "gt": 1, "eq": 2}  # of cr0
OPPOSITES = {"lt": "ge", "gt": "le", "eq": "ne", "ge": "lt", "le": "gt", "ne": "eq"}
LANE_LETTERS = {8: "b", 16: "h", 32: "w", 64: "d"}
_PLACES = {"t": (21, 0), "a": (16, 2), "b": (11, 1), "c": (6, 3)}  # and that of a VSX register's sixth bit


def _half(part: str, code: Callable[[int], int]) -> Field:
    """Make the field for half of a 32-bit distance. The upper half makes up for the sign of the lower."""
    return Field([(0, 16, 0)], lambda n: code(n) if -1 << 31 <= n < 0x7FFF8000 else None, lambda n: f"({n})@{part}")


def _word_mask(mask: int) -> int | None:
    return 32 - mask.bit_length() << 5 | 31 - lowest_one(mask) if is_run(mask) and mask < 1 << 32 else None


def _named(prefix: str, first: int = 0) -> Callable[[Any], str]:
    return lambda number: f"%{prefix}{number - first}"


FIELDS = {
    **{name: unsigned(place, 5, spell=_named("r")) for name, (place, _) in _PLACES.items()},
    **{f"f{name}": unsigned(place, 5, spell=_named("f")) for name, (place, _) in _PLACES.items()},
    **{f"v{name}": field(range(32, 64), (place, 5, 0), spell=_named("v", 32)) for name, (place, _) in _PLACES.items()},
    **{
        f"x{name}": field(range(64), (place, 5, 0), (sixth, 1, 5), spell=_named("vs"))
        for name, (place, sixth) in _PLACES.items()
    },
    "xq": field(range(64), (21, 5, 0), (3, 1, 5), spell=_named("vs")),
    "xab": field(range(64), (16, 5, 0), (2, 1, 5), (11, 5, 0), (1, 1, 5), spell=_named("vs")),
    "tb": field(range(32), (21, 5, 0), (11, 5, 0), spell=_named("r")),
    "base": field(range(1, 32), (16, 5, 0), spell=_named("r")),
    "base0": unsigned(16, 5, spell=lambda n: f"%r{n}" if n else "0"),
    "signed": signed(0, 16),
    "unsigned": unsigned(0, 16),
    "ds": signed(2, 14, 4),
    "dq": signed(4, 12, 16),
    "ha": _half("ha", lambda n: n + 0x8000 >> 16),
    "lo": _half("l", lambda n: n),
    "sh5": unsigned(11, 5),
    "sh6": field(range(64), (11, 5, 0), (1, 1, 5)),
    "edge": field(range(64), (6, 5, 0), (5, 1, 5)),  # of a mask, counted from the highest bit
    "mask": Field([(1, 10, 0)], _word_mask, lambda mask: f"{32 - mask.bit_length()}, {31 - lowest_one(mask)}"),
    "bit": field(range(3), (6, 5, 0)),
    "bytes": unsigned(6, 4),
    "words": unsigned(8, 2),
    "to14": signed(2, 14, 4, from_here),
    "to24": signed(2, 24, 4, from_here),
}


def _primary(opcode: int, extended: str, shift: int) -> str:
    """Combine a primary opcode with extended ones, given as words `mnemonic:decimal`, as in the manual."""
    pairs = (word.split(":") for word in extended.split())
    return " ".join(f"{name}:{opcode << 26 | int(number) << shift:X}" for name, number in pairs)


def _x(extended: str, opcode: int = 31) -> str:
    return _primary(opcode, extended, 1)


def _d(opcodes: str) -> str:
    return " ".join(f"{name}:{int(number) << 26:X}" for name, number in (word.split(":") for word in opcodes.split()))


def _by_lane(extended: str) -> str:
    """List vector instructions for lanes of 8 to 64 bits, whose letter replaces `?`."""
    pairs = [word.split(":") for word in extended.split()]
    rows = [f"{name.replace('?', c)}:{int(number) + 64 * n}" for name, number in pairs for n, c in enumerate("bhwd")]
    return _primary(4, " ".join(rows), 0)


def _by_precision(extended: str, shift: int) -> str:
    """List VSX instructions for singles and doubles. The numbers are the singles'."""
    pairs = [word.split(":") for word in extended.split()]
    rows = [f"{name}{c}p:{int(number) + (n << 8 - shift)}" for name, number in pairs for n, c in enumerate("sd")]
    return _primary(60, " ".join(rows), shift)


def _rotations(suffix: str, record: int) -> EncodingTable:
    return {
        **encodings(
            "{a}, {t}, {sh6}, {edge}", _primary(30, "rldicl:0 rldicr:1 rldic:2 rldimi:3", 2), "", record, suffix
        ),
        **encodings("{a}, {t}, {sh5}, {mask}", _d("rlwinm:21"), "", record, suffix),
        **encodings("{a}, {t}, {b}", _x("and:28 or:444 xor:316 andc:60 orc:412 nor:124 eqv:284"), "", record, suffix),
    }


def _floats(opcode: int, suffix: str) -> EncodingTable:
    return {
        **encodings("{ft}, {fa}, {fb}", _x("fadd:21 fsub:20 fdiv:18", opcode), suffix=suffix),
        **encodings("{ft}, {fa}, {fc}", _x("fmul:25", opcode), suffix=suffix),
        **encodings("{ft}, {fa}, {fc}, {fb}", _x("fmadd:29 fmsub:28", opcode), suffix=suffix),
        **encodings("{ft}, {fb}", _x("fsqrt:22 fcfid:846 fcfidu:974", opcode), suffix=suffix),
    }


ENCODINGS: EncodingTable = {
    # Memory
    **encodings("{t}, {signed}({base})", _d("lbz:34 lhz:40 lha:42 lwz:32 stb:38 sth:44 stw:36")),
    **encodings("{ft}, {signed}({base})", _d("lfs:48 lfd:50 stfs:52 stfd:54")),
    **encodings("{t}, {ds}({base})", "ld:E8000000 lwa:E8000002 std:F8000000 stdu:F8000001"),
    **encodings("{xq}, {dq}({base})", "lxv:F4000001 stxv:F4000005"),
    **encodings("{t}, {base0}, {b}", _x("lbzx:87 lhzx:279 lhax:343 lwzx:23 lwax:341 ldx:21")),
    **encodings("{t}, {base0}, {b}", _x("stbx:215 sthx:407 stwx:151 stdx:149")),
    **encodings("{ft}, {base0}, {b}", _x("lfsx:535 lfdx:599 stfsx:663 stfdx:727")),
    **encodings("{xt}, {base0}, {b}", _x("lxvd2x:844 lxvdsx:332 lxvx:268 stxvd2x:972 stxsdx:716 stxvx:396")),
    **encodings("{t}, 0, {b}", _x("lwarx:20 ldarx:84")),
    **encodings("{t}, 0, {b}", _x("stwcx.:150 stdcx.:214"), bits=1),
    **encodings("0, {b}", _x("dcbt:278")),
    # Integers
    **encodings("{t}, {base}, {signed}", _d("addi:14 addis:15")),
    **encodings("{t}, {base}, {ha}", _d("addis:15"), ".ha"),
    **encodings("{t}, {base}, {lo}", _d("addi:14"), ".lo"),
    **encodings("{t}, {a}, {signed}", _d("mulli:7 subfic:8")),
    **encodings("{t}, {signed}", _d("li:14 lis:15")),
    **encodings("{a}, {t}, {unsigned}", _d("ori:24 oris:25 xori:26 xoris:27 andi.:28")),
    **encodings("{t}, {a}, {b}", _x("add:266 mulld:233 mulhd:73 mulhdu:9 divd:489 divdu:457 divw:491 divwu:459")),
    **encodings("{t}, {a}, {b}", _x("modsd:777 modud:265 modsw:779 moduw:267")),
    **encodings("{t}, {b}, {a}", _x("sub:40")),
    **encodings("{t}, {a}, {b}, {c}", _primary(4, "maddld:51", 0)),
    **encodings("{t}, {a}", _x("neg:104")),
    **encodings("{a}, {tb}", _x("mr:444 not:124")),
    **encodings("{a}, {t}", _x("extsb:954 extsh:922 extsw:986")),
    **encodings("{a}, {t}", _x("popcntw:378 popcntd:506 cntlzw:26 cntlzd:58 cnttzw:538 cnttzd:570")),
    **encodings("{a}, {t}, {b}", _x("sld:27 srd:539 srad:794 slw:24 srw:536 sraw:792")),
    **encodings("{a}, {t}, {sh6}", _primary(31, "sradi:413 extswsli:445", 2)),
    **encodings("{a}, {t}, {sh5}", _x("srawi:824")),
    **_rotations("", 0),
    **_rotations(".", 1),
    **encodings("{a}, {b}", "cmpw:7C000000 cmpd:7C200000 cmplw:7C000040 cmpld:7C200040"),
    **encodings("{a}, {signed}", "cmpwi:2C000000 cmpdi:2C200000"),
    **encodings("{a}, {unsigned}", "cmplwi:28000000 cmpldi:28200000"),
    **encodings("{t}, {base0}, {b}, {bit}", _x("isel:15")),
    **encodings("2, 0, 2", "cror:4C401382"),
    # Floats
    **_floats(63, ""),
    **_floats(59, "s"),
    **encodings("{ft}, {fb}", _x("fmr:72 fneg:40 fabs:264 frsp:12 friz:424 frip:456 frim:488 fctidz:815", 63)),
    **encodings("{ft}, {fa}, {fb}", _x("fcpsgn:8", 63)),
    **encodings("0, {fa}, {fb}", _x("fcmpu:0", 63)),
    **encodings("{xt}, {a}", _x("mtvsrd:179")),
    **encodings("{a}, {xt}", _x("mfvsrd:51")),
    **encodings("{xt}, {xb}", _primary(60, "xsrdpic:107 xscvdpspn:267 xscvspdpn:331", 2)),
    # Vectors
    **encodings(
        "{xt}, {xa}, {xb}", _primary(60, "xxland:130 xxlandc:138 xxlor:146 xxlxor:154 xxlnor:162 xxmrglw:50", 3)
    ),
    **encodings("{xt}, {xa}, {xb}, {xc}", _primary(60, "xxsel:3", 4)),
    **encodings("{xt}, {xa}, {xb}, {words}", _primary(60, "xxsldwi:2", 3)),
    **encodings("{xt}, {xab}", "xxswapd:F0000250"),
    **encodings("{xt}, {xab}, 0", "xxspltd:F0000050"),
    **encodings("{xt}, {xa}, {xb}", _by_precision("xvadd:64 xvsub:72 xvmul:80 xvdiv:88 xvcpsgn:208", 3)),
    **encodings("{xt}, {xa}, {xb}", _by_precision("xvcmpeq:67 xvcmpgt:75 xvcmpge:83 xvmadda:65", 3)),
    **encodings("{xt}, {xb}", _by_precision("xvsqrt:139 xvabs:409 xvneg:441", 2)),
    **encodings("{xt}, {xb}", _primary(60, "xvrspic:171 xvrspim:185 xvrspip:169 xvrspiz:153", 2)),
    **encodings("{xt}, {xb}", _primary(60, "xvrdpic:235 xvrdpim:249 xvrdpip:233 xvrdpiz:217", 2)),
    **encodings("{xt}, {xb}", _primary(60, "xvcvsxwsp:184 xvcvuxwsp:168 xvcvsxddp:504 xvcvuxddp:488", 2)),
    **encodings("{xt}, {xb}", _primary(60, "xvcvspsxws:152 xvcvdpsxds:472 xvcvspdp:457 xvcvdpsp:393", 2)),
    **encodings("{vt}, {va}, {vb}", _by_lane("vaddu?m:0 vsubu?m:1024 vmaxu?:2 vmaxs?:258 vminu?:514 vmins?:770")),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vcmpequb:6 vcmpequh:70 vcmpequw:134 vcmpequd:199", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vcmpgtub:518 vcmpgtuh:582 vcmpgtuw:646 vcmpgtud:711", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vcmpgtsb:774 vcmpgtsh:838 vcmpgtsw:902 vcmpgtsd:967", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vslb:260 vslh:324 vslw:388 vsld:1476", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vsrb:516 vsrh:580 vsrw:644 vsrd:1732", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vsrab:772 vsrah:836 vsraw:900 vsrad:964", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vaddsbs:768 vaddshs:832 vaddsws:896 vmuluwm:137", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vmrglb:268 vmrglh:332 vmrglw:396", 0)),
    **encodings("{vt}, {va}, {vb}", _primary(4, "vpkuhum:14 vpkuwum:78 vpkudum:1102", 0)),
    **encodings("{vt}, {va}, {vb}, {vc}", _primary(4, "vmladduhm:34", 0)),
    **encodings("{vt}, {va}, {vb}, {bytes}", _primary(4, "vsldoi:44", 0)),
    **encodings("{vt}, {vb}", _primary(4, "vupklsb:654 vupklsh:718 vupklsw:1742", 0)),
    # The lowest lane of the first doubleword, where `mtvsrd` leaves an integer; a single comes in the highest.
    **encodings("{vt}, {vb}, 7", "vspltb:1007020C"),
    **encodings("{vt}, {vb}, 3", "vsplth:1003024C"),
    **encodings("{vt}, {vb}, 1", "vspltw:1001028C"),
    **encodings("{vt}, {vb}, 0", "vspltw:1000028C", ".single"),
    # Control
    **encodings("{to24}", "b:48000000 bl:48000001"),
    **encodings(
        "{to14}", "blt:41800000 bgt:41810000 beq:41820000 bge:40800000 ble:40810000 bne:40820000 bdnz:42000000"
    ),
    **encodings("{t}", "mflr:7C0802A6 mtlr:7C0803A6 mtctr:7C0903A6"),
    **encodings("20, 31, .+4", "bcl:429F0005"),  # the one call that the return predictor ignores
    **encodings("0, {b}", _x("dcbst:54 icbi:982")),
    **encodings("", "blr:4E800020 bctrl:4E800421 nop:60000000 sync:7C0004AC lwsync:7C2004AC isync:4C00012C"),
}
ENCODER = Encoder(FIELDS, ENCODINGS, "little", 4)
