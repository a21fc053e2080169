import io

import numpy as np
import pandas as pd
import pytest

import metricsteps as ms
from metricsteps.validation.errors import AmbiguousInputError

CELLS, NAMES = [[4, 1, 1], [6, 2, 2], [3, 0, 6]], ["cat", "fish", "hen"]
BODY = "cat,4,1,1\nfish,6,2,2\nhen,3,0,6\n"
HEADER = ",cat,fish,hen\n"
FRAME = pd.DataFrame(CELLS, NAMES, NAMES)
TRUE, PRED = (np.repeat(labels, np.ravel(CELLS)) for labels in (np.repeat(NAMES, 3), NAMES * 3))
CROSSTAB = {"index": TRUE, "columns": PRED, "rownames": ["Actual"], "colnames": ["Predicted"]}


def read_text(text, **options):
    return ms.read(io.StringIO(text), **options)


MATRICES_WITHOUT_ORIENTATION = {
    "nested list": str(CELLS),
    "assignment": f"cm = np.array({CELLS})",
    "printed array": "Confusion matrix:\n" + str(np.array(CELLS)),
    "array of floats": repr(np.array(CELLS, np.float32)),
    "typed": "4 1 1\n6  2 2\n 3 0 6",
    "bare": "4,1,1\n6,2,2\n3,0,6",
    "titled": "Predictions\n\n4\t1\t1\n6\t2\t2\n3\t0\t6",
    "numbered": pd.DataFrame(CELLS).to_csv(),
    "numbered and printed": str(pd.DataFrame(CELLS)),
    "numbered columns": pd.DataFrame(CELLS).to_csv(index=False),
    "cat labelled": HEADER + BODY,
    "cat without corner": HEADER[1:] + BODY,
    "cat with a word in the corner": "class" + HEADER + BODY,
    "cat with only predicted in the corner": "predicted" + HEADER + BODY,
    "cat with conflicting headings": ",Actual\ntrue\\pred" + HEADER + BODY,
    "cat rows only": BODY,
    "cat columns only": FRAME.to_csv(index=False),
    "cat over numbered rows": FRAME.reset_index(drop=True).to_csv(),
    "cat in another order": FRAME[NAMES[::-1]].to_csv(sep=";"),
    "cat under capitals": HEADER.upper() + BODY,
    "cat printed": str(FRAME),
    "cat markdown": "| |cat|fish|hen|\n|-|-|-|-|\n|cat|4|1|1|\n|fish|6|2|2|\n|hen|3|0|6|",
    "cat totals": ",cat,fish,hen,Total\ncat,4,1,1,6\nfish,6,2,2,10\nhen,3,0,6,9\nTotal,13,3,9,25",
    "cat names last": "cat,fish,hen,name\n4,1,1,cat\n6,2,2,fish\n3,0,6,hen",
    "cat remarks and scores": FRAME.assign(recall=0.5, remark=["", "look again", ""]).to_csv(),
    "cat totals row": HEADER + BODY + "合计,13,3,9",
}


@pytest.mark.parametrize("form", MATRICES_WITHOUT_ORIENTATION)
def test_unstated_orientation_requires_rows_option(form):
    with pytest.raises(AmbiguousInputError, match="Set rows="):
        read_text(MATRICES_WITHOUT_ORIENTATION[form])
    report = read_text(MATRICES_WITHOUT_ORIENTATION[form], rows="true")
    assert report.matrix.tolist() == CELLS
    assert report.names == (NAMES if form.startswith("cat") else ["0", "1", "2"])
    assert (
        read_text(MATRICES_WITHOUT_ORIENTATION[form], rows="predicted").matrix.T.tolist() == CELLS
    )


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("true\\predicted" + HEADER + BODY, "true"),
        ("Predicted / Actual" + HEADER + BODY, "predicted"),
        ("Predicted → Actual ↓" + HEADER + BODY, "true"),
        ("真实\\预测" + HEADER + BODY, "true"),
        (("true \\ pred" + HEADER + BODY).replace(",", " "), "true"),
        ("Model 2\n,Predicted,,\n" + HEADER + BODY, "true"),
        ("Actual,Predicted,,\n" + HEADER + BODY, "true"),
        (",,Actual\n," + HEADER + "Predicted,cat,4,1,1\n,fish,6,2,2\n,hen,3,0,6", "predicted"),
        (("      Reference\nPrediction" + HEADER + BODY).replace(",", " "), "predicted"),
        (FRAME.add_prefix("Predicted ").add_prefix("Actual ", axis=0).to_csv(), "true"),
        (str(FRAME.add_prefix("Actual ").add_prefix("Predicted ", axis=0)), "predicted"),
        (FRAME.add_prefix("pred_").to_csv(), "true"),
        (pd.crosstab(**CROSSTAB).to_csv(), "true"),
        (str(pd.crosstab(**CROSSTAB, margins=True)), "true"),
    ],
)
def test_orientation_is_inferred_from_headings(text, rows):
    report = read_text(text)
    assert report.names == NAMES
    assert (report.matrix if rows == "true" else report.matrix.T).tolist() == CELLS
    assert f"the {rows} classes in its rows" in report.notes[0]


def test_rows_option_overrides_headings_with_note():
    report = read_text("true\\pred" + HEADER + BODY, rows="predicted")
    assert report.matrix.T.tolist() == CELLS
    assert "its headings say the opposite" in report.notes[0]


def test_workbook_crosstab_matches_explain(tmp_path):
    pd.crosstab(**CROSSTAB, margins=True).to_excel(tmp_path / "a.xlsx", startrow=1, startcol=2)
    assert str(ms.read(tmp_path / "a.xlsx")) == str(ms.explain(TRUE, PRED))


@pytest.mark.parametrize(
    ("text", "names", "cells"),
    [
        (",a\na,2\nb,1", ["a", "b"], [[2, 0], [1, 0]]),
        (",a,b\nb,2,1", ["a", "b"], [[0, 0], [2, 1]]),
        (",1.0,2.0\n1,2,1\n2,0,3", ["1", "2"], [[2, 1], [0, 3]]),
        (",AML,ALL\nAML,1,1\nALL,1,1", ["AML", "ALL"], [[1, 1], [1, 1]]),
        (",real a,real b\nreal a,5,1\nreal b,2,3", ["real a", "real b"], [[5, 1], [2, 3]]),
        (",gold,guess\ngold,5,1\nguess,2,3", ["gold", "guess"], [[5, 1], [2, 3]]),
        (",Pred a,Pred b,Total\nTrue a,5,1,6\nTrue b,2,3,5", ["a", "b"], [[5, 1], [2, 3]]),
        (",real,fake\nreal,5,1\nfake,2,3", ["real", "fake"], [[5, 1], [2, 3]]),
        ("       big cat  dog\nbig cat  5  1\ndog  2  3", ["big cat", "dog"], [[5, 1], [2, 3]]),
        ("1,204\t3\n5\t7", ["0", "1"], [[1204, 3], [5, 7]]),
        ("1,5;3\n5;7,25", ["0", "1"], [[1.5, 3], [5, 7.25]]),
    ],
)
def test_labels_and_counts_are_parsed(text, names, cells):
    report = read_text(text, rows="true")
    assert (report.names, report.matrix.tolist()) == (names, cells)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[1, 2], [3]]", "Row 2 of the matrix has 1 count"),
        ("[[1, 2], [3, 4]", "brackets"),
        ("[[1, 2], 5, [3, 4]]", "brackets"),
        ("[[1, 2], [3, 4]]\n[[1, 2], [3, 4]]", "2 matrices"),
        ("[[1, 2], [3, __import__('os')]]", "Count 2 in row 2"),
        (str(np.ones((50, 50))), "cut short"),
        ("[[0.9, 0.1], [0.2, 0.8]]", "normalised"),
        ("1 2 3\n4 5 6", "square"),
        ("1.204;3\n5;7", "1204 or 1.2040"),
        (HEADER + BODY.replace("6,2,2", "6,#REF!,2"), "Count 2 in row 3 is '#REF!'"),
        ("4,1,1\n6,,2\n3,0,6", "Count 2 in row 2 is empty"),
        (HEADER + BODY.replace("6,2,2", "6,-2,2"), "Count 2 in row 3 is '-2'"),
        (HEADER + BODY + "owl,48", "Row 5 of the matrix has 1 count"),
        (HEADER + BODY + "Total,13,4,9", "count for 'fish' is not the sum"),
        (HEADER + BODY + "precision,0.3,0.7,0.7", "Delete 'precision'"),
        ("actual" + HEADER + BODY.replace("cat", "lynx"), "only a row for 'lynx'"),
        (HEADER + BODY + "hen,1,1,1", "more than one row for 'hen'"),
        (HEADER + BODY.replace("hen", "hens"), "only a row for 'hens'"),
        (",a,A\na,1,2\nA,3,4", "letter case"),
        ("[" + "[1]," * 2001 + "]", "limit of 2,000"),
        (("1," * 2100 + "\n") * 200, "limit of 2,000"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_matrix_error_message(text, message):
    with pytest.raises(ValueError, match=message):
        read_text(text, rows="true")


def test_text_around_array_is_listed_in_notes():
    report = read_text("Confusion matrix:\n[[4 1]\n [2 3]]\nAccuracy: 0.7", rows="true")
    assert report.notes[1] == "Outside the matrix, and not counted: rows 1 and 4."


def test_unlabelled_sums_require_totals_option():
    with pytest.raises(ValueError, match="could be totals or a class"):
        read_text("4 1 5\n2 3 5\n6 4 10", rows="true")
    assert len(read_text("4 1 5\n2 3 5\n6 4 10", rows="true", totals="keep").names) == 3


def test_matrix_longer_than_head_is_read_completely():
    cells = np.random.default_rng(0).integers(0, 9, (150, 150))
    assert (read_text(pd.DataFrame(cells).to_csv(), rows="true").matrix == cells).all()


def test_square_predictions_table_is_not_read_as_matrix():
    assert read_text("true,pred\n0,1\n1,1").matrix.tolist() == [[0, 1], [0, 1]]
    report = read_text("true,pred,n\na,b,3\nb,a,2\na,a,1", weight="n")
    assert report.matrix.tolist() == [[1, 3], [2, 0]]
    with pytest.raises(AmbiguousInputError, match="'me', 'model' and 'n'"):
        read_text("me,model,n\na,b,3\nb,a,2\na,a,1")
    with pytest.raises(AmbiguousInputError, match="'id', 'a' and 'b'"):
        read_text("id,a,b\n1,0,1\n2,1,1")


@pytest.mark.parametrize("text", ["４ １\n２ １３", ",a,b\na,４,1\nb,2,１３"])
def test_full_width_digits_are_counts(text):
    assert read_text(text, rows="true").matrix.tolist() == [[4, 1], [2, 13]]
