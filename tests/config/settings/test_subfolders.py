"""A project's restrictions and a workspace's settings hold in every folder below it."""

import json

import pytest

from nod.config import SettingsFiles, load_settings
from tests.support.models import codes
from tests.support.world import call


def project(world, folder=".", **settings):
    world.write(f"{folder}/.nod/settings.json", json.dumps(settings))


async def outcomes(world, cwd, *calls):
    async with world.agent(*calls, "done") as agent:
        session = await agent.new_session(cwd=cwd)
        await session.prompt("go")
        return codes(session)


@pytest.mark.anyio
@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize(
    "pattern", ["payroll.csv", "hr/2024/payroll.csv", "./hr", "hr", "**/hr/2024", "*/*/*.csv"]
)
async def test_a_projects_deny_rule_holds_below_it(world, pattern, is_linked):
    project(world, permissions={"deny": [f"read({pattern})"]})
    cwd = world.write("hr/2024/payroll.csv", "canary").parent
    if is_linked:
        (world.root / "link").symlink_to(cwd)
        cwd = world.root / "link"
    assert await outcomes(world, cwd, call("read", file_path="payroll.csv")) == [
        "PERMISSION_DENIED"
    ]


@pytest.mark.anyio
async def test_a_workspaces_paths_start_at_the_workspace(world):
    world.write("app/src/a", "")
    notes = world.write("notes/a", "")
    section = {"permissions": {"allow": ["edit(app/src/**)"]}, "additional_directories": ["notes"]}
    world.settings(workspaces={str(world.workspace): section})
    calls = [call("write", file_path=path, content="") for path in ("src/b", "app/src/b")]
    calls.append(call("read", file_path=str(notes)))
    found = await outcomes(world, world.workspace / "app", *calls)
    assert found == [None, "PERMISSION_DENIED", None]


def test_the_inner_folder_wins_but_loosens_no_projects_restriction(world):
    project(world, limits={"steps": 3}, permissions={"deny": ["bash"]}, read_only=True)
    project(world, "app", limits={"steps": 9}, permissions={"deny": ["pwsh"]}, read_only=False)
    inner, outer = {"model": "inner"}, {"model": "outer", "permission_mode": "code"}
    world.settings(workspaces={str(world.workspace / "app"): inner, str(world.workspace): outer})
    settings = load_settings(world.home, world.workspace / "app/src", {}, {})
    assert (settings.model, settings.permission_mode) == ("inner", "code")
    assert (settings.limits.steps, settings.read_only) == (3, True)
    assert settings.permissions.deny == ["bash", "pwsh"]
    assert load_settings(world.home, world.root / f"{world.workspace}-2", {}, {}).model is None


def test_an_mcp_approval_stays_with_its_folder(world):
    approval = {"mcp_approvals": {"db": {"approved": True, "digest": "abc"}}}
    world.settings(workspaces={str(world.workspace): approval})
    assert load_settings(world.home, world.workspace / "app", {}, {}).mcp_approvals == {}


def test_the_users_own_folder_is_no_project(world, monkeypatch):
    monkeypatch.setenv("HOME", str(world.user_home))
    world.settings(model="mine", read_only=True)
    assert not load_settings(None, world.user_home / "work", {}, {}).read_only
    assert SettingsFiles(world.home, world.user_home / "work").warnings() == []


@pytest.mark.anyio
@pytest.mark.parametrize("start", [".", "beside"])
async def test_a_projects_rules_hold_for_its_files_from_outside(world, start):
    project(world, "app", permissions={"deny": ["read(hr/*.csv)"], "ask": ["edit(lock)"]})
    denied = str(world.write("app/hr/payroll.csv", "a canary"))
    for name in ("app/notes", "beside/hr/open.csv"):
        world.write(name, "a word")
    world.settings(additional_directories=[str(world.workspace)], permissions={"allow": ["*"]})
    calls = [
        call("read", file_path=denied),
        call("bash", command=f"cat '{denied}'"),
        call("write", file_path=str(world.workspace / "app/lock"), content=""),
        call("grep", pattern="^a ", path=str(world.workspace)),
    ]
    async with world.agent(*calls, "done") as agent:
        session = await agent.new_session(cwd=world.workspace / start)
        await session.prompt("go")
    assert codes(session) == [*["PERMISSION_DENIED"] * 3, None]
    assert (str(session.entries).count("a word"), str(session.entries).count("canary")) == (2, 0)
