"""Parse scikit-learn's output_dict, as an object or as Python or JSON text."""

import json
import re
import reprlib
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

from ...reports.backend import COLUMNS, METRIC_COLUMNS
from .parsed_report import (
    NUMBER_PATTERN,
    SUMMARY_ROW_KINDS,
    SUMMARY_ROW_ORDER,
    ParsedReport,
    check_class_count,
    get_summary_kind,
    match_column_heading,
)

PRECISION_KEY = re.compile(r"""["']precision["']\s*+:""")
SUPPORT_KEY = re.compile(r"""support|["']number["']\s*+:""")
DICT_START = re.compile(r"""\{\s*+(?:["']|-?[0-9]++\s*+:)""")
# Syntax that differs from JSON. The closing quote is optional, so nothing is scanned twice.
PYTHON_ONLY_SYNTAX = re.compile(
    r"""(?P<quote>["'])(?P<string>(?:(?!(?P=quote))[^\\\n]|\\[\\'"nrtxuU])*+)(?P=quote)?"""
    r"|(?P<nan>\bnan\b)|np\.(?:float|int)[0-9]++\(|\)|(?<![\w.])(?P<key>-?[0-9]++)(?=:)"
)


def contains_report_dict(text: str) -> bool:
    return bool(DICT_START.search(text) and PRECISION_KEY.search(text) and SUPPORT_KEY.search(text))


def extract_report_dict(text: str) -> Any:
    """Decode the only dict in `text`, for which `contains_report_dict` must be true."""
    text = text.replace("\xa0", " ")
    text = text[start.start() if (start := DICT_START.search(text)) else 0 :]
    decode = json.JSONDecoder().raw_decode
    try:
        try:
            report, end = decode(text)
        except ValueError:
            report, end = decode(text := PYTHON_ONLY_SYNTAX.sub(_convert_token_to_json, text))
    except ValueError, RecursionError:
        raise ValueError(
            "The text looks like an output_dict, but it is cut short or malformed. Paste all of "
            "it, from the first { to the last }."
        ) from None
    if PRECISION_KEY.search(text, end):
        raise ValueError("The text contains more than one dict. Paste one report at a time.")
    return report


def _convert_token_to_json(match: re.Match[str]) -> str:
    if (string := match["string"]) is not None:
        if "\\" in string:
            string = string.encode("latin-1", "backslashreplace").decode("unicode_escape")
        return json.dumps(string)
    return "NaN" if match["nan"] else f'"{match["key"]}"' if match["key"] else ""


def parse_report_dict(report: Any) -> ParsedReport:
    """Parse an output_dict, or a DataFrame that was built from one."""
    if hasattr(report, "columns") and hasattr(report, "to_dict"):
        report = report.to_dict()
    if not isinstance(report, Mapping):
        raise TypeError(
            "report must be the text of a classification report or its output_dict, got "
            f"{type(report).__name__}."
        )
    check_class_count(len(report) - len(SUMMARY_ROW_KINDS))
    report, unused = _convert_seqeval_dict(_transpose_to_class_rows(report))
    rows = {str(name): _format_row_values(str(name), row) for name, row in report.items()}
    # The keys may have been sorted. A summary row has the total support, and a class has less.
    total = max((float(row.get("support", 0)) for row in rows.values()), default=0)
    summary_positions = {
        name: SUMMARY_ROW_ORDER.index(kind) for name in rows if (kind := get_summary_kind(name))
    }
    names_with_total = {
        name for name, row in rows.items() if float(row.get("support", 0)) > 0.999 * total
    }
    summary_names = summary_positions.keys() & {*names_with_total, "accuracy"}
    ordered_rows = sorted(
        rows.items(), key=lambda row: summary_positions[row[0]] if row[0] in summary_names else -1
    )
    headings = next((row for row in report.values() if isinstance(row, Mapping)), {})
    return ParsedReport.from_input(
        ordered_rows, list(map(str, headings)), is_from_dict=True, unused=unused
    )


def _convert_seqeval_dict(report: Mapping[Any, Any]) -> tuple[Mapping[Any, Any], list[str]]:
    """Convert the result of Hugging Face's seqeval metric, and return its unused keys too.

    Its overall_* scores are micro averages over entities, but overall_accuracy counts tokens.
    A Trainer adds a prefix such as eval_ to each key.
    """
    scalars = {str(key): value for key, value in report.items() if not isinstance(value, Mapping)}
    overall_key = next((key for key in scalars if key.endswith("overall_f1")), None)
    if overall_key is None:
        return report, []
    prefix = overall_key.removesuffix("overall_f1")
    rows = {
        str(key).removeprefix(prefix): row for key, row in report.items() if str(key) not in scalars
    }
    keys = {column: f"{prefix}overall_{column}" for column in METRIC_COLUMNS}
    micro = {column: scalars.pop(key) for column, key in keys.items() if key in scalars}
    micro["support"] = sum(
        Decimal(_format_row_values(name, row)["support"]) for name, row in rows.items()
    )
    return rows | {"micro avg": micro}, list(scalars)


def _transpose_to_class_rows(report: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Transpose `report` if it is keyed by column, as a DataFrame with a row per class is."""
    is_keyed_by_column = len(report) == 4 and {
        match_column_heading(str(key)) for key in report
    } == {*COLUMNS}
    if not is_keyed_by_column or not all(isinstance(column, Mapping) for column in report.values()):
        return report
    names = dict.fromkeys(name for column in report.values() for name in column)
    return {
        name: {heading: column.get(name) for heading, column in report.items()} for name in names
    }


def _format_row_values(name: str, row: Any) -> dict[str, str]:
    if name == "accuracy" and not isinstance(row, Mapping):
        return {"f1": _format_dict_value(row, "accuracy")}
    values = (
        {match_column_heading(str(key)): row[key] for key in row}
        if isinstance(row, Mapping)
        else {}
    )
    if values and "number" in row:  # seqeval's name for the support
        values.setdefault("support", row["number"])
    if not values.keys() >= set(COLUMNS):
        raise ValueError(
            f"The dict's entry {name[:60]!r} does not contain precision, recall, f1-score and "
            "support. Pass what classification_report(..., output_dict=True) returns, or pass "
            "class scores to ms.from_scores(scores, support)."
        )
    return {
        column: _format_dict_value(values[column], f"The {column} of {name!r}")
        for column in COLUMNS
    }


def _format_dict_value(value: object, description: str) -> str:
    is_huge = isinstance(value, int) and value.bit_length() > 64  # str() raises for the largest
    text = str(value) if isinstance(value, Real | Decimal) and not is_huge else ""
    if value is not None and not NUMBER_PATTERN.fullmatch(text):
        actual = "an integer of over 64 bits" if is_huge else reprlib.repr(value)
        raise ValueError(
            f"{description} must be a score or a support, got {actual}. "
            "Pass the output_dict unchanged."
        )
    return text or "nan"  # JSON writes nan as null
