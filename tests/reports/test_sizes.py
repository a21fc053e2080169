"""Memory, the size of a notebook's output, and the limits. Timings are under tools/."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import metricsteps as ms

MB = 10**6


def measure_peak_memory(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def generate_labels(samples, classes, dtype=np.int64):
    return np.random.default_rng(0).integers(0, classes, (2, samples), dtype)


def measure_output_bytes(report):
    return len((repr(report) + report._repr_html_()).encode())


@pytest.mark.parametrize(
    ("classes", "step", "dtype"),
    [(10, 1, np.int64), (10, 3, np.int32), (30_000, 2, np.int64), (2, 10**12, np.int64)],
)
@pytest.mark.slow
def test_ten_million_labels_need_under_250_mb(classes, step, dtype):
    true, pred = generate_labels(10**7, classes, dtype) * step + 1
    assert measure_peak_memory(lambda: str(ms.explain(true, pred))) < 250 * MB


def test_sparse_label_values_allocate_no_matrix():
    assert (
        measure_peak_memory(lambda: str(ms.explain(np.array([0, 10**12]), np.array([0, 0])))) < MB
    )


@pytest.mark.slow
def test_50_000_classes_allocate_no_matrix():
    true, pred = generate_labels(200_000, 50_000)
    assert (
        measure_peak_memory(lambda: (str(r := ms.explain(true, pred)), r._repr_html_())) < 100 * MB
    )


@pytest.mark.slow
def test_sparse_rows_stay_sparse():
    rows, ones = np.arange(10**6), np.ones(10**6, bool)
    true, pred = (sparse.csr_array((ones, (rows, y))) for y in generate_labels(10**6, 10_000))
    assert (
        measure_peak_memory(lambda: (str(r := ms.explain(true, pred)), r._repr_html_())) < 250 * MB
    )


WEIGHTS = np.random.default_rng(0).random(100_000)
LARGE_REPORTS = {
    "many classes": lambda: ms.explain(*generate_labels(200_000, 50_000)),
    "weights": lambda: ms.explain(*generate_labels(100_000, 2000), sample_weight=WEIGHTS),
    "tiny weights": lambda: ms.explain(
        *generate_labels(100_000, 25), sample_weight=WEIGHTS * 1e-290
    ),
    "multilabel": lambda: ms.explain(
        *generate_labels(10**7, 2).reshape(2, -1, 100), sample_weight=WEIGHTS
    ),
    "long names": lambda: ms.explain(
        *generate_labels(99, 25),
        labels=range(30),
        target_names=[f"{n:$>100000}" for n in range(30)],
    ),
    "scores": lambda: ms.from_scores(WEIGHTS[:5000], range(5000)),
}


@pytest.mark.parametrize("name", LARGE_REPORTS)
@pytest.mark.slow
def test_any_report_shows_in_under_a_megabyte(name):
    assert measure_output_bytes(LARGE_REPORTS[name]()) < MB


def test_a_notebook_folds_the_classes_that_print_lists():
    r = ms.explain(range(25), range(25))
    assert "… 5 more" in repr(r) and "… 5 more" in r._repr_html_()
    assert "more" not in str(r) and " 24 " in str(r)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ms.explain(*[np.arange(10**6 + 1)] * 2),
        lambda: ms.explain(*[sparse.csr_array((2, 10**9))] * 2),
        lambda: ms.from_matrix(sparse.csr_array((10**5, 10**5))),
        lambda: ms.explain(range(5001), range(5001)).matrix,
    ],
)
def test_limit_is_checked_before_allocation(call):
    def assert_rejected():
        with pytest.raises(ValueError, match="limit"):
            call()

    assert measure_peak_memory(assert_rejected) < 50 * MB
