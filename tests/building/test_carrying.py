"""Which files of Hussar a built module carries."""

import tomllib
from pathlib import Path

from hussar.building.carrying import PORTABLE, carried, is_portable
from hussar.support.built.importer import EXTENSION

ROOT = Path(__file__).resolve().parents[2]


def test_whole_files_are_carried_with_all_that_they_import():
    sources = carried([EXTENSION])
    assert {"hussar.support.threads", "hussar.systems.windows"} <= sources.keys()
    assert all(map(is_portable, sources))
    assert sources["hussar.tuples"] == (ROOT / "src/hussar/tuples.py").read_text(encoding="utf-8")


def test_the_import_linter_fences_the_portable_modules():
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    assert list(PORTABLE) in [contract.get("source_modules") for contract in linter["contracts"]]
