"""Runs one hook's command."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import anyio

from nod.base.redaction import redact
from nod.base.terminal_text import plain
from nod.engine import Services
from nod.system.login_path import with_login_path
from nod.system.processes import find_bash, guarded
from nod.system.threads import in_thread
from nod_protocol.settings import Hook

OBJECTION_EXIT_CODE = 2
MAX_OUTPUT_BYTES = 10_000


@dataclass(frozen=True)
class HookExit:
    hook: Hook
    code: int | None
    """None if it did not start, or did not end in time."""
    words: str
    was_confined: bool = False

    @property
    def objects(self) -> bool:
        return self.code == OBJECTION_EXIT_CODE

    @property
    def failure(self) -> str | None:
        if self.code in (0, OBJECTION_EXIT_CODE):
            return None
        how = "failed" if self.code is None else f"exited with {self.code}"
        where = ' in the sandbox, which "unconfined": true would let it leave' * self.was_confined
        return f"The hook `{self.hook.command}` {how}{where}. {self.words}".strip()


async def run_hook(
    services: Services, hook: Hook, folder: Path, fact: bytes, file: Path | None
) -> HookExit:
    """Its input and output are files, so it need not read the one, and may flood the other."""
    env = await with_login_path(services.environment.for_commands)
    env |= {"NOD_SESSION_ID": services.session.id, "NOD_FILE": str(file or "")}
    program = [find_bash(), "-c", "--", hook.command]
    is_confined = services.sandboxed() and not hook.unconfined
    start = services.sandbox.guarded if is_confined else guarded
    try:
        if not is_confined:  # A confined job may have planted, say, a git hook.
            await services.sandbox.set_aside()
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            given.write(fact)
            given.seek(0)
            async with start(
                program, cwd=folder, env=env, stdin=given.fileno(), stdout=output, stderr=output
            ) as running:
                with anyio.fail_after(hook.seconds):
                    code = await running.process.wait()
            if code == 0:
                return HookExit(hook, code, "")
            nearby = await in_thread(services.gate.secrets_to_redact, "", folder)
            return HookExit(hook, code, _words(output, services.secrets | nearby), is_confined)
    except TimeoutError:
        return HookExit(hook, None, f"It was stopped after {hook.seconds:g} seconds.")
    except OSError as error:
        return HookExit(hook, None, f"It could not be started: {error}.")


def _words(output: IO[bytes], secrets: set[str]) -> str:
    """The end of what it printed, where checkers sum up. Secrets go before the cut is made."""
    size = output.seek(0, os.SEEK_END)
    output.seek(max(size - 2 * MAX_OUTPUT_BYTES, 0))
    text = redact(plain(output.read().decode(errors="replace")), secrets).strip()
    return text if len(text) <= MAX_OUTPUT_BYTES else f"[…]{text[-MAX_OUTPUT_BYTES:]}"
