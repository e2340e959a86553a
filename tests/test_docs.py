"""The manual's examples run, its links lead somewhere, and its summaries agree with their sources."""

import functools
import os
import re
import shlex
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
WITH_DYNAMIC_CODE = {"README.md", "docs/classes.md", "docs/objects.md"}  # the others' examples must be typed code
TUTORIAL = "docs/tutorial.md"
FIGURE = r"\d+\.\d+"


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


def python(folder, *args, strict=False):
    search = os.pathsep.join(map(str, [Path(hussar.__file__).parents[1], ROOT / "tests"]))
    settings = {"PYTHONPATH": search, "PYTHONUTF8": "1", "HUSSAR_STRICT": str(int(strict))}
    environment = os.environ | settings | {"HUSSAR_CACHE_DIR": str(folder)}
    command = [sys.executable, *args]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.linux
@pytest.mark.parametrize("page", [page for page in PAGES if examples(ROOT / page) and page != TUTORIAL])
def test_examples_run(page, tmp_path):
    program = tmp_path / f"{Path(page).stem}_md.py"
    program.write_text(script(ROOT / page), encoding="utf-8")
    done = python(tmp_path, program, strict=page not in WITH_DYNAMIC_CODE)
    assert done.returncode == 0, f"The line numbers are those of {page}.\n{done.stderr}"


def edited(program, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert program.count(old) == 1, f"The tutorial's program does not have these lines just once:\n{old}"
    return program.replace(old, new)


def steps_of_tutorial():
    """The program after each section that changes it, with the section's commands and the output that it quotes."""
    steps, program = [], ""
    for section in (ROOT / TUTORIAL).read_text(encoding="utf-8").split("\n## "):
        before, blocks = program, MarkdownIt().parse(section)
        for block in blocks:
            if block.info in ("python", "diff"):
                program = edited(program, block.content) if program else block.content
        commands, quoted = ([each.content for each in blocks if each.info == info] for info in ("sh", "text"))
        if program != before:
            steps.append((program, commands, "".join(quoted).splitlines()))
    return steps


@pytest.mark.everywhere
@pytest.mark.parametrize("step", range(len(steps_of_tutorial())))
def test_tutorial_gives_what_it_says(step, tmp_path):
    program, commands, quoted = steps_of_tutorial()[step]
    (tmp_path / "rain.py").write_text(program, encoding="utf-8")
    runs = [python(tmp_path, "rain.py")]
    for name, *args in map(shlex.split, commands):
        runs.append(python(tmp_path, *(["-m", name] if name == "hussar" else []), *args))
    assert [each.stderr for each in runs if each.returncode] == []
    (mean,) = set(re.findall(r"mean rain (.*)", runs[0].stdout))
    assert f"must stay at {mean}" in (ROOT / TUTORIAL).read_text(encoding="utf-8")
    shown = " ".join("".join(each.stdout + each.stderr for each in runs).split())
    assert [line for line in quoted if " ".join(line.split()) not in shown] == []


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


@pytest.mark.parametrize("page", ["README.md", "docs/choosing.md"])
def test_summaries_quote_the_figures_that_they_link_to(page):
    sections = re.split(r"^#+ (.*)", (ROOT / "docs/performance.md").read_text(encoding="utf-8"), flags=re.M)[1:]
    figures = {
        heading.lower().replace(" ", "-"): set(re.findall(FIGURE, text))
        for heading, text in zip(sections[::2], sections[1::2], strict=True)
    }
    rows = re.findall(r"^\| \[.*performance\.md#([\w-]+)\)(.*)", (ROOT / page).read_text(encoding="utf-8"), re.M)
    assert rows
    assert [(anchor, row) for anchor, row in rows if not set(re.findall(FIGURE, row)) <= figures[anchor]] == []


def test_readme_links_to_every_page():
    assert set(PAGES) - set(links(ROOT / "README.md")) == {"README.md"}
