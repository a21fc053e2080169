"""LaTeX mathematics, for MathJax and for documents that load amsmath."""

import re

from ..core.steps import Steps
from .expression_printer import ExpressionPrinter

SYMBOLS = {"β²": r"\beta^2", "β": r"\beta", "∞": r"\infty", "…": r"\dots"}


class LatexPrinter(ExpressionPrinter):
    plus, minus, times = "+", "-", r" \times "

    def format_symbol(self, text: str) -> str:
        """Format `text` without escaping: a formula contains library terms, never class names."""
        pieces = re.split(f"({'|'.join(SYMBOLS)})", text)
        return "".join(SYMBOLS.get(piece, rf"\text{{{piece}}}") for piece in pieces if piece)

    def format_result(self, text: str) -> str:
        return self.format_symbol(text) if text.isalpha() else text

    def format_relation(self, sign: str) -> str:
        return {"=": "=", "≈": r"\approx", "→": r"\to"}[sign]

    def parenthesize(self, content: str) -> str:
        return rf"\left({content}\right)"

    def parenthesize_if_inline(self, content: str) -> str:
        return content

    def format_fraction(self, numerator: str, denominator: str) -> str:
        return rf"\frac{{{numerator}}}{{{denominator}}}"

    def format_square_root(self, content: str) -> str:
        return rf"\sqrt{{{content}}}"


LATEX_PRINTER = LatexPrinter()


def render_working(steps: Steps) -> str:
    """Render the symbolic and numeric steps as an `aligned` block, one step per line."""
    chain = [*steps.symbolic_steps, *steps.numeric_steps]
    lines = (
        f"&{LATEX_PRINTER.format_relation(sign)} {LATEX_PRINTER.format_expression(expr)}"
        for sign, expr in chain
    )
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"
