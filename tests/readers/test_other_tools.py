"""Tables as R, Weka, MATLAB, Spark and spreadsheets write them, and the expected matrices."""

import io
import re

import openpyxl
import pytest

import metricsteps as ms
from metricsteps.validation.errors import AmbiguousInputError

CELLS, BIRDS = [[11, 2], [6, 31]], ["crow", "owl"]
R_TABLE = "      predicted\nactual crow owl\n  crow   11   2\n  owl     6  31\n"
PAIR_COUNT_ROWS = "crow,crow,11\ncrow,owl,2\nowl,crow,6\nowl,owl,31\n"


def read_content(text, **options):
    return ms.read(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def build_workbook_bytes(*rows):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(file)
    return file.getvalue()


TABLES_WITH_ORIENTATION = {
    "R": R_TABLE,
    "R's prompts": f"> table(actual, predicted)\n{R_TABLE}> ",
    "R without its first indent": R_TABLE.lstrip(),
    "knitr": "table(actual, predicted)\n" + re.sub("(?m)^(?=.)", "## ", R_TABLE),
    "a quotation": re.sub("(?m)^(?=.)", "> ", R_TABLE),
    "addmargins": (
        "      predicted\nactual crow owl Sum\n  crow   11   2  13\n  owl     6  31  37\n"
        "  Sum    17  33  50"
    ),
    "ftable": "       predicted crow owl\nactual\ncrow               11   2\nowl      6  31",
    "caret": (
        "Confusion Matrix and Statistics\n\n          Reference\nPrediction crow owl\n"
        "      crow   11   6\n      owl     2  31\n \n     Accuracy : 0.84\n"
        "       95% CI : (0.7089, 0.9283)\n\n  'Positive' Class : crow"
    ),
    "Weka": (
        "Total Number of Instances  50\n\n=== Confusion Matrix ===\n\n"
        "  a  b   <-- classified as\n 11  2 |  a = crow\n  6 31 |  b = owl\n"
    ),
    "Spark": (
        "+----------------+----+---+\n|actual_predicted|crow|owl|\n+----------------+----+---+\n"
        "|            crow|  11|  2|\n|             owl|   6| 31|\n+----------------+----+---+"
    ),
    "LaTeX by hand": (
        "\\begin{tabular}{ll|rr}\n & & \\multicolumn{2}{c}{Predicted} \\\\\n & & crow & owl \\\\ "
        "\\hline\n\\multirow{2}{*}{Actual} & crow & \\textbf{11} & 2 \\\\\n & owl & 6 & 31\n"
        "\\end{tabular}"
    ),
    "a tibble": (
        "# A tibble: 4 × 3\n  actual predicted     n\n  <chr>  <chr>     <int>\n"
        "1 crow   crow         11\n2 crow   owl           2\n3 owl    crow          6\n"
        "4 owl    owl          31"
    ),
    "a frequency table and its total": f"actual,predicted,Freq\n{PAIR_COUNT_ROWS}Total,,50",
    "a stacked crosstab with margins": (
        f"actual,predicted,0\n{PAIR_COUNT_ROWS}crow,All,13\nowl,All,37\nAll,crow,17\nAll,owl,33\nAll,All,50"
    ),
    "totals first": "actual,Total,crow,owl\nTotal,50,17,33\ncrow,13,11,2\nowl,37,6,31",
    "write.table": '"actual" "predicted"\n'
    + "".join(
        f'"{n}" "{true}" "{pred}"\n'
        for n, (true, pred) in enumerate(
            (t, p)
            for i, t in enumerate(BIRDS)
            for j, p in enumerate(BIRDS)
            for _ in range(CELLS[i][j])
        )
    ),
}
TABLES_WITHOUT_ORIENTATION = {
    "R matrix": ("     [,1] [,2]\n[1,]   11    2\n[2,]    6   31", "01"),
    "R's TRUE first": ("   \n    TRUE FALSE\n  0    2    11\n  1   31     6", "01"),
    "R's names with spaces": (
        "        class 0 class 1\n  class 0      11       2\n  class 1       6      31",
        ["class 0", "class 1"],
    ),
    "R's long names": (
        "          column\nrow        big crow owl\n  big crow    11   2\n  owl          6  31",
        ["big crow", "owl"],
    ),
    "R's short names": ("    a  b\n  a 11  2\n  b  6 31", "ab"),
    "R's saved matrix": ('"","V1","V2"\n"1",11,2\n"2",6,31', "12"),
    "randomForest": ("   0  1 class.error\n0 11  2      0.1538\n1  6 31      0.1622", "01"),
    "MATLAB": (">> C = confusionmat(a,p)\n\nC =\n\n    11     2\n     6    31\n\n>> ", "01"),
    "MATLAB's order": (
        "C =\n\n  11   2\n   6  31\n\norder =\n\n  2×1 cell array\n\n  {'owl'}\n  {'crow'}",
        BIRDS[::-1],
    ),
    "MATLAB's brackets": ("[11 2; 6 31]", "01"),
    "IPython": ("In [3]: cm\nOut[3]: \narray([[11,  2],\n       [ 6, 31]])", "01"),
    "a title that ends in a number": ("Model 2\n11 2\n6 31\nAccuracy: 0.84", "01"),
    "a label like a prompt": (",> 50K,<= 50K\n> 50K,11,2\n<= 50K,6,31", ["> 50K", "<= 50K"]),
    "Excel's pivot table": (
        build_workbook_bytes(
            ["Count of id", "Column Labels"],
            ["Row Labels", *BIRDS, "Grand Total"],
            *(["crow", 11, 2, 13], ["owl", 6, 31, 37], ["Grand Total", 17, 33, 50]),
        ),
        BIRDS,
    ),
}


@pytest.mark.parametrize("form", TABLES_WITH_ORIENTATION)
def test_table_with_stated_orientation_matches_from_matrix(form):
    assert str(read_content(TABLES_WITH_ORIENTATION[form])) == str(
        ms.from_matrix(CELLS, target_names=BIRDS)
    )


@pytest.mark.parametrize("form", TABLES_WITHOUT_ORIENTATION)
def test_table_without_orientation_requires_rows_option(form):
    content, names = TABLES_WITHOUT_ORIENTATION[form]
    with pytest.raises(AmbiguousInputError, match="rows="):
        read_content(content)
    report = read_content(content, rows="true")
    assert (report.names, report.matrix.tolist()) == (list(names), CELLS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("    yes no\n  0   2  11\n  1  31   6", "'0' and '1'.*'no' and 'yes'"),
        ('"","yes","no"\n"0",2,11\n"1",31,6', "'0' and '1'.*'no' and 'yes'"),
        (",0,1\n1,11,2\n2,6,31", "only a row for '2'"),
        ("0,33\n1,17", "may contain labels"),
        (R_TABLE + "\n" + R_TABLE, "2 matrices"),
        ("actual a b\n     a 3 0\n     c 0 1\n\nactual c \\\n     a 0\n     c 2", "one line"),
        (TABLES_WITH_ORIENTATION["Spark"] + "\nonly showing top 2 rows", "cut short"),
        ("TP=11 FP=6 FN=2 TN=31", "ms.from_counts"),
        ("class,TP,FP,FN\na,1,2,3\nb,4,5,6\nc,1,1,1", "ms.from_counts"),
        ("owl  tp: 9 - fp: 3 - fn: 3 - tn: 35 - precision: 0.7500", "ms.from_counts"),
        (
            "     pre  rec  spe  f1  geo  iba  sup\nowl  .7  .7  .9  .7  .8  .6  12",
            "ms.from_scores",
        ),
        ("true,pred\nyes,pos\nno,neg\nno,neg", "same way in both columns"),
        (build_workbook_bytes(["true", "pred"], ["a", "a"], ["#N/A", "#N/A"]), "Row 3 .*#N/A"),
        (
            build_workbook_bytes(["true", "a", "b"], ["a", 1, "#DIV/0!"], ["b", 0, 2]),
            "row 2 is '#DIV/0!'",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "workbook",
)
def test_unreadable_table_error_message(content, message):
    with pytest.raises(ValueError, match=message):
        read_content(content)


def test_error_cell_in_multilabel_column_raises_error():
    with pytest.raises(ValueError, match="Row 3 .*#REF!"):
        read_content(
            build_workbook_bytes(["true", "pred"], ["a|b", "a"], ["b", "#REF!"]),
            label_separator="|",
        )


def test_error_cell_raises_with_old_calamine(monkeypatch):
    monkeypatch.delattr("python_calamine.CellError")
    assert read_content(build_workbook_bytes(["true", "pred"], ["a", "a"])).names == ["a"]
    with pytest.raises(ValueError, match="contains an error"):
        read_content(build_workbook_bytes(["true", "pred"], ["a", "a"], ["#N/A", "#N/A"]))


@pytest.mark.parametrize("heading", ["total", "cases", "Anzahl"])
def test_unique_pairs_with_integer_column_require_weight_option(heading):
    text = f"actual,predicted,{heading}\n{PAIR_COUNT_ROWS}"
    with pytest.raises(AmbiguousInputError, match=f'weight="{heading}"') as error:
        read_content(text)
    weighted_report, unweighted_report = (
        read_content(text, weight=choice) for choice in error.value.choices["weight"]
    )
    assert (weighted_report.matrix.tolist(), unweighted_report.matrix.tolist()) == (
        CELLS,
        [[1, 1], [1, 1]],
    )


@pytest.mark.parametrize("column", ["id 70 3 19", "sampleID 70 3 19", "x 4 5 6", "p 0.5 0.7 0.9"])
def test_id_index_and_score_columns_are_not_counts(column):
    rows = zip(["true,pred", "a,a", "a,b", "b,a"], column.split(), strict=True)
    assert read_content("\n".join(map(",".join, rows))).matrix.tolist() == [[1, 1], [1, 0]]


SAMPLES = [["id", "true", "pred"], [1, 0, 1], [2, 1, 1], [3, 1, 0], [4, 1, 1], [5, 0, 0]]


def test_verified_total_row_is_dropped():
    report = read_content(build_workbook_bytes(*SAMPLES, ["Total", 3, 3]))
    assert report.matrix.tolist() == [[1, 1], [1, 2]]
    assert "Left out as totals: row 7." in report.notes


@pytest.mark.parametrize(
    "rows",
    [
        [*SAMPLES, ["Summe", 3, 3]],
        [*SAMPLES, ["Total", 3, 9]],
        [*SAMPLES[:3], ["Total", 1, 2], *SAMPLES[3:]],
    ],
)
def test_possible_total_row_requires_totals_option(rows):
    with pytest.raises(AmbiguousInputError, match=r"Row \d \('(Summe|Total)'"):
        read_content(build_workbook_bytes(*rows))
    assert read_content(build_workbook_bytes(*rows), totals="drop").matrix.tolist() == [
        [1, 1],
        [1, 2],
    ]
    assert read_content(build_workbook_bytes(*rows), totals="keep").matrix.sum() == 6


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *(("gbk", names) for names in ["乌鸦 猫头鹰", "是 否", "良性 恶性", "苹果 香蕉"]),
        *(("big5", names) for names in ["烏鴉 貓頭鷹", "是 否", "良性 惡性", "蘋果 香蕉"]),
    ],
)
def test_encoding_of_chinese_labels_is_detected_under_english_header(encoding, names):
    rows = [f"sample number {n},{name},{name}" for n, name in enumerate(names.split() * 50)]
    text = "\n".join(["description,actual,predicted", *rows])
    assert read_content(text.encode(encoding)).names == sorted(names.split())


@pytest.mark.parametrize("read_function", [read_content, ms.from_report])
@pytest.mark.parametrize(
    "text",
    [
        "LOC: precision:  80.00%; recall:  50.00%; FB1:  61.54  5\n"
        "PER: precision:  90.00%; recall:  75.00%; FB1:  81.82  10",
        "== Textcat F ==\n\n  P  R  F\nowl  80.00  50.00  61.54\ncrow  90.00  75.00  81.82",
        "Class  Images  Instances  Box(P  R  mAP50)\nall  9  30  0.85  0.62  0.7\n"
        "owl  9  12  0.8  0.5  0.6\ncrow  9  18  0.9  0.75  0.8",
        "class,precision,recall\nowl,0.8,0.5\ncrow,0.9,0.75",
        "class;F1\nowl;0,62\ncrow;0,82",
        ",owl,crow\nprecision,0.8,0.9\nrecall,0.5,0.75",
        "{'owl': {'p': 0.8, 'r': 0.5, 'f': 0.62}, 'crow': {'p': 0.9, 'r': 0.75, 'f': 0.82}}",
    ],
)
def test_class_scores_error_suggests_from_scores(text, read_function):
    with pytest.raises(ValueError, match="class scores.*ms.from_scores"):
        read_function(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actual,P,R,F\nP,5,1,0\nR,2,x,1\nF,0,1,7", "Count 2 in row 3"),
        ("f1,me,model\n" + "0.5,a,a\n0.7,b,a\n" * 3, "true="),
        ("epoch,precision,recall\n" + "1,0.5,0.4\n2,0.7,0.6\n" * 3, "true="),
    ],
)
def test_other_tables_are_not_detected_as_class_scores(text, message):
    with pytest.raises(ValueError, match=message):
        read_content(text)


@pytest.mark.parametrize(
    "text",
    [
        "true\\predicted,crow,owl\nowl,6,31\nraven,11,2",
        "       predicted\nactual crow owl\n  owl     6  31\n  raven  11   2",
        "actual\\predicted,crow,owl\nowl,6,31\nraven,11,2\nrook,1,0",
    ],
)
def test_unmatched_labels_on_both_axes_are_ambiguous(text):
    with pytest.raises(ValueError, match="only a row for 'raven'.*only a column for 'crow'"):
        read_content(text)


def test_empty_multilabel_row_is_ambiguous():
    with pytest.raises(ValueError, match="Row 3 is empty"):
        read_content("true,pred\na|b,a\n,\nb,b", label_separator="|")
    report = read_content("true,pred\na|b,a\n|,\nb,b", label_separator="|")
    assert report.samples.recall == 0.5
