"""Find a printed report table in a text, and split it into rows."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ...core.row_kinds import RowKind
from ...reports.backend import COLUMNS
from .parsed_report import (
    NUMBER_PATTERN,
    SUMMARY_ROW_KINDS,
    ParsedReport,
    RawRow,
    get_summary_kind,
    match_column_heading,
)

AVERAGE_ROW_PATTERN = re.compile(r"(?:micro|macro|weighted|samples) avg\b|avg / total")
METRIC_ROW_PATTERN = re.compile(r"(?i)\s*+(?:precision|f1)")
VALUE_PATTERN = re.compile(rf"(?:{NUMBER_PATTERN.pattern})(?:(?<=[0-9])%)?", re.IGNORECASE)
UNUSED_CELL = re.compile(rf"{VALUE_PATTERN.pattern}|[-–—]+|#?n/?a|none|inf|#\S+[!?]", re.IGNORECASE)
MAX_PREFIX_LENGTH = 300
MAX_HEADINGS = 30


class Header(NamedTuple):
    line_index: int
    prefix: str  # the text before the headings on their line
    headings: Sequence[str]  # from the first of COLUMNS to the end of the line


def split_normalized_lines(text: str) -> list[str]:
    if "support\\n" in text:  # a notebook shows a report that was not printed as one long string
        text = text.replace("\\n", "\n")
    return unicodedata.normalize("NFC", text).translate({0xA0: " ", 0x200B: None}).split("\n")


def contains_report_table(lines: Sequence[str]) -> bool:
    return (
        bool(_find_headers(lines) or _find_transposed_table(lines))
        or _find_headerless_table_start(lines) is not None
    )


def parse_report_table(lines: Sequence[str]) -> tuple[ParsedReport, str]:
    """Parse the only table in `lines`, and return it with the surrounding text.

    `contains_report_table(lines)` must be true.
    """
    headers = _find_headers(lines)
    if len(headers) > 1:
        raise ValueError(
            f"The text contains {len(headers)} reports, the first two at lines "
            f"{headers[0].line_index + 1} and {headers[1].line_index + 1}. Paste one at a time."
        )
    if not headers and (transposed_lines := _find_transposed_table(lines)):
        return ParsedReport.from_input(
            _parse_transposed_table(transposed_lines), list(transposed_lines)
        ), ""
    header = (
        headers[0]
        if headers
        else Header((_find_headerless_table_start(lines) or 0) - 1, "", COLUMNS)
    )
    rows = _parse_rows_under_header(header, lines)
    rows, unused = _drop_leading_columns(rows, header)
    summary_lines = [
        line_number for line_number, (name, _) in rows.items() if get_summary_kind(name)
    ]
    has_standard_summary = any(name in SUMMARY_ROW_KINDS for name, _ in rows.values())
    end = summary_lines[-1] if has_standard_summary else max(rows, default=len(lines))
    preceding_lines = [*lines[: header.line_index + 1 - len(headers)], header.prefix]
    table = [row for line_number, row in rows.items() if line_number <= end]
    unused += [heading for heading in header.headings if not match_column_heading(heading)]
    parsed_report = ParsedReport.from_input(table, header.headings, unused=unused)
    return parsed_report, "\n".join([*preceding_lines, "", *lines[end:]])


def _find_headers(lines: Sequence[str]) -> list[Header]:
    headers = []
    for index, line in enumerate(lines):
        if "support" in line.lower():
            line = re.sub(r"(?i)\b(f1) (score)", r"\1-\2", line.replace("(%)", " "))
            words = line.rsplit(None, MAX_HEADINGS)
            indices = {match_column_heading(word): index for index, word in enumerate(words)}
            if not indices.keys() >= set(COLUMNS):
                continue
            headings = words[min(indices[column] for column in COLUMNS) :]
            if not all(re.search(r"[\w%#]", heading) for heading in headings):
                continue  # a separator such as |, which the grid removes
            # With other words among the headings, the line may be a sentence.
            next_line = next(filter(str.strip, lines[index + 1 : index + 4]), "")
            if len(headings) == len(COLUMNS) or _parse_row(next_line, _get_columns(headings)):
                prefix = "".join(line.rsplit(None, len(headings))[: -len(headings)])
                headers.append(Header(index, prefix, headings))
    return headers


def _get_columns(headings: Sequence[str]) -> list[str]:
    """Return the element of COLUMNS for each heading, or "" for an unused column."""
    return [match_column_heading(heading) or "" for heading in headings]


def _drop_leading_columns(
    rows: dict[int, RawRow], header: Header
) -> tuple[dict[int, RawRow], list[str]]:
    """Remove the columns between the names and the first score, and return their headings.

    A word of `header.prefix` heads a column if each name ends in a number, and the names still
    differ without it. "class 0" and "class 1" do not.
    """
    unused: list[str] = []
    for heading in reversed(header.prefix.split()[-MAX_HEADINGS:]):
        parts = {name: name.rsplit(None, 1) for name, _ in rows.values()}
        values = {
            name: words[1]
            for name, words in parts.items()
            if words[1:] and UNUSED_CELL.fullmatch(words[1])
        }
        blank_names = parts.keys() - values.keys()
        # A summary row may leave the column blank, but then "cat 1" and "dog 2" may be names.
        are_integers = all(map(str.isdigit, values.values()))
        may_be_names = are_integers and blank_names - {"accuracy"}
        if may_be_names or not all(map(get_summary_kind, blank_names)):
            break
        names = [parts[name][0] if name in values else name for name, _ in rows.values()]
        if len(values) < 2 or len(set(names)) < len(names):
            break
        rows = {
            line_number: (name, rows[line_number][1])
            for line_number, name in zip(rows, names, strict=True)
        }
        unused.insert(0, heading)
    return rows, unused


def _find_headerless_table_start(lines: Sequence[str]) -> int | None:
    """Return the index of the first line of a headerless table, detected by its average rows."""
    for index, line in enumerate(lines):
        if (
            AVERAGE_ROW_PATTERN.match(line.lstrip())
            and (row := _parse_row(line, COLUMNS))
            and row[0] in SUMMARY_ROW_KINDS
        ):
            preceding_lines = reversed(lines[:index])
            rows = takewhile(
                lambda text: not text.strip() or _parse_row(text, COLUMNS), preceding_lines
            )
            return index - len(list(rows))
    return None


def _parse_row(line: str, columns: Sequence[str]) -> RawRow | None:
    """Parse the values from the right, because a name may contain spaces and numbers."""
    width = len(columns)
    words = line.strip().rsplit(None, width)
    if words and words[0].lower() == "accuracy" and len(words) in (2, 3):
        name, row = "accuracy", dict(zip(["f1", "support"], words[1:], strict=False))
    elif len(words) >= width:
        name, row = "".join(words[:-width]), dict(zip(columns, words[-width:], strict=True))
    else:
        return None
    if len(words) == width and len({len(word) for word in words[:3] if word != "nan"}) > 1:
        return None  # not the class called '', but a numbered class that has lost a value
    row.pop("", None)  # an unused column may contain any word
    if not all(map(VALUE_PATTERN.fullmatch, row.values())) or "%" in row.get("support", ""):
        return None
    normalized_name = " ".join(name.split())
    return normalized_name if normalized_name in SUMMARY_ROW_KINDS else name, row


def _parse_short_summary_row(line: str, columns: Sequence[str]) -> RawRow | None:
    """Parse a summary row that leaves the unused columns blank."""
    row = _parse_row(line, list(filter(None, columns)))
    return row if row and get_summary_kind(row[0]) else None


def _parse_rows_under_header(header: Header, lines: Sequence[str]) -> dict[int, RawRow]:
    """Return the rows below `header`, keyed by their 1-based line numbers."""
    columns = _get_columns(header.headings)
    body = {
        line_number: line
        for line_number, line in enumerate(lines[header.line_index + 1 :], header.line_index + 2)
        if line.strip()
    }
    texts = _strip_log_prefix(list(body.values()), header.prefix)
    rows: dict[int, RawRow] = {}
    previous_name = ""
    for index, (line_number, text) in enumerate(zip(body, texts, strict=True)):
        if row := _parse_row(text, columns) or _parse_short_summary_row(text, columns):
            rows[line_number], previous_name = row, row[0]
        elif text.strip() and _is_malformed_row(texts[index:], previous_name):
            count = "four" if len(columns) == 4 else len(columns)
            excerpt = " ".join(body[line_number].split())[:60]
            raise ValueError(
                f"Line {line_number} of the report must be a name and {count} numbers, got "
                f"{excerpt!r}. It may be cut short: paste the complete line."
            )
        elif text.strip():
            break
    return rows


def _strip_log_prefix(texts: list[str], prefix: str) -> list[str]:
    """Strip `prefix`, with any digits in its timestamp, if a logger put it on every line."""
    if not 0 < len(prefix) <= MAX_PREFIX_LENGTH:
        return texts
    tokens = re.findall(r"[0-9]+|\S", prefix)
    token_patterns = (
        r"[0-9]++" if token[0] in "0123456789" else re.escape(token) for token in tokens
    )
    pattern = re.compile(r"\A\s*+" + r"\s*+".join(token_patterns))
    # A heading such as "class" over rows such as "class 0" does not come before the averages.
    first_average = next(
        (index for index, text in enumerate(texts) if AVERAGE_ROW_PATTERN.search(text)), None
    )
    if first_average is None or not all(map(pattern.match, texts[: first_average + 1])):
        return texts
    return [pattern.sub("", text, count=1) for text in texts]


def _is_malformed_row(remaining_lines: Sequence[str], previous_name: str) -> bool:
    """Return whether `remaining_lines[0]`, which does not parse, belongs to the table."""
    words = remaining_lines[0].split()
    if SUMMARY_ROW_KINDS.get(previous_name) in (RowKind.WEIGHTED, RowKind.SAMPLES):
        return previous_name != "samples avg" and words[:2] == ["samples", "avg"]
    ends_in_values = len(words) > 2 and all(map(VALUE_PATTERN.fullmatch, words[-2:]))
    return ends_in_values or any(map(AVERAGE_ROW_PATTERN.search, remaining_lines))


def _find_transposed_table(lines: Sequence[str]) -> dict[str, str]:
    """Find a table with a column per class, as pandas prints an output_dict.

    Return the text of each metric's line by its heading, and the line of class names under "".
    """
    parts_by_heading: dict[str, list[str]] = {}
    for index in (
        index for index in range(1, len(lines) - 3) if METRIC_ROW_PATTERN.match(lines[index])
    ):
        block = [text.rstrip("\\ ").split(None, 1) for text in lines[index : index + 4]]
        metrics = {
            match_column_heading(words[0])
            for words in block
            if words[1:] and NUMBER_PATTERN.match(words[1])
        }
        if metrics == set(COLUMNS):
            for key, rest in [("", lines[index - 1].rstrip("\\ ")), *block]:
                parts_by_heading.setdefault(key, []).append(rest)
    return {key: "  ".join(parts) for key, parts in parts_by_heading.items()}


def _parse_transposed_table(transposed_lines: dict[str, str]) -> list[RawRow]:
    names = re.split(r"\s\s+|[^\S ]", transposed_lines.pop("").strip())
    columns = {
        match_column_heading(heading) or "": text.split()
        for heading, text in transposed_lines.items()
    }
    if any(
        len(texts) != len(names) or not all(map(NUMBER_PATTERN.fullmatch, texts))
        for texts in columns.values()
    ):
        raise ValueError(
            "This report has a column for each class, and some are missing or run together. "
            "Paste what print(classification_report(...)) shows, or pass the dict itself."
        )
    return [
        (name, {column: texts[index] for column, texts in columns.items()})
        for index, name in enumerate(names)
    ]
