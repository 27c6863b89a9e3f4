"""Sphinx configuration."""

from pathlib import Path

from sphinx_gallery.sorting import ExplicitOrder

import sklearn_caretlike

project = "sklearn-caretlike"
author = "the sklearn-caretlike developers"
copyright = f"2027, {author}"
release = sklearn_caretlike.__version__

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
default_role = "py:obj"
autodoc_typehints = "none"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "pydata_sphinx_theme"
html_title = project
html_show_sourcelink = False
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_theme_options = {"header_links_before_dropdown": 8, "navbar_align": "left"}
# These pages have no subpages to list.
html_sidebars = {page: [] for page in ["start", "caret", "benchmarks", "extending", "architecture"]}

examples = ["workflow", "compare", "features", "flexibility", "imbalance", "pipeline"]
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "within_subsection_order": ExplicitOrder([f"plot_{name}.py" for name in examples]),
    "capture_repr": (),
    "download_all_examples": False,
    "remove_config_comments": True,
    "thumbnail_size": (480, 336),
    "write_computation_times": False,
}

# The table in guide/methods.rst.
methods = sklearn_caretlike.available_methods()
tasks = ["regression", "classification"]
methods[tasks] = methods[tasks].map(lambda is_able: "yes" if is_able else "")
generated = Path(__file__).with_name("generated")
generated.mkdir(exist_ok=True)
methods.to_csv(generated / "methods.csv")
