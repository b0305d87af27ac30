"""Probes of `fs/read_text_file` and `fs/write_text_file`."""

from pathlib import Path

from nod_conformance.core.probe import Probes
from nod_conformance.core.turn import Turn, expect

probes = Probes()

READ, WRITE = "fs.readTextFile", "fs.writeTextFile"

_LINES = "one\ntwo\nthree\nfour\nfive\n"
_UNICODE = "Grüße, κόσμε, 世界 🌍\n"


def _write_file(turn: Turn, text: str, name: str = "file") -> Path:
    path = turn.folder / f"{turn.vary.name(name)}.txt"
    path.write_bytes(text.encode())
    return path


def _short_repr(value: object) -> str:
    text = repr(value)
    return text if len(text) < 80 else f"{text[:60]}... ({len(text):,} characters)"


def _add_read(
    name: str,
    text: str,
    expected: str | None = None,
    *,
    exactly: bool = False,
    file_name: str = "file",
    after: str | None = "fs-read",
    **window: int,
) -> None:
    """The protocol does not say if the last newline is kept, so either passes unless `exactly`."""
    wanted = text if expected is None else expected

    @probes(name, needs=READ, after=after)
    async def run(turn: Turn) -> None:
        path = _write_file(turn, text, file_name)
        got = (await turn.call("fs/read_text_file", path=str(path), **window)).get("content")
        fits = got == wanted or (not exactly and got == wanted.removesuffix("\n"))
        expect(fits, f"The client gave {_short_repr(got)} in place of {_short_repr(wanted)}.")


def _add_write(
    name: str, text: str, *, existing: str | None = None, folder: str = "", after: str | None = None
) -> None:
    @probes(name, needs=WRITE, after=after)
    async def run(turn: Turn) -> None:
        new = turn.folder / folder / f"{turn.vary.name('new')}.txt"
        path = _write_file(turn, existing) if existing else new
        await turn.call("fs/write_text_file", path=str(path), content=text)
        expect(path.is_file(), "The client answered, but there is no such file.")
        got = path.read_bytes().decode(errors="backslashreplace")
        if existing and got == existing and turn.supports(READ):  # It may be an unsaved edit.
            got = (await turn.call("fs/read_text_file", path=str(path))).get("content", "")
        expect(got == text, f"The file holds {_short_repr(got)} in place of {_short_repr(text)}.")


_add_read("fs-read", _LINES, after=None)
_add_read("fs-read-unicode", _UNICODE)
_add_read("fs-read-line", _LINES, "four\nfive\n", line=4)
_add_read("fs-read-limit", _LINES, "one\ntwo\n", limit=2)
_add_read("fs-read-line-limit", _LINES, "two\nthree\nfour\n", line=2, limit=3)
_add_read("fs-read-short", _LINES, limit=100)
_add_read("fs-read-empty", "")
_add_read("fs-read-odd-path", _LINES, file_name="café menu 100%20")
_add_write("fs-write-creates", "new\n")
_add_write("fs-write-replaces", "short\n", existing=_LINES)
_add_write("fs-write-empty", "", existing=_LINES, after="fs-write-replaces")
_add_write("fs-write-unicode", _UNICODE, existing=_LINES, after="fs-write-replaces")
_add_read("fs-read-line-ends", "one\r\ntwo\r\n", exactly=True)
_add_write("fs-write-line-ends", "one\r\ntwo", existing=_LINES, after="fs-write-replaces")
_add_write("fs-write-missing-folder", "new\n", folder="not/yet", after="fs-write-creates")
_add_read("fs-read-large", f"{'x' * 63}\n" * 16384)


@probes("fs-read-missing", needs=READ, after="fs-read")
async def missing_file(turn: Turn) -> None:
    answer = await turn.send("fs/read_text_file", path=str(turn.folder / "absent"))
    expect(answer.is_error, "The client answered with a result, as if the file were there.")
