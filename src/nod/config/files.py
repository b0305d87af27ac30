"""Reads and replaces the JSON files that people edit by hand. They may have comments."""

import fcntl
import json
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from nod.base import json_limits
from nod.base.errors import SettingsError
from nod.config.error_messages import KeyPath, explain_errors, syntax_fix
from nod.system.boundary import NO_BOUNDARY, Boundary
from nod.system.no_links import open_resolved
from nod.system.private_files import open_private

MAX_FILE_BYTES = 1024 * 1024

_ONLY_COMMENTS = re.compile(r"(?>[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)

ModelT = TypeVar("ModelT", bound=BaseModel)


def read_document(path: Path, boundary: Boundary = NO_BOUNDARY) -> dict[str, Any] | None:
    """The file's JSON object, or None if there is no such file. A blank file is an empty object.

    A `SettingsError` names the place and the fix. It quotes no value, which may be a secret.
    """
    try:
        document = _parse(_read_text(path, boundary))
        json_limits.check_depth(document)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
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


@contextmanager
def locked_for_change(path: Path, lock_file: Path) -> Iterator[None]:
    """Other editors of `path` wait until the block ends. An `OSError` becomes a `SettingsError`."""
    try:
        with open_private(lock_file, "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise SettingsError(f"{path} cannot be changed: {error.strerror}.") from None


def write_document(path: Path, document: dict[str, Any], mode: int = 0o600) -> None:
    """Replace a file that `read_document` accepts, or make it. Its comments and its mode stay."""
    path, text = path.resolve(), json.dumps(document, indent=2, ensure_ascii=False)
    if path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
        before = _read_text(path).replace("\r\n", "\n").rstrip()
        try:
            json.loads(before or "{}")
        except json.JSONDecodeError:
            from nod.config.json_edits import edit_text

            before += "\n{}" if _ONLY_COMMENTS.fullmatch(before) else ""
            text = edit_text(before, _parse(before), document)
    replace_file(path, text, mode)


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


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_reject_duplicate_keys)
    except json.JSONDecodeError:
        return {} if _ONLY_COMMENTS.fullmatch(text) else _parse_with_comments(text)


def _parse_with_comments(text: str) -> Any:
    """JSON as editors write it: with comments and trailing commas, and no other liberty."""
    import rapidjson

    class Decoder(rapidjson.Decoder):
        def start_object(self) -> list[tuple[str, Any]]:
            return []

        def end_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            return _reject_duplicate_keys(pairs)

    if "\0" in text:  # The library would take it for the end of the file.
        raise json.JSONDecodeError("Invalid control character", text, text.index("\0"))
    try:
        return Decoder(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS)(text)
    except rapidjson.JSONDecodeError as error:
        place, _, cause = str(error).partition(": ")
        position = len(text.encode()[: int(place.split()[-1])].decode(errors="ignore"))
        raise json.JSONDecodeError(cause.rstrip("."), text, position) from None


def _read_text(path: Path, boundary: Boundary = NO_BOUNDARY) -> str:
    # A project's file may be a link to a pipe or a device, which must not hang the session.
    with open_resolved(boundary.resolve(path)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise ValueError("it is not a regular file.")
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES:,} bytes.")
    return content.decode(json.detect_encoding(content))


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets the last duplicate key win, which would silently drop a list of rules."""
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if key in merged:
            raise ValueError(f"the key {key!r} appears twice in one object. Merge the two.")
        merged[key] = value
    return merged
