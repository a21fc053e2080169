"""Plain text."""

from collections.abc import Callable, Sequence

from ..core.steps import Steps
from .document import ReportDocument
from .expression_printer import ExpressionPrinter

TEXT_PRINTER = ExpressionPrinter()


def render_working(steps: Steps, measure_width: Callable[[str], int] = len) -> str:
    """Render the rule, the steps (one per line) and the remarks."""
    chain = [*steps.symbolic_steps, *steps.numeric_steps]
    margins = [steps.title, *[" " * measure_width(steps.title)] * len(chain)]
    lines = (
        f"{margin} {sign} {TEXT_PRINTER.format_expression(expr)}"
        for margin, (sign, expr) in zip(margins, chain, strict=False)
    )
    return "\n".join([steps.rule, *lines, *steps.remarks])


def render_table(
    header: Sequence[str],
    blocks: Sequence[Sequence[Sequence[str]]],
    digits: int,
    measure_width: Callable[[str], int] = len,
) -> str:
    """Render `blocks` of rows in scikit-learn's layout. `measure_width` gives display widths."""
    margin = max(
        len("weighted avg"), digits, *[measure_width(row[0]) for rows in blocks for row in rows]
    )
    row_template = "%s%s " + " %9s" * (len(header) - 1) + "\n"
    return "\n".join(
        "".join([row_template % (" " * (margin - measure_width(row[0])), *row) for row in rows])
        for rows in [[header], *blocks]
    )


def render_document(document: ReportDocument, measure_width: Callable[[str], int]) -> str:
    def underline_heading(heading: str) -> str:
        return f"{heading}\n{'-' * measure_width(heading)}"

    parts = [
        render_table(document.header, document.blocks, document.digits, measure_width).rstrip("\n")
    ]
    for heading, workings in document.sections:
        parts += [
            underline_heading(heading),
            *(render_working(steps, measure_width) for steps in workings),
        ]
    if document.notes:
        parts += [underline_heading("Notes"), "\n".join(f"- {note}" for note in document.notes)]
    return "\n\n".join(parts) + "\n"
