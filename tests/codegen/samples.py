"""Schemas for the tests of the generator, and ways to try what comes of them."""

import json

from pydantic import ValidationError

DRAFT_4 = "http://json-schema.org/draft-04/schema#"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema"
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def shape(properties, *required, **more):
    return {"type": "object", "properties": properties, "required": list(required), **more}


def tool(name, arguments, result=True, defs=None, **options):
    block = {"name": name, "sensitive": False, "arguments": arguments, "result": result, **options}
    return {"description": f"The tool {name}.", "x-tool": block, "$defs": defs or {}}


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (folder / name).write_bytes(data)
    return folder


def implemented(stub, work):
    """The stub as a tool that gives `work(arguments)`."""

    class Implemented(stub):
        async def run(self, arguments, call):
            return work(arguments)

    return Implemented()


def stubs(package):
    return {each.spec.name: each for each in vars(package).values() if hasattr(each, "spec")}


def accepts(model, value):
    try:
        model.model_validate_json(json.dumps(value))
    except ValidationError:
        return False
    return True


_ODD_PROPERTIES = [
    *("class", "json", "copy", "model_config", "model_dump_x", "str", "list", "fooBar", "foo_bar"),
    *("", "1", "_x", "__proto__", 'a"b\n\\', "é", "ﬁ", "fi", "self", "$ref", "Field", "absent"),
    "json_default",
]
_ODD_DEFINITIONS = [
    "github_username",
    "Field",
    "Tool",
    "Kind",
    "Call",
    "None",
    "2fa",
    "名前",
    "a.b",
    "a b",
]

AWKWARD = {
    "names.json": {
        "$defs": {name: shape({"n": WHOLE}) for name in _ODD_DEFINITIONS}
        | {
            "Odd": shape(
                dict.fromkeys(_ODD_PROPERTIES, TEXT)
                | {
                    "more": {"type": "array", "items": TEXT},
                    "next": ref("Odd"),
                    "day": TEXT | {"format": "date", "default": "2020-01-02"},
                },
                description='Quotes """ and \\N, to the end "',
                additionalProperties=False,
            )
        }
    },
    "invite.json": tool(
        "invite",
        shape(
            {
                "to": TEXT | {"format": "email", "description": "Who gets it."},
                "link": TEXT | {"format": "uri", "default": "https://example.com"},
                "date": TEXT | {"format": "date", "default": "2030-01-02"},
                "room": ref("Room") | {"default": {"floorNumber": 2, "from": "2030-01-01"}},
                "guests": {"type": "array", "items": shape({"name": TEXT}, "name")},
                "tags": {"type": "array", "items": TEXT | {"maxLength": 9}, "default": ["a"]},
                "reply": {
                    "oneOf": [
                        shape({"by": {"const": "mail"}, "address": TEXT}, "by", "address"),
                        shape({"by": {"const": "phone"}, "number": WHOLE}, "by", "number"),
                    ]
                },
            },
            "to",
        ),
        ref("Suite"),
        {
            "Room": shape({"floorNumber": WHOLE, "from": TEXT | {"format": "date"}}),
            "Suite": {"description": "Two rooms.", "allOf": [ref("Room"), shape({"beds": WHOLE})]},
        },
        capability="front-desk",
    ),
    "tree.json": tool(
        "get-sum",
        ref("Node"),
        {"type": "number"},
        {
            "Node": shape({"value": WHOLE, "children": {"type": "array", "items": ref("Node")}}),
            "Json": {"anyOf": [TEXT, {"type": "array", "items": ref("Json")}, ref("Node")]},
        },
    ),
    "cycles.json": {
        "$defs": {
            "Holder": shape({"rule": ref("Rule"), "only": {"const": True}, "alias": ref("Same")}),
            "Rule": {
                "anyOf": [ref("Holder"), {"type": "array", "items": ref("Rule"), "minItems": 1}]
            },
            "Same": ref("Holder"),
            "Other": shape({"first": ref("Same"), "second": ref("Same")}),
        }
    },
    "builtins.json": shape(
        {"list": TEXT, "int": WHOLE, "größen": {"type": "array", "items": WHOLE}}, "list", "int"
    ),
    "note.json": shape({"text": TEXT}) | {"x-kind": "my/note", "x-version": 3},
    "maybe.json": tool(
        "maybe",
        {"oneOf": [shape({"a": TEXT}, "a"), shape({"b": TEXT}, "b")]},
        shape({"a": TEXT}) | {"type": ["object", "null"]},
    ),
}
"""What a generator is likely to stumble on, in names, defaults and types."""
