"""Every number, sum and formula in the prose is correct."""

import re
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from sklearn import metrics

from notebooks import cell_runner, prose

OPERAND_PATTERN = r"\(*\d+(?:\.\d+)?%?\)*"
SUM_PATTERN = rf"{OPERAND_PATTERN}(?: ?[+×/] ?{OPERAND_PATTERN})*"
CHAIN_PATTERN = re.compile(rf"{SUM_PATTERN}(?: [=≈] {SUM_PATTERN})+")


def list_claim_errors(sections, claims):
    variables = cell_runner.run_cells(source for section in sections for source in section.code)
    errors = []
    for section in sections:
        claim = claims.pop(section.claim_name, lambda: None)
        errors += prose.iter_claim_errors(section, prose.collect_quotes(claim, variables))
    return errors + [f"The claim {name}() is named after no section." for name in claims]


@pytest.mark.parametrize("page", prose.PAGES, ids=lambda path: path.stem)
def test_every_number_in_prose_matches_its_claim(page):
    assert prose.read_prose(page).strip()
    if errors := list_claim_errors(prose.split_sections(page), prose.load_claims(page)):
        pytest.fail("\n".join([f"See claims/{page.stem}.py.", *errors]), pytrace=False)


@pytest.mark.parametrize(
    ("text", "code", "message"),
    [
        ("It has 5 cats.", "cats = 4", "the claim is 'has 4 cats', but the text has 'has 5 cats'"),
        ("It has 4 cats.", "cats = 5", "the claim is 'has 5 cats', but the text has 'has 4 cats'"),
        ("It has 4 cats and 7 dogs.", "cats = 4", "no claim in the_pets() has the 7"),
    ],
)
def test_mismatch_between_prose_and_code_is_reported(text, code, message):
    claims = {"the_pets": lambda expect_text, cats: expect_text(f"has {cats} cats")}
    [error] = list_claim_errors([prose.Section("The pets", text, [code])], claims)
    assert message in error


def evaluate_arithmetic(text):
    python_source = re.sub(r"([\d.]+)%", r"(\1/100)", text).replace("×", "*")
    return eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", python_source))


def is_chain_true(chain):
    """Evaluate each step of `chain`: = is exact, and ≈ is the rounding of a longer value."""
    for left, right in pairwise(re.split(r" (?=[=≈])", chain)):
        value, stated = (evaluate_arithmetic(side.lstrip("=≈ ")) for side in (left, right))
        decimal_places = len(right.rstrip("%").partition(".")[2]) + 2 * right.endswith("%")
        is_rounding = 0 < abs(value - stated) <= Fraction(1, 2 * 10**decimal_places)
        if not (is_rounding if right.startswith("≈") else value == stated):
            return False
    return True


def test_arithmetic_in_prose_is_correct():
    chains = [
        chain for page in prose.PAGES for chain in CHAIN_PATTERN.findall(prose.read_prose(page))
    ]
    assert "(1 + 2 + 3)/(2 + 3 + 3) = 6/8" in chains
    assert [chain for chain in chains if not is_chain_true(chain)] == []
    assert not any(map(is_chain_true, ["2/3 = 0.67", "2/3 ≈ 0.66", "1/2 ≈ 0.50", "1 + 1 = 2 = 3"]))


def build_symbol_table(seed):
    """Return scikit-learn's value of each formula symbol, on random single-label data."""
    rng = np.random.default_rng(seed)
    data, beta = rng.integers(3, size=(2, 200)), rng.uniform(0.2, 3)
    tn, fp, fn, tp = metrics.multilabel_confusion_matrix(*data).reshape(-1, 4).T
    symbols = {"TP": tp, "FP": fp, "FN": fn, "TN": tn}
    symbols |= {f"all {name}": count.sum() for name, count in symbols.items()}
    for prefix, average in [("", None), ("micro ", "micro"), ("weighted ", "weighted")]:
        scores = metrics.precision_recall_fscore_support(*data, average=average)
        symbols |= dict(
            zip((prefix + n for n in ["precision", "recall", "F1"]), scores, strict=False)
        )
    one_vs_rest = [data == label for label in range(3)]
    return symbols | {
        "IoU": metrics.jaccard_score(*data, average=None),
        "specificity": [metrics.recall_score(*pair, pos_label=False) for pair in one_vs_rest],
        "MCC": [metrics.matthews_corrcoef(*pair) for pair in one_vs_rest],
        "support": np.bincount(data[0]),
        "predicted": np.bincount(data[1]),
        "number of samples": data.shape[1],
        "mistakes": (data[0] != data[1]).sum(),
        "accuracy": metrics.accuracy_score(*data),
        "F-beta": metrics.fbeta_score(*data, beta=beta, average=None),
        "beta": beta,
        "sum of ": np.sum,
    }


def evaluate_latex(latex, symbols):
    for pattern, python_source in [
        (r"F_1", "symbols['F1']"),
        (r"F_\\beta", "symbols['F-beta']"),
        (r"\\beta", "symbols['beta']"),
        (r"\\text\{(.+?)\}", r"symbols['\1']"),
        (r"\\times", "*"),
        (r"\^", "**"),
        (r"\}\{", ")/("),
        (r"\\frac\{", "(("),
        (r"\\sqrt\{", "sqrt(("),
        (r"\}", "))"),
    ]:
        latex = re.sub(pattern, python_source, latex)
    return eval(latex, {"symbols": symbols, "sqrt": np.sqrt})


@pytest.mark.parametrize("seed", range(3))
def test_every_formula_in_prose_matches_sklearn(seed):
    symbols = build_symbol_table(seed)
    formulas = [
        formula
        for page in prose.PAGES
        for formula in prose.FORMULA_PATTERN.findall(prose.read_prose(page))
    ]
    assert any("weighted recall" in formula for formula in formulas)
    for equation in (part for formula in formulas for part in formula.split(r"\qquad")):
        first, *others = (evaluate_latex(side, symbols) for side in equation.split("="))
        assert others, equation
        for other in others:
            np.testing.assert_allclose(other, first, err_msg=equation)
