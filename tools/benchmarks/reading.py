"""Time `ms.read(file)` beside `pandas.read_csv(file)` on CSV files of a million rows.

Run: python tools/benchmarks/reading.py
"""

import platform
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import metricsteps as ms

ROW_COUNT = 1_000_000
ROUND_COUNT = 5


def generate_csv_cases():
    rng = np.random.default_rng(0)

    def generate_predictions(classes):
        y_true = rng.choice(classes, ROW_COUNT)
        y_pred = np.where(rng.random(ROW_COUNT) < 0.8, y_true, rng.choice(classes, ROW_COUNT))
        return pd.DataFrame({"y_true": y_true, "y_pred": y_pred})

    animals = generate_predictions(
        ["ant", "bee", "cat", "cow", "dog", "fish", "fox", "hen", "owl", "pig"]
    )
    weighted = animals.assign(sample_weight=rng.integers(1, 40, ROW_COUNT) / 4)
    regular = {
        "10 integer classes": generate_predictions(10),
        "1,000 integer classes": generate_predictions(1000),
        "10 named classes": animals,
        "3 Chinese classes": generate_predictions(["正面", "负面", "中性"]),
        "with an ID and a probability": animals.reset_index().assign(p=rng.random(ROW_COUNT)),
        "with weights": weighted,
    }
    for name, table in regular.items():
        yield name, table.to_csv(index=False), {}
    decimal_comma_options = {"sep": ";", "decimal": ","}
    yield (
        "weights with decimal commas",
        weighted.to_csv(index=False, **decimal_comma_options),
        decimal_comma_options,
    )
    lines = animals.to_csv(index=False).splitlines()
    lines[1::100] = [f"\n,\n{line}" for line in lines[1::100]]
    yield "two empty rows in each 100", "\n".join(lines), {}
    remarks = np.where(rng.random(ROW_COUNT) < 0.01, "two\nlines", "one")
    yield "line breaks in 1% of cells", animals.assign(remark=remarks).to_csv(index=False), {}


def measure_min_milliseconds(*functions):
    """Time `functions` in interleaved rounds, so that a change in load affects them equally."""
    durations = np.empty((ROUND_COUNT, len(functions)))
    for round_index, function_index in np.ndindex(durations.shape):
        start = time.perf_counter()
        functions[function_index]()
        durations[round_index, function_index] = time.perf_counter() - start
    return durations.min(axis=0) * 1000


def main():
    print(f"Python {platform.python_version()}, pandas {pd.__version__}, {platform.machine()}\n")
    print("| A million rows | `pandas.read_csv` | `ms.read`, with the table printed |")
    print("|---|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "predictions.csv"
        for name, text, pandas_options in generate_csv_cases():
            path.write_text(text, encoding="utf-8")
            pandas_ms, metricsteps_ms = measure_min_milliseconds(
                partial(pd.read_csv, path, **pandas_options), lambda: str(ms.read(path))
            )
            print(f"| {name} | {pandas_ms:.0f} ms | {metricsteps_ms:.0f} ms |")


if __name__ == "__main__":
    main()
