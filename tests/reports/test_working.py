import copy
import math
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import metricsteps as ms
from metricsteps.examples import cat_fish_hen, multilabel, two_tables
from random_cases import iter_workings

ORDERINGS = [operator.lt, operator.le, operator.gt, operator.ge]


def test_a_working_acts_as_its_number():
    w = cat_fish_hen.accuracy
    assert (float(w), round(w, 1), f"{w:.1%}", f"{w}") == (0.48, 0.5, "48.0%", str(w))
    assert int(cat_fish_hen["cat"].support) == 6
    assert w == 0.48 and w == Fraction(12, 25) and w == cat_fish_hen.micro.f1
    assert w != 0.4800001 and w != "0.48" and w != np.int64(0)
    assert 0 < w <= 0.48 <= w < math.inf and not w < 0.48 and not w > 0.48
    assert max(cat_fish_hen, key=lambda row: row.f1).name == "hen"


def test_it_equals_both_its_exact_value_and_sklearns_float():
    w = ms.explain([2, 0, 3, 3, 1, 3, 2, 0], [2, 0, 2, 3, 3, 0, 3, 0]).macro.precision
    assert float(w) < 0.375 and w == 0.375 and w == float(w)


def test_working_is_unhashable():
    with pytest.raises(TypeError, match="unhashable"):
        hash(cat_fish_hen.accuracy)


def test_an_undefined_working_compares_like_nan():
    w = ms.explain([0, 1], [1, 1], zero_division=math.nan)[0].precision
    assert w.value is None and math.isnan(w) and w != w
    assert not any(op(w, 0.5) or op(cat_fish_hen.accuracy, w) for op in ORDERINGS)


def test_working_renders_as_text_and_latex():
    w = cat_fish_hen["cat"].precision
    assert w.text().split("\n") == [
        "Of everything predicted as cat, the share that truly is cat.",
        "precision of cat = TP/predicted",
        "                 = TP/(TP + FP)",
        "                 = 4/(4+9)",
        "                 = 4/13",
        "                 ≈ 0.31",
    ]
    assert w.latex() == r"\frac{4}{4+9} = \frac{4}{13} \approx 0.31"


def test_a_numbered_class_is_not_mistaken_for_a_count():
    assert multilabel[2].support.text().startswith("How many samples truly are class 2:")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cat_fish_hen["dog"], "no class 'dog'. The classes are 'cat'"),
        (lambda: cat_fish_hen.samples, "Only multilabel"),
        (lambda: cat_fish_hen.micro.f1.by_sample, "multilabel"),
        (lambda: multilabel[4].f1.by_harmonic_mean, "TP above 0"),
        (lambda: multilabel.sample(3), "from 0 to 2"),
        (lambda: two_tables.accuracy, "no accuracy"),
    ],
)
def test_unavailable_value_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_class_is_found_by_name_or_label():
    assert cat_fish_hen[2].name == cat_fish_hen["hen"].name == "hen"
    assert "hen" in cat_fish_hen and "dog" not in cat_fish_hen
    assert multilabel.matrix is None and two_tables.matrix is None


def render_all_text(r):
    return str(r), r.notes, [w.text() for w in iter_workings(r)]


@pytest.mark.parametrize("dtype", [np.int64, np.int32, bool, float])
@pytest.mark.parametrize("shape", [(9,), (400,), (9, 3)])
def test_report_is_unaffected_by_input_mutation(dtype, shape):
    true, pred = np.random.default_rng(0).integers(0, 2, (2, *shape)).astype(dtype)
    for weights in None, np.arange(shape[0]), np.arange(shape[0]) / 4:
        expected = render_all_text(ms.explain(true, pred, sample_weight=weights, labels=[1, 0]))
        inputs = copy.deepcopy([true, pred, weights, [1, 0]])
        r = ms.explain(*inputs[:2], sample_weight=inputs[2], labels=inputs[3])
        for sequence in inputs:
            if sequence is not None:
                sequence[:] = [1]
        assert render_all_text(r) == expected


def test_matrices_are_not_shared_with_the_caller():
    cells, indicators = np.array([[4, 1], [2, 3]]), sparse.csr_array(np.eye(2, dtype=bool))
    r, multilabel_report = ms.from_matrix(cells), ms.explain(indicators, indicators)
    cells[:] = r.matrix[:] = indicators.data[:] = 0
    assert r.matrix.tolist() == [[4, 1], [2, 3]] and multilabel_report.micro.support == 2


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_reports_and_workings_can_be_pickled_and_copied(clone):
    for r in cat_fish_hen, multilabel:
        assert render_all_text(r) == render_all_text(clone(r))
    for w in multilabel.micro.f1, ms.harmonic_mean(0.6, 1), ms.from_scores([0.5], [2]).weighted:
        assert clone(w)._repr_html_() == w._repr_html_()


def test_names_are_escaped_in_notebook():
    html = ms.from_matrix([[1, 0], [1, 0]], target_names=["<i>x", "$5-$10"])._repr_html_()
    assert "&lt;i&gt;x" in html and "<i>x" not in html and "$5-$10" not in html
