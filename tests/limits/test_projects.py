"""Projects whose own files are made to swamp what reads them: rules, snapshots and the gate."""

import json
import os
import struct

import pytest

from tests.limits.capped import GIB, MIB
from tests.support.client import Failed, choose
from tests.tools.mcp.small import notices


def opened(nod, folder, files):
    """A file is its content, or the size of a sparse one. Gives the warnings of a first command."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            path.touch()
            os.truncate(path, content)
        else:
            path.write_bytes(os.fsencode(content))
    nod.client.new(cwd=str(folder))
    assert nod.use("bash", command="echo > made") == "[exit code 0]"
    return " ".join(notices(nod.world, nod.client.session))


def undone(nod):
    nod.client.seen.clear()
    nod.client.prompt("/undo")
    return nod.client.text()


def test_imports_are_followed_only_so_far_and_so_wide(nod, tmp_path):
    chain = {f"{n}.md": f"@{n + 1}.md" for n in range(50)}
    assert "at most 5 files deep" in opened(nod, tmp_path / "a", {"AGENTS.md": "@0.md", **chain})
    wide = {f"{n}.md": " ".join(f"@{m}.md" for m in range(n, n + 200)) for n in range(400)}
    assert "more than 200 files" in opened(nod, tmp_path / "b", {"AGENTS.md": "@0.md", **wide})


def test_a_commands_file_of_a_gibibyte_is_left_out(nod, tmp_path):
    opened(nod, tmp_path, {".nod/commands/big.md": GIB, ".nod/commands/small.md": "Go."})
    [*_, listed] = nod.client.updates("available_commands_update")
    assert {"big", "small"} & {each["name"] for each in listed["availableCommands"]} == {"small"}


def test_a_servers_entry_of_a_mebibyte_is_read_in_one_pass(nod, tmp_path):
    servers = {"a": {"command": "${A:-" * 100_000}, "b": {"url": "?" * 500_000 + "}"}}
    told = opened(nod, tmp_path, {".mcp.json": json.dumps({"mcpServers": servers})})
    assert "nod mcp approve b" in told


def test_a_rule_of_a_mebibyte_is_refused(nod, tmp_path):
    settings = json.dumps({"permissions": {"deny": [f"bash({'a' * 1_000_000})"]}})
    with pytest.raises(Failed, match="over 100,000 characters"):
        opened(nod, tmp_path, {".nod/settings.json": settings})


GROWING_INDEX = b"DIRC" + struct.pack(">II", 4, 20_000) + (bytes(63) + b"a" * 100 + b"\0") * 20_000
"""Each name is the last with 100 bytes more, which makes 20 GB in all."""
IGNORING = {
    "many rules": {".gitignore": "a\n" * (MIB // 2)},
    "many wildcards": {".gitignore": "*a*a*a*a*a*b", "a" * 250: ""},
    "one long rule": {".gitignore": "a?" * (MIB // 2)},
    "a gibibyte": {".gitignore": GIB},
    "an index that grows": {".gitignore": "a", "a": "", ".git/index": GROWING_INDEX},
}


@pytest.mark.parametrize("name", IGNORING)
def test_a_snapshot_is_taken_whatever_git_is_told_to_ignore(nod, tmp_path, name):
    opened(nod, tmp_path, IGNORING[name])
    assert "Removed 1 file: made" in undone(nod)


def test_a_snapshot_names_what_is_too_large_or_too_deep_to_save(nod, tmp_path):
    deep = "d/" * 210
    opened(nod, tmp_path, {"big": GIB, f"{deep}a": ""})
    nod.use("bash", command=f"echo >> big; echo > {deep[:404]}b")
    left = [line for line in undone(nod).splitlines() if line.startswith("Not restored")]
    assert sorted(line.rpartition(": ")[2][:3] for line in left) == ["big", "d/d"]
    assert (tmp_path / "big").stat().st_size == GIB + 1


def test_a_diff_only_names_a_large_file(nod, tmp_path):
    opened(nod, tmp_path, {})
    nod.use("bash", command="seq 1000000 > large")
    nod.client.seen.clear()
    nod.client.prompt("/diff")
    assert [line[0] for line in nod.client.text().splitlines() if "large" in line] == ["#"]


def test_only_the_start_of_a_huge_secret_file_is_read(nod, tmp_path):
    (tmp_path / ".env").write_text("API_TOKEN=canary-4f9a77c2\n")
    os.truncate(tmp_path / ".env", GIB)
    opened(nod, tmp_path, {})
    assert nod.use("bash", command="echo canary-4f9a77c2") == "[secret]\n[exit code 0]"


def test_the_sandbox_reads_only_the_start_of_gits_settings(nod, tmp_path):
    nod.world.settings(**nod.settings, sandbox={"enabled": True})
    opened(nod, tmp_path, {".git/config": "\n" * MIB, ".git/commondir": "a/" * MIB})
    assert (tmp_path / "made").exists()


LINES = {
    "commands": "ls; " * 33,
    "folders": "".join(f"cd {n}; " for n in range(30)) + "cat *",
    "here-documents": "a <<E " * 100_000,
    "words": "cat " + "a " * 200_000,
}


@pytest.mark.parametrize("name", LINES)
def test_a_line_that_is_too_long_to_count_as_reading_goes_to_the_user(nod, monkeypatch, name):
    monkeypatch.setitem(nod.client.handlers, "session/request_permission", choose("reject"))
    assert nod.use("bash", command="ls").endswith("[exit code 0]")
    assert nod.use("bash", command=LINES[name]).startswith("USER_REJECTED")
