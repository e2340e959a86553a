"""Intrinsics, against Python's own arithmetic. With --everywhere, the real Numba must pass the same tests."""

import ctypes
import importlib
import math
import operator
import pickle
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import hussar
import hussar.numba
from hussar.numba.llvm import reach

WORDS = [0, 1, 5, 64, 0x80, 0xFFFF_0000, 0x8000_0000, 0x0123_4567_89AB_CDEF, 2**63, 2**64 - 1]


def interface(numba, llvmlite):
    names = {"types": f"{numba}.types", "cgutils": f"{numba}.core.cgutils", "arrayobj": f"{numba}.np.arrayobj"}
    names |= {"numba": numba, "extending": f"{numba}.extending", "ir": f"{llvmlite}.ir", "ll": f"{llvmlite}.binding"}
    api = SimpleNamespace(**{name: importlib.import_module(path) for name, path in names.items()})

    def made(signature, body):
        """An intrinsic of one to three parameters, whose code is `body(builder, *args)`."""

        def codegen(context, builder, signature, args):
            api.context, api.signature = context, signature
            result = body(builder, *args)
            return context.get_dummy_value() if signature.return_type == api.types.void else result

        chosen = signature, codegen
        definitions = lambda _, x: chosen, lambda _, x, y: chosen, lambda _, x, y, z: chosen
        return api.extending.intrinsic(definitions[len(signature.args) - 1])

    def jitted(signature, body, **options):
        f = made(signature, body)
        calls = lambda x: f(x), lambda x, y: f(x, y), lambda x, y, z: f(x, y, z)
        return api.numba.njit(**options)(calls[len(signature.args) - 1])

    def declared(builder, name, result, *args):
        type = api.ir.FunctionType(result, [x.type for x in args])
        return builder.call(api.cgutils.get_or_insert_function(builder.module, type, name), args)

    def data(builder, n, array):
        return api.context.make_array(api.signature.args[n])(api.context, builder, array).data

    api.made, api.jitted, api.declared, api.data = made, jitted, declared, data
    return api


@pytest.fixture(params=["hussar", pytest.param("numba", marks=pytest.mark.everywhere)])
def api(request):
    if request.param == "numba":
        pytest.importorskip("numba")
        return interface("numba", "llvmlite")
    return interface("hussar.numba", "hussar.numba.llvmlite")


@pytest.fixture
def ours():
    return interface("hussar.numba", "hussar.numba.llvmlite")


def signed(x, bits):
    return x - (x >> bits - 1 << bits)


def integer_cases(api, bits):
    """Rows of a name, code for `b`, `x` and `y`, and what Python makes of the two as unsigned numbers."""
    no = api.ir.IntType(1)(0)

    def count(y):
        return y % bits

    def amount(b, y):
        return b.and_(y, y.type(bits - 1))

    def own(name, *args):
        return lambda b, x, y: api.declared(b, f"llvm.{name}.i{bits}", x.type, *[(x, y)[n] for n in args])

    for name in ("add", "sub", "mul", "and_", "or_", "xor"):
        yield name, lambda b, x, y, name=name: getattr(b, name)(x, y), getattr(operator, name)
    yield "shl", lambda b, x, y: b.shl(x, amount(b, y)), lambda x, y: x << count(y)
    yield "lshr", lambda b, x, y: b.lshr(x, amount(b, y)), lambda x, y: x >> count(y)
    yield "ashr", lambda b, x, y: b.ashr(x, amount(b, y)), lambda x, y: signed(x, bits) >> count(y)
    yield "ugt", lambda b, x, y: b.icmp_unsigned(">", x, y), operator.gt
    yield "sle", lambda b, x, y: b.icmp_signed("<=", x, y), lambda x, y: signed(x, bits) <= signed(y, bits)
    yield "select", lambda b, x, y: b.select(b.icmp_signed("!=", x, y), b.neg(x), b.not_(y)), lambda x, y: -x - (x == y)
    if bits == 128:
        return
    yield "udiv", lambda b, x, y: b.udiv(x, b.or_(y, y.type(1))), lambda x, y: x // (y | 1)
    yield "ctpop", lambda b, x, y: b.ctpop(x), lambda x, y: x.bit_count()
    yield "ctlz", lambda b, x, y: b.ctlz(x, no), lambda x, y: bits - x.bit_length()
    yield "cttz", lambda b, x, y: b.cttz(x, no), lambda x, y: (x & -x).bit_length() - 1 if x else bits
    yield "bswap", lambda b, x, y: b.bswap(x), lambda x, y: int.from_bytes(x.to_bytes(bits // 8, "big"), "little")
    yield "bitreverse", lambda b, x, y: b.bitreverse(x), lambda x, y: int(f"{x:0{bits}b}"[::-1], 2)
    yield "fshl", own("fshl", 0, 1, 1), lambda x, y: (x << bits | y) << count(y) >> bits
    yield "fshr", own("fshr", 0, 1, 1), lambda x, y: (x << bits | y) >> count(y)
    yield "usub.sat", own("usub.sat", 0, 1), lambda x, y: max(x - y, 0)
    half = 1 << bits - 1
    yield "sadd.sat", own("sadd.sat", 0, 1), lambda x, y: max(-half, min(signed(x, bits) + signed(y, bits), half - 1))
    for name in ("sadd", "ssub", "smul", "uadd", "usub", "umul"):

        def overflows(x, y, name=name):
            x, y, low = (signed(x, bits), signed(y, bits), -half) if name[0] == "s" else (x, y, 0)
            return not low <= getattr(operator, name[1:])(x, y) < low + 2 * half

        yield name, lambda b, x, y, name=name: b.extract_value(getattr(b, f"{name}_with_overflow")(x, y), 1), overflows


@pytest.mark.parametrize("bits", [16, 64, 128])
def test_integers(api, bits):
    cases, type, u64 = list(integer_cases(api, bits)), api.ir.IntType(bits), api.types.uint64
    word, wide = api.ir.IntType(64), api.ir.IntType(128)

    def body(b, *words):
        x, y = (
            b.trunc(b.mul(b.sext(each, wide), wide(3**50)), type) if bits == 128 else b.trunc(each, type)
            for each in words
        )
        results = [b.zext(code(b, x, y), wide) for _, code, _ in cases]
        return api.cgutils.pack_array(b, [b.trunc(b.xor(r, b.lshr(r, wide(64))), word) for r in results])

    f = api.jitted(api.types.UniTuple(u64, len(cases))(u64, u64), body)
    for words in [(x, y) for x in WORDS for y in WORDS]:
        x, y = ((signed(each, 64) * 3**50 if bits == 128 else each) % 2**bits for each in words)
        expected = {name: int(python(x, y)) % 2**bits for name, _, python in cases}
        found = dict(zip(expected, f(*map(np.uint64, words)), strict=True))
        assert found == {name: (r ^ r >> 64) % 2**64 for name, r in expected.items()}, words


def test_floats(api):
    f64, double, ir = api.types.float64, api.ir.DoubleType(), api.ir
    relations = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}

    def body(b, x, y):
        results = [b.fsub(x, y), b.fdiv(x, y), b.frem(x, y), b.fneg(x), b.fma(x, x, y)]
        results += [api.declared(b, f"llvm.{name}.f64", double, x, y) for name in ("minnum", "copysign")]
        results += [b.call(b.module.declare_intrinsic(f"llvm.{name}", [double]), [x]) for name in ("floor", "fabs")]
        results += [b.fpext(b.fptrunc(x, ir.FloatType()), double)]
        for compare in (b.fcmp_ordered, b.fcmp_unordered):
            results += [b.uitofp(compare(relation, x, y), double) for relation in (*relations, "uno")]
        return api.cgutils.pack_array(b, results)

    f = api.jitted(api.types.UniTuple(f64, 20)(f64, f64), body)
    numbers = np.array([0.1, -2.5, 3.0, np.inf, np.nan])
    for x, y in [(x, y) for x in numbers for y in numbers[1:]]:
        with np.errstate(all="ignore"):
            expected = [
                x - y,
                x / y,
                np.fmod(x, y),
                -x,
                x * x + y,
                np.fmin(x, y),
                np.copysign(x, y),
                np.floor(x),
                abs(x),
            ]
        unordered = math.isnan(x) or math.isnan(y)
        expected += [np.float32(x), *[not unordered and each(x, y) for each in relations.values()], unordered]
        expected += [*[unordered or each(x, y) for each in relations.values()], unordered]
        np.testing.assert_allclose(f(x, y), np.array(expected, float), rtol=1e-15)


def test_casts_and_bitcasts(api):
    types, ir = api.types, api.ir

    def body(b, x, bits):
        half = b.fpext(b.bitcast(bits, ir.HalfType()), ir.FloatType())
        back = b.bitcast(b.fptrunc(b.fadd(half, half), ir.HalfType()), ir.IntType(16))
        items = b.bitcast(x, ir.IntType(32)), b.fptosi(x, ir.IntType(32)), half, back
        items += (api.context.cast(b, x, types.float32, types.complex128), b.fcmp_ordered("<", x, x.type(0)))
        return api.context.make_tuple(b, api.signature.return_type, items)

    result = types.Tuple([types.uint32, types.int32, types.float32, types.uint16, types.complex128, types.boolean])
    f = api.jitted(result(types.float32, types.uint16), body)
    assert f(-2.5, 0x3E00) == (0xC020_0000, -2, 1.5, 0x4200, -2.5 + 0j, True)
    assert f(7, 1) == (0x40E0_0000, 7, 2.0**-24, 2, 7 + 0j, False)


def test_arrays_of_any_layout(api):
    types, cgutils = api.types, api.cgutils

    @api.extending.intrinsic
    def swap(typingctx, array, index, value):
        def codegen(context, b, signature, args):
            fields = context.make_array(array)(context, b, args[0])
            place = cgutils.get_item_pointer(context, b, array, fields, cgutils.unpack_tuple(b, args[1]), True, True)
            old = api.arrayobj.load_item(context, b, array, place)
            api.arrayobj.store_item(context, b, array, args[2], place)
            return context.make_tuple(b, signature.return_type, [old, fields.nitems, fields.itemsize])

        index = types.UniTuple(types.intp, array.ndim)
        return types.Tuple([array.dtype, types.intp, types.intp])(array, index, array.dtype), codegen

    @api.numba.njit
    def f(a, i, j):
        before = a + a  # which must not be put off until after the store
        return swap(a, (i, np.int8(j)), value=1), a[i, j], before[i, j]

    whole = np.arange(24).reshape(4, 6)
    for a in (whole.astype(np.float32), np.asfortranarray(whole + 1j), (whole < 0)[::2, ::-2]):
        old = a[1, -2]
        assert f(a, 1, -2) == ((old, a.size, a.itemsize), 1, old + old)
        with pytest.raises(IndexError):
            f(a, 4, 0)


def test_an_array_made_of_fields(api):
    def body(b, x):
        given, made = (api.context.make_helper(b, vector, each) for each in (x, None))
        length = b.sub(given.nitems, given.nitems.type(1))
        start = b.gep(given.data, [length.type(1)])
        api.arrayobj.populate_array(made, start, [length], given.strides, given.itemsize, given.meminfo)
        api.context.nrt.incref(b, vector, x)
        return made._getvalue()

    vector = api.types.int64[::1]
    rest = api.made(vector(vector), body)

    @api.numba.njit
    def f(n):
        tails = [rest(np.arange(n) * k) for k in range(1, 4)]
        return tails[0], tails[2].sum()

    tail, total = f(40)
    assert (tail.tolist(), total) == (list(range(1, 40)), 2340)


def test_branches_loops_and_phis(api):
    i64, cgutils = api.types.int64, api.cgutils

    def body(b, n):
        total, start = cgutils.alloca_once_value(b, n.type(0)), b.block
        loop, after = b.append_basic_block("loop"), b.append_basic_block("after")
        b.branch(loop)
        b.position_at_end(loop)
        x, y, k = b.phi(n.type), b.phi(n.type), b.phi(n.type)
        for phi, first, following in ((x, 0, y), (y, 1, b.add(x, y)), (k, 0, b.add(k, n.type(1)))):
            phi.add_incoming(n.type(first), start)
            phi.add_incoming(following, loop)
        b.cbranch(b.icmp_signed("<", k, n), loop, after)
        b.position_at_end(after)
        with cgutils.for_range(b, n) as counting:
            with b.if_then(b.icmp_signed("==", counting.index, n.type(7)), likely=False):
                counting.do_break()
            with b.if_else(b.trunc(counting.index, cgutils.bool_t)) as (odd, even):
                with odd:
                    b.store(b.add(b.load(total), counting.index), total)
                with even:
                    b.store(b.mul(b.load(total), n.type(2)), total)
        special, done = b.append_basic_block(), b.append_basic_block()
        b.switch(n, done).add_case(n.type(3), special)
        with b.goto_block(special):
            api.context.call_conv.return_user_exc(b, ValueError, ("not {three}",))
        b.position_at_end(done)
        return cgutils.pack_array(b, [x, b.load(total)])

    pair = api.made(api.types.UniTuple(i64, 2)(i64), body)
    f = api.numba.njit(lambda n: pair(n))
    assert [f(n) for n in (0, 1, 6, 10)] == [(0, 0), (1, 0), (8, 15), (55, 30)]
    with pytest.raises(ValueError, match=r"not \{three}"):
        f(3)

    @api.numba.njit
    def caught(n):
        try:
            return pair(n)[0]
        except Exception:
            return -1

    assert (caught(3), caught(4)) == (-1, 3)


def test_pointers_and_c(api):
    numba, types, ir, cgutils = api.numba, api.types, api.ir, api.cgutils
    double, i32, pointer = ir.DoubleType(), ir.IntType(32), types.CPointer(types.float64)
    to_pointer = api.made(pointer(types.float64), cgutils.alloca_once_value)
    from_address = api.made(types.voidptr(types.uint64), lambda b, x: b.inttoptr(x, cgutils.voidptr_t))
    triple = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(lambda x: 3 * x)
    address = ctypes.cast(triple, ctypes.c_void_p).value
    api.ll.add_symbol("test_triple", address)

    def body(b, p, function):
        pair = b.alloca(ir.LiteralStructType([ir.IntType(8), i32]))
        exponent = cgutils.gep(b, pair, i32(0), i32(1))
        fraction = api.declared(b, "frexp", double, b.load(p), exponent)
        callee = b.inttoptr(function, ir.FunctionType(double, [double]).as_pointer())
        b.store(b.call(callee, [api.declared(b, "test_triple", double, fraction)]), p)
        return b.extract_value(b.load(pair), 1)

    split = api.made(types.int32(pointer, types.uint64), body)

    @api.numba.njit
    def f(x, function, a):
        p = to_pointer(x)
        return split(p, function), p[0], numba.carray(from_address(a.ctypes.data), 3, np.float64).sum()

    assert f(12.0, address, np.arange(5.0)) == (4, 6.75, 3.0)


@pytest.mark.parametrize("lanes", [4, 64])
def test_vectors(api, lanes):
    types, ir = api.types, api.ir
    i8, i16, i32 = map(ir.IntType, (8, 16, 32))
    bytes_, pairs, words = ir.VectorType(i8, lanes), ir.VectorType(i16, lanes // 2), ir.VectorType(i32, lanes)

    def body(writes, b, x, y):
        p, q = (b.bitcast(api.data(b, *each), bytes_.as_pointer()) for each in enumerate((x, y)))
        u, v = b.load(p, align=1), b.load(q, align=1)
        if writes:
            b.store(b.shuffle_vector(u, v, ir.Constant(words, list(range(2 * lanes - 1, 0, -2)))), p, align=1)
            b.store(b.select(b.icmp_signed("<", u, v), u, b.insert_element(v, i8(9), i32(1))), q, align=1)
        high = b.and_(b.bitcast(b.lshr(b.bitcast(u, pairs), pairs([4] * len(pairs))), bytes_), bytes_([15] * lanes))
        dot = api.declared(b, f"llvm.vector.reduce.add.v{lanes}i32", i32, b.mul(b.zext(high, words), b.sext(v, words)))
        return b.add(dot, b.sext(b.extract_element(v, b.and_(dot, i32(3))), i32))

    for writes in (False, True):
        f = api.jitted(types.int32(types.uint8[::1], types.int8[::1]), lambda *args, w=writes: body(w, *args))
        u, v = np.random.default_rng(0).integers(0, 256, (2, lanes), np.uint8)
        x, y, v = u.copy(), v.astype(np.int8), v.view(np.int8)
        dot = int((u >> 4).astype(int) @ v)
        assert f(x, y) == dot + int(v[dot & 3])
        if writes:
            assert x.tolist() == np.concatenate([u, v.view(np.uint8)])[::-2].tolist()
            assert y.tolist() == np.where(u.view(np.int8) < v, u.view(np.int8), [v[0], 9, *v[2:]]).tolist()


@pytest.mark.parametrize("dtype", ["i1", "i8", pytest.param("i2", marks=pytest.mark.everywhere)])
def test_each_atomic_update(api, dtype):
    element = api.numba.from_dtype(np.dtype(dtype))
    updates = {"xchg": lambda a, b: b, "sub": operator.sub, "nand": lambda a, b: ~(a & b), "or": operator.or_}
    updates |= {"max": max, "umin": lambda a, b: min(a, b, key=lambda x: x % 2**64)}

    def body(b, array, x):
        places = [b.gep(api.data(b, 0, array), [api.cgutils.intp_t(n)]) for n in range(9)]
        olds = [b.atomic_rmw(name, place, x, "seq_cst") for name, place in zip(updates, places, strict=False)]
        for place in places[6:8]:
            olds.append(b.zext(b.extract_value(b.cmpxchg(place, x.type(7), x, "acq_rel", "acquire"), 1), x.type))
        olds.append(b.load_atomic(places[8], "acquire", x.type.width // 8))
        b.store_atomic(x, places[8], "seq_cst", x.type.width // 8)
        b.fence("seq_cst")
        return api.cgutils.pack_array(b, olds)

    a = np.arange(1, 11, dtype=dtype)
    assert api.jitted(api.types.UniTuple(element, 9)(element[::1], element), body)(a, -5) == (1, 2, 3, 4, 5, 6, 1, 0, 9)
    assert a.tolist() == [*[update(n, -5) for n, update in enumerate(updates.values(), 1)], -5, 8, -5, 10]


@pytest.mark.parametrize(("dtype", "op"), [("i8", "add"), ("f8", "fadd"), ("u2", "add")])
def test_atomics_lose_no_update(api, dtype, op):
    element = api.numba.from_dtype(np.dtype(dtype))

    def body(b, array, index):
        place = b.gep(api.data(b, 0, array), [index])
        return b.atomic_rmw(op, place, api.context.get_constant(element, 1), "monotonic")

    numba, increment = api.numba, api.made(element(element[::1], api.types.intp), body)

    @api.numba.njit(nogil=True, parallel=True)
    def count(a, n):
        for i in numba.prange(n):
            increment(a, i % 2)

    counts = np.zeros(2, dtype)
    count(counts, 0)
    threads = [
        threading.Thread(target=count, args=(counts, 400_000)) for _ in range(3 if api.numba is hussar.numba else 1)
    ]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    assert counts.tolist() == [np.int64(200_000 * len(threads)).astype(dtype)] * 2


def test_literals_starred_arguments_and_what_is_passed_on(api):
    types = api.types

    @api.extending.intrinsic
    def pick(typingctx, place, *items):
        if isinstance(place, types.IntegerLiteral):

            def codegen(context, b, signature, args):
                context.nrt.incref(b, signature.return_type, item := b.extract_value(args[1], place.literal_value))
                return item

            return items[place.literal_value](place, types.StarArgTuple.from_types(items)), codegen
        return None

    @api.numba.njit
    def f(x):
        items = [x]
        pick(1, x, items).append(2.5)
        return items, pick(0, (x, True), None)

    assert f(1.5) == ([1.5, 2.5], (1.5, True))
    with pytest.raises(NotImplementedError):
        pick(0, 1)


def test_numbas_own(api):
    modules = "cpython.unsafe.numbers", "cpython.unsafe.tuple", "np.unsafe.ndarray"
    numbers, tuples, arrays = (importlib.import_module(f"{api.numba.__name__}.{name}") for name in modules)

    @api.numba.njit
    def f(a, i):
        counts = numbers.leading_zeros(a[0]), numbers.trailing_zeros(a[1]), numbers.viewer(a[0], np.float32)
        return counts, tuples.tuple_setitem(arrays.to_fixed_tuple(a, 3), i, np.int32(7))

    assert f(np.array([1, 8, 3, 4], np.int32), 1) == ((31, 3, 2.0**-149), (1, 7, 3))


def test_a_prefetch_stays_and_may_miss_the_array(ours):
    def body(b, array, index):
        i32, place = ours.ir.IntType(32), b.gep(ours.data(b, 0, array), [index])
        ours.declared(b, "llvm.prefetch.p0", ours.ir.VoidType(), place, i32(0), i32(3), i32(1))

    prefetch = ours.made(ours.types.void(ours.types.float64[::1], ours.types.intp), body)

    @ours.numba.njit(fastmath=True)
    def total(a):
        result = 0.0
        for i in range(len(a)):
            prefetch(a, i + 2**40)
            result += a[i]
        return result

    assert total(np.arange(100.0)) == 4950
    assert "prefetch" in total.inspect_ir()


def outside_its_branch(api, b, x):
    with b.if_then(b.icmp_signed("<", x, x.type(0))):
        y = b.add(x, x)
    return y


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda api, b, x: b.asm(), r"test_intrinsics.py:\d+, IRBuilder.asm is not supported"),
        (lambda api, b, x: api.context.compile_internal(), "context.compile_internal is not supported"),
        (lambda api, b, x: api.cgutils.printf(b, ""), "numba.core.cgutils.printf is not supported"),
        (lambda api, b, x: api.declared(b, "llvm.x86.bmi.pdep.64", x.type, x, x), r"llvm.x86.bmi.pdep.64\(i64, i64\)"),
        (lambda api, b, x: b.trunc(x, api.ir.IntType(24)), "the type i24"),
        (lambda api, b, x: api.declared(b, "no_such_function", x.type), "no C function 'no_such_function'"),
        (lambda api, b, x: b.add(x, api.ir.IntType(32)(1)), "an operand is i32, and should be i64"),
        (lambda api, b, x: b.sitofp(x, api.ir.DoubleType()), "an operand is double, and should be i64"),
        (lambda api, b, x: b.bitcast(x, api.ir.FloatType()), "bitcast cannot turn i64 into float"),
        (lambda api, b, x: None, "None is not an LLVM value"),
        (lambda api, b, x: 1 / 0, "raised ZeroDivisionError"),
        (outside_its_branch, "not defined on every path"),
    ],
)
def test_what_is_refused(ours, body, message):
    f = ours.jitted(ours.types.int64(ours.types.int64), lambda b, x: body(ours, b, x))
    with pytest.raises(hussar.CompileError, match=rf"(?s){message}.*lambda x: f\(x\)"):
        f(1)


def test_the_real_llvmlite_is_named(ours):
    real = pytest.importorskip("llvmlite.ir")
    with pytest.raises(hussar.CompileError, match=r"(?s)real llvmlite.*install\(\)"):
        ours.jitted(ours.types.float64(ours.types.int64), lambda b, x: b.bitcast(x, real.DoubleType()))(1)


STEP = 1


def stepped(b, x):
    return b.add(x, x.type(STEP))


@hussar.numba.extending.intrinsic
def step(typingctx, x):
    return x(x), lambda context, b, signature, args: stepped(b, *args)


def test_the_cache_knows_what_a_code_generator_reads(monkeypatch):
    first = step.made_of()
    assert (
        first and step.made_of() == first and pickle.loads(pickle.dumps(hussar.numba.njit(lambda x: step(x))))(1) == 2
    )
    monkeypatch.setitem(globals(), "STEP", 2)
    assert step.made_of() not in (first, None)
    monkeypatch.setitem(globals(), "STEP", object())
    assert step.made_of() is reach.description(stepped) is None
