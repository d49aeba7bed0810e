# SPDX-License-Identifier: MIT
"""Sphinx's settings. Makefile.inc supplies the version and $KERNEL_DOC."""

import sys
from pathlib import Path

from sphinx.util.tags import Tags

tags: Tags  # Sphinx defines it.

sys.path.insert(0, str(Path(__file__).resolve().parent / "sphinx"))

project = "msgqueue"
primary_domain = "c"
highlight_language = "none"
smartquotes = False
extensions = ["reference"]

html_title = "The msgqueue manual"
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_theme_options = {"page_width": "1100px", "fixed_sidebar": False}

man_make_section_directory = True
man_pages: list[tuple[str, str, str, list[str], int]] = [
    ("man/msgqctl", "msgqctl", "inspect the loopers of running programs", [], 1),
    ("man/msgqueue", "msgqueue", "time-ordered message queue device", [], 4),
    ("man/msgq", "msgq", "loopers, handlers and message queues", [], 7),
]

if tags.has("manpages"):  # noqa: F821
    extensions.append("manpages")
    root_doc = "man/msgq"
    include_patterns = ["man/*.rst"]
    rst_prolog = ":orphan:\n"
else:
    exclude_patterns = ["man/msgq.rst", "man/msgqueue.rst"]
