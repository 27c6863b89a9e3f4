"""
A rare class
============

See accuracy hide a useless model, then mend it by sampling or by moving the threshold.
"""

# sphinx_gallery_thumbnail_number = 2

# %%
# Keep all the good loans and few of the bad, so that under a tenth are bad.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

from sklearn_caretlike import (
    ConfusionReport,
    StratifiedPartition,
    held_out_calibration,
    held_out_precision_recall,
    post_resample,
    thresholder,
    train,
)
from sklearn_caretlike.datasets import load_credit

loans = load_credit(dropna=True)
loans = loans.drop(loans[loans["Status"] == "bad"].sample(frac=0.7, random_state=1).index)
train_set, test_set = StratifiedPartition(p=0.7, random_state=1).partition(loans, "Status")
settings = {"cv": 10, "metric": "ROC", "pos_label": "bad", "random_state": 1}

# %%
# Accuracy misleads
# -----------------
# Calling every loan good would score the "No Information Rate". The model hardly beats that, and
# its sensitivity shows that it misses most bad loans.
plain = train("Status ~ .", train_set, "glm", **settings)
print(ConfusionReport.from_resamples(plain))

# %%
# Balance the classes
# -------------------
# ``sampling`` balances the training rows of each fold, and leaves the held-out rows alone.
up = train("Status ~ .", train_set, "glm", sampling="up", **settings)
down = train("Status ~ .", train_set, "glm", sampling="down", **settings)

# %%
# That hardly changes how the loans are ranked (left). It inflates the probabilities (right), so
# that more of them pass one half.
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4.5), layout="constrained")
for name, model in {"plain": plain, "up": up}.items():
    held_out_precision_recall(model).plot(left, name=name)
    held_out_calibration(model).plot(right, name=name)

# %%
# Or move the threshold
# ---------------------
# A lower threshold finds as many bad loans, and keeps the probabilities honest. Choose it on the
# held-out predictions; ``J`` is sensitivity plus specificity, less 1.
thresholds = thresholder(plain, np.arange(1, 26) / 50)
best = thresholds.table.set_index("prob_threshold")["J"].idxmax()
thresholds.plot().axvline(best, color="grey", linewidth=1)

moved = FixedThresholdClassifier(FrozenEstimator(plain), threshold=best, pos_label="bad")
moved.fit(train_set, train_set["Status"])

# %%
# On the test set, all three remedies give up accuracy to find the bad loans.
models = {"plain": plain, "up": up, "down": down, f"threshold {best}": moved}
metrics = ["Accuracy", "Sens", "Spec", "BalancedAccuracy"]
scores = {
    name: post_resample(test_set["Status"], model.predict(test_set), metrics=metrics)
    for name, model in models.items()
}
print(pd.DataFrame(scores).T.round(2))
plt.show()
