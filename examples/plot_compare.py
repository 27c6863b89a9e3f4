"""
Compare families of models
==========================

Tune regularised, bagged, boosted and kernel models on the same folds, and test their differences.
"""

# %%
# No method wins on every problem, so try several. Training on a quarter of the loans keeps this
# quick, and leaves a large test set.
import matplotlib.pyplot as plt

from sklearn_caretlike import ConfusionReport, StratifiedPartition, compare, held_out_roc
from sklearn_caretlike.datasets import load_credit

loans = load_credit(dropna=True)
train_set, test_set = StratifiedPartition(p=0.25, random_state=1).partition(loans, "Status")

# %%
# Tune them all
# -------------
# A name gets the method's default grid, and a pair adds settings of its own. With the ``xgboost``
# extra, ``"xgbTree"`` can join the list.
methods = [
    # Regularised: a penalty on the size or the number of the coefficients.
    "ridge",
    "lasso",
    "elasticnet",
    "glmStepAIC",
    # One tree, and then bagged models: averages of fits to bootstrap samples.
    "rpart",
    "treebag",
    ("rf", {"method_params": {"ntree": 100}}),
    ("randomGLM", {"tune_grid": {"maxInteractionOrder": [1]}, "method_params": {"nBags": 10}}),
    # Boosted: each small tree works on the errors of those before it.
    ("adaboost", {"tune_length": 1}),
    ("gbm", {"tune_length": 2}),
    # Kernel: a row is described by its likeness to the training rows.
    "svmRadial",
]
result = compare("Status ~ .", train_set, methods, cv=10, metric="ROC", random_state=1)
print(result)

# %%
# Each box holds the scores of the ten folds.
_, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
result.plot(ax)

# %%
# Which differences are real?
# ---------------------------
# ``diff`` subtracts the scores fold by fold, and adjusts its p-values for the number of pairs. Even
# the five clearest could be chance, so a simple model is a fair choice here.
print(result.diff("ROC").nsmallest(5, "p_adjusted").round(3).to_string())

# %%
# The held-out ROC curves show what averaging many trees gains over one.
_, ax = plt.subplots(layout="constrained")
for name in ["rpart", "rf", "lasso"]:
    held_out_roc(result.models_[name]).plot(ax, name=name)

# %%
# What a penalty does
# -------------------
# As ``lambda`` grows, the lasso shrinks its coefficients and sets one after another to zero, so it
# selects features too. Ridge shrinks them, but keeps them all.
result.models_["lasso"].final_model_.plot()

# %%
# Judge the winner
# ----------------
# The folds chose the winner, which flatters its score a little. The test set had no say.
ConfusionReport.from_estimator(result.best_model_, test_set, test_set["Status"]).plot()
plt.show()
