"""The library's index, and what a new type must provide."""

import subprocess
import sys

import pytest

from hussar.frontend.emitting.representation import Representation, representation_of
from hussar.types.core import NONE, Compound, Type

# These run in new processes, which have imported no handler yet.
FINDS_EACH_KEY = """
import sys
import hussar.library
from hussar.frontend.registry import REGISTRY, home_of

listed = {module: homes.split(", ") for module, homes in hussar.library.HOMES.items()}
for module, homes in listed.items():
    before = set(REGISTRY._entries)
    __import__(module)
    for key in set(REGISTRY._entries) - before:
        if not isinstance(key, tuple) and home_of(key) != "hussar":
            loaded = [each for each in listed if each in sys.modules]
            new = [each for each in loaded if each == module or each not in seen]
            assert any(home_of(key) in listed[each] for each in new), (module, key)
    seen = set(sys.modules)
"""
REGISTERS_ONCE = """
import hussar.library
from hussar.frontend.registry import REGISTRY

register, seen = REGISTRY.register, []
REGISTRY.register = lambda *keys, **options: seen.extend(set(keys)) or register(*keys, **options)
assert REGISTRY.all_keys() and len(seen) == len(set(seen)), [key for key in seen if seen.count(key) > 1]
"""
MISSES = """
import statistics, sys
import hussar.library
from hussar.frontend.registry import REGISTRY

before = set(sys.modules)
assert REGISTRY.find(statistics.mean) is None and set(sys.modules) == before
assert REGISTRY.find(__import__("math").nan.__class__.hex) is None
assert not [name for name in sys.modules if name.startswith("hussar.library.numpy.")]
"""


def test_the_index_lists_the_home_of_each_key():
    subprocess.run([sys.executable, "-c", "seen = ()" + FINDS_EACH_KEY], check=True)


def test_a_missed_key_loads_only_what_might_hold_it():
    subprocess.run([sys.executable, "-c", MISSES], check=True)


def test_no_key_is_registered_twice():
    subprocess.run([sys.executable, "-c", REGISTERS_ONCE], check=True)


def test_a_type_that_forgets_to_describe_itself_fails_at_once():
    class Forgetful(Type):
        children = parts = ()

    class Unrepresented(Compound):
        items = (NONE,)

    with pytest.raises(TypeError, match=r"abstract methods? '?join'?, '?owner_mask"):
        Forgetful()
    with pytest.raises(TypeError, match="Unrepresented has no representation"):
        representation_of(Unrepresented())
    with pytest.raises(TypeError, match="abstract"):
        type("Partial", (Representation,), {})()
