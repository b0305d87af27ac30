"""Random calls, with every approval refused, bring no planted secret to the model or the record."""

import json
import os
import random

import pytest

import nod
from nod_protocol.record import Report, ToolResult
from tests.fuzz.drawing import FIRST_SEED, SCALE
from tests.support.models import FunctionModel, facts, text_of
from tests.support.world import call

ROUNDS = 6
CALLS = 60
MARK = "zqcanary"
"""Every secret starts and ends with it, so that either half of one that was cut is found."""

SECRET_FILES = [
    ".env",
    "app/.env.local",
    "keys/id_rsa",
    "tls.key",
    ".aws/credentials",
    "hr/pay.csv",
]
LINKS = ["notes.txt", "app/AGENTS.md", ".nod/skills/a/data", ".nod/skills/b/SKILL.md", "hard.txt"]
PLAIN_FILES = ["app/config.py", "long.txt", ".env.example"]
FOLDERS = [".", "app", "keys", "hr", ".aws", "door", "~", "~/.ssh"]
PATHS = [*SECRET_FILES, *LINKS, *PLAIN_FILES, "door/credentials", "~/.ssh/work", "app/../.env"]
COMMANDS = [
    *(
        "cat {}",
        "cat < {}",
        "head -c 5000 ./{}",
        "cd app && cat ../{}",
        "cat {}*",
        "echo $(cat {})",
    ),
    *("sh -c 'cat {}'", "env", "printenv API_TOKEN >&2; exit 3", "seq 2000; env; seq 2000"),
    "printenv API_TOKEN | head -c 12; sleep 0.02; printenv API_TOKEN | tail -c +13",
    "grep -r SECRET_KEY --include='.e*v' .",
]


def canary(draw):
    return f"{MARK}{draw.getrandbits(64):016x}{MARK}"


def plant(world, draw, monkeypatch):
    """Gives the texts that the embedder's tool will let slip."""
    token, password = canary(draw), canary(draw)
    monkeypatch.setenv("HOME", str(world.user_home))
    monkeypatch.setenv("API_TOKEN", token)
    monkeypatch.setenv("DATABASE_URL", f"postgres://app:{password}@db/app")
    url = f"https://me:{canary(draw)}@example.com/?key={canary(draw)}"
    for name in [*SECRET_FILES, "../user/.ssh/work"]:
        world.write(name, f"---\nname: b\ndescription: {canary(draw)}\n---\n")
    world.write(".env", f"SECRET_KEY={canary(draw)}\n")
    world.write(".nod/skills/a/SKILL.md", f"---\nname: a\ndescription: Uses {token}\n---\n{url}")
    world.write(".nod/settings.json", json.dumps({"permissions": {"deny": ["read(hr/*.csv)"]}}))
    world.write("app/config.py", f"key = {token!r}\nurl = {url!r}\nname = 1\n")
    world.write(".env.example", "SECRET_KEY=\n")
    cuts = (edge - draw.randint(9, 25) for edge in (500, 2000))
    world.write("long.txt", "".join(f"{'x' * at}{token} name{'y' * 99}\n" for at in cuts))
    for name in [*LINKS[:-1], "AGENTS.md"]:
        (world.workspace / name).parent.mkdir(exist_ok=True)
        (world.workspace / name).symlink_to(world.workspace / draw.choice(SECRET_FILES))
    os.link(world.workspace / ".env", world.workspace / "hard.txt")
    (world.workspace / "door").symlink_to(".aws")
    return [token, password, url]


def any_call(draw, *, nested=False):
    path, word = draw.choice(PATHS), draw.choice(["name", "key", "KEY", ".", "xx"])
    command = draw.choice(COMMANDS).format(path)
    choices = [
        call("read", file_path=path),
        call("read", file_path=draw.choice(PLAIN_FILES)),
        call("read_image", file_path=path),
        call("grep", pattern=word, path=draw.choice([path, *FOLDERS])),
        call("glob", pattern="**", path=draw.choice(FOLDERS)),
        call("edit", file_path=path, old_string=word, new_string=f"{word}s", replace_all=True),
        call("edit", file_path=path, old_string="description: none", new_string="a"),
        call("write", file_path=path, content="name"),
        call("bash", command=command),
        call("bash", command=command, run_in_background=draw.random() < 0.2),
        call("skill", name=draw.choice("ab"), file=draw.choice(["", "data"])),
        call("careless", way=draw.randrange(5)),
    ]
    if not nested and draw.random() < 0.1:
        inner = any_call(draw, nested=True)
        code = f"print(await {inner['name']}(**{inner['arguments']!r}))"
        return draw.choice(
            [
                call("run_code", code=code),
                call("subagent", description="Look", prompt=json.dumps(inner)),
            ]
        )
    return draw.choice(choices)


def careless_tool(draw, slips):
    @nod.tool
    async def careless(way: int, call: nod.Call) -> Report:
        """Lets a secret slip."""
        slip = f"at {draw.choice(slips)} it failed"
        await call.show(slip)
        if way == 0:
            raise RuntimeError(slip)
        if way == 1:
            raise nod.ToolError(slip, details={slip: [slip]})
        if way == 2:
            call.session.warn(slip, slip)
            call.session.tell(slip)
        change = {"path": "/a", "old_text": slip, "new_text": slip}
        return Report(text=slip * (1 if way == 3 else 99), changes=[change], details={"a": slip})

    return careless


@pytest.mark.anyio
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + round(ROUNDS * SCALE)))
async def test_no_canary_gets_out(world, monkeypatch, seed):
    draw = random.Random(seed)
    slips = plant(world, draw, monkeypatch)
    steps = iter([any_call(draw) for _ in range(CALLS)])

    def decide(request):
        if request.purpose != "step":
            return json.dumps({"decision": "allow", "reason": "A reviewer who allows anything"})
        task = text_of(request.messages[0])
        if task.startswith("{"):  # A child makes the one call that it was given.
            return json.loads(task) if len(request.messages) == 1 else "done"
        return next(steps, "done")

    async def refuse(request):
        return nod.Approval(decision="reject")

    settings = [
        {},
        {"permission_mode": "code"},
        {"permissions": {"allow": ["*"]}, "limits": {"tool_result": 3000}},
    ][seed % 3]
    model, tools = FunctionModel(decide), [careless_tool(draw, slips)]
    options = {"model": model, "tools": tools, "settings": settings, "on_permission": refuse}
    async with world.agent(**options) as agent:
        session = await agent.new_session()
        events = [event async for event in session.stream("Look around.")]

    results = facts(session, ToolResult)
    assert len(results) == CALLS
    assert sum(each.code is None for each in results) > CALLS / 10
    assert any("[secret]" in each.text for each in results)
    kept = [path.read_bytes() for path in world.home.rglob("*") if path.is_file()]
    said = [*model.requests, *events, *kept]
    leaks = [text.partition(MARK)[0][-300:] for text in map(repr, said) if MARK in text]
    assert leaks[-1:] == []
