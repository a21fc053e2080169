"""scikit-learn is the oracle: the same text, and the same floats to the last bit."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics

import metricsteps as ms
from random_cases import ALL_BETAS, generate_case, list_seeds

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")


def assert_same_report(report, true, pred, **options):
    """The support column is compared as numbers, since we print 1 where it prints 1.0."""
    options = {"zero_division": 0, **options}
    expected_text = metrics.classification_report(true, pred, **options)
    for line_text, expected_line in zip(
        str(report).split("\n"), expected_text.split("\n"), strict=True
    ):
        if line_text != expected_line:
            (left, support), (expected_left, expected_support) = (
                line.rsplit(None, 1) for line in (line_text, expected_line)
            )
            assert left == expected_left
            assert "." in expected_support or "e" in expected_support
            assert float(support) == pytest.approx(float(expected_support), rel=1e-11, abs=0)
    actual = report.as_dict()
    expected = metrics.classification_report(true, pred, output_dict=True, **options)
    assert list(actual) == list(expected)
    for name in expected.keys() - {"accuracy"}:
        support = expected[name].pop("support")
        assert actual[name].pop("support") == pytest.approx(support, rel=1e-12, abs=0)
    np.testing.assert_equal(actual, expected)


@pytest.mark.parametrize("seed", list_seeds(250, quick=8))
def test_text_and_dict_match(seed):
    true, pred, options = generate_case(seed, sizes=(2, 3, 4, 5, 9, 15, 140, 300))
    del options["beta"]
    assert_same_report(ms.explain(true, pred, **options), true, pred, **options)


@pytest.mark.parametrize("seed", list_seeds(120, quick=5))
def test_working_floats_and_values_match_sklearn(seed):
    true, pred, options = generate_case(1000 + seed, betas=ALL_BETAS)
    r = ms.explain(true, pred, **options)
    del options["digits"]
    for average in [None, "micro", "macro", "weighted", *["samples"] * r.is_multilabel]:
        expected = metrics.precision_recall_fscore_support(true, pred, average=average, **options)
        rows = list(r) if average is None else [getattr(r, average)]
        for column, floats in zip(["precision", "recall", "f1"], expected, strict=False):
            cells = [getattr(row, column) for row in rows]
            np.testing.assert_array_equal(list(map(float, cells)), floats)
            values = [math.nan if w.value is None else float(w.value) for w in cells]
            np.testing.assert_allclose(values, floats, rtol=1e-12)
    accuracy = metrics.accuracy_score(true, pred, sample_weight=options["sample_weight"])
    assert float(r.accuracy) == pytest.approx(accuracy) == float(r.accuracy.value)


@pytest.mark.parametrize("seed", list_seeds(30))
def test_a_matrix_gives_the_report_of_its_samples(seed):
    rng = np.random.default_rng(2000 + seed)
    true, pred = rng.integers(0, 4, (2, 12))
    matrix = metrics.confusion_matrix(true, pred, labels=range(4))
    options = {"labels": rng.permutation(4)[: rng.integers(1, 5)], "zero_division": seed % 2}
    for r in (
        ms.from_matrix(matrix, **options),
        ms.from_matrix(matrix.T, rows="predicted", **options),
    ):
        assert_same_report(r, true, pred, **options)
    expected = matrix[np.ix_(options["labels"], options["labels"])]
    np.testing.assert_array_equal(r.matrix, expected)
    np.testing.assert_array_equal(ms.explain(true, pred, **options).matrix, expected)


LABELS = {
    "integers": np.array([0, 1, 2, 3]),
    "negative": np.array([-128, -1, 5, 127], np.int8),
    "unsigned": np.array([3, 1, 200, 255], np.uint8),
    "large and close": np.array([0, 1, 2, 5]) + 2**32 - 2,
    "far apart": np.array([0, 10**12, -7, 3]),
    "floats": np.array([0.0, 1.0, 2.0, -3.0]),
    "booleans": np.array([True, False, True, False]),
    "strings": np.array(["cat", "Cat", "猫", "a name longer than weighted avg"]),
    "digits as text": np.array(["10", "9", "", "1"]),
}
CONTAINERS = {
    "array": np.array,
    "list": np.ndarray.tolist,
    "tuple": tuple,
    "iterator": iter,
    "objects": lambda y: y.astype(object),
    "strided": lambda y: np.repeat(y, 2)[::2],
    "column": lambda y: y[:, None],
    "nested column": lambda y: y[:, None].tolist(),
    "pandas": pd.Series,
    "pandas objects": lambda y: pd.Series(y, dtype=object),
    "pandas nullable": lambda y: pd.Series(pd.array(y.tolist())),
    "categorical": lambda y: pd.Series(y, dtype="category"),
    "index": pd.Index,
    "pandas column": pd.DataFrame,
    "polars": pl.Series,
    "polars column": lambda y: pl.DataFrame({"y": y}),
}


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("size", [30, pytest.param(5000, marks=pytest.mark.slow)])
def test_every_container_of_every_kind_of_label(kind, size):
    true, pred = LABELS[kind][np.random.default_rng(size).integers(0, 4, (2, size))]
    expected = metrics.classification_report(true, pred)
    for name, convert in CONTAINERS.items():
        assert str(ms.explain(convert(true), convert(pred))) == expected, name
        assert str(ms.explain(convert(true), pred)) == expected, name


def test_categories_that_no_sample_has_get_no_row():
    true, pred = ["b", "a", "b"], ["a", "a", "b"]
    expected = metrics.classification_report(true, pred)
    for convert in (
        lambda y: pd.Categorical(y, ["z", "b", "a"]),
        lambda y: pl.Series(y, dtype=pl.Enum(["z", "b", "a"])),
        lambda y: pl.Series(y, dtype=pl.Categorical),
    ):
        assert str(ms.explain(convert(true), convert(pred))) == expected


@pytest.mark.parametrize("classes", [3, 300, 3000])
def test_long_string_arrays_with_rare_and_late_classes(classes):
    rng = np.random.default_rng(classes)
    true, pred = (classes * rng.random((2, 8000)) ** 4).astype(int).astype("U6")
    true[-1], pred[4001] = "late", "rare"
    expected = metrics.classification_report(true, pred, zero_division=0)
    assert str(ms.explain(true, pred)) == str(ms.explain(true.tolist(), pred.tolist())) == expected


@pytest.mark.parametrize("kinds", [(bool, int), (int, float), (float, bool), (np.uint8, np.int64)])
def test_truth_and_predictions_of_different_types(kinds):
    true, pred = np.array([0, 1, 1, 0], kinds[0]), np.array([1, 1, 0, 0], kinds[1])
    for truth in true, true * kinds[0](0):
        assert_same_report(ms.explain(truth, pred), truth, pred)


MULTILABEL_CONTAINERS = [
    np.ndarray.tolist,
    np.asfortranarray,
    lambda y: y.astype(bool),
    lambda y: y.astype(np.float32),
    lambda y: y.astype(object),
    list,
    lambda y: pd.Series(y.tolist()),
    pd.DataFrame,
    lambda y: pl.DataFrame(y, orient="row"),
    lambda y: pl.Series(y.tolist()),
    sparse.csr_matrix,
    sparse.csc_array,
    sparse.coo_array,
    sparse.lil_matrix,
]


@pytest.mark.parametrize("convert", MULTILABEL_CONTAINERS)
@pytest.mark.parametrize("weighted", [False, True])
def test_every_container_of_multilabel_rows(convert, weighted):
    rng = np.random.default_rng(0)
    true, pred = rng.integers(0, 2, (2, 300, 5))
    options = {"labels": [4, 0, 2], "sample_weight": rng.random(300)} if weighted else {}
    assert_same_report(
        r := ms.explain(convert(true), convert(pred), **options), true, pred, **options
    )
    assert str(ms.explain(true, convert(pred), **options)) == str(r)


def test_target_names_and_wide_digits():
    true, pred = [0, 1, 2, 2], [0, 2, 2, 1]
    options = {"target_names": ["猫", "a {name}", "a rather long name"], "digits": 20}
    assert_same_report(ms.explain(true, pred, **options), true, pred, **options)


def test_many_distinct_weights_match_sklearn():
    rng = np.random.default_rng(1)
    true, pred = rng.integers(0, 700, (2, 3000))
    for weights in rng.random(3000), np.exp(rng.uniform(-700, 20, 3000)), rng.random(3000, "f"):
        r = ms.explain(true, pred, sample_weight=weights)
        assert_same_report(r, true, pred, sample_weight=weights)
        assert float(r.accuracy.value) == pytest.approx(float(r.accuracy), rel=1e-12, abs=0)
