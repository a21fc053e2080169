"""Time reports beside scikit-learn and PyCM, and measure their memory and notebook display.

Run `python tools/benchmarks/reports.py`, with search terms to run only the matching inputs.
"""

import io
import math
import os
import platform
import sys
import time
import tracemalloc
import warnings
from importlib.metadata import version

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pycm
from scipy import sparse
from sklearn.metrics import classification_report

import metricsteps as ms

MILLION = 10**6
ROUND_COUNT = 3
RNG = np.random.default_rng(0)
CLASS_NAMES = np.array(
    ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
)


def generate_integers(sample_count, class_count, convert=np.asarray):
    y_true, random_labels = RNG.integers(0, class_count, (2, sample_count))
    return convert(y_true.copy()), convert(
        np.where(RNG.random(sample_count) < 0.7, y_true, random_labels)
    )


def generate_strings(sample_count, convert=np.asarray):
    return generate_integers(sample_count, len(CLASS_NAMES), lambda y: convert(CLASS_NAMES[y]))


def generate_multilabel(sample_count, label_count):
    return tuple((RNG.random((sample_count, label_count)) < 0.1).astype(int) for _ in "tp")


def generate_sparse(sample_count, label_count):
    """Three labels a sample, one of them predicted wrongly."""
    y_true = RNG.integers(0, label_count // 3, (sample_count, 3)) + np.arange(3) * (
        label_count // 3
    )
    starts, ones = np.arange(sample_count + 1) * 3, np.ones(sample_count * 3, int)
    y_pred = np.column_stack([RNG.permutation(y_true[:, 0]), y_true[:, 1:]])
    return tuple(
        sparse.csr_array((ones, y.ravel(), starts), (sample_count, label_count))
        for y in (y_true, y_pred)
    )


def add_weights(pair):
    return *pair, RNG.random(np.shape(pair[0])[0])


SPEED_CASES = {
    "25 samples, 3 classes": lambda: generate_integers(25, 3),
    "1M integers, 10 classes": lambda: generate_integers(MILLION, 10),
    "1M integers, 1,000 classes": lambda: generate_integers(MILLION, 1000),
    "1M strings in lists": lambda: generate_strings(MILLION, np.ndarray.tolist),
    "1M strings in a NumPy array": lambda: generate_strings(MILLION),
    "200k strings in a pandas Series": lambda: generate_strings(200_000, pd.Series),
    "100k × 100 multilabel": lambda: generate_multilabel(100_000, 100),
    "10k integers": lambda: generate_integers(10_000, 10),
    "10k integers in lists": lambda: generate_integers(10_000, 10, np.ndarray.tolist),
    "10k strings in lists": lambda: generate_strings(10_000, np.ndarray.tolist),
    "1M integers in lists": lambda: generate_integers(MILLION, 10, np.ndarray.tolist),
    "1M booleans": lambda: generate_integers(MILLION, 2, lambda y: y > 0),
    "1M floats": lambda: generate_integers(MILLION, 10, lambda y: y * 1.0),
    "1M integers 10**12 apart": lambda: generate_integers(MILLION, 10, lambda y: y * 10**12),
    "1M integers, random weights": lambda: add_weights(generate_integers(MILLION, 10)),
    "1M strings in lists, random weights": lambda: add_weights(
        generate_strings(MILLION, np.ndarray.tolist)
    ),
    "1M integers, 50,000 classes": lambda: generate_integers(MILLION, 50_000),
    "200k strings in an object array": lambda: generate_strings(
        200_000, lambda y: y.astype(object)
    ),
    "200k strings, pandas categorical": lambda: generate_strings(200_000, pd.Categorical),
    "200k strings in a polars Series": lambda: generate_strings(200_000, pl.Series),
    "100k × 10,000 sparse multilabel": lambda: generate_sparse(100_000, 10_000),
}
MEMORY_CASES = {
    "25 samples, 3 classes": lambda: generate_integers(25, 3),
    "10M integers, 10 classes": lambda: generate_integers(10 * MILLION, 10),
    "10M integers, 50,000 classes": lambda: generate_integers(
        10 * MILLION, 50_000, lambda y: y + 1
    ),
    "10M integers 10**12 apart": lambda: generate_integers(10 * MILLION, 10, lambda y: y * 10**12),
    "1M integers, 1,000 classes, random weights": lambda: add_weights(
        generate_integers(MILLION, 1000)
    ),
    "1M integers, 50,000 classes, random weights": lambda: add_weights(
        generate_integers(MILLION, 50_000)
    ),
    "1M integers, 900,000 classes": lambda: generate_integers(MILLION, 900_000),
    "30 names of 10,000 characters": lambda: generate_integers(
        300, 30, lambda y: [f"{n:$>10000}" for n in y]
    ),
    "100k × 100 multilabel, random weights": lambda: add_weights(generate_multilabel(100_000, 100)),
    "1M × 10,000 sparse multilabel": lambda: generate_sparse(MILLION, 10_000),
    "1M × 10,000 sparse multilabel, random weights": lambda: add_weights(
        generate_sparse(MILLION, 10_000)
    ),
}


def run_metricsteps(y_true, y_pred, weights=None):
    str(report := ms.explain(y_true, y_pred, sample_weight=weights))
    return report


def run_sklearn(y_true, y_pred, weights=None):
    return classification_report(y_true, y_pred, sample_weight=weights, zero_division=0)


def run_pycm(y_true, y_pred, weights=None):
    """Build PyCM's matrix without printing it. It accepts only lists and arrays."""
    y_true, y_pred = (
        y if isinstance(y, list | np.ndarray) else y.to_numpy() for y in (y_true, y_pred)
    )
    return pycm.ConfusionMatrix(y_true, y_pred, sample_weight=weights)


def measure_min_milliseconds(function, *inputs, min_seconds=0.2):
    """Return the shortest of the runs of `function` that fit in `min_seconds`, or of one run."""
    best_seconds, deadline = math.inf, time.perf_counter() + min_seconds
    while best_seconds == math.inf or time.perf_counter() < deadline:
        start = time.perf_counter()
        function(*inputs)
        best_seconds = min(best_seconds, time.perf_counter() - start)
    return 1000 * best_seconds


def measure_speed_row(name):
    inputs = SPEED_CASES[name]()
    report = run_metricsteps(*inputs)
    # PyCM builds a dense square matrix.
    includes_pycm = not report.is_multilabel and len(report.names) <= 1000
    runners = [run_metricsteps, run_sklearn, *[run_pycm] * includes_pycm]
    rounds = [
        [measure_min_milliseconds(function, *inputs) for function in runners]
        for _ in range(ROUND_COUNT)
    ]
    metricsteps_ms, *other_times = np.min(rounds, axis=0)
    other_cells = [
        f"{other_ms:,.1f} ({other_ms / metricsteps_ms:.1f}x)" for other_ms in other_times
    ]
    return [f"{metricsteps_ms:,.2f}", other_cells[0], "".join(other_cells[1:])]


def render_display(report):
    return repr(report) + report._repr_html_()


def measure_memory_row(name):
    inputs = MEMORY_CASES[name]()
    tracemalloc.start()
    report = run_metricsteps(*inputs)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    display_ms = min(
        measure_min_milliseconds(render_display, run_metricsteps(*inputs), min_seconds=0)
        for _ in range(ROUND_COUNT)
    )
    return [
        f"{peak_bytes / 1e6:,.1f}",
        f"{display_ms:,.0f}",
        f"{len(render_display(report).encode()) / 1e3:,.0f}",
    ]


def render_comparison(a, b):
    render_display(ms.compare(a, b))


def draw_matrix(a, _):
    figure = ms.figures.matrix(a).figure
    figure.savefig(io.BytesIO())
    plt.close(figure)


SCALING_CASES = {
    **{f"compare, {n:,} classes": (render_comparison, n) for n in (200, 600, 2000)},
    **{f"figures.matrix, {n:,} classes": (draw_matrix, n) for n in (200, 1000, 5000)},
}


def measure_scaling_row(name):
    """Measure two reports of 50 samples a class, with the same random weights."""
    function, class_count = SCALING_CASES[name]
    y_true, y_pred, weights = add_weights(generate_integers(50 * class_count, class_count))
    other_pred = np.where(RNG.random(len(y_true)) < 0.7, y_true, RNG.permutation(y_true))

    def create_reports():
        return [
            run_metricsteps(y_true, predictions, weights) for predictions in (y_pred, other_pred)
        ]

    durations = []
    for reports in (create_reports() for _ in range(ROUND_COUNT)):
        start = time.process_time()
        function(*reports)
        durations.append(time.process_time() - start)
    reports = create_reports()
    tracemalloc.start()
    function(*reports)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{1000 * min(durations):,.0f}", f"{peak_bytes / 1e6:,.0f}"]


def print_table(header, names, measure_row):
    print(f"\n| Input | {' | '.join(header)} |\n|---|{'--:|' * len(header)}")
    for name in names:
        if all(term in name for term in sys.argv[1:]):
            print(f"| {name} | {' | '.join(measure_row(name))} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.stdout.reconfigure(encoding="utf-8")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "pycm"))
    print(f"Python {platform.python_version()}, {libraries}; {os.cpu_count()} cores")
    print_table(["metricsteps, ms", "scikit-learn, ms", "PyCM, ms"], SPEED_CASES, measure_speed_row)
    print_table(
        ["Peak memory, MB", "Notebook display, ms", "Display, kB"], MEMORY_CASES, measure_memory_row
    )
    print_table(["CPU time, ms", "Peak memory, MB"], SCALING_CASES, measure_scaling_row)
