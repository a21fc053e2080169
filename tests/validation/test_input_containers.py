"""Forms that come from pandas, Keras and PyTorch habits."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import classification_report, f1_score

import metricsteps as ms
from random_cases import list_seeds

TRUE, PRED = [0, 1, 2, 2, 1, 0], [0, 2, 1, 2, 1, 0]


class Tensor:
    """Like a tensor, it hashes by identity and converts to an array."""

    def __init__(self, value):
        self.value = value

    def __array__(self, dtype=None, copy=None):
        return np.array(self.value, dtype)


@pytest.mark.parametrize("wrap", [np.array, Tensor, lambda y: np.array(y) if y else y])
def test_labels_may_be_wrapped_one_by_one(wrap):
    r = ms.explain(list(map(wrap, TRUE)), list(map(wrap, PRED)), labels=list(map(wrap, [2, 0])))
    assert str(r) == classification_report(TRUE, PRED, labels=[2, 0])


@pytest.mark.parametrize("wrap", [list, np.array, Tensor])
@pytest.mark.parametrize("split_index", [3, 4])
@pytest.mark.parametrize("label_type", [int, str])
def test_batch_error_suggests_concatenation_first(wrap, split_index, label_type):
    y_true, y_pred = (
        [wrap(list(map(label_type, part))) for part in (y[:split_index], y[split_index:])]
        for y in (TRUE, PRED)
    )
    with pytest.raises(ValueError, match=r"np.concatenate\(y_true\).*MultiLabelBinarizer"):
        ms.explain(y_true, y_pred)
    joined = ms.explain(np.concatenate(y_true), np.concatenate(y_pred))
    assert joined.macro.f1 == f1_score(TRUE, PRED, average="macro")


def test_names_may_be_keras_class_indices():
    indices = {"cat": 0, "dog": 1, "eel": 2}
    expected = classification_report(TRUE, PRED, target_names=indices)
    assert str(ms.explain(TRUE, PRED, target_names=indices)) == expected
    assert str(ms.explain(TRUE, PRED, target_names=dict(reversed(indices.items())))) == expected
    assert ms.explain(TRUE, PRED, labels=[2, 0], target_names=indices).names == ["eel", "cat"]
    with pytest.raises(ValueError, match="no name for 2"):
        ms.explain(TRUE, PRED, target_names={"cat": 0, "dog": 1})
    with pytest.raises(ValueError, match="repeats 1"):
        ms.explain(TRUE, PRED, target_names=indices | {"hound": 1})


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_scores_and_supports_align_by_label(form):
    averages = ms.from_scores(form({"elm": 0.1, "oak": 0.9}), form({"oak": 90, "elm": 10}))
    assert averages.weighted == 0.82 and averages.names == ["elm", "oak"]
    assert "'elm' and 'oak'" in averages.weighted.text()


def test_an_unlabelled_side_is_paired_by_position():
    scores = pd.Series({"oak": 0.9, "elm": 0.1})
    assert ms.from_scores(scores, [90, 10]).weighted == 0.82
    assert ms.from_scores(scores, pd.Series([90, 10])).weighted == 0.82
    assert ms.from_scores(pd.Series([0.1, 0.9]), pd.Series([90, 10], [1, 0])).weighted == 0.82


@pytest.mark.parametrize("seed", list_seeds(40))
@pytest.mark.parametrize("count", [Counter, lambda y: pd.Series(y).value_counts()])
def test_counts_align_by_label(seed, count):
    rng = np.random.default_rng(seed)
    pool = np.array([["ash", "elm", "fir", "oak"], [0, 1, 2, 3], [1, 2, 5, 9]][seed % 3])
    true, guess = pool[rng.integers(0, 4, (2, 12))]
    pred = np.where(rng.random(12) < 0.5, true, guess)
    is_correct = true == pred
    r = ms.from_counts(count(true[is_correct]), count(pred[~is_correct]), count(true[~is_correct]))
    expected = classification_report(true, pred, output_dict=True, zero_division=0)
    assert {name: r.as_dict()[name] for name in r.names} == {
        name: row for name, row in expected.items() if name in map(str, pool)
    }


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ms.from_scores({"elm": 0.1, "oak": 0.9}, {"oak": 9, "Elm": 1}), "no value for"),
        (lambda: ms.from_scores(pd.Series([0.1, 0.9]), pd.Series([9, 1], [1, 2])), "no value for"),
        (lambda: ms.from_scores(pd.Series([0.1, 0.9], ["a", "a"])), "repeats 'a'"),
        (lambda: ms.from_counts(pd.Series([4, 5]), {1: 1, 2: 1}, [0, 0]), "no value for 2"),
        (lambda: ms.explain(TRUE, PRED, output_dict=True), r"\.as_dict\(\)"),
        (lambda: ms.explain(DummyClassifier(), [[0]] * 6, TRUE), r"model.predict\(X\)"),
        (lambda: ms.explain(TRUE, DummyClassifier()), r"model.predict\(X\)"),
        (lambda: ms.explain(TRUE, PRED, [0, 1]), "labels="),
    ],
)
def test_error_message_contains_fix(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
