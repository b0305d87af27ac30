"""Random changes by tools, by commands and by the user, against a model that only reads the disk."""

import os
import random
import shlex
import stat
import subprocess
from collections import Counter

import pytest

import nod
from tests.support.workspaces import bash, directed, state_of, write
from tests.support.world import call

pytestmark = pytest.mark.anyio

NAMES = ["a", "b.txt", "c d", "é", "-x", "A", ".gitattributes", "new\nline", "\udcff\udcfe"]
CONTENTS = [r"one\n", r"two\r\n", r"\000\377\n", "", r"* text eol=crlf ident\n", r"$Id$\n"]


def quote(path):
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(f"./{path}")) + "'"


def visible(top):
    return {path: it for path, it in state_of(top).items() if ".git" not in path.split("/")}


def random_command(rng, state, outside):
    """It names only paths that lead through no link, so it stays in the workspace."""
    folders = ["."] + sorted(path for path, (mode, _) in state.items() if stat.S_ISDIR(mode))
    files = sorted(path for path, (mode, _) in state.items() if stat.S_ISREG(mode))
    new, old = quote(f"{rng.choice(folders)}/{rng.choice(NAMES)}"), None
    content = shlex.quote(rng.choice(CONTENTS) + rng.choice(["", str(rng.random())]))
    choices = [f"rm -rf {new}; printf {content} > {new}"] * 3
    choices += [
        f"rm -rf {new}; mkdir -m {rng.choice([755, 700, 2775])} {new}",
        f"rm -rf {new}; ln -s {rng.choice(['a', 'nowhere', shlex.quote(str(outside))])} {new}",
        f"rm -rf {new}; mkdir {new}; git init -q --template= {new}; echo nested > {new}/a",
    ]
    if state:
        old = quote(rng.choice(sorted(state)))
        choices += [f"rm -rf {old}", f"mv -T {old} {new}", f"mv -T {old} {new}"]
    if files:
        file = quote(rng.choice(files))
        choices += [
            f"printf {content} >> {file}",
            f"chmod {rng.choice([600, 644, 664, 755, 444, 4755])} {file}",
            f't=$(stat -c %y {file}); tr a-z b-za < {file} 1<> {file}; touch -d "$t" {file}',
        ]
    return rng.choice(choices)


def random_tool_steps(rng, state):
    texts = sorted(
        path
        for path, (mode, content) in state.items()
        if stat.S_ISREG(mode) and content.startswith(b"one\n") and path.isprintable()
    )
    if texts and rng.random() < 0.6:
        path = f"./{rng.choice(texts)}"
        edit = call("edit", file_path=path, old_string="one", new_string="one\n1", replace_all=True)
        return [call("read", file_path=path), edit]
    return [write(f"{rng.choice(['', 'made/', 'made/deep/'])}t{rng.randrange(99)}", "one\n")]


class Expected:
    """Every change that a turn or a rewind made, as the disk showed it."""

    def __init__(self):
        self.events, self.turns = [], {}

    def note(self, before, after):
        paths = before.keys() | after.keys()
        pairs = {path: (before.get(path), after.get(path)) for path in paths}
        self.events.append({path: pair for path, pair in pairs.items() if pair[0] != pair[1]})

    def of(self, turn):
        """For each path that was changed from that turn on: what it held at each hand-over."""
        held = {}
        for event in self.events[self.turns[turn] :]:
            for path, pair in event.items():
                held.setdefault(path, []).extend(pair)
        return held


def last_of_the_users(held, now):
    """What the path would hold without the turns, if the user's last change to it is kept."""
    if now == held[0]:
        return now
    for at in range(len(held), 0, -2):
        if (following := [*held, now][at]) != held[at - 1]:
            return following
    return held[0]


def check_rewind(held, now, after, result, top):
    left = {os.path.relpath(path, top) for path in result.left}
    for path in now.keys() | after.keys() | held.keys():
        if path not in held:
            # A folder that the user deleted comes back if a file in it does.
            is_needed = path not in now and any(it.startswith(f"{path}/") for it in held)
            assert after.get(path) == now.get(path) or is_needed, path
        elif path in left:
            assert stat.S_ISDIR(now[path][0])
            assert after[path] == now[path]
            assert os.listdir(top / path), path
        elif after.get(path) != last_of_the_users(held[path], now.get(path)):
            assert any(it.startswith(f"{path}/") for it in after), path


async def play(world, seed):
    rng, top, seen, expected = random.Random(seed), world.workspace, Counter(), Expected()
    (outside := world.root / "outside").mkdir()
    (outside / "a").write_text("canary")
    canary, by_user = state_of(outside), {}

    def user_changes():
        before = visible(top)
        command = random_command(rng, before, outside)
        subprocess.run(["bash", "-c", command], cwd=top, env=world.env, capture_output=True)
        after = visible(top)
        changed = (it for it in before.keys() | after.keys() if before.get(it) != after.get(it))
        by_user.update(dict.fromkeys(changed, len(expected.events)))

    def act():
        state = visible(top)
        is_tool = rng.random() < 0.4
        steps = (
            random_tool_steps(rng, state)
            if is_tool
            else [bash(random_command(rng, state, outside))]
        )
        model.steps[:0] = steps

    for _ in range(6):
        user_changes()
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        for _ in range(9):
            for _ in range(rng.randint(1, 2)):
                before, index = visible(top), len(expected.events)
                await model.turn(session, *[act] * rng.randint(1, 3))
                expected.turns[session.turns[-1].number] = index
                expected.note(before, visible(top))
                if rng.random() < 0.6:
                    user_changes()
            turn = rng.choice(session.turns[-3:]).number
            held, now, whole = expected.of(turn), visible(top), state_of(top)
            since = {path for path, at in by_user.items() if at > expected.turns[turn]}
            count = len(session.entries)
            try:
                result = await session.rewind(turn)
            except nod.RewindRefused as refusal:
                assert (state_of(top), len(session.entries)) == (whole, count)
                assert refusal.paths
                for path in (os.path.relpath(each, top) for each in refusal.paths):
                    near = (
                        f"{it}/".startswith(f"{path}/") or path.startswith(f"{it}/") for it in since
                    )
                    assert any(near) or any(
                        it.startswith(f"{path}/") for it in whole if ".git" in it
                    )
                seen["refused"] += 1
                await session.rewind(turn, force=True)
            else:
                check_rewind(held, now, visible(top), result, top)
                seen.update(rewound=1, restored=len(result.restored), kept=len(since - held.keys()))
                if rng.random() < 0.7:
                    expected.note(now, visible(top))
                    continue
            await session.redo()
            assert state_of(top) == whole
    assert state_of(outside) == canary
    return seen


@pytest.mark.parametrize("seed", range(int(os.environ.get("REWIND_SEEDS", "8"))))
async def test_a_rewind_restores_the_turns_changes_and_keeps_the_users_or_refuses(world, seed):
    seen = await play(world, seed)
    assert seen["restored"] > 0
