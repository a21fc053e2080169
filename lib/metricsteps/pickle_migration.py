"""Load the reports that releases 0.1 and 0.2 pickled as graphs of internal objects.

`pickle.load` imports each class by its module and name. Those that no longer exist resolve to
placeholder classes. The attributes of the graph are then converted to state version 1.

Every string here is a name from those releases. Do not change one when the library is renamed.
"""

import math
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

# By module, the globals that a pickled report can contain. A dotted name is a method.
_EXPRESSIONS = "Column Difference Named Number Product Ratio Root Score Square Sum Total"
_STEPS = "Figure More Step Steps SumOf Word"
_LEGACY_GLOBALS = {
    # Release 0.1
    "metricsteps.counts": "Confusion Counts Marks Tables Tally",
    "metricsteps.formulas": "Terms",
    "metricsteps.inputs.numbers": "Amounts",
    "metricsteps.readers.pasted.approximate": (
        "ApproximateReport ApproximateReport._average ApproximateReport._micro PrintedColumn"
    ),
    "metricsteps.readers.pasted.printout": "Figure Line Printout",
    "metricsteps.readers.pasted.recovered": (
        "PastedScoring Pinned RecoveredReport RecoveredReport._average "
        "RecoveredReport._by_harmonic_mean RecoveredReport._of_class"
    ),
    "metricsteps.readers.pasted.shown": "AsPrinted as_printed",
    "metricsteps.report": (
        "Report Report._average Report._by_harmonic_mean Report._by_sample Report._of_class"
    ),
    "metricsteps.scoring": "Scoring",
    "metricsteps.steps": _STEPS,
    "metricsteps.table": "Row",
    "metricsteps.tree": _EXPRESSIONS,
    "metricsteps.working": "Origin Working Working.restated",
    # Both releases
    "metricsteps.inputs.options": "Options",
    # Release 0.2
    "metricsteps.core.counts": "Count Counts Margin",
    "metricsteps.core.steps": _STEPS,
    "metricsteps.core.tree": _EXPRESSIONS,
    "metricsteps.counting.amounts": "Amounts",
    "metricsteps.counting.data": "Confusion Indicators YesNoTables",
    "metricsteps.counting.floats": "Floats",
    "metricsteps.counting.selection": "Selection",
    "metricsteps.pasted.approximate": "Approximate AsPrinted PrintedScore",
    "metricsteps.pasted.explained": "PastedScoring Recovered Recovered._by_harmonic_mean",
    "metricsteps.pasted.printout": "Figure Line Printout",
    "metricsteps.reports.counted": "Counted Counted._by_harmonic_mean Counted._by_sample",
    "metricsteps.reports.report": "Report",
    "metricsteps.reports.scoring": "Scoring",
    "metricsteps.reports.working": "Cell Working Working.restated",
}
_NAMED_TUPLES = ("Cell", "Line", "Origin", "Step", "Steps", "Tally", "Terms", "printout.Figure")

type State = dict[str, Any]


def install_migration() -> None:
    """Make each name in _LEGACY_GLOBALS importable. Call this after Report is imported."""
    sys.meta_path.append(_RemovedModuleImporter())  # last, so that a real module takes precedence
    for module_name in _LEGACY_GLOBALS.keys() & sys.modules.keys():
        _add_placeholders(sys.modules[module_name])


class _RemovedModuleImporter:
    """The finder and loader of the legacy modules and their parent packages."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_legacy = any(f"{legacy}.".startswith(f"{name}.") for legacy in _LEGACY_GLOBALS)
        if is_legacy and name != "metricsteps":
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _add_placeholders(module)


def _raise_removed_error(*args: object, **kwargs: object) -> NoReturn:
    raise TypeError(
        "This object is internal to an earlier release of metricsteps. Of that release's pickles, "
        "only a Report is migrated: load the report, and read the value from it."
    )


class _Placeholder:
    """Stores the attributes of an unpickled object, and cannot be constructed or printed."""

    __init__ = __str__ = _raise_removed_error


class _TuplePlaceholder(_Placeholder, tuple[Any, ...]):
    def __new__(cls, *fields: object) -> Any:
        return tuple.__new__(cls, fields)


def _add_placeholders(module: ModuleType) -> None:
    for legacy_name in _LEGACY_GLOBALS.get(module.__name__, "").split():
        name, _, method_name = legacy_name.partition(".")
        if not hasattr(module, name):
            is_tuple = f"{module.__name__}.{name}".endswith(_NAMED_TUPLES)
            base = _TuplePlaceholder if is_tuple else _Placeholder
            setattr(module, name, type(name, (base,), {"__module__": module.__name__}))
        legacy_class = getattr(module, name)
        if method_name and not hasattr(legacy_class, method_name):
            setattr(legacy_class, method_name, _raise_removed_error)
        if name.endswith("Report"):
            legacy_class.__setstate__ = _migrate_report


def _migrate_report(instance: Any, attributes: State) -> None:
    """Turn `instance`, which the unpickler has already allocated, into the restored Report."""
    from .pickling import restore_report

    convert = _convert_release_0_2 if "basis" in attributes else _convert_release_0_1
    state = {"version": 1, "origin_notes": attributes["origin_notes"]}
    report = restore_report(state | convert(attributes))
    instance.__class__ = type(report)
    instance.__dict__ = vars(report)


def _convert_release_0_2(report: State) -> State:
    backend, options = vars(report["basis"]), vars(report["options"])
    state: State = {"options": (options["zero_division"], options["digits"], options["beta"])}
    if "printout" in backend:
        parsed_report = vars(backend["printout"])
        state["printed"] = {
            "rows": [
                (
                    name,
                    {
                        column: (text, low, high)
                        for column, (text, _, _, low, high) in printed_values.items()
                    },
                )
                for name, printed_values in parsed_report["lines"]
            ],
            "rounding_error": parsed_report["error"],
            "float_supports": parsed_report["float_supports"],
            "macro_is_weighted": parsed_report["macro_is_weighted"],
        }
        state["explanation"] = report["reason"] or backend["source"]
    if "selection" in backend:
        state |= _convert_selection(backend["selection"], "data")
    return state


def _convert_release_0_1(report: State) -> State:
    options = vars(report["options"])
    zero_division = math.nan if options["zero_division"] is None else options["zero_division"]
    beta = math.inf if options["beta"] is None else options["beta"]
    state: State = {"options": (zero_division, options["digits"], beta)}
    if "counts" in report:
        state |= _convert_selection(report["counts"], "source")
    if "printout" not in report:
        return state

    parsed_report = vars(report["printout"])
    printed_rows = [*parsed_report["classes"], *parsed_report["summary"].values()]
    scores = [
        printed_value
        for _, printed_values in printed_rows
        for column, printed_value in printed_values.items()
        if column != "support"
    ]
    errors = [error for _, value, _, error in scores if not math.isnan(value)]
    state["printed"] = {
        "rows": [
            (
                name,
                {
                    column: (text, value - error, value + error)
                    for column, (text, value, _, error) in printed_values.items()
                },
            )
            for name, printed_values in printed_rows
        ],
        "rounding_error": max(errors, default=1),
        "float_supports": parsed_report["float_supports"],
        "macro_is_weighted": False,
    }
    if "counts" not in report:
        return state | {"explanation": report["reason"]}

    state["data"]["one_label_each"] = "accuracy" in parsed_report["summary"]
    state["explanation"] = (
        "The counts were recovered from the report: no other whole numbers give its figures."
    )
    # Release 0.1 gave this warning for a report with fewer than 6 decimal places.
    if (
        parsed_report["may_be_weighted"]
        and max(decimal_places for _, _, decimal_places, _ in scores) < 6
    ):
        state["explanation"] += " If the samples had weights, the true counts may be fractional."
    return state


def _convert_selection(instance: Any, data_key: str) -> State:
    selection = vars(instance)
    data = vars(selection[data_key])
    state = {"labels": data["labels"], "weights": None}
    if data["amounts"] is not None:
        weights = vars(data["amounts"])
        state["weights"] = weights["values"].astype(weights["_given_type"])
    if "true" in data:
        state["targets"] = (data["true"], data["pred"])
        state["one_label_each"] = data["true"].ndim == 1
    else:
        state["one_label_each"] = data.get("one_label_each", False)
    return {
        "data": state,
        "selection": (selection["labels"], selection["names"], selection["weighted"]),
    }
