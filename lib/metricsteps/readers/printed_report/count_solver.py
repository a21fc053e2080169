"""Search for the integer counts of a printed report, and prove that they are unique.

Each class has a list of candidates. Each summary value is a constraint: a sum with one term per
class is at least 0. A candidate is pruned if that sum stays below 0 even with the maximum term of
every other class. When no more can be pruned, one class's list is bisected and both halves are
searched.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from ...core import formulas
from ...core.counts import Counts
from ...core.expressions import Array
from ...core.row_kinds import RowKind
from ...counting.float_evaluation import evaluate_floats
from ...reports.backend import METRIC_COLUMNS
from ...validation.options import ReportOptions
from .candidates import SEARCH_LIMIT_MESSAGE, UndeterminedCountsError, enumerate_candidates
from .consistency import InconsistentReportError
from .parsed_report import FLOAT_TOLERANCE, ParsedReport

# Measured in candidates examined, not in seconds, so every machine gives the same result.
MAX_SEARCH_COST = 1_500_000
ITERATION_COST = 500
WEIGHTED_SAMPLES_MESSAGE = "the samples were weighted, and weighted counts cannot be recovered."


class SearchBudget:
    total_cost = 0

    def charge_iteration(self, candidate_count: int) -> None:
        self.total_cost += candidate_count + ITERATION_COST
        if self.total_cost > MAX_SEARCH_COST:
            raise UndeterminedCountsError(SEARCH_LIMIT_MESSAGE)


def recover_counts(parsed_report: ParsedReport) -> tuple[Counts, ReportOptions]:
    """Return the only counts that give the printed values, and their options.

    Raise UndeterminedCountsError or InconsistentReportError otherwise.
    """
    _check_supports_are_unweighted(parsed_report)
    budget = SearchBudget()
    solutions: list[tuple[Counts, ReportOptions]] = []
    failures: list[InconsistentReportError | CountSearch] = []
    for zero_division in list_zero_division_candidates(parsed_report):
        options = parsed_report.build_options(zero_division)
        try:
            search = CountSearch(parsed_report, options, budget)
        except InconsistentReportError as error:
            failures.append(error)
            continue
        failures.append(search)
        for counts in islice(search.iter_solutions(), 2):
            solutions.append((counts, options))
            _check_solutions_are_equal(solutions[0][0], counts, parsed_report)
    if solutions:
        _check_scores_are_unrounded(parsed_report, *solutions[0])
        return solutions[0]
    if parsed_report.may_be_weighted:
        raise UndeterminedCountsError(
            f"No whole-number counts give these figures. Perhaps {WEIGHTED_SAMPLES_MESSAGE}"
        )
    failure = next(
        (failure for failure in failures if isinstance(failure, CountSearch)), failures[0]
    )
    raise failure.diagnose_infeasibility() if isinstance(failure, CountSearch) else failure


def list_zero_division_candidates(parsed_report: ParsedReport) -> list[float]:
    """List the distinguishable values of zero_division that could have produced the report."""
    if parsed_report.has_nan:
        return [math.nan]
    _, max_precision = parsed_report.ranges["precision"]
    min_recall, max_recall = parsed_report.ranges["recall"]
    may_be_unpredicted = (max_precision >= 1) & (min_recall <= 0)
    is_absent = (parsed_report.values["support"] == 0) & (max_recall >= 1)
    return [0, 1] if (may_be_unpredicted | is_absent).any() else [0]


def _check_supports_are_unweighted(parsed_report: ParsedReport) -> None:
    supports = [printed_row.printed_values["support"] for printed_row in parsed_report.classes]
    if any(printed_value.value % 1 for printed_value in supports):
        raise UndeterminedCountsError(
            f"Some supports are not whole numbers, so {WEIGHTED_SAMPLES_MESSAGE}"
        )
    if any(printed_value.places < 0 for printed_value in supports):
        raise UndeterminedCountsError(
            "The supports are rounded, so the counts cannot be recovered."
        )
    # scikit-learn also prints 6.0 when no prediction is correct.
    values = parsed_report.values
    has_true_positives = (values["support"] * values["recall"] > 0).any()
    is_weighted = (
        parsed_report.may_be_weighted
        and not parsed_report.has_float_supports
        and has_true_positives
    )
    if is_weighted and not parsed_report.has_high_precision:
        hint = "If there were no sample weights, delete the point and zeros from each support."
        raise UndeterminedCountsError(
            f"Supports like {supports[0].text} suggest that {WEIGHTED_SAMPLES_MESSAGE} {hint}"
        )


def _check_scores_are_unrounded(
    parsed_report: ParsedReport, counts: Counts, options: ReportOptions
) -> None:
    if not parsed_report.has_float_supports or parsed_report.has_high_precision:
        return
    for column in METRIC_COLUMNS:
        scores = evaluate_floats(options.build_score(column, counts))
        if not np.allclose(
            scores, parsed_report.values[column], 0, FLOAT_TOLERANCE, equal_nan=True
        ):
            raise UndeterminedCountsError(
                "A rounded dict or DataFrame does not show whether the samples were weighted, and "
                "weighted counts could give the same figures as whole ones. Give it unrounded or, "
                "if there were no weights, with supports of the type int."
            )


def _check_solutions_are_equal(first: Counts, second: Counts, parsed_report: ParsedReport) -> None:
    for role, first_counts, second_counts in zip(
        ("TP", "FP"), first.arrays, second.arrays, strict=False
    ):
        for index in np.flatnonzero(first_counts != second_counts)[:1]:
            smaller, larger = sorted([first_counts[index], second_counts[index]])
            name = parsed_report.names[index]
            example = f"the {role} of {name!r} could be {smaller} or {larger}, for example"
            raise UndeterminedCountsError(
                f"More than one set of counts fits the figures: {example}."
            )


class CountSearch:
    """The search for one value of zero_division."""

    def __init__(
        self, parsed_report: ParsedReport, options: ReportOptions, budget: SearchBudget
    ) -> None:
        self.parsed_report = parsed_report
        self.options = options
        self.budget = budget
        self.class_indices, self.counts = enumerate_candidates(parsed_report, options)
        self.constraints = dict(self._iter_constraints())

    def iter_solutions(self, ignored_constraint: str = "") -> Iterator[Counts]:
        """Yield each set of counts that satisfies every constraint but `ignored_constraint`."""
        class_indices = self.class_indices
        class_count = len(self.parsed_report.classes)
        active_terms = [
            terms for citation, terms in self.constraints.items() if citation != ignored_constraint
        ]
        terms = np.vstack([np.zeros(len(class_indices)), *active_terms])
        pending = [np.arange(len(class_indices))]
        while pending:
            remaining = pending.pop()
            self.budget.charge_iteration(len(remaining))
            sizes = np.bincount(class_indices[remaining], minlength=class_count)
            if not sizes.all():
                continue
            starts = sizes.cumsum() - sizes
            is_feasible = self._find_feasible_candidates(
                terms[:, remaining], remaining, starts, sizes
            )
            if not is_feasible.all():
                pending.append(remaining[is_feasible])
            elif len(remaining) > class_count:
                index = np.where(sizes > 1, sizes, len(remaining) + 1).argmin()
                start, middle, end = starts[index] + np.array([0, sizes[index] // 2, sizes[index]])
                halves = slice(middle, end), slice(start, middle)
                pending += [np.delete(remaining, half) for half in halves]
            else:
                tp, fp, fn = (column[remaining].astype(np.int64) for column in self.counts.arrays)
                counts = Counts.from_arrays(tp, fp, fn)
                if self._matches_micro_average(counts, ignored_constraint):
                    yield counts

    def diagnose_infeasibility(self) -> InconsistentReportError:
        """Build an error that names each value whose removal makes the search feasible."""
        suspects: list[str] = []
        with suppress(UndeterminedCountsError):
            suspects.extend(
                citation
                for citation in self.constraints
                if next(self.iter_solutions(ignored_constraint=citation), None)
            )
        description = " or ".join(suspects) or "the summary rows"
        return InconsistentReportError(
            [f"no whole-number counts that fit the other values give {description}"]
        )

    def _find_feasible_candidates(
        self, terms: Array, remaining: Array, starts: Array, sizes: Array
    ) -> Array:
        max_terms = np.maximum.reduceat(terms, starts, axis=1)
        required_terms = max_terms - max_terms.sum(axis=1, keepdims=True)
        is_feasible: Array = (terms >= required_terms.repeat(sizes, axis=1)).all(axis=0)
        if self.parsed_report.is_single_label:  # each FP is an FN of another class
            max_fn = np.maximum.reduceat(self.counts.fn.values[remaining], starts)
            is_feasible &= self.counts.fp.values[remaining] <= (max_fn.sum() - max_fn).repeat(sizes)
        return is_feasible

    def _matches_micro_average(self, counts: Counts, ignored_constraint: str) -> bool:
        """Check the micro row directly, because a 0/0 average satisfies every sum constraint."""
        if not (printed_row := self.parsed_report.summary.get(RowKind.MICRO)):
            return True
        self.budget.charge_iteration(ITERATION_COST)
        for column in METRIC_COLUMNS:
            value = float(evaluate_floats(formulas.micro(self.options.build_score(column, counts))))
            is_ignored = printed_row.format_citation(column) == ignored_constraint
            printed_value = printed_row.printed_values[column]
            if not is_ignored and not printed_value.overlaps_interval(value, value):
                return False
        return True

    def _iter_constraints(self) -> Iterator[tuple[str, Array]]:
        """Yield each summary value's citation, and two rows of terms with non-negative sums.

        An average is a sum of numerators over a sum of denominators, so `average ≥ low` is
        `sum(numerator - low × denominator) ≥ 0`.
        """
        for kind, printed_row in self.parsed_report.summary.items():
            for column, printed_value in printed_row.printed_values.items():
                if kind == RowKind.SAMPLES or column == "support" or printed_value.is_nan:
                    continue
                score = self.options.build_score(
                    "recall" if kind == RowKind.ACCURACY else column, self.counts
                )
                if kind in (RowKind.MACRO, RowKind.WEIGHTED):
                    class_weights = self.parsed_report.compute_class_weights(kind, column)
                    denominator = class_weights[self.class_indices]
                    numerator = denominator * np.nan_to_num(evaluate_floats(score))
                else:
                    numerator, denominator = map(evaluate_floats, score.expr.children)
                terms = [
                    numerator - printed_value.low * denominator,
                    printed_value.high * denominator - numerator,
                ]
                yield printed_row.format_citation(column), np.array(terms)
        if self.parsed_report.is_single_label:
            excess = self.counts.fp.values - self.counts.fn.values
            yield "one prediction for each sample", np.array([excess, -excess])
