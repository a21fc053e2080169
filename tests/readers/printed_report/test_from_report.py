import io
import json
import pprint
import random
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import classification_report

import metricsteps as ms

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MATRIX = np.array([[4, 1, 1], [6, 2, 2], [3, 0, 6]])
TRUE, PRED = np.divmod(np.repeat(np.arange(9), MATRIX.ravel()), 3)
NAMES = ["cat", "big fish 2", "母鸡"]
TEXT = classification_report(TRUE, PRED, target_names=NAMES)
DICT = classification_report(TRUE, PRED, target_names=NAMES, output_dict=True)
FRAME = pd.DataFrame(DICT)
LINES = TEXT.splitlines()
MULTILABEL = (
    [[1, 0, 1], [0, 1, 1], [1, 1, 0], [0, 0, 1]],
    [[1, 0, 0], [1, 1, 1], [1, 0, 0], [0, 1, 1]],
)
LARGE = """
              precision    recall  f1-score   support

         cat       0.75      0.75      0.75       969
         dog       0.74      0.76      0.75       989
         hen       0.76      0.74      0.75      1042

    accuracy                           0.75      3000
   macro avg       0.75      0.75      0.75      3000
weighted avg       0.75      0.75      0.75      3000
"""[1:]


def transform_lines(transform):
    return "\n".join(transform(line) for line in LINES)


def format_markdown_row(line):
    cells = re.split(r"\s\s+", line.strip())
    cells = ["", *cells] if cells[0] == "precision" else cells
    cells[1:1] = [""] * (5 - len(cells))
    return f"| **{cells[0]}** | {' | '.join(cells[1:])} |" if line else "|---|--:|--:|--:|--:|"


def replace_summary_rows(*rows):
    return "\n".join([*LINES[:6], *rows])


FORMS = {
    "as printed": TEXT,
    "no indentation": transform_lines(str.strip),
    "single spaces": transform_lines(lambda line: " ".join(line.split())),
    "tabs": re.sub(r"  +", "\t", TEXT),
    "no blank lines": TEXT.replace("\n\n", "\n"),
    "double spaced": TEXT.replace("\n", "\n\n"),
    "CRLF and a BOM": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "non-breaking spaces": TEXT.replace(" ", "\xa0"),
    "code fence": f"```text\n{TEXT}```",
    "text around": f"Epoch 1 2 3 4\nMy report: {TEXT}\nAccuracy: 0.48\nWhy is macro avg 0.46?",
    "matrix after": f"{TEXT}\n4 1 1 0\n6 2 2 0",
    "quoted": transform_lines("> {}".format),
    "commented": transform_lines("# {}".format),
    "log": "\n".join(f"12:00:{i + 5},4 INFO:root:{line}" for i, line in enumerate(LINES)),
    "not printed": repr(TEXT),
    "no header": "\n".join(LINES[1:]),
    "named first column": TEXT.replace("     precision", "Class Precision"),
    "markdown": transform_lines(format_markdown_row),
    "more digits": classification_report(TRUE, PRED, target_names=NAMES, digits=5),
    "python dict": str(DICT),
    "pprint": f"It's here: {pprint.pformat(DICT)} isn't it?",
    "numpy floats": re.sub(r"(?<=: )[\d.]+", r"np.float64(\g<0>)", str(DICT)),
    "json": json.dumps(DICT, indent=2),
    "pandas json": FRAME.to_json(),
    "pandas": FRAME.T.to_string(),
    "pandas rounded": FRAME.T.round(2).astype({"support": int}).to_string(),
    "pandas, sorted columns": FRAME.T.sort_index(axis=1).to_string(),
    "pandas sideways": FRAME.to_string(),
    "pandas sideways, wrapped": FRAME.to_string(line_width=50),
    "pandas csv": FRAME.T.to_csv(),
    "pandas markdown": FRAME.T.to_csv(sep="|", float_format="%g"),
}
OBJECTS = {"dict": DICT, "frame": FRAME, "upright": FRAME.T, "rounded": FRAME.round(6).to_dict()}


@pytest.mark.parametrize("form", FORMS | OBJECTS)
def test_every_input_format_gives_same_values(form):
    report, original = ms.from_report((FORMS | OBJECTS)[form]), ms.from_matrix(MATRIX)
    assert not report.approximate
    for name, expected in zip(NAMES, original, strict=True):
        assert [working.value for working in report[name]] == [
            working.value for working in expected
        ]
    assert report.accuracy.value == Fraction(12, 25)
    assert report.macro.f1.value == original.macro.f1.value
    assert form in OBJECTS or str(ms.read(io.StringIO(FORMS[form]))) == str(report)


@pytest.mark.parametrize(
    "text", ["", "y_true,y_pred\ncat,dog", "4 1 1 0\n6 2 2 0", "[[4, 1], [2, 3]]", '{"a": 1}']
)
def test_text_without_report_raises_error(text):
    with pytest.raises(ValueError, match="No classification report"):
        ms.from_report(text)


def test_exact_report_supports_report_api():
    report = ms.from_report(TEXT)
    assert isinstance(report, ms.Report)
    assert str(report) == TEXT
    assert report.as_dict() == DICT
    assert str(report.micro.recall) == "(4+2+6)/(6+10+9) = 12/25 = 0.48"
    assert report.matrix is None
    assert "母鸡" in report._repr_html_()
    with pytest.raises(ValueError, match="no samples avg row"):
        _ = report.samples


def test_binary_report_has_matrix_and_integer_labels():
    report = ms.from_report(str(ms.from_matrix([[5, 2], [1, 9]])))
    assert report.matrix.tolist() == [[5, 2], [1, 9]]
    assert report[1].recall == report["1"].recall == Fraction(9, 10)


@pytest.mark.parametrize(
    "names",
    [
        ["accuracy", "macro avg", "weighted avg"],
        ["samples avg", "avg / total", "micro avg"],
        ["a", "b", "accuracy"],
        ["1 2 3 4", "0.50", "nan"],
        ["", "a  b", "a|b, c"],
        ["precision", "support", "---"],
    ],
)
@pytest.mark.parametrize("data", [(TRUE, PRED), MULTILABEL])
def test_unusual_class_names_round_trip(names, data):
    text = classification_report(*data, target_names=names)
    report = ms.from_report(text)
    assert list(report.names) == names
    assert str(report) == text


def test_markdown_escapes_are_decoded():
    text = FORMS["markdown"].replace("cat", r"c\|t&#124;\*\&amp;")
    assert ms.from_report(text).names[0] == "c|t|*&amp;"


@pytest.mark.parametrize("write", ["to_csv", "to_json", "to_string"])
def test_pandas_nan_is_parsed(write):
    original = ms.from_matrix([[2, 1, 0], [0, 3, 0], [1, 0, 0]], zero_division=np.nan)
    report = ms.from_report(getattr(pd.DataFrame(original.as_dict()).T, write)())
    assert report[2].precision.value is None
    assert report.macro.precision.value == original.macro.precision.value


def test_name_column_heading_is_not_a_log_prefix():
    text = str(ms.from_matrix(MATRIX, target_names=["class 0", "class 1", "class 2"]))
    assert str(ms.from_report("class" + text)) == text
    assert ms.from_report("class" + text.split("\n\n    accuracy")[0]).names[0] == "class 0"


def test_samples_row_is_shown_as_printed():
    text = classification_report(*MULTILABEL)
    report = ms.from_report(text)
    assert (str(report), report.approximate, report.matrix) == (text, False, None)
    assert report.micro.f1.value == ms.explain(*MULTILABEL).micro.f1.value
    assert str(report.samples.recall) == "0.75 (approximate)"
    assert "That row is shown as printed" in " ".join(report.notes)
    assert "separate TP" not in " ".join(report.notes)
    assert "As printed in the report" in report._repr_html_()
    with pytest.raises(ValueError, match="no accuracy row"):
        _ = report.accuracy


def test_legacy_sklearn_layouts_are_parsed():
    weighted = LINES[-1].removeprefix("weighted avg")
    report = ms.from_report(replace_summary_rows(" avg / total" + weighted))
    assert str(report).splitlines()[-2:] == ["", " avg / total" + weighted]
    assert report.weighted.f1.value == ms.from_matrix(MATRIX).weighted.f1.value
    text = replace_summary_rows(
        "   micro avg       0.48      0.48      0.48        25", *LINES[-2:], ""
    )
    assert str(ms.from_report(text)) == text
    assert ms.from_report(text).micro.precision == Fraction(12, 25)


def test_report_without_summary_gets_averages_and_note():
    report = ms.from_report("\n".join(LINES[:5]))
    assert str(report).splitlines()[-2:] == LINES[-2:]
    assert "nothing shows whether it is complete" in " ".join(report.notes)


@pytest.mark.parametrize("beta", [2, 0.5, 1 / 3, 0, float("inf")])
def test_f_beta_table_round_trips(beta):
    text = str(ms.from_matrix(MATRIX, beta=beta))
    assert str(ms.from_report(text)) == text


@pytest.mark.parametrize("tie", ["0.12", "0.13"])
def test_rounding_tie_keeps_printed_digit(tie):
    text = str(ms.from_matrix([[1, 7], [2, 10]])).replace("0.12", tie)
    report = ms.from_report(text)
    assert str(report) == text
    assert str(report[0].recall).endswith(f"0.125 ≈ {tie}")
    assert f"printed {tie}" in report.notes[-1]


def test_approximate_averages_use_printed_values():
    report = ms.from_report(LARGE)
    assert (report.approximate, report.matrix, str(report)) == (True, None, LARGE)
    assert report.notes[0].startswith("More than one set of counts fits")
    assert str(report.macro.precision) == "(0.75+0.74+0.76)/3 = 2.25/3 = 0.75 (approximate)"
    assert report.weighted.recall.value == Fraction(224947, 300000)
    assert report.accuracy.value == report.micro.f1.value == report.weighted.recall.value
    assert [str(working) for working in report["dog"]][2:] == ["0.75 (approximate)", "989"]
    assert report.as_dict()["accuracy"] == 0.75
    assert report.as_dict()["hen"]["support"] == 1042


def test_approximate_average_cites_differing_printed_value():
    text = str(ms.from_matrix([[7049, 2951], [2851, 7149]], target_names=["a", "b"]))
    report = ms.from_report(text)
    assert str(report) == text
    assert report.macro.recall.value == Fraction("0.705")
    assert "The report says 0.71" in report.macro.recall.text()


def test_approximate_report_computes_micro_f1_and_skips_nan():
    counts = {"tp": [7000, 0, 5000], "fp": [900, 0, 1500], "fn": [2000, 800, 100]}
    report = ms.from_report(str(ms.from_counts(**counts, zero_division=np.nan)))
    assert str(report.micro.f1).startswith("2×0.83×0.81/(0.83+0.81)")
    assert report[1].precision.value is None
    assert report.macro.precision.value == Fraction("0.89") / 2 + Fraction("0.77") / 2
    assert "is left out" in report.macro.precision.text()


def replace_first(old, new, text=TEXT):
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize(
    ("report_input", "message"),
    [
        (
            replace_first("0.42", "0.52"),
            r"F score of 'cat' \(0.52\) does not follow from its precision",
        ),
        (replace_first("0.46", "0.56"), r"F score of 'weighted avg' \(0.56\)"),
        (replace_first("0.55", "0.65"), r"precision of 'macro avg' \(0.65\).* give 0.545 to 0.555"),
        (replace_first("0.48", "0.58"), r"accuracy \(0.58\)"),
        (replace_first("0.75      3000", "0.76      3000", LARGE), r"accuracy \(0.76\)"),
        (
            replace_first("0.67      0.42", "0.66      0.42"),
            r"recall of 'cat' \(0.66\) is no whole",
        ),
        (replace_first("0.31", "0.30"), "no whole-number counts give 'cat' its precision"),
        (replace_first("0.55", "0.54").replace("0.58", "0.57"), "the summary rows|precision of"),
        (replace_first("0.51", "0.52"), r"give the recall of 'macro avg' \(0.52\)\."),
        (
            replace_first(LINES[2], ""),
            "add up to 19 but the total is 25, so a class row may be missing",
        ),
        (replace_first("0.31", "1.31"), "from 0 to 1"),
        (replace_first("  10", " -10"), "support of 'big fish 2'"),
        (replace_first("0.20", ""), "Line 4 .* must be a name and four numbers|from 0 to 1"),
        (replace_first("0.20", "O.20"), "Line 4"),
        (replace_first("母鸡", "cat"), "more than one row called 'cat'"),
        (TEXT[:-15], "Line 9 .* cut short"),
        (TEXT + TEXT, "2 reports, the first two at lines 1 and 10"),
        (LINES[0], "no class rows"),
        (repr(ms.explain(range(30), range(30))), "… 10 more"),
        (FRAME.to_string(max_cols=4), "some are missing"),
        (str(DICT)[:-30], "cut short"),
        (str(DICT) * 2, "more than one dict"),
        (DICT | {"accuracy": 0.5}, r"accuracy \(0.5\)"),
        (DICT | {"epoch": 3}, "entry 'epoch' does not contain"),
        (DICT | {"cat": DICT["cat"] | {"recall": "high"}}, "recall of 'cat' must be .* got 'high'"),
        ({}, "no class rows"),
        (TEXT + " " * 10**6, "limit of 1,000,000 characters"),
        (LINES[0] + "".join(f"\n{i} 1.0 1.0 1.0 1" for i in range(6000)), "limit of 5,000 classes"),
    ],
    ids=lambda value: str(value)[-20:].strip(),
)
def test_invalid_report_error_message(report_input, message):
    with pytest.raises(ValueError, match=message):
        ms.from_report(report_input)


@pytest.mark.parametrize("report_input", [None, 3, TEXT.encode(), LINES])
def test_unsupported_type_raises_type_error(report_input):
    with pytest.raises(TypeError, match="text of a classification report"):
        ms.from_report(report_input)


FRAGMENTS = [*"0159.-e ,|\n\t{}[]'\"\\:()\0٣²", "nan", "1e999", "1e-999", "0.00", "1.00", "9" * 19]
FRAGMENTS += [
    "accuracy",
    "micro avg",
    "samples avg",
    "avg / total",
    "f0-score",
    "null",
    "\\x",
    "\\N{",
]


def mutate_text(rng, text):
    for _ in range(rng.choice([1, 1, 2, 5])):
        parts = re.split(rng.choice([r"(\n)", r"(\s+)", r"([\d.]+)", r"(.)"]), text)
        index = rng.randrange(len(parts))
        replacement = [
            "",
            rng.choice(FRAGMENTS),
            rng.choice(parts),
            parts[index] + rng.choice(FRAGMENTS),
        ]
        parts[index] = rng.choice(replacement)
        text = "".join(parts[: index + 1] if rng.random() < 0.1 else parts)
    return text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("trial_count", [300, pytest.param(3000, marks=pytest.mark.slow)])
def test_fuzzed_text_gives_report_or_library_error(trial_count):
    rng, accepted_count = random.Random(0), 0
    sparse = ms.from_counts([0, 0, 1], [0, 2, 0], [0, 0, 3], zero_division=np.nan)
    seed_texts = [
        *FORMS.values(),
        LARGE,
        str(ms.explain(*MULTILABEL)),
        str(sparse),
        str(sparse.as_dict()),
    ]
    for _ in range(trial_count):
        text = mutate_text(rng, rng.choice(seed_texts))
        try:
            report = ms.from_report(text)
        except ValueError as error:
            assert type(error).__name__ in ("ValueError", "InconsistentReportError"), text
            assert re.fullmatch(r"[A-Z].*\.", str(error)), text
            continue
        assert all(map(str, [report, *report.notes, *report, *report.get_summary_rows().values()]))
        accepted_count += 1
    assert accepted_count > trial_count / 10
