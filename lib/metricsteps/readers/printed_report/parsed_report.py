"""The values of a printed report, and the interval that each rounded value represents."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, Self

import numpy as np

from ...core.expressions import Array
from ...core.row_kinds import RowKind
from ...counting.datasets import NotAvailableError
from ...messages import format_list
from ...reports.backend import COLUMNS, METRIC_COLUMNS
from ...validation.label_encoding import Label
from ...validation.margins import is_total_label
from ...validation.options import MAX_DIGITS, ReportOptions

MAX_PRINTED_CLASSES = 5_000
MAX_SUPPORT = 10**12
NUMBER_PATTERN = re.compile(r"nan|-?[0-9]{1,20}(\.[0-9]{1,40})?(e[+-]?[0-9]{1,3})?", re.IGNORECASE)
HEADING_PATTERN = re.compile(
    r"precision|recall|support|f(∞|[0-9]{0,6}(?:\.[0-9]{1,12})?)[-_ ]?score|f1"
)
SUMMARY_ROW_KINDS = {
    "accuracy": RowKind.ACCURACY,
    "micro avg": RowKind.MICRO,
    "macro avg": RowKind.MACRO,
    "weighted avg": RowKind.WEIGHTED,
    "avg / total": RowKind.WEIGHTED,
    "samples avg": RowKind.SAMPLES,
}
# Other tools' names for a summary row, such as "micro" and "all (macro avg.)".
SUMMARY_ALIAS = re.compile(
    r"(?i)(?:(?:all|overall|total|avg|average)[\W_]+)?(micro|macro|weighted|samples)"
    r"(?:[\W_]*(?:avg|averaged?|mean))?[.:)]*"
)
AVERAGE_WORD = re.compile(r"(?i)(?:avg|average|mean)\b")
SUMMARY_ROW_ORDER = list(dict.fromkeys(SUMMARY_ROW_KINDS.values()))
SAMPLES_AVERAGE_MESSAGE = (
    "The samples average needs each sample's own labels, which a report does not hold."
)
FLOAT_TOLERANCE = (
    1e-12  # far above float rounding error, so a tie belongs to both adjacent intervals
)
PANDAS_PLACES = 6
UNROUNDED_PLACES = 10  # to_json keeps this many, and nobody rounds a report to more
SINGLE_REPORT_HINT = "Paste one report at a time, as it was printed, with a name for each class."

type RawRow = tuple[str, dict[str, str]]  # a row's name, and the text of its values by column


class PrintedValue(NamedTuple):
    """A printed number, and the interval [low, high] that contains the unrounded value."""

    text: str
    value: float
    places: int
    low: float
    high: float

    @classmethod
    def from_text(cls, text: str, min_places: int = -20) -> PrintedValue:
        value = float(text)
        error = 0.5 * 10.0 ** -max(_count_decimal_places(text), min_places) + FLOAT_TOLERANCE
        return cls(text, value, _count_decimal_places(text), value - error, value + error)

    @property
    def is_nan(self) -> bool:
        return math.isnan(self.value)

    def overlaps_interval(self, low: float, high: float) -> bool:
        """Return whether some value in [low, high] would be printed as this one."""
        return math.isnan(low) if self.is_nan else low <= self.high and high >= self.low


def _count_decimal_places(text: str) -> int:
    return -exponent if isinstance(exponent := Decimal(text).as_tuple().exponent, int) else 0


class PrintedRow(NamedTuple):
    """One row of a report. The accuracy row contains only "f1" and, optionally, "support"."""

    name: str
    printed_values: dict[str, PrintedValue]

    def format_citation(self, column: str) -> str:
        """Describe the value in `column` for an error message."""
        text = self.printed_values[column].text
        if "precision" not in self.printed_values and column == "f1":
            return f"accuracy ({text})"
        return f"the {'F score' if column == 'f1' else column} of {self.name!r} ({text})"


def match_column_heading(heading: str) -> str | None:
    """Return the element of COLUMNS that `heading` names, or None."""
    if not HEADING_PATTERN.fullmatch(heading := heading.lower()):
        return None
    return "f1" if heading.startswith("f") else heading


def check_class_count(class_count: int) -> None:
    if class_count > MAX_PRINTED_CLASSES:
        raise ValueError(
            f"The report is past the limit of {MAX_PRINTED_CLASSES:,} classes. "
            "ms.explain(y_true, y_pred) takes larger ones."
        )


class ParsedReport:
    """The rows of a printed report. `summary` maps each summary row's RowKind to the row."""

    @classmethod
    def from_input(
        cls,
        rows: list[RawRow],
        headings: Sequence[str],
        is_from_dict: bool = False,
        unused: Sequence[str] = (),
    ) -> Self:
        """Parse `rows` after converting other tools' percentages and names of averages.

        A pickled report skips this step, so that its rows keep the meaning that they had.
        """
        check_class_count(len(rows) - len(SUMMARY_ROW_ORDER))
        notes = [f"Not used from the report: {format_list(unused)}."] if unused else []
        if _are_percentages(rows):
            notes.append("The scores are read as percentages, and divided by 100.")
            rows = [(name, _convert_percentages(row)) for name, row in rows]
        parsed_report = cls(_normalize_summary_rows(rows), headings, is_from_dict)
        parsed_report.source_notes += notes
        if not parsed_report.summary:  # with one, the check of the total support finds such a row
            parsed_report._check_for_averages_among_classes()
        return parsed_report

    def __init__(
        self, rows: list[RawRow], headings: Sequence[str], is_from_dict: bool = False
    ) -> None:
        self.source_notes: list[str] = []
        kinds, is_frame = _detect_summary_kinds(rows)
        self.printed_rows = _parse_rows(rows, is_from_dict)
        self.classes = self.printed_rows[: len(rows) - len(kinds)]
        self.summary = dict(zip(kinds, self.printed_rows[len(self.classes) :], strict=True))
        if is_frame:
            for column in ("precision", "recall", "support"):
                del self.summary[RowKind.ACCURACY].printed_values[column]
        self.is_macro_weighted = False  # if True, 'macro avg' is stored as RowKind.WEIGHTED
        self.names = [printed_row.name for printed_row in self.classes]
        self._validate_rows()
        # Integer names become int labels, so that r[1] finds the same row as r["1"].
        are_integers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in self.names)
        self.labels: Sequence[Label] = list(map(int, self.names)) if are_integers else self.names
        printed_values = {
            column: [printed_row.printed_values[column] for printed_row in self.classes]
            for column in COLUMNS
        }
        self.values = {
            column: np.array([printed_value.value for printed_value in printed_values[column]])
            for column in COLUMNS
        }
        self.ranges = {
            column: np.array([(score.low, score.high) for score in printed_values[column]]).T
            for column in METRIC_COLUMNS
        }
        scores = [
            printed_value
            for printed_row in self.printed_rows
            for column, printed_value in printed_row.printed_values.items()
            if column != "support"
        ]
        self.has_nan = any(score.is_nan for score in scores)
        defined_scores = [score for score in scores if not score.is_nan]
        self.rounding_error = max((score.high - score.value for score in defined_scores), default=1)
        places = {score.places for score in defined_scores} or {2}
        # A report that is not rounded is shown with scikit-learn's default of 2 places.
        self.digits = 2 if max(places) >= UNROUNDED_PLACES else min(max(2, *places), PANDAS_PLACES)
        if len(places) == 1 and not is_from_dict:
            self.digits = min(max(0, *places), MAX_DIGITS)
        column_headings = (heading.lower() for heading in headings if match_column_heading(heading))
        beta = "".join(HEADING_PATTERN.sub(r"\1", heading) for heading in column_headings) or "1"
        self.beta = ReportOptions.from_arguments(beta=math.inf if beta == "∞" else beta).beta
        # The accuracy row shows that each sample has one label and that every class has a row.
        self.is_single_label = RowKind.ACCURACY in self.summary
        # Without weights, scikit-learn prints integer supports, but a dict's are always floats.
        self.may_be_weighted = not all(row.get("support", "0").isdigit() for _, row in rows)
        self.has_float_supports = self.may_be_weighted and (is_from_dict or is_frame)
        # With so many places, weighted counts cannot be mistaken for integers.
        max_support = int(self.values["support"].max())
        max_places = max(places)
        is_support_small = max_support <= 10 ** (max_places - 2)
        self.has_high_precision = max_places >= PANDAS_PLACES and is_support_small

    def _validate_rows(self) -> None:
        if not self.classes:
            raise ValueError("The report has no class rows. Paste all of it, from its first line.")
        check_class_count(len(self.classes))
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise ValueError(
                f"There is more than one row called {format_list(repeated)}. {SINGLE_REPORT_HINT}"
            )
        if any("recall" not in printed_row.printed_values for printed_row in self.classes):
            raise ValueError(f"An accuracy row is among the class rows. {SINGLE_REPORT_HINT}")
        for printed_row in self.printed_rows:
            for column, printed_value in printed_row.printed_values.items():
                if column != "support" and (
                    printed_value.value < 0 or printed_value.value > 1 + FLOAT_TOLERANCE
                ):
                    raise ValueError(
                        "A score must be from 0 to 1. "
                        f"Correct {printed_row.format_citation(column)}."
                    )
                if column == "support" and not 0 <= printed_value.value <= MAX_SUPPORT:
                    raise ValueError(
                        "A support must be from 0 to 10**12. "
                        f"Correct {printed_row.format_citation(column)}."
                    )

    def _check_for_averages_among_classes(self) -> None:
        supports = {
            printed_row.name: printed_row.printed_values["support"].value
            for printed_row in self.classes
        }
        suspects = [
            name
            for name in supports
            if get_summary_kind(name) or is_total_label(name) or AVERAGE_WORD.match(name)
        ]
        class_total = sum(support for name, support in supports.items() if name not in suspects)
        for name in suspects:
            is_explicit = get_summary_kind(name) and not name.isalpha()
            if is_explicit or math.isclose(supports[name], class_total):
                raise ValueError(
                    f"The row {name!r} looks like an average, not a class. Delete it, or put it "
                    "last with the total support, and call it micro avg, macro avg or weighted avg."
                )

    def compute_class_weights(self, average: RowKind, column: str) -> Array:
        """Return each class's weight in the macro or weighted average of `column`."""
        is_included = ~np.isnan(self.values[column])
        weights = is_included * self.values["support"]
        if average == RowKind.MACRO or not weights.any():
            weights = is_included * 1.0
        return np.asarray(weights / (weights.sum() or 1))

    def require_row(self, row: RowKind) -> None:
        if row == RowKind.SAMPLE:
            raise NotAvailableError("A printed report does not contain the labels of each sample.")
        if row == RowKind.SAMPLES and row not in self.summary:
            raise NotAvailableError(
                "The pasted report has no samples avg row; only multilabel ones do."
            )
        if row == RowKind.ACCURACY and not self.is_single_label:
            raise NotAvailableError(
                "The pasted report has no accuracy row, so its samples may have several labels, "
                "or classes that it leaves out. Its values give no accuracy."
            )

    @property
    def summary_names(self) -> dict[RowKind, str]:
        """The name of each summary row. Macro and weighted rows are added if both are missing."""
        names = {kind: printed_row.name for kind, printed_row in self.summary.items()}
        if self.is_macro_weighted or not names.keys() & {RowKind.MACRO, RowKind.WEIGHTED}:
            names.pop(RowKind.WEIGHTED, None)
            names |= {RowKind.MACRO: "macro avg", RowKind.WEIGHTED: "weighted avg"}
        return names

    def iter_notes(self) -> Iterator[str]:
        names = self.summary_names
        if not self.summary:
            yield (
                "The pasted report has no summary rows, so nothing shows whether it is complete. "
                "The averages are those of the rows that were pasted."
            )
        if names.get(RowKind.WEIGHTED) == "avg / total":
            yield "avg / total is what older versions of scikit-learn call weighted avg."
        if self.is_macro_weighted:
            yield (
                "The row printed as macro avg is the weighted mean of the class rows, as older "
                "versions of seqeval print it. Here it is called weighted avg, and macro avg is "
                "the plain mean."
            )
        if RowKind.SAMPLES in names:
            yield f"{SAMPLES_AVERAGE_MESSAGE} That row is shown as printed."

    def build_options(self, zero_division: float) -> ReportOptions:
        return ReportOptions(zero_division, self.digits, self.beta)


def _are_percentages(rows: list[RawRow]) -> bool:
    """Return whether most scores exceed 1, or any ends in %. One score above 1 is a typo."""
    texts = [row[column] for _, row in rows for column in METRIC_COLUMNS if column in row]
    if any(text.endswith("%") for text in texts):
        return True
    positive = [value for value in map(float, texts) if value > 0]
    return sum(1 < value <= 100 for value in positive) > len(positive) / 2


def _convert_percentages(row: dict[str, str]) -> dict[str, str]:
    """Move the decimal point, so that 75.00 keeps its precision as 0.7500."""
    scores = {column: row[column].removesuffix("%") for column in METRIC_COLUMNS if column in row}
    return row | {
        column: f"{Decimal(text).scaleb(-2):f}".lower() for column, text in scores.items()
    }


def get_summary_kind(name: str) -> RowKind | None:
    """Return the kind of summary row that `name` may denote, or None."""
    alias = SUMMARY_ALIAS.fullmatch(name)
    if alias and name.isascii():
        return RowKind(alias[1].casefold())
    return SUMMARY_ROW_KINDS.get(name.lower())


def _normalize_summary_rows(rows: list[RawRow]) -> list[RawRow]:
    """Give the trailing summary rows scikit-learn's names and order."""
    supports = [float(row.get("support", 0)) for _, row in rows]
    total = next(filter(None, reversed(supports)), 0)
    summary: dict[RowKind, RawRow] = {}
    for (name, row), support in zip(reversed(rows), reversed(supports), strict=True):
        kind = get_summary_kind(name)
        if kind is None or kind in summary or (support != total and kind != RowKind.ACCURACY):
            break
        standard_name = "accuracy" if kind == RowKind.ACCURACY else f"{kind} avg"
        summary[kind] = (name if name in SUMMARY_ROW_KINDS else standard_name, row)
    class_count = len(rows) - len(summary)
    class_total = sum(supports[:class_count])
    # A class may be called "micro", but it does not have the support of all the others.
    if not class_total or (rows[-1][0].isalpha() and total < 0.999 * class_total):
        return rows
    return [*rows[:class_count], *(summary[kind] for kind in SUMMARY_ROW_ORDER if kind in summary)]


def _detect_summary_kinds(rows: list[RawRow]) -> tuple[list[RowKind], bool]:
    """Return the kinds of the trailing summary rows, and whether pandas broadcast accuracy."""
    kinds: list[RowKind] = []
    allowed_kinds, is_broadcast = SUMMARY_ROW_ORDER, False
    for name, row in reversed(rows):
        if (kind := SUMMARY_ROW_KINDS.get(name)) is None or kind not in allowed_kinds:
            break  # above the summary rows, any name is a class name
        if kind == RowKind.ACCURACY and "recall" in row:
            are_scores_equal = len({float(row[column]) for column in METRIC_COLUMNS}) == 1
            is_broadcast = are_scores_equal and (
                RowKind.MICRO not in kinds or float(row["support"]) < 1
            )
            if not is_broadcast:
                break
        kinds.insert(0, kind)
        allowed_kinds = (
            [] if name == "avg / total" else SUMMARY_ROW_ORDER[: SUMMARY_ROW_ORDER.index(kind)]
        )
    return kinds, is_broadcast


def _parse_rows(rows: Sequence[RawRow], is_from_dict: bool) -> list[PrintedRow]:
    """Parse `rows`, allowing for dropped trailing zeros.

    0.5 beside 0.667 means 0.500. In a dict, it may mean exactly 0.5.
    """
    max_places = {
        column: max([0, *(_count_decimal_places(row[column]) for _, row in rows if column in row)])
        for column in METRIC_COLUMNS
    }
    dict_places = UNROUNDED_PLACES if max(max_places.values()) >= UNROUNDED_PLACES else 2
    min_places = {
        column: max(min(places, PANDAS_PLACES), dict_places if is_from_dict else 0)
        for column, places in max_places.items()
    }
    return [
        PrintedRow(
            name,
            {
                column: PrintedValue.from_text(row[column], min_places.get(column, -20))
                for column in row
            },
        )
        for name, row in rows
    ]
