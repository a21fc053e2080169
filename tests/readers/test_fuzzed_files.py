"""Every input gives a report, or a ValueError that the library raises explicitly."""

import io
import random
import traceback

import pytest

import metricsteps as ms

SEED_TEXTS = [
    "y_true,y_pred\ncat,cat\ndog,cat\nhen,hen\n",
    "Title\nid;true;pred;sample_weight\n1;10;10;0.5\n2;2;10;2\n3;2;2;1\n",
    'text,label,prediction,p\n"a, b",1,1,0.9\n"c",0,1,0.6\nd,0,0,0.1\n',
    "true\tpred\na|b\ta\n\tb\nb\tb\n",
    "true\\pred,cat,dog,Total\ncat,4,1,5\ndog,2,3,5\nTotal,6,4,10\n",
    ",,Predicted\n,,a,b\nActual,a,4,1\n,b,2,3\n",
    "Predicted  0  1\nActual\n0  4  1\n1  2  3\n",
    "array([[4, 1, 1],\n       [6, 2, 2],\n       [3, 0, 6]])",
    "4 1\n2 3",
    "| |a|b|\n|-|-|-|\n|a|4|1|\n|b|2|3|",
]
FRAGMENTS = [
    *',;\t|\n\r "\\/[]-.0019é猫→²٣\xa0\ufeff',
    "\r\n",
    "1e999",
    "1e3",
    "nan",
    "TRUE",
    "Total",
]
FRAGMENTS += ["Actual", "pred", "1.0", "9" * 30, "sep=", "```", "support"]
OPTIONS = [{}, {}, {"rows": "true"}, {"label_separator": "|"}, {"lookalikes": "merge"}]


def generate_mutated_text(rng):
    text = rng.choice(SEED_TEXTS)
    for _ in range(rng.randint(1, 4)):
        index = rng.randrange(len(text) + 1)
        fragment = rng.choice([rng.choice(FRAGMENTS), "", text[rng.randint(0, index) : index]])
        text = text[:index] + fragment + text[index + rng.choice([0, 0, 1, 1, 5]) :]
    return text


def read_or_check_error(file, options):
    try:
        report = ms.read(file, **options)
    except ValueError as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        assert "metricsteps" in frame.filename and frame.line.startswith("raise "), error
        assert "\n" not in str(error)
        return None
    return str(report), report.notes


@pytest.mark.parametrize("seed", range(4))
def test_mutated_text_gives_report_or_library_error(seed):
    rng, accepted_count = random.Random(seed), 0
    for _ in range(500):
        text, options = generate_mutated_text(rng), rng.choice(OPTIONS)
        accepted_count += read_or_check_error(io.StringIO(text), options) is not None
    assert accepted_count > 50


def test_mutated_bytes_give_report_or_library_error():
    rng, accepted_count = random.Random(0), 0
    for _ in range(200):
        data = bytearray(rng.choice(SEED_TEXTS).encode(rng.choice(["utf-8", "utf-16", "gbk"])))
        data[rng.randrange(len(data))] = rng.randrange(256)
        file = io.BytesIO(data[: rng.randint(len(data) - 3, len(data))])
        accepted_count += read_or_check_error(file, {}) is not None
    assert 0 < accepted_count < 200
