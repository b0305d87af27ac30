"""Every link in the manual leads to a file and a heading, and the README leads to every page."""

import re
from functools import cache

import pytest

from tests.docs.pages import PAGES, ROOT, WRITTEN, name, prose

BESIDE_THE_CODE = [ROOT / "conformance/README.md", ROOT / "tests/interop/README.md"]


def links(page):
    """Each link that is not to the web, as a file and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


@cache
def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES, *BESIDE_THE_CODE], ids=name)
def test_links_lead_to_files_and_headings(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    lost = [(file.name, at) for file, at in links(page) if at and at not in anchors(file)]
    assert lost == []


def test_every_page_is_in_a_table_of_contents():
    tables = [ROOT / "README.md", ROOT / "docs/tools/README.md"]
    listed = {file for table in tables for file, _ in links(table)}
    assert set(WRITTEN) - listed - set(tables) == set()
