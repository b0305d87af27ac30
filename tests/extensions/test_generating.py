"""From a `methods.json` to a package, and its mistakes."""

import json
import subprocess
import sys

import pytest

from nod_codegen.errors import SchemaError
from nod_codegen.package import generate
from tests.codegen.samples import TEXT, ref, save, shape

GOOD = {"side": "agent", "name": "order", "params": ref("Order"), "result": ref("Name")}
DEFS = {"Order": shape({"item": TEXT}), "Name": TEXT}


def table(methods, **defs):
    return {"methods.json": {"methods": methods, "$defs": DEFS | defs}}


def one(without=None, **changes):
    return table({"_a/b": {key: it for key, it in (GOOD | changes).items() if key != without}})


AT = "methods.json#/methods/_a~1b"
MISTAKES = [
    (table({"shop/order": GOOD}), "#/methods/shop~1order", "Name it `_shop/order`"),
    (table({"session/new": GOOD}), "#/methods/session~1new", "to start with _"),
    (table({"_": GOOD}), "#/methods/_", "Name it `_shop/order`"),
    (table({"_a b": GOOD}), "#/methods/_a b", "Name it `_a_b`"),
    (table([GOOD]), "methods.json#/methods", "under its name"),
    (table({}), "methods.json#/methods", "under its name"),
    (table({"_a/b": 5}), AT, "not of type 'object'"),
    ({"methods.json": {"method": {}, "$defs": DEFS}}, "#/method", 'the key "methods"'),
    ({"methods.json": {"_a/b": GOOD, "$defs": DEFS}}, "#/_a~1b", 'the key "methods"'),
    (one(without="side"), AT, "'side' is a required property. Add it"),
    (one(without="params"), AT, "'params' is a required property. Add it"),
    (one(side="server"), f"{AT}/side", "'agent', 'client'"),
    (one(without="result", results=ref("Name")), f"{AT}/results", "Did you mean `result`?"),
    (one(result=None), f"{AT}/result", "leave `result` out for a notification"),
    *[(one(name=it), f"{AT}/name", "`list_orders`") for it in ("a-b", "import", "_a", "", "A")],
    *[(one(name=it), f"{AT}/name", f"`get_{it}`") for it in ("connection", "models")],
    (one(params=ref("Ordre")), f"{AT}/params/$ref", "Did you mean `#/$defs/Order`?"),
    (one(params={"$ref": "lost.json"}), f"{AT}/params/$ref", "There is no file lost.json"),
    (one(params={"$ref": "https://shop.invalid/a"}), f"{AT}/params/$ref", "save the schema"),
    (one(params=ref("Name")), f"{AT}/params", "Params are an object"),
    (one(params=shape({})), f"{AT}/params", "Move it to this file's `$defs`"),
    (one(result=ref("Name") | {"minLength": 1}), f"{AT}/result", "Move it to this file's `$defs`"),
    (one(result={"$ref": "#/methods/_a~1b/result"}), f"{AT}/result", "needs a name"),
    *[
        (one(capability=it), f"{AT}/capability", "Start the path with `agentCapabilities._meta.`")
        for it in ("agentCapabilities.shop", "clientCapabilities._meta.a", "_meta", "_meta..a", [])
    ],
    (
        table(
            {
                "_a/b": GOOD | {"capability": "_meta.a"},
                "_c": GOOD | {"name": "c", "capability": "_meta.a.c"},
            }
        ),
        f"{AT}/capability",
        "That of _c lies inside it",
    ),
    (table({"_c": GOOD, "_a/b": GOOD}), f"{AT}/name", "The agent's method _c has this name too"),
    (table({"_c": GOOD | {"side": "protocol"}, "_a/b": GOOD}), f"{AT}/name", "has this name too"),
    (
        one() | {"b/methods.json": one()["methods.json"]},
        AT,
        "It is also at ",
    ),
    (table({"_a/b": GOOD}, AgentCaller=shape({})), "#/$defs/AgentCaller", "Rename this schema"),
]


@pytest.mark.parametrize(("files", "place", "fix"), MISTAKES, ids=[it[2] for it in MISTAKES])
def test_a_mistake_gets_its_place_and_a_fix(tmp_path, files, place, fix):
    with pytest.raises(SchemaError) as raised:
        generate(save(tmp_path / "schemas", files), tmp_path / "out")
    assert f"{place}: " in str(raised.value)
    assert fix in str(raised.value)


def test_the_last_good_package_stays_and_goes_with_its_methods(world):
    def run(files, *flags):
        save(world.workspace / "schemas", files)
        return world.run("codegen", "schemas", "--out", "out", *flags)

    module = world.workspace / "out/extensions.py"
    assert run(one()).stderr == ""
    good = module.read_bytes()
    done = run(one(side="server"))
    assert (done.returncode, f"nod: schemas/{AT}/side: " in done.stderr) == (1, True)
    done = run(one(), "--base-class=nod_protocol.base.Model")
    assert (done.returncode, "without --base-class" in done.stderr) == (1, True)
    assert module.read_bytes() == good
    assert run({"methods.json": {"$defs": DEFS}}).stderr == ""
    assert not module.exists()


def test_references_reach_whole_files_and_a_table_may_be_saved_on_windows(tmp_path):
    entry = GOOD | {"params": {"$ref": "../tree.json"}, "result": {"$ref": "../plain.json"}}
    text = json.dumps({"methods": {"_a/b": entry | {"x-owner": "me"}}}, indent=2)
    files = {
        "acp/methods.json": text.replace("\n", "\r\n").encode("utf-16"),
        "tree.json": ref("Tree") | {"$defs": {"Tree": shape({"next": ref("Tree")})}},
        "plain.json": shape({"a": TEXT}, methods=["an unknown keyword"]),
    }
    package = generate(save(tmp_path / "schemas", files), tmp_path / "out")
    source = package.files[tmp_path / "out/extensions.py"]
    assert "async def order(self, params: models.Tree) -> models.Plain:" in source


def test_mypy_passes_the_package_and_finds_wrong_use_of_it(project, tmp_path):
    (tmp_path / "wrong.py").write_text(
        "from shop import AgentCaller, ClientExtension, Empty\n"
        "from shop_handlers import Desk\n"
        "class Partial(ClientExtension): ...\n"
        "Partial()\n"
        "async def use(caller: AgentCaller, desk: Desk) -> None:\n"
        "    await caller.order(Empty())\n"
        "    (await desk.connection.session('id')).missing\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={tmp_path}/cache"]
    files = ["shop", "shop_handlers.py", tmp_path / "wrong.py"]
    done = subprocess.run([*command, *files], cwd=project, capture_output=True, text=True)
    errors = [line for line in done.stdout.splitlines() if ": error: " in line]
    found = [(line.split(":")[0].rpartition("/")[2], line.rpartition("[")[2]) for line in errors]
    codes = ["abstract]", "arg-type]", "attr-defined]"]
    assert found == [("wrong.py", each) for each in codes], done.stdout
