"""The counts recovered from scikit-learn's reports must equal the original counts."""

import itertools
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import classification_report, confusion_matrix, multilabel_confusion_matrix

import metricsteps as ms
from metricsteps.core.counts import Counts
from metricsteps.readers.printed_report import count_solver
from metricsteps.readers.printed_report.report_builder import find_unique_matrix

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def generate_predictions(rng, sample_count, class_count, skill):
    true = rng.choice(class_count, sample_count, p=rng.dirichlet([2] * class_count))
    return true, np.where(
        rng.random(sample_count) < skill, true, rng.integers(0, class_count, sample_count)
    )


def generate_case(rng, kind):
    sample_count, class_count = (
        int(rng.choice([1, 3, 8, 25, 80, 300, 3000])),
        int(rng.integers(2, 7)),
    )
    options = {"zero_division": [0, 1, np.nan][rng.integers(3)]}
    true, pred = generate_predictions(rng, sample_count, class_count, rng.choice([0, 0.5, 0.9]))
    if kind == "multilabel":
        true = (rng.random((sample_count, class_count)) < rng.random(class_count)).astype(int)
        pred = np.where(rng.random(true.shape) < 0.3, rng.random(true.shape) < 0.3, true)
    elif kind == "labels":
        options["labels"] = rng.permutation(class_count + 1)[
            : rng.integers(1, class_count + 2)
        ].tolist()
    elif kind == "weights":
        balanced = sample_count / np.bincount(true)[true] / len(set(true))
        weights = [
            rng.random(sample_count),
            rng.integers(1, 5, sample_count) / 2,
            balanced,
            balanced.astype("f4"),
        ]
        options["sample_weight"] = weights[rng.integers(4)]
    return true, pred, options


def get_count_array(report):
    return np.array(report.counts.arrays)


@pytest.mark.parametrize("form", ["text", pytest.param("dict", marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["plain", "labels", "multilabel", "weights"])
def test_recovered_counts_match_sklearn(kind, form):
    rng, exact_count, matrix_count = np.random.default_rng(0), 0, 0
    for _ in range(70):
        true, pred, options = generate_case(rng, kind)
        digits = int(rng.choice([0, 1, 2, 2, 2, 3, 4, 8, 17])) if form == "text" else 2
        sklearn_report = classification_report(
            true, pred, digits=digits, output_dict=form == "dict", **options
        )
        report = ms.from_report(sklearn_report)
        if form == "dict":
            assert list(report.as_dict()) == list(sklearn_report)
            for name, row in report.as_dict().items():
                assert row == pytest.approx(sklearn_report[name], nan_ok=True)
        elif kind != "weights":
            printed = sklearn_report if report.approximate else sklearn_report.replace(".0\n", "\n")
            assert str(report).split() == printed.split()
        if not report.approximate:
            exact_count += 1
            del options["zero_division"]
            tables = multilabel_confusion_matrix(true, pred, **options)
            expected = np.array([tables[:, 1, 1], tables[:, 0, 1], tables[:, 1, 0]])
            assert get_count_array(report) == pytest.approx(expected), sklearn_report
            if report.matrix is not None:
                matrix_count += 1
                assert report.matrix == pytest.approx(confusion_matrix(true, pred, **options))
    assert exact_count >= (1 if kind == "weights" else 10)
    assert matrix_count > 0 or kind == "multilabel"


def iter_all_matrices(class_count, total):
    for cuts in itertools.combinations(range(total + class_count**2 - 1), class_count**2 - 1):
        yield (np.diff([-1, *cuts, total + class_count**2 - 1]) - 1).reshape(
            class_count, class_count
        )


def compute_class_counts(matrix):
    tp = matrix.diagonal()
    return tuple(tp), tuple(matrix.sum(0) - tp), tuple(matrix.sum(1) - tp)


@pytest.mark.parametrize(
    ("class_count", "total", "digits"),
    [(3, 4, 2), pytest.param(2, 14, 1, marks=pytest.mark.slow), (2, 6, 0)],
)
def test_report_is_exact_only_if_counts_are_unique(class_count, total, digits):
    sources = defaultdict(set)
    for counts, matrix in {
        compute_class_counts(matrix): matrix for matrix in iter_all_matrices(class_count, total)
    }.items():
        for zero_division in (0, 1):
            text = str(ms.from_matrix(matrix, digits=digits, zero_division=zero_division))
            sources[text].add(counts)
    exact_count = approximate_count = 0
    for text, counts in sources.items():
        report = ms.from_report(text)
        if not report.approximate:
            exact_count += 1
            assert {tuple(map(tuple, get_count_array(report)))} == counts
        elif digits == 2:  # with fewer, a tie that rounds the other way is a solution too
            approximate_count += 1
            assert len(counts) > 1, text
    assert exact_count > 0
    assert approximate_count > 0 or digits != 2


@pytest.mark.parametrize(("class_count", "total"), [(2, 5), (3, 5), (4, 4)])
def test_matrix_is_recovered_only_if_unique(class_count, total):
    sources = defaultdict(list)
    for matrix in iter_all_matrices(class_count, total):
        sources[compute_class_counts(matrix)].append(matrix.tolist())
    assert sources
    for counts, candidates in sources.items():
        data = find_unique_matrix(range(class_count), Counts.from_arrays(*map(np.array, counts)))
        matrix = data and data.build_matrix(np.arange(class_count)).tolist()
        assert matrix == (None if candidates[1:] else candidates[0])


@pytest.mark.parametrize(("sample_count", "min_exact_count"), [(30, 40), (100, 40), (300, 34)])
def test_small_reports_are_recovered(sample_count, min_exact_count):
    rng, exact_count = np.random.default_rng(1), 0
    for _ in range(40):
        true = rng.integers(0, 3, sample_count)
        pred = np.where(rng.random(sample_count) < 0.7, true, rng.integers(0, 3, sample_count))
        exact_count += not ms.from_report(str(ms.explain(true, pred))).approximate
    assert exact_count >= min_exact_count


def test_dict_recovers_counts_of_millions_of_samples():
    original = ms.from_matrix([[4_000_001, 1_234, 0], [65_432, 2_000_003, 0], [3, 7, 0]])
    assert (get_count_array(ms.from_report(original.as_dict())) == get_count_array(original)).all()


def test_exhausted_search_budget_gives_approximate_report(monkeypatch):
    text = str(ms.from_matrix([[40, 11, 9], [16, 52, 22], [13, 20, 66]]))
    assert not ms.from_report(text).approximate
    monkeypatch.setattr(count_solver, "MAX_SEARCH_COST", 0)
    report = ms.from_report(text)
    assert report.approximate
    assert "not determined" in report.reason


def test_unbounded_false_positives_give_approximate_report():
    text = classification_report([0, 1, 2], [1, 0, 2], labels=[0, 1])
    assert "how often '0' was predicted" in ms.from_report(text).reason


def test_float_support_implies_weights_unless_tp_is_zero():
    weighted = classification_report([0, 0, 1], [0, 1, 1], sample_weight=[0.5, 0.5, 1])
    assert "sample weights" in ms.from_report(weighted).reason
    all_incorrect = classification_report([0, 1, 1], [1, 0, 0])
    assert "3.0" in all_incorrect
    assert ms.from_report(all_incorrect).matrix.tolist() == [[0, 1], [2, 0]]


def test_dict_with_short_decimals_is_treated_as_rounded():
    original = ms.from_matrix([[951, 49], [49, 951]]).as_dict()
    assert ms.from_report(original).matrix.tolist() == [[951, 49], [49, 951]]
    assert ms.from_report(pd.DataFrame(original).round(2)).approximate


@pytest.mark.parametrize(("zero_division", "inferred"), [(0, 0), (1, 1), (np.nan, np.nan)])
def test_zero_division_is_inferred(zero_division, inferred):
    text = classification_report([0, 0, 1, 2], [0, 1, 1, 1], zero_division=zero_division)
    report = ms.from_report(text)
    assert report.options.zero_division == pytest.approx(inferred, nan_ok=True)
    assert str(report) == text
    assert str(report[2].precision).startswith("0/(0+0)")
