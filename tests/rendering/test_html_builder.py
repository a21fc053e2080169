import pytest
from bs4 import BeautifulSoup

from metricsteps.rendering.html_builder import build_element, build_html, build_table, build_th

NAME = """<b a="1">&amp; 'x' $5-$10 \\(y\\)"""


def parse_html(markup):
    return BeautifulSoup(markup, "html.parser")


@pytest.mark.parametrize(
    "markup",
    [
        build_html(t'<p title="{NAME}">{NAME}</p>'),
        build_html(t"<p title='{NAME}'>{[t'{NAME}', None, False]}</p>"),
        build_element("p", NAME, title=NAME),
    ],
)
def test_text_is_escaped_for_html_and_mathjax(markup):
    paragraph = parse_html(markup).p
    assert (paragraph["title"], paragraph.get_text()) == (NAME, NAME)
    assert not any(piece.count("$") > 1 or "\\(" in piece for piece in paragraph.strings)


@pytest.mark.parametrize(
    "markup", [build_html(t'<text x="{1.25:.1f}">{NAME}</text>'), build_element("text", NAME)]
)
def test_text_only_tags_get_no_child_elements(markup):
    assert parse_html(markup).find("text").contents == [NAME]


def test_concatenated_markup_is_escaped():
    assert parse_html(build_html(build_element("b", "x") + NAME)).b is None


def test_a_table_has_its_head_and_bodies():
    markup = parse_html(
        build_table(
            [[build_th("a"), 1]], [[NAME, 2]], head=[[build_th("x", colspan=2)]], class_="c"
        )
    )
    assert [len(part.find_all("td")) for part in markup.table.children] == [0, 1, 2]
    assert markup.table["class"] == ["c"] and markup.th["colspan"] == "2"
    assert markup.find_all("td")[1].get_text() == NAME
