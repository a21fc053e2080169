"""Hidden sheets, and cells far from the table."""

import io
import re
import zipfile

import openpyxl
import pytest

import metricsteps as ms
from metricsteps.validation.errors import AmbiguousInputError

CELLS = [[1, 1], [0, 2]]


def create_workbook(*sheet_names):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name in sheet_names:
        sheet = workbook.create_sheet(name)
        for row in [("true", "pred"), "xx", "xy", "yy", "yy"]:
            sheet.append(list(row))
    return workbook


def save_workbook(workbook):
    workbook.save(file := io.BytesIO())
    file.seek(0)
    return file


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheet_is_read_only_by_name(state):
    workbook = create_workbook("current", "draft")
    workbook["draft"].sheet_state = state
    workbook["draft"].append(["y", "x"])
    report = ms.read(save_workbook(workbook))
    assert report.matrix.tolist() == CELLS
    assert re.fullmatch("Hidden.*'draft'.", report.notes[1])
    assert ms.read(save_workbook(workbook), sheet="draft").matrix.tolist() == [[1, 1], [1, 2]]
    workbook["current"].delete_rows(1, 5)
    with pytest.raises(AmbiguousInputError, match="visible sheets are empty.*'draft'"):
        ms.read(save_workbook(workbook))


@pytest.mark.parametrize("cell", ["A1048576", "H900000", "XFD40", "XFD1048576"])
def test_distant_cell_raises_only_if_its_sheet_is_loaded(cell):
    workbook = create_workbook("data", "R&D")
    workbook["R&D"][cell] = " "
    with pytest.raises(ValueError, match=f"Cell {cell} of sheet 'R&D'"):
        ms.read(save_workbook(workbook))
    assert ms.read(save_workbook(workbook), sheet="data").matrix.tolist() == CELLS
    workbook["R&D"].sheet_state = "hidden"
    assert ms.read(save_workbook(workbook)).matrix.tolist() == CELLS


def test_distant_cell_is_detected_without_dimension_element():
    workbook = create_workbook("data")
    workbook["data"]["C500000"] = 1
    source = zipfile.ZipFile(save_workbook(workbook))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb"<dimension[^>]*>", b"", source.read(name)))
    with pytest.raises(ValueError, match="Cell C500000"):
        ms.read(io.BytesIO(file.getvalue()))


def test_distant_formatted_empty_cell_is_ignored():
    workbook = create_workbook("data")
    workbook["data"]["XFD1048576"].number_format = "0.00"
    assert ms.read(save_workbook(workbook)).matrix.tolist() == CELLS
