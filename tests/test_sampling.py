import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as sampled_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from sklearn_caretlike import RecursiveFeatureSelector, TrainClassifier, TrainControl, train
from sklearn_caretlike._data.sample import Sample
from sklearn_caretlike.resampling._sampling import Sampling

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 5))
Y = np.repeat(["rare", "usual"], [40, 160])


class Jitter(BaseEstimator):
    """Makes up rows of the rare class, as SMOTE does."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit_resample(self, X, y):
        rng, rare = np.random.default_rng(self.random_state), np.flatnonzero(y == "rare")
        rows = rng.choice(rare, len(y) - 2 * len(rare))
        return np.vstack([X, rng.normal(X[rows], 0.01)]), np.append(y, y[rows])


class EveryOther:
    def fit_resample(self, X, y):
        self.sample_indices_ = np.arange(0, len(y), 2)
        return X[::2], y[::2]


def fit(method, sampling, fit_params=None, **params):
    model = TrainClassifier(method, sampling=sampling, **{"cv": 4, "random_state": 0, **params})
    return model.fit(X, Y, **fit_params or {})


@given(st.lists(st.integers(0, 199), min_size=1), st.integers(0, 99))
def test_draws_balance_the_given_rows(rows, seed):
    rows, sample = np.array(rows), Sample(None, np.arange(200) % 3)
    sizes = np.bincount(rows % 3)
    up, down = (Sampling(way, seed=seed).draw(sample, rows) for way in ("up", "down"))
    assert_array_equal(np.bincount(up % 3), (sizes > 0) * sizes.max())
    assert_array_equal(np.bincount(down % 3), (sizes > 0) * sizes[sizes > 0].min())
    assert set(down) <= set(rows) == set(up)


@pytest.mark.parametrize("preprocess", [None, "pca"])
@pytest.mark.parametrize("sampling", ["up", "down", Jitter()])
def test_training_rows_are_balanced_and_held_out_rows_are_not(sampling, preprocess):
    model = fit(DummyClassifier(), sampling, preprocess=preprocess)
    assert_allclose(model.predictions_["prob_rare"], 0.5)
    assert_allclose(model.predict_proba(X), 0.5)
    assert_array_equal(np.sort(model.predictions_["rowIndex"]), np.arange(200))
    assert model._splits == fit(DummyClassifier(), None)._splits


@pytest.mark.parametrize("sampling", ["up", Jitter()])
@pytest.mark.parametrize(
    "method", [DecisionTreeClassifier(), make_pipeline(SelectKBest(k=2), KNeighborsClassifier(1))]
)
def test_noise_scores_at_chance(method, sampling):
    assert abs(fit(method, sampling, metric="BalancedAccuracy").best_score_ - 0.5) < 0.1


def test_a_nested_search_keeps_copies_together():
    inner = TrainClassifier(KNeighborsClassifier(1), cv=4, metric="BalancedAccuracy")
    assert abs(fit(inner, "up").final_model_.best_score_ - 0.5) < 0.1


@pytest.mark.parametrize("sampling", ["up", "down", Jitter()])
def test_scores_do_not_depend_on_the_shortcut_or_the_other_candidates(sampling):
    quick = fit("glm", sampling, metric="logLoss", cv=TrainControl("boot", 3))
    plain = fit(quick.final_model_, sampling, metric="logLoss", cv=TrainControl("boot", 3))
    assert_allclose(quick.best_score_, plain.best_score_, rtol=1e-6)
    both = fit(KNeighborsClassifier(), sampling, tune_grid={"n_neighbors": [1, 5]}, n_jobs=2)
    assert both.results_["Accuracy"][1] == fit(KNeighborsClassifier(), sampling).best_score_


@pytest.mark.parametrize("sampling", ["up", "down", Jitter()])
def test_boot632_scores_the_final_model_on_the_original_rows(sampling):
    model = fit("glm", sampling, cv=TrainControl("boot632", 3), preprocess="pca")
    assert_array_equal(pickle.loads(pickle.dumps(model)).fitted_values_, model.predict(X))
    apparent, held_out = np.mean(model.fitted_values_ == Y), model.resamples_["Accuracy"].mean()
    assert_allclose(model.best_score_, held_out + (apparent - held_out) / np.e)


@pytest.mark.parametrize(("sampling", "share"), [("up", 3 / 4), (EveryOther(), 3 / 7)])
def test_weights_follow_their_rows(sampling, share):
    model = fit(DummyClassifier(), sampling, {"sample_weight": np.where(Y == "rare", 3, 1)})
    assert_allclose(model.predict_proba(X)[:, 0], share)


@pytest.mark.parametrize(("sampling", "name"), [("up", "up-sampling"), (Jitter(), "Jitter")])
def test_train_takes_text_columns_and_prints_the_sampling(sampling, name):
    data = pd.DataFrame({"x": X[:, 0], "kind": np.resize(list("abc"), 200), "y": Y})
    model = train("y ~ .", data, sampling=sampling, cv=3, random_state=0)
    assert f"Additional sampling using {name}\n" in str(model)
    assert_array_equal(model.predict(data), model.fitted_values_)


def test_misuse_is_explained():
    groups = {"groups": np.arange(200) % 20}
    with pytest.raises(ValueError, match="must be 'up', 'down' or a sampler"):
        fit("glm", "smote")
    with pytest.raises(ValueError, match="cannot judge a model with sampling"):
        fit("rf", "up", cv="oob")
    with pytest.raises(ValueError, match="case weights cannot reach"):
        fit("glm", Jitter(), {"sample_weight": np.ones(200)})
    with pytest.raises(ValueError, match="groups cannot reach"):
        fit(TrainClassifier(), Jitter(), groups)
    assert len(fit("glm", Jitter(), groups).predictions_) == 200


def test_smote_scores_as_in_imbalanced_learn_s_pipeline():
    cv, knn = TrainControl("cv", 4, random_state=0), KNeighborsClassifier()
    model = fit(knn, SMOTE(), cv=cv, preprocess=StandardScaler())
    peer = sampled_pipeline(StandardScaler(), SMOTE(random_state=0), knn)
    assert_allclose(model.resamples_["Accuracy"], cross_val_score(peer, X, Y, cv=cv))
    assert_array_equal(model.fitted_values_, peer.fit(X, Y).predict(X))


def test_a_nested_selector_scores_noise_at_chance():
    selector = RecursiveFeatureSelector(DecisionTreeClassifier(), cv=4)
    model = fit(selector, "up", metric="BalancedAccuracy")
    assert abs(model.best_score_ - 0.5) < 0.1
    assert model.final_model_.results_["Accuracy"].max() < 0.65  # about 0.9 if copies leak


def test_a_forest_with_copies_is_not_ranked_out_of_bag():
    params = {"cv": "none", "method_params": {"ntree": 20}}
    assert "out-of-bag" in fit("rf", "down", **params)._ranking()["measure"]
    assert "impurity" in fit("rf", "up", **params)._ranking()["measure"]
