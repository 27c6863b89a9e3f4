"""``Resamples``: the resampled scores of several models, side by side."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .._display.comparison_plots import plot_boxes, plot_dots
from .._display.numbers import format_table, format_value
from .._display.report import Block, Grid, Printable
from .._display.style import short_names
from .._messages import check_choice, check_number, counted, quoted, warn
from .._public import public
from ..metrics._definitions import METRICS
from ..tuning import TrainClassifier, TrainRegressor

_SHARE_SPLITS = (
    "Use compare(), or fit every model to the same rows with the same cv, groups and integer "
    "random_state."
)


@public()
class Resamples(Printable):
    """Compare fitted models by their resampled scores, as caret's ``resamples`` does.

    Parameters
    ----------
    models : dict
        Fitted :class:`TrainRegressor` or :class:`TrainClassifier` objects, by name.
    metric : str, optional
        The score that ranks them. By default, the one that tuned the first model, if all have it.

    Attributes
    ----------
    leaderboard_ : pandas.DataFrame
        A row for each model, best first: the scores that all report, as in their ``results_``,
        and ``fit_time``, the seconds spent on tuning and the final fit.
    models_ : dict
        The fitted models, in the order given.
    best_name_ : str
        The name of the model that leads. A tie goes to the one given first.
    best_model_ : TrainRegressor or TrainClassifier
        That model.
    metric_ : str
        The score that ranks the models.
    metrics_ : list of str
        The scores that all the models report.
    values_ : pandas.DataFrame
        A row for each resample, and a column for each (metric, model).
    failures_ : dict
        The error of each method that :func:`compare` could not fit, as text, by name.

    Examples
    --------
    >>> from sklearn_caretlike import Resamples, train
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> homes = load_sacramento()
    >>> beds = train("price ~ beds", homes, cv=10, random_state=1)
    >>> size = train("price ~ sqft", homes, cv=10, random_state=1)
    >>> Resamples({"beds": beds, "size": size}).best_name_
    'size'
    """

    def __init__(self, models: Mapping[str, Any], *, metric: str | None = None) -> None:
        _check_models(models)
        self.models_ = dict(models)
        self.failures_: dict[str, str] = {}
        first = next(iter(models.values()))
        self.metrics_ = _shared_metrics(models)
        usual = first.metric_ if first.metric_ in self.metrics_ else self.metrics_[0]
        self.metric_ = usual if metric is None else check_choice("metric", metric, self.metrics_)
        self.values_ = pd.DataFrame(
            {(m, name): models[name].resamples_[m] for m in self.metrics_ for name in models}
        ).rename_axis(index="Resample", columns=["metric", "model"])
        board = pd.DataFrame(
            [
                [*model.results_[self.metrics_].iloc[model.best_index_], model.fit_time_]
                for model in models.values()
            ],
            index=pd.Index(list(models), name="model"),
            columns=[*self.metrics_, "fit_time"],
        )
        if board[self.metric_].isna().all():
            raise ValueError(f"{self.metric_} is undefined for every model. Pass another metric.")
        self.leaderboard_ = board.sort_values(
            self.metric_, ascending=not _greater_is_better(self.metric_), kind="stable"
        )
        self.best_name_ = self.leaderboard_.index[0]
        self.best_model_ = models[self.best_name_]
        if mismatch := self._outcome_mismatch():
            warn(mismatch)

    def summary(self) -> pd.DataFrame:
        """Describe the spread of each score over the resamples.

        Returns
        -------
        pandas.DataFrame
            By (metric, model): the minimum, quartiles, mean and maximum under caret's names, and
            ``NA's``, the number of resamples left out because the score is undefined.
        """
        values = self.values_
        sizes = [len(self.models_[name].resamples_) for _, name in values.columns]
        return pd.DataFrame(
            {
                "Min.": values.min(),
                "1st Qu.": values.quantile(0.25),
                "Median": values.median(),
                "Mean": values.mean(),
                "3rd Qu.": values.quantile(0.75),
                "Max.": values.max(),
                "NA's": sizes - values.count(),
            }
        )

    def diff(
        self, metric: str | None = None, *, test: str = "corrected", level: float = 0.95
    ) -> pd.DataFrame:
        """Test the difference between every two models, resample by resample.

        Parameters
        ----------
        metric : str, optional
            One of ``metrics_``; by default all of them.
        test : {"corrected", "plain"}, default="corrected"
            ``"corrected"`` allows for the overlap of the training sets (Nadeau and Bengio, 2003).
            ``"plain"`` is caret's paired t-test, which takes the resamples as independent, and so
            finds too many differences.
        level : float, default=0.95
            The confidence with which all of one metric's intervals hold together.

        Returns
        -------
        pandas.DataFrame
            By (metric, first, second): ``difference`` (first minus second), its interval from
            ``lower`` to ``upper``, ``p_value``, ``p_adjusted``, and ``n``, the number of resamples
            where both scores are defined. The intervals and ``p_adjusted`` allow for the number
            of pairs, by Bonferroni's rule. Models that always score alike have a p-value of 1.
        """
        metrics = (
            self.metrics_ if metric is None else [check_choice("metric", metric, self.metrics_)]
        )
        check_choice("test", test, ("corrected", "plain"))
        check_number("level", level, 0, 1, strict=True)
        if obstacle := self._obstacle_to_pairing():
            raise ValueError(obstacle)
        pairs, values = list(combinations(self.models_, 2)), self.values_
        gaps = pd.DataFrame(
            {(m, a, b): values[m, a] - values[m, b] for m in metrics for a, b in pairs}
        ).rename_axis(columns=["metric", "first", "second"])
        ratio = self.best_model_._splits["held_out_ratio"] if test == "corrected" else 0
        mean, count, error = gaps.mean(), gaps.count(), _standard_errors(gaps, ratio)
        # Without this allowance, rounding error would pass for a steady difference.
        noise = [1e-12 * values[m][[a, b]].abs().max(axis=None) for m, a, b in gaps.columns]
        alike = (gaps.abs().max() <= noise) & (count > 1)
        error = error.where(error > noise).mask(alike, 0)
        if untested := gaps.columns[error.isna()].tolist():
            warn(
                f"There is no test for {quoted(untested, 3)}: the difference is defined in fewer "
                "than two resamples, or is the same in all. Use more, or larger, held-out sets."
            )
        p_value = 2 * stats.t.sf((mean.abs() / error).mask(alike, 0), count - 1)
        margin = error * stats.t.isf((1 - level) / len(pairs) / 2, count - 1)
        return pd.DataFrame(
            {
                "difference": mean,
                "lower": (mean - margin).mask(alike, 0),
                "upper": (mean + margin).mask(alike, 0),
                "p_value": p_value,
                "p_adjusted": np.minimum(p_value * len(pairs), 1),
                "n": count,
            }
        )

    def plot(self, ax: Any = None, *, kind: str = "box", metric: str | None = None) -> Any:
        """Draw the models' resampled scores, with the best mean on top.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default a new figure.
        kind : {"box", "dot"}, default="box"
            A box of each model's scores, or their mean with a 95% interval that allows for the
            overlap of the training sets. Models whose intervals overlap may still differ: see
            :meth:`diff`.
        metric : str, optional
            One of ``metrics_``; by default ``metric_``.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        check_choice("kind", kind, ("box", "dot"))
        metric = self.metric_ if metric is None else check_choice("metric", metric, self.metrics_)
        means = self.values_[metric].mean()
        means = means.sort_values(ascending=not _greater_is_better(metric), kind="stable")
        scores = self.values_[metric][means.index]
        if kind == "box":
            return plot_boxes(scores, metric, ax)
        ratios = np.array([self.models_[name]._splits["held_out_ratio"] for name in means.index])
        margin = _standard_errors(scores, ratios) * stats.t.isf(0.025, scores.count() - 1)
        note = "Means and 95% intervals" if margin.notna().any() else "One score for each model"
        return plot_dots(pd.DataFrame({"mean": means, "margin": margin}), metric, note, ax)

    def _outcome_mismatch(self) -> str | None:
        """Say so if two models were judged against different things."""
        one_sided = any(METRICS[m].one_sided for m in self.metrics_ if m in METRICS)
        (name, model), *others = self.models_.items()
        for other_name, other in others:
            both = quoted([name, other_name])
            truth, other_truth = _truth(model).align(_truth(other), join="inner", axis=0)
            if not np.array_equal(truth, other_truth):
                return (
                    f"The models {both} were scored on different outcomes or weights, so their "
                    f"scores are not comparable. {_SHARE_SPLITS}"
                )
            if one_sided and model.pos_label_ != other.pos_label_:
                return f"The models {both} have different positive classes. Pass one pos_label."
        return None

    def _split_mismatch(self) -> str | None:
        (name, model), *others = self.models_.items()
        for other_name, other in others:
            if other._splits["fingerprint"] != model._splits["fingerprint"]:
                return (
                    f"The models {quoted([name, other_name])} were scored on different splits, so "
                    f"their scores cannot be paired. {_SHARE_SPLITS}"
                )
        return None

    def _obstacle_to_pairing(self) -> str | None:
        if len(self.models_) < 2:
            return f"A difference needs two models; there is only {quoted(self.models_)}."
        if single := [name for name, model in self.models_.items() if len(model.resamples_) < 2]:
            return (
                f"There is only one score for {quoted(single)}, as with cv='LOOCV', 'oob' or one "
                "split, and a test needs several. Use cv='repeatedcv'."
            )
        return self._outcome_mismatch() or self._split_mismatch()

    def _report(self) -> list[Block]:
        plans = dict.fromkeys(model._setup["plan"] for model in self.models_.values())
        cells = format_table(self.leaderboard_[self.metrics_])
        cells["Seconds"] = self.leaderboard_["fit_time"].map("{:.2f}".format)
        best = "largest" if _greater_is_better(self.metric_) else "smallest"
        settings = [f"{k} = {format_value(v)}" for k, v in self.best_model_.best_params_.items()]
        chosen = f", with {', '.join(settings)}" if settings else ""
        undefined = self.summary()["NA's"]
        notes = [
            f"{self.best_name_!r} has the {best} {self.metric_}{chosen}.",
            *(
                f"{metric} is undefined for {name!r} in {counted(count, 'resample')}."
                for (metric, name), count in undefined[undefined > 0].items()
            ),
            self._outcome_mismatch() or self._split_mismatch(),
            *(f"{name!r} failed. {error}" for name, error in self.failures_.items()),
        ]
        return [
            f"Comparison of {counted(len(self.models_), 'model')}",
            f"Resampling: {'; '.join(plans)}",
            Grid(cells.set_axis(short_names(cells.index, 48))),
            "\n".join(filter(None, notes)),
        ]


def _check_models(models: Any) -> None:
    if not isinstance(models, Mapping) or not models:
        raise ValueError(
            "models must be a dict of one or more fitted models, such as {'tree': model}; got "
            f"{'an empty one' if isinstance(models, Mapping) else type(models).__name__}."
        )
    for name, model in models.items():
        if not isinstance(name, str):
            raise ValueError(f"A model's name must be text; got {name!r}.")
        if not (
            isinstance(model, TrainRegressor | TrainClassifier) and model.__sklearn_is_fitted__()
        ):
            raise ValueError(
                f"{name!r} is not a fitted TrainRegressor or TrainClassifier. Fit it with train(), "
                "or use compare(), which takes any estimator."
            )
        if model.resamples_.empty:
            raise ValueError(
                f"{name!r} was fitted with cv='none', so it has no scores to compare. Use cv='cv'."
            )


def _shared_metrics(models: Mapping[str, Any]) -> list[str]:
    first, *others = (model._setup["metrics"] for model in models.values())
    if shared := [metric for metric in first if all(metric in other for other in others)]:
        return shared
    raise ValueError(
        f"The models {quoted(models)} have no metric in common. Fit them to one outcome, with the "
        "same metric."
    )


def _greater_is_better(metric: str) -> bool:
    """Any other name than ours is that of a scikit-learn scorer, for which greater is better."""
    return metric not in METRICS or METRICS[metric].greater_is_better


def _truth(model: Any) -> pd.DataFrame:
    """Return the outcome, and any weight, of each row that was held out."""
    rows = model.predictions_.drop_duplicates("rowIndex").set_index("rowIndex")
    return rows.filter(["obs", "weight"])


def _standard_errors(scores: pd.DataFrame, held_out_ratio: float | np.ndarray) -> pd.Series:
    """Return Nadeau and Bengio's standard error of each mean; a ratio of 0 gives the plain one."""
    return scores.std() * np.sqrt(1 / scores.count() + held_out_ratio)
