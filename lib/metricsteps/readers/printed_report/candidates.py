"""Enumerate the (TP, predicted count) pairs that are consistent with each class row."""

import numpy as np

from ...core.counts import Counts
from ...core.expressions import Array
from ...core.row_kinds import RowKind
from ...counting.float_evaluation import evaluate_floats
from ...reports.backend import COLUMNS, METRIC_COLUMNS
from ...validation.numbers import MAX_TOTAL
from ...validation.options import ReportOptions
from .consistency import InconsistentReportError
from .parsed_report import ParsedReport

MAX_CANDIDATES = 150_000
NO_COUNTS_TEMPLATE = (
    "no whole-number counts give {!r} its precision ({}), recall ({}) and F score ({})"
)
SEARCH_LIMIT_MESSAGE = (
    "The figures leave too many possible counts to try, so the counts are not determined."
)


class UndeterminedCountsError(Exception):
    """The printed values do not determine the counts, or the search reached its limit."""


def enumerate_candidates(
    parsed_report: ParsedReport, options: ReportOptions
) -> tuple[Array, Counts]:
    """Return the class index and the counts of each candidate.

    Raise InconsistentReportError if a class has no candidate.
    """
    support = parsed_report.values["support"]
    min_tp, max_tp = np.nan_to_num(parsed_report.ranges["recall"]).clip(0, 1) * support
    class_indices, tp = _expand_integer_ranges(np.ceil(min_tp), np.floor(max_tp))
    _check_each_class_has_candidate(
        class_indices, parsed_report, "the recall of {0!r} ({2}) is no whole number out of {4}"
    )
    pair_indices, predicted = _expand_integer_ranges(
        *_bound_predicted_counts(parsed_report, class_indices, tp)
    )
    class_indices, tp = class_indices[pair_indices], tp[pair_indices]
    counts = Counts.from_totals(tp, predicted, support[class_indices])
    is_feasible = np.ones(len(class_indices), bool)
    for column in METRIC_COLUMNS:
        score = evaluate_floats(options.build_score(column, counts))
        low, high = parsed_report.ranges[column][:, class_indices]
        is_feasible &= np.where(np.isnan(low), np.isnan(score), (low <= score) & (score <= high))
    _check_each_class_has_candidate(class_indices[is_feasible], parsed_report)
    class_indices = class_indices[is_feasible]
    counts = Counts.from_totals(tp[is_feasible], predicted[is_feasible], support[class_indices])
    return class_indices, counts


def _bound_predicted_counts(
    parsed_report: ParsedReport, class_indices: Array, tp: Array
) -> tuple[Array, Array]:
    """Return the minimum and the maximum predicted count for each candidate in `tp`."""
    low, high = parsed_report.ranges["precision"][:, class_indices]
    with np.errstate(divide="ignore", invalid="ignore"):
        min_predicted = np.maximum(tp, np.ceil(tp / high))
        max_predicted = np.where(low > 0, np.floor(tp / low), np.inf)
    is_undefined = np.isnan(low)
    min_predicted[is_undefined], max_predicted[is_undefined] = tp[is_undefined], 0
    is_feasible = min_predicted <= max_predicted
    _check_each_class_has_candidate(class_indices[is_feasible], parsed_report)

    starts = np.searchsorted(class_indices, np.arange(len(parsed_report.classes)))
    class_minima = np.minimum.reduceat(np.where(is_feasible, min_predicted, np.inf), starts)
    micro = parsed_report.summary.get(RowKind.MICRO)
    total = np.inf
    if parsed_report.is_single_label:
        total = float(parsed_report.values["support"].sum())
        max_total = np.maximum.reduceat(np.where(is_feasible, max_predicted, 0), starts).sum()
        if not class_minima.sum() <= total <= max_total:
            bound = (
                f"at least {class_minima.sum():.0f}"
                if max_total >= total
                else f"at most {max_total:.0f}"
            )
            raise InconsistentReportError(
                [f"the precisions need {bound} predictions, not {total:.0f}"]
            )
    elif micro and micro.printed_values["precision"].low > 0:
        max_total_tp = np.maximum.reduceat(tp, starts).sum()
        total = max(max_total_tp / micro.printed_values["precision"].low, 0)
    if total >= class_minima.sum():  # otherwise the search reports the inconsistent value
        max_predicted = np.minimum(
            max_predicted, np.floor(total) - class_minima.sum() + class_minima[class_indices]
        )
    if (unbounded_classes := class_indices[max_predicted >= MAX_TOTAL]).size:
        name = parsed_report.names[unbounded_classes[0]]
        raise UndeterminedCountsError(f"The figures do not show how often {name!r} was predicted.")
    return min_predicted, max_predicted


def _expand_integer_ranges(first: Array, last: Array) -> tuple[Array, Array]:
    """Return the range index and the value of every integer from `first[i]` to `last[i]`."""
    sizes = (last - first + 1).clip(0)
    if sizes.sum() > MAX_CANDIDATES:
        raise UndeterminedCountsError(SEARCH_LIMIT_MESSAGE)
    range_indices = np.repeat(np.arange(len(sizes)), sizes.astype(int))
    starts = (sizes.cumsum() - sizes)[range_indices]
    return range_indices, first[range_indices] + np.arange(len(range_indices)) - starts


def _check_each_class_has_candidate(
    class_indices: Array, parsed_report: ParsedReport, message_template: str = NO_COUNTS_TEMPLATE
) -> None:
    empty_classes = np.flatnonzero(
        np.bincount(class_indices, minlength=len(parsed_report.classes)) == 0
    )
    if printed_rows := [parsed_report.classes[index] for index in empty_classes.tolist()]:
        texts = (
            [printed_row.name, *(printed_row.printed_values[column].text for column in COLUMNS)]
            for printed_row in printed_rows
        )
        raise InconsistentReportError([message_template.format(*row) for row in texts])
