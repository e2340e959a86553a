"""Errors of small callees and of missing keys, which a `try` catches by a branch."""

import traceback
import warnings

import pytest

import hussar
from support import audit


def checked(words, k):
    word = words[k] + "!"
    if k == 1:
        raise ValueError(f"not {k}")
    if k == 2:
        return "two"
    return word


def tolerant(k, key, fails):
    words, counts, seen = [str(n) for n in range(4)], {"a": 1}, []
    add = seen.append
    try:
        add(checked(words, k))
        counts[key] += 1
        words.remove(key)
    except ValueError:
        add("value")
        if fails:
            words[9] = ""
    except (KeyError, IndexError):
        add("missing")
    return len(seen) * 100 + len(seen[-1]) * 10 + counts["a"]


def test_they_act_as_in_cpython_and_leak_nothing():
    with audit.audited():
        compiled = hussar.jit(tolerant)
        for arguments in [(k, key, False) for k in (0, 1, 2, 7) for key in "ab"]:
            assert compiled(*arguments) == tolerant(*arguments)
            assert audit.roots.value == 0


def test_one_is_made_with_its_frames_if_it_becomes_a_context():
    compiled = hussar.jit(tolerant)
    for _ in range(2):
        with pytest.raises(IndexError) as caught:
            compiled(1, "a", True)
        context = caught.value.__context__
        assert repr(context) == "ValueError('not 1')"
        assert [frame.name for frame in traceback.extract_tb(context.__traceback__)] == ["tolerant", "checked"]


def test_a_clause_that_raises_shows_the_missing_key():
    @hussar.jit
    def looks_up(key):
        try:
            return {"a": 1}[key]
        except KeyError:
            raise ValueError("unknown")  # noqa: B904

    with pytest.raises(ValueError, match="unknown") as caught:
        looks_up("b")
    assert caught.value.__context__.args == ("b",)


@pytest.mark.parametrize("n", [2, 5, 6])
def test_a_loop_that_replaces_keys_ends_as_in_cpython(n):
    def rotates(n):
        table, steps = {k: k for k in range(n)}, 0
        try:
            for key in table:
                table[key] = table.pop(key)
                steps += 1
        except RuntimeError:
            return -steps
        return steps

    compiled = hussar.jit(rotates, strict=False)
    with warnings.catch_warnings(action="ignore", category=hussar.PerformanceWarning):
        assert compiled(n) == rotates(n)
    assert compiled.signatures and len(compiled.explain().reports) > 1  # it was typed, and then run again
