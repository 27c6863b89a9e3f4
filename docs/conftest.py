"""Keep pytest away from what Sphinx generates, which includes copies of the examples."""

collect_ignore = ["_build", "conftest.py", "gallery", "generated"]
