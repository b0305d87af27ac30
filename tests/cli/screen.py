"""The real nod in a pseudo-terminal, read through a terminal emulator."""

import os
import re
import select
import subprocess
import sys
import termios
import time
from contextlib import suppress

import pyte

from tests.support.client import PATIENCE

# A title, the clipboard, a link, a cleared screen, an 8-bit sequence, a bell and reversed text.
HOSTILE = (
    "\x1b]0;title\x07\x1b]52;c;Y2xpcA==\x07\x1b]8;;http://link.test\x1b\\\x1b[2J\x9b31m\x07\u202e"
)
ESC, DOWN, SHIFT_TAB = "\x1b", "\x1b[B", "\x1b[Z"
_AS_A_SHELL_STARTS_IT = (
    "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); from nod.cli import main; main()"
)


def assert_harmless(output):
    assert not re.search("\x1b\\]|\x1b\\[2J|[\x07\x0c\x9b\u202e]", output)


class Screen:
    def __init__(self, world, args, columns=80, rows=30, stdout=None):
        self._keys, inner = os.openpty()
        os.set_blocking(self._keys, False)
        termios.tcsetwinsize(inner, (rows, columns))
        self._screen = pyte.HistoryScreen(columns, rows, history=10_000)
        self._stream = pyte.ByteStream(self._screen)
        self.raw = b""
        self.process = subprocess.Popen(
            [sys.executable, "-c", _AS_A_SHELL_STARTS_IT, *args],
            cwd=world.workspace,
            env={"TERM": "xterm-256color", **world.env},
            stdin=inner,
            stdout=stdout or inner,
            stderr=inner,
            start_new_session=True,
        )
        os.close(inner)

    @property
    def text(self):
        """The scrollback and the screen."""
        screen = self._screen
        rows = [*screen.history.top, *(screen.buffer[y] for y in range(screen.lines))]
        columns = range(screen.columns)
        return "\n".join("".join(row[x].data for x in columns).rstrip() for row in rows).rstrip()

    @property
    def title(self):
        return self._screen.title

    @property
    def bells(self):
        return self.raw.count(b"\x07")

    def type(self, keys):
        """As fast as the terminal takes them. The screen is read meanwhile."""
        rest = memoryview(keys.encode())
        while rest:
            readable, writable, _ = select.select([self._keys], [self._keys], [], PATIENCE)
            assert readable or writable, self.text
            if writable:
                with suppress(BlockingIOError):
                    rest = rest[os.write(self._keys, rest[: 1 << 16]) :]
            else:
                self._read()

    def hang_up(self):
        """Close the terminal, and give the exit code."""
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), self._keys)
        return self.process.wait(PATIENCE)

    def enter(self, line):
        self.type(f"{line}\r")

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def see(self, text, times=1):
        self.until(lambda: self.text.count(text) >= times)
        return self

    def read(self, words):
        """Like `see`, wherever the lines wrap."""
        self.until(lambda: words in " ".join(self.text.split()))
        return self

    def idle(self):
        """Wait for the turn's end, after which Enter no longer steers it."""
        self.until(lambda: "· ready ·" in self.title)
        return self

    def lose(self, text):
        self.until(lambda: text not in self.text)
        return self

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text
            assert self._read() or condition(), self.text

    def end(self):
        """The exit code, once all has been read."""
        deadline = time.monotonic() + PATIENCE
        while self._read():
            assert time.monotonic() < deadline, self.text
        return self.process.wait(PATIENCE)

    def dispose(self):
        self.process.kill()
        self.process.wait()
        os.close(self._keys)

    def _read(self):
        if select.select([self._keys], [], [], 0.1)[0]:
            try:
                data = os.read(self._keys, 1 << 16)
            except OSError:
                return False
            self.raw += data
            self._stream.feed(data)
            return bool(data)
        return True
