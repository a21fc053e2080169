"""Evaluate an expression in floats, with scikit-learn's operations in scikit-learn's order.

No rule for rounding the exact value gives scikit-learn's digits at a tie, so the table needs these.
"""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..core.expressions import (
    Difference,
    Expr,
    NamedExpr,
    Operation,
    Product,
    Ratio,
    Score,
    Square,
    SquareRoot,
    Sum,
    Total,
    ValueVector,
)


def evaluate_floats(expr: Expr) -> Any:
    """Return one float, or an array with one per class. An undefined value is NaN."""
    return FloatEvaluator()[expr]


class FloatEvaluator:
    """Maps an expression to its floats. A shared named subexpression is evaluated once."""

    def __init__(self, overrides: Mapping[Expr, Any] | None = None) -> None:
        self._cache = dict(overrides or {})

    def __getitem__(self, expr: Expr) -> Any:
        if expr in self._cache:
            return self._cache[expr]
        if isinstance(expr, ValueVector):
            return expr.values.astype(float) if expr.values.dtype.hasobject else expr.values
        if isinstance(expr, SquareRoot):
            return np.sqrt(self[expr.operands[0]])
        if isinstance(expr, Operation):
            value = self[expr.operands[0]]
            for operand in expr.operands[1:]:
                value = OPERATORS[type(expr)](value, self[operand])
            return value
        if isinstance(expr, Total):
            return _sum_terms(self[expr.term], expr)
        if isinstance(expr, Score):
            return self._cache.setdefault(
                expr, _apply_zero_division(self[expr.expr], expr.zero_division)
            )
        if isinstance(expr, NamedExpr):
            return self._cache.setdefault(expr, self[expr.expr])
        # β is rounded before it is squared.
        return float(expr.root) ** 2 if isinstance(expr, Square) else float(expr.exact())


def _divide_or_nan(numerator: Any, denominator: Any) -> Any:
    if isinstance(denominator, np.ndarray):
        if np.count_nonzero(denominator) == denominator.size:
            return numerator / denominator
        return np.divide(
            numerator, denominator, out=np.full(denominator.shape, np.nan), where=denominator != 0
        )
    return numerator / denominator if denominator else numerator * np.nan


def _apply_zero_division(values: Any, zero_division: float) -> Any:
    if math.isnan(zero_division) or not np.count_nonzero(is_undefined := np.isnan(values)):
        return values
    return np.where(is_undefined, zero_division, values)


def _sum_terms(terms: Any, total: Total) -> Any:
    if total.mask is None:
        return np.add.reduce(terms)
    if isinstance(total.term, Score):  # np.nanmean adds 0 for a NaN, which changes the last bit
        return np.where(total.mask, terms, 0).sum()
    return terms[total.mask].sum()


OPERATORS: dict[type[Expr], Callable[[Any, Any], Any]] = {
    Sum: operator.add,
    Difference: operator.sub,
    Product: operator.mul,
    Ratio: _divide_or_nan,
}
