"""Git's index and ignore rules, held against git, and a snapshot store that is damaged."""

import os
import subprocess

import pytest

import nod
from nod.snapshots.ignore_rules import IgnoreRules
from nod.system.git import tracked_paths
from tests.fuzz.drawing import draws, with_bytes_damaged
from tests.support.workspaces import bash, directed, state_of, write


def git(world, *words, **options):
    done = subprocess.run(
        ["git", *words], cwd=world.workspace, env=world.env, capture_output=True, **options
    )
    return done.stdout.split(b"\0")[:-1]


@pytest.mark.parametrize("version", ["2", "4"])
def test_an_index_reads_as_git_reads_it_and_a_damaged_one_raises_nothing(world, version):
    for name in ("a", "a b/é", f"{'long' * 50}/a", f"{'long' * 50}/b", "z"):
        world.write(name, "")
    for words in (["init"], ["add", "."], ["update-index", "--index-version", version]):
        git(world, *words, check=True)
    assert tracked_paths(world.workspace) == git(world, "ls-files", "-z") != []
    sound = (index := world.workspace / ".git/index").read_bytes()
    for draw in draws(200):
        index.write_bytes(with_bytes_damaged(draw, sound))
        assert len(tracked_paths(world.workspace)) <= len(sound) // 62


def test_a_file_that_git_would_keep_is_never_ignored(world):
    """The other way round, a snapshot only saves more than it had to."""
    names = ["a", "b.a", "ab", "a b", "1]", "c/a", "c/b.a", "c/c/ab", "#a", "!a"]
    pieces = ["a", "b", "c/", "/", "*", "**/", "?", ".", "[ab]", "[[:alpha:]]", " ", "\\#", "\x0c"]
    git(world, "init", check=True)
    paths = [os.fsencode(world.write(name, "")) for name in names]
    folders = [os.fsencode(world.workspace / name) + b"/" for name in ("c", "c/c")]
    top, ignored = os.fsencode(world.workspace), 0
    for draw in draws(100):
        rules = ["".join(draw.choices(pieces, k=draw.randint(1, 3))) for _ in range(3)]
        rules[1:] = [draw.choice(["", "!"]) + rule for rule in rules[1:]]
        world.write(".gitignore", "\n".join(rules))
        ignores = IgnoreRules().inside(top, [b".git", b".gitignore"]).ignores
        skipped = tuple(filter(ignores, folders))
        ours = [path for path in paths if ignores(path) or path.startswith(skipped)]
        theirs = git(world, "check-ignore", "-z", "--stdin", input=b"\0".join(paths))
        assert set(ours) <= set(theirs), rules
        ignored += len(ours)
    assert ignored > 0


@pytest.mark.anyio
async def test_a_rewind_from_a_damaged_store_is_exact_or_says_what_it_left(world):
    for number, draw in enumerate(draws(8)):
        world.write("kept/a", "old")
        before = state_of(world.workspace)
        async with directed(world, home=(home := world.root / f"home-{number}")) as (agent, model):
            session = await agent.new_session()
            await model.turn(session, bash(f"echo new > kept/a; echo {number} > kept/{number}"))
            between = state_of(world.workspace)
            saved = sorted(each for each in home.glob("snapshots/**/*") if each.is_file())
            caches = [each for each in saved if each.parent.name == "scans"]
            path = draw.choice(draw.choice([saved, caches]))
            path.write_bytes(with_bytes_damaged(draw, path.read_bytes()))
            await model.turn(session, write(f"new-{number}", "x"), bash("rm kept/a"))
            for turn, due in ((2, between), (1, before)):
                now = state_of(world.workspace)
                try:
                    left = (await session.rewind(turn)).left
                except nod.RewindRefused:
                    assert path not in caches, "A cache must be made anew."
                    assert state_of(world.workspace) == now
                    break
                assert left or state_of(world.workspace) == due
