"""Parse a detected confusion matrix, and account for each of its cells."""

import numpy as np

from ..core.expressions import Array
from ..counting.datasets import SingleLabelData
from ..messages import format_list
from ..reports.report import Report
from ..validation.errors import AmbiguousInputError
from ..validation.label_encoding import Label
from ..validation.margins import drop_margins
from ..validation.matrices import check_confusion_matrix, check_unmatched_labels, reindex_square
from .cell_parsing import (
    have_common_label,
    is_consecutive_numbering,
    normalize_axis_label,
    parse_counts,
    parse_integer,
)
from .header_patterns import OPPOSITE_AXIS
from .label_parsing import parse_labels
from .matrix_detection import EMPTY_COUNT_MARKERS, METRIC_HEADING_PATTERN, MatrixLayout
from .read_options import ReadOptions
from .tokenizer import Grid, format_row_numbers


def read_matrix(layouts: list[MatrixLayout], grid: Grid, options: ReadOptions) -> Report:
    options.check_options_unset("a confusion matrix", "weight", "label_separator")
    if len(layouts) > 1:
        raise ValueError(
            f"There are {len(layouts)} matrices here, or one that is printed in parts. Give one "
            "matrix at a time, with each of its rows on one line."
        )
    layout = layouts[0]
    note_index = len(options.notes)
    labels, cells = parse_matrix_cells(layout, grid, options)
    row_axis = options.rows or layout.row_axis
    default_labels, cells = check_confusion_matrix(cells, row_axis or "true", None, False, [])
    ends_in_sums = all((matrix[:-1].sum(0) == matrix[-1]).all() for matrix in (cells, cells.T))
    if ends_in_sums and len(cells) > 2 and not labels and not options.totals:
        raise AmbiguousInputError(
            "The last row and column are the sums of the others, but have no name, so they could "
            "be totals or a class.",
            {"totals": ["drop", "keep"]},
        )
    if row_axis is None:  # raised last, so that setting rows does not reveal another error
        raise AmbiguousInputError(
            "This is a confusion matrix that does not say whether its rows are the true or the "
            "predicted classes. (scikit-learn puts the true classes in the rows.)",
            {"rows": ["true", "predicted"]},
        )
    reason = "as you chose" if options.rows else "as its headings say"
    if layout.row_axis not in (None, row_axis):
        reason += ", although its headings say the opposite"
    options.notes.insert(
        note_index,
        f"Read a confusion matrix with the {row_axis} classes in its rows and the "
        f"{OPPOSITE_AXIS[row_axis]} classes in its columns, {reason}.",
    )
    if layout.unused_rows:
        options.notes.append(
            f"Outside the matrix, and not counted: {format_row_numbers(layout.unused_rows)}."
        )
    if layout.unused_columns:
        options.notes.append(f"Columns that are not used: {format_list(layout.unused_columns)}.")
    return options.build_report(SingleLabelData.from_matrix(labels or default_labels, cells))


def parse_matrix_cells(
    layout: MatrixLayout, grid: Grid, options: ReadOptions
) -> tuple[list[Label], Array]:
    """Return the class labels (empty for an unlabelled matrix) and the square array of counts."""
    unmatched_labels = sorted({*layout.row_labels} ^ {*layout.column_labels})
    if metric_headings := [*filter(METRIC_HEADING_PATTERN.fullmatch, unmatched_labels)]:
        raise ValueError(
            f"Delete {format_list(metric_headings)} from the matrix: it must contain only counts."
        )
    cells = _parse_count_cells(layout, grid, options.notes)
    row_labels, column_labels = _resolve_axis_labels(layout, options)
    if not row_labels:  # an unlabelled matrix has totals only if totals="drop"
        return [], cells[:-1, :-1] if options.totals == "drop" else cells
    cells, row_labels, column_labels = drop_margins(
        cells, row_labels, column_labels, options.totals, options.notes
    )
    _check_detached_rows({*row_labels, *column_labels}, layout)
    check_unmatched_labels(row_labels, column_labels, options.notes)
    location_by_text = dict.fromkeys(column_labels, "a column heading")
    location_by_text |= dict.fromkeys(row_labels, "a row heading")
    label_by_text = parse_labels(list(location_by_text), location_by_text.__getitem__, options)
    return reindex_square(
        cells,
        [label_by_text[name] for name in row_labels],
        [label_by_text[name] for name in column_labels],
    )


def _parse_count_cells(layout: MatrixLayout, grid: Grid, notes: list[str]) -> Array:
    body = layout.body
    width = len(layout.column_labels) or len(layout.body)
    for row in body:
        if len(row.cells) != width:
            raise ValueError(
                f"Row {row.number} of the matrix has {len(row.cells)} count(s) where {width} are "
                "needed: one for each class. Write 0 where there are none."
            )
    texts = [cell for row in body for cell in row.cells]
    if layout.row_labels and (
        incomplete_rows := [row for row in body if EMPTY_COUNT_MARKERS & {*row.cells}]
    ):
        notes.append(
            f"Cells with no count are taken as 0, in {format_row_numbers(incomplete_rows)}."
        )
        texts = ["0" if text in EMPTY_COUNT_MARKERS else text for text in texts]
    # Where commas separate the cells, or the file is a workbook, a point is a decimal point.
    english_marks = ",." if grid.separator in ("", ",") else ","
    values = parse_counts(
        texts,
        lambda index: f"Count {index % width + 1} in row {body[index // width][0]}",
        english_marks,
    )
    large_indices = np.flatnonzero(values >= 1000).tolist()
    for index in [index for index in large_indices if "," in texts[index]][:1]:
        notes.append(f"{texts[index]} is read as {values[index]:.15g}.")
    return values.reshape(-1, width)


def _resolve_axis_labels(layout: MatrixLayout, options: ReadOptions) -> tuple[list[str], list[str]]:
    """Return the row labels and the column labels, with one form of each class's name."""
    row_labels = list(layout.row_labels or layout.column_labels)
    column_labels = list(layout.column_labels or layout.row_labels)
    if "" in column_labels:
        raise ValueError(
            f"Count column {column_labels.index('') + 1} of the matrix has no name. "
            "Name it, or delete it."
        )
    if row_labels and not have_common_label(row_labels, column_labels):
        # pandas numbers an axis that has no labels, and R writes V1, V2.
        for labels, other_labels, axis_name in [
            (column_labels, row_labels, "columns"),
            (row_labels, column_labels, "rows"),
        ]:
            is_r_default = labels == [f"V{number}" for number in range(1, len(labels) + 1)]
            if is_r_default or (is_consecutive_numbering(labels, 0) and not layout.has_axis_name):
                options.notes.append(
                    f"The {axis_name} are only numbered, so they are taken in order."
                )
                return other_labels, other_labels
    row_label_by_key = {normalize_axis_label(name): name for name in row_labels}
    has_distinct_row_keys = len(row_label_by_key) == len(row_labels)
    if has_distinct_row_keys and options.lookalikes != "keep":
        matched_labels = [
            row_label_by_key.get(normalize_axis_label(name), name) for name in column_labels
        ]
        pairs = zip(column_labels, matched_labels, strict=True)
        if pair := next(((column, row) for column, row in pairs if column != row), None):
            options.notes.append("Columns are matched to rows as {!r} is to {!r}.".format(*pair))
        column_labels = matched_labels
    return row_labels, column_labels


def _check_detached_rows(labels: set[str], layout: MatrixLayout) -> None:
    for row in layout.unused_rows:
        name, *cells = row.nonempty_cells
        if name in labels and cells and None not in map(parse_integer, cells):
            raise ValueError(
                f"Row {row.number} has counts for {name!r}, but is separate from the matrix. Give "
                "one matrix at a time, with each of its rows on one line."
            )
