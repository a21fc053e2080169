"""Strip the markup that a console, a notebook or a typesetter adds to a table."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

from .html_tables import parse_html_rows

BORDER = "\x1f"  # replaces a drawn border between cells. Python treats it as whitespace.
MAX_SNIFFED_CHARACTERS = 100_000


class MarkupRule(NamedTuple):
    trigger: str  # the replacements apply only if this matches, because >50K is a real label
    replacements: dict[str, str | Callable[[re.Match[str]], str]]
    separator: str = ""


_KNITR_LINE = r"(?:##|#>)(?: .*+)?\n"
_HORIZONTAL_RULE = r"^(?=.*?[-=─═━╌]{3})[-=+|:─-╿ ]++$"
_MARKDOWN_RULE = r"^(?=.*\|)(?!-\|-)[|: ]*+-[-|: ]*+$"
_CAPTION = r"^(?:shape: \(.*|# (?:A tibble|Groups):.*|(?:(?:Name|Length): .*, )?dtype: \w+)$"
_CAPTION += r"|^[│|](?: --- +[┆│|])+\n.*|^(?: +<\w+>)+ *$"  # polars' and tibbles' types
_MULTICOLUMN = r"\\multicolumn\{(\d{1,3})\}\{[^}]*\}\{([^{}]*)\}"
_WEKA_ROW = r"^ *+((?:[0-9.]++ ++)++)\| ++[a-z]++ = (.*)"

# Lines are emptied, not removed, so that line numbers in messages stay correct.
MARKUP_RULES = {
    "ANSI colour codes": MarkupRule(r"\x1b\[", {r"\x1b\[[0-9;]*[mK]": ""}),
    "a code fence": MarkupRule(r"^```", {r"^```.*": ""}),
    "a quotation or a comment": MarkupRule(
        r"\A\s*+(?=([>#]))(?:\1(?: .*+)?\n\s*+)++\Z", {r"^ *+[>#] ?": ""}
    ),
    "knitr's output, between lines of code": MarkupRule(
        rf"\A(?:(?!##|#>).*+\n)*+(?:{_KNITR_LINE}){{2}}(?:{_KNITR_LINE}|.*\)\n|\s)*+\Z",
        {r"^(?:##|#>) ?": ""},
    ),
    "a console's prompts": MarkupRule(
        r"\A\s*+(?:>{1,3} [A-Za-z(]|(?:In ?|Out)\[\d*\]:)|^>{1,3}\s*+\Z",
        {r"^(?:>{1,3}|In ?\[\d*\]:)(?: ++[A-Za-z(](?!.*\[\[).*)? *$|^Out\[\d+\]:": ""},
    ),
    "HTML": MarkupRule(
        r"(?i)\A\s*+(?=<[a-z!?])(?s:.*?)<table\b",
        {
            r"(?s).+": lambda match: "".join(
                BORDER.join(row) + "\n" for row in parse_html_rows(match[0])
            )
        },
        BORDER,
    ),
    "a data frame's caption": MarkupRule(
        _CAPTION, {_CAPTION: lambda match: "\n" * match[0].count("\n")}
    ),
    "NumPy's commented header": MarkupRule(r"\A# ", {r"\A# ": ""}),
    "R's row and column numbers": MarkupRule(r"^ +\[,1\]|^ *\[1,\] ", {r"\[,\d+\]|\[\d+,\]": ""}),
    "brackets around each row": MarkupRule(
        r"\A\s*+(?:\[[-0-9.,; ]++\],?\s*+)++\Z", {r"[\[\],]": " ", ";": "\n"}
    ),
    "Weka's key": MarkupRule(
        r"<-- classified as *$",
        {
            r"^.*<-- classified as": "",
            _WEKA_ROW: lambda match: BORDER.join([f"Actual {match[2]}", *match[1].split()]),
        },
        BORDER,
    ),
    "LaTeX": MarkupRule(
        r"^ *\\begin\{tabular\}",
        {
            r"\\(?:begin|end)\{.*|\\(?:(?:top|c?mid|bottom)rule|[hc]line)\S*|\\\\": "",
            r"\\(?:text[a-z]{2}|multirow(?:\[.\])?\{\d+\}\{[^}]*\})\{([^{}]*)\}|\\bfseries": r"\1",
            _MULTICOLUMN: lambda match: match[2] + "&" * (int(match[1]) - 1),
            r"(?<!\\)&": BORDER,
            r"\\([_&%#$])": r"\1",
        },
        BORDER,
    ),
    "Markdown": MarkupRule(
        _MARKDOWN_RULE,
        {
            rf"\A((?:(?!{_MARKDOWN_RULE}).*+\n)*+).*": r"\1",  # later, | - | - | is a row
            _HORIZONTAL_RULE: "",
            r"(?<!\\)\|": BORDER,
            rf"(?<={BORDER}) *+\*\*([^{BORDER}\n]*)\*\* *(?={BORDER})": r"\1",
            r"\\([!-/:-@\[-`{-~])|&#?\w{1,8};": lambda match: match[1] or html.unescape(match[0]),
        },
        BORDER,
    ),
    "a box": MarkupRule(r"^ *[+┌╒┏╭][-─═━]", {_HORIZONTAL_RULE: "", r"[|│┆┃]": BORDER}, BORDER),
    "rules": MarkupRule(_HORIZONTAL_RULE, {_HORIZONTAL_RULE: ""}),
}
_SEPARATOR_LINE = re.compile(r'"?sep=([\t -~])"?[,;\t]*(?=\n)')  # Excel's
_TRUNCATION_NOTICE = re.compile(
    r"^(?:only showing top|#.{,9}\d+ more (?:rows|var)| \[ reached ).*", re.M
)


def strip_markup(text: str) -> tuple[str, str]:
    """Return `text` without markup, and the cell separator that the markup implies, or ""."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.removeprefix("\ufeff").removesuffix("\x1a")  # DOS's end of file
    text += "" if text.endswith("\n") else "\n"
    if separator_line := _SEPARATOR_LINE.match(text):
        return text[separator_line.end() :], separator_line[1]
    if notice := _TRUNCATION_NOTICE.search(text[-1000:]):
        raise ValueError(f"The table is cut short ({notice[0][:40]!r}). Save all of it as CSV.")
    separator = ""
    for trigger, replacements, rule_separator in MARKUP_RULES.values():
        sample = text[: text.rfind("\n", 0, MAX_SNIFFED_CHARACTERS) + 1 or MAX_SNIFFED_CHARACTERS]
        if not (separator and rule_separator) and re.search(trigger, sample, re.MULTILINE):
            for pattern, replacement in replacements.items():
                text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
            separator = separator or rule_separator
    return text, separator
