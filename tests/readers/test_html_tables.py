import io
import re

import pandas as pd
import pytest

import metricsteps as ms

CELLS, NAMES = [[13, 4], [2, 21]], ["<5 kg", "big dog"]
AXES = (pd.MultiIndex.from_product([[axis], NAMES]) for axis in ("Actual", "Predicted"))
FRAME = pd.DataFrame(CELLS, *AXES)
HTML = FRAME.to_html()
FORMS = {
    "pandas": HTML,
    "notebook": FRAME._repr_html_(),
    "transposed": FRAME.T.to_html(),
    "upper case": re.sub(r"<[^>]*>", lambda tag: tag[0].upper(), HTML),
    "no end tags": re.sub(r"</t[dhr]>", "", HTML),
    "> in an attribute": HTML.replace("<td>", '<td title="n > 0">'),
    "inline tags": re.sub(r"<td>(\d)", r"<td><!-- <td>9 --><b>\1</b>", HTML),
    "line break": HTML.replace("big dog", "big<br>\n dog"),
    "document": f"<!DOCTYPE html><title>Run</title><script>1<2</script><h1>Run</h1>{HTML}<p>End",
    "one long line": HTML.replace("\n", " " * 10_000),
    "spanning corner": (
        "<table><caption>Results</caption><tr><th rowspan=2 colspan=2><th colspan=2>Predicted"
        "<tr><th>&lt;5 kg<th>big dog<tr><th rowspan=0>Actual<th>&lt;5 kg<td>13<td>4"
        "<tr><th>big dog<td>2<td>21</table>"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_html_table_is_read_as_matrix(form):
    report = ms.read(io.StringIO(FORMS[form]))
    assert (report.names, report.matrix.tolist()) == (NAMES, CELLS)


def test_two_html_tables_raise_error():
    with pytest.raises(ValueError, match="2 matrices"):
        ms.read(io.StringIO(HTML * 2))


def test_span_padding_limit_raises_error(monkeypatch):
    monkeypatch.setattr("metricsteps.readers.html_tables.MAX_PADDING_CELLS", 2000)
    with pytest.raises(ValueError, match="colspan and rowspan"):
        ms.read(io.StringIO("<table>" + "<tr><td colspan=999999999>1" * 3))
