"""The options that all reports share."""

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, Literal, Self

from ..core import formulas
from ..core.counts import Counts
from ..core.expressions import Score
from .numbers import convert_to_fraction

MAX_DIGITS = 30
MIN_BETA = Fraction(1, 10**12)
MAX_BETA = 10**12

type ZeroDivision = float | Literal["warn"]


@dataclass(frozen=True)
class ReportOptions:
    zero_division: float = 0  # 0, 1 or NaN
    digits: int = 2
    beta: Fraction | float = Fraction(1)  # a fraction, or math.inf

    @classmethod
    def from_arguments(cls, zero_division: Any = 0, digits: Any = 2, beta: Any = 1) -> Self:
        if not isinstance(digits, Integral) or not 0 <= int(digits) <= MAX_DIGITS:
            raise ValueError(f"digits must be an integer from 0 to {MAX_DIGITS}, got {digits!r}.")
        return cls(_check_zero_division(zero_division), int(digits), _check_beta(beta))

    @property
    def f_name(self) -> str:
        return formulas.format_f_name(self.beta)

    def get_metric_name(self, column: str) -> str:
        """Return the name of `column` for a sentence: "f1" is F1, F2 and so on."""
        return self.f_name if column == "f1" else column

    def build_score(self, column: str, counts: Counts) -> Score:
        """Return the per-class score of `column` over `counts`, under these options."""
        if column == "f1":
            score = formulas.f_beta(counts, self.beta)
        else:
            score = formulas.METRIC_FORMULAS[column](counts)
        return Score(score.symbol, score.expr, score.rule, self.zero_division)


def _check_zero_division(value: Any) -> float:
    if isinstance(value, str) and value == "warn":
        return 0
    if isinstance(value, Real) and (value in (0, 1) or math.isnan(value)):
        return math.nan if math.isnan(value) else int(value == 1)
    raise ValueError(f"zero_division must be 0, 1, float('nan') or 'warn', got {value!r}.")


def _check_beta(value: Any) -> Fraction | float:
    if isinstance(value, Real) and value == math.inf:
        return math.inf
    beta = convert_to_fraction(value, "beta")
    if beta and not MIN_BETA <= beta <= MAX_BETA:
        raise ValueError(f"beta must be 0, infinite or from 1e-12 to 1e12, got {value!r}.")
    return beta
