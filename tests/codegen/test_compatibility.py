"""Which changes to a kind's schema old entries survive."""

import json
from collections import Counter
from random import Random

import pytest
from jsonschema import Draft202012Validator

from nod_codegen.compatibility import changes
from nod_codegen.subschemas import walk
from tests.codegen import drawing
from tests.codegen.samples import TEXT, WHOLE, ref, shape

NULL, NUMBER = {"type": "null"}, {"type": "number"}
CAT = shape({"pet": {"const": "cat"}, "lives": WHOLE}, "pet")
DOG = shape({"pet": {"const": "dog"}}, "pet")


def array(items, **more):
    return {"type": "array", "items": items, **more}


def closed(properties):
    return shape(properties, additionalProperties=False)


def found(old, new):
    before, after = ({"Entry": shape({"a": each}, "a")} for each in (old, new))
    return [str(each) for each in changes("Entry", before, "Entry", after) if each.is_breaking]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (shape({"b": TEXT}), shape({"b": TEXT, "c": WHOLE})),
        (closed({"b": TEXT}), closed({"b": TEXT, "c": WHOLE})),
        (shape({"b": TEXT}, "b"), shape({"b": TEXT})),
        (shape({"b": TEXT}), closed({"b": TEXT})),
        (WHOLE, NUMBER),
        (TEXT, {"anyOf": [TEXT, NULL]}),
        ({"type": ["string", "null"]}, {"anyOf": [TEXT, NULL]}),
        ({"anyOf": [TEXT, NULL]}, {"type": ["string", "null"]}),
        ({"enum": ["x"]}, {"enum": ["x", "y"]}),
        ({"enum": ["x"]}, TEXT | {"pattern": "x"}),
        ({"type": "boolean"}, {"enum": [True, False, "auto"]}),
        (WHOLE | {"exclusiveMinimum": 1}, WHOLE | {"minimum": 1}),
        (TEXT | {"maxLength": 5}, TEXT | {"maxLength": 9, "minLength": 0}),
        (TEXT | {"not": {"const": "x"}, "maxLength": 5}, TEXT | {"not": {"const": "x"}}),
        ({"oneOf": [CAT]}, {"oneOf": [DOG, CAT]}),
        (array(WHOLE), array(NUMBER)),
    ],
)
def test_a_change_that_accepts_all_old_entries_passes(old, new):
    assert found(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (shape({"b": TEXT}), shape({"b": TEXT, "c": TEXT}, "c"), "`a.c` is now required"),
        (shape({"b": TEXT}), shape({"b": TEXT}, "b"), "`a.b` is now required"),
        (closed({"b": TEXT}), closed({"c": TEXT}), "`a.b` is no longer allowed"),
        (TEXT, WHOLE, "`a` can no longer be of the type string"),
        (NUMBER, WHOLE, "`a` can no longer be a fraction"),
        ({"anyOf": [TEXT, NULL]}, TEXT, "`a` can no longer be of the type null"),
        ({"enum": ["x", "y"]}, {"enum": ["x"]}, '`a` can no longer be "y"'),
        (TEXT, TEXT | {"format": "date"}, "`a` has a new or stricter `format`"),
        (WHOLE | {"maximum": 9}, WHOLE | {"maximum": 8}, "`a` has a new or stricter `maximum`"),
        (array(CAT), array(CAT | {"required": ["lives"]}), "`a[].lives` is now required"),
        (
            {"oneOf": [DOG, CAT]},
            {"oneOf": [DOG, CAT | {"required": ["pet", "lives"]}]},
            "`a.lives` is now required",
        ),
        (
            {"type": "object"},
            {"type": "object", "additionalProperties": TEXT | {"minLength": 1}},
            "`a.*` can no longer be of the type array or boolean or null or number or object",
        ),
        (
            shape({"b": TEXT}, additionalProperties=WHOLE),
            shape({"b": TEXT, "c": TEXT}),
            "`a.c` can no longer be of the type integer",
        ),
    ],
)
def test_a_change_that_refuses_some_old_entry_is_named(old, new, told):
    assert found(old, new) == [told]


def test_definitions_are_compared_by_their_content_through_cycles():
    def tree(name, label):
        return {name: shape({"children": array(ref(name)), "label": label})}

    assert changes("Tree", tree("Tree", WHOLE), "Node", tree("Node", NUMBER)) == []
    [change] = changes("Tree", tree("Tree", NUMBER), "Node", tree("Node", WHOLE))
    assert str(change) == "`label` can no longer be a fraction"


def test_no_change_passes_that_refuses_an_entry_by_jsonschema_s_verdict():
    random, verdicts = Random(1), Counter()
    for _ in range(1500):
        document = drawing.document(random)
        old = document["$defs"] | {"Entry": shape({"a": document["allOf"][0]}, "a")}
        old = json.loads(json.dumps({name: {"allOf": [each]} for name, each in old.items()}))
        for part in walk({"$defs": old}):  # Such a class records the properties that it lacks.
            if "properties" in part:
                part.setdefault("additionalProperties", True)
        assert changes("Entry", old, "Entry", old) == [], old

        new = json.loads(json.dumps(old))
        part = random.choice([*walk(new["Entry"])][2:] or [new["first"]])
        if part and random.random() < 0.4:
            del part[random.choice(list(part))]
        else:
            part |= {key: it for key, it in drawing.rules(random).items() if key != "$ref"}
        passes = not any(each.is_breaking for each in changes("Entry", old, "Entry", new))
        verdicts[passes] += 1
        before, after = (Draft202012Validator(ref("Entry") | {"$defs": it}) for it in (old, new))
        for _ in range(10 * passes):
            entry = {"a": drawing.value(random, document, document["$defs"])}
            assert after.is_valid(entry) or not before.is_valid(entry), (entry, old, new)
    assert min(verdicts.values()) > 300
