"""Changes the user's settings file, and keeps everything else in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nod.config.files import locked_for_change, read_document, write_document
from nod.config.home import is_same_path, settings_file
from nod.config.settings.validation import validate_layer


@contextmanager
def editing_settings(home: Path, workspace: Path | None = None) -> Iterator[dict[str, Any]]:
    """The file's JSON to change in place; with `workspace`, that workspace's section of it.

    Other editors wait until the block ends, and readers see the old file or the new one, whole.
    If the block raises, or the file is or would be broken, the file stays as it is.
    """
    path = settings_file(home)
    with locked_for_change(path, home / "settings.lock"):
        document = read_document(path) or {}
        validate_layer(document, source=str(path))
        yield document if workspace is None else _section(document, workspace)
        validate_layer(document, source=f"The change to {path}")
        write_document(path, document)


def _section(document: dict[str, Any], workspace: Path) -> dict[str, Any]:
    sections: dict[str, dict[str, Any]] = document.setdefault("workspaces", {})
    spellings = [folder for folder in sections if is_same_path(folder, workspace)]
    return sections.setdefault(spellings[-1] if spellings else str(workspace), {})
