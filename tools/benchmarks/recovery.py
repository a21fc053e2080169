"""Measure how often `from_report` recovers a report's counts, and its worst-case time.

Run it with `python tools/benchmarks/recovery.py`.
"""

import time
from contextlib import suppress

import numpy as np

import metricsteps as ms

TRIAL_COUNT = 200
SAMPLE_COUNTS = [30, 100, 300, 1_000, 3_000, 10_000, 100_000]
HEADER = "precision recall f1-score support\n"


def time_from_report(text):
    """Return the minimum seconds of up to three runs, and the report, or None if it is rejected."""
    durations, report = [], None
    for _ in range(3):
        start = time.perf_counter()
        with suppress(ValueError):
            report = ms.from_report(text)
            str(report)
        durations.append(time.perf_counter() - start)
        if durations[-1] < 0.05:
            break
    return min(durations), report


def generate_report_text(rng, sample_count, class_count, digits):
    """Return a report of balanced classes. 70% of `y_pred` copies `y_true`; the rest is random."""
    y_true = rng.integers(0, class_count, sample_count)
    y_pred = np.where(
        rng.random(sample_count) < 0.7, y_true, rng.integers(0, class_count, sample_count)
    )
    return str(ms.explain(y_true, y_pred, digits=digits))


def print_recovery_rates(rng):
    print(f"Share of {TRIAL_COUNT} reports whose counts were recovered, by number of samples\n")
    headings = " | ".join(f"{sample_count:,}" for sample_count in SAMPLE_COUNTS)
    print(f"| Classes | Digits | {headings} | Slowest |")
    print("|--:" * (len(SAMPLE_COUNTS) + 3) + "|")
    for class_count, digits in [(2, 2), (3, 2), (10, 2), (3, 4), (10, 4)]:
        rates, max_seconds = [], 0
        for sample_count in SAMPLE_COUNTS:
            runs = [
                time_from_report(generate_report_text(rng, sample_count, class_count, digits))
                for _ in range(TRIAL_COUNT)
            ]
            rates.append(f"{np.mean([not report.approximate for _, report in runs]):.0%}")
            max_seconds = max(max_seconds, *(seconds for seconds, _ in runs))
        print(
            f"| {class_count} | {digits} |", " | ".join(rates), f"| {max_seconds * 1000:.0f} ms |"
        )


def print_worst_case_times(rng):
    y_true = rng.integers(0, 5_000, 100_000)
    is_correct = rng.random(len(y_true)) < 0.7
    largest = ms.explain(y_true, np.where(is_correct, y_true, np.roll(y_true, 1)))
    cases = {
        "5,000 classes, as a table": [str(largest)],
        "5,000 classes, as dict text": [str(largest.as_dict())],
        "5,000 classes, all mistaken for one": [
            str(ms.explain(y_true, y_true * is_correct, digits=6))
        ],
        "30 to 1,000 classes, 1 to 3 digits": [
            generate_report_text(rng, class_count * samples_per_class, class_count, digits)
            for class_count in (30, 100, 1_000)
            for samples_per_class in (10, 100, 300, 1_000)
            for digits in (1, 2, 3)
        ],
        "Junk at the size limit": [
            HEADER + "a 1 1 1 1\n" * 39_000,
            HEADER * 29_000,
            "support,|a b c d e f g h\n" * 39_000,
            "recall 1\n" * 39_000,
            "# " + HEADER + "#\n" * 39_000 + "# macro avg 1 1 1 1",
            HEADER + "1 " * 490_000,
            "support" + "|" * 990_000,
            "{'precision': support " + "''" * 490_000,
            "{'precision': support " + ")" * 990_000,
            "{'precision': " + "[" * 990_000 + "support",
        ],
    }
    print("\n| Hard input | Slowest |\n|---|--:|")
    for name, texts in cases.items():
        print(f"| {name} | {max(time_from_report(text)[0] for text in texts) * 1000:.0f} ms |")


if __name__ == "__main__":
    print_recovery_rates(np.random.default_rng(0))
    print_worst_case_times(np.random.default_rng(0))
