"""Rules that are suggested with a request, saved from an approval, listed and removed."""

import json

import pytest

import nod
from tests.support.models import codes
from tests.support.world import call

OFFERED = {
    "pytest -x tests/test_a.py": ["pytest *"],
    "pytest tests": ["pytest *"],
    "cd tests && CI=1 pytest -q 2>&1 | tail": ["pytest *"],
    "ruff check . && ruff format .": ["ruff check *", "ruff format *"],
    "python3 -m pytest -q": ["python3 -m pytest *"],
    "python scripts/build.py --fast": ["python scripts/build.py *"],
    "uv run pytest -q": ["uv run pytest *"],
    "npm run lint -- --fix": ["npm run lint *"],
    "npx jest --ci": ["npx jest *"],
    "./gradlew test --info": ["./gradlew test --info"],
    "make test": ["make test"],
    "git checkout -b fix": ["git checkout -b *"],
    "git checkout main": ["git checkout main"],
    "git branch fix && git stash": ["git branch fix", "git stash"],
    "mise exec -- pytest": ["mise exec -- pytest"],
    "coverage run -m pytest": ["coverage run -m pytest"],
    "mypy .": ["mypy *"],
    "git add -A && git commit -m 'Fix it'": ["git add *", "git commit *"],
    "git push origin main": ["git push origin main"],
    "make": ["make"],
    "pip install httpx": ["pip install httpx"],
}
NOT_OFFERED = [
    *["python", "python -c 'x'", "python3.12 -i", "node -e x", "perl -ne x", "python -m pdb a.py"],
    *["bash a.sh", "sudo make test", "env make test", "xargs wc", "timeout 9 pytest", "eval ls"],
    *["uv run python", "uv run --with x pytest", "npx -y x", "uv run sh -c ls", "/bin/SH -c ls"],
    *["rm -rf build", "cat ../x", "find . -delete", "awk 1 f", "curl a.test", "git -c 'a b' x"],
    *["pytest > log", "$TOOL x", "pytest && python", "pytest .env", "deploy now", "py* x"],
    *["chronic python a.py", "chronic sh a.sh", "npx cross-env A=1 jest", "gsed -i s/a/b/ a"],
]


async def test_a_prefix_is_offered_only_if_it_is_narrow_and_would_settle_the_call(world, desk):
    world.write("tests/test_a.py", "")
    world.write(".env", "")
    at = desk(ask=["bash(deploy *)"])
    for command in (*OFFERED, *NOT_OFFERED):
        await at.decide("bash", command)
    offered = {each.access.command: each.rules for each in at.questions if each.rules}
    assert offered == {line: [f"bash({it})" for it in rules] for line, rules in OFFERED.items()}
    assert len(at.questions) == len(OFFERED) + len(NOT_OFFERED)


async def test_a_request_names_the_narrowest_rules_that_would_allow_it(desk):
    at = desk(ask=["edit(b)"], allow=["bash(make *)"])
    await at.decide("bash", "make a && touch 'a b' | tail -1")
    await at.decide("bash", "touch a > b.txt")
    await at.decide("bash", "\n".join(f"touch {number}" for number in range(1500)))
    await at.decide("write", "a")
    await at.decide("write", "b")
    await at.decide("web_fetch", "https://a.test/b")
    assert [each.allowed_by for each in at.questions] == [
        ["bash(touch 'a b')"],
        ["bash"],
        ["bash"],
        ["write(./a)"],
        [],
        ["web_fetch(a.test)"],
    ]


def saving(asked):
    async def approve(request):
        asked.append(request)
        return nod.Approval(decision="save_rule")

    return approve


async def touching(world, *names, cwd=None, **options):
    """The requests of a session that touches each name, whose user saves what is offered."""
    asked, steps = [], [call("bash", command=f"touch {name}") for name in names]
    async with world.agent(*steps, "Done.", on_permission=saving(asked), **options) as agent:
        session = await agent.new_session(cwd=cwd or world.workspace)
        await session.prompt("Go.")
        assert codes(session) == [None] * len(names)
    return asked


async def test_a_saved_rule_holds_at_once_and_later_in_this_workspace_only(world):
    world.settings(permissions={"allow": ["bash(make test)"]})
    [request] = await touching(world, "a", "b")
    assert request.rules == ["bash(touch *)"]
    assert json.loads((world.home / "settings.json").read_text()) == {
        "permissions": {"allow": ["bash(make test)"]},
        "workspaces": {str(world.workspace): {"permissions": {"saved": ["bash(touch *)"]}}},
    }
    assert await touching(world, "c", cwd=world.write("below/x", "").parent) == []
    (world.root / "other").mkdir()
    assert len(await touching(world, "d", cwd=world.root / "other")) == 1


async def test_only_the_machine_s_user_has_saved_rules_and_none_for_a_whole_home(world):
    await touching(world, "a")
    before = (world.home / "settings.json").read_text()
    assert [each.rules for each in await touching(world, "b", "c", personal=False)] == [[], []]
    assert [each.rules for each in await touching(world, "d", cwd=world.user_home)] == [[]]
    assert (world.home / "settings.json").read_text() == before


async def test_a_rule_that_cannot_be_saved_is_reported_and_the_call_runs(world, desk):
    at = desk()
    at.answer = "save_rule"
    world.home.mkdir(exist_ok=True)
    (world.home / "settings.json").write_text("{broken")
    assert await at.outcome("bash", "pytest") == "user"
    assert "settings.json" in at.warnings[0]
    assert (world.home / "settings.json").read_text() == "{broken"
    assert at.gate.saved.rules == []


async def test_permissions_lists_the_rules_and_removes_a_saved_one(world):
    saved = {"permissions": {"saved": ["bash(touch *)", "bash(pytest *)"]}}
    world.settings(permissions={"deny": ["bash(sudo *)"]}, workspaces={str(world.workspace): saved})
    async with world.agent(call("bash", command="touch a"), "Done.") as agent:
        session = await agent.new_session(cwd=world.write("below/x", "").parent)
        run = session.commands["permissions"].run
        shown = await run("")
        assert "1. `bash(touch *)`\n2. `bash(pytest *)`" in shown
        assert "Denied:\n- `bash(sudo *)`" in shown
        assert await run("remove 1") == "Removed `bash(touch *)`."
        assert session.rules == ["bash(pytest *)"]
        await session.prompt("Go.")
        assert codes(session) == ["PERMISSION_DENIED"]
        for rest in ("remove 7", "remove bash(sudo *)", "remove", "drop 1"):
            with pytest.raises(nod.SettingsError, match="saved"):
                await run(rest)
        await session.remove_rule("bash(pytest *)")
        assert (await agent.new_session()).rules == []
