"""Distinguish the totals of a labelled matrix from its last class, by their sums."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.expressions import Array
from ..messages import format_list
from .errors import AmbiguousInputError

# A label only decides the cases that the sums leave ambiguous. "ALL" is a leukaemia, not a total.
_TOTAL_WORDS = (
    "(?:grand|row|col(?:umn)?|sub)?[ _]?totals?|sum|overall|[∑Σ]|[合总總小共][计計]|汇总|彙總"
)
is_total_label = re.compile(f"(?i:{_TOTAL_WORDS})[:：]?|[Aa]ll").fullmatch
_NUMERIC_LABEL = re.compile(r"[-+.,0-9]+")


class MarginCandidate(NamedTuple):
    """The last row or the last column."""

    axis_name: str
    name: Any
    mismatches: list[Any]  # the labels at which it is not the sum of the preceding rows or columns
    has_total_label: bool
    is_numbered: bool
    is_class: bool  # its name is a class on the other axis

    @classmethod
    def from_cells(
        cls, axis_name: str, cells: Array, names: Sequence[Any], other_labels: Sequence[Any]
    ) -> MarginCandidate:
        tolerance = 1e-6 if (cells % 1).any() else 0  # of weights, which may be float32
        matches_sum = np.isclose(cells[:-1].sum(0), cells[-1], rtol=tolerance, atol=0)
        return cls(
            axis_name,
            names[-1],
            [other_labels[index] for index in np.flatnonzero(~matches_sum).tolist()],
            bool(is_total_label(str(names[-1]))),
            all(_NUMERIC_LABEL.fullmatch(str(name)) for name in names),
            len(names) < 2 or names[-1] in (other_labels[:-1] or other_labels),
        )


def drop_margins[Name](
    cells: Array,
    row_labels: list[Name],
    column_labels: list[Name],
    totals: str | None,
    notes: list[str],
) -> tuple[Array, list[Name], list[Name]]:
    """Return `cells` and its labels without any totals. `totals` is "drop", "keep" or None."""
    if totals == "keep" or not cells.size:
        return cells, row_labels, column_labels
    last_labels = row_labels[-1], column_labels[-1]
    cells, row_labels, column_labels = _move_margins_last(cells, row_labels, column_labels)
    row = MarginCandidate.from_cells("row", cells, row_labels, column_labels)
    column = MarginCandidate.from_cells("column", cells.T, column_labels, row_labels)
    margins, is_certain = _select_margins(row, column, *cells.shape)
    is_certain &= all(
        candidate.has_total_label or candidate.name in last_labels for candidate in margins
    )
    margin_names = " and ".join(
        f"the {candidate.axis_name} {format_list([candidate.name])}" for candidate in margins
    )
    if totals is None and (not is_certain or any(candidate.mismatches for candidate in margins)):
        description = f"In this table, {margin_names} could hold totals or be a class."
        for label in [label for candidate in margins for label in candidate.mismatches][:1]:
            description += f" The count for {label!r} is not the sum of the others."
        raise AmbiguousInputError(description, {"totals": ["drop", "keep"]})
    if margins:
        reason = "as you chose" if totals else "since each count there is the sum of the others"
        notes.append(f"Left out as totals, {reason}: {margin_names}.")
    height, width = len(row_labels) - (row in margins), len(column_labels) - (column in margins)
    return cells[:height, :width], row_labels[:height], column_labels[:width]


def _move_margins_last[Name](
    cells: Array, row_labels: list[Name], column_labels: list[Name]
) -> tuple[Array, list[Name], list[Name]]:
    """Move the totals to the end, since sorting a table puts them among the classes."""
    sums = [
        {
            names[index]
            for index in np.flatnonzero(np.isclose(2 * axis, axis.sum(0)).all(1)).tolist()
        }
        for axis, names in [(cells, row_labels), (cells.T, column_labels)]
    ]
    moved = {name for name in sums[0] | sums[1] if is_total_label(str(name))}
    if max(cells.shape) > 2:
        moved |= {name for name in sums[0] & sums[1] if not _NUMERIC_LABEL.fullmatch(str(name))}
    i, j = (
        np.argsort([name in moved for name in axis], stable=True)
        for axis in (row_labels, column_labels)
    )
    return (
        cells[np.ix_(i, j)],
        [row_labels[index] for index in i],
        [column_labels[index] for index in j],
    )


def _select_margins(
    row: MarginCandidate, column: MarginCandidate, height: int, width: int
) -> tuple[list[MarginCandidate], bool]:
    """Return the candidates that may contain totals, and whether that is certain."""
    candidates = [candidate for candidate in (row, column) if not candidate.is_class]
    mismatch_count = len(row.mismatches) + len(column.mismatches)
    is_large = max(height, width) > 2
    if len(candidates) == 2 and is_large and not mismatch_count:
        has_consistent_names = row.has_total_label == column.has_total_label
        return candidates, has_consistent_names and not (row.is_numbered or column.is_numbered)
    if named_totals := [candidate for candidate in candidates if candidate.has_total_label]:
        return named_totals, is_large or len(named_totals) == 1
    if (
        len(candidates) == 2
        and row.name == column.name
        and min(height, width) > 2
        and mismatch_count <= 2
    ):
        return candidates, False  # totals with one incorrect cell
    # Two equal rows may be a coincidence, and so may a single sum among numbered classes.
    matching = [
        candidate
        for candidate, term_count, sum_count in [
            (row, height - 1, width),
            (column, width - 1, height),
        ]
        if candidate in candidates
        and not candidate.mismatches
        and term_count > 1
        and (sum_count > 1 or not candidate.is_numbered)
    ]
    return matching, not matching
