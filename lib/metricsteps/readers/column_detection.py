"""Find the columns of true labels, predictions and weights."""

import re

from ..messages import format_list
from ..validation.errors import AmbiguousInputError
from .cell_parsing import COUNT_PATTERN, is_consecutive_numbering, normalize_cell, parse_decimal
from .header_patterns import (
    COUNT_HEADINGS,
    SAMPLE_WEIGHT_HEADINGS,
    classify_heading,
    normalize_heading,
)
from .read_options import ReadOptions
from .tokenizer import Grid, GridRow

NO_WEIGHTS = "none"
# Beside a column of predictions, a heading such as 'label' means the true labels.
WEAK_TRUE_HEADINGS = {
    "y",
    "ytest",
    "testy",
    "label",
    "labels",
    "class",
    "标签",
    "標籤",
    "类别",
    "類別",
}
_ID_HEADING_PATTERN = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|idx|index|no\.?)|row|unnamed.*)|.*(?:I[dD]|[号號])"
)


def find_header_row(grid: Grid, options: ReadOptions) -> GridRow | None:
    """Return the first row that has headings for both the true labels and the predictions."""
    header = next(
        (row for row in grid.head if all(_find_label_column_candidates(row.cells, options))), None
    )
    body = [row.cells for row in grid.head if header and row > header]
    if header and body[2:] and all(len(row) == len(header.cells) + 1 and row[-1] for row in body):
        # R writes no heading above the row names, which are unique and are not labels.
        row_names = {row[0] for row in body}
        other_cells = {cell for row in body for cell in row[1:]}
        is_index = (
            is_consecutive_numbering([row[0] for row in body], 1)
            or len(row_names - other_cells) > len(body) / 2
        )
        if len(row_names) == len(body) and is_index:
            return header._replace(cells=["", *header.cells])
    return header


def select_columns(header: GridRow, options: ReadOptions) -> list[int]:
    """Return the column indices of the true labels, the predictions and any weights."""
    headings = header.cells
    indices_by_role = dict(
        zip(("true", "pred"), _find_label_column_candidates(headings, options), strict=True)
    )
    if options.weight and (options.weight != NO_WEIGHTS or NO_WEIGHTS in headings):
        indices_by_role["weight"] = _find_columns_by_name(headings, options.weight)
    elif options.weight is None and (
        weight_indices := _find_columns_by_key(headings, SAMPLE_WEIGHT_HEADINGS)
    ):
        indices_by_role["weight"] = weight_indices
    for role, indices in indices_by_role.items():
        candidate_headings = [headings[index] for index in indices]
        if len(candidate_headings) > len({*candidate_headings}) == 1:
            raise ValueError(
                f"{len(candidate_headings)} columns are called {candidate_headings[0]!r}. "
                "Rename one."
            )
        if len(candidate_headings) != 1:
            raise build_column_choice_error(
                header, _describe_column_ambiguity(role, candidate_headings, options), role
            )
    column_indices = [indices[0] for indices in indices_by_role.values()]
    if len(set(column_indices)) < len(column_indices):
        raise build_column_choice_error(header, "One column is chosen twice. Each needs its own.")
    return column_indices


def find_count_column(
    grid: Grid, header: GridRow, column_indices: list[int], has_unique_pairs: bool
) -> list[int]:
    """Return the index of the column of sample counts, as a list of zero or one elements."""
    headings = header.cells
    candidates = []
    body = [row.cells for row in grid.head if row > header]
    for index, heading in enumerate(headings):
        cells = [
            row[index] for row in body if index < len(row) and COUNT_PATTERN.fullmatch(row[index])
        ]
        if index in column_indices or len(cells) <= len(body) / 2:
            continue
        # The default count headings of pandas and polars could also name a sample's feature.
        is_default_heading = heading in ("0", "size", "len") or (
            not heading and index > max(column_indices)
        )
        are_integers = all(re.fullmatch(r"[0-9]+([,' ][0-9]{3})*(\.0*)?", cell) for cell in cells)
        total = sum(float(parse_decimal(cell) or 0) for cell in cells)
        are_proportions = round(total, 2) in (1, 100)
        is_index = (
            not heading
            or _ID_HEADING_PATTERN.fullmatch(heading)
            or is_consecutive_numbering(cells, int(parse_decimal(cells[0]) or 0))
        )
        if normalize_heading(heading) in COUNT_HEADINGS or (
            has_unique_pairs and is_default_heading and are_integers
        ):
            candidates.append((index, has_unique_pairs))
        elif has_unique_pairs and not is_index and (are_integers or are_proportions):
            candidates.append((index, False))
    if len(certain_indices := [index for index, is_certain in candidates if is_certain]) == 1:
        return certain_indices
    if candidate_headings := [headings[index] for index, _ in candidates]:
        heading = candidate_headings[0]
        raise AmbiguousInputError(
            f"Column {heading!r} may be the number of samples in each row. If so, use "
            f'weight="{heading}"; if each row is one sample, weight="{NO_WEIGHTS}".',
            {"weight": [*candidate_headings, NO_WEIGHTS]},
        )
    return []


def build_column_choice_error(
    header: GridRow, description: str, role: str = "true"
) -> AmbiguousInputError:
    roles = ["weight"] if role == "weight" else ["true", "pred"]
    return AmbiguousInputError(
        description, dict.fromkeys(roles, list(dict.fromkeys(header.nonempty_cells)))
    )


def _describe_column_ambiguity(
    role: str, candidate_headings: list[str], options: ReadOptions
) -> str:
    contents = {"true": "the true classes", "pred": "the predictions", "weight": "the weights"}
    content = contents[role]
    if candidate_headings:
        return f"Each of {format_list(candidate_headings)} could contain {content}."
    if (requested_heading := getattr(options, role)) is not None:
        return f"No column is called {requested_heading!r}."
    return f"No column has a standard heading for {content}. (A file with no header row needs one.)"


def _find_label_column_candidates(headings: list[str], options: ReadOptions) -> list[list[int]]:
    """Return the candidate indices of the true column, and those of the predicted column."""
    requested_by_axis = {"true": options.true, "predicted": options.pred}
    indices_by_axis = {
        axis: _find_columns_by_name(headings, heading)
        for axis, heading in requested_by_axis.items()
        if heading is not None
    }
    requested_indices = [index for indices in indices_by_axis.values() for index in indices]
    axis_by_index = {index: classify_heading(heading) for index, heading in enumerate(headings)}
    axis_by_index |= dict.fromkeys(_find_columns_by_key(headings, WEAK_TRUE_HEADINGS), "true")
    axis_by_index |= dict.fromkeys(requested_indices)
    return [
        indices_by_axis.get(
            axis, [index for index in axis_by_index if axis_by_index[index] == axis]
        )
        for axis in requested_by_axis
    ]


def _find_columns_by_name(headings: list[str], requested_heading: str) -> list[int]:
    exact_matches = [
        index
        for index, heading in enumerate(headings)
        if heading and heading == normalize_cell(requested_heading)
    ]
    return exact_matches or _find_columns_by_key(
        headings, {normalize_heading(requested_heading)} - {""}
    )


def _find_columns_by_key(headings: list[str], keys: set[str]) -> list[int]:
    return [index for index, heading in enumerate(headings) if normalize_heading(heading) in keys]
