"""The analyser, held against what bash really runs.

The only programs on the PATH are stubs that note their arguments, and a few wrappers.
"""

import itertools
import os
import re
import shlex
import shutil
import subprocess

import pytest

from nod.permissions.patterns.wildcards import overlap
from nod.permissions.shell import UNKNOWN, analyse, scan_paths
from tests.fuzz.drawing import draws

ROUNDS = 600
STUBS = ["aa", "bb", "cc"]
WRAPPERS = ["bash", "sh", "env", "xargs", "nice", "timeout", "find"]
STUB = """#!/bin/sh
line=${0##*/}; for word; do line="$line\x1f$word"; done; printf '%s\x1e' "$line" >> "$LOG"
"""

NAMES = [*STUBS * 4, "'aa'", 'b"b"', "\\cc", "a\\\na", "$V", "./../bin/bb", "{aa,x}", "V=bb aa"]
ARGUMENTS = [
    *["x", "-y", "1", "'p q'", '"p $V"', "$V", "${V}", "p\\ q", "''", '"\\$(aa)"', "'$(aa)'", "*"],
    *["${W:-`bb`}", "$'\\x61'", "{p,q}", "[f]", "p#q", "é", "\\;", "{}", '"\n"', "==", "p=q"],
    *[">out", "2>&1", ">/dev/null", "<f", "<<<x", "&>out", ">&-", "\\\n"],
]
FRAMES = [
    *["% ; %", "% && %", "% || %", "% | %", "%\n%", "% & %", "( % )", "{ %; }", "! %", "% # %"],
    *["aa $(%)", 'aa "$(%) x"', "aa `%`", "aa <(%)", "V=$(%)", "[ -f f ] && %", "time %"],
    *["if %; then %; else %; fi", "for v in p q; do %; done", "case x in x) %;; esac"],
    *["aa <<E\n $(%)\nE\n%", "aa <<'E'\n%\nE\n%", "aa <<E >out\n`%`\nE", "aa <<E | %\nx\nE"],
    *["aa - <<'E' 2>&1 | %\n%\nE\n%", "% - <<E\n%\nE\n%", "aa '% <<E\n' ; %\nE\n' '"],
    *["env %", "env -u W V=1 %", "nice -n 1 %", "timeout 9 %", "command %", "xargs %"],
    *["find f -exec % \\;", "bash -c @", "sh -ec @", "eval @", "bash <<<@", "trap @ EXIT"],
]
NOISE = [*" \t\n\r\\'\"`$#;&|()<>{}!=*-2", "\\\n", "\\ ", "$(", "E\n", " aa ", "\n\\", "é"]


def command(draw, depth):
    if depth == 0 or draw.random() < 0.25:
        return " ".join([draw.choice(NAMES), *draw.choices(ARGUMENTS, k=draw.randrange(3))])
    fill = {"%": str, "@": shlex.quote}
    frame = draw.choice(FRAMES)
    return "".join(fill[c](command(draw, depth - 1)) if c in fill else c for c in frame)


def damaged(draw, text):
    for _ in range(draw.randrange(3)):
        at = draw.randrange(len(text) + 1)
        text = text[:at] + draw.choice(NOISE) + text[at + draw.randrange(2) :]
    return text


@pytest.fixture
def run(tmp_path):
    """Runs a line, and gives the stubs' calls and whether a file was made."""
    programs, numbers = tmp_path / "bin", itertools.count()
    programs.mkdir()
    for name in STUBS:
        (programs / name).write_text(STUB)
        (programs / name).chmod(0o755)
    for name in WRAPPERS:
        if found := shutil.which(name):
            (programs / name).symlink_to(found)

    def run(line):
        # A background job may outlast its line, so each line has a folder and a log to itself.
        work = tmp_path / str(next(numbers))
        log = work.with_suffix(".log")
        work.mkdir()
        (work / "f").touch()
        log.write_bytes(b"")
        environ = {"PATH": str(programs), "LOG": str(log), "V": "cc z", "HOME": str(work)}
        arguments = [programs / "bash", "-c", "--", line]
        subprocess.run(arguments, cwd=work, env=environ, input=b"i", capture_output=True)
        calls = log.read_bytes().decode(errors="replace").split("\x1e")[:-1]
        return [call.split("\x1f") for call in calls], os.listdir(work) != ["f"]

    return run


def foresees(words, call):
    line = "".join(f"{word} " for word in (words[0].rpartition("/")[2], *words[1:]))
    pieces = line.replace(f"{UNKNOWN} ", UNKNOWN).split(UNKNOWN)
    return overlap(pieces, ["".join(f"{word} " for word in call)])


def stays_in_scratch(line):
    """Damage must not have made an absolute path of a relative one."""
    return "/" not in re.sub(r">/dev/null(?![^ \n;])|(?<![^ \n])\./\.\./bin/bb", "", line)


def test_bash_runs_nothing_that_a_complete_analysis_left_out(run):
    calls_checked = 0
    for draw in draws(ROUNDS):
        line = damaged(draw, command(draw, 2))
        analysis = analyse(line)
        if not (analysis.is_complete or analysis.parts) or not stays_in_scratch(line):
            continue
        calls, made_a_file = run(line)
        for call in calls:
            assert any(foresees(words, call) for words in analysis.reachable), (line, call)
        if made_a_file:
            assert scan_paths(line).written, line
        calls_checked += len(calls) * analysis.is_complete
    assert calls_checked > ROUNDS / 10
