"""Each page opens with an example that a test runs or checks. Some of them are run here."""

import json
import re

import pytest

from tests.docs.pages import ROOT, WRITTEN, blocks, name
from tests.support.world import call

pytestmark = pytest.mark.anyio
DOCS = ROOT / "docs"
NO_TASK = {"CHANGELOG.md", "architecture.md", "limits.md"}


@pytest.mark.parametrize("page", [it for it in WRITTEN if it.name not in NO_TASK], ids=name)
def test_a_page_opens_with_an_example(page):
    opening = page.read_text().partition("\n## ")[0]
    assert re.search(r"^```(sh|json|python|py|markdown)$", opening, re.MULTILINE)


async def results_of(agent, prompt="Go"):
    async with agent:
        return (await (await agent.new_session()).prompt(prompt)).calls


async def test_the_program_counts_lines(world):
    world.write("a.py", "1\n2\n")
    world.write("b.py", "3\n")
    [code] = blocks(DOCS / "tools/programs.md", "py")
    calls = await results_of(world.agent(call("run_code", code=code), "Done."))
    assert [each.text for each in calls if each.name == "run_code"] == ["3"]


async def test_the_hook_keeps_the_model_out_of_lock_files(world):
    world.settings(**json.loads(blocks(DOCS / "hooks.md", "json")[0]))
    write = call("write", file_path="uv.lock", content="")
    [denied] = await results_of(world.agent(write, "Done.", mode="code"))
    assert denied.code == "PERMISSION_DENIED"
    assert "Use the package manager" in denied.text


async def test_the_skill_loads(world):
    world.write(
        ".nod/skills/release-notes/SKILL.md", blocks(DOCS / "tools/skills.md", "markdown")[0]
    )
    [loaded] = await results_of(world.agent(call("skill", name="release-notes"), "Done."))
    assert "Group the commits" in loaded.text


async def test_the_instructions_and_the_command_reach_the_record(world):
    instructions, command = blocks(DOCS / "instructions.md", "markdown")
    world.write("AGENTS.md", instructions)
    world.write("docs/style.md", "Use tabs.")
    world.write(".nod/commands/fix.md", command)
    async with world.agent("Done.") as agent:
        session = await agent.new_session()
        await session.prompt('/fix 123 "with a test"')
    record = world.record_path(session.id).read_text()
    for words in ["Never edit", "Use tabs.", "Read issue 123, and fix it with a test."]:
        assert words in record
