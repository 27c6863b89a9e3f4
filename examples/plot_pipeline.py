"""
Add steps to an existing Pipeline
=================================

Use the filters, a selector, the splitter and the scorer in plain scikit-learn code.
"""

# %%
# Here is a Pipeline such as you may have. It imputes and codes the loans, and multiplies every two
# columns, which makes many that are nearly constant or nearly copies.
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from sklearn_caretlike import (
    ConfusionReport,
    CorrelationFilter,
    NearZeroVarDropper,
    PostResampleScorer,
    StratifiedPartition,
    TrainControl,
    VarImp,
)
from sklearn_caretlike.datasets import load_credit

train_set, test_set = StratifiedPartition(p=0.3, random_state=1).partition(load_credit(), "Status")
X, y = train_set.drop(columns="Status"), train_set["Status"]

columns = make_column_transformer(
    (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")),
    remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    verbose_feature_names_out=False,
)
before = Pipeline(
    [
        ("columns", columns),
        ("products", PolynomialFeatures(interaction_only=True, include_bias=False)),
        ("scale", StandardScaler()),
        ("model", LogisticRegression(C=0.1, max_iter=1000)),
    ]
).set_output(transform="pandas")

folds, roc = TrainControl("cv", number=5, random_state=1), PostResampleScorer("ROC")
print(f"ROC {cross_val_score(before, X, y, cv=folds, scoring=roc).mean():.3f}")

# %%
# Insert the steps
# ----------------
# They are ordinary transformers, so ``GridSearchCV`` tunes them and refits them in each fold.
# Here a small share of the columns scores nearly as well as all of them.
added = [
    ("constant", NearZeroVarDropper()),
    ("copies", CorrelationFilter(cutoff=0.9)),
    ("best", VarImp()),
]
after = Pipeline(before.steps[:2] + added + before.steps[2:])
search = GridSearchCV(after, {"best__max_features": [10, 30, 60]}, cv=folds, scoring=roc).fit(X, y)
print(pd.DataFrame(search.cv_results_)[["param_best__max_features", "mean_test_score"]].round(3))

# %%
# Look inside
# -----------
# Each fitted step knows what it kept.
fitted = search.best_estimator_
for name, step in fitted.steps[1:5]:
    print(f"{len(step.get_feature_names_out()):4} columns after {name!r}")

# %%
VarImp.from_estimator(fitted[-1], fitted[:-1].transform(X), y).plot(top=12)

# %%
# The report takes any fitted classifier.
X_test, y_test = test_set.drop(columns="Status"), test_set["Status"]
ConfusionReport.from_estimator(search, X_test, y_test).plot()
plt.show()
