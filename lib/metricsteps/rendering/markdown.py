"""Markdown, with its mathematics between dollar signs."""

import re

from . import latex_math
from .document import TITLE, ReportDocument

# Markdown displays a character reference as the character, and never parses it as markup.
_MARKUP = re.compile(r"[\\`*\[\]<>&|$~#\n\r]|(?<![^\W_])_|_(?![^\W_])")


def _escape_text(text: str) -> str:
    def escape_match(match: re.Match[str]) -> str:
        return f"&#{ord(match[0])};" if match[0] in "|<&\n\r" else f"\\{match[0]}"

    return _MARKUP.sub(escape_match, text)


def render_fragment(document: ReportDocument, heading_template: str = "**{}**") -> str:
    """Render `document`. Headings default to bold text, to stay out of the host's outline."""
    class_rows, summary_rows = document.blocks
    rows = [document.header, ["---:"] * len(document.header)]
    rows += [[_escape_text(name), *values] for name, *values in class_rows]
    rows += [[f"**{name}**", *values] for name, *values in summary_rows]
    parts = ["\n".join(f"| {' | '.join(row)} |" for row in rows)]
    for title, workings in document.sections:
        parts.append(heading_template.format(_escape_text(title)))
        for steps in workings:
            parts.append(f"**{_escape_text(steps.title)}:** {_escape_text(steps.rule)}")
            parts += [
                f"$$\n{latex_math.render_working(steps)}\n$$",
                *map(_escape_text, steps.remarks),
            ]
    if document.notes:
        parts += [
            heading_template.format("Notes"),
            "\n".join(f"- {_escape_text(note)}" for note in document.notes),
        ]
    return "\n\n".join(parts) + "\n"


def render_document(document: ReportDocument) -> str:
    return f"# {TITLE}\n\n{render_fragment(document, '## {}')}"
