"""Rules and the command analyser. `test_against_bash.py` holds the analyser against bash itself."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from nod.config import Workspace
from nod.config.rules import Rule
from nod.permissions.actions import EditAction, FetchAction
from nod.permissions.command_action import CommandAction
from nod.permissions.paths import ResolvedPath, SessionDirs
from nod.permissions.patterns.urls import Url
from nod.permissions.shell import analyse
from nod.tools.web.download import checked_url
from nod_protocol.record import CommandAccess
from tests.fuzz.drawing import draws

PLACES = SessionDirs.of(Workspace(Path("/nowhere/app")), None, Path("/nowhere/outputs"))
TOKENS = [
    *" \t\n\r\\'\"`$#;&|()<>{}[]!=*?~-1a\0é😀\U0010ffff\ud800",
    *["$(", "${", "$((", "<<", "<<E", "<<-'E'", "\nE\n", "<<<", "<(", "&&", "2>&1", "[[ ", " ]]"],
    *(f" {word} " for word in ("if", "then", "fi", "for a in", "do", "done", "case", "esac", "rm")),
    *(f" {word} " for word in ("eval", "env", "sudo", "xargs", "sh -c", "find -exec", "export")),
]


def running(command):
    return CommandAction(
        "bash",
        CommandAccess(shell="bash", command=command, cwd="/nowhere/app"),
        PLACES,
        lambda line, _: [False] * len(line.parts),
    )


def test_any_text_is_analysed_and_no_command_is_both_allowed_and_unseen():
    deny, allowed = Rule.parse("bash(rm *)"), 0
    for draw in draws(1200):
        command = "".join(draw.choices(TOKENS, k=draw.randrange(12)))
        command = draw.choice(["", "", "rm "]) + command * draw.choice([1] * 50 + [150])
        analysis = analyse(command)
        assert {part.words for part in analysis.parts} <= set(analysis.reachable)
        assert all(analysis.reachable)
        act = running(command.encode(errors="replace").decode())
        restricts = act.is_restricted_by(deny) or act.might_be_restricted_by(deny)
        if act.allowed_by_patterns([deny.pattern]):
            assert restricts
            allowed += 1
    assert allowed > 0


def requoted(draw, word):
    ways = [str, "'{}'".format, '"{}"'.format, "\\{}".format, "{}''".format, "{}\\\n".format]
    return "".join(draw.choice([str] * 6 + ways)(letter) for letter in word)


def test_a_denied_command_is_never_free_however_it_is_spelt():
    deny = Rule.parse("bash(git push*)")
    frames = [
        "a; %",
        "% &",
        "a && %",
        "a | %",
        "( % )",
        "{ %; }",
        "a $( %)",
        "a `%`",
        "if a; then %; fi",
    ]
    frames += [
        "bash -c @",
        "eval @",
        "a <( %)",
        "! %",
        "f() { %; }",
        "a\n%",
        "case a in a) %;; esac",
    ]
    wrappers = [
        "env A=1",
        "sudo -u b",
        "nice -n 1",
        "timeout 1",
        "command",
        "exec",
        "xargs",
        "time",
    ]
    for draw in draws(1000):
        words = [requoted(draw, draw.choice(["git", "/bin/git", "./git"])), requoted(draw, "push")]
        words[:0] = [
            *draw.choice([[], ["A=1"], ["2>b"]]),
            *draw.sample(wrappers, draw.randrange(3)),
        ]
        command = draw.choice([" ", "\t", " \\\n"]).join(words)
        for frame in draw.choices(frames, k=draw.randrange(4)):
            command = frame.replace("@", "%").replace(
                "%", shlex.quote(command) if "@" in frame else command
            )
        act = running(command)
        assert act.is_restricted_by(deny) or act.might_be_restricted_by(deny), command


def test_a_denied_address_is_denied_however_it_is_spelt():
    deny = Rule.parse("web_fetch(bücher.test/a/b*)")
    hosts = ["bücher.test", "BÜCHER.Test", "xn--bcher-kva.test", "bücher.test.", "bücher。test"]
    steps = ["/", "//", "/./", "/x/../", "/%2e/", "/x/%2E%2e/", "%2F"]
    for draw in draws(300):
        site = draw.choice(["http://", "HTTPS://"]) + draw.choice(hosts)
        site += draw.choice(["", ":", ":443", ":080"])
        path = draw.choice(steps[:-1]) + draw.choice(["a", "%61"]) + draw.choice(steps)
        url = site + path + draw.choice(["b", "%62", "b/", "b?c", "b#c", "b;c"])
        assert FetchAction("web_fetch", Url.of(str(checked_url(url)))).is_restricted_by(deny), url


@pytest.mark.skipif(not shutil.which("git"), reason="It needs git.")
def test_a_path_pattern_names_what_git_would_ignore(tmp_path):
    git = {"cwd": tmp_path, "env": {"HOME": str(tmp_path)}, "capture_output": True, "text": True}
    subprocess.run([shutil.which("git"), "init"], **git, check=True)
    names, matched = ["a", "b", "ab", "a.b", ".a", "a+", "(b"], 0
    for draw in draws(60):
        steps = draw.choices([*names, "*", "a*", "*b", "?", "*.*", "**"], k=draw.randint(1, 3))
        pattern = "/".join([*steps, "*"] if steps[-1] == "**" else steps)
        paths = {"/".join(draw.choices(names, k=draw.randint(1, 4))) for _ in range(60)}
        (tmp_path / ".gitignore").write_text(pattern)
        check = [shutil.which("git"), "check-ignore", "--stdin"]
        ignored = set(subprocess.run(check, input="\n".join(paths), **git).stdout.split())
        acts = {
            each: EditAction("edit", ResolvedPath.of(f"/nowhere/app/{each}"), PLACES)
            for each in paths
        }
        assert {each for each in paths if acts[each].restricted_by_pattern(pattern)} == ignored
        assert {each for each in paths if acts[each].allowed_by_patterns([pattern])} == ignored
        matched += len(ignored)
    assert matched > 0
