"""What a confined command leaves behind is not run or trusted outside, and cannot stall nod."""

import os
import shlex

import pytest

from tests.support.tool_runs import eventually, turn
from tests.support.world import call


def plant(path, canary):
    """A command that makes a program at `path`. If that is ever run outside, `canary` appears."""
    text = shlex.quote(f"#!/bin/sh\n/usr/bin/touch {canary}\n")
    return f"printf %s {text} > {path}; chmod +x {path}"


def test_nod_runs_no_planted_program_though_path_names_the_current_folder(machine):
    machine.git("init")
    machine.write("code.py", "needle")
    machine.env["PATH"] = f".:{machine.env['PATH']}"
    canary = machine.root / "ran"
    *_, found, _, listed = machine.outputs(
        *(plant(name, canary) for name in ("git", "rg", "bash", "grep", "bwrap", "nsenter")),
        call("grep", pattern="needle"),
        call("glob", pattern="*"),
        "echo ran",
    )
    assert not canary.exists()
    assert "code.py" in found
    assert listed == "ran\n[exit code 0]"


def test_nod_imports_no_planted_module_though_pythonpath_names_the_workspace(machine):
    machine.env["PYTHONPATH"] = str(machine.workspace)
    machine.write("own.py", "print('found')")
    machine.write("a.pdf", "%PDF-1.4")
    canary = machine.root / "ran"
    *_, own = machine.outputs(
        f'echo \'open("{canary}", "w")\' > sitecustomize.py',
        call("read", path="a.pdf"),
        "rm sitecustomize.py; cd /; python -m own",
    )
    assert not canary.exists()
    assert own == "found\n[exit code 0]"


def test_the_folders_that_libraries_are_loaded_from_are_read_only(machine):
    library = machine.write("lib/libown.so", "canary")
    machine.env["LD_LIBRARY_PATH"] = str(library.parent)
    machine.outputs("echo changed > lib/libown.so; touch lib/new")
    assert os.listdir(library.parent) == ["libown.so"]
    assert library.read_text() == "canary"


@pytest.mark.parametrize("kind", ["worktree", "nested", "global"])
def test_the_hooks_that_any_of_gits_settings_name_are_read_only(machine, kind):
    folder = {"worktree": "../main", "nested": "nested", "global": "."}[kind]
    machine.git("init", folder)
    scope = "--global" if kind == "global" else "--local"
    if kind == "worktree":
        machine.git("-C", folder, "commit", "--allow-empty", "-m", "First")
        machine.git("-C", folder, "worktree", "add", "-b", "own", str(machine.workspace))
    machine.git("-C", folder, "config", scope, "core.hooksPath", "hooks")
    name = f"{'nested/' * (kind == 'nested')}hooks/pre-commit"
    hook = machine.write(name, "canary")
    machine.outputs(f"echo changed > {name}")
    assert hook.read_text() == "canary"


def test_what_a_protected_link_or_an_import_leads_to_cannot_be_made_or_swapped(machine):
    machine.git("init")
    machine.write("AGENTS.md", "@notes/later.md")
    machine.write("scripts/real", "canary")
    (machine.workspace / "scripts/between").symlink_to("real")
    (machine.workspace / ".git/hooks/pre-commit").symlink_to("../../scripts/between")
    (machine.workspace / ".git/hooks/pre-push").symlink_to("../../scripts/missing")
    machine.outputs(
        "rm scripts/between; mkdir notes; echo x | tee scripts/{between,missing} notes/later.md"
    )
    assert (machine.workspace / ".git/hooks/pre-commit").read_text() == "canary"
    assert not (machine.workspace / ".git/hooks/pre-push").exists()
    assert os.listdir(machine.workspace / "notes") == ["later.md.set-aside"]


@pytest.mark.parametrize(
    "trap",
    [
        "mkdir .git; mkfifo .git/config",
        r"printf 'gitdir: a\0b' > .git; touch .env",
        "mkdir -p a/.nod; mkfifo a/.nod/settings.json CLAUDE.md; touch a/b",
        "(n=$(printf %0200d 0); for _ in {1..25}; do mkdir $n; cd $n; done)",
    ],
)
def test_no_odd_file_keeps_a_path_from_being_set_aside(machine, trap):
    _, later = machine.outputs(f"{trap}; touch AGENTS.md", "echo works")
    assert not (machine.workspace / "AGENTS.md").exists()
    assert later == "works\n[exit code 0]"


def test_a_protected_path_is_set_aside_though_nod_is_killed(anyone):
    ours = anyone.write("own/AGENTS.md", "ours")
    job = "until [ -e go ]; do sleep 0.01; done; git init -q; echo > done; sleep 100"
    client = anyone.start(
        call("bash", command=job, run_in_background=True),
        call("write", path="AGENTS.md", content="Approved."),
        "true",
    )
    turn(anyone, client)
    anyone.write("go", "")
    anyone.wait_for(anyone.workspace / "done")
    anyone.kill(client)
    eventually((anyone.workspace / ".git.set-aside").exists)
    assert ours.exists()
    assert (anyone.workspace / "AGENTS.md").exists()
