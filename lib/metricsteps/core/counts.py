"""True positives, false positives and false negatives: the inputs of every score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from .expressions import Array, Expr, NamedExpr, Operation, Total, ValueVector

ROLES = ("TP", "FP", "FN")
MARGINS = {("TP", "FP"): "predicted", ("TP", "FN"): "support"}


class Margin(NamedExpr):
    """The total of a class's column (predicted) or of its row (support) in the matrix."""


class CountVector(ValueVector):
    """TP, FP, FN or TN, with one entry for each class."""

    def __add__(self, other: Expr) -> Expr:
        """Add `other`. TP + FP and TP + FN, in that order, become a named Margin."""
        total = super().__add__(other)
        if isinstance(other, CountVector) and (self.symbol, other.symbol) in MARGINS:
            return Margin(MARGINS[self.symbol, other.symbol], total)
        return total


@dataclass(frozen=True, eq=False)
class Counts:
    """The counts of each class. For the samples average, those of each sample instead."""

    tp: CountVector
    fp: CountVector
    fn: CountVector
    sample_count: float | None = None  # unknown if only TP, FP and FN are available

    @classmethod
    def from_arrays(
        cls, tp: Array, fp: Array, fn: Array, sample_count: float | None = None
    ) -> Self:
        vectors = CountVector("TP", tp), CountVector("FP", fp), CountVector("FN", fn)
        return cls(*vectors, sample_count)

    @classmethod
    def of_matrix(cls, matrix: Array) -> Self:
        """Count a confusion matrix with true classes in its rows. TP is its diagonal."""
        return cls.from_totals(matrix.diagonal(), matrix.sum(0), matrix.sum(1), matrix.sum())

    @classmethod
    def from_totals(
        cls, tp: Array, predicted: Array, support: Array, sample_count: float | None = None
    ) -> Self:
        """Derive FP from the column totals, `predicted`, and FN from the row totals, `support`."""
        return cls.from_arrays(tp, predicted - tp, support - tp, sample_count)

    @property
    def predicted(self) -> Expr:
        return self.tp + self.fp

    @cached_property
    def support(self) -> Expr:
        return self.tp + self.fn

    @property
    def tn(self) -> CountVector:
        """The count of samples that neither belong to the class nor are predicted as it."""
        if self.sample_count is None:
            raise ValueError("TN requires sample_count, got None. TP, FP and FN do not imply it.")
        tp, fp, fn = self.arrays
        return CountVector("TN", self.sample_count - tp - fp - fn)

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        return self.tp.values, self.fp.values, self.fn.values


def pool_counts(expr: Expr, weight: Expr | None = None) -> Expr:
    """Return `expr` with each count replaced by its total, optionally scaled by `weight`."""
    if isinstance(expr, CountVector | Margin):
        return Total(expr if weight is None else weight * expr)
    if isinstance(expr, Operation):
        return type(expr)(tuple(pool_counts(child, weight) for child in expr.children))
    return expr
