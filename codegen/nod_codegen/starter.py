"""The project that `nod codegen init` writes, from `templates/starter`."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from nod_codegen.errors import SchemaError
from nod_codegen.package import generate

_SOURCE = Path(__file__).with_name("templates") / "starter"
_SCHEMAS, _PACKAGE = "schemas", "generated"


def create(folder: Path) -> list[str]:
    """Write all of the project or none of it. Gives the names that are new in `folder`."""
    sources = [*sorted(_SOURCE.glob(f"{_SCHEMAS}/*.json")), *sorted(_SOURCE.glob("*.template"))]
    files = {
        Path(str(each.relative_to(_SOURCE)).removesuffix(".template")): each.read_text("utf-8")
        for each in sources
    }
    names = [*dict.fromkeys(path.parts[0] for path in files), _PACKAGE]
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        advice = "Nothing was written. Give a new folder: nod codegen init FOLDER"
        raise SchemaError(folder.absolute(), f"It has {', '.join(taken)} already. {advice}")
    package = generate(_SOURCE / _SCHEMAS, folder / _PACKAGE)
    _write_new({folder / path: text for path, text in files.items()} | package.files)
    return names


def _write_new(files: dict[Path, str]) -> None:
    with ExitStack() as undo:
        for path, text in files.items():
            for parent in reversed(path.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(_remove_folder, parent)
            with path.open("xb") as file:
                undo.callback(path.unlink, missing_ok=True)
                file.write(text.encode())
        undo.pop_all()


def _remove_folder(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
