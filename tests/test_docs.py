"""The manual's examples run and print the documented output, and its links resolve."""

import re
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL_PAGES = sorted((ROOT / "docs").glob("*.md"))
PAGES = [README, ROOT / "CONTRIBUTING.md", *MANUAL_PAGES]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n?```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!https?:)([^)]+)\)")


def read_page(page):
    return page.read_text(encoding="utf-8")


def split_stripped_lines(output):
    return [line.rstrip() for line in output.strip("\n").splitlines()]


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_page(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


EXAMPLE_PAGES = [page for page in PAGES if "```python" in read_page(page)]
LINKS = [(page, link) for page in PAGES for link in RELATIVE_LINK.findall(read_page(page))]


def test_examples_outputs_and_links_are_discovered():
    assert README in EXAMPLE_PAGES
    assert any(expected_output for _, expected_output in EXAMPLE.findall(read_page(README)))
    assert any(".md#" in link for _, link in LINKS)


@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=lambda page: page.name)
def test_examples_print_documented_output(page, tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    examples, namespace = EXAMPLE.findall(read_page(page)), {}
    assert len(examples) == read_page(page).count("```python")
    for code, expected_output in examples:
        exec(code, namespace)
        output = capsys.readouterr().out
        if expected_output:  # an example without a text block only has to run
            assert split_stripped_lines(output) == split_stripped_lines(expected_output), code


def is_link_valid(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if target.exists() and anchor and target.suffix == ".md":
        return anchor in list_anchors(target)
    return target.exists()


def test_relative_links_resolve():
    assert [(page.name, link) for page, link in LINKS if not is_link_valid(page, link)] == []
    assert not is_link_valid(README, "docs/missing.md")
    assert not is_link_valid(README, "docs/install.md#missing")


def test_readme_links_to_every_manual_page():
    assert MANUAL_PAGES
    readme = read_page(README)
    assert [page.name for page in MANUAL_PAGES if f"docs/{page.name}" not in readme] == []
