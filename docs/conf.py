"""Sphinx's settings for the manual."""

from likeltd import __version__

project = "likeltd"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_click"]
html_theme = "furo"
html_show_copyright = False
default_role = "code"
highlight_language = "text"
smartquotes = False  # they would turn the -- of an option into a dash
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "all"
autodoc_default_options = {"members": True, "undoc-members": True}
python_use_unqualified_type_names = True
