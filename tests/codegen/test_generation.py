import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

ROOT = Path(__file__).parents[2]
SCHEMAS = sorted(ROOT.glob("schemas/**/*.json"))


def test_every_file_is_a_json_schema_whose_references_lead_somewhere():
    assert len(SCHEMAS) > 40
    for path in SCHEMAS:
        Draft202012Validator.check_schema(json.loads(path.read_text()))
        for file, name in re.findall(r'"\$ref": "(.*?)#/\$defs/(\w+)"', path.read_text()):
            assert name in json.loads((path.parent / (file or path.name)).read_text())["$defs"], (
                path
            )


def test_generated_classes_have_real_names():
    runtime = ("schema_model.py", "value_tool.py")  # They wrap a result that is no object.
    sources = [it.read_text() for it in ROOT.glob("generated/**/*.py") if it.name not in runtime]
    assert sum(source.count("\nclass ") for source in sources) > 250
    assert [name for text in sources for name in re.findall(r"class \w+\d\(|RootModel", text)] == []


def test_the_check_names_what_has_drifted_and_nothing_else(tmp_path):
    for folder in ("schemas", "generated", "docs/reference", "conformance"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "generated/nod_protocol/stray.py").write_text("")
    with (tmp_path / "generated/nod_protocol/errors.py").open("a") as file:
        file.write("# By hand.\n")
    codes = tmp_path / "schemas/record/codes.json"
    codes.write_text(codes.read_text().replace("Nothing ran.", "Nothing at all ran."))

    check = [sys.executable, "-m", "nod_codegen", "--check"]
    done = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    names = {Path(line).name for line in done.stderr.splitlines()[1:]}
    assert names == {"codes.md", "codes.py", "record.json", "errors.py", "stray.py"}


WRONG = """
from nod import Call
from nod_protocol.acp import v1
from nod_protocol.tools.questions import AskUserQuestionTool, QuestionsFamily

class Agent(v1.BaseAgent):
    async def prompt(self, params: v1.NewSessionRequest) -> v1.PromptResponse:  # override
        raise NotImplementedError

class Ask(AskUserQuestionTool[Call]):
    async def run(self, arguments: str, call: Call) -> str:  # override
        return ""

Agent()  # abstract
QuestionsFamily[Call]()  # call-arg

async def talk(client: v1.RemoteClient, params: v1.PromptRequest) -> None:
    await client.read_text_file(params)  # arg-type
"""


def test_a_missing_handler_or_a_wrong_signature_is_a_type_error(tmp_path):
    (source := tmp_path / "wrong.py").write_text(WRONG)
    mypy = [sys.executable, "-m", "mypy", source]
    report = subprocess.run(mypy, cwd=ROOT, capture_output=True, text=True).stdout
    found = set(re.findall(r"wrong.py:(\d+): error: .*\[([\w-]+)\]$", report, re.MULTILINE))
    lines = enumerate(WRONG.splitlines(), start=1)
    assert found == {(str(n), line.partition("# ")[2]) for n, line in lines if "# " in line}


def tool(name="book", **changes):
    block = {
        "name": name,
        "arguments": {"$ref": "#/$defs/Stay"},
        "result": {"$ref": "#/$defs/Stay"},
    }
    stay = {"type": "object", "properties": {"nights": {"type": "integer"}}}
    return json.dumps({"description": "Book.", "x-tool": block | changes, "$defs": {"Stay": stay}})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "book.json: It is not JSON"),
        ("{}", "Give it a `type`, `properties`, `$defs`"),
        (tool("Book it"), "#/x-tool/name: Use 1 to 128 letters"),
        (tool(kind="magic"), "#/x-tool/kind: 'magic' is not one of ['read'"),
        (tool(result={"$ref": "#/$defs/Gone"}), "There is no schema at #/$defs/Gone"),
        (tool(), "was not generated, so it stays"),
    ],
)
def test_codegen_for_users_names_the_mistake_and_overwrites_nothing(world, text, words):
    world.write("schemas/book.json", "\ufeff" + text)
    mine = world.write("app/models.py", "mine = 1")
    done = world.run("codegen", "schemas", "--out", "app")
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert [path.read_text() for path in mine.parent.iterdir()] == ["mine = 1"]
