"""Check the printed values against each other, allowing for their rounding."""

import math
from collections.abc import Iterator

import numpy as np

from ...core import formulas
from ...core.expressions import ValueVector
from ...core.row_kinds import RowKind
from ...counting.float_evaluation import evaluate_floats
from ...reports.backend import METRIC_COLUMNS
from .parsed_report import FLOAT_TOLERANCE, ParsedReport, PrintedRow

MAX_CITED_VALUES = 3
FLOAT32_TOLERANCE = 1e-6  # sample weights may have been added up in single precision


class InconsistentReportError(ValueError):
    """No data can produce all the values of this report."""

    def __init__(self, conflicts: list[str]) -> None:
        more = "; and there is more" if len(conflicts) > MAX_CITED_VALUES else ""
        super().__init__(
            f"The values contradict each other: {'; '.join(conflicts[:MAX_CITED_VALUES])}{more}. "
            "Check that the report was copied complete and unchanged."
        )


def check_consistency(parsed_report: ParsedReport) -> None:
    """Raise InconsistentReportError if no counts, integer or weighted, can give the values."""
    # A wrong class row also conflicts with the averages, so only the first failing check reports.
    for iter_conflicts in (
        _iter_f_score_conflicts,
        _iter_support_conflicts,
        _iter_average_conflicts,
    ):
        if conflicts := list(dict.fromkeys(iter_conflicts(parsed_report))):
            raise InconsistentReportError(conflicts)


def _iter_f_score_conflicts(parsed_report: ParsedReport) -> Iterator[str]:
    """Check that each F score is between the harmonic means of the bounds of P and R."""
    printed_rows = [
        *parsed_report.classes,
        *filter(None, [parsed_report.summary.get(RowKind.MICRO)]),
    ]
    precision_bounds, recall_bounds = (
        np.array([(row[column].low, row[column].high) for _, row in printed_rows])
        for column in ("precision", "recall")
    )
    # A score that is 0/0 has TP = 0, so it acts as 0.
    precision_bounds = np.nan_to_num(precision_bounds).clip(0, 1)
    recall_bounds = np.nan_to_num(recall_bounds).clip(0, 1)
    beta = parsed_report.beta
    means = recall_bounds if beta else precision_bounds
    if 0 < beta < math.inf:
        mean = formulas.weighted_harmonic_mean(
            ValueVector("P", precision_bounds.ravel()),
            ValueVector("R", recall_bounds.ravel()),
            beta,
        )
        means = evaluate_floats(mean).reshape(-1, 2)
    for printed_row, (low, high) in zip(printed_rows, means.tolist(), strict=True):
        precision, recall, f_score = (
            printed_row.printed_values[column] for column in METRIC_COLUMNS
        )
        is_undefined = f_score.is_nan and (precision.is_nan or recall.is_nan)
        if not f_score.overlaps_interval(low, high) and not is_undefined:
            yield (
                f"{printed_row.format_citation('f1')} does not follow from its precision "
                f"({precision.text}) and recall ({recall.text}), which give "
                f"{_format_interval(low, high, parsed_report)}"
            )


def _get_support_tolerance(parsed_report: ParsedReport, printed_row: PrintedRow) -> float:
    support = printed_row.printed_values["support"]
    rounding = support.high - support.value if support.places else 0
    return rounding + FLOAT32_TOLERANCE * support.value if parsed_report.may_be_weighted else 0


def _iter_support_conflicts(parsed_report: ParsedReport) -> Iterator[str]:
    total = parsed_report.values["support"].sum()
    tolerance = sum(
        _get_support_tolerance(parsed_report, printed_row) for printed_row in parsed_report.classes
    )
    for printed_row in parsed_report.summary.values():
        printed_value = printed_row.printed_values.get("support")
        if printed_value and abs(printed_value.value - total) > tolerance + _get_support_tolerance(
            parsed_report, printed_row
        ):
            hint = ", so a class row may be missing" if total < printed_value.value else ""
            yield f"the supports add up to {total:.12g} but the total is {printed_value.text}{hint}"


def _iter_average_conflicts(parsed_report: ParsedReport) -> Iterator[str]:
    total = parsed_report.values["support"].sum()
    for kind, printed_row in parsed_report.summary.items():
        for column, printed_value in printed_row.printed_values.items():
            citation = printed_row.format_citation(column)
            if kind in (RowKind.MACRO, RowKind.WEIGHTED) and column != "support":
                low, high = _compute_average_bounds(parsed_report, kind, column)
            elif (kind, column) in ((RowKind.ACCURACY, "f1"), (RowKind.MICRO, "recall")) and total:
                # Both are the total TP over the total support, as weighted recall is.
                low, high = _compute_average_bounds(parsed_report, RowKind.WEIGHTED, "recall")
                weighted_row = parsed_report.summary.get(RowKind.WEIGHTED)
                if weighted_row and printed_value.overlaps_interval(low, high):
                    weighted_recall = weighted_row.printed_values["recall"]
                    are_equal = printed_value.overlaps_interval(
                        weighted_recall.low, weighted_recall.high
                    )
                    if weighted_recall.overlaps_interval(low, high) and not are_equal:
                        yield f"{citation} must equal {weighted_row.format_citation('recall')}"
            else:
                continue
            if not printed_value.overlaps_interval(low, high):
                interval = _format_interval(low, high, parsed_report)
                yield f"{citation} does not follow from the class rows, which give {interval}"


def _compute_average_bounds(
    parsed_report: ParsedReport, average: RowKind, column: str
) -> tuple[float, float]:
    if not (weights := parsed_report.compute_class_weights(average, column)).any():
        return np.nan, np.nan
    low, high = np.nan_to_num(parsed_report.ranges[column]) @ weights
    included_support = parsed_report.values["support"][weights > 0].sum() or 1
    # The weights of a weighted average may be rounded too.
    rounded_rows = parsed_report.classes if average == RowKind.WEIGHTED else []
    tolerance = (
        sum(_get_support_tolerance(parsed_report, printed_row) for printed_row in rounded_rows)
        / included_support
    )
    return low - tolerance, high + tolerance


def _format_interval(low: float, high: float, parsed_report: ParsedReport) -> str:
    decimal_places = min(parsed_report.digits + 1, 10) if high - low > 1e3 * FLOAT_TOLERANCE else 10
    bounds = (f"{bound:.{decimal_places}f}" for bound in np.clip([low, high], 0, 1))
    return " to ".join(dict.fromkeys(bounds))
