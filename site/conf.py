"""Sphinx's settings for the manual's site, which `python3 run.py site` builds from the Markdown as it lies.

The README is the first page. The navigation has a group for each of its tables of pages.
"""

import re
import shutil
from pathlib import Path

from sphinx import addnodes

ROOT = Path(__file__).resolve().parents[1]

project = html_title = "Hussar"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["*.md", "docs", "docs/*.md"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 4
highlight_language = "text"
pygments_style = "default"  # the theme's own gives a diff no red and green
html_theme = "furo"
html_show_copyright = html_copy_source = False


def add_navigation(app, page, source):
    if page == root_doc:
        for section in source[0].split("\n### ")[1:]:
            caption = section.partition("\n")[0]
            group = [f"{name} <{to}>" for name, to in re.findall(r"^\| \[`?(.*?)`?\]\((.*?)\.md\)", section, re.M)]
            source[0] += "\n".join(["", "```{toctree}", f":caption: {caption}", ":hidden:", "", *group, "```", ""])


def unlink_folders(app, tree):
    """A link to a folder of the source has no page, so only its text is kept."""
    here = (ROOT / app.env.docname).parent
    for link in list(tree.findall(addnodes.pending_xref)):
        if link["reftype"] == "myst" and link.get("refdomain") != "doc" and (here / link["reftarget"]).is_dir():
            link.replace_self(link.children)


def add_index(app, error):
    if not error:
        shutil.copyfile(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", add_navigation)
    app.connect("doctree-read", unlink_folders)
    app.connect("build-finished", add_index)
