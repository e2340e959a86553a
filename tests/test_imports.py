"""The whole graph of imports, with what the import linter cannot see: modules that are named in strings.

Imports within functions count, and those under TYPE_CHECKING do not. Imports of the package `hussar` itself are left
out, as it only offers the public names.
"""

import ast
import re
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LARGEST_CIRCLE = 10  # files


def sources():
    """Map each module of the package to its text."""
    paths = sorted((ROOT / "src/hussar").rglob("*.py"))
    names = [".".join(path.relative_to(ROOT / "src").with_suffix("").parts) for path in paths]
    return {name: path.read_text(encoding="utf-8") for name, path in zip(names, paths, strict=True)}


def running_nodes(node):
    """Yield the nodes that may run, without docstrings and without the parts of an f-string."""
    yield node
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    only_for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if only_for_types else ast.iter_child_nodes(node):
        yield from running_nodes(child)


def pattern_of(node, module):
    """Return a string as it is, and an f-string with `*` for each field other than `__name__`."""
    if isinstance(node, ast.JoinedStr):
        return "".join(pattern_of(part, module) for part in node.values)
    if isinstance(node, ast.FormattedValue):
        return module if ast.unparse(node.value) == "__name__" else "*"
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


class Graph:
    def __init__(self, sources):
        self.modules = {name.removesuffix(".__init__") for name in sources} - {"hussar"}
        self.by_statement, self.by_string = {}, {}
        for name, text in sources.items():
            module = name.removesuffix(".__init__")
            if module in self.modules:
                nodes = list(running_nodes(ast.parse(text)))
                self.by_statement[module] = self._imported(nodes)
                self.by_string[module] = self._named(nodes, module, is_package=module != name)

    def _imported(self, nodes):
        found = set()
        for node in nodes:
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                inner = [f"{node.module}.{alias.name}" for alias in node.names]
                found |= {name if name in self.modules else node.module for name in inner}
        return found & self.modules

    def _named(self, nodes, module, is_package):
        """A package's own table may leave its name out. A field of an f-string stands for one part of a name."""
        found = set()
        for pattern in [pattern_of(node, module) for node in nodes]:
            if re.fullmatch(r"hussar\.\w+\.[\w.*]*\*[\w.*]*", pattern):
                found |= {m for m in self.modules if fnmatchcase(m, pattern) and m.count(".") == pattern.count(".")}
            elif pattern:
                found |= {pattern, f"{module}.{pattern}"} if is_package else {pattern}
        return found & self.modules

    def reached_from(self, start):
        reached, pending = set(), [start]
        while pending:
            module = pending.pop()
            new = (self.by_statement[module] | self.by_string[module]) - reached
            reached |= new
            pending += new
        return reached

    def circles(self):
        """Return each strongly connected component that has more than one module."""
        reached = {module: self.reached_from(module) for module in self.modules}
        components = {frozenset(other for other in reached[m] if m in reached[other]) for m in self.modules}
        return sorted(sorted(component) for component in components if len(component) > 1)

    def upward_strings(self, layers):
        """Return the imports by string that go to a higher layer, or to an independent sibling."""
        depths = {name.strip(): depth for depth, layer in enumerate(layers) for name in layer.split("|")}
        found = []
        for module, targets in sorted(self.by_string.items()):
            for target in sorted(targets):
                own, other = module.split(".")[1], target.split(".")[1]
                if own != other and depths[other] <= depths[own]:
                    found.append(f"{module} -> {target}")
        return found


@pytest.fixture(scope="module")
def package():
    return Graph(sources())


def test_no_circle_of_imports_is_large(package):
    assert [circle for circle in package.circles() if len(circle) > LARGEST_CIRCLE] == []


def test_no_import_by_string_points_upward(package):
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"][
        "contracts"
    ]
    (layers,) = [contract["layers"] for contract in contracts if contract["type"] == "layers"]
    assert package.upward_strings(layers) == []


def test_the_graph_has_each_kind_of_import():
    graph = Graph(
        {
            "hussar.high.__init__": "TABLE = ('a',)",
            "hussar.high.a": "def f():\n    from hussar.low import b",
            "hussar.low.__init__": "'hussar.high'\nif TYPE_CHECKING:\n    import hussar.high.a",
            "hussar.low.b": "import_module(f'hussar.low.{name}')",
            "hussar.low.c": "import_module('hussar.high')",
        }
    )
    assert graph.circles() == [["hussar.high", "hussar.high.a", "hussar.low.b", "hussar.low.c"]]
    assert graph.upward_strings(["high", "low"]) == ["hussar.low.c -> hussar.high"]
