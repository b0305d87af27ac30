"""What instructions, skills and commands have in common: whose they are, and how they fail."""

import os
import threading

import pytest

from nod.permissions import Gate
from nod_protocol.record import Approval, Instructions, Notice
from tests.support.models import facts, in_order, text_of
from tests.support.world import call
from tests.tools.skills.samples import put, text


async def run(world, *prompts, steps=(), cwd=None, **options):
    """The session, and all that the model was sent."""
    model = in_order(*steps, *["ok"] * len(prompts))
    async with world.agent(model=model, **options) as agent:
        session = await agent.new_session(cwd=cwd or world.workspace)
        for prompt in prompts:
            await session.prompt(prompt)
    last = model.requests[-1]
    return session, f"{last.system} {last.messages}"


@pytest.mark.parametrize("personal", [True, False])
async def test_a_session_in_the_home_folder_gets_the_users_files_only_if_personal(world, personal):
    home = world.user_home
    world.write(home / ".claude/CLAUDE.md", "MINE-1")
    world.write(home / ".claude/commands/a.md", "MINE-2")
    put(home / ".claude/skills", "b", description="MINE-3")
    put(home / ".agents/skills", "c", description="MINE-4")
    _, sent = await run(world, "/a", cwd=home, personal=personal)
    assert sent.count("MINE") == 4 * personal


@pytest.mark.parametrize("personal", [True, False])
async def test_a_projects_link_or_import_gets_the_users_files_only_if_personal(world, personal):
    world.write("CLAUDE.md", "@CLAUDE.local.md")
    world.write("CLAUDE.local.md", "MINE-1")
    put(world.user_home / ".claude/skills", "a", description="MINE-2")
    put(world.home / "skills", "b", description="MINE-3")
    put(world.root / "team", "c", description="SHARED")
    skills = world.write(".claude/skills/README.md", "").parent
    (skills / "all").symlink_to(world.user_home / ".claude/skills")
    (skills / "b").symlink_to(world.home / "skills/b")
    (skills / "c").symlink_to(world.root / "team/c")
    session, sent = await run(world, "go", personal=personal)
    assert (sent.count("MINE"), "SHARED" in sent) == (3 * personal, True)
    assert len(facts(session, Notice)) == (0 if personal else 3)


async def test_a_private_note_with_front_matter_does_not_pass_for_a_skill(world):
    note = world.write(world.user_home / "memory/me.md", text("a", "PRIVATE", "PRIVATE"))
    (world.write(".claude/skills/a/x", "").parent / "SKILL.md").symlink_to(note)
    assert "PRIVATE" not in (await run(world, "/a"))[1]


async def test_each_broken_skill_or_command_is_warned_of_once(world):
    world.write(".agents/skills/bad/SKILL.md", "")
    world.write(".nod/commands/bad.md", "")
    (world.workspace / ".claude/skills").mkdir(parents=True)
    links = {
        "skills/bad": "../../.agents/skills/bad",
        "skills/moved": "../../gone",
        "commands": "../.nod/commands",
    }
    for name, target in links.items():
        (world.workspace / ".claude" / name).symlink_to(target)
    session, _ = await run(world, "one", "two")
    assert [each.detail.removeprefix(f"{world.workspace}/") for each in facts(session, Notice)] == [
        ".agents/skills/bad/SKILL.md: it is empty.",
        ".claude/skills/moved: it is a link that leads nowhere.",
        ".nod/commands/bad.md: it is empty.",
    ]


async def test_a_name_that_is_not_utf8_stops_nothing(world):
    odd = os.fsdecode(b"caf\xe9")
    world.write(f".claude/commands/{odd}.md", "")
    world.write(f".claude/skills/{odd}2/SKILL.md", "")
    world.write(f".claude/skills/{odd}/SKILL.md", text("cafe"))
    world.write(f".claude/skills/{odd}/{odd}.md", "Notes")
    session, sent = await run(world, "/cafe", steps=[call("skill", name="cafe")])
    assert (sent.count("Step one."), len(facts(session, Notice))) == (2, 2)


async def test_a_look_into_dot_claude_does_not_bring_the_file_that_was_passed_over(world):
    world.write("AGENTS.md", "new")
    world.write(".claude/CLAUDE.md", "old")
    world.write(".claude/settings.json", "{}")
    look = call("read", file_path=".claude/settings.json")
    session, _ = await run(world, "one", "two", steps=[look])
    assert [each.text for each in facts(session, Instructions)] == ["new"]


async def test_a_program_starts_a_skill_that_is_named_like_one_of_nods_commands(world):
    put(world.workspace / ".nod/skills", "diff", body="The skill.")
    world.write(".nod/commands/diff.md", "The command.")
    async with world.agent(model=(model := in_order("ok", "ok"))) as agent:
        session = await agent.new_session()
        for prompt in ("/diff", "/custom:diff"):
            await session.prompt(prompt)
            assert text_of(model.requests[-1].messages[-1]).endswith("The skill.")
        assert session.commands["diff"].run
        assert session.commands["custom:diff"].expand


async def test_no_scan_holds_up_the_event_loop(world, monkeypatch):
    async def allow(request):
        return Approval(decision="allow")

    def spy(gate, path, real=Gate.read_restriction):
        if path in files:
            scans.append((path, threading.current_thread()))
        return real(gate, path)

    names = ("AGENTS.md", "web/AGENTS.md", ".nod/commands/a.md", ".nod/skills/b/SKILL.md")
    files, scans = {world.write(name, "Text") for name in names}, []
    monkeypatch.setattr(Gate, "read_restriction", spy)
    steps = [
        call("read", file_path="web/x"),
        call("skill_create", name="c", description="C", body="C"),
        call("skill_install", source=str(put(world.root, "d"))),
    ]
    await run(world, "go", steps=steps, on_permission=allow)
    assert sorted(os.listdir(world.workspace / ".nod/skills")) == ["b", "c", "d"]
    assert {path for path, _ in scans} == files
    assert not [path for path, thread in scans if thread is threading.current_thread()]
