"""The manual's examples run, and its links lead somewhere."""

import functools
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import hussar

ROOT = Path(__file__).resolve().parents[1]
PAGES = [path.relative_to(ROOT).as_posix() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])]
PYTHON = ("python", "py", "python3")


@functools.cache
def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))


def examples(path):
    return [token for token in tokens(path) if token.type == "fence" and token.info.strip() in (*PYTHON, "pycon")]


def script(path):
    """The page's examples as one program, each on the lines that it has in the page."""
    text = ""
    for block in examples(path):
        line = block.map[0] + 1
        text += "\n" * (line - text.count("\n"))
        if block.info.strip() == "pycon":
            text += f"__import__('support.pycon').pycon.replay({block.content!r}, globals(), __file__, {line})\n"
        else:
            text += block.content
    return text


@pytest.mark.linux
@pytest.mark.parametrize("page", [page for page in PAGES if examples(ROOT / page)])
def test_examples_run(page, tmp_path):
    program = tmp_path / f"{Path(page).stem}_md.py"
    program.write_text(script(ROOT / page), encoding="utf-8")
    search = os.pathsep.join(map(str, [Path(hussar.__file__).parents[1], ROOT / "tests"]))
    environment = os.environ | {"PYTHONPATH": search, "PYTHONUTF8": "1", "HUSSAR_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, program], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, f"The line numbers are those of {page}.\n{done.stderr}"


def anchors(path):
    """As GitHub names them: a heading that repeats gets a number."""
    found = tokens(path)
    headings = [found[at + 1].children for at, token in enumerate(found) if token.type == "heading_open"]
    names = Counter(
        re.sub(r"[^\w -]", "", "".join(part.content for part in parts).lower()).replace(" ", "-") for parts in headings
    )
    return {f"{name}-{k}" if k else name for name, count in names.items() for k in range(count)}


def links(path):
    parts = [part for token in tokens(path) for part in token.children or ()]
    return [link for part in parts if (link := part.attrGet("href") or part.attrGet("src"))]


def resolves(link, path):
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return True
    target = path.parent / unquote(url.path) if url.path else path
    return target.exists() and (not url.fragment or target.suffix != ".md" or unquote(url.fragment) in anchors(target))


def test_links_resolve():
    assert [(page, link) for page in PAGES for link in links(ROOT / page) if not resolves(link, ROOT / page)] == []


def test_readme_links_to_every_page():
    assert set(PAGES) - set(links(ROOT / "README.md")) == {"README.md"}
