"""A fitted model that one process saves predicts the same in another."""

import os
import pickle
import subprocess
import sys

from numpy.testing import assert_array_equal

from sklearn_caretlike import train

PREDICT = """
import pickle, sys
models, table = pickle.load(sys.stdin.buffer)
pickle.dump([model.predict(table) for model in models], sys.stdout.buffer)
"""


def test_another_process_predicts_the_same(penguins):
    options = {"cv": 2, "tune_length": 2, "random_state": 0}
    models = [
        train("body_mass_g ~ log(bill_length_mm) * sex + island", penguins, method="lm", **options),
        train("body_mass_g ~ .", penguins, method="glmnet", **options),
        train("species ~ .", penguins, method="rf", method_params={"ntree": 10}, **options),
        train("species ~ .", penguins, method="gbm", **options),
        train("sex ~ .", penguins, method="knn", preprocess=["YeoJohnson", "pca"], **options),
    ]
    other = subprocess.run(
        [sys.executable, "-W", "error", "-c", PREDICT],
        input=pickle.dumps((models, penguins)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONHASHSEED": "random"},  # so that sets of names change their order
        check=True,
    )
    for model, predicted in zip(models, pickle.loads(other.stdout), strict=True):
        assert_array_equal(predicted, model.predict(penguins))
