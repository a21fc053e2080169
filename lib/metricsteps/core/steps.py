"""Decide which steps a working shows, and which terms it elides.

Each step is an expression tree. For a precision, `_substitute_values` turns TP/(TP + FP) into
4/(4+9), and `_reduce_innermost` turns that into 4/13. It is irreducible, so the decimal follows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from .counts import ROLES, CountVector, Margin
from .expressions import (
    ExactNumber,
    Expr,
    InexactValueError,
    NamedExpr,
    Number,
    Operation,
    Ratio,
    Score,
    Sum,
    Total,
    ValueVector,
)

MAX_UNFOLDED_TERMS = 12
TERMS_BEFORE_FOLD = 6
MAX_DISPLAYED_INTEGER = 10**15  # longer numbers are unreadable, and fit no calculator
RELIABLE_DECIMAL_PLACES = 12  # a float computed from sums is accurate to this many places
# Adding more distinct fractions, or longer ones, is slow, and the result is unreadable anyway.
MAX_DISTINCT_TERMS = 1000
MAX_DENOMINATOR_BITS = 50_000


@dataclass(frozen=True, eq=False)
class Symbol(Expr):
    """A name in a formula."""

    text: str


class FormattedNumber(Symbol):
    """A result, already rounded and formatted."""


class SymbolicSum(Operation):
    """The words "sum of", before a term."""


@dataclass(frozen=True, eq=False)
class ElidedTerms(Expr):
    """The last `count` terms of a long sum, which are not displayed."""

    count: int
    total: Total


class Step(NamedTuple):
    sign: str  # "=" if exact, "≈" if rounded, "→" if a convention replaces 0/0
    expr: Expr


class Steps(NamedTuple):
    """All that a renderer needs to show one working."""

    title: str
    rule: str
    symbolic_steps: Sequence[Step]
    numeric_steps: Sequence[Step]
    remarks: Sequence[str]


def build_symbolic_steps(score: Score) -> list[Step]:
    """Return the formula in symbols, and again with margins expanded to TP, FP and FN."""
    node_types = {type(node) for node in score.expr.walk()}
    lines = [_symbolize(score.expr, expand_margins=False)]
    if Margin in node_types and Total not in node_types:
        lines.append(_symbolize(score.expr, expand_margins=True))
    return [Step("=", line) for line in lines]


def substitute_counts(score: Score, index: int = 0, fold: bool = True) -> Expr:
    """Return the formula of `score` with the counts of class `index` substituted."""
    return _substitute_values(score.expr, index, fold)


def build_numeric_steps(score: Score, index: int, printed: str, fold: bool = True) -> list[Step]:
    """Return the steps from the substituted counts to the decimal `printed`.

    Where `printed` has more decimal places than its float has correct, the exact digits replace it.
    """
    lines = [substitute_counts(score, index, fold)]
    try:
        while not _is_irreducible(lines[-1]):
            lines.append(_reduce_innermost(lines[-1]))
    except ZeroDivisionError:
        fallback = "nan" if math.isnan(score.zero_division) else printed
        return [*(Step("=", line) for line in lines), Step("→", FormattedNumber(fallback))]
    except InexactValueError:
        if _count_printed_places(printed) > RELIABLE_DECIMAL_PLACES:
            printed = format_rounded(Fraction(printed), RELIABLE_DECIMAL_PLACES)
        return [*_select_displayed_steps(lines), Step("≈", FormattedNumber(printed))]
    value, decimal_places = lines[-1].exact(), _count_printed_places(printed)
    if abs(value - Fraction(printed)) * 2 * 10**decimal_places > 1:
        printed = format_rounded(value, decimal_places)
    if value == Fraction(printed):
        if len(lines) > 1 and (isinstance(lines[-1], Number) or _is_fraction(lines[-2])):
            lines.pop()  # the decimal is the exact result, so 6/8 need not pass through 3/4
        return [*_select_displayed_steps(lines), Step("=", FormattedNumber(printed))]
    steps = _select_displayed_steps(lines)
    if is_rounding_tie(value, decimal_places) and not isinstance(lines[-1], Number):
        steps.append(Step("=", Number(value)))  # 0.375 shows why 0.37 and 0.38 are both valid
    return [*steps, Step("≈", FormattedNumber(printed))]


def format_rounded(value: ExactNumber, decimal_places: int) -> str:
    return f"{Decimal(f'{round(value * 10**decimal_places)}e-{decimal_places}'):f}"


def _count_printed_places(text: str) -> int:
    return -int(Decimal(text).as_tuple().exponent)


def build_unreduced_fraction(score: Score, index: int = 0) -> Expr:
    """Return the score of class `index` as one unreduced fraction, such as 6/8."""
    if not isinstance(score.expr, Ratio):
        return _build_count_literal(score.expr, index)
    return Ratio(tuple(_build_count_literal(child, index) for child in score.expr.children))


def is_rounding_tie(value: ExactNumber, digits: int) -> bool:
    """Return whether `value` is exactly halfway between two decimals of `digits` places."""
    return bool((value * 10**digits).denominator == 2)


def count_decimal_places(value: ExactNumber) -> int | None:
    """Return the decimal places of `value`, or None if its decimal does not terminate."""
    remainder, exponents = value.denominator, {2: 0, 5: 0}
    for prime in exponents:
        while remainder % prime == 0:
            remainder //= prime
            exponents[prime] += 1
    return max(exponents.values()) if remainder == 1 else None


def build_literal(
    value: ExactNumber,
    decimal: bool = False,
    roles: tuple[str, ...] = (),
    class_index: int | None = None,
) -> Expr:
    """Return `value` as an integer, an exact decimal if `decimal`, or a reduced fraction."""
    if value.denominator == 1 or (decimal and count_decimal_places(value) is not None):
        return Number(value, roles, class_index)
    return Number(value.numerator, roles, class_index) / Number(
        value.denominator, roles, class_index
    )


def _symbolize(expr: Expr, expand_margins: bool) -> Expr:
    if isinstance(expr, Margin) and expand_margins:
        return _symbolize(expr.expr, expand_margins)
    if isinstance(expr, ValueVector | NamedExpr):
        return Symbol(expr.symbol)
    if isinstance(expr, Total):
        return SymbolicSum((_symbolize(expr.term, False),))
    if isinstance(expr, Operation):
        return type(expr)(tuple(_symbolize(child, expand_margins) for child in expr.children))
    return expr


def _substitute_values(expr: Expr, index: int, fold: bool, in_sum: bool = False) -> Expr:
    """Replace each symbol by its value. If `in_sum`, a named part becomes one number."""
    if isinstance(expr, Score):
        if not isinstance(expr.expr, Ratio):
            return _substitute_values(expr.expr, index, fold, in_sum)
        unreduced = build_unreduced_fraction(expr, index)
        has_denominator = unreduced.children[1].exact() != 0
        return unreduced if has_denominator else Number(expr.exact(index))
    if isinstance(expr, ValueVector) or (in_sum and isinstance(expr, NamedExpr)):
        return _build_count_literal(expr, index)
    if isinstance(expr, NamedExpr):
        return _substitute_values(expr.expr, index, fold)
    if isinstance(expr, Total):
        indices = expr.indices
        is_folded = fold and len(indices) > MAX_UNFOLDED_TERMS
        visible_indices = indices[:TERMS_BEFORE_FOLD] if is_folded else indices
        terms = [
            _substitute_values(expr.term, i, fold, in_sum=True) for i in visible_indices.tolist()
        ]
        if len(visible_indices) < len(indices):
            terms.append(ElidedTerms(len(indices) - len(visible_indices), expr))
        return Sum(tuple(terms)) if len(terms) > 1 else terms[0] if terms else Number(0)
    if isinstance(expr, Operation):
        operands = (_substitute_values(child, index, fold, in_sum) for child in expr.children)
        return type(expr)(tuple(operands))
    return build_literal(expr.exact(), decimal=True)


def _build_count_literal(expr: Expr, index: int) -> Expr:
    is_pooled = any(isinstance(node, Total) for node in expr.walk())
    return build_literal(
        expr.exact(index), True, _collect_roles(expr), None if is_pooled else index
    )


def _collect_roles(expr: Expr) -> tuple[str, ...]:
    """Return the counts that `expr` sums. TN has no colour, so a sum with TN has no roles."""
    symbols = {node.symbol for node in expr.walk() if isinstance(node, CountVector)}
    return () if "TN" in symbols else tuple(role for role in ROLES if role in symbols)


def _reduce_innermost(expr: Expr) -> Expr:
    """Evaluate the innermost operations of `expr`."""
    heights = [_compute_height(child) for child in expr.children]
    if not any(heights):
        if isinstance(elided := expr.children[-1], ElidedTerms):
            return build_literal(_evaluate_folded_sum(elided.total), decimal=True)
        as_decimal = all(isinstance(child, Number) for child in expr.children)
        if isinstance(expr, Ratio):  # 6/8 goes to 3/4, but 11.609/25 to 0.46436
            as_decimal &= any(child.exact().denominator > 1 for child in expr.children)
        return build_literal(expr.exact(), decimal=as_decimal)
    min_height = max(heights) if isinstance(expr, Sum) else 1  # a sum's terms finish together
    reduced = (
        _reduce_innermost(child) if height >= min_height or isinstance(child, Sum) else child
        for child, height in zip(expr.children, heights, strict=True)
    )
    return type(expr)(tuple(reduced))  # type: ignore[call-arg]


def _evaluate_folded_sum(total: Total) -> ExactNumber:
    if total.integer_terms is None:
        if len(total.distinct_terms) > MAX_DISTINCT_TERMS:
            raise InexactValueError
        denominators = {total.term.exact(i).denominator for i in total.distinct_terms}
        if sum(map(int.bit_length, denominators)) > MAX_DENOMINATOR_BITS:
            raise InexactValueError
    return total.exact()


def _compute_height(expr: Expr) -> int:
    """Return how many reductions `expr` needs to become irreducible."""
    return 0 if _is_irreducible(expr) else 1 + max(map(_compute_height, expr.children))


def _is_fraction(expr: Expr) -> bool:
    return isinstance(expr, Ratio) and all(isinstance(child, Number) for child in expr.children)


def _is_irreducible(expr: Expr) -> bool:
    """Return whether `expr` is a number or a fraction in lowest terms."""
    if not _is_fraction(expr):
        return not expr.children
    numerator, denominator = (child.exact() for child in expr.children)
    is_integral = numerator.denominator == 1 == denominator.denominator
    return (
        is_integral
        and denominator > 1
        and Fraction(numerator, denominator).denominator == denominator
    )


def _select_displayed_steps(lines: list[Expr]) -> list[Step]:
    """Convert `lines` to steps. After the first, drop those that reach MAX_DISPLAYED_INTEGER."""

    def is_short(line: Expr) -> bool:
        values = (node.value for node in line.walk() if isinstance(node, Number))
        return all(max(abs(v.numerator), v.denominator) < MAX_DISPLAYED_INTEGER for v in values)

    return [Step("=", line) for line in [lines[0], *filter(is_short, lines[1:])]]
