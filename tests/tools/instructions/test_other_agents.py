"""`CLAUDE.md`, and `@` imports."""

import os

import pytest

from nod.config.imports import imported_instructions
from nod_protocol.record import Instructions, Notice
from tests.support.models import facts, in_order, text_of
from tests.support.world import call


async def given(world, *steps, cwd=None, **options):
    """The first word of each file that the model got, and the warnings of two turns."""
    async with world.agent(model=in_order(*steps, "ok", "ok"), **options) as agent:
        session = await agent.new_session(cwd=cwd or world.workspace)
        await session.prompt("go")
        await session.prompt("again")
    words = [each.text.split()[0] for each in facts(session, Instructions)]
    return words, [each.title for each in facts(session, Notice)]


async def test_claude_md_is_read_in_each_folder_that_has_no_agents_md(world):
    files = {
        ".git/HEAD": "",
        "CLAUDE.md": "top",
        ".claude/CLAUDE.md": "dotted",
        "CLAUDE.local.md": "local",
        "app/AGENTS.md": "app",
        "app/CLAUDE.md": "hidden",
        "app/web/CLAUDE.md": "nested @style.md",
        "app/web/style.md": "style",
    }
    for name, text in files.items():
        world.write(name, text)
    found = await given(world, call("read", file_path="web/x"), cwd=world.workspace / "app")
    assert found == (["top", "dotted", "local", "app", "nested", "style"], [])


@pytest.mark.parametrize("personal", [True, False])
async def test_the_users_own_files_need_a_personal_agent(world, personal):
    (world.user_home / ".git").mkdir()
    (world.user_home / ".claude").mkdir()
    (world.user_home / ".claude/CLAUDE.md").write_text("mine @~/notes.md")
    (world.user_home / "notes.md").write_text("notes")
    (project := world.user_home / "project").mkdir()
    (project / "CLAUDE.local.md").write_text("local")
    (project / "CLAUDE.md").write_text("shared")
    words, _ = await given(world, cwd=project, personal=personal)
    assert words == (["mine", "shared", "local", "notes"] if personal else ["shared"])


@pytest.mark.parametrize(
    "line",
    [
        "@docs/my\\ style.md",
        "See @./docs/../link.md.",
        "- **@link.md** (and @link.md#naming)",
        "> (@README)",
        "<important>\n@link.md\n</important>",
        "1. First\n\n    @link.md",
    ],
)
async def test_an_import_is_followed_as_people_write_it(world, line):
    target = world.write("docs/my style.md", "style @../AGENTS.md")
    (world.workspace / "link.md").symlink_to(target)
    (world.workspace / "README").symlink_to(target)
    world.write("AGENTS.md", f"top\n\n{line}")
    assert await given(world) == (["top", "style"], [])


async def test_code_comments_and_handles_import_nothing(world):
    world.write("a.md", "imported")
    lines = [
        "`@a.md`",
        "```\n@a.md\n```",
        "    @a.md",
        "<!-- @a.md -->",
        "me@a.md @bob @types/node @.",
    ]
    world.write("AGENTS.md", "\n\n".join(["top", *lines]))
    assert await given(world) == (["top"], [])


async def test_an_import_that_may_not_be_read_is_named_once_and_the_rest_go_on(world):
    (world.user_home / "private.md").write_text("PRIVATE")
    for name in (".env", ".git/config", "denied.md"):
        world.write(name, "PRIVATE")
    (world.workspace / "link.md").symlink_to(world.user_home / "private.md")
    (world.workspace / "env.md").symlink_to(".env")
    world.write("logo.png", b"PRIVATE\0")
    os.mkfifo(world.workspace / "pipe.md")
    causes = {
        "~/private.md": "outside the project",
        "link.md": "outside the project",
        ".git/config": "outside the project",
        ".env": "secret file",
        "env.md": "secret file",
        "denied.md": "permission rule",
        "logo.png": "not UTF-8",
        "pipe.md": "no such regular file",
        "absent.md": "no such regular file",
    }
    world.write("AGENTS.md", " @".join(["top", *causes, "good.md"]))
    world.write("good.md", "good")
    words, warnings = await given(world, settings={"permissions": {"deny": ["read(denied.md)"]}})
    assert words == ["top", "good"]
    for warning, cause in zip(warnings, causes.values(), strict=True):
        assert cause in warning
        assert "AGENTS.md imports it" in warning


async def test_a_users_file_does_not_lend_its_reach_to_a_projects(world):
    (world.user_home / "AGENTS.md").write_text("mine @project/notes.md")
    (world.user_home / "private.md").write_text("PRIVATE")
    (project := world.user_home / "project").mkdir()
    (project / "notes.md").write_text("notes @../private.md")
    assert (await given(world, cwd=project))[0] == ["mine", "notes"]


async def test_imports_go_five_deep_and_take_the_budget_last(world):
    world.write(".git/HEAD", "")
    world.write("AGENTS.md", "top @1.md")
    world.write("app/AGENTS.md", "app")
    for number in range(1, 7):
        world.write(f"{number}.md", f"{number} @{number + 1}.md")
    words, [warning] = await given(world, cwd=world.workspace / "app")
    assert (words, "5 files deep" in warning) == (["top", "app", *"12345"], True)


async def test_a_file_that_changes_or_stops_applying_is_told_to_the_model(world):
    world.write("CLAUDE.md", "Old @style.md")
    style = world.write("style.md", "Tabs")
    async with world.agent(model=(model := in_order(*"abc"))) as agent:
        session = await agent.new_session()
        await session.prompt("one")
        style.write_text("Spaces")
        await session.prompt("two")
        world.write("AGENTS.md", "New")
        await session.prompt("three")
    told = [
        text_of(each)
        for each in model.requests[-1].messages
        if getattr(each, "source", "") == "context"
    ]
    assert [text.rpartition("/")[2] for text in told] == [
        "style.md:\n\nSpaces",
        "CLAUDE.md no longer applies.",
        "style.md no longer applies.",
        "AGENTS.md:\n\nNew",
    ]


async def test_a_nested_link_to_the_top_file_is_not_withdrawn(world):
    (world.write("web/a", "").parent / "CLAUDE.md").symlink_to(world.write("AGENTS.md", "top"))
    assert await given(world, call("read", file_path="web/a")) == (["top", "top"], [])


def test_the_prose_that_is_imported_is_known_for_protecting_it(world):
    world.write("CLAUDE.md", "@docs/a.md @package.json")
    world.write("package.json", "{}")
    first = world.write("docs/a.md", "@later.md")
    assert imported_instructions(world.workspace) == {first, first.with_name("later.md")}


async def test_the_model_must_ask_to_change_what_steers_it(world):
    world.write("CLAUDE.md", "@docs/style.md")
    names = ["CLAUDE.local.md", ".claude/CLAUDE.md", "docs/style.md", "docs/other.md"]
    names += [".claude/skills/a/SKILL.md", ".claude/commands/a.md", ".nod/commands/a.md"]
    writes = [call("write", file_path=name, content="x") for name in names]
    await given(world, *writes, settings={"permission_mode": "code"})
    assert [name for name in names if (world.workspace / name).exists()] == ["docs/other.md"]
