"""Every public estimator, found by discovery, is held to scikit-learn's contract."""

import importlib
import inspect
import pickle
import pickletools
import pkgutil
import subprocess
import sys

import pytest
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import estimator_checks as checks

import sklearn_caretlike

PUBLIC_MODULES = [sklearn_caretlike] + [
    importlib.import_module(f"sklearn_caretlike.{module.name}")
    for module in pkgutil.iter_modules(sklearn_caretlike.__path__)
    if not module.name.startswith("_")
]
PUBLIC = {name: getattr(module, name) for module in PUBLIC_MODULES for name in module.__all__}
ESTIMATORS = [
    cls for cls in PUBLIC.values() if inspect.isclass(cls) and issubclass(cls, BaseEstimator)
]
TRANSFORMERS = [cls for cls in ESTIMATORS if hasattr(cls, "transform")]

# scikit-learn's checks use tiny, separable data with class codes, of which we rightly warn.
pytestmark = pytest.mark.filterwarnings(
    "ignore:The predictors separate the outcome",
    "ignore:The outcome holds the whole numbers",
    "ignore:Only one row has the class",
    "ignore:The covariance of class",
)


def test_discovery_finds_the_estimators():
    names = {cls.__name__ for cls in ESTIMATORS}
    assert {"TrainRegressor", "ConfusionReport", "GLMClassifier", "DummyCoder"} <= names


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_check_estimator(cls):
    results = checks.check_estimator(cls(), on_fail=None, on_skip=None)
    not_passed = {r["check_name"]: r["exception"] for r in results if r["status"] != "passed"}
    if cls.__name__.startswith("Forest"):  # as scikit-learn waives it for its own forests
        del not_passed["check_sample_weight_equivalence_on_dense_data"]
    assert not_passed == {}
    assert len(results) >= 40


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_column_names(cls):
    checks.check_dataframe_column_names_consistency(cls.__name__, cls())


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("cls", TRANSFORMERS)
@pytest.mark.parametrize(
    "check",
    [
        checks.check_get_feature_names_out_error,
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_set_output_transform,
        checks.check_set_output_transform_pandas,
        checks.check_global_output_transform_pandas,
        checks.check_set_output_transform_polars,
        checks.check_global_set_output_transform_polars,
    ],
)
def test_output_names_and_containers(cls, check):
    check(cls.__name__, cls())


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_pickles_name_public_paths_only(cls, penguins):
    estimator = cls()
    X = penguins[["bill_depth_mm", "flipper_length_mm"]]
    estimator.fit(X, penguins["sex" if is_classifier(estimator) else "bill_length_mm"])
    texts = [arg for _, arg, _ in pickletools.genops(pickle.dumps(estimator))]
    named = {text for text in texts if isinstance(text, str) and "sklearn_caretlike" in text}
    assert named
    assert named <= {module.__name__ for module in PUBLIC_MODULES}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_have_an_example(name):
    assert ">>>" in PUBLIC[name].__doc__


def test_importing_loads_no_heavy_library():
    code = "import sys, sklearn_caretlike; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "sklearn_caretlike" in loaded.stdout.split()
    assert {"numba", "formulaic", "matplotlib"}.isdisjoint(loaded.stdout.split())
