"""
Split, tune and judge
=====================

Predict which loans go bad, from a table with numbers, categories and missing values.
"""

# %%
# Hold out a fifth of the rows, with the same share of bad loans on both sides.
from sklearn.ensemble import HistGradientBoostingClassifier

from sklearn_caretlike import ConfusionReport, StratifiedPartition, train
from sklearn_caretlike.datasets import load_credit

loans = load_credit()
train_set, test_set = StratifiedPartition(p=0.8, random_state=1).partition(loans, "Status")

# %%
# Any scikit-learn estimator can be tuned.
model = train(
    "Status ~ .",
    train_set,
    method=HistGradientBoostingClassifier(),
    tune_grid={"max_depth": [1, 3, 6]},
    cv=5,
    metric="ROC",
    random_state=1,
)
print(model)

# %%
# Judge the winner on rows that it has never seen.
print(ConfusionReport.from_estimator(model, test_set, test_set["Status"]))
