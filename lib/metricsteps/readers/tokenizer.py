"""Represent text and spreadsheets alike, as numbered rows of cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from ..messages import format_list
from .cell_parsing import normalize_cell
from .markup_stripping import BORDER, MAX_SNIFFED_CHARACTERS, strip_markup

MAX_FILE_BYTES = 500_000_000
MAX_COLUMNS = 20_000
HEAD_ROW_COUNT = 100  # the number of rows that are searched for a header
SEPARATORS = "\t;,|，"

type RawRows = Iterator[tuple[int, list[str]]]


class GridRow(NamedTuple):
    number: int  # 1-based, as in a spreadsheet or an editor
    cells: list[str]

    @property
    def nonempty_cells(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]


class NonTextCell(str):
    """The text of a workbook cell that stores a number, a date or another non-text value."""


@dataclass(frozen=True)
class Grid:
    # Each call tokenizes again, so that the cells of a large file are never all in memory.
    iter_raw_rows: Callable[[], RawRows]
    separator: str = ""  # " " for a space-aligned table, and "" for a sheet
    text: str = ""

    def iter_nonempty_rows(self) -> Iterator[GridRow]:
        """Yield each row that has a nonempty cell, with its cells normalized."""
        for number, cells in self.iter_raw_rows():
            if len(cells) > MAX_COLUMNS:
                raise ValueError(
                    f"Row {number} has {len(cells):,} cells, over the limit of {MAX_COLUMNS:,}. "
                    "Delete the columns that are not needed."
                )
            if any(cells := list(map(normalize_cell, cells))):
                yield GridRow(number, cells)

    @cached_property
    def head(self) -> list[GridRow]:
        """The first HEAD_ROW_COUNT rows, up to any error. Iterating over all rows raises it."""
        rows: list[GridRow] = []
        with suppress(ValueError):
            rows.extend(islice(self.iter_nonempty_rows(), HEAD_ROW_COUNT))
        return rows

    @property
    def modal_width_count(self) -> int:
        """The number of rows in `head` with the modal width. A header may lack its corner."""
        rows = [row for row in self.head if row.nonempty_cells[1:]]
        widths = [len(row.nonempty_cells if self.separator == " " else row.cells) for row in rows]
        row_count, width = max(((widths.count(width), width) for width in widths), default=(0, 0))
        return row_count + (row_count and width - 1 in widths[: widths.index(width)])


def tokenize_text(text: str, *, split_on_spaces: bool = True) -> Grid:
    """Split `text` on the separator that gives the most rows of equal width."""
    text, declared_separator = strip_markup(text)
    sample = text[:MAX_SNIFFED_CHARACTERS]
    separators = (
        declared_separator or [separator for separator in SEPARATORS if separator in sample] or "\t"
    )
    grids = (tokenize_delimited(text, separator) for separator in separators)
    best_grid = max(grids, key=lambda grid: grid.modal_width_count)
    if declared_separator or not split_on_spaces:
        return best_grid
    if sum(len(row.nonempty_cells) > 1 for row in best_grid.head) > 0.9 * len(best_grid.head):
        return best_grid
    space_aligned_grids = (
        Grid(partial(_iter_space_aligned_rows, text, split_line), " ", text)
        for split_line in _iter_line_splitters(sample)
    )
    return max([best_grid, *space_aligned_grids], key=lambda grid: grid.modal_width_count)


def _iter_lines(text: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # a quarter of StringIO's size


def tokenize_delimited(text: str, separator: str) -> Grid:
    return Grid(partial(_iter_delimited_rows, text, separator), separator, text)


def _iter_delimited_rows(text: str, separator: str, strict: bool = False) -> RawRows:
    lines = chain(_iter_lines(text), "\n")
    quote = None if separator == BORDER else '"'
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )
    row_number, is_checked = 1, strict
    try:
        for cells in reader:
            # A stray quote is only text, unless it makes one cell span the following rows.
            if (last_line_number := reader.line_num) > row_number and not is_checked:
                deque(_iter_delimited_rows(text, separator, strict=True), 0)
                is_checked = True
            yield row_number, cells
            row_number = last_line_number + 1
    except csv.Error:
        raise ValueError(
            f'Row {row_number} has a quote (") that is not closed, or a cell of over '
            f"{csv.field_size_limit():,} characters. Close the quote or remove it."
        ) from None


def _iter_line_splitters(text: str) -> Iterator[Callable[[str], list[str]]]:
    """Yield the candidate functions that split a line of space-aligned `text` into cells.

    A name may contain a space if two spaces separate the columns, or if it occurs alone elsewhere.
    """
    lines = [_split_at_wide_gaps(line) for line in text.split("\n")[: 2 * HEAD_ROW_COUNT]]
    lines = [cells for cells in lines if cells[1:] and cells[-1][-1:].isdigit()]
    max_width = max(map(len, lines), default=0)

    def is_two_cells(cell: str, width: int) -> bool:  # such as '3 14' or 'elm 14'
        match = text.count(cell) == 1 and re.fullmatch(r"(.*) [0-9.]+|[0-9]+ (.*)", cell)
        stem = re.escape(match[1] or match[2]) if match else ""  # 'class' never occurs alone
        is_separable = match and (width < max_width or re.search(rf"(?<!\d ){stem}(?! \d)", text))
        return bool(is_separable or re.fullmatch(r"[-0-9. ]+ [0-9.]+", cell))

    joined_cells = {cell for cells in lines for cell in cells if is_two_cells(cell, len(cells))}
    names = {
        first for first, second, *_ in lines if " " in first and second[:1].isdigit()
    } - joined_cells
    # R leaves one space between headings, even if the headings contain spaces.
    if not joined_cells and not any(
        re.search(rf"\S {name}|{name} \S", text) for name in map(re.escape, names)
    ):
        yield _split_at_wide_gaps
    unsplit_pattern = "|".join(['"[^"]*"', *map(re.escape, sorted(names, key=len, reverse=True))])
    cell = re.compile(rf"(?:{unsplit_pattern})(?!\S)|\S+")
    yield lambda line: [match.strip('"') for match in cell.findall(line)]


def _split_at_wide_gaps(line: str) -> list[str]:
    """Split at 2+ spaces, a tab, or the single space that pandas puts before a long heading."""
    heading = r"(?i:y_true|y_pred|actual|predicted|(?:true|predicted) label)(?:  |$)"
    return re.split(rf"\s{{2,}}|\t| (?={heading})", line.strip())


def _iter_space_aligned_rows(text: str, split_line: Callable[[str], list[str]]) -> RawRows:
    """Yield the rows of `text`, inferring empty cells from where each line starts and ends."""
    lines = (
        (number, line.rstrip(), split_line(line))
        for number, line in enumerate(_iter_lines(text), 1)
    )
    nonempty_lines = chain((line for line in lines if line[1]), [(0, "", [])])
    previous_width = 0
    for (number, line, cells), (_, next_line, next_cells) in pairwise(nonempty_lines):
        if line[0].isspace():
            cells = ["", *cells] if len(cells) < max(previous_width, len(next_cells)) else cells
        elif len(cells) == len(next_cells) - 1 and re.search(r" [0-9.]+$", next_line[len(line) :]):
            cells = [*cells, ""]  # pandas prints no heading over the counts of a Series
        previous_width = len(cells)
        yield number, cells


def format_row_numbers(rows: Sequence[GridRow]) -> str:
    """Format the numbers of `rows`, as in 'row 1' or 'rows 1 and 5 to 9'."""
    runs = [
        [*run]
        for _, run in groupby(enumerate(row[0] for row in rows), lambda pair: pair[1] - pair[0])
    ]
    spans = [f"{run[0][1]} to {run[-1][1]}" if run[1:] else run[0][1] for run in runs]
    return f"row{'s' if rows[1:] else ''} {format_list(spans).replace("'", '')}"


def check_file_size(byte_count: int, description: str = "file") -> None:
    if byte_count > MAX_FILE_BYTES:
        raise ValueError(
            f"The {description} is past the limit of {MAX_FILE_BYTES // 10**6} MB. Load its "
            "two columns yourself and pass them to ms.explain."
        )
