"""How often the scripted hour of `hour.py` asks. docs/permissions.md has the figures."""

import shutil

import pytest

from tests.permissions import hour

BEFORE = len(set(hour.COMMANDS)) + 1
"""Measured on commit 92c9204, which asked about each new command, and once about edits."""


@pytest.fixture
def work(world, monkeypatch):
    for name, value in hour.environment(world.user_home).items():
        monkeypatch.setenv(name, value)

    async def work(**options):
        asked, results = await hour.work(world.user_home, **options)
        assert [each.text for each in results if each.code] == []
        assert "3 passed" in results[-5].text
        assert "Document load_path" in results[-1].text
        return asked

    return work


async def test_the_default_mode_asks_at_most_a_third_as_often_as_before(work):
    titles = [each.card.title for each in await work()]
    assert (len(titles), BEFORE) == (5, 40), titles
    assert len(titles) <= BEFORE / 3


@pytest.mark.skipif(not shutil.which("bwrap"), reason="The sandbox needs bubblewrap.")
async def test_with_the_sandbox_only_edits_and_the_commit_are_asked_about(work):
    edit, commit = await work(sandbox=True)
    assert edit.access.type == "edit"
    assert "git commit" in commit.access.command
    assert commit.reason == "It leaves the sandbox."
