"""Verify each sentence of feedback against the data, independently of the code that writes it."""

import itertools
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from sklearn import metrics

import metricsteps as ms
from metricsteps.exercises.mistakes import iter_mistakes, list_distinct_mistakes
from random_cases import ALL_BETAS, generate_case, iter_workings, list_seeds

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COLUMNS = ["precision", "recall", "f1"]


def generate_labels(seed, class_count=4, sample_count=40):
    rng = np.random.default_rng(seed)
    true = np.append(
        np.arange(class_count), (class_count * rng.random(sample_count) ** 1.5).astype(int)
    )
    pred = np.where(rng.random(len(true)) < 0.5, true, rng.integers(0, class_count, len(true)))
    pred[:class_count] = true[:class_count]
    return true, pred


def compute_sklearn_scores(true, pred, average, **options):
    values = metrics.precision_recall_fscore_support(true, pred, average=average, **options)
    return dict(zip(COLUMNS, values, strict=False))


def find_diagnosis(working, number, name):
    """Return the diagnosis of `number` that is called `name`, or None if `number` is correct."""
    feedback = ms.check(working, f"{number:.10f}")
    return (
        None
        if feedback
        else next(diagnosis for diagnosis in feedback.diagnoses if name in diagnosis.names)
    )


@pytest.mark.parametrize("seed", list_seeds(6, quick=2))
def test_every_wrong_class_and_wrong_column_is_recognised(seed):
    report = ms.explain(*generate_labels(seed, class_count=2 + seed))
    cases = [
        (getattr(row, column), getattr(other, column), "wrong class")
        for row, other in itertools.permutations(report, 2)
        for column in [*COLUMNS, "support"]
    ]
    for row in [*report, report.macro, report.weighted]:
        for expected, mistaken in itertools.permutations(COLUMNS, 2):
            name = f"{mistaken} instead of {expected}".replace("f1", "F1")
            cases.append((getattr(row, expected), getattr(row, mistaken), name))
    results = [(ms.check(expected, mistaken.shown), name) for expected, mistaken, name in cases]
    rejected = [(feedback, name) for feedback, name in results if not feedback.correct]
    assert len(rejected) > len(cases) / 2  # the others equal the expected value by chance
    for feedback, name in rejected:
        assert name in feedback.mistakes


@pytest.mark.parametrize("seed", list_seeds(4, quick=2))
def test_formulas_with_true_negatives_are_diagnosed(seed):
    true, pred = generate_labels(seed, class_count=2 + seed)
    report, name = ms.explain(true, pred), "true negatives in the formula"
    (tn, fp), (fn, tp) = metrics.multilabel_confusion_matrix(true, pred).transpose(1, 2, 0)
    one_vs_rest_accuracy = (tp + tn) / len(true)
    assert find_diagnosis(report[1].f1, one_vs_rest_accuracy[1], name)
    assert find_diagnosis(report.macro.f1, one_vs_rest_accuracy.mean(), name)
    assert find_diagnosis(report[1].recall, (tn / (tn + fp))[1], name)
    assert find_diagnosis(report[1].precision, (tn / (tn + fn))[1], name)


@pytest.mark.parametrize("seed", list_seeds(4, quick=2))
@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_mistakes_with_excluded_classes_are_diagnosed(seed, average):
    true, pred = generate_labels(seed)
    weights = np.arange(len(true)) % 3 + 0.5 if seed % 2 else np.ones(len(true))
    expected = getattr(ms.explain(true, pred, labels=[0, 1], sample_weight=weights), average).f1
    for mask in [true < 2, (true < 2) & (pred < 2)]:
        subset_scores = compute_sklearn_scores(
            true[mask], pred[mask], average, labels=[0, 1], sample_weight=weights[mask]
        )
        assert find_diagnosis(expected, subset_scores["f1"], "samples of a left-out class dropped")
    f1_of_all_classes = compute_sklearn_scores(true, pred, average, sample_weight=weights)["f1"]
    assert find_diagnosis(expected, f1_of_all_classes, "left-out class counted")


@pytest.mark.parametrize("beta", [2, 0.5])
def test_swapped_beta_diagnosis_says_precision_is_weighted(beta):
    p, r = 0.6, 0.9
    number = (beta**2 + 1) / (beta**2 / p + 1 / r)  # a harmonic mean, with precision weighted β²
    difference = find_diagnosis(
        ms.harmonic_mean(p, r, beta=beta), number, "β on the wrong side"
    ).difference
    assert "gives precision β² times the weight of recall" in difference


@pytest.mark.parametrize("seed", list_seeds(4, quick=2))
@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_transposition_is_mentioned_only_if_it_reproduces_the_answer(seed, average):
    true, pred = generate_labels(seed)
    row, swapped = (
        getattr(ms.explain(true, pred), average),
        compute_sklearn_scores(pred, true, average),
    )
    difference = find_diagnosis(
        row.precision, row.recall.as_float, "recall instead of precision"
    ).difference
    assert ("Mixing up true and predicted" in difference) == math.isclose(
        swapped["precision"], row.recall.as_float
    )


@pytest.mark.parametrize("beta", [1, 3, 0.2])
def test_nearer_the_smaller_number_is_claimed_only_if_true(beta):
    for p, r in [(0.2, 0.9), (0.9, 0.2)]:
        mean = ms.harmonic_mean(p, r, beta=beta)
        difference = find_diagnosis(mean, 0.55, "arithmetic mean instead of harmonic").difference
        assert "nearer the smaller" not in difference or mean < 0.55
        assert ("nearer the smaller" in difference) == (beta == 1)


CLAIM_SEED_COUNT = 40


@cache
def check_feedback_claims(seed):
    """Assert each claim on a random report. Return the conditional claims that were checked."""
    true, pred, options = generate_case(seed, sizes=(2, 2, 3, 5), betas=ALL_BETAS)
    workings = list(iter_workings(ms.explain(true, pred, **options)))[seed % 4 :: 4]
    assert workings
    checked_claims = set()
    for working in workings:
        assert ms.check(working, working.shown), "the printed value is correct"
        if working.digits and "…" not in str(working) and len(str(working)) < 1000:
            assert ms.check(working, str(working)), "the printed working is correct"
            checked_claims.add("printed working")
        feedback = ms.check(working, "undefined")
        assert feedback.correct == (working.value is None)
        is_undefined = working.score.is_undefined(working.index)
        assert ("It is 0/0" in feedback.verdict) == (not feedback and is_undefined)
        for number in [0.013, 0.37, 0.9, 1.5]:
            feedback = ms.check(working, number)
            if "It is close" in feedback.verdict:
                assert abs(number - working.as_float) < 0.013
                checked_claims.add("near miss")
            if "never above one" in feedback.verdict:
                assert number > 1 and not working > 1
                checked_claims.add("above one")
            assert ("None of" in feedback.verdict) == (not feedback and not feedback.mistakes)
            for diagnosis in feedback.diagnoses:
                assert abs(diagnosis.working.value - Fraction(str(number))) <= Fraction(1, 200)
                checked_claims.add("diagnosis")
        for mistake in list_distinct_mistakes(working):  # "The same number always comes from …"
            for name in mistake.equivalent_names:
                values = [m.working.as_float for m in iter_mistakes(working) if m.name == name]
                assert pytest.approx(mistake.working.as_float) in values
                checked_claims.add("equivalent names")
    return checked_claims


@pytest.mark.parametrize("seed", list_seeds(CLAIM_SEED_COUNT, quick=3))
def test_feedback_claims_are_true_for_random_reports(seed):
    check_feedback_claims(seed)


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim", ["printed working", "near miss", "above one", "diagnosis", "equivalent names"]
)
def test_random_reports_exercise_each_conditional_claim(claim):
    assert any(claim in check_feedback_claims(seed) for seed in range(CLAIM_SEED_COUNT))


def parse_printed_report(matrix):
    return ms.from_report(str(ms.from_matrix(matrix)))


def test_approximate_report_accepts_its_printed_value():
    accuracy = parse_printed_report([[826, 131], [155, 888]]).accuracy
    assert accuracy.approximate and ms.check(accuracy, "0.86") and ms.check(accuracy, "0.857")
    assert "rounded figures" in ms.check(accuracy, "0.86").message
    assert not ms.check(accuracy, "0.87") and not ms.check(accuracy, "0.84")


@pytest.mark.parametrize("seed", list_seeds(20, quick=2))
def test_approximate_report_accepts_every_exact_value(seed):
    matrix = np.random.default_rng(seed).integers(100, 4000, (3, 3)) + np.diag([9000, 4000, 900])
    exact, report = ms.from_matrix(matrix), parse_printed_report(matrix)
    assert report.approximate
    for exact_working in [exact.accuracy, *exact[1], *exact.micro, *exact.macro, *exact.weighted]:
        working = report.get_working(exact_working.cell)
        assert all(
            ms.check(working, answer)
            for answer in [exact_working, exact_working.shown, working, str(working)]
        )
        assert not ms.check(working, f"{exact_working.as_float + 0.021:.2f}")
    f1_from_printed_row = ms.harmonic_mean(report[1].precision.value, report[1].recall.value)
    assert ms.check(report[1].f1, f1_from_printed_row.shown)


def test_output_dict_has_no_rounding_tolerance():
    true, pred = generate_labels(1)
    weights = np.random.default_rng(1).random(len(true))
    report_dict = metrics.classification_report(true, pred, sample_weight=weights, output_dict=True)
    report = ms.from_report(report_dict)
    assert report.approximate
    accepted_percentages = [n for n in range(100) if ms.check(report.macro.f1, f"0.{n:02}")]
    assert accepted_percentages == [round(100 * report_dict["macro avg"]["f1-score"])]
