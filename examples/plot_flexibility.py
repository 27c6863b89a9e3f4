"""
Underfitting and overfitting
============================

Watch the training error and the held-out error part ways along ``k`` and ``cp``.
"""

# %%
# A flexible model can always fit its training rows better. Resampling shows when that stops
# helping on other rows.
import matplotlib.pyplot as plt
import numpy as np

from sklearn_caretlike import error_decomposition, held_out_residuals, post_resample, train
from sklearn_caretlike.datasets import load_sacramento

homes = load_sacramento()
formula = "price ~ sqft + latitude + longitude"


def plot_both_errors(model, parameter):
    """Draw a model's tuning profile, and add each candidate's error on its own training rows."""
    values, errors = model.results_[parameter], []
    for value in values:
        fixed = model.method_params or {}
        fit = train(
            formula,
            homes,
            model.method,
            preprocess=model.preprocess,
            method_params=fixed | {parameter: value},
            cv="none",
        )
        errors.append(post_resample(homes["price"], fit.fitted_values_)["RMSE"])
    ax = model.plot()
    ax.plot(values, errors, "--", color="grey")
    ax.annotate("training rows", (values[2], errors[2]), (8, -12), textcoords="offset points")
    ax.set(xscale="log", ylabel="RMSE")


# %%
# The number of neighbours
# ------------------------
# With ``k = 1`` each house predicts itself, and others badly. With hundreds of neighbours every
# prediction is near the mean. Distances depend on units, so the columns are scaled first.
knn = train(
    formula,
    homes,
    "knn",
    preprocess=["center", "scale"],
    tune_grid={"k": [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]},
    cv=10,
    random_state=1,
)
plot_both_errors(knn, "k")

# %%
# Bias and variance
# -----------------
# The bootstrap predicts each house from many training sets. With a small ``k`` those predictions
# vary; with a large one they agree, but are off.
_, ax = plt.subplots(figsize=(6.4, 2.8), layout="constrained")
for k in [1, 16, 512]:
    fit = train(
        formula, homes, "knn", preprocess="scale", method_params={"k": k}, cv="boot", random_state=1
    )
    error_decomposition(fit).plot(ax, name=f"k = {k}")

# %%
# The size of a tree
# ------------------
# A split must remove the share ``cp`` of the error, so a smaller ``cp`` grows a larger tree.
# ``"oneSE"`` prunes to the simplest tree that is about as good as the best.
tree = train(
    formula,
    homes,
    "rpart",
    tune_grid={"cp": np.geomspace(0.0001, 0.3, 12)},
    method_params={"minsplit": 2, "minbucket": 1},
    cv=10,
    selection="oneSE",
    random_state=1,
)
plot_both_errors(tree, "cp")

# %%
# The chosen tree is small enough to read.
tree.final_model_.plot()

# %%
# Its predictions come in steps, one for each leaf, so its residuals fall into stripes.
held_out_residuals(tree).plot()
plt.show()
