"""Reads and replaces the JSON files that people edit by hand."""

import json
import os
import stat
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from nod.base import json_limits
from nod.base.errors import SettingsError
from nod.config.error_messages import KeyPath, explain_errors, syntax_fix
from nod.system.private_files import open_private

MAX_FILE_BYTES = 1024 * 1024

ModelT = TypeVar("ModelT", bound=BaseModel)


def read_document(path: Path) -> dict[str, Any] | None:
    """The file's JSON object, or None if there is no such file. A blank file is an empty object.

    A `SettingsError` names the place and the fix. It quotes no value, which may be a secret.
    """
    try:
        document = json.loads(_read_bytes(path), object_pairs_hook=_reject_duplicate_keys)
        json_limits.check_depth(document)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            return {}
        place = f"line {error.lineno}, column {error.colno}"
        raise SettingsError(f"{path}, {place}: {syntax_fix(error)}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from None
    except (RecursionError, json_limits.JsonLimitError):
        raise SettingsError(f"{path}: its values are nested too deeply.") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None
    if not isinstance(document, dict):
        raise SettingsError(f"{path}: it must hold one JSON object, between {{ and }}.")
    return document


def validate(document: object, model: type[ModelT], *, source: str, at: KeyPath = ()) -> ModelT:
    """Validate `document` as `model`. An error names `source` and the key path `at`."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise SettingsError(f"{source}: {explain_errors(error, model, at)}") from None


def replace_file(path: Path, text: str, mode: int = 0o600) -> None:
    """Replace a file atomically and durably."""
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    with open_private(draft, "xb") as file:
        # Half a surrogate pair, from a path that is not UTF-8, becomes its JSON escape.
        file.write(f"{text}\n".encode(errors="backslashreplace"))
        file.flush()
        os.fsync(file.fileno())
    draft.chmod(mode)
    draft.replace(path)


def _read_bytes(path: Path) -> bytes:
    # A project's file may be a link to a pipe or a device, which must not hang the session.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise ValueError("it is not a regular file.")
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES:,} bytes.")
    return content


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets the last duplicate key win, which would silently drop a list of rules."""
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if key in merged:
            raise ValueError(f"the key {key!r} appears twice in one object. Merge the two.")
        merged[key] = value
    return merged
