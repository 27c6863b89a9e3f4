"""The layout that docs/architecture.rst describes."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import sklearn_caretlike

ROOT = Path(sklearn_caretlike.__file__).parent
PARTS = [
    "_data",
    "_display",
    "metrics",
    "resampling",
    "preprocessing",
    "models",
    "methods",
    "tuning",
    "evaluation",
    "importance",
    "datasets",
]


def imports():
    """Yield the path of each module within the package, and each dotted name that it imports."""
    for path in ROOT.rglob("*.py"):
        place = path.relative_to(ROOT).parts
        package = ".".join([ROOT.name, *place[:-1]])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((place, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((place, [*module.split("."), alias.name]) for alias in node.names)


def level(part):
    return PARTS.index(part) if part in PARTS else -1


def test_every_part_has_its_place():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(PARTS)


def test_a_part_imports_only_from_those_above_it():
    own = [(place, name) for place, name in imports() if name[0] == ROOT.name]
    upwards = [
        (place, name)
        for place, name in own
        if place != ("__init__.py",) and level(name[1]) > level(place[0])
    ]
    assert len(own) > 100
    assert upwards == []


def test_private_names_of_scikit_learn_stay_in_one_file():
    users = {
        place
        for place, name in imports()
        if name[0] == "sklearn" and any(part.startswith("_") for part in name)
    }
    assert users == {("_compat.py",)}


def test_numba_stays_among_the_models():
    assert {place[0] for place, name in imports() if name[0] == "numba"} == {"models"}
