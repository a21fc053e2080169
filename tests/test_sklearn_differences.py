"""scikit-learn's oddities: those that are kept, and those that are fixed."""

from fractions import Fraction
from math import nan

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import metricsteps as ms


@pytest.mark.parametrize(
    ("tp", "predicted", "printed"),
    [(1, 8, "0.12"), (3, 8, "0.38"), (5, 8, "0.62"), (1, 40, "0.03"), (3, 40, "0.07")],
)
def test_ties_print_as_sklearn_prints_them(tp, predicted, printed):
    precision = ms.from_counts(tp, predicted - tp, 0)[0].precision
    assert str(precision).endswith(f"= {tp / predicted} ≈ {printed}")


def test_class_order_changes_tie_rounding():
    data = [3, 4, 4, 3, 1, 1, 0, 1], [3, 4, 0, 3, 1, 1, 0, 1]
    both = [ms.explain(*data, labels=labels).weighted.f1 for labels in (None, [4, 3, 1, 0])]
    assert [(w.value, w.shown) for w in both] == [(0.875, "0.87"), (0.875, "0.88")]


@pytest.mark.parametrize(
    ("zero_division", "f1"), [(0, "1/4"), ("warn", "1/4"), (1, "1/2"), (nan, "1/3")]
)
def test_a_sample_with_no_labels(zero_division, f1):
    true, pred = [[1, 0], [0, 0], [0, 0], [1, 1]], [[1, 0], [0, 0], [0, 1], [0, 0]]
    assert ms.explain(true, pred, zero_division=zero_division).samples.f1.value == Fraction(f1)


def test_precision_can_be_undefined_while_f1_is_a_true_zero():
    row = ms.explain([0, 1], [1, 1], zero_division=nan)[0]
    assert (row.precision.value, row.f1.value) == (None, 0)


def test_weighted_falls_back_to_the_plain_mean_and_says_why():
    w = ms.explain([0, 0], [1, 1], zero_division=nan).weighted.precision
    assert w.value == 0 and "plain mean" in w.text() and "For '0', precision is 0/0" in w.text()


def test_undefined_score_differs_from_zero_score():
    r = ms.explain(["a", "a"], ["b", "b"])
    assert str(r["a"].precision) == "0/(0+0) = 0/0 → 0.00 (0/0 is undefined)"
    assert str(r["a"].recall) == "0/(0+2) = 0/2 = 0.00"
    assert any(note.startswith("Class 'a' is never predicted") for note in r.notes)


MAIL = ["ham", "spam"], ["ham", "ham"]
ONE_HOT = [[1, 0], [0, 1]]
SERIES, FRAME = pd.Series([0, 1]), pd.DataFrame(ONE_HOT, columns=["a", "b"])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (MAIL, {"target_names": ["spam", "ham"]}, "pair with the sorted labels"),
        (MAIL, {"target_names": ["Spam", "other"]}, "'ham' under the name 'Spam'"),
        (MAIL, {"target_names": ["x"]}, "2 class.*'ham' and 'spam'"),
        (MAIL, {"labels": ["ham"], "target_names": ["x", "y"]}, "1 class.*'ham'"),
        (MAIL, {"labels": ["ham", "ham"]}, "labels repeats 'ham'"),
        (MAIL, {"target_names": ["x", "x"]}, "target_names repeats 'x'"),
        (MAIL, {"labels": [0, 1]}, "the classes are 'ham' and 'spam'"),
        (MAIL, {"sample_weight": [1, -1]}, r"sample_weight\[1\] must be .*non-negative, got -1"),
        (([0, nan], [0, 1]), {}, r"y_true\[1\] is missing"),
        (([0, 1, 1], np.array([0, 1, nan])), {}, r"y_pred\[2\] is missing"),
        ((["a", None], ["a", "b"]), {}, r"y_true\[1\] is missing"),
        ((["a", nan], ["a", "b"]), {}, r"y_true\[1\] is missing"),
        ((pd.Series(["a", None]), ["a", "b"]), {}, r"y_true\[1\] is missing"),
        ((pd.Series([None, 1], dtype="Int64"), [0, 1]), {}, r"y_true\[0\] is missing"),
        ((pd.Categorical(["a", None]), ["a", "b"]), {}, r"y_true\[1\] is missing"),
        ((pl.Series([1, None]), [0, 1]), {}, r"y_true\[1\] is missing"),
        ((pl.Series(["a", None]), ["a", "b"]), {}, r"y_true\[1\] is missing"),
        (([1, "1"], [1, 1]), {}, r"y_true\[0\] is 1 but y_true\[1\] is '1'"),
        (([1, 2], np.array(["1", "2"])), {}, r"y_true\[0\] is 1 but y_pred\[0\] is '1'"),
        ((SERIES, SERIES[::-1]), {}, r"y_pred.loc\[y_true.index\].*y_pred.to_numpy\(\)"),
        ((SERIES, SERIES), {"sample_weight": SERIES[::-1]}, "same index in another order"),
        ((FRAME, FRAME[["b", "a"]]), {}, r"y_pred\[y_true.columns\].*y_pred.to_numpy\(\)"),
        (([0, 1], [0.2, 0.9]), {}, r"y_pred\[0\] is 0.2.*probability.*>= 0.5"),
        (([0, 1], [[0.8, 0.2], [0.1, 0.9]]), {}, r"probability.*np.argmax\(y_pred, axis=1\)"),
        ((ONE_HOT, [0, 1]), {}, r"one-hot.*np.argmax\(y_true, axis=1\)"),
        (([[0], [1, 2]], [[0], [1]]), {}, "lists of labels.*MultiLabelBinarizer"),
        (([{"a"}, {"b"}], [{"a"}, {"b"}]), {}, "lists of labels.*MultiLabelBinarizer"),
        (([["a", "b"]], [["a", "c"]]), {}, "lists of labels.*MultiLabelBinarizer"),
    ],
)
def test_misleading_input_is_rejected(data, options, message):
    with pytest.raises(ValueError, match=message):
        ms.explain(*data, **options)


@pytest.mark.parametrize("name", ["accuracy", "macro avg"])
def test_a_class_named_like_a_summary_row(name):
    r = ms.explain([name, "b"], [name, name])
    assert str(r).count(name) == 2
    assert r[name].precision.value == Fraction(1, 2)
    with pytest.raises(ValueError, match=name):
        r.as_dict()


def test_a_numpy_one_for_zero_division_is_one():
    assert ms.explain([0, 1], [1, 1], zero_division=np.int64(1))[0].precision.value == 1


def test_a_stored_zero_is_no_prediction():
    pred = sparse.csr_array(([1, 0, 1], [0, 1, 1], [0, 2, 3]))
    assert ms.explain(sparse.csr_array(ONE_HOT), pred).micro.precision.value == 1
    assert pred.nnz == 3


def test_one_hot_rows_are_multilabel_with_a_note():
    r = ms.explain(ONE_HOT, ONE_HOT[::-1])
    assert "samples avg" in str(r) and any("one-hot" in note for note in r.notes)


def test_support_is_printed_without_float_error():
    assert str(ms.explain([0], [1])).split()[8] == "1"
    r = ms.explain([0, 0, 0], [0, 0, 0], sample_weight=[0.1, 0.2, 0.3])
    assert str(r).split()[8] == "0.6" and r.as_dict()["0"]["support"] == 0.6
    many = np.zeros(10**6, int)
    assert ms.explain(many, many, sample_weight=many + 0.1)[0].support.shown == "100000.0"


@pytest.mark.parametrize("dtype", [object, "Int64", "UInt8"])
def test_object_and_nullable_integers_stay_integers(dtype):
    y = pd.Series([0, 1], dtype=dtype)
    assert ms.explain(y, y).names == ms.explain(pd.DataFrame(y), y).names == ["0", "1"]
