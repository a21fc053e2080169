import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, f1_score

from metricsteps.analysis.threshold_sweep import ThresholdSweep
from random_cases import list_seeds


@pytest.mark.parametrize("seed", list_seeds(10, quick=2))
def test_every_threshold_and_the_best_one_agree_with_sklearn(seed):
    rng = np.random.default_rng(seed)
    true = np.append(rng.integers(0, 2, 15), [0, 1])
    scores = rng.normal(true).round(seed % 2)  # rounded, so that scores tie
    sweep = ThresholdSweep(true, scores)
    for threshold in scores:
        expected = confusion_matrix(true, scores >= threshold)
        assert np.array_equal(sweep.build_report(threshold).matrix, expected)
    best_f1 = max(f1_score(true, scores >= threshold) for threshold in scores)
    assert float(sweep.build_report(sweep.find_best_threshold())[1].f1) == best_f1


def test_other_classes_are_pooled_against_the_positive_one():
    report = ThresholdSweep(["a", "b", "c"], [0.9, 0.6, 0.1], positive="a").build_report(0.5)
    assert report.names == ["not a", "a"] and report.matrix.tolist() == [[1, 1], [0, 1]]


@pytest.mark.parametrize(
    ("true", "scores", "expected_message"),
    [
        (["ham", "spam"], [0.1, 0.9], "positive="),
        ([1, 1], [0.1, 0.9], "two or more"),
        ([0, 1], [[0.9, 0.1], [0.2, 0.8]], r"predict_proba\(X\)\[:, 1\]"),
        ([0, 1], [0.1, None], r"scores\[1\] is missing"),
        ([0, 1], ["low", "high"], "numbers"),
        (pd.Series([0, 1]), pd.Series([0.9, 0.1], index=[1, 0]), "another order"),
    ],
)
def test_threshold_sweep_rejects_invalid_arguments(true, scores, expected_message):
    with pytest.raises((ValueError, TypeError), match=expected_message):
        ThresholdSweep(true, scores)
