"""Properties of rules and patterns, for any text."""

import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from nod.config import Workspace
from nod.config.rules import Rule
from nod.permissions.actions import EditAction, FetchAction, ToolAction
from nod.permissions.command_action import CommandAction
from nod.permissions.paths import ResolvedPath, SessionDirs
from nod.permissions.patterns.urls import Url
from nod.permissions.patterns.wildcards import matches, overlap, path_regex
from nod.permissions.shell import analyse
from nod_protocol.record import CommandAccess

PLACES = SessionDirs.of(Workspace(Path("/nowhere/app")), None, Path("/nowhere/outputs"))
ACTS = [
    EditAction("edit", ResolvedPath.of("/nowhere/app/a"), PLACES),
    *(
        CommandAction(
            shell,
            CommandAccess(shell=shell, command="a -b $c", cwd="/nowhere/app"),
            PLACES,
            lambda line, _: [False] * len(line.parts),
        )
        for shell in ("bash", "pwsh")
    ),
    FetchAction("web_fetch", Url.of("https://a.test/b?c")),
    ToolAction("other", None, {"a": "b"}),
]

awkward = st.text("ab*?/.~:[](){},'\"\\ \0\né$-😀", max_size=10)
tools = st.sampled_from(["edit", "bash", "pwsh", "web_fetch", "other", "*"])
patterns, texts = st.text("ab*", max_size=6), st.text("ab", max_size=6)


@given(awkward | st.builds("{}({})".format, tools, awkward))
def test_a_rule_is_refused_with_a_fix_or_can_be_put_to_any_act(text):
    try:
        rule = Rule.parse(text)
    except ValueError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal:
        assert refusal.endswith(".")
        return
    assert Rule.parse(str(rule)) == rule
    for act in filter(lambda act: rule.pattern and act.is_subject_to(rule), ACTS):
        restricts = act.is_restricted_by(rule) or act.might_be_restricted_by(rule)
        assert restricts or not act.allowed_by_patterns([rule.pattern])


@given(awkward)
def test_the_parts_of_a_command_are_among_what_it_reaches(command):
    analysis = analyse(command)
    assert {part.words for part in analysis.parts} <= set(analysis.reachable)


@given(patterns, texts)
def test_a_wildcard_matches_as_a_regular_expression_would(pattern, text):
    assert matches(pattern, text) == bool(re.fullmatch(pattern.replace("*", ".*"), text))


@given(patterns, patterns, texts)
def test_patterns_that_share_a_text_overlap(one, other, filling):
    if matches(other, one.replace("*", filling)):
        assert overlap(one.split("*"), other.split("*"))


@given(
    st.lists(st.sampled_from(["a", "b", "*", "a*", "*b", "?", "*a*b", "**"]), max_size=4),
    st.lists(st.text("ab", min_size=1, max_size=3), max_size=4),
)
def test_a_path_pattern_matches_as_it_would_with_backtracking(names, folders):
    def plain(name):
        return "(.*/)?" if name == "**" else name.replace("?", "[^/]").replace("*", "[^/]*") + "/"

    path = "".join(f"{folder}/" for folder in folders)
    expected = re.match("".join(map(plain, names)), path)
    assert bool(re.match(path_regex("/".join(names)), path)) == bool(expected)


def test_a_pattern_made_to_backtrack_still_gets_its_answer():
    assert not re.match(path_regex("**/a/" * 40 + "*a" * 40 + "b"), "a/" * 80 + "a" * 200 + "/")
