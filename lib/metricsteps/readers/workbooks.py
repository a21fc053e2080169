"""Select a workbook's sheet and load it as a grid."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

from ..messages import format_list
from ..validation.errors import AmbiguousInputError, format_option
from . import tokenizer
from .tokenizer import Grid

# calamine allocates every cell up to the last row and column that have a value.
MAX_RANGE_CELLS = 20_000_000
MAX_SPARSE_RANGE_CELLS = 200_000  # if the used rows and columns are under a tenth of the range
_CELL_WITH_CONTENT = re.compile(
    rb"""<(?:\w++:)?c\s(?:[^<>]*?\s)??r=["']([A-Z]{1,3})([0-9]{1,9})["'][^<>]*+(?<!/)>\s*+<(?!/)"""
)


def load_sheet(
    data: bytes, sheet_name: str | None, is_readable: Callable[[Grid], object], notes: list[str]
) -> Grid:
    """Load the sheet `sheet_name`, or else the only visible sheet that `is_readable` accepts."""
    import python_calamine as calamine

    try:
        workbook = _Workbook(data)
        names = [sheet_name] if sheet_name in workbook.names else workbook.visible_names
        sheets = {name: grid for name in names if (grid := workbook.load_grid(name))}
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        NotImplementedError,
    ) as error:
        raise ValueError(
            f"The file cannot be opened as a workbook ({error}). If it is a zip, unpack it; "
            "otherwise save it again as xlsx or CSV, without a password."
        ) from None
    choices = [name for name in workbook.names if name in sheets or name not in names]
    if not choices:
        raise ValueError("There is nothing to read: the workbook is empty.")
    if sheet_name and sheet_name not in sheets:
        raise AmbiguousInputError(
            f"No sheet with data is called {sheet_name!r}.", {"sheet": choices}
        )
    if not sheets:
        raise AmbiguousInputError("The workbook's visible sheets are empty.", {"sheet": choices})
    selected_name, *other_matches = [
        name for name, grid in sheets.items() if is_readable(grid)
    ] or sheets
    if other_matches:
        raise AmbiguousInputError("The workbook has several sheets.", {"sheet": list(sheets)})
    if unread_names := [name for name in choices if name != selected_name]:
        notes.append(f"Only the sheet {selected_name!r} is read, not {format_list(unread_names)}.")
    if hidden_names := [name for name in unread_names if name not in workbook.visible_names]:
        # A report's notes are the same in Python and in the command, so this names both options.
        notes.append(f"Hidden, so read only with sheet= (--sheet): {format_list(hidden_names)}.")
    return sheets[selected_name]


class _Workbook:
    def __init__(self, data: bytes) -> None:
        import python_calamine as calamine

        self.archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if self.archive:
            unpacked_size = sum(part.file_size for part in self.archive.filelist)
            tokenizer.check_file_size(unpacked_size, "unpacked workbook")
        self.reader: Any = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.names = self.reader.sheet_names
        visible = calamine.SheetVisibleEnum.Visible
        metadata = self.reader.sheets_metadata
        self.visible_names = [sheet.name for sheet in metadata if sheet.visible == visible]
        # Pyodide's calamine is too old to tell an error cell from an empty one.
        self.row_options = {"preserve_errors": True} if hasattr(calamine, "CellError") else {}

    def load_grid(self, name: str) -> Grid | None:
        """Return None for an empty sheet."""
        xml = _read_sheet_xml(self.archive, name) if self.archive else b""
        _check_sheet_extent(xml, name)
        if not self.row_options and b' t="e"' in xml:
            raise ValueError(
                f"A cell of sheet {name!r} contains an error, such as #N/A. Correct it."
            )
        with warnings.catch_warnings(action="ignore"):  # about merged cells, which are not used
            sheet = self.reader.get_sheet_by_name(name)

        def iter_rows() -> tokenizer.RawRows:
            for number, values in enumerate(sheet.iter_rows(**self.row_options), 1):
                yield number, list(map(_format_cell, values))

        return Grid(iter_rows) if sheet.height else None


def _format_cell(value: Any) -> str:
    is_integer = isinstance(value, float) and value.is_integer()
    text = str(int(value) if is_integer else getattr(value, "value", value))  # an error has a value
    return text if isinstance(value, str) else tokenizer.NonTextCell(text)


def _read_sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return the XML of an xlsx sheet, or b"" for another format."""
    try:
        workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = {sheet.get("name"): sheet for sheet in workbook.iterfind(".//{*}sheet")}
        # The namespace of r:id differs between strict and transitional files.
        attributes = {key.rpartition("}")[2]: value for key, value in sheets[name].items()}
        targets = {entry.get("Id"): entry.attrib["Target"] for entry in relationships}
        target = targets[attributes["id"]]
        return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
    except KeyError:
        return b""


def _check_sheet_extent(xml: bytes, sheet_name: str) -> None:
    """Raise ValueError if the range is too large. <dimension> includes formatted empty cells."""
    column_by_row: dict[bytes, bytes] = {}
    row_by_column: dict[bytes, bytes] = {}
    for column, row in map(re.Match.groups, _CELL_WITH_CONTENT.finditer(xml)):
        column_by_row[row], row_by_column[column] = column, row
    if not column_by_row:
        return
    last_row, last_column = (
        max(column_by_row, key=int),
        max(row_by_column, key=_parse_column_letters),
    )
    height, width = int(last_row), _parse_column_letters(last_column)
    used_area = len(column_by_row) * len(row_by_column)
    if height * width <= min(max(MAX_SPARSE_RANGE_CELLS, 10 * used_area), MAX_RANGE_CELLS):
        return
    if height / len(column_by_row) >= width / len(row_by_column):
        cell = column_by_row[last_row] + last_row
    else:
        cell = last_column + row_by_column[last_column]
    raise ValueError(
        f"Cell {cell.decode()} of sheet {sheet_name!r} is not empty, so the sheet spans "
        f"{height:,} rows × {width:,} columns, too many to load. Delete that cell, which may "
        "contain only a space, or copy the table to a new sheet and name that with "
        f"{format_option('sheet')}."
    )


def _parse_column_letters(letters: bytes) -> int:
    """Return 1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
