"""Build a report from scored samples at any threshold, and find the threshold with the best F1."""

from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np
from numpy.typing import ArrayLike

from ..core.counts import Counts
from ..core.expressions import Array
from ..core.formulas import METRIC_FORMULAS
from ..counting.float_evaluation import evaluate_floats
from ..messages import format_list
from ..reports.constructors import from_matrix
from ..reports.report import Report
from ..validation import targets
from ..validation.label_encoding import Label, encode_labels

SLIDER_STEP_COUNT = 100
MIN_USEFUL_STEPS = 10


class ThresholdSweep:
    """A sample is predicted positive when its score is at or above the threshold."""

    def __init__(self, y_true: ArrayLike, scores: ArrayLike, positive: Label | None = None) -> None:
        targets.check_index_alignment(y_true, scores, "scores")
        true, _ = targets.check_targets(y_true, y_true)
        values = _check_scores(scores, targets.count_samples(true))
        if targets.is_two_dimensional(true):
            raise ValueError(
                "y_true must have one label per sample, got a 2-D table. Pass one of its columns."
            )
        labels, codes, _ = encode_labels(true, true)
        classes = [labels[code] for code in np.unique(codes).tolist()]
        if positive is None and set(classes) in ({0, 1}, {-1, 1}):
            positive = classes[1]
        if positive not in classes or len(classes) < 2:
            raise ValueError(
                f"y_true must contain two or more classes, and positive= must name the one that "
                f"a high score indicates, got the classes {format_list(classes)} and "
                f"positive={positive!r}."
            )
        negative_classes = [label for label in classes if label != positive]
        self.names = [
            str(negative_classes[0]) if len(negative_classes) == 1 else f"not {positive}",
            str(positive),
        ]
        is_positive = codes == labels.index(positive)
        self.negatives, self.positives = np.sort(values[~is_positive]), np.sort(values[is_positive])
        self.distinct_scores = np.unique(values)
        self.has_probability_scores = bool(
            self.distinct_scores[0] >= 0 and self.distinct_scores[-1] <= 1
        )

    def compute_counts(self, thresholds: Array) -> Counts:
        """Return the counts of the positive class at each of `thresholds`."""
        # Cast as `scores >= 0.7` does for float32 scores.
        thresholds = thresholds.astype(self.distinct_scores.dtype)
        fn = self.positives.searchsorted(thresholds)
        fp = len(self.negatives) - self.negatives.searchsorted(thresholds)
        return Counts.from_arrays(len(self.positives) - fn, fp, fn)

    def compute_curve(self, column: str, thresholds: Array) -> Array:
        """Return the metric `column` at each of `thresholds`, with NaN for 0/0."""
        return np.asarray(evaluate_floats(METRIC_FORMULAS[column](self.compute_counts(thresholds))))

    def find_best_threshold(self) -> float:
        """Return a threshold that maximises F1; on a tie, one that predicts the most positives."""
        return self._find_shortest_threshold(
            int(self.compute_curve("f1", self.distinct_scores).argmax())
        )

    def build_slider_thresholds(self) -> Array:
        """Return short decimals that span the scores: evenly, or by rank if the scores cluster."""
        low, high = (Decimal(str(score)) for score in self.distinct_scores[[0, -1]])
        if self.has_probability_scores and not 0 < high - low < 0.1:
            low, high = Decimal(0), Decimal(1)
        unit = Decimal(1).scaleb((high - low or abs(low)).adjusted()) / SLIDER_STEP_COUNT
        for step in (unit, 2 * unit, 5 * unit, 10 * unit, 20 * unit):
            start = (low / step).to_integral_value(ROUND_FLOOR) * step
            if start + SLIDER_STEP_COUNT * step >= high:
                break
        even_thresholds = np.unique([float(start + i * step) for i in range(SLIDER_STEP_COUNT + 1)])
        score_count = len(self.distinct_scores)
        scores_per_step = np.diff(
            self.distinct_scores.searchsorted(even_thresholds), append=score_count
        )
        # A confident model's probabilities cluster at both ends, but a 0 to 1 scale is clearest.
        is_usable = (
            self.has_probability_scores and np.count_nonzero(scores_per_step) >= MIN_USEFUL_STEPS
        )
        if is_usable or scores_per_step.max() <= max(10, score_count / 4):
            return even_thresholds
        ranks = np.unique(np.linspace(0, score_count - 1, SLIDER_STEP_COUNT + 1).astype(int))
        return np.array([self._find_shortest_threshold(rank) for rank in ranks.tolist()])

    def get_default_threshold(self, thresholds: Array) -> float:
        """Return 0.5 for probabilities if `thresholds` spans it, or else the middle threshold."""
        spans_half = self.has_probability_scores and thresholds[0] <= 0.5 <= thresholds[-1]
        return 0.5 if spans_half else float(thresholds[len(thresholds) // 2])

    def _find_shortest_threshold(self, rank: int) -> float:
        """Return the shortest decimal that separates `distinct_scores[rank]` from lower scores."""
        score = Decimal(str(self.distinct_scores[rank]))
        candidates = (float(Context(digits, ROUND_FLOOR).plus(score)) for digits in range(1, 18))
        return next(
            (
                candidate
                for candidate in candidates
                if not rank or candidate > self.distinct_scores[rank - 1]
            ),
            float(score),
        )

    def build_report(self, threshold: float) -> Report:
        tp, fp, fn = (count.item() for count in self.compute_counts(np.array([threshold])).arrays)
        matrix = [[len(self.negatives) - fp, fp], [fn, tp]]
        return from_matrix(matrix, target_names=dict(enumerate(self.names)))


def _check_scores(scores: ArrayLike, sample_count: int) -> Array:
    try:
        values = np.asarray(scores)
        values = values if values.dtype.kind == "f" else values.astype(float)
    except ValueError, TypeError:
        raise TypeError(
            f"scores must be a list of numbers, one per sample, got a {type(scores).__name__} "
            "that cannot be converted to floats."
        ) from None
    if values.shape not in [(sample_count,), (sample_count, 1)]:
        raise ValueError(
            f"scores must have shape ({sample_count},) to match y_true, got {values.shape}. "
            "Pass one score per sample, such as model.predict_proba(X)[:, 1]."
        )
    if not (is_finite := np.isfinite(values.ravel())).all():
        raise ValueError(
            f"scores[{is_finite.argmin()}] is missing or infinite. Remove that sample."
        )
    return values.ravel()
