"""`from_matrix` gives the matrix that was meant, or says why it cannot tell."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix

import metricsteps as ms

CELLS = [[14, 3], [5, 28]]
CELLS_WITH_TOTALS = [[14, 3, 17], [5, 28, 33], [19, 31, 50]]
TRUE, PRED = np.divmod(np.repeat(range(4), np.ravel(CELLS)), 2)


@pytest.mark.parametrize("labels", [[1, 2], [1, 0]])
@pytest.mark.parametrize(("axis", "unlabelled_axis"), [("index", "columns"), ("columns", "rows")])
def test_numbers_on_one_side_are_not_matched_with_pandas_numbering(labels, axis, unlabelled_axis):
    with pytest.raises(ValueError, match=f"{unlabelled_axis} have no labels"):
        ms.from_matrix(pd.DataFrame(CELLS, **{axis: labels}))


@pytest.mark.parametrize("axis", ["index", "columns"])
def test_labels_of_one_axis_apply_to_both(axis):
    report = ms.from_matrix(pd.DataFrame(CELLS, **{axis: ["oak", "elm"]}))
    assert (report.names, report.matrix.tolist()) == (["oak", "elm"], CELLS)


def test_saved_crosstab_is_aligned_by_label():
    saved = pd.crosstab(TRUE, PRED)[[1, 0]].to_csv()
    assert ms.from_matrix(pd.read_csv(io.StringIO(saved), index_col=0)).matrix.tolist() == CELLS


@pytest.mark.parametrize("name", ["All", "Total", "Gesamt", "∑"])
@pytest.mark.parametrize("labels", [[0, 1], ["elm", "oak"]])
@pytest.mark.parametrize("pred", [PRED, 0 * PRED])
def test_totals_are_detected_by_sums(name, labels, pred):
    true, pred = np.take(labels, TRUE), np.take(labels, pred)
    report = ms.from_matrix(pd.crosstab(true, pred, margins=True, margins_name=name))
    assert str(report) == str(ms.explain(true, pred))
    assert "totals" in report.notes[0] and name in report.notes[0]


@pytest.mark.parametrize(
    "matrix", [CELLS_WITH_TOTALS, np.array(CELLS_WITH_TOTALS), pd.DataFrame(CELLS_WITH_TOTALS)]
)
def test_unlabelled_matrix_has_no_totals(matrix):
    assert ms.from_matrix(matrix).matrix.tolist() == CELLS_WITH_TOTALS


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(CELLS_WITH_TOTALS, [1, 2, 3], [1, 2, 3]),
        pd.DataFrame(CELLS_WITH_TOTALS, [*"abz"], [*"abz"]).loc[[*"zab"], [*"zab"]],
        pd.DataFrame(CELLS_WITH_TOTALS[:2], [*"ab"], [*"abz"]),
        pd.DataFrame([*CELLS, [19, 31]], [*"abz"], [*"ab"]),
        pd.DataFrame([*CELLS_WITH_TOTALS[:2], [19, 31, 0]], [*"abz"], [*"abz"]),
        pd.DataFrame([*CELLS_WITH_TOTALS[:2], [19, 30, 50]], [*"ab", "Total"], [*"ab", "Total"]),
    ],
)
def test_ambiguous_totals_require_option(frame):
    with pytest.raises(ValueError, match="totals="):
        ms.from_matrix(frame)
    assert ms.from_matrix(frame, totals="drop").matrix.tolist() == CELLS
    assert ms.from_matrix(frame, totals="keep").matrix.sum() == frame.sum().sum()


def test_the_labels_of_a_polars_pivot_are_not_taken_for_counts():
    with pytest.raises(ValueError, match="'actual' contains labels"):
        ms.from_matrix(pl.DataFrame({"actual": [0, 1], "0": [33, 17]}))
    assert ms.from_matrix(pl.DataFrame(CELLS, orient="row")).matrix.tolist() == CELLS


def test_two_classes_of_equal_counts_are_classes():
    assert ms.from_matrix(pd.DataFrame(1, [*"ab"], [*"ab"])).accuracy == 0.5


@pytest.mark.parametrize("normalize", ["true", "pred"])
@pytest.mark.parametrize("places", [1, 2, 4, 17])
@pytest.mark.parametrize(("scale", "dtype"), [(1, "f8"), (100, "f8"), (1, "f4")])
def test_a_normalised_matrix_is_rejected_with_its_real_sums(normalize, places, scale, dtype):
    rng = np.random.default_rng(0)
    checked_count = 0
    for classes in (2, 3, 4, 6) * 5:
        shares = confusion_matrix(*rng.integers(classes, size=(2, 97)), normalize=normalize)
        cells = (scale * shares).round(places).astype(dtype)
        if not (cells % 1).any():
            continue  # integers are counts
        checked_count += 1
        with pytest.raises(ValueError, match="could be normalised") as error:
            ms.from_matrix(cells)
        axis_name, sums = re.search(r"its (\w+) add up to (.*?)\. The", str(error.value)).groups()
        reported_sums = list(map(float, re.findall(r"[\d.]+", sums)))
        assert reported_sums == pytest.approx(cells.sum(int(axis_name == "rows")), 1e-5)
        assert ms.from_matrix(cells, weighted=True).matrix == pytest.approx(cells)
    assert checked_count > 10


@pytest.mark.parametrize(
    ("cells", "is_rejected"),
    [
        ([[0.9, 0.1, 0], [0.2, 0.7, 0.2], [0.1, 0.1, 0.8]], True),
        ([[0.9, 0.1, 0], [0.3, 0.7, 0], [0, 0, 0]], True),
        ([[60.1, 40], [30, 70]], True),
        ([[60.2, 40], [30, 70]], False),
        ([[60.5, 40], [30, 70]], False),
        ([[60.05, 40], [30, 70]], False),
        ([[60, 40], [30, 70]], False),
        ([[0.5, 0.5], [30, 70]], False),
    ],
)
def test_matrix_is_normalised_only_within_rounding_error(cells, is_rejected):
    if is_rejected:
        with pytest.raises(ValueError, match="could be normalised"):
            ms.from_matrix(cells)
    else:
        assert ms.from_matrix(cells).matrix.tolist() == cells


def test_unmatched_labels_on_both_axes_are_accepted_only_from_a_crosstab():
    true, pred = list("aabb"), list("bccb")
    assert str(ms.from_matrix(pd.crosstab(true, pred))) == str(ms.explain(true, pred))
    frame = pd.DataFrame(CELLS, ["well", "ill"], ["healthy", "ill"])
    for matrix in (frame, frame.rename_axis(index="true", columns="predicted")):
        with pytest.raises(ValueError, match="row for 'well', and only a column for 'healthy'"):
            ms.from_matrix(matrix)
