"""Schemas as people have them generate as they are."""

import datetime
import json
import subprocess
import sys
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tests.codegen.samples import (
    AWKWARD,
    DRAFT_4,
    DRAFT_7,
    DRAFT_2019,
    TEXT,
    WHOLE,
    accepts,
    ref,
    save,
    shape,
    stubs,
    tool,
)

LIST = {"type": "array"}
OLD = {"definitions": {"whole": WHOLE}}


@pytest.mark.parametrize(
    ("draft", "schema", "good", "bad"),
    [
        (DRAFT_4, WHOLE | {"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        (DRAFT_7, LIST | {"items": [TEXT], "additionalItems": WHOLE}, ["a", 1], ["a", "b"]),
        (DRAFT_7, {"dependencies": {"a": ["b"], "c": {"required": ["d"]}}}, {"b": 1}, {"c": 1}),
        (DRAFT_7, {"$ref": "#/definitions/whole", "maximum": 1}, 5, "5"),
        (DRAFT_2019, {"$ref": "#/definitions/whole", "maximum": 1}, 1, 5),
        (DRAFT_2019, LIST | {"items": [TEXT], "unevaluatedItems": False}, ["a"], ["a", 1]),
        (None, LIST | {"items": [TEXT]}, ["a", 1], [1]),
        (None, LIST | {"prefixItems": [TEXT], "items": False}, ["a"], ["a", "b"]),
        (None, TEXT | {"pattern": r"^\p{Letter}+$"}, "żółć", "a1"),
        (None, TEXT | {"pattern": "^(?!root$)[a-z]+$"}, "rooted", "ab\n"),
        (None, TEXT | {"pattern": r"^[\w-.]+$"}, "a-b.c", "a,b"),
        (None, TEXT | {"pattern": r"^[[a&&~~]+$"}, "[a&~", "b"),
        (None, TEXT | {"pattern": r"^(?!-)[+--\d-z]+$"}, "1,-z", "a"),
        ("http://json-schema.org/schema#", LIST | {"items": [TEXT]}, ["a", 1], [1]),
        (None, shape({"a": WHOLE | {"x-lenient": True}}), {}, {"a": "b"}),
        (None, {"type": "number", "multipleOf": 0.01}, 19.99, 19.999),
        (None, WHOLE | {"examples": 3, "deprecated": "soon"}, 2.0, 2.5),
    ],
)
def test_each_draft_keeps_its_meaning(load, draft, schema, good, bad):
    document = shape({"value": schema}) | OLD | ({"$schema": draft} if draft else {})
    model = load({"box.json": document}).Box
    assert (accepts(model, {"value": good}), accepts(model, {"value": bad})) == (True, False)


class Cat(BaseModel):
    pet: Literal["cat"]
    lives: int = Field(9, ge=0)


class Dog(BaseModel):
    pet: Literal["dog"]


class Visit(BaseModel):
    """A visit to the vet."""

    model_config = ConfigDict(json_schema_extra={"x-kind": "vet/visit"})
    day: datetime.date
    patient: Cat | Dog = Field(discriminator="pet", description="Who is seen.")
    earlier: "Visit | None" = None


def test_what_pydantic_exports_is_a_model_and_a_kind(load):
    package = load({"export.json": Visit.model_json_schema()})
    first = Visit(day="2030-01-02", patient=Cat(pet="cat"))
    second = Visit(day="2030-02-03", patient=Dog(pet="dog"), earlier=first)

    read = package.Visit.model_validate_json(second.model_dump_json())
    assert (read.earlier.day, read.earlier.patient) == (first.day, package.Cat(lives=9))
    assert Visit.model_validate_json(read.model_dump_json()) == second
    assert [(kind.name, kind.data) for kind in package.KINDS] == [("vet/visit", package.Visit)]
    assert (package.Visit.__doc__, package.warnings) == ("A visit to the vet.", [])


def test_a_root_is_named_by_its_title_or_else_its_file(load):
    titled = shape({"n": WHOLE}, title="Room key", **{"x-kind": "hotel/key"})
    package = load({"a.json": titled, "guest-list.schema.JSON": shape({"n": WHOLE})})
    assert package.__all__ == ["KINDS", "GuestList", "RoomKey"]
    assert package.KINDS[0].data is package.RoomKey


def test_references_reach_other_files_by_path_and_by_id(load):
    money = shape({"cents": WHOLE}, "cents") | {"$id": "https://shop.example/money"}
    order = shape(
        {
            "price": {"$ref": "https://shop.example/money"},
            "buyer": {"$ref": "../my people.json#/definitions/github_username"},
            "change": {"$ref": "nod:record#/$defs/FileChange"},
        }
    )
    people = {"definitions": {"github_username": TEXT | {"maxLength": 3}}}
    package = load({"money.json": money, "shop/order.json": order, "my people.json": people})

    assert package.Order.model_validate({"price": {"cents": 5}}).price == package.Money(cents=5)
    assert accepts(package.Order, {"buyer": "abc"})
    assert not accepts(package.Order, {"buyer": "abcd"})
    assert "GithubUsername" in package.__all__
    assert package.models.FileChange.__module__ == "nod_protocol.record.models"


def test_definitions_of_one_name_are_shared_only_if_they_are_equal(load):
    def file(field):
        return {"$defs": {"Tag": shape({"name": TEXT}), "Item": shape({field: ref("Tag")})}}

    package = load({"cart.json": file("a"), "stock.json": file("b")})
    assert package.__all__ == ["KINDS", "Item", "StockItem", "Tag"]


def test_another_package_s_models_are_imported_and_not_repeated(load, tmp_path):
    folder = save(tmp_path, {"money.json": shape({"cents": WHOLE | {"multipleOf": 5}})})
    common = load({"money.json": (folder / "money.json").read_bytes()})
    order = shape({"price": {"$ref": (folder / "money.json").as_uri()}})
    package = load({"order.json": order}, imports={common.__name__: folder})

    assert package.Order.model_validate({"price": {"cents": 5}}).price == common.Money(cents=5)
    assert not accepts(package.Order, {"price": {"cents": 4}})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_from_windows_gives_the_same_package(load, encoding):
    schema = shape({"größe": WHOLE}, description="Für Gäste.")
    text = json.dumps(schema, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    clean, saved = (load({"room.json": each}) for each in (schema, text.encode(encoding)))
    assert sources(saved) == sources(clean)
    assert saved.Room.__doc__ == "Für Gäste."


def sources(package):
    return {file.name: file.read_bytes() for file in Path(package.__path__[0]).glob("*.*")}


@pytest.fixture(scope="module")
def awkward(load):
    return load(AWKWARD)


def test_any_property_name_is_read_and_written_as_it_is(awkward):
    names = AWKWARD["names.json"]["$defs"]["Odd"]["properties"]
    value = {name: name for name, schema in names.items() if schema == TEXT}
    odd = awkward.Odd.model_validate_json(json.dumps(value | {"next": {}}))
    day = {"day": "2020-01-02"}
    assert json.loads(odd.model_dump_json()) == value | day | {"next": day}


def test_defaults_have_their_fields_types(awkward):
    arguments = awkward.InviteArguments(to="a@b.example")
    assert (arguments.link, arguments.date) == ("https://example.com", datetime.date(2030, 1, 2))
    assert arguments.room == awkward.Room(floor_number=2, from_=datetime.date(2030, 1, 1))
    assert issubclass(awkward.Suite, awkward.Room)


def test_an_optional_constant_that_is_absent_stays_absent(awkward):
    assert awkward.Holder.model_validate_json("{}").only is None
    assert not accepts(awkward.Holder, {"only": 1})


def test_recursive_aliases_are_usable_from_several_models(awkward):
    holder = {"rule": [[{"only": True}]], "alias": {}}
    assert accepts(awkward.Other, {"first": holder, "second": holder})
    assert not accepts(awkward.Other, {"first": {"rule": [[]]}})


def test_a_variable_does_not_stand_in_for_a_class_of_its_name(load):
    parts = {"Hen": shape({"egg": ref("Egg")}), "Egg": shape({"hen": ref("Hen")})}
    package = load({"farm.json": {"$defs": parts}})
    Hen = Egg = int  # noqa: F841
    assert package.Hen.model_validate({"egg": {"hen": {}}}).egg.hen == package.Hen()
    assert package.Egg.model_validate({"hen": {"egg": {}}}).hen.egg == package.Egg()


def test_an_error_names_the_field_and_not_its_value(load):
    model = load({"login.json": shape({"password": TEXT | {"not": {"pattern": "^hun"}}})}).Login
    with pytest.raises(ValidationError, match="password") as raised:
        model.model_validate({"password": "hunter2"})
    assert "hunter2" not in str(raised.value)


def test_references_are_kept_in_the_code_and_in_the_parameters(load):
    def part(number):
        later = [each for each in (number + 1, number + 2) if each < 30]
        return shape({f"p{each}": ref(f"Part{each}") for each in later} | {"n": WHOLE})

    parts = {f"Part{number}": part(number) for number in range(30)}
    package = load({"t.json": tool("t", ref("Part0"), defs=parts)})
    spec = stubs(package)["t"].spec
    assert sum(map(len, sources(package).values())) < 20_000
    assert len(spec.parameters["$defs"]) == 29
    assert not accepts(spec.arguments, {"p2": {"p4": {"n": "x"}}})


def test_the_bytes_are_the_same_anywhere(world):
    packages = []
    for seed, folder in enumerate(["one", "two/deeper"]):
        here = save(world.workspace / folder / "schemas", AWKWARD).parent
        (here / "ruff.toml").write_text(f"line-length = {40 + seed * 100}")
        env = world.env | {"PYTHONHASHSEED": str(seed)}
        assert world.run("codegen", "schemas", "--out", "app", cwd=here, env=env).stderr == ""
        packages.append({file.name: file.read_bytes() for file in (here / "app").iterdir()})
    assert packages[0] == packages[1]


def test_a_package_passes_strict_mypy(awkward):
    mypy = [sys.executable, "-m", "mypy", "--strict", awkward.__path__[0]]
    done = subprocess.run(mypy, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


WITHOUT_EXTRAS = """
import importlib, sys
for name in ("nod_codegen", "datamodel_code_generator", "email_validator", "nod"):
    sys.modules[name] = None
package = importlib.import_module(sys.argv[1])
assert "jsonschema" not in sys.modules
print(package.InviteArguments.model_validate({"to": "a@b.example"}).to)
"""


def test_a_package_needs_only_the_ordinary_dependencies(awkward):
    command = [sys.executable, "-c", WITHOUT_EXTRAS, awkward.__name__]
    done = subprocess.run(command, cwd=Path(awkward.__path__[0]).parent, capture_output=True)
    assert (done.stdout, done.stderr) == (b"a@b.example\n", b"")
