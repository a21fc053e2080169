"""Extract the selected columns of a table, and account for every row."""

from array import array
from collections import defaultdict
from collections.abc import Container
from itertools import count, dropwhile
from typing import NamedTuple

import numpy as np

from ..core.expressions import Array
from ..messages import format_list
from .cell_parsing import COUNT_PATTERN, normalize_cell, parse_counts
from .tokenizer import Grid, GridRow, format_row_numbers

OUTSIDE_TABLE_NOTE = "Outside the table, and not counted"
EMPTY_ROW_NOTE = "Skipped as empty"
SHORT_ROW_NOTE = "Shorter than the header, and read as if the last cells were empty"
TOTAL_LABELS = {"Total", "TOTAL", "Subtotal", "Grand Total", "合计", "合計", "总计", "總計", "小计"}


class EncodedColumn(NamedTuple):
    """A dictionary-encoded column: the cell in row `row_numbers[i]` is `texts[codes[i]]`.

    `texts` may contain duplicates, because cells are normalized after they are encoded.
    """

    name: str
    texts: list[str]
    codes: Array
    row_numbers: Array

    def find_row_numbers(self, text: str) -> Array:
        return np.compress(
            np.take([cell_text == text for cell_text in self.texts], self.codes), self.row_numbers
        )


class ExtractedColumns(NamedTuple):
    label_columns: list[EncodedColumn]  # the true labels and the predictions
    weights: Array | None
    last_row: GridRow
    named_total_rows: list[GridRow]  # those whose first cell is in TOTAL_LABELS
    notes: list[str]
    empty_rows: list[GridRow]


def extract_columns(
    grid: Grid, header: GridRow, column_indices: list[int], excluded_rows: Container[int] = ()
) -> ExtractedColumns:
    """Encode the columns at `column_indices`, except in the row numbers `excluded_rows`.

    The loop does minimal work for a regular row, because there may be millions.
    """
    encoders = [defaultdict[str, int](count().__next__) for _ in range(3)]
    true_codes, pred_codes, weight_codes = encoders
    true_index, pred_index, *weight_indices = column_indices
    width = len(header.cells)
    row_numbers, codes = array("i"), array("i")
    named_total_rows = []
    rows_by_note = {
        OUTSIDE_TABLE_NOTE: [row for row in grid.head if row < header],
        EMPTY_ROW_NOTE: [],
        SHORT_ROW_NOTE: [],
    }
    for row_number, cells in dropwhile(lambda row: row[0] <= header.number, grid.iter_raw_rows()):
        if not cells or row_number in excluded_rows:
            continue
        if len(cells) != width or not cells[true_index]:
            is_after_gap = bool(row_numbers) and row_number > row_numbers[-1] + 1
            row = GridRow(row_number, cells)
            if note := _classify_irregular_row(row, header, grid.separator, is_after_gap):
                rows_by_note[note].append(row)
            if note in (OUTSIDE_TABLE_NOTE, EMPTY_ROW_NOTE):
                continue
            cells += [""] * (width - len(cells))
        row_numbers.append(row_number)
        codes.append(true_codes[cells[true_index]])
        codes.append(pred_codes[cells[pred_index]])
        if weight_indices:
            codes.append(weight_codes[cells[weight_indices[0]]])
        if (last_row := cells)[0] in TOTAL_LABELS and COUNT_PATTERN.fullmatch(cells[true_index]):
            named_total_rows.append(GridRow(row_number, cells))
    if not row_numbers:
        raise ValueError(
            f"There are no rows under the header in row {header.number}. Add a row for each sample."
        )
    for row in rows_by_note[OUTSIDE_TABLE_NOTE]:
        label_cells = [
            cell for index in column_indices[:2] for cell in row.cells[index : index + 1] if cell
        ]
        are_labels = len(label_cells) > (row < header) and all(
            cell in true_codes or cell in pred_codes for cell in label_cells
        )
        if are_labels or header.number < row.number < row_numbers[-1]:
            raise ValueError(
                f"Row {row.number} ({format_list(row.nonempty_cells)}) is not a complete sample "
                "under the header. Complete the row, move it under the header, or delete it."
            )
    row_number_array = np.asarray(row_numbers)
    code_table = np.asarray(codes).reshape(len(row_numbers), -1)
    label_columns = [
        EncodedColumn(
            header.cells[index], list(map(normalize_cell, texts)), column_codes, row_number_array
        )
        for index, texts, column_codes in zip(column_indices, encoders, code_table.T, strict=False)
    ]
    notes = [
        f"{note}: {format_row_numbers(noted_rows)}."
        for note, noted_rows in rows_by_note.items()
        if noted_rows
    ]
    weights = None
    if weight_indices:
        column = label_columns.pop()
        distinct_weights = parse_counts(
            column.texts,
            lambda code: f"The weight in row {column.row_numbers[column.codes == code][0]}",
            ".",
        )
        weights = distinct_weights[column.codes]
    return ExtractedColumns(
        label_columns,
        weights,
        GridRow(row_numbers[-1], list(map(normalize_cell, last_row))),
        named_total_rows,
        notes,
        rows_by_note[EMPTY_ROW_NOTE],
    )


def _classify_irregular_row(
    row: GridRow, header: GridRow, separator: str, is_after_gap: bool
) -> str | None:
    """Return the note for a `row` that differs in width from `header`, or has no true label."""
    cells = row.cells
    width = len(header.cells)
    if not (text := normalize_cell("".join(cells))):
        return EMPTY_ROW_NOTE
    is_ragged = separator == " " and len(cells) != width
    if is_after_gap and (is_ragged or text == normalize_cell(cells[0])) and not text.isdigit():
        return OUTSIDE_TABLE_NOTE
    if is_ragged or normalize_cell("".join(cells[width:])):
        raise ValueError(
            f"Row {row.number} has {len(cells)} cells, but the header has {width}. Give every "
            f"column a heading, and put quotes around a cell that contains {separator!r}."
        )
    return SHORT_ROW_NOTE if any(header.cells[len(cells) :]) else None
