"""
Fit and judge
=============

Split a table, fit a model, read it, and judge it on new rows: first for a number, then for classes.
"""

# sphinx_gallery_thumbnail_path = "_static/workflow.png"

# %%
# Split
# -----
# Hold out a fifth of the house sales, with a like spread of prices on both sides.
from sklearn_caretlike import (
    ConfusionReport,
    StratifiedPartition,
    TrainControl,
    post_resample,
    train,
)
from sklearn_caretlike.datasets import load_credit, load_sacramento

partition = StratifiedPartition(p=0.8, random_state=1)
train_set, test_set = partition.partition(load_sacramento(), "price")

# %%
# Predict a number
# ----------------
# The formula names the outcome and the predictors; a dot stands for all other columns. ``"none"``
# fits once, with no resampling. The fit itself is ``model.final_model_``, and
# ``model.coefficients()`` returns this table as a data frame.
model = train("price ~ . - city - zip", train_set, method="lm", cv=TrainControl("none"))
print(model.summary())

# %%
# Score the fitted values, and then the predictions for sales that the model has not seen. Only the
# second score says how well it predicts.
scores = post_resample(train_set["price"], model.fitted_values_).to_frame("training")
scores["test"] = post_resample(test_set["price"], model.predict(test_set))
print(scores.round(2))

# %%
# Predict a class
# ---------------
# An outcome of text or categories makes ``glm`` a logistic regression; for classes coded as
# numbers, write ``factor(y) ~ .``. Ten-fold cross-validation estimates the performance from the
# training rows alone, and fills in the missing values anew in each fold.
train_set, test_set = partition.partition(load_credit(), "Status")
model = train(
    "Status ~ .",
    train_set,
    method="glm",
    preprocess="medianImpute",
    cv=TrainControl("cv", number=10),
    metric="ROC",
    random_state=1,
)
print(model)

# %%
# An odds ratio above 1 raises the odds of ``good``, the later label in sorted order.
terms = ["Seniority", "Records_yes", "Job_partime"]
print(model.coefficients().loc[terms, ["estimate", "odds_ratio"]].round(2))

# %%
# On the test set, most good loans are recognised, but about half of the bad ones are missed.
print(ConfusionReport.from_estimator(model, test_set, test_set["Status"]))
