import json
import re

import pytest

import metricsteps as ms

MACRO_F1 = ms.examples.cat_fish_hen.macro.f1


def get_client_text(widget):
    """Return all text sent to the browser or a saved notebook, except CSS and JavaScript."""
    state = {key: value for key, value in widget.get_state().items() if key not in ("_css", "_esm")}
    data, _ = widget._repr_mimebundle_()
    text = json.dumps(
        [state | {"layout": None}, data["text/html"], data["text/plain"]], ensure_ascii=False
    )
    return re.sub("<[^>]*>", "", text)


def test_solution_is_sent_only_on_request():
    widget = ms.explore.practice(MACRO_F1, "How good is <it>?")
    assert "How good is &lt;it&gt;?" in get_client_text(widget)
    assert "plain mean" not in get_client_text(widget)
    widget.act(["hint"])
    assert "plain mean" in get_client_text(widget) and "8/19" not in get_client_text(widget)
    widget.act(*[["hint"]] * 20, ["answer", "0.48"])
    text = get_client_text(widget)
    assert "8/19" in text and "instead of macro" in text and "No more hints" in text
    assert "0.47" not in text and "2223" not in text
    widget.act(["solution"])
    assert "1034/2223" in get_client_text(widget)
    assert "2223" not in widget._repr_mimebundle_()[0]["text/html"]


def test_moving_to_another_exercise_clears_feedback():
    problems = ms.problems(3, seed=1)
    widget = ms.explore.practice(problems)
    widget.act(["answer", str(problems[0].answer.value)], ["solution"])
    assert "Right." in get_client_text(widget)
    widget.act(["move", -1])
    text = get_client_text(widget)
    assert "3 of 3" in text and problems[2].question in text
    assert "Right." not in text and problems[2].answer.shown not in text


def test_generated_problems_follow_topic_and_level():
    widget = ms.explore.practice()
    widget.act(["topic", "samples"], ["level", "3"])
    first = widget.exercise
    widget.act(["next"])
    assert widget.exercise is not first and not widget.error_message
    assert (widget.exercise.topic, widget.exercise.level) == ("samples", 3)


def test_generated_practice_has_constant_static_fallback():
    first, second = (ms.explore.practice()._repr_mimebundle_()[0] for _ in range(2))
    assert first["text/html"] == second["text/html"]


@pytest.mark.parametrize(
    "arguments", [(ms.examples.cat_fish_hen,), ([],), (0.5,), (None, "Why?"), (MACRO_F1, 3)]
)
def test_invalid_arguments_raise_type_error(arguments):
    with pytest.raises(TypeError, match="r.macro.f1"):
        ms.explore.practice(*arguments)


def test_typing_clears_verdict_and_keeps_diagnosis():
    widget = ms.explore.practice(MACRO_F1)
    widget.act(["answer", "1034/2223"])
    assert "Right" in get_client_text(widget)
    widget.act(["typing", ""])
    assert "Right" not in get_client_text(widget)
    widget.act(["answer", "0.528"], ["typing", ""])
    assert "You answered 0.528" in get_client_text(widget)
