"""Apply the formulas to the counts of a report."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ..core import formulas
from ..core.counts import Counts
from ..core.expressions import Array, Expr, NamedExpr, Number, Score, Total
from ..core.row_kinds import RowKind
from ..counting.class_selection import ClassSelection
from ..counting.float_evaluation import FloatEvaluator
from ..validation.options import ReportOptions


class CellEvaluator:
    """The expression and the float of each cell. RowKind.CLASS covers all classes at once."""

    def __init__(self, selection: ClassSelection, options: ReportOptions) -> None:
        self.selection, self.options = selection, options
        first_row = RowKind.ACCURACY if selection.shows_accuracy else RowKind.MICRO
        # The rows under the classes.
        self.summary_rows = [first_row, RowKind.MACRO, RowKind.WEIGHTED]
        if selection.data.is_multilabel:
            self.summary_rows.append(RowKind.SAMPLES)
        self._is_integral = selection.data.is_integral
        self._score_cache: dict[tuple[RowKind, str, bool], Score] = {}
        self._metric_cache: dict[tuple[str, Counts], Score] = {}
        self._float_evaluator = FloatEvaluator()

    @cached_property
    def counts(self) -> Counts:
        return self.selection.compute_counts(exact=True)

    def get_score(self, row: RowKind, column: str, exact: bool = True) -> Score:
        """Return the expression over exact counts, or else over scikit-learn's float counts."""
        # With integer counts, both expressions are the same.
        exact = exact or (self._is_integral and row != RowKind.SAMPLES)
        if (key := (row, column, exact)) not in self._score_cache:
            self._score_cache[key] = self._build_cell_score(*key)
        return self._score_cache[key]

    def get_value(self, row: RowKind, column: str) -> Any:
        """Return the float that scikit-learn computes for this cell."""
        if column == "support":  # summed exactly, to avoid float error such as 0.6000000000000001
            return self._supports[0] if row == RowKind.CLASS else self._supports[1]
        if row == RowKind.ACCURACY:  # its table prints micro F1 there, and its dict micro precision
            if column == "f1" and self.options.beta != 1:
                return self._float_evaluator[formulas.micro(formulas.f1(self._float_counts))]
            row = RowKind.MICRO
        return self._float_evaluator[self.get_score(row, column, exact=False)]

    @cached_property
    def _supports(self) -> tuple[Array, float]:
        supports = self.counts.tp.values + self.counts.fn.values
        return supports.astype(float), float(supports.sum())

    @cached_property
    def _float_counts(self) -> Counts:
        return self.selection.compute_counts(exact=False)

    def build_row_score(
        self, row: RowKind, formula: Callable[[Counts], Score], exact: bool = True
    ) -> Score:
        """Apply `formula` to the counts of `row`, and then the average that `row` shows."""
        counts = self.counts if exact else self._float_counts
        weight: Expr | None = counts.support
        if row == RowKind.SAMPLE:
            counts = self.selection.sample_counts
        elif row == RowKind.SAMPLES and exact:
            counts, weight = self.selection.exact_sample_terms
        elif row == RowKind.SAMPLES:
            counts, weight = self.selection.float_sample_terms
        return formulas.apply_average(row, formula(counts), weight)

    def has_included_support(self, column: str) -> bool:
        """Return whether the weighted average of `column` has any support to weigh by."""
        score = self.get_score(RowKind.CLASS, column)
        return formulas.has_included_support(score, self.counts.support)

    def _build_cell_score(self, row: RowKind, column: str, exact: bool) -> Score:
        if column == "support" and row not in (RowKind.CLASS, RowKind.SAMPLE):
            counts = self.counts if exact else self._float_counts
            return formulas.total_support(counts.support)
        if row == RowKind.ACCURACY:
            return self._build_accuracy()
        score = self.build_row_score(row, partial(self._get_metric, column), exact)
        return formulas.describe_for_sample(score) if row == RowKind.SAMPLE else score

    def _get_metric(self, column: str, counts: Counts) -> Score:
        """Return one tree for `column` over `counts`, so that all averages share its floats."""
        if (key := (column, counts)) not in self._metric_cache:
            is_support = column == "support"
            self._metric_cache[key] = (
                formulas.support(counts) if is_support else self.options.build_score(column, counts)
            )
        return self._metric_cache[key]

    def _build_accuracy(self) -> Score:
        """Return the accuracy over all samples, including those of classes without a row."""
        if self.selection.data.is_multilabel:
            incorrect, correct = self.selection.data.multilabel_data.count_exact_matches().tolist()
            total = NamedExpr("all samples", Number(incorrect + correct))
            return formulas.accuracy(
                NamedExpr("samples with every label right", Number(correct)), total
            )
        counts = (
            self.selection.compute_all_counts() if self.selection.excluded_labels else self.counts
        )
        return formulas.accuracy(Total(counts.tp), Total(counts.support))
