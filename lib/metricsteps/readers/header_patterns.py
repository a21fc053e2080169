"""Recognize the headings of true labels, predictions and counts."""

import re
import unicodedata

from ..validation.margins import is_total_label

_AXIS_WORDS = {
    "true": "true|truth|actuals?|gold(?:standard)?|groundtruth|gt|reference|expected|observed|real"
    "|targets?|真实|真實|实际|實際|真值",
    "predicted": "pred(?:s|ict(?:ed|ions?)?)?|modelprediction|hat|guess|(?:模型)?(?:预测|預測)",
}
_LABEL_NOUNS = "labels?|class(?:es)?|category|values?|标签|標籤|类别|類別|结果|結果|值"
_HEADING_PATTERNS = {
    axis: re.compile(f"(?:y|{_LABEL_NOUNS})?(?:{words})(?:y|{_LABEL_NOUNS})?")
    for axis, words in _AXIS_WORDS.items()
}
_PREFIX_SEPARATOR = r"[\s:：=_]+|(?<=[一-鿿])[为為]?"
_PREFIX_PATTERNS = {
    axis: re.compile(f"(?i)(?:y_)?(?:{words})(?:{_PREFIX_SEPARATOR})(.+)")
    for axis, words in _AXIS_WORDS.items()
}

OPPOSITE_AXIS = {"true": "predicted", "predicted": "true"}
SAMPLE_WEIGHT_HEADINGS = {"sampleweight", "sampleweights", "样本权重", "樣本權重"}
COUNT_HEADINGS = {"n", "count", "counts", "freq", "frequency", "数量", "數量", "频数", "頻數"}


def normalize_heading(heading: str) -> str:
    """Keep only the case-folded letters and digits, so that 'Y True' matches y_true."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def classify_heading(heading: str) -> str | None:
    """Return the axis that `heading` names: "true", "predicted" or None."""
    normalized = normalize_heading(heading)
    return next(
        (axis for axis, pattern in _HEADING_PATTERNS.items() if pattern.fullmatch(normalized)), None
    )


def strip_axis_prefix(names: list[str]) -> tuple[str | None, list[str]]:
    """Return the axis that the prefix of `names` states, and the names without the prefix.

    'Actual cat', 'Actual dog', 'Total' give "true", and cat, dog and Total.
    """
    for axis, prefix in _PREFIX_PATTERNS.items():
        matches = list(map(prefix.fullmatch, names))
        if (
            any(matches)
            and all(matches[:-1])
            and (matches[-1] or matches[2:] or is_total_label(names[-1]))
        ):
            return axis, [prefix.sub(r"\1", name) if prefix.match(name) else name for name in names]
    return None, names
