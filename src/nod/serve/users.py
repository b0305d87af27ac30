"""The users of a server, and the tokens that name them."""

import hashlib
import logging
import os
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

from nod import Agent, SettingsError, UserSessions
from nod.config.confinement import require_apart
from nod.config.files import read_document, validate
from nod.serve import checked_token
from nod.system.boundary import SYSTEM_PATHS
from nod.system.threads import in_thread
from nod_protocol.settings import TokenFile

MIN_TOKEN_CHARACTERS = 16

_DIGEST_PREFIX = "sha256:"
_POLL_SECONDS = 0.5

_log = logging.getLogger("nod.serve")


@dataclass(frozen=True, eq=False)
class User:
    name: str
    sessions: UserSessions
    roots: tuple[Path, ...] | None
    """Real paths. With None, a session may work in any folder."""
    allow_stdio_mcp: bool
    allow_http_mcp: bool
    is_confined: bool = False


class Tokens:
    """Only digests are kept and compared, so the time of a look-up tells nothing of a token."""

    def __init__(self, agent: Agent, operator: tuple[str, User] | None, file: Path | None) -> None:
        self._file = file
        self._agent = agent
        self._private: tuple[Path, ...] = ()
        self._fixed: dict[str, User] = {}
        if operator:
            self._fixed[_digest(checked_token(operator[0], "The server's token"))] = operator[1]
        self._users = self._fixed
        self._stamp = self._file_stamp()
        self._read()

    @property
    def users(self) -> set[User]:
        return set(self._users.values())

    def find(self, authorization: str) -> User | None:
        """The user whom the value of an `Authorization` header names."""
        scheme, _, token = authorization.partition(" ")
        return self._users.get(_digest(token.strip())) if scheme.lower() == "bearer" else None

    def keep_private(self, *paths: Path) -> None:
        """No user's root may hold these, now or when the file changes."""
        self._private = paths
        self._read()

    async def follow_file(self, keep_only: Callable[[set[User]], Awaitable[None]]) -> None:
        """A change counts once the file is still, so a half-written file revokes nothing."""
        seen = self._stamp
        while self._file:
            await anyio.sleep(_POLL_SECONDS)
            earlier, seen = seen, await in_thread(self._file_stamp)
            if earlier == seen != self._stamp:
                self._stamp = seen
                try:
                    await in_thread(self._read)
                except (SettingsError, OSError) as error:
                    _log.error("The tokens stay as they were. %s", error)
            await keep_only(self.users)

    def _file_stamp(self) -> tuple[int, ...]:
        with suppress(OSError):
            if self._file and (status := self._file.stat()):
                return status.st_ino, status.st_size, status.st_ctime_ns
        return ()

    def _read(self) -> None:
        if (path := self._file) is None:
            return
        if (document := read_document(path)) is None:
            raise SettingsError(f"The token file {path} does not exist.")
        if any(map(path.resolve().is_relative_to, SYSTEM_PATHS)):
            raise SettingsError(f"Users' commands can read {path.parent}. Move the token file.")
        users, owners, all_roots = dict(self._fixed), dict[Path, str](), list[Path]()
        for name, given in validate(document, TokenFile, source=str(path)).users.items():
            named = [path.parent / os.path.expanduser(each) for each in given.roots]
            roots = real_folders(named)
            all_roots += named
            for root in roots:
                if owners.setdefault(root, name) != name:
                    raise SettingsError(f"{path}: {name} and {owners[root]} share the root {root}.")
                _require_outside(root, (path, *self._private))
            digests = {
                _checked_digest(token, f"{path}: a token of {name}") for token in given.tokens
            }
            user = self._user(name, roots, given.allow_http_mcp, digests)
            for digest in digests:
                if (first := users.setdefault(digest, user)) is not user:
                    raise SettingsError(f"{name} has the same token as {first.name}. Change one.")
        require_apart(all_roots)
        self._users = users

    def _user(self, name: str, roots: tuple[Path, ...], http_mcp: bool, digests: set[str]) -> User:
        """Reuse the old user unless it lost a token or its rights changed. Then its work ends."""
        for old in filter(None, map(self._users.get, digests)):
            is_same = (old.name, old.roots, old.allow_http_mcp) == (name, roots, http_mcp)
            had = {digest for digest, user in self._users.items() if user is old}
            if is_same and old.is_confined and had <= digests:
                return old
        return User(name, self._agent.for_user(name, roots=roots), roots, False, http_mcp, True)


def real_folders(paths: Iterable[str | os.PathLike[str]]) -> tuple[Path, ...]:
    folders = tuple(Path(os.path.realpath(each)) for each in paths)
    for folder in folders:
        if not folder.is_dir():
            raise SettingsError(f"A root must be a folder, and {str(folder)!r} is not one.")
    return folders


def _require_outside(root: Path, private: Iterable[Path]) -> None:
    for path in private:
        if path.resolve().is_relative_to(root):
            raise SettingsError(f"A user's root, {root}, holds {path}. Move one of the two.")


def _checked_digest(token: str, what: str) -> str:
    if re.fullmatch(_DIGEST_PREFIX + "[0-9a-fA-F]{64}", token):
        return token.removeprefix(_DIGEST_PREFIX).lower()
    token = checked_token(token, what)
    if token.startswith(_DIGEST_PREFIX) or len(token) < MIN_TOKEN_CHARACTERS:
        raise SettingsError(
            f"{what} must have at least {MIN_TOKEN_CHARACTERS} characters, or be {_DIGEST_PREFIX} "
            "and 64 hexadecimal digits."
        )
    return _digest(token)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
