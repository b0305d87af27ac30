"""What the manual shows is public, so it shows all that nod exports and nothing else."""

import re

import pytest

import nod
import nod.acp
import nod.serve
import nod.testing
from tests.docs.pages import WRITTEN

MANUAL = "".join(page.read_text() for page in WRITTEN if page.name != "architecture.md")
SUBMODULES = {"acp", "serve", "testing"}
SPAN_ATTRIBUTES = {"usage", "request", "tool"}
# What else follows `session.`: ACP's fields and capabilities, and a file's ending.
NOT_OF_A_SESSION = {"session_id", "notices", "compaction", "config", "delete", "jsonl"}


@pytest.mark.parametrize("module", [nod, nod.acp, nod.serve, nod.testing], ids=lambda m: m.__name__)
def test_the_manual_shows_the_exports_and_no_more(module):
    assert [name for name in module.__all__ if not re.search(rf"\b{name}\b", MANUAL)] == []
    pattern = rf"(?<![\w./-]){re.escape(module.__name__)}\.(\w+)"
    shown = set(re.findall(pattern, MANUAL)) - SUBMODULES - SPAN_ATTRIBUTES
    assert shown - set(module.__all__) == set()


def test_the_manual_shows_the_members_of_a_session_and_no_more():
    members = {name for name in dir(nod.Session) if not name.startswith("_")}
    assert [name for name in members if not re.search(rf"[`. ]{name}[`(]", MANUAL)] == []
    shown = set(re.findall(r"(?<![\w./-])session\.([a-z_]+)", MANUAL))
    assert shown - members - set(dir(nod.SessionContext)) - NOT_OF_A_SESSION == set()
