"""Read a table with a row for each sample, or for each (true, predicted) pair of classes."""

from dataclasses import replace

import numpy as np

from ..core.expressions import Array
from ..counting.datasets import MultilabelData, SingleLabelData
from ..counting.weights import Weights
from ..messages import format_list
from ..reports.report import Report
from ..validation.errors import AmbiguousInputError
from ..validation.margins import drop_margins, is_total_label
from ..validation.targets import check_sample_weight
from .cell_parsing import MISSING_VALUE_PATTERN, normalize_cell, parse_decimal
from .column_detection import build_column_choice_error, find_count_column, select_columns
from .column_extraction import EncodedColumn, ExtractedColumns, extract_columns
from .header_patterns import COUNT_HEADINGS, classify_heading, normalize_heading
from .label_parsing import parse_labels
from .read_options import ReadOptions
from .tokenizer import HEAD_ROW_COUNT, Grid, GridRow, format_row_numbers

MAX_INDICATOR_CELLS = 200_000_000  # samples × labels, in a multilabel file


def read_predictions(grid: Grid, header: GridRow, options: ReadOptions) -> Report:
    options.check_options_unset("a table of predictions", "rows")
    column_indices = select_columns(header, options)
    headings = header.cells
    # Check the first rows for scores, because a million distinct scores are slow to encode.
    if len(grid.head) == HEAD_ROW_COUNT and header != grid.head[-1]:
        head_grid = replace(grid, iter_raw_rows=lambda: iter(grid.head))
        head_columns = extract_columns(head_grid, header, column_indices[:2])
        _check_labels_are_not_scores(head_columns.label_columns, header, has_all_rows=False)
    extracted = extract_columns(grid, header, column_indices)
    if options.label_separator and extracted.empty_rows and len(header.nonempty_cells) == 2:
        raise ValueError(
            f"Row {extracted.empty_rows[0].number} is empty, so it may be a sample with no "
            f"labels. If it is, write {options.label_separator!r} in one of its cells or add an "
            "ID column; otherwise delete the row."
        )
    is_frequency_table = (
        not options.label_separator and _parse_frequency_table(extracted.label_columns) is not None
    )
    are_counts = is_frequency_table and any(
        normalize_heading(headings[index]) in COUNT_HEADINGS for index in column_indices[2:]
    )
    is_weight_unset = options.weight is None and not column_indices[2:]
    if is_weight_unset and (
        count_indices := find_count_column(grid, header, column_indices, is_frequency_table)
    ):
        column_indices += count_indices
        extracted = extract_columns(grid, header, column_indices)
        are_counts = True
    is_frequency_table &= extracted.weights is not None
    notes: list[str] = []
    margin_rows = _find_margin_rows(extracted, options, notes) if is_frequency_table else set()
    if total_rows := margin_rows or _find_total_rows(extracted, options, notes):
        extracted = extract_columns(grid, header, column_indices, excluded_rows=total_rows)
    label_columns = (
        is_frequency_table and _parse_frequency_table(extracted.label_columns)
    ) or extracted.label_columns
    weight_description = "with the number of samples in" if are_counts else "weighted by"
    row_count = len(label_columns[0].row_numbers)
    weight_clause = "".join(
        f", {weight_description} column {headings[index] or index + 1!r}"
        for index in column_indices[2:]
    )
    options.notes.append(
        f"Read {row_count:,} row{'s' if row_count > 1 else ''}: true classes from column "
        f"{headings[column_indices[0]]!r} and predictions from column "
        f"{headings[column_indices[1]]!r}{weight_clause}."
    )
    unused_headings = [
        heading for index, heading in enumerate(headings) if heading and index not in column_indices
    ]
    if unused_headings:
        notes.append(f"Columns that are not used: {format_list(unused_headings)}.")
    options.notes.extend([*extracted.notes, *notes])
    _check_rows_are_samples(label_columns, options)
    weights = check_sample_weight(extracted.weights, None, label_columns[0].codes)
    data = _build_dataset(
        label_columns, None if weights is None else Weights(weights), header, options
    )
    return options.build_report(data, is_weighted=weights is not None and not are_counts)


def _parse_frequency_table(label_columns: list[EncodedColumn]) -> list[EncodedColumn] | None:
    """Return the columns with blanks forward-filled, or None if a pair of labels is repeated.

    pandas prints the label of a group only on its first row.
    """
    if len(label_columns[0].codes) > len(label_columns[0].texts) * len(label_columns[1].texts):
        return None
    filled_columns = list(label_columns)
    for index, (name, texts, codes, row_numbers) in enumerate(label_columns):
        if "" in texts[1:] and "" not in label_columns[1 - index].texts:
            blank_code = texts.index("")
            codes = codes[np.maximum.accumulate(np.arange(len(codes)) * (codes != blank_code))]
            filled_columns[index] = EncodedColumn(
                name, [*filter(None, texts)], codes - (codes > blank_code), row_numbers
            )
    pair_codes = np.sort(
        filled_columns[0].codes * np.int64(len(filled_columns[1].texts)) + filled_columns[1].codes
    )
    return filled_columns if np.diff(pair_codes).all() else None


def _find_margin_rows(
    extracted: ExtractedColumns, options: ReadOptions, notes: list[str]
) -> set[int]:
    """Return the row numbers of the margins that remain in a stacked crosstab."""
    true, pred = _parse_frequency_table(extracted.label_columns) or extracted.label_columns
    if len(true.codes) != len(true.texts) * len(pred.texts):
        return set()
    cells = np.zeros((len(true.texts), len(pred.texts)))
    cells[true.codes, pred.codes] = extracted.weights
    _, row_labels, column_labels = drop_margins(
        cells, true.texts, pred.texts, options.totals, notes
    )
    total_labels = [(true, {*true.texts} - {*row_labels}), (pred, {*pred.texts} - {*column_labels})]
    return {
        row
        for column, names in total_labels
        for name in names
        for row in column.find_row_numbers(name).tolist()
    }


def _find_total_rows(
    extracted: ExtractedColumns, options: ReadOptions, notes: list[str]
) -> set[int]:
    """Return the row numbers of totals. Only the last row's sums can be verified."""
    label_columns, weights, last_row, named_rows, *_ = extracted
    last_labels = [column.texts[column.codes[-1]] for column in label_columns]
    is_new = [
        not any((other.find_row_numbers(text) < last_row.number).any() for other in label_columns)
        for text in last_labels
    ]
    numeric_columns = [
        column
        for column, text in zip(label_columns, last_labels, strict=True)
        if parse_decimal(text) is not None
    ]
    summed_columns = [
        np.take([float(parse_decimal(text) or 0) for text in column.texts], column.codes)
        for column in numeric_columns
    ]
    if weights is not None and all(is_new) and not summed_columns:
        summed_columns.append(weights)
    has_matching_sums = summed_columns and all(
        np.isclose(values[-1], [values[:-1].sum(), len(values) - 1]).any()
        for values in summed_columns
    )
    total_rows = {row.number: row for row in named_rows}
    is_named = any(map(is_total_label, last_row.cells)) and (summed_columns or not all(last_labels))
    # In a short file, labels such as 1, 2, 3 can add up by coincidence.
    if is_named or (
        has_matching_sums
        and any(is_new)
        and len(label_columns[0].row_numbers) > (4 if numeric_columns else 2)
    ):
        total_rows[last_row.number] = last_row
    if not total_rows or options.totals == "keep":
        return set()
    if options.totals != "drop" and not (is_named and has_matching_sums and len(total_rows) == 1):
        first_row = total_rows[min(total_rows)]
        cells = format_list(first_row.nonempty_cells)
        description = f"Row {first_row.number} ({cells}) may contain totals, not a sample."
        raise AmbiguousInputError(description, {"totals": ["drop", "keep"]})
    notes.append(f"Left out as totals: {format_row_numbers([*total_rows.values()])}.")
    return set(total_rows)


def _check_rows_are_samples(label_columns: list[EncodedColumn], options: ReadOptions) -> None:
    for column in label_columns:
        for text in column.texts:
            if (not text and not options.label_separator) or MISSING_VALUE_PATTERN.fullmatch(text):
                raise ValueError(
                    f"Row {column.find_row_numbers(text)[0]} has no label in column {column.name!r}"
                    f"{f' (only {text})' if text else ''}. Fill it in, or delete the row."
                )
    true, pred = label_columns
    if all(column.name in column.texts for column in label_columns):
        is_heading_only = pred.name not in true.texts and classify_heading(pred.name)
        row_number = pred.find_row_numbers(pred.name)[0]
        if is_heading_only and row_number in true.find_row_numbers(true.name):
            raise ValueError(
                f"Row {row_number} repeats the header. Delete it, or split the file there."
            )
        options.notes.append(
            f"The headings {true.name!r} and {pred.name!r} are also labels. If that row is a "
            "sample, it is not counted: add a header above it."
        )


def _check_labels_are_not_scores(
    label_columns: list[EncodedColumn], header: GridRow, has_all_rows: bool = True
) -> None:
    """Raise if a column has decimals, unless both share them as classes, like 1.1 and 1.2."""
    true_decimals, pred_decimals = (
        [text for text in column.texts if float(parse_decimal(text.rstrip("%")) or 0) % 1]
        for column in label_columns
    )
    shared_decimals = {*true_decimals} & {*pred_decimals}
    for column, decimals, other_decimals in [
        (label_columns[0], true_decimals, pred_decimals),
        (label_columns[1], pred_decimals, true_decimals),
    ]:
        is_obvious = len(decimals) > HEAD_ROW_COUNT / 2 and not other_decimals
        if is_obvious or (
            has_all_rows and len(decimals) > 2 * len(shared_decimals) + bool(shared_decimals)
        ):
            text = next(text for text in decimals if text not in shared_decimals)
            raise build_column_choice_error(
                header,
                f"Column {column.name!r} has {text} in row {column.find_row_numbers(text)[0]}, "
                "which looks like a probability or a score, not a class. Convert scores to "
                "classes with a threshold, or choose another column.",
            )


def _build_dataset(
    label_columns: list[EncodedColumn],
    weights: Weights | None,
    header: GridRow,
    options: ReadOptions,
) -> SingleLabelData | MultilabelData:
    if not (separator := options.label_separator):
        _check_labels_are_not_scores(label_columns, header)
    texts_by_cell = {
        cell: _split_multilabel_cell(cell, separator) if separator else [cell]
        for column in label_columns
        for cell in column.texts
    }

    def describe_location(text: str) -> str:
        column, cell = next(
            (column, cell)
            for column in label_columns
            for cell in column.texts
            if text in texts_by_cell[cell]
        )
        return f"row {column.find_row_numbers(cell)[0]} of column {column.name!r}"

    texts = list(
        dict.fromkeys(text for cell_texts in texts_by_cell.values() for text in cell_texts)
    )
    label_by_text = parse_labels(texts, describe_location, options)
    labels = sorted(set(label_by_text.values()))
    index_by_label = {label: index for index, label in enumerate(labels)}
    class_indices = [
        [
            [index_by_label[label_by_text[text]] for text in texts_by_cell[cell]]
            for cell in column.texts
        ]
        for column in label_columns
    ]
    if separator:
        options.notes.append(
            f"Cells are split into labels at {separator!r}; an empty cell has none."
        )
        true, pred = (
            _build_indicator_matrix(class_indices[index], label_columns[index].codes, len(labels))
            for index in range(2)
        )
        return MultilabelData(labels, true, pred, weights)
    cell_types = (
        {parse_decimal(text) is None for text in column.texts} for column in label_columns
    )
    true_indices, pred_indices = ({index for (index,) in column} for column in class_indices)
    are_disjoint = min(len(true_indices), len(pred_indices)) > 1 and not true_indices & pred_indices
    if are_disjoint or (
        isinstance(labels[0], str) and sorted(map(list, cell_types)) == [[False], [True]]
    ):
        contents = " but ".join(
            f"{column.name!r} contains {format_list(column.texts, 3)}" for column in label_columns
        )
        hint = "Write the classes the same way in both columns, or choose other columns."
        raise build_column_choice_error(header, f"{contents}. {hint}")
    separated_cells = (
        (text, separator) for separator in "|;," for text in texts_by_cell if separator in text
    )
    multilabel_cells = [
        (text, separator)
        for text, separator in separated_cells
        if separator == "|" or texts_by_cell.keys() & _split_multilabel_cell(text, separator)
    ]
    for text, separator in multilabel_cells[:1]:
        advice = f"If it is several labels, give {separator!r} as the label separator."
        options.notes.append(f"{text!r} is counted as one class. {advice}")
    true, pred = (
        np.array(class_indices[index], np.int32).take(label_columns[index].codes)
        for index in range(2)
    )
    return SingleLabelData.from_samples(labels, true, pred, weights)


def _split_multilabel_cell(cell: str, separator: str) -> list[str]:
    """Split a cell such as a|b, or ['a', 'b'] as pandas saves a list, into its labels."""
    if cell[:1] + cell[-1:] in ("[]", "()", "{}") and separator in (",", " "):
        return [
            label
            for part in cell[1:-1].split(separator)
            if (label := normalize_cell(part).strip("'\""))
        ]
    return list(filter(None, map(normalize_cell, cell.split(separator))))


def _build_indicator_matrix(
    class_indices_by_code: list[list[int]], codes: Array, label_count: int
) -> Array:
    if not label_count:
        raise ValueError("No row has any label. Check the columns and the label separator.")
    if len(codes) * label_count > MAX_INDICATOR_CELLS:
        raise ValueError(
            f"{len(codes):,} samples × {label_count:,} labels is past the limit of "
            f"{MAX_INDICATOR_CELLS:,} for a file. Pass sparse matrices to ms.explain instead."
        )
    indicators = np.zeros((len(class_indices_by_code), label_count), bool)
    for row, class_indices in zip(indicators, class_indices_by_code, strict=True):
        row[class_indices] = True
    return indicators.take(codes, axis=0)
