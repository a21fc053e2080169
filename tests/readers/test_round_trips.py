"""Each format in which pandas and polars write a matrix is read back as the same matrix."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import metricsteps as ms
from metricsteps.validation.errors import AmbiguousInputError
from random_cases import list_seeds

LABELS = [
    [0, 1, 2, 3],
    [1, 2, 3, 4],
    [-1, 1, 10, 200],
    [False, True],
    ["ash", "elm", "oak", "yew"],
    ["big cat", "class 2", "dog", "small red fox"],
    ["<=50K", ">50K", "#1", "-"],
    ["杨树", "松树", "榆树", "橡树"],
]
COLUMN_HEADINGS = [("actual", "predicted"), ("y_true", "y_pred"), ("True label", "Predicted label")]


def generate_samples(seed):
    """Return the rng and samples, where a class may be never predicted or never true."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(LABELS[seed % len(LABELS)])[: rng.integers(2, 5)]
    cells = rng.integers(1, rng.choice([4, 30, 150]), (len(labels),) * 2)
    cells *= (rng.random(cells.shape) < 0.8) | np.eye(len(labels), dtype=bool)
    index = rng.integers(1, len(labels))
    match rng.integers(5):
        case 0:
            cells[:, index] = 0
        case 1:
            cells[index] = 0
        case 2:
            cells[:, 1:] = 0
    cells[:2, 0] += [1, 2]  # a table of one class and its totals is four equal counts
    pairs = rng.permutation(np.repeat(np.arange(cells.size), cells.ravel()))
    columns = (np.array(labels)[codes] for codes in np.divmod(pairs, len(labels)))
    return rng, pd.DataFrame(
        dict(zip(COLUMN_HEADINGS[rng.integers(len(COLUMN_HEADINGS))], columns, strict=True))
    )


def serialize_xlsx(table):
    table.to_excel(file := io.BytesIO())
    return file.getvalue()


def format_polars_frame(frame):
    with pl.Config(tbl_rows=-1):
        return str(frame)


WRITERS = {
    "csv": lambda table: table.to_csv(),
    "semicolons": lambda table: table.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
    "clipboard": lambda table: table.to_csv(sep="\t"),
    "printed": lambda table: table.to_string(),
    "xlsx": serialize_xlsx,
    "latex": lambda table: table.to_latex(),
    "html": lambda table: table.to_html(),
}


def iter_crosstabs(rng, data):
    true, pred = data.columns
    table = pd.crosstab(data[true], data[pred])
    order = rng.permutation(table.shape[1])
    name = rng.choice(["All", "Total", "Overall", "∑", "Gesamt", "合计"])
    yield "crosstab", table
    yield "reordered", table.iloc[:, order]
    yield "unnamed", pd.crosstab(data[true].to_numpy(), data[pred].to_numpy())
    margins = pd.crosstab(data[true], data[pred], margins=True, margins_name=name)
    yield "margins", margins
    yield "moved margins", margins.iloc[:, rng.permutation(margins.shape[1])]
    yield "pivot", data.value_counts().unstack()
    yield "reset", table.reset_index()


def iter_frequency_tables(data):
    groups = data.groupby(list(data.columns))
    yield "size", groups.size()
    yield "value_counts", data.value_counts()
    yield "frame", groups.size().reset_index(name="n")


def iter_polars_forms(data):
    true, pred = data.columns
    frequencies = pl.DataFrame(data.to_dict("list")).group_by(true, pred, maintain_order=True).len()
    for name, frame in [
        ("tally", frequencies),
        ("pivot", frequencies.pivot(pred, index=true, values="len")),
    ]:
        yield f"polars {name} csv", frame.write_csv()
        yield f"polars {name} printed", format_polars_frame(frame)
        with pl.Config(tbl_formatting="MARKDOWN"):
            yield f"polars {name} markdown", format_polars_frame(frame)


def iter_forms(rng, data):
    for kind, table in [
        *iter_crosstabs(rng, data),
        *iter_frequency_tables(data),
        ("samples", data),
    ]:
        for writer, write in WRITERS.items():
            is_skipped = (writer == "html" and table.ndim == 1) or (
                writer in ("xlsx", "latex", "html") and rng.random() < 0.7  # these are slow
            )
            if not is_skipped:
                yield f"{kind} {writer}", write(table)
    yield from iter_polars_forms(data)


def read_content(content):
    """Read `content`, with rows="true" if its orientation is not stated."""
    content = content.encode() if isinstance(content, str) else content
    try:
        return ms.read(io.BytesIO(content))
    except AmbiguousInputError as error:
        if "rows" not in error.choices:
            raise
    return ms.read(io.BytesIO(content), rows="true")


def get_pair_counts(report):
    names = [name.lower() for name in report.names]  # polars writes true
    return {(names[i], names[j]): report.matrix[i, j] for i, j in np.argwhere(report.matrix)}


@pytest.mark.parametrize("seed", list_seeds(40, quick=len(LABELS)))
def test_written_table_round_trips(seed):
    rng, data = generate_samples(seed)
    expected = dict(data.astype(str).map(str.lower).value_counts())
    failures = []
    written_forms = list(iter_forms(rng, data))
    assert written_forms
    for form, content in written_forms:
        try:
            if (actual := get_pair_counts(read_content(content))) != expected:
                failures.append(("MISREAD", form, content, actual))
        except ValueError as error:
            failures.append(("rejected", form, content, str(error)))
    assert not failures
