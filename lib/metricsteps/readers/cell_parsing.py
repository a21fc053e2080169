"""Parse the text of a cell as a number or a label."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from ..core.expressions import Array
from ..validation.label_encoding import Label
from ..validation.margins import is_total_label

_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
# 1, 1.0, 1,0, and 1.000e+00 as np.savetxt writes it. 007 is a code, and keeps its zeros.
_INTEGER_PATTERN = re.compile(
    r"[+-]?(?:(?:0|[1-9][0-9]{0,99})(?:\.0*|,00?)?|[0-9]\.[0-9]{1,30}e\+[01][0-9])"
)
_DECIMAL_PATTERN = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][+-]\d{1,3})?")
_FULL_WIDTH_NUMBER_PATTERN = re.compile(r"[0-9.０-９．]+")  # from a Chinese input method
TRUTH_VALUES = {"false": False, "true": True}
COUNT_PATTERN = re.compile(r"[+-]?\.?[0-9][0-9.,' \xa0\u202f]*(?:[eE][+-]?[0-9]+)?%?")
# Spreadsheet error values, and the ellipsis that replaces omitted rows.
MISSING_VALUE_PATTERN = re.compile(r"#(?:N/A|NV|GETTING_DATA|[A-ZÜ/0]{3,}[!?])|\.\.\.|…")


def normalize_cell(cell: str) -> str:
    """Strip whitespace and invisible characters from `cell`, and compose its accents."""
    if cell.isascii():
        return cell.strip()
    cell = cell.translate(_INVISIBLE_CHARACTERS).strip()
    return unicodedata.normalize(
        "NFKC" if _FULL_WIDTH_NUMBER_PATTERN.fullmatch(cell) else "NFC", cell
    )


def parse_decimal(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _DECIMAL_PATTERN.fullmatch(text) else None


def parse_integer(text: str) -> int | None:
    value = parse_decimal(text) if _INTEGER_PATTERN.fullmatch(text) else None
    return int(value) if value is not None and value == int(value) else None


def normalize_label_key(text: str) -> str | Decimal:
    """Return a key that ignores case, spacing, character width, a final period and zeros."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"[.。]$", "", folded) if (value := parse_decimal(folded)) is None else value


def normalize_axis_label(name: str) -> object:
    """Return a key that matches a row label to its column label, as 1 to 1.0 or to TRUE."""
    return TRUTH_VALUES.get(name.lower(), normalize_label_key(name))


def have_common_label(row_labels: Sequence[str], column_labels: Sequence[str]) -> bool:
    """Return whether the rows and the columns share a label, other than that of a total."""
    row_names = [name for name in row_labels if not is_total_label(name)]
    column_names = [name for name in column_labels if not is_total_label(name)]
    is_binary = {*map(normalize_axis_label, row_names[:3] + column_names[:3])} <= {0, 1}
    normalize = normalize_axis_label if is_binary else normalize_label_key
    return not {*map(normalize, row_names)}.isdisjoint(map(normalize, column_names))


def coerce_label_type(label: Any, file_labels: Sequence[Label]) -> Any:
    """Convert `label` to the type of `file_labels`, because a command line passes only text."""
    text = normalize_cell(str(label))
    value = TRUTH_VALUES.get(text.lower(), parse_integer(text))
    return text if isinstance(file_labels[0], str) else label if value is None else value


def is_consecutive_numbering(cells: Sequence[str], *starts: int) -> bool:
    """Return whether `cells` are consecutive integers that begin at one of `starts`."""
    return any(list(cells) == list(map(str, range(start, start + len(cells)))) for start in starts)


_COUNT_TEMPLATE = (  # P is replaced by the decimal mark, and G by the thousands separator
    r"\+?(?:(?:\d+|[1-9]\d{0,2}(?:[G '\xa0\u202f]\d{3})+)(?:[P]\d*)?|[P]\d+)(?:[eE][+-]?\d+)?"
)
_DECIMAL_AND_GROUP_MARKS = [(".", ","), (",", ".")]
_PATTERN_BY_DECIMAL_MARK = {
    decimal_mark: re.compile(
        _COUNT_TEMPLATE.replace("P", decimal_mark).replace("G", group_mark), re.A
    )
    for decimal_mark, group_mark in _DECIMAL_AND_GROUP_MARKS
}
_DIGIT_MASK = str.maketrans("0123456789\1", "11111111110")


def parse_counts(
    cells: Sequence[str], describe_location: Callable[[int], str], english_marks: str
) -> Array:
    """Parse `cells` as counts or weights that all use the same decimal mark.

    `describe_location` formats a cell's index for an error message. If the two decimal marks give
    different values, as for 1,234, a mark in `english_marks` has its English meaning, and any
    other raises ValueError.
    """
    text = "\0".join(["", *cells])
    # Validate the distinct shapes, not each of a million weights. Only a leading 0 matters.
    shapes = text.replace("\x000", "\0\1").translate(_DIGIT_MASK).split("\0")[1:]
    distinct_shapes = dict.fromkeys(shapes)
    first_mismatch_by_mark = {
        decimal_mark: next(
            (shapes.index(shape) for shape in distinct_shapes if not pattern.fullmatch(shape)), None
        )
        for decimal_mark, pattern in _PATTERN_BY_DECIMAL_MARK.items()
    }
    decimal_marks = [
        decimal_mark
        for decimal_mark, mismatch_index in first_mismatch_by_mark.items()
        if mismatch_index is None
    ]
    if not decimal_marks:
        index = max(mismatch_index or 0 for mismatch_index in first_mismatch_by_mark.values())
        value = repr(cells[index][:40]) if cells[index] else "empty"
        raise ValueError(
            f"{describe_location(index)} is {value}. It must be a non-negative number, with the "
            "same decimal mark as the others."
        )
    for shape in distinct_shapes if decimal_marks[1:] else ():
        if any(mark in shape and mark not in english_marks for mark in _PATTERN_BY_DECIMAL_MARK):
            cell = cells[index := shapes.index(shape)]
            raise ValueError(
                f"{describe_location(index)} is {cell!r}, which could be a decimal or thousands. "
                f"Write {re.sub('[.,]', '', cell)} or {cell}0."
            )
    translation = dict.fromkeys(map(ord, ".,' \xa0\u202f")) | {ord(decimal_marks[0]): "."}
    values = np.array(text.translate(translation).split("\0")[1:], float)
    if np.isinf(values).any():
        index = int(values.argmax())
        raise ValueError(
            f"{describe_location(index)} is too large, got {cells[index][:40]!r}. "
            "Scale the numbers down."
        )
    return values
