"""Valid and broken values for every place in a schema.

Each sample differs from the smallest valid value in one place, so a disagreement over it has a
path. The walk is exhaustive: it enters every variant and property by every route that leads there.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from tests.interop.variants import label, variants

# Tried in every place. They serve as wrong types, unknown tags and values out of range.
PROBES = [None, True, 0, -1, 0.5, -(2**63), 2**64 - 1, "", "x", "?" * 300, [], [0], {}, {"x": 0}]
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")


@dataclass(frozen=True)
class Sample:
    """A whole value, the place in it that is on trial, and whether it was built to be valid."""

    value: Any
    path: str = ""
    valid: bool = False

    def inside(self, step: str, wrap: Callable[[Any], Any]) -> "Sample":
        """Put the sample into a container."""
        return replace(self, value=wrap(self.value), path=step + self.path)


class Sampler:
    """Makes samples from one set of definitions; the same seed gives the same samples."""

    def __init__(self, definitions: dict, seed: int = 0) -> None:
        self.definitions = definitions
        self.random = Random(seed)

    def samples(self, schema: dict | bool) -> Iterator[Sample]:
        """Yield the samples of a schema, each container before what it holds."""
        for variant in variants(schema, self.definitions):
            mark = label(variant, self.definitions)
            smallest = self._build(variant, full=False)
            yield Sample(smallest, mark, valid=True)
            yield from (Sample(value) for value in _edges(variant))
            if variant.get("type") == "array":
                for sample in self.samples(variant.get("items", True)):
                    yield sample.inside("[]", lambda item: [item])
            elif variant.get("type") == "object":
                yield from self._members(variant, smallest, mark)
            yield Sample(self._build(variant, full=True), mark, valid=True)
        yield from map(Sample, PROBES)

    def _members(self, variant: dict, smallest: dict, mark: str) -> Iterator[Sample]:
        for name in variant["required"]:
            yield Sample({k: v for k, v in smallest.items() if k != name}, f"{mark}.{name}")
        if refused := variant.get("propertyNames", {}).get("not"):
            for name in refused.get("enum") or [refused["const"]]:
                yield Sample(smallest | {name: "x"}, f"{mark}.{name}")
        members = variant["properties"] | {"*": variant.get("additionalProperties", True)}
        for name, schema in members.items():
            for sample in self.samples(schema):
                whole = sample.inside(f"{mark}.{name}", lambda v, name=name: smallest | {name: v})
                completed = self._completed(variant, whole.value)
                if completed is not whole.value:
                    yield replace(whole, valid=False)
                yield replace(whole, value=completed)

    def _completed(self, variant: dict, value: dict) -> dict:
        """Add what `then` asks for, if the object has the constants that `if` names."""
        condition = variant.get("if", {}).get("properties")
        if not condition or any(value.get(key) != it["const"] for key, it in condition.items()):
            return value
        return value | {
            name: self._build(variants(schema, self.definitions)[0], full=False)
            for name, schema in variant.get("then", {}).get("properties", {}).items()
        }

    def _build(self, variant: dict, *, full: bool) -> Any:
        """Make a valid value: the smallest, or a random one with every property."""

        def child(schema: dict | bool) -> Any:
            choices = variants(schema, self.definitions)
            return self._build(self.random.choice(choices) if full else choices[0], full=full)

        match variant:
            case {"const": value}:
                return value
            case {"type": "object", "properties": properties, "required": required}:
                names = properties if full else required
                return self._completed(variant, {name: child(properties[name]) for name in names})
            case {"type": "array"}:
                count = 2 if full else variant.get("minItems", 0)
                return [child(variant.get("items", True)) for _ in range(count)]
            case {"type": "integer" | "number" as kind}:
                whole = self.random.randint(variant.get("minimum", -9), variant.get("maximum", 9))
                return whole if kind == "integer" else whole / 2
            case {"type": "boolean"}:
                return self.random.random() < 0.5
            case {"type": "null"}:
                return None
            case _:
                return "".join(self.random.choices("abcé /✓", k=variant.get("minLength", 0) + 3))


def _edges(variant: dict) -> Iterator[Any]:
    """Yield the values on and beside each limit, and those that the schema names."""
    for bound in BOUNDS:
        if bound in variant:
            yield from (variant[bound] + step for step in (-1, 0, 1))
    for bound in ("minLength", "maxLength"):
        if bound in variant:
            yield from ("x" * (variant[bound] + step) for step in (-1, 0, 1))
    yield from variant.get("not", {}).get("enum", [])
    yield from variant.get("examples", [])
