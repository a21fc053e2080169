"""Each note on how a file was read is checked against the file."""

import io
import re

import numpy as np
import pytest

import metricsteps as ms

NAMES = ["ash", "elm", "oak", "yew"]


def join_notes_after(report, prefix):
    return "".join(note.removeprefix(prefix) for note in report.notes if note.startswith(prefix))


def parse_row_numbers(text):
    spans = re.findall(r"(\d+)(?: to (\d+))?", text)
    return [n for first, last in spans for n in range(int(first), int(last or first) + 1)]


def extract_quoted_names(text):
    return re.findall(r"'(.*?)'", text)


@pytest.mark.parametrize("seed", range(40))
def test_notes_list_unused_prediction_rows_and_columns(seed):
    rng = np.random.default_rng(seed)
    extras = ["remark", "source"][: rng.integers(3)]
    kinds = rng.permutation(["sample"] * 20 + ["empty", "short"] * rng.integers(3)).tolist()
    kinds = ["title"] * rng.integers(3) + ["header", *kinds] + ["gap", "footer"] * rng.integers(2)
    fixed_lines = {"title": "Run of Monday", "empty": ",,", "gap": "", "footer": "Checked by me"}
    fixed_lines["header"] = ",".join(["true", "pred", *extras])
    pairs = {
        index: rng.choice(NAMES, 2).tolist()
        for index, kind in enumerate(kinds)
        if kind not in fixed_lines
    }
    lines = [
        fixed_lines[kind]
        if kind in fixed_lines
        else ",".join(pairs[index] + extras * (kind == "sample"))
        for index, kind in enumerate(kinds)
    ]
    report = ms.read(io.StringIO("\n".join(lines)))

    def list_row_numbers(*selected_kinds):
        return [index for index, kind in enumerate(kinds, 1) if kind in selected_kinds]

    assert str(report) == str(ms.explain(*zip(*pairs.values(), strict=True)))
    assert join_notes_after(report, "Read ").startswith(f"{len(pairs)} rows")
    assert parse_row_numbers(join_notes_after(report, "Outside the table")) == list_row_numbers(
        "title", "footer"
    )
    assert parse_row_numbers(join_notes_after(report, "Skipped as empty")) == list_row_numbers(
        "empty"
    )
    assert parse_row_numbers(join_notes_after(report, "Shorter than")) == (
        list_row_numbers("short") if extras else []
    )
    assert extract_quoted_names(join_notes_after(report, "Columns that are not used")) == extras


@pytest.mark.parametrize("seed", range(40))
def test_notes_list_unused_matrix_cells(seed):
    rng = np.random.default_rng(seed)
    cells = rng.integers(0, 4, (4, 4)) * 7 + np.diag([50, 60, 70, 80])
    column_order = rng.permutation(4)[: rng.integers(3, 5)]
    titles, has_totals, rows = rng.integers(3), rng.integers(2), rng.choice(["true", "predicted"])
    corner = "actual\\predicted" if rows == "true" else "predicted\\actual"
    table = [[corner, *np.take(NAMES, column_order), "Zusammen"]]
    for name, row in zip([*NAMES, "Zusammen"], [*cells, cells.sum(0)], strict=True):
        table.append([name, *(count or "" for count in row[column_order]), row[column_order].sum()])
    table = table if has_totals else [row[:-1] for row in table[:-1]]
    lines = ["Run of Monday"] * titles + [",".join(map(str, row)) for row in table]
    report = ms.read(io.StringIO("\n".join(lines)))

    expected = np.where(np.isin(range(4), column_order), cells, 0)
    assert (report.matrix if rows == "true" else report.matrix.T).tolist() == expected.tolist()
    assert join_notes_after(report, "Read a confusion matrix with the ").startswith(rows)
    assert parse_row_numbers(join_notes_after(report, "Outside the matrix")) == list(
        range(1, titles + 1)
    )
    blank_rows = [index for index, row in enumerate(table, titles + 1) if "" in row]
    assert (
        parse_row_numbers(join_notes_after(report, "Cells with no count are taken as 0"))
        == blank_rows
    )
    assert (
        extract_quoted_names(join_notes_after(report, "Left out as totals"))
        == ["Zusammen"] * 2 * has_totals
    )
    absent = [name for index, name in enumerate(NAMES) if index not in column_order]
    assert extract_quoted_names(join_notes_after(report, "The matrix has no column for")) == absent


@pytest.mark.parametrize("seed", range(60))
def test_invalid_count_error_names_its_cell(seed):
    rng = np.random.default_rng(seed)
    names = [NAMES[:3], [*"012"]][seed % 2]
    table = [["actual", *names], *([name, *rng.integers(3, 99, 3)] for name in names)]
    row, column = rng.integers(1, 4, 2)
    table[row][column] = invalid_count = str(rng.choice(["x", "#REF!", "1O", "-4", "n/a"]))
    separator = str(rng.choice([",", "\t", "  "]))
    text = "\n".join(separator.join(map(str, cells)) for cells in table)
    with pytest.raises(ValueError, match=rf"Count {column} in row {row + 1} is '{invalid_count}'"):
        ms.read(io.StringIO(text))
