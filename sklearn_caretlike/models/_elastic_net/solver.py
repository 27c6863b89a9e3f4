"""Proximal Newton steps for many elastic nets side by side.

The problems share a design, and differ in their row weights and penalties. So their linear
predictors and gradients are two matrix products, and each keeps its Hessian for as long as the
steps that it gives make good progress.
"""

import numpy as np

from .._families import weighted_gram
from .design import Design
from .layout import Curvature, Penalty, Scratch

MAX_STEPS = 200
GOOD_PROGRESS = 0.1
"""A step that leaves more than this share of the violation calls for a new Hessian."""
INNER_SHARE = 0.01
"""The quadratic is only an approximation, so it is solved to this share of the violation."""
SINGLE_PRECISION_SHARE = 1e-5
"""Rounding to single precision blurs what is left of the violation below this share."""
ROWS_PER_BLOCK = 32
"""Compiled loops are fastest over whole blocks of vector registers."""


class Solver:
    """Holds the current solution of each problem, and moves it to each new penalty.

    Parameters
    ----------
    design : Design
        The columns and the outcome.
    shares : ndarray of shape (weightings, rows)
        Row weights that sum to 1.
    spreads : ndarray of shape (weightings, 1 + columns)
        The SD of each column under each weighting, by which its penalty is scaled.
    of : ndarray of shape (problems,)
        The weighting of each problem.
    l1_ratio : ndarray of shape (problems,)
        glmnet's alpha.
    tolerance : float
        The violation allowed, in SDs of the outcome and the column.
    """

    def __init__(
        self,
        design: Design,
        shares: np.ndarray,
        spreads: np.ndarray,
        of: np.ndarray,
        l1_ratio: np.ndarray,
        tolerance: float,
    ) -> None:
        from . import kernels

        self.kernels, self.design, self.shares = kernels, design, shares[of]
        self.is_linear = design.family.name == "gaussian"
        n_equations, size = len(design.y), design.n_coefficients
        scale = design.outcome_scale(shares)[of, None]
        scale = np.where(scale > 0, scale, 1 + np.abs(design.y).max())
        self.scale = scale[:, 0]
        spread = np.tile(spreads[of], n_equations)
        is_intercept = np.arange(size) % design.Z.shape[1] == 0
        self.unit_l1 = l1_ratio[:, None] * spread
        self.unit_l2 = (1 - l1_ratio[:, None]) * spread**2 / (scale if self.is_linear else 1)
        self.slack = tolerance * scale * (spread + is_intercept)

        self.beta = np.zeros((len(of), size))
        self.beta[:, is_intercept] = design.family.link(design.y @ self.shares.T).T
        self.gradient = np.empty_like(self.beta)
        self.mean = np.empty((len(of), *design.y.shape))
        state_size = size if design.has_hessian else design.y.size + len(design.y[0])
        self.state = np.empty(state_size)
        self.work = Scratch._make(
            [*np.empty((2, size), np.uint64), *np.empty((4, size)), np.empty(state_size)]
        )
        self.everyone = np.arange(len(of))
        self.is_stale = np.ones(len(of), dtype=bool)
        self.is_exact = self.is_linear and design.has_hessian
        if self.is_exact:  # one Gram matrix serves a weighting's problems for good
            self.of, self.is_stale[:] = of, False
            self.hessians = np.array([weighted_gram(design.Z, row) for row in shares])
            self.moments = (self.shares * design.y) @ design.Z
        elif design.has_hessian:
            self.of, self.hessians = self.everyone, np.empty((len(of), size, size))
        self._evaluate(self.everyone)
        self.place, self.fall = np.full((2, len(of)), np.nan)
        self.earlier = (self.beta, self.gradient)

    def solve(self, strength: np.ndarray, share: float = 1) -> np.ndarray:
        """Move each problem to its lambda, within a share of the tolerance. Say which got there."""
        if self.design.has_root:
            self._extrapolate(strength)
        penalty = Penalty(
            strength[:, None] * self.unit_l1, strength[:, None] * self.unit_l2, share * self.slack
        )
        worst, active = np.empty(len(strength)), self.everyone
        before = np.full(len(strength), np.inf)
        for _ in range(MAX_STEPS):
            self.kernels.measure_violations(self.gradient, self.beta, penalty, active, worst)
            active = active[~(worst[active] <= 1)]
            if not len(active):
                break
            if self.is_linear:
                blur = SINGLE_PRECISION_SHARE if self.design.has_root else 0
                self._descend(active, penalty, np.maximum(blur * worst, 0.5))
                self._evaluate(active)
                continue
            self.is_stale[active] |= worst[active] > GOOD_PROGRESS * before[active]
            before[active] = worst[active]
            start, slope = self.beta[active], self.gradient[active]
            self._descend(active, penalty, np.maximum(INNER_SHARE * worst, 0.5))
            self._shorten_overshoots(active, start, slope, penalty)
        return worst <= 1

    def _extrapolate(self, strength: np.ndarray) -> None:
        """Start further along the line through the last two solutions."""
        # The path is nearly straight in lambda for least squares, and else in its logarithm.
        place = strength if self.is_linear else np.log(np.maximum(strength, 1e-300))
        fall = self.place - place
        reach = np.divide(fall, self.fall, out=np.zeros_like(fall), where=self.fall > 0)
        reach = reach.clip(0, 1)[:, None]
        (beta, gradient), self.earlier = self.earlier, (self.beta, self.gradient)
        self.place, self.fall = place, fall
        ahead = self.beta + reach * (self.beta - beta)
        if self.is_linear:  # the gradient follows the same line
            self.beta, self.gradient = ahead, self.gradient + reach * (self.gradient - gradient)
        else:
            self.beta = np.where(ahead * self.beta > 0, ahead, 0)
            self._evaluate(self.everyone)

    def _evaluate(self, which: np.ndarray) -> None:
        """Bring the means and the negative gradients of the loss up to date."""
        design = self.design
        if self.is_exact:
            products = self.hessians[self.of[which]] @ self.beta[which, :, None]
            self.gradient[which] = self.moments[which] - products[:, :, 0]
            return
        at = slice(None) if len(which) == len(self.everyone) else which
        mean = self.mean[at] = design.family.mean(design.linear_predictor(self.beta[at]))
        residuals = np.subtract(design.y, mean, out=mean)
        residuals *= self.shares[at, None]
        self.gradient[at] = (residuals.reshape(-1, mean.shape[2]) @ design.Z).reshape(
            len(which), -1
        )

    def _descend(self, which: np.ndarray, penalty: Penalty, enough: np.ndarray) -> None:
        design, family = self.design, self.design.family
        if design.has_hessian:
            for b in which[self.is_stale[which]].tolist():
                self.hessians[b] = family.information(design.Z, self.mean[b], self.shares[b])
            self.is_stale[which] = False
            shape = Curvature(self.hessians[0], design.columns, np.empty((0, 0, 0)))
            arguments = (self.gradient, self.beta, penalty, self.work, enough, self.state)
            self.kernels.descend_each(self.hessians, shape, which, self.of, *arguments)
            return
        for b in which.tolist():
            by_row = family.bends(self.mean[b], self.shares[b])
            curvature = Curvature(np.empty((0, 0)), design.columns, by_row)
            own = Penalty(*(part[b] for part in penalty))
            if design.has_root:
                self._descend_packed(b, curvature, own, enough[b])
            else:
                self.kernels.descend(
                    curvature, self.state, self.gradient[b], self.beta[b], own, self.work, enough[b]
                )

    def _descend_packed(self, b: int, shape: Curvature, penalty: Penalty, enough: float) -> None:
        """Descend on a single-precision copy of the working columns, which fits in the cache.

        Only the Hessian is rounded. The gradient is exact, so the steps end at the same minimum.
        """
        gradient, beta, bends = self.gradient[b], self.beta[b], shape.by_row[0, 0]
        size = self.kernels.choose_working(gradient, beta, penalty, self.work.working)
        working, rows = self.work.working[:size].astype(np.intp), np.flatnonzero(bends)
        root = np.zeros((size, len(rows) + -len(rows) % ROWS_PER_BLOCK), np.float32)
        self.kernels.pack(
            self.design.Z.T, working, rows.astype(np.uint64), np.sqrt(bends[rows]), root
        )
        state, image = np.empty((2, root.shape[1]), np.float32)
        unit = self.scale[b]  # keeps the state within the range of single precision
        packed = beta[working] / unit
        self.kernels.descend(
            shape._replace(root=root),
            state,
            gradient[working] / unit,
            packed,
            Penalty(penalty.l1[working] / unit, penalty.l2[working], penalty.slack[working] / unit),
            self.work._replace(image=image),
            enough,
        )
        beta[working] = packed * unit

    def _shorten_overshoots(
        self, which: np.ndarray, start: np.ndarray, slope: np.ndarray, penalty: Penalty
    ) -> None:
        """Halve each step until it lowers the objective, judged by the slopes at its two ends."""
        for _ in range(MAX_STEPS):
            self._evaluate(which)
            end, gradient = self.beta[which], self.gradient[which]
            step = end - start
            # Over a short step the loss is nearly quadratic. Over a long one, convexity bounds it.
            is_short = np.abs(step).sum(axis=1, keepdims=True) < 1
            gain = step * np.where(is_short, (slope + gradient) / 2, gradient)
            gain -= penalty.l1[which] * (np.abs(end) - np.abs(start))
            gain -= penalty.l2[which] * step * (start + end) / 2
            if not (failed := ~(gain.sum(axis=1) >= -1e-15)).any():
                return
            which, start, slope = which[failed], start[failed], slope[failed]
            self.beta[which], self.is_stale[which] = start + step[failed] / 2, True
