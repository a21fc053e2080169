"""The core works by itself, and a new score needs nothing outside it."""

import re
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import multilabel_confusion_matrix

import metricsteps as ms
from metricsteps.core import formulas
from metricsteps.core.counts import Counts
from metricsteps.core.expressions import Score
from random_cases import ALL_BETAS, generate_case, iter_workings, list_seeds


def test_core_computes_each_average():
    counts = Counts.of_matrix(np.array([[4, 1, 1], [6, 2, 2], [3, 0, 6]]))
    f1 = formulas.f1(counts)
    assert formulas.precision(counts).exact(0) == Fraction(4, 13)
    assert formulas.macro(f1).exact() == Fraction(1034, 2223)
    assert formulas.weighted(f1, counts.support).exact() == Fraction(2866, 6175)
    assert formulas.micro(f1).exact() == Fraction(12, 25)


def test_registered_metric_is_available_on_every_row(monkeypatch):
    def fallout(c):
        return Score("fall-out", c.fp / (c.tn + c.fp), "The false positive rate.")

    monkeypatch.setitem(formulas.METRIC_FORMULAS, "fallout", fallout)
    r = ms.from_matrix([[4, 1, 1], [6, 2, 2], [3, 0, 6]])
    assert str(r[0].fallout) == "9/(10+9) = 9/19 ≈ 0.47"
    assert r.macro.fallout == (Fraction(9, 19) + Fraction(1, 15) + Fraction(3, 16)) / 3
    assert r.micro.fallout == Fraction(13, 50)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", list_seeds(30))
def test_specificity_matches_sklearn_confusion_counts(seed):
    true, pred, options = generate_case(seed)
    # Whole weights, because scikit-learn's TN loses digits to cancellation under fractional ones.
    weights = np.random.default_rng(seed).integers(1, 4, np.shape(true)[0])
    report = ms.explain(true, pred, labels=options.get("labels"), sample_weight=weights)
    tables = multilabel_confusion_matrix(true, pred, labels=report.labels, sample_weight=weights)
    expected = [tn / (tn + fp) if tn + fp else 0 for (tn, fp), _ in tables]
    assert [float(row.specificity) for row in report] == pytest.approx(expected)
    assert float(report.macro.specificity) == pytest.approx(np.mean(expected))


def test_specificity_needs_true_negatives():
    report = ms.from_matrix([[7, 2], [4, 12]])
    assert ms.from_report(str(report))[0].specificity == Fraction(3, 4)
    rounded = ms.from_report(str(ms.from_matrix([[70_001, 20_000], [40_000, 120_000]])))
    multilabel = ms.examples.multilabel
    for row in [rounded[0], ms.examples.two_tables[0], multilabel.samples, multilabel.sample(0)]:
        with pytest.raises(ValueError, match="true negatives"):
            _ = row.specificity


@pytest.mark.parametrize("seed", list_seeds(60))
def test_row_counts_match_sklearn(seed):
    true, pred, options = generate_case(seed)
    r = ms.explain(true, pred, **options)
    tables = multilabel_confusion_matrix(
        true, pred, labels=options["labels"], sample_weight=options["sample_weight"]
    )
    expected = np.column_stack([tables[:, 1, 1], tables[:, 0, 1], tables[:, 1, 0]])
    tolerance = {"rel": 1e-9, "abs": 1e-9 * tables.max()}
    assert np.array([[row.tp, row.fp, row.fn] for row in r]) == pytest.approx(expected, **tolerance)
    assert [r.micro.tp, r.micro.fp, r.micro.fn] == pytest.approx(expected.sum(0), **tolerance)
    assert r.counts.tn.values.astype(float) == pytest.approx(tables[:, 0, 0], **tolerance)


def test_counts_are_plain_numbers_and_only_where_they_exist():
    cat, first = ms.examples.cat_fish_hen["cat"], ms.examples.multilabel.sample(0)
    assert repr((cat.tp, cat.fp, cat.fn, first.tp, first.fp, first.fn)) == "(4, 9, 2, 1, 1, 1)"
    with pytest.raises(ValueError, match="mean of scores, so it has no TP"):
        _ = ms.examples.cat_fish_hen.macro.tp
    with pytest.raises(ValueError, match="needs the counts"):
        _ = ms.from_report(str(ms.from_matrix([[4000, 1234], [777, 9000]])))[0].tp


@pytest.mark.parametrize("seed", list_seeds(80))
def test_remarks_mention_zero_division_only_if_undefined(seed):
    true, pred, options = generate_case(seed, betas=ALL_BETAS)
    r, nan_report = (
        ms.explain(true, pred, **options | {"zero_division": zero_division})
        for zero_division in (options["zero_division"], np.nan)
    )
    workings = list(iter_workings(r))
    assert {w.cell.row for w in workings} >= {"class", "micro", "macro", "weighted", "accuracy"}
    for w in workings:
        remarks, (row, column, _) = " ".join(w.steps.remarks), w.cell
        if column == "support" or row == "accuracy":
            assert "0/0" not in remarks
        elif row in ("class", "sample", "micro"):
            assert ("0/0" in remarks) == np.isnan(float(nan_report.get_working(w.cell)))
        elif row in ("macro", "weighted"):
            undefined = [line.name for line in nan_report if np.isnan(float(getattr(line, column)))]
            assert ("0/0" in remarks) == bool(undefined)
            assert all(repr(name) in remarks for name in undefined[:6])
            assert ("left out" in remarks) == bool(undefined and np.isnan(options["zero_division"]))


def test_one_number_page_lists_functions_in_call_order():
    page = (Path(__file__).parents[2] / "docs" / "one-number.md").read_text(encoding="utf-8")
    documented = re.findall(r"^\| `(\S+)` \| `(\S+)` \|", page, re.MULTILINE)
    calls = []

    def record_call(frame, event, _):
        if event == "call":
            path = Path(frame.f_code.co_filename)
            calls.append((frame.f_code.co_qualname, "/".join(path.parts[-2:])))

    sys.setprofile(record_call)
    try:
        str(ms.from_matrix([[4, 1, 1], [6, 2, 2], [3, 0, 6]])[0].precision)
    finally:
        sys.setprofile(None)
    assert len(documented) > 5
    assert [call for call in dict.fromkeys(calls) if call in documented] == documented
