"""Sphinx's settings, for `make docs`."""

import sys
from pathlib import Path

import dpwidth

sys.path.insert(0, str(Path(__file__).parent))

project, release = "dpwidth", dpwidth.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "generated"]
# Pages link to each other's headings as plain Markdown does.
myst_heading_anchors = 3
smartquotes_action = "D"
highlight_language = "text"

default_role = "py:obj"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_class_signature = "separated"
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_show_copyright = html_copy_source = False
html_static_path = ["static"]
html_css_files = ["manual.css"]
