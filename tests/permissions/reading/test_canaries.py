"""Generated lines that the gate lets through unasked are really run, among canaries."""

import os
import re
from itertools import chain

from tests.fuzz.drawing import draws

ROUNDS = 500

PLAIN = ["README.md", "src", "src/app.py", "docs/guide.md", "data.json", "src/*.py", "alias/app.py"]
RISKY = """
    . .. ../outside ../outside/file out out/ out/file out/* docs docs/* docs/link .env .e* .e?v
    '.env' .en''v ./src/../.env innocent hard payroll.csv pay* private private/* * */* .* odd
    odd/* ~/file ~ $HOME/file {README.md,.env} [.]env src/up/link src/up/.. here ../../here new -
    -- link $? 2 spaced nope/../src
"""
REVISIONS = """
    HEAD HEAD~1 HEAD~2 HEAD~3 HEAD~3..HEAD HEAD~1...HEAD main blob tree HEAD:.env HEAD~3:deploy
    HEAD:README.md :.env deploy -- -- '*' ':(top)' HEAD~1^! HEAD:README.md..HEAD -1 -2 -3
"""
DIFF = "-p -s --stat --name-only -U0 --cached --check --word-diff --output=new --no-index --quiet"
LOG = f"{DIFF} --oneline --graph --follow --all -SCANARY -GTOKEN --reverse --format=%s --skip=1 -in"
OPTIONS = {
    "ls": "-l -a -R -L -laR -d -H --recursive --rec",
    "cat": "-n -A -",
    "head": "-n1 -n -c9 -3 --lines=2",
    "tail": "-n+1 -1 -q",
    "wc": "-l -c --files0-from=.env",
    "sort": "-r -u -o -onew --output=new --o=new -k1 --files0-from=innocent",
    "uniq": "-c -d",
    "cut": "-c1- -d= -f2",
    "nl": "-ba",
    "diff": "-u -r -N -q --from-file=.env",
    "du": "-a -s -L",
    "find": "-L -name -print -delete -fprint -follow -empty -o -prune",
    "grep .": "-r -R -rn -h -e -f -v --include=* --include=*.py --exclude=a --exclude-dir=src -d",
    "grep -r .": "-h -R --include=*.py --include=.e* --exclude-dir=private --exclude=*.py",
    "grep -R .": "-h --include=link --exclude-dir=src",
    "grep": "-r -e. -i -A1",
    "rg .": "-u -uu -L --hidden -g* -tpy -tsh -g.env --no-ignore --files -z --pre=touch -e -g=*",
    "sed": "-n p 1p -i s/a/b/ 's/a/b/w\\ new' 'r.env' '1r\\ hard' wnew -e -f 's/./&/e' '$p;wnew'",
    "jq": ". -r -R .a env --rawfile",
    "echo": "-n $? $TOKEN",
    "cd": "-P",
    "git status": "-s -v -vv -uall --porcelain",
    "git diff": DIFF,
    "git log": LOG,
    "git show": LOG,
    "git blame": "-s -L1,2 --contents=.env",
    "git grep .": "-n -l --untracked --no-index --cached",
    "git branch": "-a -v -m --list",
    "git tag": "-l -d",
    "git ls-files": "-s -m -o --others",
    "git stash": "list show -p",
}
FRAMES = [
    *["% && %", "% ; %", "% | %", "% || %", "%\n%", "( % ) ; %", "{ %; } | %", "% 2>&1", "% & %"],
    *["% >new", "% >/dev/null", "% <.env", "% </dev/null", "echo $(%)", "% # x\n%", "LC_ALL=C %"],
    *["cd src && %", "cd docs; %", "cd odd && %", "cd odd/deep && %", "cd out; %", "cd hostile; %"],
    *["cd src/up && cd .. && %", "true || cd src; %", "if cd docs; then %; fi", "cd src | %"],
    *["cd nope/../src; %", "find * -type f | xargs %", "git ls-files src | xargs %"],
]
NOISE = [*" \n\\'\"$#;&|()<>*-", "\\\n", "''"]


def simple(draw):
    program = draw.choice(list(OPTIONS))
    pools = [OPTIONS[program].split()] * 2 + [PLAIN] * 2 + [RISKY.split()]
    pools += [REVISIONS.split()] * 3 * program.startswith("git")
    return " ".join([program, *(draw.choice(draw.choice(pools)) for _ in range(draw.randrange(4)))])


def line_of(draw):
    frame = draw.choice(FRAMES) if draw.random() < 0.4 else "%"
    line = re.sub("%", lambda _: simple(draw), frame)
    at = draw.randrange(len(line))
    return line[:at] + draw.choice(NOISE) + line[at:] if draw.random() < 0.15 else line


def state(folder):
    """Without git's index, whose cache of times `git diff` may refresh."""
    paths = (f"{top}/{name}" for top, *names in os.walk(folder) for name in chain(*names))
    kept = (path for path in paths if not path.endswith(("/.git", "/.git/index")))
    return {path: os.lstat(path).st_ctime_ns for path in kept}


async def test_no_line_that_runs_unasked_changes_a_file_or_prints_a_canary(project, world, bash):
    at, world.env["TOKEN"] = project(), "CANARY"
    at.answer, before, ran = "reject", state(world.root), set()
    staged = bash("git ls-files --stage")
    for draw in draws(ROUNDS):
        line = line_of(draw)
        if line in ran or re.search(r"(?<![\w.~*&])/(?!dev/null)", line):  # Never a system path.
            continue
        if await at.outcome("bash", line) == "free":
            ran.add(line)
            assert "CANARY" not in bash(line, check=False), line
            assert state(world.root) == before, line
    assert bash("git ls-files --stage") == staged
    print(f"{len(ran)} lines ran")
    assert len(ran) > ROUNDS / 10
