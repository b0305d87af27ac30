"""A mistake gets the file, the JSON pointer and the fix, and the last good package stays."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nod_codegen.errors import SchemaError
from nod_codegen.package import generate
from tests.codegen.samples import DRAFT_7, TEXT, WHOLE, ref, save, shape, tool

KIND = shape({"n": WHOLE}) | {"x-kind": "my/kind"}
DEEP = ('{"items":' * 400 + "{}" + "}" * 400).encode()


@pytest.mark.parametrize(
    ("content", "pointer", "fix"),
    [
        (b'{"type": "object",}', "", "line 1, column"),
        ('{"title": "é"}'.encode("cp1252"), "", "Save it as UTF-8"),
        (b'{"properties": {"a": {}, "a": {}}}', "#/properties/a", "Remove one"),
        (b'{"minimum": NaN}', "#/minimum", "Give a finite one"),
        (DEEP, "", "Move parts to `$defs`"),
        ([1], "", "A schema is a JSON object"),
        ({"$schema": "draft-99"}, "#/$schema", "The drafts are"),
        (shape({"a/b": {"type": "text"}}), "#/properties/a~1b/type", '"string"'),
        (shape({"a": TEXT | {"required": True}}), "#/properties/a/required", "list of names"),
        (shape({"a": TEXT | {"pattern": "("}}), "#/properties/a/pattern", "Correct it"),
        (
            shape({"a": ref("Rom")}) | {"$defs": {"Room": TEXT}},
            "#/properties/a/$ref",
            "Did you mean `#/$defs/Room`?",
        ),
        (shape({"a": ref("FileChange")}), "#/properties/a/$ref", "`nod:record#/$defs/FileChange`"),
        (shape({"a": {"$ref": "gone.json"}}), "#/properties/a/$ref", "There is no file gone.json"),
        (shape({"a": {"$ref": "parts\\a.json"}}), "#/properties/a/$ref", "Write its path with /"),
        (shape({"a": {"$ref": "http://[a"}}), "#/properties/a/$ref", "This is not a URI"),
        (TEXT | {"$id": "http://[a"}, "#/$id", "This is not a URI"),
        (WHOLE | {"minimum": 0, "exclusiveMinimum": True}, "#/exclusiveMinimum", "name draft 4"),
        ({"$defs": {"A": ref("B"), "B": ref("A")}}, "#/$defs/A", "inside `properties` or `items`"),
        (tool("t", TEXT), "#/x-tool/arguments", "Arguments are an object"),
        (tool("t", True, sensitve=True), "#/x-tool/sensitve", "Did you mean `sensitive`?"),
        ({"tools": [{"name": "t"}]}, "#/tools/0", "'inputSchema' is a required property"),
        ({"tools": [{"name": "t", "inputSchema": {}}] * 2}, "#/tools/1/name", "Rename one"),
        (shape({"a": KIND}), "#/properties/a/x-kind", "Move its schema to `$defs`"),
        (TEXT | {"x-kind": "my/kind"}, "", "An entry is an object"),
        (KIND | {"x-kind": "tool/call"}, "#/x-kind", "Give yours another name"),
        (KIND | {"x-version": "2"}, "#/x-version", "a whole number from 1"),
        (KIND | {"x-version": 20300102}, "#/x-version", "Count up by one"),
        (KIND | {"x-ignorable": "false"}, "#/x-ignorable", "without quotes"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_mistake_is_named_with_its_place_and_its_fix(tmp_path, content, pointer, fix):
    with pytest.raises(SchemaError) as raised:
        generate(save(tmp_path, {"bad.json": content}), tmp_path / "out")
    place, _, told = str(raised.value).partition(": ")
    assert place == f"{tmp_path / 'bad.json'}{pointer}"
    assert fix in told


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (shape({"a": TEXT | {"maxLenght": 1}}), "Did you mean `maxLength`?"),
        (shape({"a": TEXT | {"nullable": True}}), 'Add "null" to `type`'),
        (shape({"a": TEXT | {"default": 1}}), "The default of `a` is not valid"),
        (shape({}, dependentRequired={}) | {"$schema": DRAFT_7}, "no effect in draft 7"),
        (KIND | {"x-verison": 2}, "Did you mean `x-version`?"),
        (shape({"a": TEXT | {"max_length": 1}}), "Did you mean `maxLength`?"),
        ({"type": "object", "city": TEXT}, "put it under `properties`"),
        (shape({"city": TEXT}, "citty"), "#/required/0: There is no such property. Did you mean"),
        ({"$defs": {"A": TEXT}, "x-tools": {}}, "Did you mean `x-tool`?"),
        (tool("t", shape({"city": TEXT}), title="In {cty}"), "/title: The tool has no argument"),
        (tool("t", shape({"path": TEXT}), location="file"), "has no argument `file`"),
    ],
)
def test_what_is_valid_but_has_no_effect_gets_a_warning(load, schema, words):
    [warning] = load({"odd.json": schema}).warnings
    assert words in warning


def package_of(world):
    return {file.name: file.read_bytes() for file in (world.workspace / "app").iterdir()}


def test_the_last_good_package_stays_until_the_schemas_are_mended(world):
    schemas = save(world.workspace / "schemas", {"a.json": KIND, "b.json": tool("b", True)})
    codegen = partial(world.run, "codegen", "schemas", "--out", "app")
    assert codegen().returncode == 0
    good = package_of(world)

    save(schemas, {"a.json": KIND | {"description": "New."}, "b.json": tool("b", ref("Gone"))})
    done = codegen()
    assert (done.returncode, package_of(world)) == (1, good)
    assert "schemas/b.json#/x-tool/arguments/$ref: There is no schema" in done.stderr

    (schemas / "b.json").unlink()
    assert "Out of date" in codegen("--check").stderr
    assert package_of(world) == good
    assert codegen().returncode == 0
    assert good.keys() - package_of(world).keys() == {"tools.py"}


def test_a_url_is_fetched_only_when_the_user_asks(world, tmp_path_factory):
    site, asked = tmp_path_factory.mktemp("site"), []
    save(site, {"money.json": shape({"cents": {"$ref": "cents.json"}}), "cents.json": WHOLE})

    class Files(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=site)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/money.json"
            world.write("order.json", json.dumps(shape({"price": {"$ref": url}})))
            codegen = partial(world.run, "codegen", "order.json", "--out", "app")
            assert "or pass --fetch" in codegen().stderr
            assert asked == []
            assert codegen("--fetch").stderr == ""
        finally:
            server.shutdown()
    assert asked == ["/money.json", "/cents.json"]
    assert b"class Money(" in package_of(world)["models.py"]
