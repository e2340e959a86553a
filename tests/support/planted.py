"""Small faults to plant in the compiler, each with the tests that must catch it."""

from typing import NamedTuple


class Planted(NamedTuple):
    name: str
    file: str  # in src/hussar
    right: str  # stands there once
    wrong: str
    tests: tuple[str, ...]  # in tests


_RULES = ("opt/test_rules.py",)
_INTERVALS = ("opt/test_intervals.py",)
_OPS = ("opt/test_constants.py", "targets/test_ops.py")
_ENCODING = ("targets/test_amd64_encoding.py",)
_PROGRAMS = ("regressions/test_regressions.py", "targets/test_random_ir.py")
_OPTIMISER = ("opt/test_hazards.py", *_PROGRAMS, "opt/test_random_programs.py", "opt/test_kernels.py")
_LOOPS = ("opt/test_loop_kinds.py",)
_BOXES = ("opt/test_boxes.py",)
_NESTS = ("opt/test_nests.py",)
_MOVES = ("codegen/test_registers.py",)
_ENTRY = ("runtime/test_calls.py",)
_ARRAYS = ("tensor/test_array_hazards.py",)
_GENERIC, _LOWER, _ENCODE = "opt/generic.rules", "targets/amd64/lower.rules", "targets/amd64/encode.py"

# fmt: off
FAULTS = [
    Planted("rule-shift-sum", _GENERIC,
            "0 <= b and a + b < bits(x) =>", "0 <= b and a + b <= bits(x) =>", _RULES),
    Planted("rule-negated-minimum", _GENERIC,
            "(checked_sub x $c) if c != -(1 << 63) =>", "(checked_sub x $c) =>", _RULES),
    Planted("rule-zero-sign", _GENERIC,
            "(fadd x -0.0) => x", "(fadd x 0.0) => x", _RULES),
    Planted("rule-narrow-comparison", _GENERIC,
            "(zext x:int) $c) if 0 <= c < 1 << bits(x)", "(zext x:int) $c) if 0 <= c <= 1 << bits(x)", _RULES),
    Planted("lower-wide-immediate", _LOWER,
            "(add:int x $c) if fits(c, 32) => (ADD x [c])", "(add:int x $c) if fits(c, 33) => (ADD x [c])", _OPS),
    Planted("lower-minimum-order", _LOWER,
            '(FLOAT "min" x y)', '(FLOAT "min" y x)', _PROGRAMS),
    Planted("lower-wide-load", _LOWER,
            "(load:i32|i64|float a) if foldable(v)", "(load:int|float a) if foldable(v)", _OPTIMISER),
    Planted("lower-vector-shift-count", _LOWER,
            '(PACKED "vpsrav" x (and n 31))', '(PACKED "vpsrav" x n)', _OPS),
    Planted("range-remainder", "opt/analysis/intervals.py",
            "max(y[1] - 1, 0)", "max(y[1] - 2, 0)", _INTERVALS),
    Planted("range-product-corner", "opt/analysis/intervals.py",
            "x[1] * y[0], x[1] * y[1])", "x[1] * y[1])", _INTERVALS),
    Planted("prove-wrapping-sum", "opt/scalar/check_elimination.py",
            "if not (op.exits or within(EXACT[plain](*operands), value.type)):",
            "if value.type is not I64:", _OPTIMISER),
    Planted("prove-index-bound", "opt/scalar/check_elimination.py",
            "I64.highest)\n            facts.bound(value, y, -1)",
            "I64.highest)\n            facts.bound(value, y, -2)", _OPTIMISER),
    Planted("version-last-index", "opt/loops/version.py",
            "ops.LT if op in (ops.LT, ops.ULT) else ops.LE", "ops.LT if op is ops.LT else ops.LE", _OPTIMISER),
    Planted("version-negative-index", "opt/loops/version.py",
            "if op in (ops.ULT, ops.ULE):\n        tests", "if op is ops.ULE:\n        tests", _OPTIMISER),
    Planted("version-redone-write", "opt/loops/version.py",
            "if after_write or any(", "if any(", _OPTIMISER),
    Planted("version-bound-overflow", "opt/analysis/bounds.py",
            "dict.fromkeys(safe))", "dict.fromkeys(safe[:1]))", _OPTIMISER),
    Planted("memory-partial-overlap", "opt/scalar/load_forwarding.py",
            "stored.type.size <= (other_offset", "1 <= (other_offset", _OPTIMISER),
    Planted("nest-last-fill", "opt/nests/ahead.py",
            "count.stop, -iterations))", "count.stop, 1 - iterations))", _NESTS),
    Planted("nest-overlap", "opt/analysis/dependence.py",
            "if may_conflict(store, load):", "if not may_conflict(store, load):", _NESTS),
    Planted("nest-inner-counter", "opt/nests/guard.py",
            "toward_start = -1 if", "toward_start = -2 if", _NESTS),
    Planted("nest-row-order", "opt/nests/jam.py",
            "store.args[1], number - 1)", "store.args[1], 0)", _NESTS),
    Planted("nest-last-strip", "opt/nests/blocking.py",
            "with self.loop(fresh, b.op(", "with self.loop(left, b.op(", _BOXES),
    Planted("nest-stale-panel", "opt/nests/blocking.py",
            "b.op(ops.OR, deep, b.op(ops.EQ, top, self.starts[i]))", "b.op(ops.EQ, top, self.starts[i])", _BOXES),
    Planted("vector-distance", "opt/analysis/dependence.py",
            "range(0 if swapped else 1, lanes)", "range(0 if swapped else 1, max(lanes - 1, 2))", _OPTIMISER),
    Planted("vector-backward-extent", "opt/analysis/dependence.py",
            "b.op(ops.ADD, lowest, b.op(ops.SMIN, reach, 0))", "lowest", _OPTIMISER),
    Planted("vector-check-after-store", "opt/vector/plan.py",
            "return [value for value in values[:end] if value.op is not ops.STORE], stores + values[end:]",
            "return values[:end], values[end:]", _LOOPS),
    Planted("vector-beyond-a-group", "opt/vector/iteration.py",
            "min(element - element % count, last_start)", "element - element % count", _LOOPS),
    Planted("vector-tie-of-choices", "opt/vector/totals.py",
            "STRICT[test.op] is test.op", "STRICT[test.op] is not test.op", _LOOPS),
    Planted("vector-narrow-shift", "opt/vector/narrow.py",
            "most < type.bits and", "most <= type.bits and", _OPTIMISER),
    Planted("live-span-of-loop", "codegen/live_sets.py",
            "end, loop = loop.blocks[-1], loop.parent", "loop = loop.parent", _PROGRAMS),
    Planted("live-span-of-cycle", "codegen/live_sets.py",
            "dict.fromkeys(ends, len(blocks)) if irreducible else ends", "ends", _PROGRAMS),
    Planted("allocate-blocked-result", "codegen/allocate.py",
            "busy = op.blocked\n        if op.early", "busy = 0\n        if op.early", _PROGRAMS),
    Planted("allocate-unsaved-register", "codegen/allocate.py",
            "self.free &= ~(1 << register)\n        self.used |= 1 << register",
            "self.free &= ~(1 << register)", _PROGRAMS),
    Planted("allocate-spilled-parameter", "codegen/allocate.py",
            "for p in block.params if p in spilled", "for p in block.params[:12] if p in spilled", _PROGRAMS),
    Planted("moves-scratch-in-cycle", "codegen/moves.py",
            "in_registers = all(", "in_registers = any(", _MOVES),
    Planted("encode-short-displacement", _ENCODE,
            "if not offset and low != 5:", "if not offset and base.number != 5:", _ENCODING),
    Planted("encode-byte-register", _ENCODE,
            "width == 1 and number >= 4", "width == 1 and number > 6", _ENCODING),
    Planted("encode-short-vex", _ENCODE,
            "not extension & 3:", "not extension & 1:", _ENCODING),
    Planted("entry-byte-order", "library/arrays/representation.py",
            "ord(object_layout.SWAPPED[byte_order()])", 'ord("!")', _ENTRY),
    Planted("array-fuse-across-store", "frontend/planning/fusion.py",
            "stored += step.stores", "stored += 0", _ARRAYS),
    Planted("array-fuse-across-call", "frontend/planning/fusion.py",
            "stored += stores(step.callee)", "stored += 0", _ARRAYS),
    Planted("array-fuse-into-loop", "frontend/planning/fusion.py",
            "places.append((loops[-1], stored))", "places.append(stored)", _ARRAYS),
    Planted("array-leak-on-edge", "frontend/planning/ownership.py",
            "self._listed(live & ~live_in.get(goto.target, 0))", "[]", _ARRAYS),
    Planted("array-view-holds-nothing", "frontend/planning/ownership.py",
            "self._roots[step.result] = self.roots(step.operands)", "self._roots[step.result] = 0", _ARRAYS),
    Planted("array-overwrite-live", "frontend/planning/ownership.py",
            "(self._kept | self._live_after[owner] & ~self.owners[owner])", "self._kept", _ARRAYS),
    Planted("array-overlap-of-gather", "tensor/assign.py",
            "node.reads if isinstance(node, Map) else node", "node", _ARRAYS),
    Planted("array-overlap-backward", "tensor/assign.py",
            "low, high = b.fold(ops.ADD, low, below),", "low, high = low,", _ARRAYS),
    Planted("array-overlap-of-new", "tensor/assign.py",
            "(all(unique) or (any(unique) and", "(any(unique) or (any(unique) and", _ARRAYS),
]
# fmt: on
