"""The encoding table. Each instruction has rows of (operands, spec, sizes), tried in order.

An operand is `role:class`. Roles are the manual's: R is ModRM.reg, M is ModRM.rm, V is VEX.vvvv, O is added
to the opcode, I is an immediate, S is a register in an immediate's upper half, and C is CL. Classes are `r`
(general), `x` (XMM, YMM or ZMM), `k` (opmask), `m` (memory) or a union such as `rm`, as wide as the size unless
a number of bytes or a `/divisor` follows. `i1` and `i4` are sign-extended immediates, `u1` is unsigned, and
`i` is as wide as the size.

A spec is bytes, with `/n` for a fixed ModRM.reg. Unless it starts with `VEX` or says `W0`, size 2 adds
the prefix 66 and size 8 REX.W. Under `VEX`, size 32 sets L, and W is set by `W1`, or by `W` at size 8.
`EVEX0` and `EVEX1` are EVEX with that W. A row that starts with `VEX` and has one of them too is written
with EVEX where VEX cannot do: at size 64, with a register above 15, or under an opmask.
After a dot, a name has what tells apart two instructions that assemblers spell alike.
"""

from __future__ import annotations

Row = tuple[str, str, tuple[int, ...]]
ENCODINGS: dict[str, list[Row]] = {}

# What assemblers call an instruction when it has EVEX.
EVEX_NAMES = {
    **{name: f"{name}q" for name in ("vpand", "vpandn", "vpor", "vpxor")},
    **{f"vround{kind}": f"vrndscale{kind}" for kind in ("ss", "sd", "ps", "pd")},
    "vextracti128": "vextracti32x4",
    "vinserti128": "vinserti32x4",
}
CONDITIONS = ("o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g")
_WIDE, _LONG, _PACKED, _XMM = (2, 4, 8), (4, 8), (16, 32, 64), (16,)
_THREE, _TWO = "R:x V:x M:xm", "R:x M:xm"


def _encoding(name: str, operands: str, spec: str, sizes: tuple[int, ...]) -> None:
    ENCODINGS.setdefault(name, []).append((operands, spec, sizes))


def _sized(name: str, operands: str, opcode: int, digit: str = "") -> None:
    """Add an instruction whose opcode for bytes is one less than that for other sizes."""
    _encoding(name, operands, f"{opcode - 1:02X} {digit}", (1,))
    _encoding(name, operands, f"{opcode:02X} {digit}", _WIDE)


def _with_immediate(name: str, opcode: int, digit: str) -> None:
    _encoding(name, "M:rm I:i", f"{opcode - 1:02X} {digit}", (1,))
    _encoding(name, "M:rm I:i", f"{opcode:02X} {digit}", (2, 4))
    _encoding(name, "M:rm I:i4", f"{opcode:02X} {digit}", (8,))


def _pairs(text: str) -> list[tuple[str, str]]:
    words = text.split()
    return list(zip(words[::2], words[1::2], strict=True))


def _integer_encodings() -> None:
    for name, digit in (("add", 0), ("or", 1), ("and", 4), ("sub", 5), ("xor", 6), ("cmp", 7)):
        _sized(name, "M:rm R:r", 8 * digit + 1)
        _sized(name, "R:r M:m", 8 * digit + 3)
        _encoding(name, "M:rm I:i1", f"83 /{digit}", _WIDE)
        _with_immediate(name, 0x81, f"/{digit}")
    _sized("test", "M:rm R:r", 0x85)
    _with_immediate("test", 0xF7, "/0")
    _sized("mov", "M:rm R:r", 0x89)
    _sized("mov", "R:r M:m", 0x8B)
    _encoding("mov", "O:r I:i", "B0", (1,))
    _encoding("mov", "O:r I:i", "B8", (2, 4))
    _with_immediate("mov", 0xC7, "/0")
    _encoding("movabs", "O:r I:i", "B8", (8,))
    for name, opcode in _pairs("movzx.1 B6 movzx.2 B7 movsx.1 BE movsx.2 BF"):
        _encoding(name, f"R:r M:rm{name[-1]}", f"0F {opcode}", _LONG)
    _encoding("movsxd", "R:r M:rm4", "63", (8,))
    _encoding("lea", "R:r M:m0", "8D", _LONG)
    _encoding("imul", "R:r M:rm", "0F AF", _LONG)
    _encoding("imul", "R:r M:rm I:i1", "6B", _LONG)
    _encoding("imul", "R:r M:rm I:i4", "69", _LONG)
    for digit, name in enumerate(("not", "neg", "mul", "imul", "div", "idiv"), 2):
        _encoding(name, "M:rm", f"F7 /{digit}", _LONG)
    for name, digit, prefix in (("shl", 4, "66"), ("shr", 5, "F2"), ("sar", 7, "F3")):
        _encoding(name, "M:rm I:u1", f"C1 /{digit}", _LONG)
        _encoding(name, "M:rm C:r1", f"D3 /{digit}", _LONG)
        _encoding(f"{name}x", "R:r M:rm V:r", f"VEX W {prefix} 0F 38 F7", _LONG)
    for number, condition in enumerate(CONDITIONS):
        _encoding(f"cmov{condition}", "R:r M:rm", f"0F {0x40 + number:02X}", _LONG)
        _encoding(f"set{condition}", "M:rm", f"0F {0x90 + number:02X} /0", (1,))
    for name, opcode in _pairs("popcnt B8 tzcnt BC lzcnt BD"):
        _encoding(name, "R:r M:rm", f"F3 0F {opcode}", _LONG)
    _encoding("xadd", "M:m R:r", "0F C1", _LONG)
    _encoding("cmpxchg", "M:m R:r", "0F B1", _LONG)
    _encoding("prefetcht0", "M:m1", "0F 18 /1", (4,))
    _encoding("lock", "", "F0", (4,))  # the prefix of the next instruction
    _encoding("mfence", "", "0F AE F0", (4,))
    _encoding("push", "O:r", "W0 50", (8,))
    _encoding("pop", "O:r", "W0 58", (8,))
    _encoding("call", "M:rm", "W0 FF /2", (8,))
    _encoding("cqo", "", "99", (8,))
    for name, spec in (("cdq", "99"), ("ret", "C3"), ("cpuid", "0F A2"), ("xgetbv", "0F 01 D0")):
        _encoding(name, "", spec, (4,))


def _scalar_float_encodings() -> None:
    """Add the scalar float instructions, each in SSE2 and VEX. The size is that of a general register, if any."""

    def both(name: str, operands: str, spec: str, merges: bool = False, sizes: tuple[int, ...] = _XMM) -> None:
        _encoding(name, operands, spec, sizes)
        twin = "" if name.startswith("cmp") else evex if sizes == _XMM else "EVEX0"
        operands = operands.replace(" ", " V:x16 ", 1) if merges else operands
        _encoding(f"v{name}", operands, f"VEX {twin} W {spec}", sizes)

    for letter, width, prefix, packed in (("s", 4, "F3", ""), ("d", 8, "F2", "66")):
        evex = f"EVEX{width // 8}"
        for name, opcode in _pairs("add 58 mul 59 sub 5C min 5D div 5E max 5F sqrt 51"):
            both(f"{name}s{letter}", f"R:x M:xm{width}", f"{prefix} 0F {opcode}", merges=True)
        both(f"cvts{letter}2s{'d' if width == 4 else 's'}", f"R:x M:xm{width}", f"{prefix} 0F 5A", merges=True)
        both(f"cmps{letter}", f"R:x M:xm{width} I:u1", f"{prefix} 0F C2", merges=True)
        both(f"cvtsi2s{letter}", "R:x16 M:rm", f"{prefix} 0F 2A", merges=True, sizes=_LONG)
        both(f"cvtts{letter}2si", f"R:r M:xm{width}", f"{prefix} 0F 2C", sizes=_LONG)
        both(f"movs{letter}", f"R:x M:m{width}", f"{prefix} 0F 10")
        both(f"movs{letter}", f"M:m{width} R:x", f"{prefix} 0F 11")
        both(f"ucomis{letter}", f"R:x M:xm{width}", f"{packed} 0F 2E")
        both("movd" if width == 4 else "movq", "R:x16 M:r", "66 0F 6E", sizes=(width,))
        both("movd" if width == 4 else "movq", "M:r R:x16", "66 0F 7E", sizes=(width,))
        _encoding(f"vrounds{letter}", f"R:x V:x M:xm{width} I:u1", f"VEX {evex} 66 0F 3A {10 + width // 8:02X}", _XMM)
        for name, kind in (("fmadd", 0x08), ("fmsub", 0x0A), ("fnmadd", 0x0C)):
            for order, base in (("213", 0xA0), ("231", 0xB0)):
                start = f"VEX {evex} W{width // 8} 66 0F 38"
                _encoding(f"v{name}{order}s{letter}", f"{_THREE}{width}", f"{start} {base + kind + 1:02X}", _XMM)
                _encoding(f"v{name}{order}p{letter}", _THREE, f"{start} {base + kind:02X}", _PACKED)
        for name, opcode in _pairs("add 58 mul 59 sub 5C min 5D div 5E max 5F"):
            _encoding(f"v{name}p{letter}", _THREE, f"VEX {evex} {packed} 0F {opcode}", _PACKED)
        _encoding(f"vsqrtp{letter}", _TWO, f"VEX {evex} {packed} 0F 51", _PACKED)
        _encoding(f"vcmpp{letter}", f"{_THREE} I:u1", f"VEX {packed} 0F C2", _PACKED)
        _encoding(f"vroundp{letter}", f"{_TWO} I:u1", f"VEX {evex} 66 0F 3A 0{8 + width // 8}", _PACKED)
        _encoding(f"vcmpp{letter}", "R:k V:x M:xm I:u1", f"{evex} {packed} 0F C2", _PACKED)
        _encoding(f"vcmps{letter}", f"R:k V:x M:xm{width} I:u1", f"{evex} {prefix} 0F C2", _XMM)
        _encoding(f"vcvtusi2s{letter}", "R:x16 V:x16 M:rm", f"EVEX0 W {prefix} 0F 7B", _LONG)
        _encoding(f"vblendvp{letter}", f"{_THREE} S:x", f"VEX 66 0F 3A 4{'A' if width == 4 else 'B'}", _PACKED)
    for name, opcode in _pairs("andps 54 orps 56 xorps 57"):
        _encoding(name, _TWO, f"0F {opcode}", _XMM)
        _encoding(f"v{name}", _THREE, f"VEX EVEX0 0F {opcode}", _PACKED)
    _encoding("movaps", "R:x M:xm", "0F 28", _XMM)
    _encoding("movaps", "M:m R:x", "0F 29", _XMM)
    _encoding("vmovaps", "M:m R:x", "VEX EVEX0 0F 29", _PACKED)
    _encoding("vmovaps", "R:x M:xm", "VEX EVEX0 0F 28", _PACKED)


def _vector_encodings() -> None:
    in_0f = """
        paddb FC paddw FD paddd FE paddq D4 psubb F8 psubw F9 psubd FA psubq FB pmullw D5 pmuludq F4
        pmulhw E5 pmulhuw E4 pand DB pandn DF por EB pxor EF pcmpeqb 74 pcmpeqw 75 pcmpeqd 76 pcmpgtb 64
        pcmpgtw 65 pcmpgtd 66 pminub DA pmaxub DE pminsw EA pmaxsw EE"""
    in_0f38 = """
        pshufb 00 pcmpeqq 29 pcmpgtq 37 pminsb 38 pminsd 39 pminuw 3A pminud 3B pmaxsb 3C pmaxsd 3D
        pmaxuw 3E pmaxud 3F pmulld 40 psrlvd 45 psravd 46 psllvd 47"""
    for escape, names in (("0F", in_0f), ("0F 38", in_0f38)):
        for name, opcode in _pairs(names):
            twin = "" if name.startswith("pcmp") else f"EVEX{int(name[-1] == 'q' or f'v{name}' in EVEX_NAMES)}"
            _encoding(f"v{name}", _THREE, f"VEX {twin} 66 {escape} {opcode}", _PACKED)
    for name, opcode in _pairs("vpunpcklbw 60 vpunpcklwd 61 vpunpckldq 62 vpunpcklqdq 6C"):
        _encoding(name, _THREE, f"VEX EVEX{int(name == 'vpunpcklqdq')} 66 0F {opcode}", _XMM)
    for name, opcode in _pairs("vpsrlvq 45 vpsllvq 47"):
        _encoding(name, _THREE, f"VEX EVEX1 W1 66 0F 38 {opcode}", _PACKED)
    for name, code in _pairs("rlw 712 raw 714 llw 716 rld 722 rad 724 lld 726 rlq 732 rldq 733 llq 736"):
        _encoding(f"vps{name}", "V:x M:x I:u1", f"VEX EVEX{int(name[2] == 'q')} 66 0F {code[:2]} /{code[2]}", _PACKED)
    for name, opcode in _pairs("vpabsb 1C vpabsw 1D vpabsd 1E"):
        _encoding(name, _TWO, f"VEX EVEX0 66 0F 38 {opcode}", _PACKED)
    for number, (letters, divisor) in enumerate(_pairs("bw 2 bd 4 bq 8 wd 2 wq 4 dq 2")):
        _encoding(f"vpmovsx{letters}", f"{_TWO}/{divisor}", f"VEX EVEX0 66 0F 38 2{number}", _PACKED)
        _encoding(f"vpmovzx{letters}", f"{_TWO}/{divisor}", f"VEX EVEX0 66 0F 38 3{number}", _PACKED)
        _encoding(f"vpmov{letters[::-1]}", f"M:xm/{divisor} R:x", f"EVEX0 F3 0F 38 3{number}", _PACKED)
    for letter, width, opcode in (("b", 1, "78"), ("w", 2, "79"), ("d", 4, "58"), ("q", 8, "59")):
        _encoding(f"vpbroadcast{letter}", f"{_TWO}{width}", f"VEX EVEX{width // 8} 66 0F 38 {opcode}", _PACKED)
    _encoding("vpblendvb", f"{_THREE} S:x", "VEX 66 0F 3A 4C", _PACKED)
    _encoding("vpmaskmovd", "M:m V:x R:x", "VEX 66 0F 38 8E", _PACKED)
    _encoding("vpmaskmovq", "M:m V:x R:x", "VEX W1 66 0F 38 8E", _PACKED)
    _encoding("vmovups", "R:x M:m", "VEX EVEX0 0F 10", _PACKED)
    _encoding("vmovups", "M:m R:x", "VEX EVEX0 0F 11", _PACKED)
    _encoding("vextracti128", "M:x16 R:x I:u1", "VEX EVEX0 66 0F 3A 39", (32,))
    _encoding("vinserti128", "R:x V:x M:x16 I:u1", "VEX EVEX0 66 0F 3A 38", (32,))
    _encoding("vpermd", _THREE, "VEX 66 0F 38 36", (32,))
    _encoding("vpermq", f"{_TWO} I:u1", "VEX W1 66 0F 3A 00", (32,))
    _encoding("vperm2i128", f"{_THREE} I:u1", "VEX 66 0F 3A 46", (32,))
    _encoding("vshufps", f"{_THREE} I:u1", "VEX 0F C6", (32,))
    _encoding("vpblendd", f"{_THREE} I:u1", "VEX 66 0F 3A 02", (32,))
    _encoding("vpmovmskb", "R:r4 M:x", "VEX 66 0F D7", _PACKED)
    _encoding("vcvtdq2ps", _TWO, "VEX EVEX0 0F 5B", _PACKED)
    _encoding("vcvttps2dq", _TWO, "VEX EVEX0 F3 0F 5B", _PACKED)
    _encoding("vcvtdq2pd", f"{_TWO}/2", "VEX EVEX0 F3 0F E6", _PACKED)
    _encoding("vcvtps2pd", f"{_TWO}/2", "VEX EVEX0 0F 5A", _PACKED)
    _encoding("vcvttpd2dq", "R:x/2 M:x", "VEX EVEX1 66 0F E6", _PACKED)
    _encoding("vcvtpd2ps", "R:x/2 M:x", "VEX EVEX1 66 0F 5A", _PACKED)
    _encoding("vzeroupper", "", "VEX 0F 77", _XMM)


def _avx512_encodings() -> None:
    wide = "mullq 40 minsq 39 minuq 3B maxsq 3D maxuq 3F sravq 46 srlvw 10 sravw 11 sllvw 12"
    for name, opcode in _pairs(wide):
        _encoding(f"vp{name}", _THREE, f"EVEX1 66 0F 38 {opcode}", _PACKED)
    _encoding("vpabsq", _TWO, "EVEX1 66 0F 38 1F", _PACKED)
    for name, w, digit in (("vpsraq", 1, 4), ("vprold", 0, 1), ("vprolq", 1, 1)):
        _encoding(name, "V:x M:x I:u1", f"EVEX{w} 66 0F 72 /{digit}", _PACKED)
    _encoding("vextracti64x4", "M:x32 R:x I:u1", "EVEX1 66 0F 3A 3B", (64,))
    _encoding("vinserti64x4", "R:x V:x M:x32 I:u1", "EVEX1 66 0F 3A 3A", (64,))
    for name, operands, spec in (
        ("vpermi2w", _THREE, "EVEX1 66 0F 38 75"),
        ("vpermi2d", _THREE, "EVEX0 66 0F 38 76"),
        ("vpermi2q", _THREE, "EVEX1 66 0F 38 76"),
        ("vpermt2w", _THREE, "EVEX1 66 0F 38 7D"),
        ("vpermt2d", _THREE, "EVEX0 66 0F 38 7E"),
        ("vpermt2q", _THREE, "EVEX1 66 0F 38 7E"),
        ("vpternlogq", f"{_THREE} I:u1", "EVEX1 66 0F 3A 25"),
        ("vpcompressd", "M:x R:x", "EVEX0 66 0F 38 8B"),
        ("vpcompressq", "M:x R:x", "EVEX1 66 0F 38 8B"),
        ("vcvtqq2pd", _TWO, "EVEX1 F3 0F E6"),
        ("vcvtuqq2pd", _TWO, "EVEX1 F3 0F 7A"),
        ("vcvtqq2ps", "R:x/2 M:x", "EVEX1 0F 5B"),
        ("vcvtuqq2ps", "R:x/2 M:x", "EVEX1 F2 0F 7A"),
        ("vcvtudq2ps", _TWO, "EVEX0 F2 0F 7A"),
        ("vcvtudq2pd", f"{_TWO}/2", "EVEX0 F3 0F 7A"),
        ("vcvttpd2qq", _TWO, "EVEX1 66 0F 7A"),
        ("vcvttps2qq", f"{_TWO}/2", "EVEX0 66 0F 7A"),
    ):
        _encoding(name, operands, spec, _PACKED)
    for number, letter in enumerate("bwdq"):
        evex, narrow = f"EVEX{number & 1}", number < 2
        _encoding(f"vpcmp{letter}", "R:k V:x M:xm I:u1", f"{evex} 66 0F 3A {'3F' if narrow else '1F'}", _PACKED)
        _encoding(f"vpcmpu{letter}", "R:k V:x M:xm I:u1", f"{evex} 66 0F 3A {'3E' if narrow else '1E'}", _PACKED)
        _encoding(f"vpblendm{letter}", _THREE, f"{evex} 66 0F 38 {'66' if narrow else '64'}", _PACKED)
        _encoding(f"vpmovm2{letter}", "R:x M:k", f"{evex} F3 0F 38 {'28' if narrow else '38'}", _PACKED)
        _encoding(f"vpmov{letter}2m", "R:k M:x", f"{evex} F3 0F 38 {'29' if narrow else '39'}", _PACKED)
        _encoding(f"vmovdqu{8 << number}", "M:m R:x", f"{evex} {'F2' if narrow else 'F3'} 0F 7F", _PACKED)
        _encoding(f"vmovdqu{8 << number}", "R:x M:m", f"{evex} {'F2' if narrow else 'F3'} 0F 6F", _PACKED)
        _encoding(f"kortest{letter}", "R:k M:k", f"VEX W{number >> 1} {'' if number & 1 else '66'} 0F 98", _XMM)
    for name, opcode in _pairs("kandq 41 korq 45"):
        _encoding(name, "R:k V:k M:k", f"VEX W1 0F {opcode}", (32,))
    _encoding("knotq", "R:k M:k", "VEX W1 0F 44", _XMM)
    for name, opcode in _pairs("kshiftlw 32 kshiftrw 30"):
        _encoding(name, "R:k M:k I:u1", f"VEX W1 66 0F 3A {opcode}", _XMM)
    _encoding("kmovd", "R:r4 M:k", "VEX F2 0F 93", _XMM)
    _encoding("kmovq", "R:r8 M:k", "VEX W1 F2 0F 93", _XMM)


_integer_encodings()
_scalar_float_encodings()
_vector_encodings()
_avx512_encodings()
