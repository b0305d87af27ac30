"""Random changes by tools, commands and the user, judged only by what the disk shows."""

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
    folders = [".", *sorted(path for path, (mode, _) in state.items() if stat.S_ISDIR(mode))]
    files = sorted(path for path, (mode, _) in state.items() if stat.S_ISREG(mode))
    new = quote(f"{rng.choice(folders)}/{rng.choice(NAMES)}")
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


def check_refusal(refusal, by_user, whole, top):
    """It names only what the user has touched, or a folder that a nested repository keeps."""
    assert refusal.paths
    for path in (os.path.relpath(each, top) for each in refusal.paths):
        is_users = any(os.path.commonpath([it, path]) in (it, path) for it in by_user)
        assert is_users or any(it.startswith(f"{path}/") and it.endswith("/.git") for it in whole)


class Game:
    def __init__(self, world, seed):
        self.world, self.top, self.rng = world, world.workspace, random.Random(seed)
        self.expected, self.by_user, self.seen = Expected(), {}, Counter()
        self.outside = world.root / "outside"

    def user_changes(self):
        before = visible(self.top)
        command = ["bash", "-c", random_command(self.rng, before, self.outside)]
        subprocess.run(command, cwd=self.top, env=self.world.env, capture_output=True)
        after = visible(self.top)
        changed = (it for it in before.keys() | after.keys() if before.get(it) != after.get(it))
        self.by_user.update(dict.fromkeys(changed, len(self.expected.events)))

    async def turn(self, model, session):
        def act():
            nonlocal state
            self.expected.note(state, visible(self.top))
            if self.rng.random() < 0.3:  # While the model thinks.
                self.user_changes()
            state = visible(self.top)
            if self.rng.random() < 0.4:
                model.steps[:0] = random_tool_steps(self.rng, state)
            else:
                model.steps.insert(0, bash(random_command(self.rng, state, self.outside)))

        state, first = visible(self.top), len(self.expected.events)
        await model.turn(session, *[act] * self.rng.randint(1, 3))
        self.expected.turns[session.turns[-1].number] = first
        self.expected.note(state, visible(self.top))
        if self.rng.random() < 0.6:
            self.user_changes()

    async def rewind(self, session):
        top, turn = self.top, self.rng.choice(session.turns[-3:]).number
        now, whole, count = visible(top), state_of(top), len(session.entries)
        try:
            result = await session.rewind(turn)
        except nod.RewindRefused as refusal:
            assert (state_of(top), len(session.entries)) == (whole, count)
            since = [path for path, at in self.by_user.items() if at > self.expected.turns[turn]]
            check_refusal(refusal, since, whole, top)
            self.seen["refused"] += 1
            await session.rewind(turn, force=True)
        else:
            check_rewind(self.expected.of(turn), now, visible(top), result, top)
            self.seen["restored"] += len(result.restored)
            if self.rng.random() < 0.7:
                self.expected.note(now, visible(top))
                return
        await session.redo()
        assert state_of(top) == whole


@pytest.mark.parametrize("seed", range(int(os.environ.get("REWIND_SEEDS", "6"))))
async def test_a_rewind_restores_the_turns_changes_and_keeps_the_users_or_refuses(world, seed):
    game = Game(world, seed)
    game.outside.mkdir()
    (game.outside / "a").write_text("canary")
    canary = state_of(game.outside)
    for _ in range(6):
        game.user_changes()
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        for _ in range(9):
            for _ in range(game.rng.randint(1, 2)):
                await game.turn(model, session)
            await game.rewind(session)
    assert state_of(game.outside) == canary
    assert game.seen["restored"] > 0
