"""
Filter, compress, rank and select features
==========================================

Drop columns that add nothing, try principal components, and find out how many columns matter.
"""

# %%
# To give the filters some work, add three useless columns to the house sales: a constant, the area
# in other units, and noise.
import matplotlib.pyplot as plt
import numpy as np

from sklearn_caretlike import (
    CorrelationFilter,
    RecursiveFeatureSelector,
    VarImp,
    compare,
    find_correlation,
    near_zero_var,
    train,
)
from sklearn_caretlike.datasets import load_sacramento

homes = load_sacramento().drop(columns=["city", "zip"])
homes["year"] = 2008
homes["square_metres"] = (homes["sqft"] * 0.0929).round()
homes["noise"] = np.random.default_rng(1).normal(size=len(homes))
X, y = homes.drop(columns="price"), homes["price"]

# %%
# Filter
# ------
# The functions name the columns to drop. The steps drop them, and say why.
print(near_zero_var(X), find_correlation(X, cutoff=0.9), end="\n\n")
print(CorrelationFilter(cutoff=0.9).fit(X))

# %%
X = X.drop(columns=near_zero_var(X) + find_correlation(X))
homes = X.assign(price=y)

# %%
# Rank
# ----
# Importance belongs to a model. A linear model ranks by its t statistics, and a forest by the harm
# of shuffling a column, which also credits effects that are not straight lines.
linear = train("price ~ .", homes, "lm", preprocess=["center", "scale"], cv="none")
forest = train("price ~ .", homes, "rf", cv="none", random_state=1)

_, axes = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
for ax, model in zip(axes, [linear, forest], strict=True):
    VarImp.from_estimator(model).plot(ax).set(title=model.method, xlabel="Importance")

# %%
# Compress
# --------
# ``"pca"`` replaces the columns by uncorrelated components that hold 95% of their variance. The
# ranking is then one of components.
compressed = train("price ~ .", homes, "lm", preprocess="pca", cv="none")
print(VarImp.from_estimator(compressed))

# %%
# PCA never looks at the outcome, so check on the same folds whether it helps.
methods = {"columns": "lm", "components": ("lm", {"preprocess": "pca"})}
print(compare("price ~ .", homes, methods, cv=10, random_state=1))

# %%
# Select
# ------
# In each resample, recursive selection ranks the columns and scores the best subset of each size.
# ``"oneSE"`` takes the smallest subset within one standard error of the best.
selector = RecursiveFeatureSelector("lm", sizes=range(1, 7), selection="oneSE", random_state=1)
print(selector.fit(X, y))

# %%
selector.plot()

# %%
# Engineer
# --------
# A formula can also make new columns. Prices need not change steadily from west to east, so let the
# location bend. Here the gain is small.
for formula in [
    "price ~ square_metres + latitude + longitude",
    "price ~ square_metres + poly(latitude, 3) + poly(longitude, 3)",
]:
    model = train(formula, homes, "lm", cv=10, random_state=1)
    print(f"RMSE {model.best_score_:,.0f}  {formula}")
plt.show()
