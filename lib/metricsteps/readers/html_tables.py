"""Convert HTML to rows of cells."""

import math
import re
from html.parser import HTMLParser

MAX_PADDING_CELLS = 5_000_000
ROW_GROUP_TAGS = {"table", "thead", "tbody", "tfoot"}
LINE_BREAK_TAGS = {"br", "p", "div", "li", "caption", "h1", "h2", "h3", "h4", "h5", "h6"}
INVISIBLE_TAGS = {"style", "script", "title"}


def parse_html_rows(html: str) -> list[list[str]]:
    """Return the table rows of `html`, and a one-cell row for each line of other text.

    A cell with colspan or rowspan has its text in the first position, as a merged spreadsheet
    cell does. An empty row follows each table.
    """
    parser = _TableParser()
    parser.feed(html)
    parser.close()
    return [[re.sub(r"[\t\n\f ]+", " ", "".join(cell)) for cell in row] for row in parser.rows]


def _parse_span(value: str | None) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", value or "")
    return int(digits[1]) if digits else 1


class _TableParser(HTMLParser):
    """End tags are optional in a table, so each start tag closes the previous cell or row."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[list[str]]] = []
        self.text_parts: list[str] | None = None  # of the open cell or line
        self.is_in_row = self.is_in_invisible_tag = False
        self.last_spanned_row: dict[int, float] = {}  # by column index
        self.padding_count = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._handle_boundary(tag)
        self.is_in_invisible_tag = tag in INVISIBLE_TAGS
        if tag == "tr" or (tag in ("td", "th") and not self.is_in_row):
            self.rows.append([])
            self.is_in_row = True
        if tag in ("td", "th"):
            self._open_cell(dict(attrs))

    def handle_endtag(self, tag: str) -> None:
        self._handle_boundary(tag)
        self.is_in_invisible_tag = False
        if tag == "table":
            self.rows.append([])

    def handle_data(self, data: str) -> None:
        if self.is_in_invisible_tag:
            return
        if self.text_parts is not None:
            self.text_parts.append(data)
        elif data.strip():
            self.text_parts = [data]
            self.rows.append([self.text_parts])

    def _handle_boundary(self, tag: str) -> None:
        if tag in ROW_GROUP_TAGS:
            self.last_spanned_row.clear()
        if tag in ROW_GROUP_TAGS or tag == "tr":
            self.text_parts, self.is_in_row = None, False
        elif tag in LINE_BREAK_TAGS and self.is_in_row:
            self.handle_data(" ")
        elif tag in LINE_BREAK_TAGS:
            self.text_parts = None

    def _open_cell(self, attributes: dict[str, str | None]) -> None:
        row, row_index = self.rows[-1], len(self.rows) - 1
        previous_width = len(row)
        while self.last_spanned_row.get(len(row), -1) >= row_index:
            row.append([])
        column_index = len(row)
        column_span = min(_parse_span(attributes.get("colspan")) or 1, 1000)  # HTML's maximum
        row_span = _parse_span(attributes.get("rowspan")) or math.inf  # 0: to the group's end
        for offset in range(column_span):
            self.last_spanned_row[column_index + offset] = row_index + row_span - 1
            row.append([])
        self.text_parts = row[column_index]
        self.padding_count += len(row) - previous_width - 1
        if self.padding_count > MAX_PADDING_CELLS:
            raise ValueError(
                f"colspan and rowspan cover over {MAX_PADDING_CELLS:,} cells, the limit. Save the "
                "table as CSV."
            )
