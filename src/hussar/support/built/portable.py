"""Fills a portable module: with the code for this platform, mapped as the JIT maps it, or else with plain Python."""

from __future__ import annotations

import os
import struct
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hussar.support.built.reading import Parcel, Reader
from hussar.support.built.staleness import runs_newer_source
from hussar.systems import UnsupportedTarget, host_system

HEADER_BYTES = 16  # of an object, where there is a GIL
PLAIN = "plain"  # the form for any platform


def fill(
    namespace: dict[str, Any],
    forms: Mapping[str, bytes],
    unpacked: Callable[[bytes], Any],
    inputs: Mapping[str, int],
    blobs: Sequence[bytes],
) -> None:
    folder = os.path.dirname(os.path.dirname(namespace["__file__"]))
    _stop_being_a_package(namespace)
    if runs_newer_source(namespace, folder, inputs):
        return
    try:
        reader = _mapped(namespace, folder, blobs, *unpacked(_form_for_host(forms)))
    except (UnsupportedTarget, ImportError, OSError) as error:
        message = f"{namespace['__name__']} runs as plain Python, which is much slower: {error}"
        warnings.warn_explicit(message, RuntimeWarning, namespace["__file__"], 1, namespace["__name__"])
        reader = Reader(unpacked(forms[PLAIN]), blobs, namespace, folder)
        reader.read_first()
    reader.fill(namespace)


def _stop_being_a_package(namespace: dict[str, Any]) -> None:
    """Make relative imports mean what they do in the source. The folder is there only to lie beside that."""
    namespace.pop("__path__", None)
    if spec := namespace.get("__spec__"):
        spec.submodule_search_locations = None
        namespace["__package__"] = spec.parent


def _form_for_host(forms: Mapping[str, bytes]) -> bytes:
    system = host_system()
    if object.__basicsize__ != HEADER_BYTES:
        raise UnsupportedTarget("it has no code for a free-threaded or a tracing build of CPython")
    platform = f"{system.name} {system.machine()}"
    for platforms, form in forms.items():
        if platform in platforms.split(", "):
            return form
    raise UnsupportedTarget(f"it has no code for {platform}")


def _mapped(
    namespace: dict[str, Any],
    folder: str,
    blobs: Sequence[bytes],
    parcel: Parcel,
    image: bytes,
    flush: bytes,
    probe: bytes,
    pieces: Sequence[int],
    relocations: Sequence[tuple[int, int]],
) -> Reader:
    """Map the image. `pieces` are offsets in it, and each relocation is an offset and the number of a word."""
    from hussar.support.addresses import keep_for_good
    from hussar.support.built.linking import Linker

    linker, system = Linker(parcel, blobs, namespace, folder), host_system()
    asking = system.executable(probe, flush) if probe else None

    def image_at(start: int) -> bytes:
        words, linked = linker.link([start + offset for offset in pieces], asking and asking.start), bytearray(image)
        for offset, number in relocations:
            struct.pack_into("=Q", linked, offset, words[number])
        return bytes(linked)

    keep_for_good(system.map_code(len(image), image_at, flush))
    return linker
