# SPDX-License-Identifier: MIT
"""Write a section-3 page for each function and type into a copy of the manual."""

import itertools
import re
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

import headers
import reference
import rst

SYNOPSIS_WIDTH = 68


def prototype(entry: headers.Entry) -> str:
    if "\n" in entry.declaration or len(entry.declaration) <= SYNOPSIS_WIDTH:
        return entry.declaration
    return entry.declaration.replace("(", "(\n        ", 1).replace(", ", ",\n        ")


def mentioned(entry: headers.Entry, text: str) -> list[headers.Entry]:
    names = dict.fromkeys(re.findall(r"msgq_\w+", text))
    library = headers.library()
    return [library[name] for name in names if name in library and name != entry.name]


def see_also(entry: headers.Entry, text: str) -> str:
    """What the page mentions, and the pages that mention it."""
    names = {other.name for other in mentioned(entry, text)}
    names.update(other.name for other in headers.library().values()
                 if entry in mentioned(other, other.declaration + reference.details(other)))
    pages = [f"{name}(3)" for name in sorted(names)] + ["msgq(7)"]
    return ", ".join(f":manpage:`{page}`" for page in pages)


def page(entry: headers.Entry) -> str:
    module = "msgq-uring" if entry.header == "msgq/uring.h" else "msgq"
    flags = "-lmsgq-uring -lmsgq -luring" if module == "msgq-uring" else "-lmsgq"
    is_function = entry.kind == "function"
    types = mentioned(entry, entry.declaration) if is_function else []
    body = rst.paragraphs(
        rst.section("Synopsis", "-",
                    rst.code(f"#include <{entry.header}>", entry.constants, prototype(entry)),
                    f"Link with ``{flags}``, or use ``pkg-config --cflags --libs {module}``."),
        rst.section("Description", "-", rst.sentence(entry.brief), entry.fields,
                    entry.description, *map(reference.as_man_section, types)),
        rst.section("Return value", "-", entry.returns or ("None." if is_function else ""),
                    "The errors that all calls share are in :manpage:`msgq(7)`."
                    if entry.declaration.startswith("int") and "-E" in entry.returns else ""))
    return rst.section(entry.name, "=", body, rst.section("See also", "-", see_also(entry, body)))


def function_list() -> str:
    functions = (entry for entry in headers.library().values() if entry.kind == "function")
    groups = itertools.groupby(functions, lambda entry: entry.group or f"<{entry.header}>")
    return rst.paragraphs(*(
        rst.section(group, "~", *(f":manpage:`{entry.name}(3)`\n   {entry.brief}"
                                  for entry in members))
        for group, members in groups))


def write_pages(app: Sphinx, config: Config) -> None:
    directory = Path(app.srcdir) / "man"
    (directory / "functions.inc").write_text(function_list() + "\n")
    for entry in headers.library().values():
        (directory / f"{entry.name}.rst").write_text(page(entry) + "\n")
        config.man_pages.append((f"man/{entry.name}", entry.name, entry.brief, [], 3))


def name_html_page(app: Sphinx, env: BuildEnvironment, node: pending_xref,
                   content: nodes.Element) -> nodes.Element | None:
    """A man page cannot link to the rest of the manual, so it gives the file's name."""
    if node["reftype"] != "doc":
        return None
    file: nodes.Element = nodes.emphasis(text=f"Documentation/{node['reftarget'].lstrip('./')}.rst")
    return content if node["refexplicit"] else file


def keep_names_whole(app: Sphinx, document: nodes.document) -> None:
    """Turn off hyphenation, and justification, which long names would fill with gaps."""
    requests = nodes.raw(text=".nh\n.ad l\n", format="manpage")
    next(document.findall(nodes.section)).insert(1, requests)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", keep_names_whole)
    app.connect("config-inited", write_pages)
    app.connect("missing-reference", name_html_page)
