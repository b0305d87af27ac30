"""Random schemas, and values that lie near the edge of what they accept."""

from tests.codegen.samples import ref

KEYS = ["a", "fooBar", "foo_bar", "class", "x-1"]
SCALARS = [None, True, False, 0, 1, 2, -1, 1.0, 2.5, "", "a", "ab", "root", "A1"]
TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"]
DEFINITIONS = ["first", "second"]

_RULES = {
    "minimum": [0, 1, 1.5],
    "exclusiveMaximum": [1, 2.5],
    "multipleOf": [2, 0.5],
    "minLength": [1, 2],
    "maxLength": [1],
    "pattern": ["^a", "^(?!root)", r"\d"],
    "minItems": [1],
    "maxItems": [1, 2],
    "uniqueItems": [True, False],
    "minProperties": [1],
    "maxProperties": [1],
    "required": [["a"], ["fooBar"], ["a", "class"]],
    "dependentRequired": [{"a": ["fooBar"]}],
    "propertyNames": [{"maxLength": 5}],
    "additionalProperties": [False, True],
    "unevaluatedProperties": [False],
    "default": [*SCALARS, [], {}, {"a": 1}],
}


def document(random):
    """A definition refers to itself and to earlier ones only from inside a container."""
    definitions = {
        name: schema(random, 2, DEFINITIONS[index + 1 :]) for index, name in enumerate(DEFINITIONS)
    }
    return {"allOf": [schema(random, 3, DEFINITIONS)], "$defs": definitions}


def schema(random, depth, in_place):
    if random.random() < 0.04:
        return random.random() < 0.7
    forms = [_scalar, _scalar, _listed] + [_object] * 4 * bool(depth)
    forms += [_array, _combined, _combined] * bool(depth) + [_reference] * bool(in_place)
    drawn = random.choice(forms)(random, depth - 1, in_place)
    if random.random() < 0.15:
        drawn = random.choice(forms)(random, depth - 1, in_place) | drawn
    for _ in range(random.choice([0, 0, 1, 2])):
        keyword = random.choice(list(_RULES))
        drawn[keyword] = random.choice(_RULES[keyword])
    return drawn


def _scalar(random, depth, in_place):
    return {"type": random.choice([*TYPES, random.sample(TYPES, 2), ["string", "null"]])}


def _listed(random, depth, in_place):
    values = random.sample([*SCALARS, "b", "c", [1], {"a": 1}], random.randint(1, 3))
    return random.choice([{"enum": values}, {"const": values[0]}, {"const": random.choice("ab")}])


def _reference(random, depth, in_place):
    return ref(random.choice(in_place))


def _object(random, depth, in_place):
    keys = random.sample(KEYS, random.randint(0, 3))
    drawn = {"properties": {key: schema(random, depth, DEFINITIONS) for key in keys}}
    drawn["required"] = [key for key in keys if random.random() < 0.4]
    part = schema(random, 0, DEFINITIONS)
    rests = [{}, {}, {"additionalProperties": False}, {"additionalProperties": part}]
    drawn |= random.choice([*rests, {"patternProperties": {"^foo": part}}])
    return drawn | random.choice([{"type": "object"}] * 4 + [{"type": ["object", "null"]}, {}])


def _array(random, depth, in_place):
    item, other = schema(random, depth, DEFINITIONS), schema(random, 0, DEFINITIONS)
    more = [{}, {}, {}, {"prefixItems": [other]}, {"contains": other}]
    return {"type": "array", "items": item} | random.choice(more)


def _combined(random, depth, in_place):
    first, second = schema(random, depth, in_place), schema(random, depth, in_place)
    joined = [{keyword: [first, second]} for keyword in ("anyOf", "oneOf", "allOf") * 2]
    return random.choice([*joined, {"not": first}, {"if": first, "then": second}])


def value(random, schema, definitions, depth=4):
    """Mostly follows `schema`, and now and then strays."""
    if not isinstance(schema, dict) or not depth or random.random() < 0.1:
        return random.choice([*SCALARS, [], [1, 1], {}, {"a": None}, {"foo_bar": 1}])
    if "const" in schema or "enum" in schema:
        return random.choice(schema.get("enum") or [schema["const"]])
    members = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
    members += [definitions[schema["$ref"].rpartition("/")[2]]] if "$ref" in schema else []
    if members and ("properties" not in schema or random.random() < 0.3):
        return value(random, random.choice(members), definitions, depth)
    if "properties" in schema:
        keys = [key for key in schema["properties"] if random.random() < 0.8]
        keys += random.sample(KEYS, random.choice([0, 0, 1]))
        inner = schema["properties"]
        return {key: value(random, inner.get(key), definitions, depth - 1) for key in keys}
    if "items" in schema:
        count = random.randint(0, 2)
        return [value(random, schema["items"], definitions, depth - 1) for _ in range(count)]
    return random.choice([*SCALARS, [], {}])


def rules(random):
    """A few keywords, to change a schema with."""
    if random.random() < 0.5:
        keyword = random.choice(list(_RULES))
        return {keyword: random.choice(_RULES[keyword])}
    drawn = schema(random, 1, [])
    return drawn if isinstance(drawn, dict) else {}
