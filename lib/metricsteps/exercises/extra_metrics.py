"""Metrics that a report omits, but that other programs print or learners compute by mistake."""

from collections.abc import Callable
from dataclasses import replace

from ..core import formulas
from ..core.counts import Counts
from ..core.expressions import Score, Sum
from ..core.row_kinds import RowKind
from ..reports.report import Report

type MetricFormula = Callable[[Counts], Score]


def iou(counts: Counts) -> Score:
    return Score("IoU", counts.tp / Sum((counts.tp, counts.fp, counts.fn)), "")


def negative_predictive_value(counts: Counts) -> Score:
    return Score("negative predictive value", counts.tn / (counts.tn + counts.fn), "")


def one_vs_rest_accuracy(counts: Counts) -> Score:
    return Score(
        "yes/no accuracy",
        (counts.tp + counts.tn) / Sum((counts.tp, counts.fp, counts.fn, counts.tn)),
        "",
    )


def one_vs_rest_balanced_accuracy(counts: Counts) -> Score:
    mean = formulas.arithmetic_mean(formulas.recall(counts), formulas.specificity(counts))
    return replace(mean, symbol="yes/no balanced accuracy")


def true_positive_share(counts: Counts) -> Score:
    return Score("share of the right answers", counts.tp / (counts.tp + counts.tn), "")


def build_row_score(report: Report, row: RowKind, formula: MetricFormula) -> Score:
    """Return the score that `row` of `report` would have in a column for `formula`."""

    def build_score(counts: Counts) -> Score:
        return replace(formula(counts), zero_division=report.options.zero_division)

    return report.evaluator.build_row_score(row, build_score)
