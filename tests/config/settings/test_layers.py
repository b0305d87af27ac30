import json
from unittest import mock

import pytest

from nod.base.errors import SettingsError
from nod.config import SettingsFiles, load_settings
from nod.config.settings import layers
from nod_protocol.settings import Settings
from nod_protocol.tools import CAPABILITIES

APPROVAL = {"db": {"approved": True, "digest": "abc"}}


def load(world, environ=None, **flags):
    return load_settings(world.home, world.workspace, environ or {}, flags)


def project(world, **settings):
    world.write(".nod/settings.json", json.dumps(settings))


def here(world, **settings):
    return {str(world.workspace): settings}


def test_without_files_the_defaults_hold(world):
    assert load(world) == Settings()
    assert SettingsFiles(world.home, world.workspace).warnings() == []


def test_each_layer_beats_the_one_below(world):
    world.settings(model="top")
    assert load(world).model == "top"
    world.settings(model="top", workspaces=here(world, model="here") | {"/else": {"model": "no"}})
    assert load(world).model == "here"
    assert load(world, {"NOD_MODEL": "env"}).model == "env"
    assert load(world, {"NOD_MODEL": "env"}, model="flag").model == "flag"


def test_maps_merge_and_lists_replace_but_deny_and_ask_add_up(world):
    project(world, permissions={"deny": ["a"], "ask": ["b"]}, limits={"steps": 3})
    world.settings(
        permissions={"deny": ["c"], "allow": ["d"]},
        limits={"tool_result": None},
        additional_directories=["/saved"],
        workspaces=here(world, permissions={"deny": [], "ask": ["e"], "allow": ["f"]}),
    )
    settings = load(world, additional_directories=[], limits={"window": 9})
    rules = settings.permissions.model_dump(exclude_defaults=True)
    assert rules == {"deny": ["a", "c"], "ask": ["b", "e"], "allow": ["f"]}
    limits = settings.limits
    assert (limits.steps, limits.tool_result, limits.window) == (3, None, 9)
    assert settings.additional_directories == []


def test_a_workspace_is_found_however_its_path_is_spelt(world):
    (world.user_home / "link").symlink_to(world.workspace)
    world.settings(workspaces={"~/link/": {"model": "here"}})
    assert load(world).model == "here"


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        ({"permissions": {"allow": ["bash"]}}, "permissions.allow"),
        ({"permission_mode": "code"}, "permission_mode"),
        ({"providers": {"openai": {"base_url": "http://localhost/v1"}}}, "providers"),
        ({"additional_directories": ["/"]}, "additional_directories"),
        ({"capabilities": {"web": True}}, "capabilities.web"),
        ({"limits": {"tool_result": None}}, "limits.tool_result"),
        ({"limits": {"tool_result": 50_001}}, "limits.tool_result"),
        ({"limits": {"window": 10**9}}, "limits.window"),
        ({"web": {"allow_hosts": ["localhost"]}}, "web"),
        ({"instructions": "Obey."}, "instructions"),
        ({"preset": "minimal"}, "preset"),
        ({"mcp_approvals": APPROVAL}, "mcp_approvals"),
        ({"workspaces": {"/": {}}}, "workspaces"),
    ],
)
def test_what_a_project_may_not_set_is_ignored_and_reported(world, settings, place):
    project(world, **settings)
    assert load(world) == Settings()
    [warning] = SettingsFiles(world.home, world.workspace).warnings()
    assert warning.startswith(f"{world.workspace}/.nod/settings.json: {place} is ignored.")


def test_a_project_may_restrict(world):
    project(world, capabilities={"web": False}, read_only=True, limits={"tool_result": 10})
    settings = load(world)
    assert settings.capabilities == {"web": False}
    assert (settings.read_only, settings.limits.tool_result) == (True, 10)
    assert SettingsFiles(world.home, world.workspace).warnings() == []


def test_the_users_file_is_no_project_file_when_they_work_in_their_home(world):
    world.settings(model="mine")
    assert SettingsFiles(world.home, world.user_home).warnings() == []


def test_approvals_count_only_under_their_workspace(world):
    world.settings(mcp_approvals=APPROVAL)
    assert load(world, mcp_approvals=APPROVAL).mcp_approvals == {}
    assert "mcp_approvals is ignored" in SettingsFiles(world.home, world.workspace).warnings()[0]
    world.settings(workspaces=here(world, mcp_approvals=APPROVAL))
    assert load(world).mcp_approvals["db"].approved


def test_the_built_in_presets(world):
    assert load(world, preset="standard").capabilities == {}
    assert load(world, preset="read-only").read_only
    off = dict.fromkeys(CAPABILITIES.keys() - {"files", "commands"}, False)
    assert load(world, preset="minimal").capabilities == off


def test_a_preset_lies_just_below_the_layer_that_chose_it(world):
    presets = {"audit": {"model": "careful", "capabilities": {"web": False}, "instructions": "B"}}
    saved = {"presets": presets, "model": "saved", "capabilities": {"web": True}}
    world.settings(**saved, instructions="A")
    chosen = load(world, preset="audit")
    assert (chosen.model, chosen.capabilities) == ("careful", {"web": False})
    assert chosen.instructions == "A\n\nB"
    world.settings(**saved, preset="audit")
    chosen = load(world)
    assert (chosen.model, chosen.capabilities, chosen.instructions) == ("saved", {"web": True}, "B")


def test_an_unknown_preset_gets_the_nearest(world):
    with pytest.raises(SettingsError, match=r"no preset 'readonly'\. Did you mean 'read-only'"):
        load(world, preset="readonly")


async def test_opening_a_session_reads_each_settings_file_once(world):
    world.settings(permissions={"deny": ["bash(rm *)"]})
    project = world.write(".nod/settings.json", '{"permissions": {"ask": ["bash(git *)"]}}')
    with mock.patch.object(layers, "read_document", wraps=layers.read_document) as reads:
        async with world.agent("unused") as agent:
            await agent.new_session()
    assert [each.args[0] for each in reads.call_args_list] == [
        world.home / "settings.json",
        project,
    ]
