"""The manual's examples run, its links lead somewhere, and its table of figures is the code's."""

import doctest
import re
import shlex

import pytest

from docs.tables import tables
from tests.support.helpers import ROOT, parsed

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["python.md", "engine.md"])
def test_the_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = re.sub("(?m)^ *```.*", "", (ROOT / "docs" / page).read_text("utf-8"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert failed == 0 < tried


def test_every_command_line_is_valid():
    text = "\n".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", " ")
    lines = re.findall(r"(?m)^(?:\$ )?simctl (\w+ .*)", "".join(text.split("```")[1::2]))
    for line in lines:
        parsed(*shlex.split(line, comments=True))
    assert len(lines) > 40


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8")) if anchor else [""]
        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert anchor in slugs, f"{target}#{anchor}"


@each_page
def test_the_table_of_figures_is_up_to_date(page):
    text = page.read_text("utf-8")
    assert tables.filled(text, None) == text, "run `python -m docs.tables`"
