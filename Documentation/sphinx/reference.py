# SPDX-License-Identifier: MIT
"""The kernel-doc directive, and links from ``name()`` to what it documents.

.. kernel-doc:: HEADER     every declaration and constant of include/HEADER
   :doc: TITLE             only that DOC comment
   :constants:             only the constants that belong to no declaration
"""

import itertools
import re

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import nested_parse_with_titles

import headers
import rst


def details(entry: headers.Entry) -> str:
    return rst.paragraphs(entry.fields, entry.description,
                          entry.returns and f"**Returns:** {entry.returns}")


def as_c_object(entry: headers.Entry) -> str:
    if entry.kind == "constants":
        return rst.code(entry.constants)
    if entry.kind in ("struct", "enum"):
        head = f".. c:{entry.kind}:: {entry.name}"
        code = rst.code(entry.constants, entry.declaration)
    else:
        role = "type" if entry.kind == "typedef" else "function"
        head = f".. c:{role}:: {entry.declaration.removeprefix('typedef ').rstrip(';')}"
        code = rst.code(entry.constants)
    body = rst.paragraphs(rst.sentence(entry.brief), code, details(entry))
    return rst.paragraphs(head, rst.indent(body))


def as_man_section(entry: headers.Entry) -> str:
    if entry.kind == "constants":
        return rst.section("Constants", "~", rst.code(entry.constants))
    return rst.section(f"{entry.kind} {entry.name}", "~", rst.sentence(entry.brief),
                       rst.code(entry.constants, entry.declaration), details(entry))


class KernelDoc(SphinxDirective):
    required_arguments = 1
    option_spec = {"doc": directives.unchanged_required, "constants": directives.flag}

    def text(self, entries: list[headers.Entry]) -> str:
        if "doc" in self.options:
            docs = {entry.name: entry for entry in entries if entry.kind == "doc"}
            return docs[self.options["doc"]].description
        if "constants" in self.options:
            return rst.code(*(entry.constants for entry in entries if entry.kind == "constants"))
        render = as_man_section if self.env.app.builder.name == "man" else as_c_object
        parts = []
        for group, members in itertools.groupby(entries, lambda entry: entry.group):
            body = rst.paragraphs(*(render(entry) for entry in members if entry.kind != "doc"))
            parts.append(rst.section(group, "-", body) if group else body)
        return rst.paragraphs(*parts)

    def run(self) -> list[nodes.Node]:
        header = self.arguments[0]
        path = str(headers.INCLUDE / header)
        self.env.note_dependency(path)
        lines = StringList(self.text(headers.entries(header)).splitlines(), path)
        parent = nodes.section()
        parent.document = self.state.document
        nested_parse_with_titles(self.state, lines, parent)
        return list(parent.children)


def link_names(app: Sphinx, document: nodes.document) -> None:
    """A name that the reference lacks stays as it is."""
    for literal in list(document.findall(nodes.literal)):
        name = re.fullmatch(r"(?:struct |enum )?(msgq\w+)(?:\(\))?", literal.astext())
        if name and not isinstance(literal.parent, (pending_xref, nodes.title)):
            literal.replace_self(pending_xref(
                "", literal.deepcopy(), refdomain="c", reftype="identifier",
                reftarget=name[1], refdoc=app.env.docname))


def setup(app: Sphinx) -> None:
    app.add_directive("kernel-doc", KernelDoc)
    app.connect("doctree-read", link_names)
