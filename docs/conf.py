"""Sphinx configuration."""

from pathlib import Path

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

# The table in guide/methods.rst.
methods = sklearn_caretlike.available_methods()
tasks = ["regression", "classification"]
methods[tasks] = methods[tasks].map(lambda is_able: "yes" if is_able else "")
generated = Path(__file__).with_name("generated")
generated.mkdir(exist_ok=True)
methods.to_csv(generated / "methods.csv")
