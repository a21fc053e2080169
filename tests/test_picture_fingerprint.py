"""A screenshot's fingerprint depends on the visible text and values, and on nothing else."""

import pytest

import metricsteps as ms
from picture_fingerprint import compute_picture_fingerprint, extract_visible_tokens

SAMPLE_HTML = (
    '<style>.a{color:red}</style><div class="a" style="top:0" data-do="x">F1 is <b>0.75</b>'
    '<input type="range" value="3"><button aria-pressed="true">Recall</button>'
    '<select><option selected="">cat</option></select><svg><title>Tooltip</title></svg></div>'
)


def get_fallback_html(explorer):
    return explorer._repr_mimebundle_()[0]["text/html"]


def is_fingerprint_changed(html, changed_html):
    assert html != changed_html
    return compute_picture_fingerprint("", html) != compute_picture_fingerprint("", changed_html)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("color:red", "color:blue", False),
        ('class="a"', 'class="b"', False),
        ("top:0", "top:1px", False),
        ('data-do="x"', 'data-action="y"', False),
        ("Tooltip", "Hint", False),
        ("0.75", "0.76", True),
        ("F1 is", "F2 is", True),
        ('value="3"', 'value="4"', True),
        ('aria-pressed="true"', 'aria-pressed="false"', True),
        (' selected=""', "", True),
    ],
)
def test_only_visible_changes_alter_fingerprint(old, new, expected):
    assert is_fingerprint_changed(SAMPLE_HTML, SAMPLE_HTML.replace(old, new)) is expected


@pytest.mark.parametrize(("old", "new"), [("font-size:", "font-weight:"), ("ms-page", "ms-other")])
def test_css_or_class_change_in_explorer_keeps_fingerprint(old, new):
    html = get_fallback_html(ms.explore.averages())
    assert not is_fingerprint_changed(html, html.replace(old, new))


def test_changed_count_in_explorer_alters_fingerprint():
    before, after = (
        get_fallback_html(ms.explore.averages(ms.from_matrix([[count, 1], [2, 3]])))
        for count in (17, 18)
    )
    assert is_fingerprint_changed(before, after)
    assert {"value=17", "0.87"} <= set(extract_visible_tokens(before))


def test_cell_source_alters_fingerprint():
    assert compute_picture_fingerprint("a", "") != compute_picture_fingerprint("b", "")
