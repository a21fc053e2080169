"""Build a Report from the best evidence: a matrix, recovered counts or the printed values."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import nextafter
from typing import Any

import numpy as np

from ...core.counts import Counts
from ...core.expressions import Array
from ...core.row_kinds import RowKind
from ...counting.class_selection import ClassSelection
from ...counting.datasets import Dataset, PerClassCountData, SingleLabelData
from ...counting.weights import Weights
from ...rendering.number_format import format_score
from ...reports import notes
from ...reports.count_backend import CountBackend
from ...reports.evaluator import CellEvaluator
from ...reports.report import Report
from ...reports.working import CellKey, Working
from ...validation.label_encoding import Label
from ...validation.options import ReportOptions
from .approximate_backend import ApproximateBackend, build_printed_working
from .candidates import UndeterminedCountsError
from .consistency import InconsistentReportError, check_consistency
from .count_solver import list_zero_division_candidates, recover_counts
from .parsed_report import FLOAT_TOLERANCE, SAMPLES_AVERAGE_MESSAGE, ParsedReport, PrintedValue

RECOVERED_COUNTS_NOTE = (
    "The counts were recovered from the report: no other whole numbers give its figures."
)
MATRIX_COUNTS_NOTE = (
    "The counts are those of the confusion matrix, which gives every figure of the report."
)

# The class names, the counts, and the axis in the rows: "true", "predicted" or None.
type LabelledMatrix = tuple[Sequence[str], Array, str | None]


def build_report_from_parsed(
    parsed_report: ParsedReport, matrices: Sequence[LabelledMatrix] = ()
) -> Report:
    report = _build_report_with_seqeval_fallback(parsed_report, matrices)
    report.source_notes += parsed_report.source_notes
    return report


def _build_report_with_seqeval_fallback(
    parsed_report: ParsedReport, matrices: Sequence[LabelledMatrix]
) -> Report:
    try:
        return _build_report_from_evidence(parsed_report, matrices)
    except InconsistentReportError:
        # seqeval before 1.0 prints only these rows, and its macro avg is the weighted mean.
        if parsed_report.summary.keys() == {RowKind.MICRO, RowKind.MACRO}:
            parsed_report.summary[RowKind.WEIGHTED] = parsed_report.summary.pop(RowKind.MACRO)
            parsed_report.is_macro_weighted = True
            with suppress(InconsistentReportError):
                return _build_report_from_evidence(parsed_report, ())
        raise


def _build_report_from_evidence(
    parsed_report: ParsedReport, matrices: Sequence[LabelledMatrix]
) -> Report:
    check_consistency(parsed_report)
    mismatches = []
    for cells in (
        cells for matrix in matrices for cells in _iter_matrix_arrangements(matrix, parsed_report)
    ):
        data = SingleLabelData.from_matrix(parsed_report.labels, cells)
        for options in map(
            parsed_report.build_options, list_zero_division_candidates(parsed_report)
        ):
            evaluator = CellEvaluator(
                ClassSelection(data, parsed_report.labels, parsed_report.names), options
            )
            if not (mismatch := next(_iter_mismatched_values(evaluator, parsed_report), None)):
                return Report(
                    RecoveredCountBackend(parsed_report, data, options, MATRIX_COUNTS_NOTE)
                )
            if data.is_integral:  # weighted counts are printed rounded
                mismatches.append(mismatch)
    # Without an accuracy row, the report may count samples that the matrix leaves out.
    if mismatches and parsed_report.is_single_label:
        raise ValueError(
            f"The confusion matrix does not give {mismatches[0]}. Paste the matrix and the "
            "report of the same predictions, or only one of them."
        )
    try:
        counts, options = recover_counts(parsed_report)
        labels = parsed_report.labels
        is_single_label = parsed_report.is_single_label
        matrix_data = find_unique_matrix(labels, counts) if is_single_label else None
        count_data = PerClassCountData(
            labels, Weights(np.concatenate(counts.arrays)), is_single_label
        )
        report = Report(
            RecoveredCountBackend(
                parsed_report, matrix_data or count_data, options, RECOVERED_COUNTS_NOTE
            )
        )
    except UndeterminedCountsError as reason:
        report = Report(ApproximateBackend(parsed_report, str(reason)))
    if matrices:
        report.source_notes.append("The matrix is unused: it does not give the report's figures.")
    return report


def _iter_matrix_arrangements(
    matrix: LabelledMatrix, parsed_report: ParsedReport
) -> Iterator[Array]:
    """Yield each possible arrangement with true classes in the rows, in the report's order."""
    names, cells, row_axis = matrix
    is_normalised = (cells % 1).any() and not parsed_report.may_be_weighted
    if len(cells) != len(parsed_report.names) or is_normalised or not cells.any():
        return
    orders = [np.arange(len(cells)), np.arange(len(cells))[::-1]]  # as labels=[1, 0] gives
    if {*names} == {*parsed_report.names}:
        orders = [np.array(list(map(names.index, parsed_report.names)))]
    for order in orders:
        for axis in [row_axis] if row_axis else ["true", "predicted"]:
            yield (cells if axis == "true" else cells.T)[np.ix_(order, order)]


def _iter_mismatched_values(evaluator: CellEvaluator, parsed_report: ParsedReport) -> Iterator[str]:
    """Yield the citation of each printed value that `evaluator` does not reproduce."""
    rows = [
        (RowKind.CLASS, index, printed_row)
        for index, printed_row in enumerate(parsed_report.classes)
    ]
    rows += [
        (row, 0, printed_row)
        for row, printed_row in parsed_report.summary.items()
        if row != RowKind.SAMPLES
    ]
    for row, index, printed_row in rows:
        for column, printed_value in reversed(printed_row.printed_values.items()):
            value = float(np.atleast_1d(evaluator.get_value(row, column))[index])
            if not printed_value.overlaps_interval(value, value):
                yield printed_row.format_citation(column)


class PrintedValueEvaluator(CellEvaluator):
    """Rounds ties as they were printed, which may differ between scikit-learn versions."""

    def __init__(
        self, selection: ClassSelection, options: ReportOptions, parsed_report: ParsedReport
    ) -> None:
        super().__init__(selection, options)
        self.parsed_report = parsed_report
        self._class_values_by_column: dict[str, Array] = {}
        self.summary_rows = [row for row in parsed_report.summary_names if row != RowKind.SAMPLES]

    def get_value(self, row: RowKind, column: str) -> Any:
        printed_row = self.parsed_report.summary.get(row)
        is_printed = row == RowKind.CLASS or (printed_row and column in printed_row.printed_values)
        if column == "support" or not is_printed:
            return super().get_value(row, column)
        if printed_row:
            printed_value = printed_row.printed_values[column]
            value = (
                printed_value.value if row == RowKind.SAMPLES else super().get_value(row, column)
            )
            return self._snap_to_printed_value(printed_value, value)
        if column not in self._class_values_by_column:
            values = super().get_value(row, column).tolist()
            printed_values = (
                printed_row.printed_values[column] for printed_row in self.parsed_report.classes
            )
            self._class_values_by_column[column] = np.array(
                [
                    self._snap_to_printed_value(printed_value, value)
                    for printed_value, value in zip(printed_values, values, strict=True)
                ]
            )
        return self._class_values_by_column[column]

    def _snap_to_printed_value(self, printed_value: PrintedValue, value: float) -> float:
        """Return the float nearest to `value` that formats as `printed_value`.

        Return `value` itself if `printed_value` was not rounded to `options.digits`.
        """
        digits = self.options.digits
        error = printed_value.high - printed_value.value - FLOAT_TOLERANCE
        has_report_digits = printed_value.places <= digits and error < 0.6 * 10.0**-digits + 1e-15
        is_match = format_score(value, digits) == format_score(printed_value.value, digits)
        if not has_report_digits or is_match:
            return float(value)
        half_unit = Fraction(1 if value > printed_value.value else -1, 2 * 10**digits)
        rounding_boundary = Fraction(printed_value.text) + half_unit
        return nextafter(float(rounding_boundary), printed_value.value)


class RecoveredCountBackend(CountBackend):
    """The backend of a printed report whose counts are known. `source` is the note on how."""

    def __init__(
        self, parsed_report: ParsedReport, data: Dataset, options: ReportOptions, source: str
    ) -> None:
        selection = ClassSelection(data, parsed_report.labels, parsed_report.names)
        super().__init__(PrintedValueEvaluator(selection, options, parsed_report))
        self.parsed_report = parsed_report
        self.summary_names = parsed_report.summary_names
        self.source_note = source

    def require_row(self, row: RowKind) -> None:
        self.parsed_report.require_row(row)

    def build_working(self, report: Report, cell: CellKey, index: int) -> Working:
        if cell.row == RowKind.SAMPLES:
            return build_printed_working(
                report, cell, self.parsed_report.summary[RowKind.SAMPLES], SAMPLES_AVERAGE_MESSAGE
            )
        return super().build_working(report, cell, index)

    def build_notes(self) -> list[str]:
        source_notes = [self.source_note]
        if self.parsed_report.is_single_label and not self.selection.data.has_matrix:
            source_notes.append(
                "The report does not say which class was mistaken for which, so the confusion "
                "matrix is not known."
            )
        # A printed report does not show why it has no accuracy row.
        standard_notes = notes.build_notes(
            self.evaluator, explain_first_summary_row=self.parsed_report.is_single_label
        )
        return [*source_notes, *self.parsed_report.iter_notes(), *standard_notes]


def find_unique_matrix(labels: Sequence[Label], counts: Counts) -> SingleLabelData | None:
    """Return the confusion matrix if only one has these `counts`, else None.

    Each cell is set to its upper bound. If the rows still add up, the matrix is unique.
    A cell is bounded by its row's FN, its column's FP and, for every other class, the errors that
    lie outside that class's row and column.
    """
    tp, fp, fn = counts.arrays
    outside_errors = fn.sum() - fn - fp
    # Of any three classes, one is neither the cell's row nor its column.
    tightest_classes = np.argsort(outside_errors)[:3].tolist()
    class_indices = np.arange(len(tp))
    diagonal_indices = np.flatnonzero(tp)
    cells = [(diagonal_indices, diagonal_indices, tp[diagonal_indices])]
    for true in np.flatnonzero(fn).tolist():
        upper_bounds = np.minimum(fn[true], fp) * (class_indices != true)
        for other in set(tightest_classes) - {true}:
            upper_bounds = np.where(
                class_indices == other,
                upper_bounds,
                np.minimum(upper_bounds, outside_errors[other]),
            )
        if upper_bounds.sum() > fn[true]:
            return None
        pred = np.flatnonzero(upper_bounds)
        cells.append((np.full_like(pred, true), pred, upper_bounds[pred]))
    rows, columns, cell_counts = np.hstack(cells)
    return SingleLabelData(labels, rows, columns, Weights(cell_counts))
