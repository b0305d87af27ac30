"""The keys and tokens that `nod login` keeps, in a file that only its owner can read."""

import fcntl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import anyio
from pydantic import ValidationError

from nod.base import json_text
from nod.base.errors import SettingsError
from nod.config.files import replace_file
from nod.system.private_files import open_private
from nod_protocol.base import problems
from nod_protocol.settings import Credential, Credentials

FORMAT = 1
_LOCK_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class CredentialFile:
    """`credentials.json`. Reading takes no lock, since the file is replaced atomically."""

    home: Path | None

    def read(self) -> dict[str, Credential]:
        """The credentials by provider, latest last. Raises `SettingsError` for a damaged file."""
        if self.home is None:
            return {}
        try:
            document = json_text.loads(self._path.read_text("utf-8-sig").encode())
            match document:
                case {"format": int(version)} if version > FORMAT:
                    raise SettingsError(f"A newer nod wrote {self._path}. Update nod.")
            return dict(Credentials.model_validate(document).providers)
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            cause = problems(error) if isinstance(error, ValidationError) else error
            raise SettingsError(
                f"Cannot read {self._path}: {cause}. Mend it, or delete it and run `nod login`."
            ) from None

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[dict[str, Credential]]:
        """Lock the file and yield the credentials. Changes are saved when the block ends."""
        with open_private(self._path.with_suffix(".lock"), "ab") as lock:
            await self._acquire(lock.fileno())
            before = self.read()
            after = dict(before)
            yield after
            if list(after.items()) != list(before.items()):
                document = Credentials(format=FORMAT, providers=after)
                replace_file(self._path, document.model_dump_json(indent=2))

    @cached_property
    def _path(self) -> Path:
        assert self.home is not None
        return self.home / "credentials.json"

    async def _acquire(self, lock: int) -> None:
        # Polled, because a thread that is blocked on the lock could not be cancelled.
        with anyio.move_on_after(_LOCK_TIMEOUT_SECONDS):
            while True:
                try:
                    return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    await anyio.sleep(0.02)
        raise SettingsError(f"Another nod is holding {self._path}. Try again when it has ended.")
