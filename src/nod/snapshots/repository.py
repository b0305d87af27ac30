"""A bare git repository of loose objects, which nod reads and writes by itself.

No git program runs, so none has to be installed, and no configuration, hook, filter or attribute
can act. Unlike git, nod keeps every permission bit in a tree's entries.
"""

import fcntl
import hashlib
import os
import re
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from nod.system.private_files import make_private_folder, open_private

_TREE_ENTRY = re.compile(rb"(\d+) ([^\0]+)\0(.{20})", re.DOTALL)


class Version(NamedTuple):
    """What a path held: its mode, and the id of a git object."""

    mode: int
    id: bytes

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_saved(self) -> bool:
        """False for a placeholder, which has the mode of a submodule and no object."""
        return self.is_folder or stat.S_ISREG(self.mode) or stat.S_ISLNK(self.mode)


Tree = Mapping[bytes, Version]


class Repository:
    """Use it inside `locked`. An object that no ref and no scan cache reaches may then go."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scans = folder / "scans"
        """A cache for each root. Each starts with the id of a tree that reaches all its trees."""
        self._objects = f"{folder}/objects"

    @contextmanager
    def locked(self, operation: int = fcntl.LOCK_SH) -> Iterator[None]:
        """Makes the repository if there is none. Only what deletes objects needs `LOCK_EX`."""
        while True:
            descriptor = os.open(make_private_folder(self.folder), os.O_RDONLY)
            try:
                _lock(descriptor, operation)
                is_there = self.folder.exists()  # The last holder may have deleted it.
                if is_there and os.path.samestat(os.fstat(descriptor), self.folder.stat()):
                    self._initialize()
                    yield
                    return
            finally:
                os.close(descriptor)

    def save(self, kind: bytes, content: bytes) -> bytes:
        whole = b"%s %d\0%s" % (kind, len(content), content)
        id_ = hashlib.sha1(whole, usedforsecurity=False).digest()
        if not self.has(id_):
            self.replace(self.path_of(id_), zlib.compress(whole, 1))
        return id_

    def save_large(self, size: int, blocks: Iterable[bytes]) -> bytes:
        """A blob that is too large to hold in memory, or to compress in good time."""
        digest, packer = hashlib.sha1(usedforsecurity=False), zlib.compressobj(0)
        with self._draft() as draft:
            for block in chain([b"blob %d\0" % size], blocks):
                digest.update(block)
                draft.write(packer.compress(block))
            draft.write(packer.flush())
            _publish(draft, self.path_of(digest.digest()))
        return digest.digest()

    def save_tree(self, tree: Tree) -> bytes:
        ordered = sorted(tree.items(), key=lambda it: it[0] + b"/" * it[1].is_folder)
        rows = (b"%o %s\0%s" % (version.mode, name, version.id) for name, version in ordered)
        return self.save(b"tree", b"".join(rows))

    def has(self, id_: bytes) -> bool:
        try:
            return os.stat(self.path_of(id_)).st_size > 0  # A power cut can leave an empty file.
        except FileNotFoundError:
            return False

    def read(self, id_: bytes) -> bytes:
        """Raises `OSError` if the object is gone or damaged."""
        with open(self.path_of(id_), "rb") as file:
            try:
                return zlib.decompress(file.read()).partition(b"\0")[2]
            except zlib.error:
                raise OSError(f"{file.name} is damaged") from None

    def read_tree(self, id_: bytes) -> dict[bytes, Version]:
        rows = _TREE_ENTRY.findall(self.read(id_))
        return {name: Version(int(mode, 8), child) for mode, name, child in rows}

    def sync(self, ids: Iterable[bytes]) -> None:
        """Make these objects survive the death of the machine."""
        for id_ in ids:
            with open(self.path_of(id_), "rb") as file:
                os.fsync(file.fileno())

    def path_of(self, id_: bytes) -> str:
        name = id_.hex()
        return f"{self._objects}/{name[:2]}/{name[2:]}"

    def refs_of(self, session_id: str) -> Path:
        return self.folder / "refs" / "sessions" / session_id

    def set_ref(self, ref: Path, id_: bytes) -> None:
        self.replace(ref, f"{id_.hex()}\n".encode())

    def read_ref(self, ref: Path) -> bytes | None:
        try:
            return bytes.fromhex(ref.read_text()) or None
        except (FileNotFoundError, ValueError):
            return None

    def replace(self, path: Path | str, content: bytes) -> None:
        with self._draft() as draft:
            draft.write(content)
            _publish(draft, path)

    def _initialize(self) -> None:
        if not (self.folder / "HEAD").exists():
            for name in ("objects", "refs"):
                make_private_folder(self.folder / name)
            with open_private(self.folder / "HEAD", "wb") as file:
                file.write(b"ref: refs/heads/unused\n")

    @contextmanager
    def _draft(self) -> Iterator[BinaryIO]:
        name = f"{self._objects}/tmp_obj_{os.urandom(8).hex()}"
        try:
            with open(name, "xb", opener=partial(os.open, mode=0o600)) as draft:
                yield draft
        except BaseException:
            with suppress(OSError):
                os.unlink(name)
            raise


def _publish(draft: BinaryIO, path: Path | str) -> None:
    draft.flush()
    try:
        os.replace(draft.name, path)
    except FileNotFoundError:
        make_private_folder(Path(path).parent)
        os.replace(draft.name, path)


def _lock(descriptor: int, operation: int) -> None:
    try:
        fcntl.flock(descriptor, operation)
    except BlockingIOError:
        raise
    except OSError:  # Some network file systems have no locks.
        pass
