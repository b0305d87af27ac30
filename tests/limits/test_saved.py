"""Records, settings and other files that nod reads by itself, when they are too deep or large."""

import os

import pytest

from tests.limits.capped import GIB, nested
from tests.support.client import Failed
from tests.support.records import save
from tests.tools.mcp.small import notices

DEEP = nested(100_000)


@pytest.fixture
def project(nod, tmp_path):
    (tmp_path / ".nod/skills/a").mkdir(parents=True)
    return tmp_path


def test_a_deep_record_is_refused_and_hides_no_other(nod):
    path = save(nod.world, "deep", "Hello.")
    with path.open("a") as file:
        file.write(f'{{"seq": 2, "time": "t", "kind": "x", "ignorable": true, "data": {DEEP}}}\n')
    before = path.read_bytes()
    with pytest.raises(Failed, match="line 3: .*nested too deeply"):
        nod.client.load("deep")
    assert [each["sessionId"] for each in nod.client.call("session/list")["sessions"]] == [
        nod.client.session
    ]
    assert path.read_bytes() == before


@pytest.mark.parametrize("depth", [100_000, 900, 199])
def test_deep_settings_are_refused_by_their_files_name(nod, depth):
    """Python's parser takes the lesser depths, but what comes after it would not."""
    row = f'{{"base_url": "{nod.model.base_url}", "options": {{"a": {nested(depth)}}}}}'
    (nod.world.home / "settings.json").write_text(f'{{"providers": {{"chat": {row}}}}}')
    with pytest.raises(Failed, match="settings.json: its values are nested"):
        nod.client.new()


def test_a_projects_deep_settings_are_refused(nod, project):
    (project / ".nod/settings.json").write_text(f'{{"limits": {DEEP}}}')
    with pytest.raises(Failed, match="settings.json: its values are nested"):
        nod.client.new(cwd=str(project))


def test_a_projects_deep_servers_and_skills_are_left_out(nod, project):
    (project / ".mcp.json").write_text(f'{{"mcpServers": {DEEP}}}')
    (project / ".nod/skills/a/SKILL.md").write_text(f"---\nname: {nested(15_000)}\n---\n")
    nod.client.new(cwd=str(project))
    nod.use("job_list")
    told = " ".join(notices(nod.world, nod.client.session))
    assert ".mcp.json: its values are nested" in told
    assert "SKILL.md: it is empty" in told  # Its front matter was taken as plain text.


def test_a_projects_files_of_a_gibibyte_are_not_read_whole(nod, project):
    for name in ("AGENTS.md", ".mcp.json", ".nod/skills/a/SKILL.md"):
        (project / name).write_text("Be brief. " * 10_000)
        os.truncate(project / name, GIB)
    nod.client.new(cwd=str(project))
    nod.use("job_list")
    told = " ".join(notices(nod.world, nod.client.session))
    assert "AGENTS.md is left out: it is larger than 16,777,216 bytes" in told
    assert told.count("larger than 1,048,576 bytes") == 2
