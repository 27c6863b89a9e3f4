"""Sphinx configuration."""

import sklearn_caretlike

project = "sklearn-caretlike"
author = "the sklearn-caretlike developers"
copyright = f"2027, {author}"
release = sklearn_caretlike.__version__

extensions = ["sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
default_role = "py:obj"
autodoc_typehints = "none"
numpydoc_show_class_members = False

html_theme = "pydata_sphinx_theme"
html_title = project
html_show_sourcelink = False
