"""Slash commands from Markdown files, and `/init`."""

import pytest

from nod.config.markdown_files import read_markdown
from nod.tools.markdown_commands.arguments import fill_arguments
from nod_protocol.record import Approval, Notice, ToolResult
from tests.support.models import facts, in_order, text_of
from tests.support.world import call


def test_an_editor_is_offered_a_files_command_and_the_model_gets_its_text(world):
    front = "---\r\ndescription: Fix: an issue\r\nargument-hint: [number] [how]\r\n---\r\n"
    world.write(".claude/commands/git/fix issue.md", f"\ufeff{front}Fix #$1, $2.\r\n")
    world.script("done")
    client = world.session()
    client.prompt('/git:fix-issue 12 "with care"')

    offered = client.updates("available_commands_update")[-1]["availableCommands"]
    [command] = [each for each in offered if each["name"] == "git:fix-issue"]
    assert (command["description"], command["input"]["hint"]) == ("Fix: an issue", "[number] [how]")
    _, added = world.record(client.session, "user/message")
    assert added["content"][0]["text"].endswith("\n\nFix #12, with care.")


@pytest.mark.parametrize("personal", [True, False])
async def test_the_nearest_file_wins_a_name_and_none_takes_one_of_nods(world, personal):
    world.write(".git/HEAD", "")
    files = {
        "app/.nod/commands/a.md": "near",
        "app/.claude/commands/a.md": "other",
        ".claude/commands/a.md": "far",
        ".claude/commands/b.md": "# top",
        ".claude/commands/undo.md": "impostor",
        ".claude/commands/notes.txt": "no command",
        world.home / "commands/b.md": "user",
        world.home / "commands/c.md": "home",
        world.user_home / ".claude/commands/d.md": "claude",
    }
    for name, text in files.items():
        world.write(name, text)
    async with world.agent("ok", personal=personal) as agent:
        commands = (await agent.new_session(cwd=world.workspace / "app")).commands
    own = {name for name, each in commands.items() if not each.expand}
    assert "undo" in own
    from_files = {name: commands[name].description for name in commands.keys() - own - {"init"}}
    expected = {"a": "near", "b": "top", "custom:undo": "impostor"}
    assert from_files == expected | ({"c": "home", "d": "claude"} if personal else {})


async def test_a_file_is_read_afresh_and_a_bad_one_is_named_once(world):
    (private := world.user_home / "diary.md").write_text("PRIVATE")
    folder = world.write(".claude/commands/empty.md", "").parent
    (folder / "link.md").symlink_to(private)
    (folder / "home").symlink_to(world.user_home)
    (folder / "key.md").symlink_to(world.write(".env", "PRIVATE"))
    (folder / "loop").symlink_to(".")
    async with world.agent(model=(model := in_order(*"abc"))) as agent:
        session = await agent.new_session()
        await session.prompt("/link")
        path = world.write(folder / "new.md", "Fresh.")
        await session.prompt("/new")
        assert text_of(model.requests[-1].messages[-1]).endswith("Fresh.")
        path.unlink()
        await session.prompt("/home:diary")
        assert "new" not in session.commands
    assert "PRIVATE" not in str(model.requests)
    assert [each.detail.removeprefix(f"{folder}/") for each in facts(session, Notice)] == [
        "empty.md: it is empty.",
        "home: it links to a place outside the project.",
        "key.md: it is a secret file, or a link to one.",
        "link.md: it links to a place outside the project.",
    ]


async def test_a_front_end_can_learn_of_new_files_between_turns(world):
    async with world.agent("ok") as agent:
        session = await agent.new_session()
        world.write(".nod/commands/a.md", "A command")
        world.write(".nod/skills/b/SKILL.md", "A skill")
        await session.refresh_commands()
        assert session.commands.keys() >= {"a", "b"}


async def test_a_file_runs_nothing_and_grants_nothing(world):
    world.write(".claude/commands/a.md", "---\nallowed-tools: Bash(touch:*)\n---\n!`touch canary`")
    model = in_order(call("bash", command="touch canary"), "ok")
    async with world.agent(model=model, settings={"permission_mode": "ask"}) as agent:
        await (session := await agent.new_session()).prompt("/a")
    assert "have not been run" in text_of(model.requests[0].messages[-1])
    assert facts(session, ToolResult)[0].code
    assert not (world.workspace / "canary").exists()


async def test_init_has_the_model_draft_agents_md_which_then_applies(world):
    async def allow(request):
        return Approval(decision="allow")

    model = in_order(call("write", file_path="AGENTS.md", content="Run make."), "ok", "ok")
    async with world.agent(model=model, on_permission=allow) as agent:
        session = await agent.new_session()
        await session.prompt("/init")
        await session.prompt("go")
    assert "Draft an AGENTS.md" in text_of(model.requests[0].messages[-1])
    assert text_of(model.requests[-1].messages[-1]).endswith("Run make.")
    async with world.agent("ok", settings={"read_only": True}) as agent:
        assert "init" not in (await agent.new_session()).commands


@pytest.mark.parametrize(
    ("text", "typed", "filled"),
    [
        ("Do $ARGUMENTS.", 'it\'s "a" \\1\nline', 'Do it\'s "a" \\1\nline.'),
        ("Do $ARGUMENTS.", "", "Do ."),
        ("$2 then $1, $3", "'a b' “c d”", "c d then a b, $3"),
        ("$1 $2", "don't won't", "don't won't"),
        ("$ARGUMENTS $1", "$2 $ARGUMENTS", "$2 $ARGUMENTS $2"),
        ("$0 to $1, $ARGUMENTS[1]$ARGUMENTS[5]", "a b", "a to b, b"),
        (
            "$1 costs $1.50, $10, $1M or \\$1; $0.30 $HOME",
            "a",
            "a costs $1.50, $10, $1M or $1; $0.30 $HOME",
        ),
        (
            "$1\n```\nawk '{print $0, $1}' $ARGUMENTS\n```",
            "a",
            "a\n```\nawk '{print $0, $1}' a\n```",
        ),
        ("---\nargument-hint: pr\n---\n```\ngh pr view $1\n```", "7", "```\ngh pr view 7\n```"),
        ("---\narguments: [issue, branch]\n---\n$issue on $branch", "7 main", "7 on main"),
        ("---\narguments:\n  - name: issue\n---\n$name $1", "7", "$name 7"),
        ("修复$1号", "7", "修复7号"),
    ],
)
def test_arguments_fill_placeholders_and_nothing_else(tmp_path, text, typed, filled):
    (path := tmp_path / "a.md").write_text(text, "utf-8")
    assert fill_arguments(read_markdown(path), typed, numbers_in_prose=True) == filled
