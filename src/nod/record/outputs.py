"""Keeps a session's saved outputs in its store, so that they reach other machines.

Tools write and read them as files under `outputs/<root id>/`. With such a store, that folder is a
copy: it is filled when the session opens, and removed when it closes.
"""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, runtime_checkable

from nod.record.store import FencedLog, Log, Store, takes_batches
from nod.system.private_files import open_private

OUTPUT_PATH = re.compile(r"/outputs/((?:[\w-]{1,128}/)+[\w-]{1,128}\.txt)", re.ASCII)
"""Its group is an output's name: the ids from the root session down, and then the file."""


@runtime_checkable
class SuppliesOutputs(Protocol):
    """A store that keeps saved outputs. Deleting a session deletes those saved under its id."""

    def save_output(self, session_id: str, name: str, data: bytes) -> None:
        """Add or replace one. `name` is a relative path."""

    def saved_outputs(self, session_id: str) -> Iterable[tuple[str, bytes]]:
        """The name and the bytes of each."""


def with_outputs(store: Store, folder: Path, log: Log, session_id: str) -> Log:
    return (
        MirroringLog(store, folder, log, session_id) if isinstance(store, SuppliesOutputs) else log
    )


class MirroringLog:
    """Stores an output before the entry that names it, and again on closing if it has grown."""

    def __init__(self, store: SuppliesOutputs, folder: Path, log: Log, session_id: str) -> None:
        self.takes_batches = takes_batches(log)
        self.sync, self.set_aside = log.sync, log.set_aside
        self._store, self._folder, self._log, self._id = store, folder, log, session_id
        self._sizes: dict[str, int] = {}  # Of what the store has.

    def __str__(self) -> str:
        return str(self._log)

    def read(self) -> bytes:
        return self._log.read()

    def restore_outputs(self) -> None:
        for name, data in self._store.saved_outputs(self._id):
            if OUTPUT_PATH.fullmatch(f"/outputs/{name}"):
                path = self._folder / name
                if not (path.exists() and path.stat().st_size > len(data)):  # As after a crash.
                    with open_private(path, "wb") as file:
                        file.write(data)
                self._sizes[name] = len(data)

    def append(self, data: bytes) -> None:
        if b"/outputs/" in data:
            for name in set(OUTPUT_PATH.findall(data.decode(errors="replace"))):
                if self._id in name.split("/"):  # Anyone's text can name another session's file.
                    self._save(name)
        self._log.append(data)

    def is_current(self) -> bool:
        return not isinstance(self._log, FencedLog) or self._log.is_current()

    def close(self) -> None:
        try:
            with suppress(OSError):  # The files then stay, for the next time.
                if (own := self._folder / self._id).is_dir() and self.is_current():
                    for path in own.rglob("*.txt"):
                        self._save(path.relative_to(self._folder).as_posix())
                    shutil.rmtree(own)
        finally:
            self._log.close()

    def _save(self, name: str) -> None:
        path = self._folder / name
        with suppress(FileNotFoundError):
            if (
                os.path.isfile(path)
                and not path.is_symlink()
                and path.stat().st_size != self._sizes.get(name)
                and self.is_current()  # Or it could replace the next writer's of the same name.
            ):
                self._store.save_output(name.partition("/")[0], name, data := path.read_bytes())
                self._sizes[name] = len(data)
