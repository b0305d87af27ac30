"""A project tightens the sandbox, and never loosens it."""

import json

from nod.config import SettingsFiles, load_settings


def sandbox(world, *, project, own=None, flag=None, cwd=None):
    world.write(".nod/settings.json", json.dumps({"sandbox": project}))
    world.settings(sandbox=own or {})
    flags = {"sandbox": flag} if flag else {}
    return load_settings(world.home, cwd or world.workspace, {}, flags).sandbox


def test_what_would_loosen_it_is_ignored_with_a_warning(world):
    loose = {"enabled": False, "network": True, "writable": ["~"], "ask": False}
    found = sandbox(world, project=loose, own={"enabled": True, "ask": True})
    assert (found.enabled, found.network, found.writable, found.ask) == (True, False, [], True)
    assert len(SettingsFiles(world.home, world.workspace).warnings()) == 4


def test_its_restrictions_beat_the_users_own_settings(world):
    tight = {"network": False, "writable": [], "hidden": ["data"]}
    loose = {"network": True, "writable": ["~/.cache"], "hidden": ["~/notes"]}
    found = sandbox(world, project=tight, own=loose, flag={"network": True})
    assert (found.network, found.writable, found.hidden) == (False, [], ["data", "~/notes"])


def test_a_sandbox_that_only_a_project_enables_takes_no_approval_away(world):
    found = sandbox(world, project={"enabled": True}, own={"enabled": False})
    assert (found.enabled, found.ask) == (True, True)
    assert not sandbox(world, project={"enabled": True}, flag={"enabled": True}).ask


def test_hidden_paths_hold_from_a_subfolder(world):
    below = world.write("src/a.py", "").parent
    found = sandbox(world, project={"hidden": ["data"]}, cwd=below)
    assert found.hidden == [str(world.workspace / "data")]
