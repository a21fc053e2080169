"""Sum sample weights, or the cells of a matrix, as floats or exactly."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..core.expressions import Array
from ..validation.numbers import MAX_LITERAL_DIGITS, convert_to_fraction

# With more distinct weights than this, each is rounded to MAX_LITERAL_DIGITS significant digits.
MAX_EXACT_DISTINCT_WEIGHTS = 1000
LIMB_BASE = 2**24


class Weights:
    """Sample weights or the cells of a table, to be summed in floats or exactly."""

    def __init__(self, values: Array) -> None:
        self.is_integral = values.dtype.kind != "f" or bool((values == np.floor(values)).all())
        self.values = values.astype(np.int64 if self.is_integral else float)
        self.input_dtype = values.dtype

    def sum_by_group(
        self, group_indices: Array, group_count: int, selector: Any = ..., *, exact: bool
    ) -> Array:
        """Sum `values[selector]` by `group_indices` into `group_count` bins."""
        if self.is_integral or not exact:
            return np.bincount(group_indices, self.values[selector], group_count).astype(
                self.values.dtype
            )
        limbs, unit_indices, units, denominator = self._fixed_point
        bin_indices = (
            group_indices
            if len(units) == 1
            else group_indices * np.intp(len(units)) + unit_indices[selector]
        )
        if group_count * len(units) > len(bin_indices):
            bins, bin_indices = np.unique(bin_indices, return_inverse=True)
        else:
            bins = np.arange(group_count * len(units))
        sums: Any = 0
        for limb in limbs:
            limb_sums = np.bincount(bin_indices, limb[selector], len(bins))
            sums = sums * LIMB_BASE + limb_sums.astype(np.int64).astype(object)
        totals = np.zeros(group_count, object)
        np.add.at(totals, bins // len(units), sums * units[bins % len(units)])
        return np.array([Fraction(total, denominator) for total in totals], object)

    @cached_property
    def _fixed_point(self) -> tuple[list[Array], Array, Array, int]:
        """(limbs, unit_indices, units, denominator), which represent the weights exactly.

        Weight i is mantissa[i] × units[unit_indices[i]] / denominator. The mantissas are split
        into one or two limbs of base LIMB_BASE, so that floats can add them without loss.
        """
        values = self.values
        millionths = np.rint(values * 10**6)
        if millionths.sum() < 10**MAX_LITERAL_DIGITS and (millionths / 10**6 == values).all():
            return [millionths], np.zeros(len(values), np.int8), np.ones(1, object), 10**6
        if len(distinct := np.unique(values)) <= MAX_EXACT_DISTINCT_WEIGHTS:
            fractions = [convert_to_fraction(value) for value in distinct.astype(self.input_dtype)]
            denominator = math.lcm(*(fraction.denominator for fraction in fractions))
            if denominator <= 10**20:
                units = np.array([int(f * denominator) for f in fractions], object)
                return [np.ones_like(values)], distinct.searchsorted(values), units, denominator
        exponents = np.floor(np.log10(values + (values == 0))).astype(np.int16)
        places = (MAX_LITERAL_DIGITS - 1 - exponents).clip(0)
        min_places, max_places = int(places.min()), int(places.max())
        powers = 10.0 ** np.arange(max_places // 2 + 2)  # applied twice, to avoid overflow
        mantissas = np.rint(values * powers[places // 2] * powers[places - places // 2])
        high_limb = np.floor(mantissas / LIMB_BASE)
        units = np.array([10**n for n in range(max_places - min_places + 1)], object)
        return (
            [high_limb, mantissas - high_limb * LIMB_BASE],
            max_places - places,
            units,
            10**max_places,
        )
