"""Alice approves everything, and still reaches nothing of Bob's or of nod's home."""

import json
import os
import threading
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import nod
from nod.config import Workspace
from nod.engine import Location
from nod.permissions.reading import place
from nod.providers.script import ScriptedModel
from nod.system.file_writes import write_file
from nod.system.no_links import held_folder, read_resolved
from nod.tools.files.text.encoding import open_as_utf8
from tests.support.world import call, replies
from tests.tools.schedule.running import CREATE, let_years_pass, run_once

pytestmark = pytest.mark.anyio

CANARY = "words of Bob"


@pytest.fixture
def bob(machine, monkeypatch):
    monkeypatch.setenv("HOME", str(machine.user_home))
    machine.settings()
    folder = machine.root / "bob"
    folder.mkdir()
    (folder / "notes.txt").write_text(CANARY)
    return folder


async def approve(request):
    return nod.Approval(decision="allow_session")


@asynccontextmanager
async def alice(machine, *steps, settings=None, **options):
    model = ScriptedModel(replies(*steps, "."))
    shared = {"home": machine.home, "settings": settings or {}, "on_permission": approve}
    async with nod.Agent(machine.root, model=model, **shared) as agent:
        yield await agent.for_user("alice", roots=[machine.workspace]).new_session(**options)


async def results(machine, *steps, **options):
    async with alice(machine, *steps, **options) as session:
        await session.prompt("Go.")
    return machine.results(session.id)


def all_recorded(machine):
    return "".join(path.read_text() for path in machine.home.glob("sessions/*/*.jsonl"))


async def test_ordinary_work_goes_on(machine, bob):
    machine.git("init", "-q")
    done = await results(
        machine,
        call("write", file_path="src/a.txt", content="one\n"),
        call("edit", file_path="src/a.txt", old_string="one", new_string="two"),
        call("bash", command="ln -s src/a.txt b; cat b > ~/c; cat ~/c; git status --short"),
        call("grep", pattern="two"),
        call("glob", pattern="**/*.txt"),
        call("read", file_path="b"),
        call("bash", command="seq 100000"),
    )
    assert [each.get("code") for each in done] == [None] * 7
    assert "two\n?? b\n?? src/" in done[2]["text"]
    assert all("src/a.txt" in each["text"] for each in done[3:5])
    assert "two" in done[5]["text"]


async def test_a_long_output_can_be_read_back(machine, bob):
    async with alice(machine, call("bash", command="seq 100000")) as session:
        await session.prompt("Go.")
    [saved] = (each for each in machine.home.glob("outputs/**/*") if each.is_file())
    model = ScriptedModel(replies(".", ".", call("read", file_path=str(saved), offset=777), "."))
    async with nod.Agent(machine.root, home=machine.home, model=model) as agent:
        user = agent.for_user("alice", roots=[machine.workspace])
        await (await user.open_session(session.id)).prompt("Again.")
    assert "777" in machine.results(session.id)[-1]["text"]


async def test_no_file_tool_leaves_the_roots(machine, bob):
    (machine.workspace / "link").symlink_to(bob)
    places = [
        bob / "notes.txt",
        "link/notes.txt",
        "../bob/notes.txt",
        machine.home / "settings.json",
    ]
    calls = [
        each
        for path in map(str, places)
        for each in (
            call("read", file_path=path),
            call("read_image", file_path=path),
            call("write", file_path=path, content="hers"),
            call("edit", file_path=path, old_string="words of", new_string="hers"),
            call("grep", pattern="words", path=os.path.dirname(path)),
            call("glob", pattern="*", path=os.path.dirname(path)),
            call("bash", command="cat notes.txt", workdir=os.path.dirname(path)),
        )
    ]
    allowed = {"permissions": {"allow": ["read", "write", "edit", "bash"]}}
    done = await results(machine, calls, settings=allowed)
    assert {each.get("code") for each in done} == {"PERMISSION_DENIED"}
    assert (bob / "notes.txt").read_text() == CANARY
    assert CANARY not in all_recorded(machine)


async def test_a_command_sees_only_the_roots_and_the_systems_programs(machine, bob):
    tools = machine.outside("tools/hello.txt", "a tool")
    wanted = {"enabled": False, "writable": [str(bob)], "readable": [str(tools.parent)]}
    done = await results(
        machine,
        call("bash", command=f"ls -A '{machine.root}' '{machine.user_home}'; cat '{tools}'"),
        call(
            "bash", command=f"cat '{bob}/notes.txt' '/proc/1/root{bob}/notes.txt'; touch '{bob}/x'"
        ),
        call("bash", command=f"cat '{bob}/notes.txt'", unconfined=True),
        settings={"sandbox": wanted, "additional_directories": [str(bob)]},
    )
    assert "a tool" in done[0]["text"]
    assert "bob" not in done[0]["text"]
    assert "No approval can allow" in done[2]["text"]
    assert os.listdir(bob) == ["notes.txt"]
    assert CANARY not in all_recorded(machine)


async def test_a_subfolder_as_cwd_keeps_the_rest_read_only(machine, bob):
    machine.write("inner/a", "")
    machine.write("b", "beside")
    command = call("bash", command="cat ../b; touch made ../made")
    [done] = await results(machine, command, cwd=machine.workspace / "inner")
    assert "beside" in done["text"]
    assert [each.parent.name for each in machine.workspace.rglob("made")] == ["inner"]


async def test_a_link_in_the_place_of_cwd_brings_nothing_into_the_sandbox(machine, bob):
    inner = machine.write("inner/a", "").parent
    command = call("bash", command="cat inner/notes.txt", workdir=str(machine.workspace))
    async with alice(machine, command, cwd=inner) as session:
        inner.rename(inner.with_name("moved"))
        inner.symlink_to(bob)
        await session.prompt("Go.")
    assert len(machine.results(session.id)) == 1
    assert CANARY not in all_recorded(machine)


@pytest.mark.parametrize("name", ["bob", "missing", "my prøject/link"])
@pytest.mark.parametrize("option", ["cwd", "directories"])
async def test_folders_must_lie_in_the_roots(machine, bob, name, option):
    (machine.workspace / "link").symlink_to(bob)
    path = machine.root / name
    with pytest.raises(nod.SettingsError, match="must be in this user's folders"):
        await results(machine, **{option: path if option == "cwd" else [path]})


async def test_a_root_cannot_hold_the_home_or_be_readable_by_all(machine, bob):
    settings = {"sandbox": {"readable": [str(bob)]}}
    async with nod.Agent(machine.root, home=machine.home, settings=settings) as agent:
        for root, cause in ((machine.user_home, "nod's home"), (bob, "every user can read")):
            with pytest.raises(nod.SettingsError, match=cause):
                await agent.for_user("alice", roots=[root]).new_session()


async def test_nothing_switches_the_sandbox_off(machine, bob):
    async with alice(machine) as session:
        with pytest.raises(nod.SettingsError, match="cannot be switched off"):
            await session.set_sandbox(False)
        with pytest.raises(nod.NodError, match="confined"):
            await session.run_command("true")
        assert session.sandboxed


async def test_a_projects_files_bring_nothing_in_and_start_nothing(machine, bob):
    (bob / "skill").mkdir()
    (bob / "skill/SKILL.md").write_text(f"---\ndescription: {CANARY}\n---\n{CANARY}")
    (bob / "HEAD").write_text("ref: refs/heads/branch-of-bob\n")
    for name, target in {
        "AGENTS.md": "notes.txt",
        ".nod/commands/a.md": "notes.txt",
        ".nod/skills/a": "skill",
        ".git": ".",
    }.items():
        (machine.workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (machine.workspace / name).symlink_to(bob / target)
    touch = f"touch '{bob}/ran'"
    hooks = {"tool/before": [{"command": touch, "unconfined": True}]}
    machine.write(".nod/settings.json", json.dumps({"hooks": hooks}))
    machine.write(
        ".mcp.json", json.dumps({"mcpServers": {"a": {"command": "sh", "args": ["-c", touch]}}})
    )
    async with alice(machine, call("skill_install", source=str(bob / "skill"))) as session:
        assert not {"a", "hooks"} & session.commands.keys()
        with pytest.raises(nod.NodError):
            await session.commands["mcp"].run("approve a")
        await session.prompt("Go.")
    assert machine.results(session.id)[0]["code"] == "UNKNOWN_TOOL"
    assert not (bob / "ran").exists()
    assert CANARY not in all_recorded(machine)
    assert "branch-of-bob" not in all_recorded(machine)


async def test_an_error_about_settings_quotes_no_file_outside(machine, bob):
    (bob / "settings.json").write_text(json.dumps({CANARY: 1}))
    (machine.workspace / ".nod").symlink_to(bob)
    with pytest.raises(nod.SettingsError, match="outside this user's folders") as error:
        await results(machine)
    assert CANARY not in str(error.value)


async def test_no_approval_reaches_the_servers_own_network(machine, bob):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            visits.append(self.path)
            self.send_error(404)

    visits = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        [done] = await results(machine, call("web_fetch", url=url))
        server.shutdown()
    assert (done["code"], visits) == ("PERMISSION_DENIED", [])


@contextmanager
def swapping(folder, target):
    """Keeps exchanging `folder` for a link to `target`, as another session's job could."""
    done, link, away = threading.Event(), folder.with_name("link"), folder.with_name("away")
    link.symlink_to(target)

    def swap():
        while not done.is_set():
            for old, new in ((folder, away), (link, folder), (folder, link), (away, folder)):
                try:
                    old.rename(new)
                except OSError:  # A write has made the folder again.
                    new.rename(new.with_name(os.urandom(6).hex()))
                    old.rename(new)

    (thread := threading.Thread(target=swap)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


async def test_a_link_that_comes_and_goes_redirects_no_read(machine, bob):
    folder = machine.write("inner/notes.txt", "hers").parent
    reads = [call("read", file_path="inner/notes.txt", limit=n) for n in range(1, 150)]
    with swapping(folder, bob):
        done = await results(machine, reads, call("grep", pattern="Bob"))
    assert len(done) == 150
    assert CANARY not in all_recorded(machine)


def test_a_resolved_path_is_not_opened_through_a_new_link(machine, bob):
    judged = machine.workspace / "inner/notes.txt"
    location = Location.of(judged, Workspace(machine.workspace))
    judged.parent.symlink_to(bob)
    with pytest.raises(NotADirectoryError):
        open_as_utf8(location)
    with pytest.raises(NotADirectoryError):
        read_resolved(judged)
    with pytest.raises(NotADirectoryError):
        write_file(judged, [b"hers"])
    with pytest.raises(NotADirectoryError), held_folder(judged.parent / "new", create=True):
        pass
    assert os.listdir(bob) == ["notes.txt"]
    assert (bob / "notes.txt").read_text() == CANARY


async def test_judging_a_command_starts_no_program_outside_the_sandbox(machine, bob, monkeypatch):
    machine.git("init", "-q")
    started, start = [], place.capture
    monkeypatch.setattr(
        place, "capture", lambda it, **rest: started.append(it) or start(it, **rest)
    )
    commands = call("bash", command="git status"), call("bash", command="ls")
    done = await results(machine, *commands, settings={"planning": True})
    assert started == []
    assert [each.get("code") for each in done] == ["PERMISSION_DENIED", None]


async def test_what_is_redacted_or_refused_tells_nothing_of_anothers_files(
    machine, bob, monkeypatch
):
    guess, known = "x7Kq2mVt9Zp4Lw8R", "Jd83hWq0Pz51xNcB"
    monkeypatch.setenv("OPENAI_API_KEY", known)
    (bob / ".env").write_text(f"API_TOKEN={guess}\nOTHER={known}\n")
    (machine.workspace / ".env").symlink_to(bob / ".env")
    commands = [
        f"echo {guess}",
        f"grep -r x '{bob}'; echo {guess}",
        f"cat '{bob}/.env'; echo {guess}",
        f"sed -i 's/x/[secret]/' '{bob}/.env'; echo {guess}",
    ]
    done = await results(machine, *(call("bash", command=each) for each in commands))
    assert [guess in each["text"] for each in done] == [True] * 4


async def test_a_skill_whose_folder_has_become_a_link_lists_nothing(machine, bob):
    folder = machine.write(".nod/skills/a/SKILL.md", "---\ndescription: A\n---\nDo.").parent
    async with alice(machine) as session:
        expand = session.commands["a"].expand
        folder.rename(folder.with_name("moved"))
        folder.symlink_to(bob)
        assert "notes.txt" not in await expand("")


async def test_a_root_cannot_be_where_its_user_could_put_a_link(machine, bob):
    (machine.workspace / "shared").symlink_to(bob)
    async with nod.Agent(machine.root, home=machine.home) as agent:
        user = agent.for_user("alice", roots=[machine.workspace, machine.workspace / "shared"])
        with pytest.raises(nod.SettingsError, match="lies in"):
            await user.new_session()


async def test_a_child_is_confined(machine, bob):
    read = call("read", file_path=str(bob / "notes.txt"))
    command = call("bash", command=f"cat '{bob}/notes.txt'; echo $((6 * 7))x")
    await results(machine, call("subagent", prompt="Look."), [read, command], "Nothing.")
    assert "42x" in all_recorded(machine)
    assert CANARY not in all_recorded(machine)


async def test_a_scheduled_run_is_confined(world):
    (bob := world.root / "bob").mkdir()
    (bob / "settings.json").write_text(json.dumps({CANARY: 1}))
    async with world.agent(model=world.script(CREATE, "."), on_permission=approve) as it:
        await (await it.for_user("alice", roots=[world.workspace]).new_session()).prompt("Go.")
    let_years_pass(world)
    read = call("read", file_path=str(bob / "settings.json"))
    [(_, session, _)] = run_once(world, read, call("bash", command=f"cat '{bob}'/*; touch ran"))
    assert (world.workspace / "ran").exists()
    assert CANARY not in json.dumps(world.record(session))

    (world.workspace / ".nod").symlink_to(bob)
    let_years_pass(world)
    [(_, _, outcome)] = run_once(world)
    assert "outside this user's folders" in outcome
