"""The manual's pages, and the code that they show."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
WRITTEN = [page for page in PAGES if page.parent.name != "reference"]
"""Those that are not generated."""

_FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


def blocks(page, *languages):
    return [code for language, code in _FENCED.findall(page.read_text()) if language in languages]


def prose(page):
    return _FENCED.sub("", page.read_text())


def spans(page):
    """What the page has between backticks."""
    return re.findall(r"`([^`\n]+)`", re.sub(r"``.+?``", "", prose(page)))
