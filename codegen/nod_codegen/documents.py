"""Reads schema files, and says where in them a value lies."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nod_codegen.drafts import DRAFT_7, DRAFT_2020, DRAFTS, Draft, named_draft, names_no_draft
from nod_codegen.errors import TOO_DEEP, SchemaError
from nod_codegen.subschemas import Json, Schema, as_object


@dataclass(frozen=True)
class Place:
    """A file or URL as the user knows it, and a path in its JSON."""

    source: str
    path: tuple[str | int, ...] = ()

    def at(self, *steps: str | int) -> "Place":
        return Place(self.source, (*self.path, *steps))

    @property
    def pointer(self) -> str:
        return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in self.path)

    def __str__(self) -> str:
        return f"{self.source}#{self.pointer}" if self.path else self.source


@dataclass(frozen=True, eq=False)
class Document:
    """What `#` means in a reference: a file, or a schema written inside a tool's declaration."""

    place: Place
    uri: str
    contents: Any
    draft: Draft
    label: str
    """Names a root schema that has no title, and tells apart definitions of the same name."""
    parent: "Document | None" = None

    @classmethod
    def read(cls, file: Path) -> "Document":
        try:
            data = file.read_bytes()
        except OSError as error:
            raise SchemaError(file, f"It cannot be read: {error.strerror}.") from None
        return cls.parse(data, str(file), file.resolve().as_uri())

    @classmethod
    def parse(cls, data: bytes, source: str, uri: str) -> "Document":
        place = Place(source)
        contents = _parse_json(data, place)
        if isinstance(contents, bool):
            contents = as_object(contents)
        label = re.sub(r"(?i)(\.schema)?\.json$", "", Path(source).name)
        return cls(place, uri, contents, _draft_of(contents, place), label)

    def embedded(self, schema: Schema, place: Place, label: str) -> "Document":
        contents = as_object(schema)
        inherits = "$schema" not in contents and "$schema" in self.contents
        draft = self.draft if inherits else _draft_of(contents, place)
        return Document(
            place, f"{self.uri}?{quote(place.pointer, safe='')}", contents, draft, label, self
        )


def schema_files(path: Path) -> list[Path]:
    """The file `path`, or the `.json` files in and below that folder that are not hidden."""
    if not path.is_dir():
        return [path]
    found = (file.relative_to(path) for file in path.rglob("*.[jJ][sS][oO][nN]") if file.is_file())
    shown = [file for file in found if not any(part.startswith(".") for part in file.parts)]
    if not shown:
        raise SchemaError(path, "It has no .json file. Give a schema, or a folder of them.")
    return [path / file for file in sorted(shown, key=lambda file: file.parts)]


def _draft_of(contents: Any, place: Place) -> Draft:
    """Without a `$schema` it is 2020-12, unless only draft 7 can read the schema."""
    if not isinstance(contents, dict):
        return DRAFT_2020
    if "$schema" not in contents or names_no_draft(contents["$schema"]):
        is_old = DRAFT_2020.first_mistake(contents) and not DRAFT_7.first_mistake(contents)
        return DRAFT_7 if is_old else DRAFT_2020
    if draft := named_draft(contents["$schema"]):
        return draft
    names = ", ".join(each.name for each in DRAFTS)
    advice = f'The drafts are {names}. For the last, write "{DRAFT_2020.uri}".'
    raise SchemaError(place.at("$schema"), f"This names no known draft. {advice}")


class _RepeatedKey(dict[str, Any]):
    """An object in which `key` was written twice."""

    key: str


def _parse_json(data: bytes, place: Place) -> Any:
    """Given bytes, `json.loads` finds the encoding, with or without a byte-order mark."""
    try:
        contents = json.loads(data, object_pairs_hook=_object)
        _require_plain(contents, place)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise SchemaError(place, f"It is not JSON. Mend {where}: {error.msg}.") from None
    except ValueError as error:
        raise SchemaError(place, f"It is not JSON text. Save it as UTF-8. ({error})") from None
    except RecursionError:
        raise SchemaError(place, TOO_DEEP) from None
    return contents


def _object(pairs: list[tuple[str, Any]]) -> Json:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = _RepeatedKey(members)
        members.key = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return members


def _require_plain(value: Any, place: Place) -> None:
    """Refuses what Python's parser lets through, and would lose or could not write again."""
    if isinstance(value, _RepeatedKey):
        raise SchemaError(place.at(value.key), "This key is written twice. Remove one of them.")
    if isinstance(value, float) and not math.isfinite(value):
        raise SchemaError(place, f"{value} is not a JSON number. Give a finite one.")
    if isinstance(value, str) and value != value.encode(errors="replace").decode():
        raise SchemaError(place, "This has half of a surrogate pair. Remove or complete it.")
    if isinstance(value, dict):
        for key, item in value.items():
            _require_plain(key, place)
            _require_plain(item, place.at(key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            _require_plain(item, place.at(index))
