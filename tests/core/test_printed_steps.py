"""Re-evaluate every printed step with a parser that shares no code with the library."""

import ast
import operator
import re
from fractions import Fraction

import numpy as np
import pytest
from bs4 import BeautifulSoup

import metricsteps as ms
from metricsteps.rendering import html_report
from random_cases import ALL_BETAS, generate_case, iter_workings, list_seeds

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def evaluate_arithmetic(line):
    """The exact value of printed arithmetic; None for 0/0."""
    source = line.replace("×", "*").strip()

    def evaluate_node(node):
        if isinstance(node, ast.Constant):
            return Fraction(source[node.col_offset : node.end_col_offset])
        return OPERATORS[type(node.op)](evaluate_node(node.left), evaluate_node(node.right))

    try:
        return evaluate_node(ast.parse(source, mode="eval").body)
    except ZeroDivisionError:
        return None


def assert_line_is_correct(line, value):
    """Each `=` is exact, `≈` is a rounding, and `→` follows nothing but 0/0."""
    line = re.sub(r" \((0/0 is undefined|approximate)\)", "", line)
    signs, pieces = re.findall("[=≈→]", line), re.split("[=≈→]", line)
    assert set(signs[:-1]) <= {"="}, line
    *exact, last = (piece.strip() for piece in pieces)
    results = {evaluate_arithmetic(piece) for piece in exact if "more" not in piece}
    if signs[-1] == "→":
        assert results == {None} and exact[-1] == "0/0", line
        assert value == (None if last == "nan" else Fraction(last)), line
        return
    assert results <= {value}, line
    error = abs(Fraction(last) - value) * 10 ** len(last.partition(".")[2])
    assert error == 0 if signs[-1] == "=" else 0 < error <= Fraction(1, 2), line


def strip_html_steps(working):
    markup = html_report.render_step_chain("", working.steps.numeric_steps)
    return BeautifulSoup(markup, "html.parser").get_text().strip().removeprefix("=")


def convert_latex_to_text(latex):
    for old, new in {
        r"\frac{": "((",
        "}{": ")/(",
        r"\text{nan}": "nan",
        "}": "))",
        r"\left": "",
        r"\right": "",
        r"\times": "×",
        r"\approx": "≈",
        r"\to": "→",
    }.items():
        latex = latex.replace(old, new)
    return latex.replace("((0)/(0)) →", "0/0 →")


def assert_all_formats_are_correct(working):
    assert_line_is_correct(str(working), working.value)
    in_full = working.in_full()
    assert "more" not in str(in_full)
    assert_line_is_correct(str(in_full), working.value)
    assert_line_is_correct(convert_latex_to_text(in_full.latex()), working.value)
    if len(str(working)) < 150:
        assert_line_is_correct(strip_html_steps(working), working.value)


@pytest.mark.parametrize(
    "line", ["1/3 = 0.33", "1/2 ≈ 0.50", "2/3 ≈ 0.66", "1+1/6 = 1/3 ≈ 0.33", "0/2 → 0.00"]
)
def test_checker_rejects_incorrect_line(line):
    with pytest.raises(AssertionError):
        assert_line_is_correct(line, evaluate_arithmetic(line.split()[0]))


@pytest.mark.parametrize("seed", list_seeds(120))
def test_report_steps_are_correct(seed):
    true, pred, options = generate_case(seed, digits=(0, 1, 2, 2, 2, 4, 16, 30), betas=ALL_BETAS)
    for working in iter_workings(ms.explain(true, pred, **options)):
        assert_all_formats_are_correct(working)


@pytest.mark.parametrize("seed", list_seeds(40, quick=6))
def test_score_average_steps_are_correct(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([2, 3, 20])
    scores = [rng.random(size).round(2), rng.random(size), rng.integers(0, 4, size) / 3][seed % 3]
    digits, beta = rng.choice([0, 2, 25]), rng.choice([1, 1, 0, 2, 0.3])
    s = ms.from_scores(scores, rng.integers(0, 3, size) / rng.choice([1, 10]), digits=digits)
    for working in s.macro, s.weighted, ms.harmonic_mean(*scores[:2], beta=beta, digits=digits):
        for alternative in [
            working,
            *(getattr(working, alternative) for alternative in working.alternatives),
        ]:
            assert alternative.value == working.value
            assert_all_formats_are_correct(alternative)


def test_a_long_sum_folds_and_unfolds():
    r = ms.explain(range(1000), [*range(999), 0])
    assert str(r.micro.recall) == (
        "(1+1+1+1+1+1+… 994 more)/(1+1+1+1+1+1+… 994 more) = 999/1000 ≈ 1.00"
    )
    assert ".in_full()" in r.micro.recall.text()
    assert str(r.macro.recall.in_full()).count("1/1+") == 999
    assert "more" not in str(r.weighted.recall.in_full().by_share)


@pytest.mark.parametrize("digits", [2, 20])
def test_a_fraction_of_thousands_of_digits_is_shown_as_a_decimal(digits):
    counts = np.random.default_rng(0).integers(1, 10**6, (3, 3000))
    f1 = ms.from_counts(*counts, digits=digits).macro.f1
    assert f1.value.denominator > 10**4300
    assert len(f1.text()) < 1000
    assert_line_is_correct(str(f1), f1.value)
    for mean in ms.harmonic_mean(f1, 0.5), ms.from_scores([f1, 0.5]).macro:
        assert str(mean).endswith("(approximate)")
        assert_all_formats_are_correct(mean)


def test_folded_sum_of_long_fractions_skips_to_decimal():
    tp, fp, fn = 10.0 ** np.random.default_rng(0).uniform(-200, 0, (3, 200))
    f1 = ms.from_counts(tp, fp, fn).macro.f1
    assert [step.sign for step in f1.steps.numeric_steps] == ["=", "≈"]
    assert_line_is_correct(str(f1), f1.value)


def test_float_error_is_not_shown_as_rounding():
    w = ms.from_counts(1, 9, 0, digits=20)[0].precision
    assert str(w) == "1/(1+9) = 1/10 = 0.10000000000000000000"
    assert "prints as 0.10000000000000000555" in w.text()


def test_a_tie_shows_its_exact_decimal():
    r = ms.explain([2, 0, 3, 3, 1, 3, 2, 0], [2, 0, 2, 3, 3, 0, 3, 0])
    assert str(r.macro.precision).endswith("= 3/8 = 0.375 ≈ 0.37")


@pytest.mark.parametrize("seed", range(200, 215))
def test_table_fractions_match_printed_values(seed):
    true, pred, options = generate_case(seed, sizes=(3,), digits=(0, 2, 20), betas=ALL_BETAS)
    r = ms.explain(true, pred, **options)
    lines = BeautifulSoup(r._repr_html_(), "html.parser").find_all("tr")[1:]
    assert len(lines) > len(r.names) > 0
    for line, row in zip(lines, r, strict=False):
        assert len(line.find_all("td")) > 4
        for cell, working in zip(line.find_all("td"), row, strict=False):
            assert (shown := cell.get_text()).endswith(working.shown)
            if shown != working.shown:
                assert_line_is_correct(shown, working.value)
