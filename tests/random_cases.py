"""Seeded inputs that range over every option of `explain`."""

import math
from fractions import Fraction

import numpy as np
import pytest

WEIGHT_GENERATORS = {
    "none": lambda rng, size: None,
    "integer": lambda rng, size: rng.integers(1, 5, size),
    "decimal": lambda rng, size: rng.integers(1, 30, size) / 10,
    "random": lambda rng, size: rng.random(size),
    "with zeros": lambda rng, size: np.append(1, rng.integers(0, 3, size - 1) / 2),
    "thirds": lambda rng, size: rng.integers(1, 5, size) / 3,
    "tiny": lambda rng, size: rng.random(size) * 1e-20,
    "huge": lambda rng, size: rng.integers(1, 10**11, size),
    "wide range": lambda rng, size: 10.0 ** rng.integers(-9, 9, size),
}


def choose_item(rng, choices):
    return choices[rng.integers(len(choices))]


def generate_case(seed, sizes=(2, 3, 4, 5, 9, 15), digits=(0, 1, 2, 2, 2, 3, 4), betas=(1,)):
    """Return `y_true`, `y_pred` and the options of `explain`. About a third are multilabel."""
    rng = np.random.default_rng(seed)
    class_count = choose_item(rng, sizes)
    sample_count = choose_item(rng, [1, 4, 8, 8, 16, 40, 250]) * (1 + class_count // 30)
    is_multilabel = rng.random() < 0.35
    if is_multilabel:
        shape = (sample_count, class_count)
        y_true = rng.random(shape) < choose_item(rng, [0, 0.2, 0.5, 0.5])
        y_pred = rng.random(shape) < choose_item(rng, [0, 0.2, 0.5, 0.5])
        y_true, y_pred = y_true.astype(int), y_pred.astype(int)
    else:
        skewed = rng.random((2, sample_count)) ** choose_item(rng, [1, 3])
        y_true, random_labels = (class_count * skewed).astype(int)
        is_copied = rng.random(sample_count) < choose_item(rng, [0, 0.5, 0.9])
        y_pred = np.where(is_copied, y_true, random_labels)
    shuffled_labels = rng.permutation(class_count + 2 * (not is_multilabel)).tolist()
    label_subset = shuffled_labels[: rng.integers(1, len(shuffled_labels))]
    labels = choose_item(rng, [None, None, shuffled_labels, label_subset])
    weight_kind = choose_item(rng, ["none"] * 5 + list(WEIGHT_GENERATORS))
    options = {
        "labels": labels,
        "sample_weight": WEIGHT_GENERATORS[weight_kind](rng, sample_count),
        "zero_division": choose_item(rng, [0, 1, math.nan]),
        "digits": choose_item(rng, digits),
        "beta": choose_item(rng, betas),
    }
    return y_true, y_pred, options


ALL_BETAS = (1, 1, 1, 2, 0.5, 0.3, 1 / 3, math.sqrt(2), 0, math.inf)


def iter_workings(report):
    """Yield the workings of the first four classes and of every average, with alternatives."""
    rows = [*list(report)[:4], report.micro, report.macro, report.weighted]
    if report.is_multilabel:
        rows += [report.samples, report.sample(0)]
    for working in [report.accuracy, *(working for row in rows for working in row)]:
        yield working
        yield from (getattr(working, name) for name in working.alternatives)


def get_exact_weights(y_true, options):
    weights = options["sample_weight"]
    if weights is None:
        return [Fraction(1)] * len(y_true)
    return list(map(Fraction, weights.tolist()))


def list_seeds(count, quick=3):
    """Return `count` seeds for `parametrize`. Those after the first `quick` are marked slow."""
    slow_seeds = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, count)]
    return [*range(min(quick, count)), *slow_seeds]
