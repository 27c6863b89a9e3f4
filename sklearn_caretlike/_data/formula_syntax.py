"""Read R formulas.

Before formulaic sees a formula, every column name in it is swapped for an alias such as ``_c3_``.
So a name may hold any character, and no name is ever run as code.
"""

import ast
import re
from collections.abc import Hashable, Sequence
from functools import cache, partial, reduce
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from .._messages import quoted, suggestion

MAX_TERMS = 50_000

_TOKEN = re.compile(
    r"""(?P<literal>"[^"]*"|'[^']*'|\.?\d[\d.]*(?:[eE][-+]?\d+)?)
    |`(?P<quoted>[^`]*)`
    |(?P<name>(?:[^\W\d]|\.(?=[\w.]))[\w.]*)(?P<use>\s*\(|\s*=(?!=))?
    |(?P<symbol>[.^&|]|!(?!=)|%in%)""",
    re.VERBOSE,
)
_ALIAS = re.compile(r"_c(\d+)_")
# Python's words for these bind as loosely as R's signs do; its own & and | bind tighter than >.
_TO_PYTHON = {"^": " ** ", "&": " and ", "|": " or ", "!": " not "}
_TO_R = {" ** ": "^", " and ": " & ", " or ": " | ", "not ": "!", "as_": "as."}
_CONSTANTS = {"TRUE": True, "FALSE": False, "True": True, "False": False, "pi": np.pi}
_LEARNING = ("bs", "center", "poly", "scale")
_FUNCTIONS = {
    "I": lambda x: x,
    "abs": np.abs,
    "as.factor": pd.Categorical,
    "as.numeric": lambda x: np.asarray(x, dtype=float),
    "cos": np.cos,
    "exp": np.exp,
    "factor": pd.Categorical,
    "floor": np.floor,
    "ifelse": np.where,
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "pmax": lambda *values: reduce(np.maximum, values),
    "pmin": lambda *values: reduce(np.minimum, values),
    "round": lambda x, digits=0: np.round(x, digits),
    "sin": np.sin,
    "sqrt": np.sqrt,
}


def split_formula(formula: Any) -> tuple[str, str]:
    """Return the two sides of ``outcome ~ predictors``; the left is empty if there is no ``~``."""
    if not isinstance(formula, str):
        raise ValueError(f"A formula is text, such as 'y ~ .'; got {type(formula).__name__}.")
    masked = _TOKEN.sub(lambda token: "x" * len(token[0]), formula)
    if masked.count("~") > 1:
        raise ValueError(f"The formula {formula!r} has more than one '~'.")
    at = masked.find("~")
    return formula[: max(at, 0)].strip(), formula[at + 1 :].strip()


def to_aliases(text: str, labels: Sequence[Hashable]) -> str:
    """Rewrite part of a formula in Python, with aliases for its columns and none unknown."""
    positions = {str(label): position for position, label in enumerate(labels)}

    def rewrite(token: re.Match[str]) -> str:
        name, use = token["name"] or token["quoted"], (token["use"] or "").strip()
        if token[0] == "%in%":  # formulaic would add a term that R does not
            raise ValueError(
                f"Cannot read %in% in {text!r}. Write a:b for nesting, or I(x == 'a' | x == 'b')."
            )
        if name is None or use == "=":
            return _TO_PYTHON.get(token[0], token[0])
        if use == "(":
            return _function_name(name) + "("
        if name in positions:
            return f"_c{positions[name]}_"
        if name in _CONSTANTS:
            return name
        raise ValueError(
            f"The formula names {name!r}, which is not among the columns {quoted(labels)}."
            + _naming_hint(name, list(positions))
        )

    return _TOKEN.sub(rewrite, text)


def _naming_hint(name: str, names: list[str]) -> str:
    if len(names) == 1:
        return " The table has just one column: was its file read with the right separator?"
    hint = suggestion(name, names)
    if not hint and all(label.startswith("Unnamed: ") for label in names[1:]):
        return " Its file seems to have a title above the header: read it with skiprows."
    if any(name != name.strip() for name in names):
        return f"{hint} Some names are padded with spaces, which str.strip removes."
    if not all(name.replace(".", "_").isidentifier() for name in names):
        return f"{hint} Put a name with spaces or signs in `backticks`."
    return hint


def _function_name(name: str) -> str:
    known = sorted([*_FUNCTIONS, *_LEARNING])
    if name not in known:
        raise ValueError(
            f"The formula calls {name}(), but it knows only {', '.join(known)}."
            + (suggestion(name, known) or " Put a column name with brackets in `backticks`.")
        )
    return name.replace(".", "_")


def dot_without(text: str, labels: Sequence[Hashable]) -> str:
    """Rewrite a right-hand side so that its ``.`` leaves these columns out."""
    dot = "(. - " + " - ".join(f"`{label}`" for label in labels) + ")"
    return _TOKEN.sub(lambda token: dot if labels and token[0] == "." else token[0], text)


def has_dot(text: str) -> bool:
    """Say whether a right-hand side has the ``.`` that stands for all columns."""
    return any(token[0] == "." for token in _TOKEN.finditer(text))


def parse_terms(formula: str, labels: Sequence[Hashable]) -> list[tuple[str, ...]]:
    """Expand a right-hand side into terms, each a tuple of the expressions that it multiplies."""
    left, right = split_formula(formula)
    if left:
        raise ValueError(
            f"Give only the right-hand side, formula={right!r}, since the outcome comes as y. "
            "The train function takes a whole formula."
        )
    aliases = [f"_c{position}_" for position in range(len(labels))]
    if right == ".":
        return [(alias,) for alias in aliases]
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    aliased = to_aliases(right, labels)
    _check_size(formula, aliased, len(labels))
    parser = DefaultFormulaParser(feature_flags=DefaultFormulaParser.FeatureFlags.NONE)
    try:
        parsed = parser.get_terms(aliased, context={"__formulaic_variables_available__": aliases})
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        if re.search("`(and|or|not)`", reason):
            reason = "&, | and ! work only inside a function, as in I(a > 1 & b > 1)."
        reason = with_names(reason, labels)
        raise ValueError(f"Cannot read the formula {formula!r}: {reason}") from None
    terms = [tuple(factor.expr for factor in term.factors) for term in parsed.root]
    if ("1",) not in terms:
        raise ValueError(
            f"The formula {formula!r} removes the intercept, which is the model's to decide. For "
            "lm and glm, pass method_params={'intercept': False}."
        )
    terms.remove(("1",))
    if not terms:
        raise ValueError(f"The formula {formula!r} leaves no predictors.")
    if constant := [part for term in terms for part in term if not columns_in(part)]:
        raise ValueError(f"The formula {formula!r} has {constant[0]}, which uses no column.")
    return sorted(terms, key=len)


def _check_size(formula: str, aliased: str, n_columns: int) -> None:
    """Refuse ``.^k`` on a wide table before the parser tries to expand it."""
    for power in re.findall(r"(?:(?<!\d)\.|\(\s*\.[^()]*\))\s*\*\*\s*(\d+)", aliased):
        if comb(n_columns, min(int(power), n_columns // 2)) > MAX_TERMS:
            raise ValueError(
                f"On {n_columns} columns the formula {formula!r} has more than {MAX_TERMS:,} "
                "terms, which is the limit. Name the interactions that matter."
            )


def columns_in(expression: str) -> list[int]:
    """Return the positions of the columns that an aliased expression reads."""
    return list(dict.fromkeys(int(position) for position in _ALIAS.findall(expression)))


def plain_column(expression: str) -> int | None:
    """Return the position of the column if the expression is just that column."""
    alias = _ALIAS.fullmatch(expression)
    return int(alias[1]) if alias else None


def learns(formula: str) -> bool:
    """Say whether a formula calls a function that learns from the rows, such as ``poly``."""
    return any(token["name"] in _LEARNING and token["use"] for token in _TOKEN.finditer(formula))


def readable(expression: str, labels: Sequence[Hashable]) -> str:
    """Write an aliased expression as a user would."""
    words = r"'[^']*'| \*\* | and | or |\bnot |\bas_"  # quoted text is skipped
    return with_names(re.sub(words, lambda word: _TO_R.get(word[0], word[0]), expression), labels)


def with_names(text: str, labels: Sequence[Hashable]) -> str:
    """Put the names of columns back in place of their aliases."""
    return _ALIAS.sub(lambda alias: str(labels[int(alias[1])]), text)


class _Vectorise(ast.NodeTransformer):
    """Give operators R's meaning: logic goes row by row, and arithmetic counts TRUE as 1."""

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        name = "_and" if isinstance(node.op, ast.And) else "_or"
        return reduce(partial(_call, name), map(self.visit, node.values))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            return _call("_not", self.visit(node.operand))
        return self.generic_visit(node)  # type: ignore[return-value]

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return ast.BinOp(self._number(node.left), node.op, self._number(node.right))

    def _number(self, node: ast.expr) -> ast.expr:
        node = self.visit(node)
        return _call("as_numeric", node) if columns_in(ast.unparse(node)) else node


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(arguments), [])


def to_numpy_code(expression: str) -> str:
    """Rewrite an aliased expression so that NumPy computes what R would."""
    return ast.unparse(_Vectorise().visit(ast.parse(expression.strip(), mode="eval")))


@cache
def functions() -> dict[str, Any]:
    """Return everything, other than columns, that an expression may name."""
    from formulaic.transforms import TRANSFORMS, stateful_transform

    @stateful_transform
    def bs(x: Any, *args: Any, _state: dict, **options: Any) -> Any:
        # Held-out rows often lie beyond the training range. R extends the spline to them.
        return TRANSFORMS["bs"](x, *args, _state=_state, **{"extrapolation": "extend", **options})

    named = {name.replace(".", "_"): function for name, function in _FUNCTIONS.items()}
    learning = {name: TRANSFORMS[name] for name in _LEARNING} | {"bs": bs}
    logic = {"_and": np.logical_and, "_or": np.logical_or, "_not": np.logical_not}
    return {**named, **learning, **logic, **_CONSTANTS}
