"""The workings of a report whose counts are known."""

import math
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core import formulas
from ..core.expressions import NamedExpr
from ..core.row_kinds import RowKind
from ..core.steps import build_unreduced_fraction
from ..counting.datasets import NotAvailableError
from ..counting.float_evaluation import evaluate_floats
from . import notes
from .backend import COLUMNS
from .evaluator import CellEvaluator
from .working import AlternativeBuilder, CellKey, Working, format_cell_title

if TYPE_CHECKING:
    from .report import Report

SAMPLE_WEIGHT_REMARK = (
    "Every count is a sum of sample weights: a sample of weight 2 counts as two samples."
)


class CountBackend:
    """The backend of a Report with exact counts."""

    reason = ""

    def __init__(self, evaluator: CellEvaluator) -> None:
        selection = self.selection = evaluator.selection
        self.evaluator, self.options = evaluator, evaluator.options
        self.names, self.labels = selection.names, selection.labels
        self.is_weighted = selection.is_weighted or not selection.data.is_integral
        self.summary_names: Mapping[RowKind, str] = {
            row: "accuracy" if row == RowKind.ACCURACY else f"{row} avg"
            for row in evaluator.summary_rows
        }

    def require_row(self, row: RowKind) -> None:
        data = self.selection.data
        if row in (RowKind.SAMPLE, RowKind.SAMPLES) and not data.is_multilabel:
            raise NotAvailableError(
                "Only multilabel data has scores for each sample and a samples average. "
                "Pass ms.explain rows of 0 and 1, or use .micro, .macro or .weighted."
            )
        if row == RowKind.ACCURACY and not (data.is_multilabel or data.is_single_label):
            raise NotAvailableError(
                "Separate TP, FP and FN counts do not say how many samples there are, so they "
                "give no accuracy. Use .micro, or ms.from_matrix."
            )

    def get_value(self, row: RowKind, column: str) -> Any:
        return self.evaluator.get_value(row, column)

    def build_notes(self) -> list[str]:
        return notes.build_notes(self.evaluator)

    def build_working(self, report: Report, cell: CellKey, index: int) -> Working:
        row, column, _ = cell
        score = self.evaluator.get_score(row, column)
        if row == RowKind.ACCURACY:
            as_float = self.get_value(row, "f1") if row in self.summary_names else score.exact()
        elif row == RowKind.SAMPLE and column == "support":
            as_float = score.exact(index)
        else:
            as_float = self.get_value(row, column) if column in COLUMNS else evaluate_floats(score)
            as_float = as_float[index] if row in (RowKind.CLASS, RowKind.SAMPLE) else as_float
        return Working(
            format_cell_title(cell, score.symbol),
            score,
            float(as_float),
            self.options.digits,
            report,
            cell,
            index,
            term_names=None if row == RowKind.SAMPLES else self.names,
            alternatives={} if column == "support" else self._collect_alternatives(cell, index),
            remarks=self._build_remarks(cell),
            is_weighted=self.is_weighted and row != RowKind.SAMPLE,
        )

    def _build_remarks(self, cell: CellKey) -> list[str]:
        if cell.row == RowKind.SAMPLES and cell.column != "support":
            return self._build_sample_remarks()
        if self.selection.is_weighted and cell.row != RowKind.SAMPLE:
            return [SAMPLE_WEIGHT_REMARK]
        return []

    def _build_sample_remarks(self) -> list[str]:
        is_weighted = self.selection.is_weighted
        remarks = ["Each sample counts as many times as its sample_weight."] if is_weighted else []
        if self.selection.groups_samples:
            term_weight = "their total weight" if is_weighted else "how many there are"
            remarks.append(
                f"Samples with the same counts share one term, whose weight is {term_weight}."
            )
        return remarks

    def _collect_alternatives(self, cell: CellKey, index: int) -> dict[str, AlternativeBuilder]:
        row, column, _ = cell
        counts = self.evaluator.counts
        alternatives: dict[str, AlternativeBuilder] = {}
        if row == RowKind.MICRO and self.selection.data.is_multilabel:
            alternatives["by_sample"] = self._rewrite_by_sample
        if row == RowKind.WEIGHTED and self.evaluator.has_included_support(column):
            class_score = self.evaluator.get_score(RowKind.CLASS, column)
            shares = formulas.weighted_by_share(class_score, counts.support)
            alternatives["by_share"] = partial(Working.replace_score, score=shares)
        is_finite_f_score = column == "f1" and self.options.beta < math.inf
        if is_finite_f_score and row in (RowKind.CLASS, RowKind.MICRO):
            tp = counts.tp.values[index] if row == RowKind.CLASS else counts.tp.values.any()
            if tp:  # otherwise 2PR/(P+R) is 0/0
                alternatives["by_harmonic_mean"] = self._rewrite_by_harmonic_mean
        return alternatives

    def _rewrite_by_sample(self, working: Working) -> Working:
        terms, weight = self.selection.exact_sample_terms
        score = formulas.micro_by_sample(
            self.options.build_score(working.cell.column, terms), weight
        )
        return working.replace_score(score, remarks=self._build_sample_remarks())

    def _rewrite_by_harmonic_mean(self, working: Working) -> Working:
        scores = (
            self.evaluator.get_score(working.cell.row, name) for name in ("precision", "recall")
        )
        p, r = (NamedExpr(s.symbol, build_unreduced_fraction(s, working.index)) for s in scores)
        return working.replace_score(formulas.weighted_harmonic_mean(p, r, self.options.beta))
