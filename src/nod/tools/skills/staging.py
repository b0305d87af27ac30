"""New skills appear whole and together, or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nod.system.private_files import make_private_folder
from nod.tools.skills.library import Scope, SkillLibrary


@contextmanager
def staging(library: SkillLibrary, scope: Scope) -> Iterator[Path]:
    """A hidden folder to build skills in. They move to their place if the block succeeds."""
    place = library.place(scope)
    if scope == "user":
        make_private_folder(place)
    place.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=place) as stage, ExitStack() as undo:
        yield Path(stage)
        for built in sorted(Path(stage).iterdir()):
            undo.callback(built.rename(library.vacancy(built.name, scope)).rename, built)
        undo.pop_all()
