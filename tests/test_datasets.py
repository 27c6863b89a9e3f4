"""The bundled tables hold what R's modeldata package holds."""

import pandas as pd
import pytest

from sklearn_caretlike.datasets import load_credit, load_penguins, load_sacramento

LOADERS = [load_penguins, load_sacramento, load_credit]


@pytest.mark.parametrize(
    ("load", "shape", "n_levels", "n_missing"),
    [
        (
            load_penguins,
            (344, 7),
            {"species": 3, "island": 3, "sex": 2},
            {
                "bill_length_mm": 2,
                "bill_depth_mm": 2,
                "flipper_length_mm": 2,
                "body_mass_g": 2,
                "sex": 11,
            },
        ),
        (load_sacramento, (932, 9), {"city": 37, "zip": 68, "type": 3}, {}),
        (
            load_credit,
            (4454, 14),
            {"Status": 2, "Home": 6, "Marital": 5, "Records": 2, "Job": 4},
            {"Home": 6, "Marital": 1, "Job": 2, "Income": 381, "Assets": 47, "Debt": 18},
        ),
    ],
)
def test_table_has_the_rows_levels_and_gaps_of_its_source(load, shape, n_levels, n_missing):
    table = load()
    text = table.select_dtypes(exclude="number")
    missing = table.isna().sum()
    assert table.shape == shape
    assert {name: len(text[name].cat.categories) for name in text} == n_levels
    assert missing[missing > 0].to_dict() == n_missing


@pytest.mark.parametrize("load", LOADERS)
def test_dropna_keeps_the_complete_rows_and_renumbers_them(load):
    table = load()
    complete = table[table.notna().all(axis=1)].reset_index(drop=True)
    pd.testing.assert_frame_equal(load(dropna=True), complete)


@pytest.mark.parametrize("load", LOADERS)
def test_each_call_returns_a_fresh_table(load):
    first = load()
    column = first.pop(first.columns[0])
    assert column.name in load()
