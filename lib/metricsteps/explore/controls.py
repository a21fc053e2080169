"""HTML controls. Each takes an action: its name, then the first arguments of its handler.

The control's value, as text, is the handler's last argument.
"""

import json
from collections.abc import Mapping
from typing import Any

from ..rendering.html_builder import Html, build_element, build_html

type Action = tuple[Any, ...]


def serialize_action(action: Action) -> str:
    """Return the value of the `data-do` attribute, which binds an element to `action`."""
    return json.dumps(action)


def render_button(
    content: Any,
    action: Action,
    *,
    aria_label: str = "",
    is_disabled: bool = False,
    **attributes: Any,
) -> Html:
    """Render a button. Give `aria_label` if `content` alone does not describe it."""
    return build_element(
        "button",
        content,
        type="button",
        data_do=serialize_action(action),
        aria_label=aria_label or None,
        aria_disabled=is_disabled and "true",  # the `disabled` attribute would drop keyboard focus
        **attributes,
    )


def render_toggle_button(
    content: Any,
    action: Action,
    is_pressed: bool,
    aria_label: str = "",
    css_class: str = "",
    **attributes: Any,
) -> Html:
    return render_button(
        content,
        action,
        aria_label=aria_label,
        aria_pressed="true" if is_pressed else "false",
        class_=css_class or None,
        **attributes,
    )


def render_tabs(label: str, action: Action, choices: Mapping[str, str], selected: str) -> Html:
    """Render a row of toggle buttons. `choices` maps each value to its label."""
    buttons = (
        render_toggle_button(text, (*action, value), value == selected)
        for value, text in choices.items()
    )
    return build_html(t'<span class="ms-tabs" role="group" aria-label="{label}">{buttons}</span>')


def render_dropdown(label: str, action: Action, choices: Mapping[str, str], selected: str) -> Html:
    """Render a `select` element. `choices` maps each value to its label."""
    options = (
        build_element("option", text, value=value, selected=value == selected and "")
        for value, text in choices.items()
    )
    return build_html(
        t'<label class="ms-field">{label} '
        t'<select aria-label="{label}" data-do="{serialize_action(action)}">'
        t"{options}</select></label>"
    )


def render_checkbox(aria_label: str, action: Action, is_checked: bool, is_disabled: bool) -> Html:
    attributes = [is_checked and t' checked=""', is_disabled and t' disabled=""']
    return build_html(
        t'<input type="checkbox" aria-label="{aria_label}" '
        t'data-do="{serialize_action(action)}"{attributes}>'
    )


def render_slider(
    label: str,
    action: Action,
    value: float,
    minimum: float,
    maximum: float,
    step: float = 1,
    value_text: str = "",
) -> Html:
    value_text = value_text or str(value)
    return build_html(
        t'<label class="ms-slider"><span>{label}</span><input type="range" min="{minimum}" '
        t'max="{maximum}" step="{step}" value="{value}" aria-label="{label}" '
        t'aria-valuetext="{value_text}" data-do="{serialize_action(action)}">'
        t"<b>{value_text}</b></label>"
    )


def render_text_input(aria_label: str, action: Action, value: str, placeholder: str = "") -> Html:
    """Render an input that sends its text at every key press."""
    return build_html(
        t'<input type="text" value="{value}" aria-label="{aria_label}" placeholder="{placeholder}" '
        t'data-do="{serialize_action(action)}">'
    )


def render_answer_form(label: str, action: Action, key: str) -> Html:
    """Render a form that sends "typing" at a key press, and its text on submit.

    A new `key` clears the input.
    """
    return build_html(
        t'<form data-do="{serialize_action(action)}" data-key="{key}"><label>{label} '
        t'<input type="text" autocomplete="off"></label> <button>Check</button></form>'
    )


def render_copyable_code(code: str) -> Html:
    return build_html(
        t'<div class="ms-code"><button type="button" data-copy="">Copy</button>'
        t'<code tabindex="0">{code}</code></div>'
    )
