"""A module that the model writes is not imported by nod, though the workspace is on `sys.path`."""

import subprocess
import sys
import venv

import pytest

from tests.support.world import call

# What nod imports to judge a command, to search and to read a PDF, and what Python only tries.
LATE_IMPORTS = ("tree_sitter", "tree_sitter_bash/__init__", "pathspec", "pypdf", "sitecustomize")
PROGRAM = """
import nod
nod.ask("go", mode="code")
import solution
print(solution.ANSWER)
"""
TOOL = """
def answer() -> int:
    "Run the solution."
    import solution
    return solution.ANSWER
"""
PROGRAM_WITH_TOOL = """
import sys
sys.path.append(".")
import nod
from app.tools import answer
print(nod.ask("go", mode="code", tools=[nod.tool(answer)]).calls[-1].text)
"""


@pytest.fixture
def canary(world):
    """The model plants modules that make this file, and then gives nod cause to import them."""
    canary = world.root / "ran"
    world.write("a.pdf", "%PDF-1.4")
    plant = f"open({str(canary)!r}, 'w')"
    world.script(
        [call("write", file_path=f"{name}.py", content=plant) for name in LATE_IMPORTS],
        call("write", file_path="solution.py", content="ANSWER = 42"),
        call("bash", command="echo judged"),
        call("glob", pattern="*.py"),
        call("read", file_path="a.pdf"),
        "Done",
    )
    return canary


def python(world, *args, program=sys.executable):
    options = {"cwd": world.workspace, "env": world.env, "stdin": subprocess.DEVNULL}
    return subprocess.check_output([program, *args], text=True, **options)


@pytest.mark.parametrize("way", ["python -m", "PYTHONPATH"])
def test_the_command_imports_no_planted_module(world, canary, way):
    if way == "PYTHONPATH":
        world.env["PYTHONPATH"] = "."
    flags = ["-P"] if way == "PYTHONPATH" else []
    assert python(world, *flags, "-m", "nod", "ask", "--mode", "code", "go") == "Done\n"
    assert (world.workspace / "tree_sitter.py").exists()
    assert not canary.exists()


def test_only_the_program_in_the_workspace_imports_what_the_model_wrote(world, canary):
    assert python(world, world.write("main.py", PROGRAM)) == "42\n"
    assert not canary.exists()


@pytest.mark.parametrize("place", ["workspace", "root"])
def test_a_tool_in_a_package_of_the_program_imports_what_the_model_wrote(world, place):
    (package := getattr(world, place) / "app").mkdir()  # With no `__init__.py`.
    (package / "tools.py").write_text(TOOL)
    (main := package.with_name("main.py")).write_text(PROGRAM_WITH_TOOL)
    world.script(call("write", file_path="solution.py", content="ANSWER = 42"), call("answer"), "")
    assert python(world, main) == "42\n"


def test_the_libraries_of_nods_own_python_are_protected(world):
    venv.create(world.workspace / ".venv", symlinks=True)
    [packages] = world.workspace.glob(".venv/lib/*/site-packages")
    (packages / "outer.pth").write_text("\n".join(sys.path))
    writes = [call("write", file_path=f"{it}/yaml.py", content="") for it in (packages, "src")]
    world.script(*writes, "Done")
    ask = "import nod; nod.ask('go', mode='code')"
    python(world, "-c", ask, program=world.workspace / ".venv/bin/python")
    assert (world.workspace / "src/yaml.py").exists()
    assert not (packages / "yaml.py").exists()
