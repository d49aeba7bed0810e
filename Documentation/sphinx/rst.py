# SPDX-License-Identifier: MIT
"""Pieces of reStructuredText."""

import textwrap


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def indent(text: str) -> str:
    return textwrap.indent(text, "   ")


def section(title: str, underline: str, *parts: str) -> str:
    """A section, or nothing if it would be empty."""
    body = paragraphs(*parts)
    return body and paragraphs(f"{title}\n{underline * len(title)}", body)


def code(*parts: str) -> str:
    body = paragraphs(*parts)
    return body and paragraphs(".. code-block:: c", indent(body))


def sentence(phrase: str) -> str:
    return f"{phrase[0].upper()}{phrase[1:]}."
