"""The lock file of a package's kinds of entry, by which a change that breaks old ones is refused.

For each kind it has the version, and the schemas under which entries of that version were written.
An earlier schema is kept only if it has a field that the later ones lack, since that name could
come back with another type.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from nod_codegen.catalog import Catalog, Kind
from nod_codegen.compatibility import changes
from nod_codegen.documents import Document
from nod_codegen.errors import SchemaError
from nod_codegen.output import NOTICE
from nod_codegen.subschemas import ASSERTIONS, Json, map_subschemas, reachable

LOCK_FILE = "kinds.lock"


@dataclass(frozen=True)
class _Snapshot:
    root: str
    definitions: dict[str, Json]


@dataclass(frozen=True)
class _LockedKind:
    version: int
    ignorable: bool
    schemas: list[_Snapshot]


def next_lock(catalog: Catalog, file: Path) -> str | None:
    """The text that is to replace `file`, if any. Raises if entries would no longer open."""
    before = _read(file)
    for name in sorted(before.keys() - {kind.name for kind in catalog.kinds}):
        if not before[name].ignorable:
            advice = "Put its schema back. If no session has one, delete the kind's line here."
            raise SchemaError(file, f"Sessions with a {name!r} entry would not open. {advice}")
    rules = {name: _rules(each) for name, each in catalog.schemas.items()}
    locked = dict(before)  # An ignorable kind stays when it is removed, since it may come back.
    for kind in catalog.kinds:
        now = _Snapshot(kind.model, reachable([kind.model], rules))
        old = before.get(kind.name, _LockedKind(kind.version, kind.ignorable, []))
        kept = _schemas_to_keep(old, kind, now, file, catalog.warnings)
        locked[kind.name] = _LockedKind(
            kind.version, kind.ignorable and old.ignorable, [*kept, now]
        )
    lines = [f'"$comment": "{NOTICE}"']
    lines += [f"{json.dumps(name)}: {json.dumps(asdict(locked[name]))}" for name in sorted(locked)]
    # Each comma leads its line, so the file is still JSON when any one kind's line is deleted.
    return "{" + "\n,".join(lines) + "\n}\n" if locked else None


def _schemas_to_keep(
    before: _LockedKind, kind: Kind, now: _Snapshot, file: Path, warnings: list[str]
) -> list[_Snapshot]:
    """Raises if entries that were written under any of the earlier schemas would not open."""
    if before.version < kind.version:
        return []
    unused = f"If no session has such an entry, delete the kind's line in {file}."
    if before.version > kind.version:
        told = f"Entries of version {before.version} would not open. Give that version, or more."
        raise SchemaError(kind.place.at("x-version"), f"{told} {unused}")
    kept = []
    for old in before.schemas:
        found = [] if old == now else changes(old.root, old.definitions, now.root, now.definitions)
        if breaking := [str(each) for each in found if each.is_breaking]:
            told = f"Recorded {kind.name!r} entries would not open: {'; '.join(breaking)}"
            advice = f'Undo that, or set "x-version": {kind.version + 1} and write the upgrade.'
            raise SchemaError(kind.place, f"{told}. {advice} {unused}")
        if found and old is before.schemas[-1]:
            told = f"{'; '.join(map(str, found))}. Recorded entries keep it, but it is not read."
            warnings.append(f"{kind.place}: {told} To rename a field, raise `x-version`.")
        kept += [old] if found else []
    return kept


def _rules(schema: Json) -> Json:
    """`schema` without descriptions, defaults and other notes."""
    return {key: it for key, it in map_subschemas(schema, _rules).items() if key in ASSERTIONS}


def _read(file: Path) -> dict[str, _LockedKind]:
    if not file.exists():
        return {}
    try:
        contents = Document.read(file).contents
        if isinstance(contents, dict):
            contents.pop("$comment", None)
        return TypeAdapter(dict[str, _LockedKind]).validate_python(contents)
    except (SchemaError, ValidationError):
        advice = "Restore it, or delete it to go on without checking the kinds for changes."
        raise SchemaError(file, f"It is damaged. {advice}") from None
