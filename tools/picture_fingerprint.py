"""Fingerprint what an explorer shows, to detect a stale screenshot. nbval cannot compare one."""

import hashlib
import json
from html.parser import HTMLParser
from urllib.parse import unquote

SVG_URI_PREFIX = "data:image/svg+xml,"
INVISIBLE_TAGS = {"style", "script", "title", "desc"}
# The attributes that determine what a control displays.
VALUE_ATTRIBUTES = {"value", "min", "max", "placeholder"}
STATE_ATTRIBUTES = {"checked", "selected", "aria-pressed"}


class VisibleContentParser(HTMLParser):
    """Collect words and control values in `tokens`, including those in embedded SVG images."""

    def __init__(self):
        super().__init__()
        self.tokens = []
        self._invisible_depth = 0

    def handle_starttag(self, tag, attrs):
        self._invisible_depth += tag in INVISIBLE_TAGS
        for name, value in sorted((name, value or "") for name, value in attrs):
            if name in STATE_ATTRIBUTES or (tag == "input" and name in VALUE_ATTRIBUTES):
                self.tokens.append(f"{name}={value}")
            elif value.startswith(SVG_URI_PREFIX):
                self.tokens += extract_visible_tokens(unquote(value.removeprefix(SVG_URI_PREFIX)))

    def handle_endtag(self, tag):
        self._invisible_depth -= tag in INVISIBLE_TAGS

    def handle_data(self, data):
        if not self._invisible_depth:
            self.tokens += data.split()


def extract_visible_tokens(html):
    """Return the words and control values of `html`, in document order."""
    parser = VisibleContentParser()
    parser.feed(html)
    parser.close()
    return parser.tokens


def compute_picture_fingerprint(cell_source, fallback_html):
    """Hash `cell_source` and the visible text and values of the widget's `fallback_html`.

    CSS, class names, data attributes and chart coordinates do not affect the result.
    `cell_source` identifies a widget that has no HTML fallback, such as one from `interact`.
    """
    content = json.dumps([cell_source, extract_visible_tokens(fallback_html)])
    return hashlib.sha256(content.encode()).hexdigest()[:12]
