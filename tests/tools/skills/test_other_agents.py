"""Skills as other agents find and treat them."""

import pytest

from nod_protocol.record import Notice, ToolResult
from tests.support.models import facts, in_order, text_of
from tests.support.world import call
from tests.tools.skills.samples import put, text


async def run(world, prompt, *steps, cwd=None, **options):
    """With nobody to approve anything."""
    async with world.agent(model=(model := in_order(*steps, "ok")), **options) as agent:
        session = await agent.new_session(cwd=cwd or world.workspace)
        await session.prompt(prompt)
        return session, dict(session.commands), model.requests[-1]


@pytest.mark.parametrize("personal", [True, False])
async def test_skills_are_found_up_to_the_top_of_the_repository_and_the_nearest_wins(
    world, personal
):
    top, cwd = world.workspace, world.write("packages/app/main.py", "").parent
    world.write(".git/HEAD", "")
    put(top / ".claude/skills", "both", description="Far.")
    put(cwd / ".claude/skills", "both", description="Near.")
    put(top / ".claude/skills/web", "grouped")
    (put(top / ".agents/skills", "next.js") / "notes.md").write_text("Notes")
    (top / ".claude/skills/next.js").symlink_to("../../.agents/skills/next.js")
    world.write("packages/.nod/skills/lower/skill.md", text("lower"))
    put(world.root / ".claude/skills", "above")
    put(world.user_home / ".claude/skills", "mine")
    load = call("skill", name="next.js", file="notes.md")
    session, _, request = await run(world, "/next.js go", load, cwd=cwd, personal=personal)

    listed = request.system.partition("`skill` tool:\n")[2].partition("\n\n")[0].splitlines()
    names = ["both", "lower", "next.js", "grouped", *["mine"] * personal]
    assert [line[2:].partition(":")[0] for line in listed] == names
    assert listed[0].endswith("Near.")
    assert "Step one." in text_of(request.messages[1])
    assert facts(session, ToolResult)[0].text == "Notes"
    assert not facts(session, Notice)


@pytest.mark.parametrize("value", ["True", "yes", '"true"', "true # ask me", None])
async def test_a_skill_for_the_user_only_is_not_the_models_until_the_user_starts_it(world, value):
    flag = f"\ndisable-model-invocation: {value}" if value else ""
    folder = put(world.workspace / ".agents/skills", "deploy", description=f"Use: now.{flag}")
    if not value:
        world.write(folder / "agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    load = call("skill", name="deploy")
    session, _, request = await run(world, "Ship it", load)
    assert "deploy" not in request.system
    assert "by typing /deploy" in facts(session, ToolResult)[0].text
    session, _, _ = await run(world, "/deploy", load)
    assert "Step one." in facts(session, ToolResult)[0].text


async def test_a_skill_can_stay_off_the_menu_and_a_copy_goes_by_its_folder(world):
    place = world.workspace / ".claude/skills"
    put(place, "lore", description="Old.\nuser-invocable: false")
    put(place, "pdf", description="First.\nargument-hint: [file]")
    world.write(place / "a-copy/SKILL.md", text("pdf", "Copy."))
    _, commands, request = await run(world, "go")
    assert ("lore" in commands, "- lore: Old." in request.system) == (False, True)
    assert (commands["pdf"].hint, commands["a-copy"].description) == ("[file]", "Copy.")


async def test_placeholders_are_filled_but_a_skills_prices_and_shell_are_not(world):
    body = "Fix $ARGUMENTS for $1 with ${CLAUDE_SKILL_DIR}/a and {baseDir}/b"
    folder = put(world.workspace / ".claude/skills", "fix", body=body)
    _, _, request = await run(world, "/fix the bug")
    assert text_of(request.messages[1]).endswith(
        f"Fix the bug for $1 with {folder}/a and {folder}/b"
    )


async def test_a_link_cannot_pass_a_private_file_off_as_a_skill(world):
    (private := world.user_home / "diary.md").write_text("PRIVATE")
    link = put(world.workspace / ".claude/skills", "a") / "SKILL.md"
    link.unlink()
    link.symlink_to(private)
    session, commands, request = await run(world, "/a")
    assert "PRIVATE" not in f"{request} {commands}"
    assert "outside the project" in facts(session, Notice)[0].detail
