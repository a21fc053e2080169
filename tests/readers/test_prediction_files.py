import io
import pickle
import unicodedata
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import classification_report

import metricsteps as ms
from metricsteps.readers import predictions, tokenizer
from metricsteps.validation.errors import AmbiguousInputError

TRUE, PRED = ["cat", "cat", "dog", "hen", "dog"], ["cat", "dog", "dog", "cat", "dog"]
ROWS = [f"{true},{pred}" for true, pred in zip(TRUE, PRED, strict=True)]
BODY = "\n".join(ROWS) + "\n"
CLEAN = "y_true,y_pred\n" + BODY


def read_content(content, **options):
    return ms.read(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def build_sklearn_report(true=TRUE, pred=PRED, **options):
    return classification_report(true, pred, **{"zero_division": 0, **options})


def format_rows(template):
    return "".join(template.format(*row.split(","), n=n) + "\n" for n, row in enumerate(ROWS))


EQUIVALENT_FILES = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "printed DataFrame": str(pd.DataFrame({"y_true": TRUE, "y_pred": PRED})),
    "Chinese commas": CLEAN.replace(",", "，"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "markdown": "|y_true|y_pred|\n|:--|--:|\n" + format_rows("| {} | {} |"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-le"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n\n" + CLEAN.replace("hen", "\n,\n  \nhen") + ",\n,\n",
    "title": "Results; run 3, final\n\n" + CLEAN,
    "title like a header": "Actual vs predicted,\n" + CLEAN,
    "index": ",y_true,y_pred\n" + format_rows("{n},{},{}"),
    "R's row names": "y_true,y_pred\n" + format_rows("{n},{},{}"),
    "checked total": CLEAN + "Total,5\n",
    "footer": CLEAN + "\nExported on Monday\n",
    "predictions first": "y_pred,y_true\n" + format_rows("{1},{0}"),
    "header case": " Y True , Y-PRED\n" + BODY,
    "savetxt header": "# y_true,y_pred\n" + BODY,
    "spaces around values": "y_true,y_pred\n" + format_rows(" {}\xa0, {} "),
    "quotes": '"y_true","y_pred"\n' + format_rows('"{}", "{}" '),
    "trailing separators": "y_true,y_pred\n" + format_rows("{},{},,"),
    "probability": "y_true,y_pred,pred_proba\n" + format_rows("{},{},0.{n}"),
    "text column": "text,label,prediction\n" + format_rows('"a, ""b""; c",{},{}'),
    "text of two lines": "text,label,prediction\n" + format_rows('"a,\nb",{},{}'),
    "last cells left off": "y_true,y_pred,remark\n" + BODY,
    "other headings doubled": "x,x,gold,predicted\n" + format_rows("1,2,{},{}"),
    "simplified": "真实标签,预测标签\n" + BODY,
    "traditional": "真實,預測\n" + BODY,
}


@pytest.mark.parametrize("form", EQUIVALENT_FILES)
def test_file_format_variants_match_sklearn(form):
    assert str(read_content(EQUIVALENT_FILES[form])) == build_sklearn_report()


@pytest.mark.parametrize(
    ("encoding", "header", "names"),
    [
        ("gbk", "真实,预测", ["猫", "狗", "鸟"]),
        ("gbk", "y_true,y_pred", ["正面", "负面", "中性"]),
        ("big5", "真實,預測", ["貓", "狗", "鳥"]),
        ("big5", "y_true,y_pred", ["正面", "負面", "中性"]),
        ("cp1252", "actual,predicted", ["café", "thé", "crème"]),
        ("cp1252", "actual,predicted", ["Bär", "Möwe", "€5"]),
        ("utf-16", "真实,预测", ["猫", "狗", "鸟"]),
    ],
)
def test_excel_encodings_are_detected(encoding, header, names):
    true, pred = names * 2, names + names[::-1]
    text = "\r\n".join([header, *map(",".join, zip(true, pred, strict=True))])
    assert str(read_content(text.encode(encoding))) == build_sklearn_report(true, pred)


def test_non_ascii_label_at_end_of_large_file_is_decoded():
    text = CLEAN + "cat,cat\n" * 40_000 + "café,café\n"
    assert "café" in read_content(text.encode("cp1252")) and "café" in read_content(text)


def test_detected_encoding_is_noted_and_can_be_overridden():
    data = "y_true,y_pred\nкот,пёс\n".encode("cp1251")
    assert "If names look wrong" in read_content(data).notes[0]
    assert read_content(data, encoding="cp1251").names == ["кот", "пёс"]


@pytest.mark.parametrize(
    ("rows", "true", "pred"),
    [
        ("1.0,1\n2,10\n10,2.00", [1, 2, 10], [1, 10, 2]),
        ("1.000000000000000000e+00,-1\n-1,-1.0", [1, -1], [-1, -1]),
        ('"1,0",1\n2,1', [1, 2], [1, 1]),
        ("1.0,1\nother,1", ["1", "other"], ["1", "1"]),
        ("NA,None\nNone,None\nnan,NA", ["NA", "None", "nan"], ["None", "None", "NA"]),
        ("TRUE,True\nFALSE,true", [True, False], [True, True]),
        ("1,True\n0,True", [1, 0], [1, 1]),
        ("007,010\n010,010", ["007", "010"], ["010", "010"]),
        ("9007199254740993,9007199254740992", [2**53 + 1], [2**53]),
        ("1.1,1.2\n1.2,1.2\n2.1,1.1", ["1.1", "1.2", "2.1"], ["1.2", "1.2", "1.1"]),
        (f"café,{unicodedata.normalize('NFD', 'café')}", ["café"], ["café"]),
        ("true,pred\npred,true", ["true", "pred"], ["pred", "true"]),
    ],
)
def test_label_texts_are_parsed_to_expected_types(rows, true, pred):
    report = read_content(f"y_true,y_pred\n{rows}\n")
    assert report.as_dict() == build_sklearn_report(true, pred, output_dict=True)
    assert report.labels == sorted({*true, *pred})


def test_labels_differing_in_case_require_lookalikes_option():
    text = CLEAN + "Cat,cat\n"
    with pytest.raises(
        AmbiguousInputError, match=r"'[Cc]at' \(row \d.*'[Cc]at' \(row \d.*lookalikes="
    ):
        read_content(text)
    assert str(read_content(text, lookalikes="merge")) == build_sklearn_report(
        [*TRUE, "cat"], [*PRED, "cat"]
    )
    assert str(read_content(text, lookalikes="keep")) == build_sklearn_report(
        [*TRUE, "Cat"], [*PRED, "cat"]
    )


def test_zero_padded_labels_can_be_merged():
    assert str(read_content("true,pred\n01,1\n02,2", lookalikes="merge")) == build_sklearn_report(
        [1, 2], [1, 2]
    )


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n" + BODY, {}, "true=.*pred=.*'a' and 'b'"),
        (BODY, {}, "no header row"),
        ("label,gold,pred\na,a,a", {}, "Each of 'label' and 'gold'"),
        ("true,pred,pred\na,a,b", {}, "2 columns are called 'pred'"),
        (CLEAN, {"pred": "model"}, "No column is called 'model'.*'y_true' and 'y_pred'"),
        (CLEAN, {"true": "y_true", "pred": "y_true"}, "chosen twice"),
        (CLEAN, {"weight": "w"}, "No column is called 'w'.*weight="),
        (CLEAN, {"rows": "true"}, "rows=.*does not apply"),
        (CLEAN, {"sheet": "a"}, "not a workbook"),
        (CLEAN, {"lookalikes": True}, "'merge' or 'keep'"),
        (CLEAN, {"encoding": "utf-9"}, "encoding must be .* got 'utf-9'"),
        (CLEAN.encode() + b"\xe9,a", {"encoding": "utf-8"}, "Row 7 is not utf-8"),
        ("Title\n\n" + CLEAN + "\ncat,\n", {}, "Row 10 has no label in column 'y_pred'"),
        (CLEAN + " ,cat\n", {}, "Row 7 has no label in column 'y_true'"),
        (CLEAN + "cat\n", {}, "Row 7 has no label"),
        (CLEAN + "cat,#N/A\n", {}, "Row 7 has no label.*#N/A"),
        (CLEAN + "cat,dog,hen\n", {}, "Row 7 has 3 cells"),
        ("y_true,y_pred\n" + format_rows("{},{},{n}"), {}, "Row 2 has 3 cells"),
        (CLEAN + 'cat,"dog\ncat,cat\n', {}, "Row 7 has a quote"),
        (CLEAN + 'cat,"dog\n', {}, "Row 7 has a quote"),
        (CLEAN + 'cat,"dog\ncat,cat"\n', {}, "row 7 .*quote left open"),
        ('text,true,pred\n"So,a,a\nb,b,b\n"No,a,b\n', {}, "Row 2 has a quote"),
        (CLEAN + "\nRun 2\ncat,cat\n", {}, r"Row 8 \('Run 2'\) is not a complete sample"),
        (CLEAN + CLEAN, {}, "Row 7 repeats the header"),
        (CLEAN + "Total,4\n", {}, "Row 7 .*totals"),
        ("true,pred\n1,1\n0,0.27\n", {}, "0.27 in row 3.*probability"),
        ("true;pred\n1;0,9\n0;0,2\n", {}, "probability"),
        ("true,pred\n1.5,1.5\n2.1,2.2\n3.1,3.3\n4.4,4.6\n", {}, "probability or a score"),
        ("true,pred\ncat,0\ndog,1\n", {}, "same way in both columns"),
        ("true,pred\nyes,yes.\n", {}, "differ only in"),
        ("true,pred\n01,1\n", {}, "differ only in"),
        ("true,pred\nbig cat,big  cat\n", {}, "differ only in"),
        ("true,pred,sample_weight\na,a,1\na,b,-1\n", {}, "weight in row 3 is '-1'"),
        ("true,pred,sample_weight\na,a,1\na,b,\n", {}, "weight in row 3 is empty"),
        ("true,pred,sample_weight\na,a,1e999\n", {}, "weight in row 2 is too large"),
        ("true;pred;sample_weight\na;a;1,250\n", {}, "1250 or 1,2500"),
        ("true,pred\n", {}, "no rows under the header"),
        ("", {}, "empty"),
        (
            pd.DataFrame({"true": TRUE, "pred": PRED}).to_string(max_rows=2),
            {},
            r"Row 3 .*only \.\.\.",
        ),
        ('{"true": "a", "pred": "b"}\n' * 3, {}, "JSON or Python"),
        ("y_true = [1,2,1]\ny_pred = [1,2,2]", {}, "JSON or Python"),
        ("Dear all,\nplease see the file that I attach.\nThanks", {}, "not a table"),
        (pickle.dumps(np.arange(99)), {}, "neither text nor a workbook"),
        (b"PK\x03\x04 cut short", {}, "cannot be opened as a workbook"),
    ],
)
def test_invalid_file_error_message(content, options, message):
    with pytest.raises(ValueError, match=message):
        read_content(content, **options)


@pytest.mark.parametrize(
    ("content", "options", "note"),
    [
        (
            CLEAN,
            {},
            "5 rows: true classes from column 'y_true' and predictions from column 'y_pred'",
        ),
        ("Title\n" + CLEAN, {}, "Outside the table, and not counted: row 1."),
        (CLEAN + ",\n", {}, "Skipped as empty: row 7."),
        ("true,pred,p\na,a,1\nb,b\n", {}, "last cells were empty: row 3."),
        ("true,pred,weight\na,a,2\na,a,3", {}, "not used: 'weight'"),
        ("true,pred\nNA,a\n", {}, "not as a missing label: 'NA'"),
        ("true,pred\na|b,a\n", {}, "'a|b' is counted as one class"),
        ("cat,dog\n" + BODY, {"true": "cat", "pred": "dog"}, "add a header above it"),
    ],
)
def test_notes_describe_how_file_was_read(content, options, note):
    assert note in " ".join(read_content(content, **options).notes)


def test_true_and_pred_options_select_columns():
    text = "label,Model A,Model B\n" + format_rows("{0},{0},{1}")
    assert str(read_content(text, pred="model b")) == build_sklearn_report()
    assert str(read_content(text, true="Model B", pred="label")) == build_sklearn_report(PRED, TRUE)


@pytest.mark.parametrize("weights", ["0.1 0.2 1 1.5 1e3", "0,1 0,2 1 1,5 1.000,0"])
def test_weights_are_exact(weights):
    rows = [
        f"{row.replace(',', ';')};{weight}"
        for row, weight in zip(ROWS, weights.split(), strict=True)
    ]
    report = read_content("\n".join(["true;pred;kg", *rows]), weight="kg")
    expected = ms.explain(TRUE, PRED, sample_weight=[0.1, 0.2, 1, 1.5, 1000])
    assert str(report) == str(expected)
    assert report["cat"].recall.value == Fraction(1, 3)


def test_sample_weight_column_is_used_unless_disabled():
    text = "true,pred,sample_weight\n" + format_rows("{},{},{n}")
    assert read_content(text)["dog"].support == 6
    assert str(read_content(text, weight="")) == build_sklearn_report()


@pytest.mark.parametrize(
    ("rows", "separator"),
    [
        ("1,a|b,b | a\n2,c,\n3,,\n4,a|c|a,b", "|"),
        ("""1,"['a', 'b']","['b', 'a']"\n2,['c'],[]\n3,[],[]\n4,"['a', 'c']",['b']""", ","),
    ],
)
def test_multilabel_cells_match_sklearn(rows, separator):
    true, pred = (
        [[1, 1, 0], [0, 0, 1], [0, 0, 0], [1, 0, 1]],
        [[1, 1, 0], [0] * 3, [0] * 3, [0, 1, 0]],
    )
    text = f"id,true,pred\n{rows}"
    assert str(read_content(text, label_separator=separator)) == build_sklearn_report(
        true, pred, target_names=[*"abc"]
    )
    subset_report = read_content(text, label_separator=separator, labels=["c", "a"])
    assert str(subset_report) == build_sklearn_report(
        true, pred, labels=[2, 0], target_names=[*"ca"]
    )
    with pytest.raises(ValueError, match="contains 'z'"):
        read_content(text, label_separator=separator, labels=["z"])


def test_report_options_match_sklearn():
    options = {"labels": [2, 0, 7], "target_names": list("xyz"), "zero_division": 1, "digits": 4}
    text = "true,pred\n0,0\n1,2\n2,2\n"
    assert str(read_content(text, **options)) == build_sklearn_report(
        [0, 1, 2], [0, 2, 2], **options
    )
    assert read_content(text, labels=["2"], beta=2)[2].f1.value == Fraction(5, 6)


def save_workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, table in sheets.items():
            pd.DataFrame(table).to_excel(writer, sheet_name=name, startrow=2, startcol=1)
    return path


def test_sheet_with_predictions_is_selected(tmp_path):
    data = {"Actual": [1, 2.0, "2"], "Predicted": [1.0, 1, 2]}
    report = ms.read(save_workbook(tmp_path / "a.xlsx", About={"by": ["me"]}, Data=data))
    assert str(report) == build_sklearn_report([1, 2, 2], [1, 1, 2])
    assert "Only the sheet 'Data' is read, not 'About'." in report.notes


def test_candidate_sheets_are_listed_and_row_numbers_match_excel(tmp_path):
    complete, incomplete = {"true": TRUE, "pred": PRED}, {"true": ["a", "b"], "pred": ["a", None]}
    path = save_workbook(tmp_path / "a.xlsx", one=complete, two=incomplete)
    with pytest.raises(AmbiguousInputError, match="sheet=.*'one' and 'two'"):
        ms.read(path)
    assert str(ms.read(path, sheet="one")) == build_sklearn_report()
    with pytest.raises(ValueError, match="Row 5 has no label"):
        ms.read(path, sheet="two")


def test_invalid_file_argument_raises_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        ms.read(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="StringIO"):
        ms.read(CLEAN)
    with pytest.raises(TypeError, match="ms.explain"):
        ms.read([TRUE, PRED])


def test_size_limits_raise_errors(monkeypatch):
    with pytest.raises(ValueError, match="at most 1,000"):
        read_content(f"true,pred\n{'a' * 1001},a")
    with pytest.raises(ValueError, match="20,002 cells, over the limit of 20,000"):
        read_content("a," * 20_001)
    monkeypatch.setattr(predictions, "MAX_INDICATOR_CELLS", 14)
    with pytest.raises(ValueError, match="5 samples × 3 labels is past the limit"):
        read_content(CLEAN, label_separator="|")
    monkeypatch.setattr(tokenizer, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="past the limit"):
        read_content(CLEAN)


def test_large_file_matches_sklearn():
    true, pred = np.random.default_rng(0).integers(0, 300, (2, 80_000))
    text = pd.DataFrame({"true": true, "pred": pred}).to_csv(lineterminator="\r\n")
    assert str(ms.read(io.StringIO("Résultats\n" + text))) == build_sklearn_report(true, pred)


def test_score_column_is_rejected_from_first_rows():
    rows = [f"{i % 2},0.{i + 1:03}" for i in range(200)]
    unread_row = '1,"a quote that is never closed'
    with pytest.raises(ValueError, match="0.001 in row 2, which looks like a probability"):
        ms.read(io.StringIO("\n".join(["y_true,y_pred", *rows, unread_row, "0,1"])))
