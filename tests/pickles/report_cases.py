"""One report of each kind, built through the public API of whichever release is imported.

To write the fixtures of a commit, unpack it with `git archive`, then run:

    PYTHONPATH=UNPACKED/lib python tests/pickles/report_cases.py tests/pickles/COMMIT.tar.xz
"""

import contextlib
import io
import json
import math
import pickle
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import classification_report

import metricsteps as ms

PROTOCOLS = [0, 2, 5]
MATRIX = [[4, 1, 1], [6, 2, 2], [3, 0, 6]]
NAMES = ["cat", "fish", "鸡"]
TRUE = np.repeat([0, 0, 0, 1, 1, 1, 2, 2, 2], np.ravel(MATRIX))
PRED = np.repeat([0, 1, 2, 0, 1, 2, 0, 1, 2], np.ravel(MATRIX))
WEIGHTS = np.resize([0.1, 0.7, 2.5], len(TRUE))
TRUE_ROWS = np.array([[1, 0, 1, 0], [0, 1, 1, 0], [1, 1, 0, 0], [0, 0, 0, 0]])
PRED_ROWS = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 0, 0, 0]])
ALTERNATIVE_WORKINGS = ["by_sample", "by_share", "by_harmonic_mean"]
SEQEVAL_REPORT = """
           precision    recall  f1-score   support
      LOC       0.50      1.00      0.67         1
      PER       1.00      0.33      0.50         3
micro avg       0.67      0.50      0.57         4
macro avg       0.88      0.50      0.54         4
"""

format_report = partial(classification_report, zero_division=0)


def read_csv(text):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "predictions.csv")
        path.write_text(text, encoding="utf-8")
        return ms.read(path)


def paste_large_report(**options):
    repeats = np.resize([1009, 2003, 1511, 977], len(TRUE))
    true, pred = TRUE.repeat(repeats), PRED.repeat(repeats)
    return ms.from_report(format_report(true, pred, **options))


CASES = {
    "labels": lambda: ms.explain(np.take(NAMES, TRUE), np.take(NAMES, PRED)),
    "boolean_labels": lambda: ms.explain(TRUE > 0, PRED > 0),
    "many_samples": lambda: ms.explain(TRUE.repeat(40), PRED.repeat(40)),
    "many_classes": lambda: ms.explain(range(14), [0, 0, *range(2, 13), 1]),
    "matrix": lambda: ms.from_matrix(MATRIX, target_names=NAMES),
    "fractional_matrix": lambda: ms.from_matrix([[4.5, 1.25], [0.1, 7]], rows="predicted"),
    "counts": lambda: ms.from_counts([10, 90], [10, 10], [10, 0]),
    "multilabel": lambda: ms.explain(TRUE_ROWS, PRED_ROWS),
    "multilabel_sparse": lambda: ms.explain(*map(sparse.csr_array, [TRUE_ROWS, PRED_ROWS])),
    "multilabel_weighted": lambda: ms.explain(
        TRUE_ROWS, PRED_ROWS, sample_weight=WEIGHTS[:4], labels=[2, 0]
    ),
    "weighted": lambda: ms.explain(TRUE, PRED, sample_weight=WEIGHTS),
    "weighted_float32": lambda: ms.explain(TRUE, PRED, sample_weight=WEIGHTS.astype("float32")),
    "weighted_integers": lambda: ms.explain(TRUE, PRED, sample_weight=TRUE + 1),
    "subset": lambda: ms.explain(TRUE, PRED, labels=[2, 0, 7]),
    "options": lambda: ms.explain([0, 1, 2, 2], [0, 1, 1, 3], zero_division=1, digits=4, beta=0.5),
    "nan_and_infinity": lambda: ms.explain(
        [0, 1, 2, 2], [0, 1, 1, 3], zero_division=math.nan, beta=math.inf
    ),
    "file": lambda: read_csv("id,y_true,y_pred\n1,a,a\n2,a,b\n3,b,b\n"),
    "pasted_exact": lambda: ms.from_report(format_report(TRUE, PRED, target_names=NAMES)),
    "pasted_binary": lambda: ms.from_report(format_report(TRUE > 0, PRED > 0, digits=3)),
    "pasted_f2": lambda: ms.from_report(str(ms.from_matrix(MATRIX, beta=2))),
    "pasted_dict": lambda: ms.from_report(format_report(TRUE, PRED, output_dict=True)),
    "pasted_frame": lambda: ms.from_report(
        pd.DataFrame(format_report(TRUE, PRED, output_dict=True)).T.round(3).to_string()
    ),
    "pasted_multilabel": lambda: ms.from_report(format_report(TRUE_ROWS, PRED_ROWS)),
    "pasted_integer_weights": lambda: ms.from_report(
        format_report(TRUE, PRED, sample_weight=TRUE + 1.0)
    ),
    "pasted_weighted": lambda: ms.from_report(format_report(TRUE, PRED, sample_weight=WEIGHTS)),
    "pasted_approximate": paste_large_report,
    "pasted_approximate_nan": partial(paste_large_report, labels=[0, 1, 5], zero_division=np.nan),
    "pasted_with_matrix": lambda: ms.from_report(
        f"{np.array(MATRIX)}\n{format_report(TRUE, PRED)}"
    ),
    "pasted_seqeval": lambda: ms.from_report(SEQEVAL_REPORT),
}


def list_workings(report):
    rows = [*(report[name] for name in report.names), *report.get_summary_rows().values()]
    return [each for row in rows for each in ([row] if isinstance(row, ms.Working) else row)]


def display_report(report):
    """Fill the caches of `report`, which earlier releases pickled with it."""
    report._repr_html_()
    for working in list_workings(report):
        working._repr_html_()
        for name in ALTERNATIVE_WORKINGS:
            str(getattr(working, name, None))


def describe_report(report):
    """Return the printed table and the numbers of `report`, as JSON values."""
    return {
        "text": str(report),
        "dict": repr(report.as_dict()),
        "labels": repr(list(report.labels)),
        "values": [str(working.value) for working in list_workings(report)],
        "matrix": None if report.matrix is None else report.matrix.tolist(),
        "approximate": report.approximate,
        "origin_notes": report.source_notes,
    }


def write_fixtures(archive_path):
    files, expected = {}, {}
    for case, build_report in CASES.items():
        with contextlib.suppress(ValueError):  # this release does not read the input
            expected[case] = describe_report(build_report())
    for case in expected:
        report = CASES[case]()
        for stage in ["fresh", "displayed"]:
            for protocol in PROTOCOLS:
                files[f"{case}.{stage}.{protocol}.pickle"] = pickle.dumps(report, protocol)
            display_report(report)
    files["expected.json"] = json.dumps(expected, indent=1).encode()
    with tarfile.open(archive_path, "x:xz", preset=9) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    print(f"Skipped: {sorted(CASES.keys() - expected.keys())}")


if __name__ == "__main__":
    write_fixtures(sys.argv[1])
