from fractions import Fraction
from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import metricsteps as ms
from metricsteps.validation.numbers import convert_to_fraction

Y = [0, 1]
ROWS = [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("number", "expected"),
    [(0.6, "3/5"), (np.float32(0.6), "3/5"), (1 / 3, "1/3"), ("42.1%", ".421"), (" 6/8", "3/4")],
)
def test_number_converts_to_its_typed_fraction(number, expected):
    assert convert_to_fraction(number) == Fraction(expected)


@pytest.mark.parametrize(
    ("true", "pred", "options", "message"),
    [
        ([], [], {}, "empty"),
        (Y, [0], {}, "2 samples but y_pred has 1"),
        ("ab", "ab", {}, "must be a list"),
        (1, 1, {}, "must be a list"),
        ({0, 1}, Y, {}, "must be a list"),
        (np.zeros((2, 2, 2)), Y, {}, "3 dimensions"),
        ([0, [1]], Y, {}, "mixes single labels with lists"),
        ([b"a", b"b"], Y, {}, r"y_true\[0\] must be an integer or a string, got bytes"),
        (np.array([0.7, 0.2]), Y, {}, r"y_true\[0\] is 0.7"),
        (np.ma.array(Y, mask=Y), Y, {}, "masked"),
        (ROWS, [[1, 0, 0]] * 2, {}, "2 label columns but y_pred has 3"),
        (ROWS, [[1, 0], [2, 0]], {}, "has 2 in row 1"),
        (ROWS, sparse.csr_array([[1, 0], [2, 0]]), {}, "has 2 in row 1"),
        (ROWS, [[1, nan], [0, 0]], {}, "row 0: a missing value"),
        (ROWS, ROWS, {"labels": [2]}, "column numbers, from 0 to 1"),
        (ROWS, ROWS, {"sample_weight": [2**52, 1]}, "limit"),
        (Y, Y, {"labels": []}, "labels is empty"),
        (Y, Y, {"labels": {0, 1}}, "must be a list"),
        (Y, Y, {"target_names": {0: "a"}}, "no name for 1"),
        (Y, Y, {"sample_weight": [1]}, "one weight for each"),
        (Y, Y, {"sample_weight": [0, 0]}, "Every sample_weight is 0"),
        (Y, Y, {"sample_weight": [1, nan]}, "finite"),
        (Y, Y, {"sample_weight": [1e308, 1e308]}, "limit"),
        (Y, Y, {"sample_weight": ["a", "b"]}, "must contain numbers"),
        (Y, Y, {"zero_division": 0.5}, "zero_division must be"),
        (Y, Y, {"digits": -1}, "digits must be"),
        (Y, Y, {"digits": 10**9}, "digits must be"),
        (Y, Y, {"beta": -1}, "beta must be"),
        (Y, Y, {"beta": nan}, "beta must be"),
    ],
)
def test_explain_rejects_invalid_input(true, pred, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ms.explain(true, pred, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ms.from_matrix([[1, 2, 3], [4, 5, 6]]), "must be square"),
        (lambda: ms.from_matrix([[1, 2], [3]]), "equal length"),
        (lambda: ms.from_matrix([]), "must be square"),
        (lambda: ms.from_matrix(3), "must be a list"),
        (
            lambda: ms.from_matrix([[1, -2], [3, 4]]),
            r"matrix\[0\]\[1\] must be finite and non-negative, got -2",
        ),
        (lambda: ms.from_matrix([[0, 0], [0, 0]]), "no samples"),
        (lambda: ms.from_matrix([[0.9, 0.1], [0.3, 0.7]]), "normalised"),
        (lambda: ms.from_matrix(ROWS, rows="pred"), "'true' or 'predicted'"),
        (lambda: ms.from_matrix(pd.DataFrame(ROWS, [*"ab"], [*"cd"])), "same labels on both axes"),
        (lambda: ms.from_counts([1, 2], [1], [1, 2]), "got lengths 2, 1, 2"),
        (lambda: ms.from_scores([]), "empty"),
        (lambda: ms.from_scores([42.1]), "'42.1%'"),
        (lambda: ms.from_scores({0.5, 0.7}), "must be a list"),
        (lambda: ms.from_scores([0.5], [1, 2]), "same length, got 1 and 2"),
        (lambda: ms.from_scores([0.5]).weighted, "give support="),
        (lambda: ms.harmonic_mean(-1, 1), "precision must be non-negative, got -1"),
        (lambda: ms.harmonic_mean("half", 1), "Write it like"),
        (lambda: ms.harmonic_mean(None, 1), "undefined or missing"),
        (lambda: ms.harmonic_mean(1e308, 1e308), "limit"),
        (lambda: ms.harmonic_mean(1, 1, beta=inf), "finite"),
    ],
)
def test_other_constructors_reject_invalid_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_crosstab_is_reindexed_by_label():
    true, pred = pd.Series(["a", "b", "b"]), pd.Series(["c", "b", "c"])
    assert str(ms.from_matrix(pd.crosstab(true, pred))) == str(ms.explain(true, pred))
    flipped = ms.from_matrix(pd.crosstab(pred, true), rows="predicted", labels=[*"abc"])
    assert str(flipped) == str(ms.explain(true, pred))


def test_names_may_come_as_a_dict_or_count_from_one():
    assert ms.explain(Y, Y, target_names={1: "b", 0: "a", 2: "c"}).names == ["a", "b"]
    assert ms.explain(Y, Y, target_names=["1", "2"]).names == ["1", "2"]


def test_largest_uint64_labels_stay_distinct():
    y = np.array([2**64 - 1, 2**64 - 2], np.uint64)
    assert ms.explain(y, y).labels == [2**64 - 2, 2**64 - 1]
