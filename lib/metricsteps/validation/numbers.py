"""Convert numbers as they were typed: 0.6 is 3/5, not the float nearest to it."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, SupportsFloat

import numpy as np

from ..core.expressions import Array

NUMBER_PATTERN = re.compile(r"([+-]?(?:\d{1,30}/0*[1-9]\d{0,29}|\d{0,30}\.?\d{1,30})) ?(%?)")
MAX_LITERAL_DIGITS = 14  # a float preserves any decimal this long, even after scaling
MAX_TOTAL = 2**53  # above this, floats cannot represent every integer

type NumberLike = SupportsFloat | str


def convert_to_fraction(number: Any, name: str = "number") -> Fraction:
    """Convert a number, a Working or a string such as '3/5' or '60%' to a Fraction."""
    if isinstance(number, str):
        if not (match := NUMBER_PATTERN.fullmatch(number.strip())):
            raise ValueError(
                f"{name} must be a number, got {number[:40]!r}. Write it like 0.6, '3/5' or '60%'."
            )
        return Fraction(match[1]) / (100 if match[2] else 1)
    if (number := getattr(number, "value", number)) is None:
        raise ValueError(f"{name} is undefined or missing. It must be a number.")
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if not isinstance(number, Real | Decimal):
        raise TypeError(f"{name} must be a number, got {type(number).__name__}.")
    if not math.isfinite(number):
        raise ValueError(f"{name} must be a finite number, got {number}.")
    literal = Decimal(str(number))
    if len(literal.as_tuple().digits) > MAX_LITERAL_DIGITS:  # too long to be typed: 1/3, perhaps
        simplified = Fraction(literal).limit_denominator(10**6)
        if float(simplified) == number:
            return simplified
    return Fraction(literal)


def check_non_negative_array(values: Any, name: str, multiplicity: int = 1) -> Array:
    """Return `values` as a finite, non-negative array whose sum is below MAX_TOTAL.

    `multiplicity` is how many times a total may include each value.
    """
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(float)
    except ValueError, TypeError, OverflowError:
        raise ValueError(f"{name} must contain only numbers, in rows of equal length.") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must contain numbers, got dtype {array.dtype}.")
    if array.ndim == 0:
        raise TypeError(f"{name} must be a list of numbers, got the scalar {values!r}.")
    if not (is_valid := np.isfinite(array) & (array >= 0)).all():
        indices = np.argwhere(~is_valid)[0]
        raise ValueError(
            f"{name}{''.join(f'[{i}]' for i in indices)} must be finite and non-negative, "
            f"got {array[tuple(indices)]}."
        )
    max_total = MAX_TOTAL / multiplicity
    if float(array.max(initial=0)) >= max_total or array.sum(dtype=float) >= max_total:
        raise ValueError(f"The sum of {name} exceeds the limit of {max_total:.2g}. Scale it down.")
    return array
