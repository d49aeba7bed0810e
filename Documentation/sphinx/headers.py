# SPDX-License-Identifier: MIT
"""What the public headers document, as the kernel's kernel-doc reads it."""

import functools
import os
import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

import sphinx
from sphinx.errors import ExtensionError

INCLUDE = Path(__file__).resolve().parents[2] / "include"
LIBRARY_HEADERS = [
    str(path.relative_to(INCLUDE))
    for path in [INCLUDE / "msgq.h", *sorted(INCLUDE.glob("msgq/*.h"))]
]


@dataclass(frozen=True)
class Entry:
    """One kernel-doc comment, with its parts in reStructuredText."""

    header: str
    group: str  # the last "/* ---- Group ---- */" above it
    kind: str  # function, struct, enum, typedef, doc or constants
    name: str
    constants: str = ""  # the #defines just above it
    declaration: str = ""
    brief: str = ""
    fields: str = ""
    description: str = ""
    returns: str = ""


def run_kernel_doc(header: str, source: str) -> list[str]:
    """The script's output, a string for each comment."""
    result = subprocess.run(
        [os.environ["KERNEL_DOC"], "-rst", "-Werror",
         "-sphinx-version", sphinx.__version__, "/dev/stdin"],
        input=source, capture_output=True, text=True, check=False)
    if result.returncode or result.stderr:
        raise ExtensionError(result.stderr.replace("/dev/stdin", f"include/{header}"))
    return re.split(r"^\.\. (?:c:\w+::|_).*\n", result.stdout, flags=re.M)[1:]


def mark_up(text: str) -> str:
    """Set the names that kernel-doc leaves as plain words."""
    text = re.sub(r":c:type:`(\w+)\s+(\w+) <\w+>`", r"``\1 \2``", text)
    text = re.sub(r"\b\w+\(\d\)", r":manpage:`\g<0>`", text)
    code = r"""sizeof\([^)]*\) | \w[\w*]*\((?:data)?\)
             | \$?[A-Z]+_[A-Z0-9_*]+ | -?(?:E[A-Z2]{2,}|NULL|POLL[A-Z]+)\b"""
    return re.sub(rf"(?<![\w`*])(?:{code})", r"``\g<0>``", text, flags=re.X)


def constants_in(code: str) -> str:
    return "\n\n".join(
        block.strip().expandtabs() for block in code.split("\n\n")
        if re.search(r"^#define (?!MSGQ_MUST_CHECK)\S+[ \t]", block, re.M))


def parse_declaration(header: str, group: str, constants: str, comment: str, code: str,
                      output: str) -> Entry:
    title = re.match(r"\s*\* (?:(struct|enum|typedef) )?(\w+)", comment)
    assert title, "kernel-doc has accepted the comment"
    kind = title[1] or "function"
    if kind in ("struct", "enum"):
        declaration = code[:code.index("\n};")].expandtabs() + "\n};"
    else:
        declaration = " ".join(re.split("[;{]", code)[0].split()) + ";"
    brief, *rest = re.split(r"^\*\*([A-Z]\w+)\*\*\n", output, flags=re.M)
    parts = {name: mark_up(text).strip() for name, text in zip(rest[::2], rest[1::2])}
    fields = parts.get("Parameters") or parts.get("Members") or parts["Constants"]
    return Entry(
        header, group, kind, title[2], constants, declaration,
        brief=" ".join(brief.replace("**Typedef**:", "").split()),
        fields="" if fields.startswith("``void``") else fields,
        description=parts.get("Description", ""), returns=parts.get("Return", ""))


def parse(header: str) -> Iterator[Entry]:
    source = re.sub(r"^MSGQ_MUST_CHECK ", "", (INCLUDE / header).read_text(), flags=re.M)
    pieces = re.split(r"^/\*\*\n(.*?)^ \*/\n", source, flags=re.M | re.S)
    outputs = run_kernel_doc(header, source)
    group = constants = ""
    for comment, code, output in zip(pieces[1::2], pieces[2::2], outputs, strict=True):
        if doc := re.match(r" \* DOC: (.*)", comment):
            text = textwrap.dedent(output.split("**\n", 1)[1])
            yield Entry(header, group, "doc", doc[1], description=mark_up(text).strip())
            yield Entry(header, group, "constants", "", constants_in(code))
            constants = ""
        else:
            yield parse_declaration(header, group, constants, comment, code, output)
            constants = constants_in(code)
        if heading := re.search(r"^/\* ---- (.*) ---- \*/$", code, re.M):
            group = heading[1]
    yield Entry(header, group, "constants", "", constants)


@functools.cache
def entries(header: str) -> list[Entry]:
    return [entry for entry in parse(header) if entry.name or entry.constants]


@functools.cache
def library() -> dict[str, Entry]:
    """The functions and types of both libraries, by name."""
    return {entry.name: entry for header in LIBRARY_HEADERS
            for entry in entries(header) if entry.declaration}
