"""Recognize unsupported formats, only to name the function that accepts their data."""

import re

from .tokenizer import Grid

COUNT_NAME_PATTERNS = [
    rf"(?i)\b(?:{name})\b" for name in (r"tp|true.pos\w*", r"fp|false.pos\w*", r"fn|false.neg\w*")
]
IMBALANCED_LEARN_HEADER = r"\bpre\s+rec\s+spe\s+f1\b"
JSON_OR_PYTHON = r"\A[\s\[]*+\{|\A\s*+\w++ *= *\[(?!\s*\[)"
SCORE_WORD = r"(?i:prec(?:ision)?|rec(?:all)?|fb?1|f[-_ ]?(?:score|measure)|m?ap|iou|dice)"
SCORE_LETTER = r"""[PRF]|(?<=["'])[prf](?=["']:)"""  # in lower case only as a dict's key
SCORE_NAME = rf"(?<![^\W_])(?:{SCORE_WORD}|{SCORE_LETTER})(?![^\W_])"
ONE_SCORE_TABLE = rf"(?im)^ ?(?:\w++ )?{SCORE_WORD}(?:.score)?(?: support)?\n.*[0-9][.,%]"


def get_format_advice(grid: Grid) -> str:
    """Return the message for a `grid` that no reader accepts, or "" if its format is unknown."""
    text = "\n".join(" ".join(row.cells)[:1000] for row in grid.head)
    if all(re.search(pattern, text) for pattern in COUNT_NAME_PATTERNS):
        return (
            "These are counts of TP, FP and FN. Pass them to ms.from_counts(tp, fp, fn), with a "
            "list of each for several classes, or to ms.from_matrix([[TN, FP], [FN, TP]])."
        )
    if re.search(IMBALANCED_LEARN_HEADER, text):
        return (
            "This is imbalanced-learn's report. Paste scikit-learn's classification_report "
            "instead, or average a column with ms.from_scores(scores, support)."
        )
    if _contains_class_scores(text):
        return (
            "These look like class scores, in a layout that is not read as a report. Pass one "
            "score for each class, from 0 to 1, to ms.from_scores(scores, support)."
        )
    if re.search(JSON_OR_PYTHON, text):
        return (
            "This is JSON or Python, but neither a report nor a matrix. Save predictions as two "
            "columns of a CSV, or pass them to ms.explain(y_true, y_pred)."
        )
    return ""


def _contains_class_scores(text: str) -> bool:
    """Return whether `text` has more numbers than one model's scores, and is no training log."""
    score_count = len(set(re.findall(SCORE_NAME, text)))
    number_counts = [len(re.findall(r"(?<![\w.,])[0-9]", line)) for line in text.split("\n")]
    has_rows = sum(count >= 2 for count in number_counts) >= 2
    is_table = score_count >= 2 and (has_rows or sum(number_counts) >= 6)
    is_training_log = re.search(r"(?i)\bepoch", text)
    return bool(is_table or re.search(ONE_SCORE_TABLE, text)) and not is_training_log
