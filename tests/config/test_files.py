import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from nod.base.errors import SettingsError
from nod.config import editing_settings, load_settings


def load(world):
    return load_settings(world.home, world.workspace, {}, {})


def save(world, content):
    world.home.mkdir(exist_ok=True)
    path = world.home / "settings.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(world, encoding):
    save(world, '{\r\n  "instructions": "Réponds"\r\n}\r\n'.encode(encoding))
    assert load(world).instructions == "Réponds"


def test_a_blank_file_sets_nothing(world):
    save(world, "\ufeff\r\n")
    assert load(world).model is None


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{\n  # mine\n  "model": "a"\n}', "line 2, column 3: A comment starts with //"),
        ('{ // é\n  "model": "é"\n  "x": 1\n}', "line 3, column 3: Missing a comma"),
        ('{ // mine\n"model": "a", "model": "b"}', "'model' appears twice"),
        ('{"model": "a",}\0{', "line 1, column 16: Invalid control character"),
        pytest.param("// mine\n" + "[" * 100_000, "nested too deeply", id="deep with a comment"),
        ('{"model": "C:\\models"}', "line 1, column 14: A backslash starts an escape"),
        ("{'model': 1}", "line 1, column 2: JSON needs straight double quotes"),
        ('{"model": "a"', "ends too early"),
        ('{\n"model": "é"}'.encode("cp1252"), "line 2: not UTF-8"),
        ("[]", "one JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * 2_000_000, "larger than 1,048,576 bytes", id="large"),
        ('{"permissions": {}, "permissions": {}}', "'permissions' appears twice"),
        ('{"modle": "a"}', "modle: No such key. Did you mean 'model'?"),
        ('{"permissions": {"xyz": []}}', "The choices are: allow, ask, deny"),
        ('{"web": {"search": {"backend": "brave", "baseUrl": ""}}}', "Did you mean 'base_url'?"),
        ('{"workspaces": {"/a b": {"limits": {"step": 1}}}}', 'workspaces["/a b"].limits.step: '),
        ('{"workspaces": {"app": {}}}', "absolute path"),
        ('{"workspaces": {"/a": {"workspaces": {"/b": {}}}}}', "do not nest"),
        ('{"read_only": "yes"}', "read_only: Write true or false"),
        ('{"permission_mode": "auto"}', "permission_mode: Input should be 'ask' or 'code'"),
        ('{"permissions": {"deny": ["bash", "bash(rm"]}}', "permissions.deny[1]: Write a rule as"),
        ('{"capabilities": {"webb": false}}', "no capability 'webb'. Did you mean 'web'?"),
        ('{"preset": "tiny"}', "preset: There is no preset 'tiny'"),
    ],
)
def test_a_broken_file_gets_its_name_the_place_and_the_fix(world, content, words):
    path = save(world, content)
    with pytest.raises(SettingsError) as caught:
        load(world)
    assert str(caught.value).startswith(str(path))
    assert words in str(caught.value)


def test_a_pipe_in_place_of_a_projects_file_is_refused_at_once(world):
    (world.workspace / ".nod").mkdir()
    os.mkfifo(world.workspace / ".nod/settings.json")
    with pytest.raises(SettingsError, match="not a regular file"):
        load(world)


def test_a_change_keeps_the_rest_and_writes_through_a_link(world):
    real = world.root / "dotfiles.json"
    real.write_text(json.dumps({"model": "é", "workspaces": {f"{world.workspace}/": {}}}))
    real.chmod(0o640)
    world.home.mkdir()
    (world.home / "settings.json").symlink_to(real)
    with editing_settings(world.home, world.workspace) as section:
        section["read_only"] = True
    sections = {f"{world.workspace}/": {"read_only": True}}
    assert json.loads(real.read_text()) == {"model": "é", "workspaces": sections}
    assert real.stat().st_mode & 0o777 == 0o640


def test_changes_made_at_once_are_all_kept(world):
    def add(name):
        with editing_settings(world.home) as settings:
            settings.setdefault("models", []).append(name)

    names = [f"model-{number}" for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, names))
    assert sorted(load(world).models) == sorted(names)
    assert (world.home / "settings.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("before", "change"), [('{"model": ', {}), ("{}", {"model": 1})])
def test_a_file_that_is_or_would_be_broken_is_left_alone(world, before, change):
    path = save(world, before)
    with pytest.raises(SettingsError), editing_settings(world.home) as settings:
        settings.update(change)
    assert path.read_text() == before
