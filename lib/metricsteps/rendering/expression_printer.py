"""Print an expression with the parentheses it needs. Subclasses format the individual nodes."""

from collections.abc import Sequence

from ..core.expressions import Difference, Expr, Number, Product, Ratio, SquareRoot, Sum
from ..core.steps import ElidedTerms, FormattedNumber, Step, Symbol, SymbolicSum
from .number_format import format_exact

LOW_PRECEDENCE_TYPES = (Sum, Difference, SymbolicSum)


class ExpressionPrinter:
    """Prints plain text, in the syntax of a calculator."""

    plus, minus, times = "+", " - ", "×"
    wide_plus = " + "

    def format_number(self, number: Number) -> str:
        return format_exact(number.value)

    def format_symbol(self, text: str) -> str:
        return text

    def format_result(self, text: str) -> str:
        return text

    def format_relation(self, sign: str) -> str:
        return sign

    def parenthesize(self, content: str) -> str:
        return f"({content})"

    def parenthesize_if_inline(self, content: str) -> str:
        """Add the parentheses that only an inline fraction needs, and a stacked one omits."""
        return self.parenthesize(content)

    def format_fraction(self, numerator: str, denominator: str) -> str:
        return f"{numerator}/{denominator}"

    def format_square_root(self, content: str) -> str:
        return f"√({content})"

    def format_steps(self, steps: Sequence[Step]) -> str:
        """Format `steps` on one line, without the relation sign of the first."""
        first, *rest = steps
        formatted_rest = (
            f" {self.format_relation(step.sign)} {self.format_expression(step.expr)}"
            for step in rest
        )
        return self.format_expression(first.expr) + "".join(formatted_rest)

    def format_expression(self, expr: Expr) -> str:
        match expr:
            case Number():
                return self.format_number(expr)
            case FormattedNumber():
                return self.format_result(expr.text)
            case Symbol():
                return self.format_symbol(expr.text)
            case ElidedTerms():
                return self.format_symbol(f"… {expr.count} more")
            case Sum():
                is_wide = any(isinstance(child, Product | Symbol) for child in expr.children)
                separator = self.wide_plus if is_wide else self.plus
                return separator.join(map(self._format_term, expr.children))
            case Difference():
                return self.minus.join(map(self._format_term, expr.children))
            case Product():
                return self.times.join(map(self._format_factor, expr.children))
            case Ratio(operands=(numerator, denominator)):
                return self.format_fraction(
                    self._format_fraction_part(numerator, Product),
                    self._format_fraction_part(denominator),
                )
            case SquareRoot():
                return self.format_square_root(self.format_expression(expr.children[0]))
            case SymbolicSum():
                return self.format_symbol("sum of ") + self._format_term(expr.children[0])
        raise TypeError(f"expr must be a node of a step, got {type(expr).__name__}.")

    def _format_term(self, expr: Expr) -> str:
        first = expr.children[0] if isinstance(expr, Ratio) else expr
        is_negative = isinstance(first, Number) and first.value < 0
        text = self.format_expression(expr)
        if is_negative or isinstance(expr, LOW_PRECEDENCE_TYPES):
            return self.parenthesize(text)
        return text

    def _format_factor(self, expr: Expr) -> str:
        if isinstance(expr, Ratio):
            return self.parenthesize_if_inline(self.format_expression(expr))
        return self._format_term(expr)

    def _format_fraction_part(self, expr: Expr, *bare_types: type) -> str:
        """Format one side of a fraction. A number, word or `bare_types` is not parenthesized."""
        is_phrase = isinstance(expr, Symbol) and " " in expr.text
        is_bare = isinstance(expr, (Number, Symbol, *bare_types)) and not is_phrase
        text = self.format_expression(expr)
        return text if is_bare else self.parenthesize_if_inline(text)
