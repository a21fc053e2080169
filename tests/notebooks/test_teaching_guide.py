"""The teacher's guide names existing tabs and presets, asks first, and has correct numbers."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

import metricsteps as ms
from metricsteps.explore.challenges import CHALLENGES
from metricsteps.explore.widgets.steps import EXAMPLES

GUIDE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")


def parse_guide_table(heading):
    section = GUIDE.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")]
    assert rows[2:], heading
    return [[cell.strip() for cell in row] for row in rows[2:]]


def find_tab_names(text):
    return re.findall(r"\*\*(.+?)\*\*", text)


QUESTIONS = parse_guide_table("Questions for the room")
PLANS = {
    45: parse_guide_table("45 minutes"),
    90: parse_guide_table("45 minutes")[:6] + parse_guide_table("90 minutes")[1:],
}


@pytest.mark.parametrize("duration_minutes", PLANS)
def test_plan_covers_its_duration_and_names_existing_tabs_and_presets(duration_minutes):
    times = [tuple(map(int, minutes.split("–"))) for minutes, *_ in PLANS[duration_minutes]]
    assert (times[0][0], times[-1][1]) == (0, duration_minutes)
    assert all(before[1] == after[0] for before, after in pairwise(times))
    plan_text = " ".join(
        f"{question_text} {demo_text}" for _, question_text, demo_text in PLANS[duration_minutes]
    )
    assert find_tab_names(plan_text)
    assert set(find_tab_names(plan_text)) <= set(ms.explore.playground().tabs.titles)
    presets = re.findall(r" \*(?:challenge: )?([^*]+)\*", plan_text)
    assert presets and set(presets) <= {*EXAMPLES, *CHALLENGES}


def test_no_tab_shows_an_answer_before_its_question():
    playground, reports_shown, asked_numbers = ms.explore.playground(), [], []
    checked_examples = []
    for _, question_text, demo_text in PLANS[90]:
        assert set(find_tab_names(question_text)) <= {"Step by step"}
        for numbers in re.findall(r"(?i)questions? ((?:\d|, | and )+)", question_text):
            for number in re.findall(r"\d", numbers):
                asked_numbers.append(number)
                example = QUESTIONS[int(number) - 1][1]
                if report := EXAMPLES.get(example.strip("*")):
                    assert example in question_text and report.as_dict() not in reports_shown
                    checked_examples.append(example)
        for tab in find_tab_names(demo_text):
            playground.tabs.act(["open", tab])
            if report := getattr(playground.explorer, "report", None):
                reports_shown.append(report.as_dict())
    assert checked_examples
    assert asked_numbers == [row[0] for row in QUESTIONS]
    assert ms.examples.cat_dog_fox.as_dict() in reports_shown


def find_working(example, title):
    if title == "harmonic mean":
        return ms.harmonic_mean(*re.findall(r"[\d.]+", example))
    report = EXAMPLES[example.strip("*")]
    rows = [*report, report.micro, report.macro, report.weighted]
    rows += [report.samples] if report.is_multilabel else []
    return next(cell for row in rows for cell in row if cell.title == title)


@pytest.mark.parametrize("row", QUESTIONS, ids=lambda row: row[0])
def test_each_wrong_answer_is_diagnosed_as_the_named_mistake(row):
    _, example, title, answer, wrong_answers = row
    assert ms.check(find_working(example, title), answer).correct
    for entry in wrong_answers.split("; "):
        number, mistake_name = re.fullmatch(r"(\S+) \((.+)\)", entry).groups()
        assert mistake_name in ms.check(find_working(example, title), number).mistake


def test_matrix_edits_give_the_numbers_in_the_guide():
    before, after = ms.examples.cat_dog_fox, ms.from_matrix([[20, 0, 0], [0, 3, 5], [0, 0, 2]])
    scores = [f"{2 * row.tp}/{2 * row.tp + row.fp + row.fn}" for row in before]
    assert "{}, {} and {}".format(*scores) in GUIDE
    rises = {
        name: getattr(after, name).f1.value - getattr(before, name).f1.value
        for name in ["macro", "weighted", "micro"]
    }
    largest_rise = max(rises, key=rises.get).capitalize()
    assert f"{largest_rise} rises most, from {before.micro.f1:.2f} to {after.micro.f1:.2f}" in GUIDE
    traded = ms.from_matrix([[16, 0, 0], [0, 2, 0], [2, 0, 0]])
    conditions = list(CHALLENGES["accuracy up, macro F1 down"].evaluate_goals(traded))
    assert conditions and all(conditions)
    urgent = ms.examples.email["urgent"]
    assert f"precision of urgent is {urgent.tp}/{urgent.tp + urgent.fp}" in GUIDE
    assert f"that precision becomes {urgent.tp}/{urgent.tp + urgent.fn}" in GUIDE
