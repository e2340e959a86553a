"""The graph as text: one line for each node, under a line that says what becomes of the last."""

from __future__ import annotations

from hussar.tensor.builder import known
from hussar.tensor.graph import Items, Map, Node, Strided, inputs_first

_LEAVES: dict[type[Node], str] = {Strided: "memory", Items: "registers"}


def format_graph(purpose: str, root: Node) -> str:
    names: dict[Node, str] = {}
    lines = [f"{purpose}:"]
    for node in inputs_first([root]):
        names[node] = f"t{len(names)}"
        shape = ", ".join("?" if known(length) is None else str(known(length)) for length in node.shape)
        name = node.name if isinstance(node, Map) else _LEAVES.get(type(node), type(node).__name__.lower())
        operands = ", ".join(names[each] for each in node.inputs)
        lines.append(f"  {names[node]}: {node.element.name}[{shape}] = {name} {operands}".rstrip())
    return "\n".join(lines)
