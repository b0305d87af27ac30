"""A rule that can never match is named in a warning."""

import pytest

from nod_protocol.tools import TOOLS


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("WebFetch(example.com)", "one is named web_fetch"),
        ("mcp__docs", "write mcp__docs__*"),
        ("mcp__docs__find(a*)", "by its name alone"),
        ("bash(make && make test)", "Write a rule for each"),
        ("bash(ls | head*)", "Write a rule for each"),
        ("bash(make > log)", "redirect"),
        ("bash(CI=1 make)", "not part of a command"),
        ("bash(cat $FILE)", "Write * in its place"),
        ("bash(git status:*)", "write bash(git status *)"),
        ("pwsh(Get-Date)", "PowerShell"),
        ("bash(sudo *)", "the deny rule bash(sudo *) comes first"),
        ("web_fetch(example.com)", "the ask rule web_* comes first"),
        ("edit(link/**)", "a link leads from there"),
    ],
)
def test_an_allow_rule_that_can_never_match(desk, world, rule, cause):
    (world.workspace / "link").symlink_to(world.user_home)
    [warning] = desk(allow=[rule], deny=["bash(sudo *)"], ask=["web_*"]).gate.dead_rules(TOOLS)
    assert cause in warning


def test_rules_that_can_match_are_left_alone(desk):
    allow = [
        *("*", "Bash", "job_*", "mcp__*", "mcp__docs__find", "pwsh", "edit(src/**)", "read(*.pem)"),
        *("bash(npm run test:*)", "bash(grep 'a|b' *)", "bash(make CC=gcc)", "read(../other)"),
    ]
    deny = ["bash(curl * | sh)", "refund_order"]
    assert desk(allow=allow, deny=deny).gate.dead_rules(TOOLS) == []


def test_the_user_is_warned_when_a_session_opens(world):
    world.settings(permissions={"allow": ["bash(a && b)"], "deny": ["raed(payroll.csv)"]})
    world.script("done")
    said = world.run("ask", "go").stderr
    assert "The allow rule bash(a && b) can never match" in said
    assert "The deny rule raed(payroll.csv) can never match" in said
