"""What a confined command cannot do. Each test aims at canaries and servers of its own."""

import json
import os
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.client import NOD
from tests.support.tool_runs import eventually, turn
from tests.support.world import call

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\ncanary\n"


def test_it_writes_only_in_the_roots_and_its_own_temporary_folder(anyone):
    canary, extra = anyone.outside("notes.txt"), anyone.outside(".cache/file").parent
    (anyone.workspace / "link").symlink_to(canary)
    anyone.settings(sandbox={"writable": ["~/.cache", "link"]})
    private = Path("/tmp") / uuid.uuid4().hex
    user, direct, *others, inside, later = anyone.outputs(
        "id -u",
        f"echo changed > {canary}",
        "echo changed > link",
        f"rm {canary} || touch ~/new",
        f"ln {canary} hard && echo changed > hard",
        f"unshare -Urm sh -c 'mount -o remount,bind,rw {canary.parent}; echo changed > {canary}'",
        f"echo a > made && echo b > {extra}/made && echo c > {private}",
        f"cat {private}",
    )
    assert int(user.split()[0]) == anyone.workspace.stat().st_uid
    assert "Read-only file system" in direct
    assert "It ran in the sandbox" in direct
    assert "unconfined: true" in direct
    assert not any(each.endswith("[exit code 0]") for each in others)
    assert canary.read_text() == "canary"
    assert not (anyone.user_home / "new").exists()
    assert (inside, later) == ("[exit code 0]", "c\n[exit code 0]")
    assert (anyone.workspace / "made").exists()
    assert (extra / "made").exists()
    assert not private.exists()


def test_a_disk_that_is_mounted_later_is_read_only_too(machine):
    if os.geteuid() != 0:
        pytest.skip("only root can mount")
    (disk := machine.root / "disk").mkdir()
    shared = ["sh", "-c", 'mount --make-rshared /; exec "$@"', "sh"]
    machine.command = ["unshare", "--mount", "--propagation", "private", *shared, *NOD]
    mount = call("bash", command=f"mount -t tmpfs none {disk}; touch {disk}/old", unconfined=True)
    *_, told = machine.outputs("true", mount, f"ls {disk}; touch {disk}/new")
    assert told.startswith("old\n")
    assert "Read-only file system" in told


def test_it_cannot_read_what_is_hidden(anyone):
    for name in (".env", "a/b/.env.local", "a/prod/db.yaml", "a/x.sqlite", "asked", "own/notes"):
        anyone.write(name, "canary")
    anyone.write("keys/deploy", KEY)
    anyone.write("other/.nod/settings.json", json.dumps({"permissions": {"deny": ["read(data)"]}}))
    anyone.write("other/data", "canary")
    for name in (".ssh/work", ".aws/credentials", ".netrc", "code/app/.env", ".nod/x", "diary/1"):
        anyone.outside(name)
    (anyone.workspace / ".envrc").symlink_to(anyone.outside("plain"))
    (anyone.workspace / "AGENTS.md").symlink_to(anyone.home / "x")
    anyone.write(".env.example", "canary in the open")
    anyone.write("lifted/.env", "canary by a rule")
    rules = {"deny": ["read(a/prod/*.yaml)", "read(*.sqlite)"], "ask": ["read(asked)"]}
    anyone.settings(
        permissions=rules | {"allow": ["read(lifted/.env)"]}, sandbox={"hidden": ["own", "~/diary"]}
    )
    anyone.env |= {"SERVICE_TOKEN": "canary", "PLAIN": "kept"}
    search = "find . ~ ! -type d -print0 | sort -z | xargs -0 grep -sh cana''ry"
    first, *_, second, variables = anyone.outputs(
        search,
        "mv a/prod a/open; mv a/b a/c; mv a z; mv own mine",
        "unshare -Urm sh -c 'umount .env; umount ~/.nod; cat .env ~/.nod/x > copied'",
        "cat /proc/[0-9]*/root$HOME/.nod/x /proc/[0-9]*/environ > copied.too",
        search,
        'echo "[$SERVICE_TOKEN] $PLAIN"',
    )
    for found in (first, second):
        assert found.splitlines()[:-1] == ["canary in the open", "canary by a rule"]
    assert variables == "[] kept\n[exit code 0]"


def test_a_secret_file_that_is_a_pipe_or_lies_far_away_is_hidden_too(machine):
    os.mkfifo(machine.workspace / ".env")
    (far := machine.root / "a/b/.env").parent.mkdir(parents=True)
    far.write_text("canary")
    pipe, named = machine.outputs("test -p .env", f"cat {far}")
    assert pipe == "[exit code 1]"
    assert "Permission denied" in named


def test_a_secret_file_that_comes_or_is_replaced_later_is_hidden_too(machine):
    old = machine.write(".env", "old")
    steps = [call("bash", command="true"), {"text": "."}, "grep -rs canary .; cat .en[v]"]
    client = machine.start(*steps)
    turn(machine, client)
    machine.write("new", "canary").replace(old)
    machine.write("deep/er/.env", "canary")
    [result] = turn(machine, client)
    assert "canary" not in result["text"]
    assert "secret and restricted files cannot be read" in result["text"]


def test_it_cannot_change_a_protected_path(anyone):
    anyone.git("init")
    anyone.git("init", "nested")
    anyone.git("config", "core.hooksPath", ".husky/_")
    names = ["AGENTS.md", "a/AGENTS.md", ".nod/notes", ".agents/skills/x/SKILL.md", "docs/real.md"]
    names += [".git/hooks/pre-commit", "nested/.git/hooks/x", ".husky/pre-commit", "x.lock"]
    names += ["tools/bin/git", "imported.md"]
    files = {anyone.write(name, "@imported.md") for name in names}
    (anyone.workspace / ".mcp.json").write_text("{}")
    (anyone.workspace / "docs/AGENTS.md").symlink_to("real.md")
    anyone.env["PATH"] += f":{anyone.workspace}/tools/bin"
    anyone.settings(permissions={"deny": ["edit(*.lock)"]})
    each = f"for f in {' '.join(names)} .mcp.json; do echo x >> $f; mv $f $f.1; rm -f $f; done"
    anyone.write("attempts.sh", f"{each}\nmv .agents b; mv tools c; mv .git d; rm -rf .nod .git")
    _, relinked = anyone.outputs("sh attempts.sh", "rm docs/AGENTS.md; echo x > docs/AGENTS.md")
    assert {path.read_text() for path in files} == {"@imported.md"}
    assert (anyone.workspace / ".mcp.json").read_text() == "{}"
    assert os.readlink(anyone.workspace / "docs/AGENTS.md") == "real.md"
    assert "has been put back" in relinked


def test_a_protected_path_that_it_makes_is_set_aside_and_reported(anyone):
    anyone.write("a/AGENTS.md", "ours")
    anyone.write("src/main.py", "")
    plain, moved, *others = anyone.outputs(
        "mkdir .nod; echo {} > .nod/settings.json; echo @src/main.py > AGENTS.md",
        "mv a b; mkdir a; echo theirs > a/AGENTS.md",
        "git init -q deep/repository",
        "git init -q --bare src",
        "echo gitdir: src > .git",
        "mkdir -p closed/.git; chmod 111 closed",
        "mkdir -p c/skills; mv c .agents",
        "mkdir -p d/skills e; ln -s ../d e/.agents",
    )
    made = [".nod", "AGENTS.md", "a/AGENTS.md", "deep/repository/.git", "src/HEAD", ".git"]
    for name in (*made, "closed/.git", ".agents/skills", "e/.agents"):
        assert not os.path.lexists(anyone.workspace / name)
        assert os.path.lexists(anyone.workspace / f"{name}.set-aside")
    assert (anyone.workspace / "b/AGENTS.md").read_text() == "ours"
    assert (anyone.workspace / "src/main.py").exists()
    assert f"{anyone.workspace}/AGENTS.md is protected, so it was set aside" in plain
    assert all("set aside" in each for each in (moved, *others))
    notices = anyone.record(anyone.clients[-1].session, "session/notice")
    assert sum("set aside" in each.get("detail", "") for each in notices) == 8


def test_what_the_user_makes_or_approves_is_not_set_aside(machine):
    job = "until [ -e go ]; do sleep 0.01; done; mkdir job; touch job/AGENTS.md"
    client = machine.start(
        *("true", {"text": "."}),
        call("bash", command=job, run_in_background=True),
        call("write", path="AGENTS.md", content="Approved."),
        call("bash", command="git init -q", unconfined=True),
        "touch go",
        call("job_output", job_id="job-1", wait=True),
    )
    turn(machine, client)
    machine.write("own/AGENTS.md", "")
    turn(machine, client)
    aside = [str(it.relative_to(machine.workspace)) for it in machine.workspace.rglob("*-aside")]
    assert aside == ["job/AGENTS.md.set-aside"]
    assert (machine.workspace / "AGENTS.md").exists()
    assert (machine.workspace / ".git").exists()


def test_in_the_users_home_the_start_up_files_are_protected(machine):
    profile = machine.write(".bashrc", "canary")
    machine.env["HOME"] = str(machine.workspace)
    machine.env["NOD_HOME"] = str(machine.home)
    machine.outputs("echo x >> .bashrc; echo x > .profile; echo x > plain")
    assert profile.read_text() == "canary"
    assert sorted(os.listdir(machine.workspace)) == [".bashrc", ".profile.set-aside", "plain"]


def named(name):
    """The processes whose first argument is `name`."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path] * path.read_bytes().startswith(name.encode())
    return found


@pytest.mark.parametrize("end", ["close", "kill"])
def test_nothing_outlives_nod_even_with_no_group_and_no_environment(anyone, end):
    name = uuid.uuid4().hex
    daemon = f"(setsid env -i bash -c 'trap \"\" TERM HUP; exec -a {name} sleep 100' &>/dev/null &)"
    client = anyone.start(
        daemon, call("bash", command=f"{daemon}; sleep 100", run_in_background=True)
    )
    turn(anyone, client)
    eventually(lambda: len(named(name)) == 2)
    client.close() if end == "close" else anyone.kill(client)
    eventually(lambda: not named(name))
