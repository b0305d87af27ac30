"""Which lines run unasked. Nothing is run here but nod's own questions to git and ripgrep."""

import sys

import pytest

FREE = r"""
ls
ls -la src docs
ls -R src/ 2>/dev/null | head -50
pwd && wc -l src/*.py README.md
cat README.md | sort | uniq -c | sort -rn | head -n 3
tail -5 alias/app.py; echo "exit: $?"
sed -n '1,20p' README.md
sed -n '/^def main/,/^$/p' src/app.py | nl -ba
grep -rn "x = 1" src
grep -rn --include=*.py -A3 -e x . || true
LC_ALL=C grep -c one README.md
rg -n x src
rg -t py x
cat README.md | rg one
find src -name '*.py' -type f -not -path './.git/*'
jq '.a | length' data.json
diff -u README.md docs/guide.md
cd src && cat ../README.md app.py
cd src; ls; cd ../docs; ls
which python3 git
git status
git status --short --branch
git -C src log --oneline -10
git --no-pager log --stat --format='%h %s' HEAD~2..HEAD
git diff --stat
git diff -- src
git diff HEAD~1 README.md
git show
git show HEAD~2:README.md
git log -p -1 --graph
git blame -L 1,2 README.md
git grep -n x -- src
git branch -a && git remote -v && git stash list && git ls-files
git merge-base main HEAD~1; git rev-list --count HEAD; git describe --always; git --version
echo hello
true
printf '\n--- %s\n' src; cat src/app.py
command -v git
test -f README.md && [ -d src ]
find src -name '*.py' | xargs wc -l
find src -name '*.py' -print0 2>/dev/null | xargs -0 grep -n x
git ls-files src | xargs cat
"""

ASKED = r"""
cat .env
cat innocent
cat hard
cat docs/link
cat ../outside/file
cat ~/file
cat *
cat docs/*
cat out/../outside/file
cat $HOME/file
cat $(echo README.md)
cd odd/deep && cat ../../here
ls ..
ls out/
ls private
ls -R
ls .*
echo out/*
find . -name '*.txt'
find src -delete
find src -exec cat {} +
find -L src
grep -r TOKEN .
grep -r TOKEN
grep -R CANARY docs
grep -r --include=*.py --exclude=x TOKEN .
grep -f innocent README.md
grep --file=innocent README.md
head README.md -n ../outside/file
rg CANARY
rg -g '*' TOKEN
rg --pre touch x src
rg -L CANARY docs
true || rg CANARY
diff docs src
sort -o README.md README.md
sort --output=README.md README.md
cd odd && sort *
uniq README.md copy
sed -i s/a/b/ README.md
sed -n 'w copy' README.md
sed 's/a/b/w copy' README.md
sed 'r innocent' README.md
sed '1e touch x' README.md
jq -n env
jq env data.json
tail -f README.md
cat README.md > copy
ls; touch x
cd .. && ls
cd && ls
cd out && ls
cd src/up && cd .. && cat guide.md
(cd odd/deep; true); cat README.md
while true; do cd src; done
PATH=. ls
LD_PRELOAD=x.so ls
./ls
git diff
git diff HEAD~2 HEAD~1
git diff --stat -p
git diff --check
git diff --output=copy -- src
git diff --no-index README.md docs/link
git diff README.md ../outside/file
git diff --ext-diff -- src
git show HEAD~1
git show HEAD~2
git show HEAD:.env
git show HEAD~3:deploy
git show blob
git diff tree HEAD
git log -p
git log --oneline -S CANARY
git log --format=%G?
git blame HEAD~3 -- deploy
git grep TOKEN
git grep TOKEN HEAD~3
git -c core.fsmonitor=x status
git -C hostile status
cd hostile && git diff
git status -v
git status -uall
git status 'priv*/*'
git ls-files --others
git show --all -s
git branch new
git branch -D main
git tag new
git stash
cd nope/../src; cat out/file
cd README.md/../src; cat out/file
ls nope; cat $?
ls nope; echo $?*
rg '-g=*.csv' .
git log -in --output=new
git log -p -1 --grep ~
git log --format=%+GG
git tag --sort=-signature
git show -4 HEAD:README.md..HEAD
git show 'HEAD:*'
git blame -L2,2 HEAD~3 -- deploy
cd odd && git stat*
printf %n PATH
printf -v PATH .
command touch x
test -f ../outside/file
LC_ALL=zh_CN.GBK sed p README.md
find docs | xargs cat
find spaced -type f | xargs wc
find src -name '*.py' | xargs rm
find src -name '*.py' | xargs -a README.md cat
find src -name '*.py' 2>&1 | xargs cat
find src -name none | xargs rg CANARY
{ find docs; find src -name '*.py'; } | xargs cat
echo docs/link | xargs cat
git ls-files | xargs cat
"""


async def misjudged(at, lines, wanted):
    return [line for line in lines if await at.outcome("bash", line) != wanted]


async def test_reading_needs_no_approval(project):
    assert await misjudged(project(), FREE.strip().split("\n"), "free") == []


async def test_whatever_may_do_more_is_asked_about(project):
    assert await misjudged(project(), ASKED.strip().split("\n"), "user") == []


MESSAGE = "<<'EOF'\nFix it (again)\n\nDon't run `x` or $(y).\nEOF"


async def test_an_allowed_command_may_stand_in_an_ordinary_line(project):
    at = project(allow=["bash(pytest *)", "bash(git add *)", "bash(git commit *)"])
    allowed = [
        "cd src && pytest | tail -5",
        "pytest -q 2>&1 | grep -v ok | head -n 20",
        "CI=1 PYTHONUNBUFFERED=1 pytest >/dev/null 2>&1 && echo ok || echo failed",
        "pytest && cat README.md",
        f'git add -A && git commit -m "$(cat {MESSAGE}\n)" && git status',
        f"git commit -F - {MESSAGE}",
        f"git add . && git commit -q -F - {MESSAGE}\ngit log --oneline -1",
        "git commit -F - <<'EOF' 2>&1 | tail -1\nFix it\nEOF",
    ]
    asked = [
        "cd .. && pytest",
        "cd $X && pytest",
        "pytest | tee log",
        "pytest > log",
        "PYTHONPATH=. pytest",
        "CI=$(touch x) pytest",
        "CI=1; pytest",
        "pytest $(cat README.md)",
        "pytest && cat made-by-pytest",
        "git add -A && git diff --cached",
        "git add -A && cat README.md",
        "pytest && git diff src",
        "pytest && find src -name '*.py' | xargs cat",
        f"pytest {MESSAGE}",
        f"{{ pytest; git commit -F -; }} {MESSAGE}",
        'git commit -m "$(cat <<EOF\n$(touch x)\nEOF\n)"',
        'git commit -m "$(cat innocent)"',
    ]
    if sys.platform != "darwin":
        assert await misjudged(at, allowed, "rule") == []
    assert await misjudged(at, asked, "user") == []


async def test_a_diff_may_follow_the_tests_while_no_tracked_file_is_secret(project, bash):
    at = project(allow=["bash(pytest *)", "bash(git add *)"])
    assert await misjudged(at, ["pytest && git diff"], "user") == []
    bash("git rm -q --cached .env")
    assert await misjudged(at, ["pytest && git diff", "pytest; git diff src"], "rule") == []
    asked = ["git add -N . && git diff", "pytest && git diff --cached src", "pytest && git show"]
    assert await misjudged(at, [*asked, "pytest && git diff HEAD src"], "user") == []


async def test_a_patch_does_not_show_the_middle_of_a_key_that_is_gone(project, bash):
    bash("git checkout -q HEAD~3 -- deploy; echo CANARY-4 >> deploy; git commit -qm a deploy")
    bash("echo CANARY-5 >> deploy; git commit -qm b deploy; git rm -q deploy")
    assert await misjudged(project(), ["git show -U0", "git log -1 -S CANARY-5"], "user") == []


@pytest.mark.parametrize(
    ("name", "start", "free", "asked"),
    [
        ("tree", "\x7fELF", ["tree -aL 2 src"], ["tree -Lo 1 new src", "tree -aIo x new src"]),
        ("python", "\x7fELF", ["python --version"], ["python", "python --version a.py"]),
        ("python", "#!/bin/sh", [], ["python --version"]),
    ],
)
async def test_programs_that_may_not_be_installed(world, desk, name, start, free, asked):
    world.write(f"../bin/{name}", start).chmod(0o755)
    world.env["PATH"] = str(world.root / "bin")
    assert await misjudged(desk(), free, "free") + await misjudged(desk(), asked, "user") == []


async def test_the_bash_of_macos_gets_no_message_that_could_end_its_substitution(desk, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    at, line = desk(allow=["bash(git commit *)"]), "git commit -m \"$(cat <<'E'\n{}\nE\n)\""
    assert await at.outcome("bash", line.format("fix(cli): it")) == "rule"
    assert await at.outcome("bash", line.format(')"; touch x; "$(')) == "user"


async def test_rules_come_before_reading(project, desk):
    assert await desk(deny=["bash(ls *)"]).outcome("bash", "pwd; ls") == "denied"
    assert await desk(ask=["bash"]).outcome("bash", "ls") == "user"
    assert await desk(deny=["read"]).outcome("bash", "cat README.md") == "user"
    assert await desk(ask=["read(src/*.py)"]).outcome("bash", "git diff -- src") == "user"
    assert await desk(allow=["read(.env)"]).outcome("bash", "cat .env") == "free"
    assert await desk().outcome("bash", "ls", workdir="..") == "user"
    assert await desk().outcome("pwsh", "ls") == "user"


@pytest.mark.parametrize(
    "folder", ["tools", ".", "", "{workspace}/tools", "{root}/linked", "~/tools"]
)
async def test_a_program_from_the_workspace_does_not_count(world, desk, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(world.workspace))
    for name in ("tools/ls", "ls"):
        world.write(name, "#!/bin/sh\n").chmod(0o755)
    (world.root / "linked").symlink_to(world.workspace / "tools")
    world.env["PATH"] = f"{folder.format(**vars(world))}:{world.env['PATH']}"
    assert await desk().outcome("bash", "ls") == "user"
    assert await desk().outcome("bash", "wc ls") == "free"


@pytest.mark.parametrize(
    "variable",
    [
        "BASH_FUNC_ls%%=() { :; }",
        "BASH_ENV=rc",
        "BASH_ENV=/$PWD/rc",
        "BASHOPTS=dotglob",
        "CDPATH=..",
        "GREP_OPTIONS=-R",
    ],
)
async def test_a_shell_that_reads_lines_otherwise_does_not_count(world, desk, variable):
    world.write("src/a", "")
    world.env.update([variable.split("=")])
    assert await desk().outcome("bash", "cd src && ls") == "user"


@pytest.mark.parametrize(
    "change",
    [
        "git config core.fsmonitor x",
        "git config diff.a.textconv x",
        "git config filter.a.clean x",
        "git config core.pager x",
        "git config remote.origin.promisor true",
        "git config include.path ../more; printf '[diff]\\nexternal = x' > more",
        "git config --global include.path \"$PWD/more\"; printf '[diff]\\nexternal = x' > more",
        "git config core.hooksPath h; mkdir h; touch h/post-index-change",
        "git config core.worktree ../..",
        "git init -q sub; git -C sub commit -q --allow-empty -m a; git add sub;"
        "git -C sub config core.fsmonitor x",
        "mv .git ../elsewhere; echo 'gitdir: ../elsewhere' > .git",
        "cp -r .git ../elsewhere; echo ../../elsewhere > .git/commondir",
        "mv .git/objects ../objects; ln -s ../../objects .git/",
        "touch ../file; ln -s ../../file .git/packed-refs",
    ],
)
async def test_git_counts_only_while_the_repository_names_no_program(bash, desk, change):
    bash("git config --global user.name A; git config --global user.email a@a.test; git init -q")
    bash("git config --global core.editor x; git remote add origin ../none")
    assert await desk().outcome("bash", "git status") == "free"
    bash(change)
    assert await desk().outcome("bash", "git status") == "user"


@pytest.mark.parametrize("name", ["GIT_EXTERNAL_DIFF", "GIT_TRACE", "RIPGREP_CONFIG_PATH"])
async def test_a_variable_that_makes_a_program_do_more_is_seen(bash, desk, world, name):
    bash("git init -q")
    assert await desk().outcome("bash", "git diff; rg x") == "free"
    world.env[name] = str(world.workspace / "made")
    assert await desk().outcome("bash", "git diff; rg x") == "user"
    assert not (world.workspace / "made").exists()


async def test_git_counts_in_a_worktree_and_shows_no_file_above_a_subfolder(
    project, bash, desk, world
):
    bash("git worktree add -q ../second")
    assert await desk(cwd=world.root / "second").outcome("bash", "git show") == "free"
    below = desk(cwd=world.workspace / "src")
    assert await misjudged(below, ["git status", "git diff ."], "free") == []
    assert await misjudged(below, ["git show", "git show HEAD:README.md"], "user") == []
