"""`ms.read` and `ms.from_report`: detect the content of a grid, and call its reader."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, Protocol, SupportsFloat

from ..reports.report import Report
from ..validation.errors import AmbiguousInputError, check_choice
from ..validation.label_encoding import Label
from .cell_parsing import COUNT_PATTERN, have_common_label, parse_decimal
from .column_detection import find_header_row, select_columns
from .header_patterns import classify_heading
from .loading import FileSource, load_grid
from .matrices import parse_matrix_cells, read_matrix
from .matrix_detection import MatrixLayout, MatrixNotFoundError, find_matrices, find_table_matrices
from .other_formats import get_format_advice
from .predictions import read_predictions
from .printed_report.dict_parser import contains_report_dict, extract_report_dict, parse_report_dict
from .printed_report.report_builder import build_report_from_parsed
from .printed_report.text_parser import (
    contains_report_table,
    parse_report_table,
    split_normalized_lines,
)
from .read_options import ReadOptions
from .tokenizer import HEAD_ROW_COUNT, Grid, GridRow, tokenize_text

MAX_REPORT_LENGTH = 1_000_000
MAX_REPORT_LINES = 40_000


class DataFrameLike(Protocol):
    """A pandas DataFrame. pandas is not a dependency, so it cannot be imported here."""

    def to_dict(self) -> Mapping[Any, Any]:
        """Return a dict of the columns."""
        ...


def read(
    file: FileSource,
    true: str | None = None,
    pred: str | None = None,
    *,
    weight: str | None = None,
    label_separator: str | None = None,
    lookalikes: Literal["merge", "keep"] | None = None,
    rows: Literal["true", "predicted"] | None = None,
    totals: Literal["drop", "keep"] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    labels: Iterable[Label] | None = None,
    target_names: Iterable[str] | None = None,
    zero_division: float | Literal["warn"] | None = None,
    digits: int | None = None,
    beta: SupportsFloat | str | None = None,
) -> Report:
    r"""Build a report from a file of predictions, a confusion matrix or a printed report.

    The content is detected, and the report's `notes` state how it was read. An option that does
    not apply to the content is an error.

    Parameters
    ----------
    file : str, path-like or file object
        A CSV, TSV or text file, or a workbook. For a string of text, pass ``io.StringIO(text)``.
    true, pred : str, default=None
        The headings of the columns of true labels and of predictions. By default, standard
        headings such as y_true and y_pred are recognized.
    weight : str, default=None
        The heading of a column of sample weights or counts. By default, a column called
        sample_weight is used. "none" or "" counts each row once.
    label_separator : str, default=None
        The separator in multilabel cells, such as "|" for ``a|b``.
    lookalikes : {"merge", "keep"}, default=None
        Whether labels such as Cat and cat are one class or two. Required if the file has any.
    rows : {"true", "predicted"}, default=None
        The classes in the rows of a confusion matrix. Required unless its headings state them.
    totals : {"drop", "keep"}, default=None
        Whether to drop a row or column that may be totals, or keep it as data.
    sheet : str, default=None
        The sheet of a workbook. By default, the only visible sheet with readable content.
    encoding : str, default=None
        The text encoding. By default, it is detected.
    labels : sequence, default=None
        The classes to report, in order. By default, all of them.
    target_names : sequence of str, default=None
        The display names of the classes.
    zero_division : {0, 1, nan, "warn"}, default=None
        The value of a score that is 0/0. None means 0.
    digits : int, default=None
        The number of decimal places to print. None means 2.
    beta : float, default=None
        The weight of recall in the F score. None means 1.

    Returns
    -------
    Report
        The report, with the working of every number.

    Raises
    ------
    ValueError
        If a cell cannot be accounted for, or if the file is ambiguous. The message names the row,
        or the option to set.

    Examples
    --------
    >>> import metricsteps as ms
    >>> import io
    >>> report = ms.read(io.StringIO("y_true,y_pred\ncat,cat\ndog,cat\ndog,dog\n"))
    >>> print(report.micro.precision)
    (1+1)/(2+1) = 2/3 ≈ 0.67
    """
    check_choice("rows", rows, None, "true", "predicted")
    check_choice("totals", totals, None, "drop", "keep")
    check_choice("lookalikes", lookalikes, None, "merge", "keep")
    report_options = {"zero_division": zero_division, "digits": digits, "beta": beta}
    true, pred, weight = (None if name is None else str(name) for name in (true, pred, weight))
    options = ReadOptions(
        true=true,
        pred=pred,
        weight=weight,
        label_separator=label_separator,
        lookalikes=lookalikes,
        rows=rows,
        totals=totals,
        labels=labels,
        target_names=target_names,
        report_options={name: value for name, value in report_options.items() if value is not None},
    )
    grid = load_grid(
        file, sheet, encoding, options.notes, is_readable=lambda grid: _is_readable(grid, options)
    )
    header = find_header_row(grid, options)
    has_column_options = true is not None or pred is not None
    if header and (has_column_options or _is_predictions_header(header, grid)):
        return read_predictions(grid, header, options)
    if has_column_options:
        raise _build_format_error(grid, "", options)
    if text := _extract_report_text(grid):
        inapplicable_options = ["weight", "label_separator", "lookalikes", "labels", "target_names"]
        options.check_options_unset(
            "a printed report", *inapplicable_options, *options.report_options
        )
        return _read_printed_report(text, options)
    layouts: list[MatrixLayout] = []
    try:
        layouts = find_matrices(grid)
        return read_matrix(layouts, grid, options)
    except ValueError as error:
        is_matrix = any(
            have_common_label(layout.row_labels, layout.column_labels) for layout in layouts
        )
        is_recognized = is_matrix or isinstance(error, AmbiguousInputError)
        if not is_recognized and (advice := get_format_advice(grid)):
            raise ValueError(advice) from None
        if isinstance(error, MatrixNotFoundError):
            raise _build_format_error(grid, str(error), options) from None
        raise


def from_report(report: str | Mapping[Any, Any] | DataFrameLike) -> Report:
    """Recover the working of a printed `classification_report`, or of its `output_dict`.

    Parameters
    ----------
    report : str, dict or pandas.DataFrame
        The printed report, optionally with its confusion matrix; or the `output_dict`, as a dict,
        as text or as a DataFrame.

    Returns
    -------
    Report
        Exact if only one set of integer counts gives the printed values, or if the text contains
        the confusion matrix. Otherwise it is computed from the printed values, and its
        `approximate` is True.

    Raises
    ------
    ValueError
        If the text contains no report, or if its values contradict each other.

    Examples
    --------
    >>> import metricsteps as ms
    >>> report = ms.from_report('''
    ...               precision    recall  f1-score   support
    ...          cat       0.83      0.71      0.77         7
    ...          dog       0.82      0.90      0.86        10
    ...     accuracy                           0.82        17
    ... ''')
    >>> print(report["cat"].precision)
    5/(5+1) = 5/6 ≈ 0.83
    """
    if not isinstance(report, str):
        return build_report_from_parsed(parse_report_dict(report))
    _check_report_length(report)
    grid = tokenize_text(report)
    if text := _extract_report_text(grid):
        return _read_printed_report(text, ReadOptions())
    advice = get_format_advice(grid) or "Paste all of it, header too. For a file, use ms.read."
    raise ValueError(f"No classification report was found in the text. {advice}")


def _is_readable(grid: Grid, options: ReadOptions) -> bool:
    with suppress(ValueError):
        return bool(
            find_header_row(grid, options) or _extract_report_text(grid) or find_matrices(grid)
        )
    return False


def _is_predictions_header(header: GridRow, grid: Grid) -> bool:
    """Rule out the same headings above a matrix, or in the prose below a printed report."""
    with suppress(ValueError):
        for layout in find_table_matrices(grid) if len(grid.head) < HEAD_ROW_COUNT else ():
            is_frequency_table = any(map(classify_heading, layout.unused_columns))
            if (
                header not in layout.unused_rows
                and not is_frequency_table
                and have_common_label(layout.row_labels, layout.column_labels)
            ):
                return False
    return not contains_report_table([" ".join(row.cells) for row in grid.head if row < header])


def _extract_report_text(grid: Grid) -> str | None:
    """Return the text of the report in `grid`, whether printed or saved from a spreadsheet."""
    sample = grid.text[:MAX_REPORT_LENGTH]
    sample_lines = split_normalized_lines(sample)[:MAX_REPORT_LINES]
    if contains_report_table(sample_lines) or contains_report_dict(sample):
        return grid.text
    if not any("support" in map(str.lower, row.cells) for row in grid.head):
        return None
    lines = {}
    for row_number, cells in grid.iter_nonempty_rows():
        name, *values = cells[next(index for index, cell in enumerate(cells) if cell) :]
        # pandas writes nan as an empty cell; scikit-learn leaves two beside its accuracy.
        is_score_row = name != "accuracy" and values and COUNT_PATTERN.fullmatch(values[-1])
        blank = "nan" if is_score_row else ""
        values = [
            cell if parse_decimal(cell.rstrip("%")) is None else cell.replace(",", ".")
            for cell in values
        ]
        lines[row_number] = "  ".join([name, *(cell or blank for cell in values)])
    line_count = min(max(lines), MAX_REPORT_LINES + 1)
    text = "\n".join(lines.get(row_number, "") for row_number in range(1, line_count + 1))
    return text if contains_report_table(text.split("\n")) else None


def _check_report_length(text: str) -> None:
    if len(text) > MAX_REPORT_LENGTH + 1 or len(text.splitlines()) > MAX_REPORT_LINES:
        limit = f"{MAX_REPORT_LENGTH:,} characters or {MAX_REPORT_LINES:,} lines"
        raise ValueError(f"The text is past the limit of {limit}. Paste only the report.")


def _read_printed_report(text: str, options: ReadOptions) -> Report:
    _check_report_length(text)
    if contains_report_table(lines := split_normalized_lines(text)):
        parsed_report, remaining_text = parse_report_table(lines)
    else:
        parsed_report = parse_report_dict(extract_report_dict(text))
        remaining_text = text
    labelled_matrices = []
    with suppress(ValueError):  # the matrix is optional
        grid = tokenize_text(remaining_text)
        for layout in find_matrices(grid):
            labels, cells = parse_matrix_cells(layout, grid, replace(options, notes=[]))
            labelled_matrices.append(
                (list(map(str, labels)), cells, options.rows or layout.row_axis)
            )
    if not labelled_matrices:
        options.check_options_unset("a printed report", "rows", "totals")
    report = build_report_from_parsed(parsed_report, labelled_matrices)
    report.source_notes += options.notes
    return report


def _build_format_error(grid: Grid, matrix_error: str, options: ReadOptions) -> ValueError:
    """Return the ValueError for a `grid` that no reader accepts."""
    # Iterating again raises any error that truncated grid.head.
    if not list(islice(grid.iter_nonempty_rows(), HEAD_ROW_COUNT)):
        return ValueError("There is nothing to read: the file is empty.")
    width = max(len(row.nonempty_cells) for row in grid.head[len(grid.head) // 2 :])
    header = next(
        row for row in grid.head if len(row.nonempty_cells) >= max(width - 1, min(width, 2))
    )
    is_table = width > 1 and (
        grid.separator != " " or grid.modal_width_count > max(len(grid.head) / 2, 1)
    )
    headings = header.nonempty_cells
    are_counts = all(map(COUNT_PATTERN.fullmatch, headings)) or "[" in headings[0]
    are_counts |= bool(classify_heading(headings[0])) and len(grid.head) <= width + 2
    if matrix_error and (options.rows or are_counts or not is_table):
        return ValueError(f"{matrix_error} (Predictions need a header such as y_true,y_pred.)")
    if is_table:
        select_columns(header, options)  # raises AmbiguousInputError with the headings
    return ValueError(
        "This is not a table of predictions, a confusion matrix or a printed report. "
        "Predictions need two columns under a header such as y_true,y_pred."
    )
