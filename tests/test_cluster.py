"""The engine on a real Dask cluster, and the sharing of cores with BLAS."""

import os

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_info

from sklearn_caretlike import RecursiveFeatureSelector, TrainRegressor, train
from sklearn_caretlike.tuning import _engine

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    # Without an address, Dask's status pages take a fixed port on every interface.
    pages = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    settings = {"n_workers": 2, "threads_per_worker": 1, **pages}
    with (
        distributed.LocalCluster(host="127.0.0.1", processes=True, **settings) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "rf", "method_params": {"ntree": 10}},
        {"method": "glmnet", "preprocess": "pca"},
        {"method": Ridge(), "tune_grid": {"alpha": [0.1, 10]}, "cv": "boot632"},
    ],
)
def test_a_cluster_gives_identical_results(settings, cluster, sacramento):
    arguments = {"cv": 4, "random_state": 0, **settings}
    alone = train("price ~ . - zip - city", sacramento, **arguments)
    with parallel_config("dask", client=cluster):
        shared = train("price ~ . - zip - city", sacramento, n_jobs=-1, **arguments)
    pd.testing.assert_frame_equal(shared.results_, alone.results_, check_exact=True)
    pd.testing.assert_frame_equal(shared.predictions_, alone.predictions_, check_exact=True)


def test_the_selector_runs_on_a_cluster_too(cluster, sacramento):
    X, y = sacramento[["beds", "baths", "sqft", "type"]], sacramento["price"]
    selector = RecursiveFeatureSelector(Ridge(), cv=4, n_jobs=-1, random_state=0)
    alone = selector.fit(X, y).results_
    with parallel_config("dask", client=cluster):
        pd.testing.assert_frame_equal(selector.fit(X, y).results_, alone, check_exact=True)


def test_the_work_is_done_there_and_the_data_is_sent_once(cluster, sacramento, monkeypatch):
    packed = []

    def count_packing(shared):
        packed.append(1)
        return vars(shared)

    monkeypatch.setattr(_engine._Shared, "__getstate__", count_packing, raising=False)
    counts = []
    for n_tasks in (4, 40):
        packed.clear()
        with parallel_config("dask", client=cluster):
            model = train(
                "price ~ sqft",
                sacramento,
                Ridge(),
                cv=n_tasks,
                metric=lambda *_: os.getpid(),
                n_jobs=-1,
            )
        assert os.getpid() not in set(model.resamples_["score"])
        counts.append(len(packed))
    assert 0 < counts[0] == counts[1]  # Dask also pickles it to name it, whatever the tasks


def blas_threads(*_):
    return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_blas_gets_one_thread_inside_and_its_own_back_afterwards():
    X, before = np.random.default_rng(0).normal(size=(50, 3)), blas_threads()
    model = TrainRegressor(Ridge(), cv=2, metric=blas_threads, n_jobs=2).fit(X, X[:, 0])
    assert (model.best_score_, blas_threads()) == (1, before)
