"""An hour of an agent's work on Python's own TOML parser, and the questions that it brings.

It uses only the public API, so that it can count on any version of nod:

    PYTHONPATH=OLD/src:OLD/generated python tests/permissions/hour.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import anyio

import nod
from nod.providers.script import ScriptedModel

FILES = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n.tmp/\n.env\n",
    ".env": "PYPI_TOKEN=pypi-0123456789abcdef\n",
    "README.md": "# tomlread\n\nReads TOML.\n\n## Usage\n\nCall `loads`.\n",
    "pyproject.toml": '[project]\nname = "tomlread"\n\n[tool.pytest.ini_options]\n'
    'pythonpath = ["src"]\naddopts = "--basetemp=.tmp"\n',
    "tests/test_loads.py": "import tomlread\n\n\ndef test_table():\n"
    '    assert tomlread.loads("[a]\\nb = 1") == {"a": {"b": 1}}\n',
}
PATHS = '''from ._parser import loads


def load_path(path):
    """Parse the TOML file at `path`."""
    with open(path, encoding="utf-8") as file:
        return loads(file.read())
'''
TEST = """import tomlread


def test_path(tmp_path):
    (tmp_path / "a.toml").write_text("a = 1")
    assert tomlread.load_path(tmp_path / "a.toml") == {"a": 1}
"""
BOM_TEST = """

def test_bom(tmp_path):
    (tmp_path / "a.toml").write_text("a = 1", "utf-8-sig")
    assert tomlread.load_path(tmp_path / "a.toml") == {"a": 1}
"""


def read(path):
    return {"name": "read", "arguments": {"file_path": path}}


def write(path, content):
    return {"name": "write", "arguments": {"file_path": path, "content": content}}


def edit(path, old, new):
    return {"name": "edit", "arguments": {"file_path": path, "old_string": old, "new_string": new}}


def commit(adding, message):
    return f"git add {adding} && git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\""


IMPORT = "from ._parser import TOMLDecodeError, load, loads\n"
TASKS = {
    "How is this project laid out, and do its tests pass?": [
        "ls -la",
        "git status",
        "git log --oneline -10",
        "cat README.md pyproject.toml",
        "find . -name '*.py' -not -path './.git/*' | head -50",
        "wc -l src/tomlread/*.py tests/*.py",
        "grep -n '^def \\|^class ' src/tomlread/_parser.py | head -60",
        "sed -n '1,80p' src/tomlread/_parser.py",
        "grep -rn TOMLDecodeError --include='*.py' . | wc -l",
        "find src -name '*.py' | xargs wc -l",
        "which python && python --version",
        "python -m pytest -q 2>&1 | tail -5",
    ],
    "Add load_path(path), with a test, and commit it.": [
        "grep -rn 'def load' src/",
        "sed -n '/^def load(/,/^def loads/p' src/tomlread/_parser.py",
        read("src/tomlread/__init__.py"),
        "ls tests/ && head -30 tests/test_loads.py",
        write("src/tomlread/_paths.py", PATHS),
        write("tests/test_paths.py", TEST),
        "python -m pytest tests/test_paths.py -x -q 2>&1 | tail -20",
        "grep -n 'import\\|__all__' src/tomlread/__init__.py",
        edit("src/tomlread/__init__.py", IMPORT, IMPORT + "from ._paths import load_path\n"),
        "python -m pytest tests/test_paths.py -v",
        "git diff",
        "git status --short",
        commit("-A", "Add load_path\n\nMost callers have a path."),
        "git log --oneline -3",
    ],
    "A user on Windows gets 'Invalid statement' at line 1. Find out why, and fix it.": [
        "grep -rn 'Invalid statement' .",
        "grep -n -B12 -A3 'Invalid statement' src/tomlread/_parser.py",
        "grep -rniE 'bom|feff' src tests || echo 'no matches'",
        "cd src && python -c \"import tomlread; tomlread.loads('\\ufeffa = 1')\" 2>&1 | tail -1",
        "git log -p -1 -- src/tomlread/_paths.py",
        write("tests/test_paths.py", TEST + BOM_TEST),
        'python -m pytest -q -k bom 2>&1 | tail -15; echo "exit: $?"',
        edit("src/tomlread/_paths.py", '"utf-8"', '"utf-8-sig"'),
        "cd tests && python -m pytest -q test_paths.py::test_bom",
        "git diff --stat",
        "git diff src/",
        commit("src tests", "Accept a BOM in load_path\n\nNotepad writes one."),
    ],
    "Document it, check everything once more, and commit.": [
        "grep -n '^#' README.md",
        read("README.md"),
        edit("README.md", "Call `loads`.", "Call `loads`, or `load_path` for a file."),
        "git grep -n load_path",
        "PYTHONDONTWRITEBYTECODE=1 python -m pytest -q",
        "git diff HEAD -- README.md",
        commit("README.md", "Document load_path"),
        "git status && git log --stat -3",
        "git show --stat HEAD",
    ],
}
COMMANDS = [step for steps in TASKS.values() for step in steps if isinstance(step, str)]


def environment(folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    who = {f"GIT_{a}_{b}": "a" for a in ("AUTHOR", "COMMITTER") for b in ("NAME", "EMAIL")}
    return {"PATH": path, "HOME": str(folder), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **who}


def make_project(project):
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(tomllib.__file__).parent, project / "src/tomlread", ignore=skipped)
    (project / "tests").mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)
    start = "git init -q && git add -A && git commit -qm Start"
    subprocess.run(["bash", "-c", start], cwd=project, check=True)


def script(sandbox):
    for steps in TASKS.values():
        for step in steps:
            if isinstance(step, str):
                leaves = {"unconfined": True} if sandbox and "git commit" in step else {}
                step = {"name": "bash", "arguments": {"command": step, **leaves}}
            yield {"calls": [step]}
        yield {"text": "Done."}


async def work(folder, *, sandbox=False, once=False):
    """The requests and the results. Unless `once`, the user takes the widest answer on offer."""
    asked = []

    async def approve(request):
        asked.append(request)
        widest = "save_rule" if getattr(request, "rules", None) else "allow_session"
        return nod.Approval(decision="allow" if once else widest)

    make_project(project := folder / "tomlread")
    async with nod.Agent(
        project,
        home=folder / ".nod",
        personal=True,
        model=ScriptedModel(list(script(sandbox))),
        settings={"sandbox": {"enabled": True}} if sandbox else {},
        on_permission=approve,
    ) as agent:
        session = await agent.new_session()
        for task in TASKS:
            await session.prompt(task)
        return asked, [each.data for each in session.entries if each.kind == "tool/result"]


if __name__ == "__main__":
    for once in (False, True):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(environment(scratch))
            options = {"once": once, "sandbox": "--sandbox" in sys.argv}
            asked, results = anyio.run(lambda: work(Path(scratch), **options))  # noqa: B023
        failed = sum(each.code is not None for each in results)
        print(f"{options}: {len(asked)} questions, {len(results)} calls, {failed} failed")
