"""Reports with percentages, extra columns or other tools' names for the summary rows."""

import io
import json
import pprint

import numpy as np
import pytest

import metricsteps as ms

NAMES = ["city", "person 2", "time"]
EXPECTED = ms.from_counts([7, 21, 3], [2, 5, 6], [4, 8, 1], target_names=NAMES)
SCORES = EXPECTED.as_dict()
HEADINGS = ["precision", "recall", "f1-score", "support"]
STANDARD_SUMMARY = {"micro avg": "micro avg", "macro avg": "macro avg"}


def format_table(
    headings=HEADINGS, summary=STANDARD_SUMMARY, score_format="{:.2f}", separator="  "
):
    lines = [separator.join(["label", *headings])]
    for index, (key, name) in enumerate((dict(zip(NAMES, NAMES, strict=True)) | summary).items()):
        cells = {
            heading: score_format.format(100 * value) for heading, value in SCORES[key].items()
        }
        cells |= {"support": f"{SCORES[key]['support']:.0f}", "found": str(9 + index)}
        lines.append(
            separator.join([name, *(cells.get(heading, f"8{index}.25") for heading in headings)])
        )
    return "\n".join(lines)


def assert_expected_counts(report):
    assert not report.approximate
    assert sorted(report.names) == NAMES
    assert np.array_equal(report.counts.arrays, EXPECTED.counts.arrays)


@pytest.mark.parametrize("separator", ["  ", "\t", ";", " | "])
@pytest.mark.parametrize("score_format", ["{:.2f}", "{:.1f}%", "{:.0f}", "{:.0f}%"])
def test_percentages_are_converted(score_format, separator):
    report = ms.read(io.StringIO(format_table(score_format=score_format, separator=separator)))
    assert_expected_counts(report)
    assert "percentages" in report.notes[0]


@pytest.mark.parametrize(
    "summary",
    [
        {"micro avg": "micro", "macro avg": "macro"},
        {"macro avg": "Macro", "micro avg": "Micro"},
        {"macro avg": "macro avg", "micro avg": "micro avg"},
        {"micro avg": "micro avg", "macro avg": "macro-average"},
        {"micro avg": "overall (micro avg.)", "weighted avg": "Weighted Avg"},
    ],
)
def test_summary_row_aliases_are_recognized(summary):
    report = ms.from_report(format_table(summary=summary))
    assert_expected_counts(report)
    assert report.get_summary_rows().keys() >= summary.keys()


@pytest.mark.parametrize("line_count", [5, 9])
def test_classes_called_micro_and_macro_stay_classes(line_count):
    names = ["wide", "macro", "micro"]
    text = str(ms.from_matrix([[9, 2, 1], [1, 4, 0], [2, 0, 3]], target_names=names))
    assert ms.from_report("\n".join(text.split("\n")[:line_count])).names == names


@pytest.mark.parametrize("name", ["overall", "Total", "all", "average", "avg/total"])
def test_unspecified_average_row_raises_error(name):
    with pytest.raises(ValueError, match=f"{name!r} looks like an average"):
        ms.from_report(format_table(summary={"micro avg": name}))


@pytest.mark.parametrize("summary", [STANDARD_SUMMARY, {}])
@pytest.mark.parametrize("index", range(5))
@pytest.mark.parametrize("extra", [["accuracy"], ["found"], ["auc", "found"]])
def test_extra_columns_are_listed_as_unused(extra, index, summary):
    report = ms.from_report(format_table([*HEADINGS[:index], *extra, *HEADINGS[index:]], summary))
    assert_expected_counts(report)
    assert f"Not used from the report: {' and '.join(map(repr, extra))}." in report.notes


def test_sentence_with_headings_is_not_a_header():
    question = "What do precision recall f1-score and support mean here\n"
    assert_expected_counts(ms.from_report(question + format_table()))


@pytest.mark.parametrize("serialize", [dict, str, pprint.pformat, json.dumps])
@pytest.mark.parametrize("prefix", ["", "eval_"])
def test_hugging_face_seqeval_dict_is_parsed(prefix, serialize):
    keys = ["precision", "recall", "f1", "number"]
    result = {name: dict(zip(keys, SCORES[name].values(), strict=True)) for name in NAMES}
    for name in NAMES:
        result[name]["number"] = int(result[name]["number"])
    result |= {
        f"overall_{k}": v for k, v in zip(keys[:3], SCORES["micro avg"].values(), strict=False)
    }
    result["overall_accuracy"] = 0.97
    report = ms.from_report(serialize({prefix + key: value for key, value in result.items()}))
    assert_expected_counts(report)
    assert f"Not used from the report: '{prefix}overall_accuracy'." in report.notes
    with pytest.raises(ValueError, match="contradict"):
        ms.from_report(serialize(result | {"overall_recall": 0.5}))


def test_average_row_above_classes_raises_error():
    header, *rows, micro = format_table(summary={"micro avg": "micro"}).split("\n")
    with pytest.raises(ValueError, match="'micro' looks like an average"):
        ms.from_report("\n".join([header, micro, *rows]))


def test_summary_rows_may_leave_an_extra_column_blank():
    text = format_table([*HEADINGS, "auc"]).replace("83.25", "").replace("84.25", "")
    assert_expected_counts(ms.from_report(text))


@pytest.mark.parametrize("index", [0, 2, 4])
def test_extra_column_may_contain_placeholder(index):
    text = format_table([*HEADINGS[:index], "auc", *HEADINGS[index:]]).replace("81.25", "n/a")
    assert_expected_counts(ms.from_report(text))


def test_ansi_colour_codes_are_removed():
    assert_expected_counts(ms.from_report(f"\x1b[1;32m{format_table()}\x1b[0m"))
