"""From a module's contents to the text of a portable module: one file of Python, with code for several platforms.

Systems that share a CPU and a calling convention share a form. That is the pieces of code laid end to end, the places
of the words in them, and a parcel of objects. One more form has the functions as plain Python. Each is compressed by
itself, so that an import unpacks only its own.
"""

from __future__ import annotations

import base64
import pickle
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from hussar.building.contents import Contents
from hussar.building.image import Image
from hussar.building.pickling import PROTOCOL
from hussar.support.built import importer
from hussar.support.built.portable import PLAIN
from hussar.targets import NAMES, machines_of, package

_ALIGNMENT = 64
_TEMPLATE = """\
# Written by `hussar build` from {name}.py. Do not edit it. It needs only NumPy.
# fmt: off
# ruff: noqa


def _start():
    scope = {{}}
    exec(compile({importer!a}, "<{home}>", "exec"), scope)
    cargo = {cargo!a}
    forms = {{
{forms}    }}
    scope["{start}"](globals(), cargo, forms)


globals().pop("_start")()
"""


def all_platforms() -> list[str]:
    return [f"{cpu}-{system}" for cpu in NAMES for system in package(cpu).CONVENTIONS]


def portable_module(contents: Contents, platforms: Sequence[str], inputs: Mapping[str, int] = {}) -> bytes:
    """Return the module, for platforms such as `amd64-windows`. `inputs` is as for an extension module."""
    groups: dict[object, list[str]] = {}
    for platform in platforms:
        cpu, _, system = platform.partition("-")
        groups.setdefault((cpu, package(cpu).CONVENTIONS[system]), []).append(platform)
    forms = {_known_as(group): _form(contents, group[0]) for group in groups.values()}
    forms[PLAIN] = contents.in_plain_python()
    return _TEMPLATE.format(
        name=ascii(contents.module.__name__.rpartition(".")[2])[1:-1],
        importer=Path(importer.__file__).read_text(encoding="utf-8"),
        home=importer.__name__,
        start=importer.start_portable.__name__,
        cargo=_packed((contents.sources(importer.PORTABLE), inputs, list(contents.blobs))),
        forms="".join(f"        {name!a}: {_packed(form)!a},\n" for name, form in forms.items()),
    ).encode()


def _known_as(platforms: Sequence[str]) -> str:
    """Name the platforms as their systems do."""
    pairs = [platform.split("-") for platform in platforms]
    return ", ".join(f"{system} {machine}" for cpu, system in pairs for machine in machines_of(cpu))


def _form(contents: Contents, platform: str) -> object:
    image = Image(platform, contents.relative, for_file=False)
    parcel, whole, entries, relocations = contents.compile_into(image), bytearray(), [], []
    for code, entry, words in image.pieces:
        whole += bytes(-len(whole) % _ALIGNMENT)
        entries.append(len(whole) + code.functions[entry])
        relocations += [(len(whole) + offset, words[symbol]) for offset, symbol in code.relocations]
        whole += code.image
    probe = image.probe.code.image if image.probe else b""
    return parcel, bytes(whole), image.target.flush, probe, entries, relocations


def _packed(value: object) -> bytes:
    return base64.b64encode(zlib.compress(pickle.dumps(value, PROTOCOL), 9))
