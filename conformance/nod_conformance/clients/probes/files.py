"""Reading and writing through the client."""

from pathlib import Path

from nod_conformance.core.probe import Probe, Probes
from nod_conformance.core.turn import Turn, expect

READ, WRITE = "fs.readTextFile", "fs.writeTextFile"

_LINES = "one\ntwo\nthree\nfour\nfive\n"
_SCRIPTS = "Grüße, κόσμε, 世界 🌍\n"


def _file(turn: Turn, text: str, name: str = "file") -> Path:
    path = turn.folder / f"{turn.fresh(name)}.txt"
    path.write_bytes(text.encode())
    return path


def _brief(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) < 80 else f"{shown[:60]}... ({len(shown):,} characters)"


def reads(
    name: str,
    text: str,
    expected: str | None = None,
    *,
    exactly: bool = False,
    file_name: str = "file",
    after: str | None = "fs-read",
    **window: int,
) -> Probe:
    """The page does not say whether the last line keeps its newline, so by default either does."""
    wanted = text if expected is None else expected

    async def steps(turn: Turn) -> None:
        path = _file(turn, text, file_name)
        got = (await turn.call("fs/read_text_file", path=str(path), **window)).get("content")
        fits = got == wanted or (not exactly and got == wanted.removesuffix("\n"))
        expect(fits, f"The client gave {_brief(got)} in place of {_brief(wanted)}.")

    return Probe(name, steps, READ, after)


def writes(
    name: str, text: str, *, over: str | None = None, folder: str = "", after: str | None = None
) -> Probe:
    async def steps(turn: Turn) -> None:
        path = _file(turn, over) if over else turn.folder / folder / f"{turn.fresh('new')}.txt"
        await turn.call("fs/write_text_file", path=str(path), content=text)
        expect(path.is_file(), "The client answered, but there is no such file.")
        got = path.read_bytes().decode(errors="backslashreplace")
        if over and got == over and turn.offers(READ):  # An editor may hold the change unsaved.
            got = (await turn.call("fs/read_text_file", path=str(path))).get("content", "")
        expect(got == text, f"The file holds {_brief(got)} in place of {_brief(text)}.")

    return Probe(name, steps, WRITE, after)


probes = Probes(
    [
        reads("fs-read", _LINES, after=None),
        reads("fs-read-unicode", _SCRIPTS),
        reads("fs-read-line", _LINES, "four\nfive\n", line=4),
        reads("fs-read-limit", _LINES, "one\ntwo\n", limit=2),
        reads("fs-read-line-limit", _LINES, "two\nthree\nfour\n", line=2, limit=3),
        reads("fs-read-short", _LINES, limit=100),
        reads("fs-read-empty", ""),
        reads("fs-read-odd-path", _LINES, file_name="café menu 100%20"),
        writes("fs-write-creates", "new\n"),
        writes("fs-write-replaces", "short\n", over=_LINES),
        writes("fs-write-empty", "", over=_LINES, after="fs-write-replaces"),
        writes("fs-write-unicode", _SCRIPTS, over=_LINES, after="fs-write-replaces"),
        reads("fs-read-line-ends", "one\r\ntwo\r\n", exactly=True),
        writes("fs-write-line-ends", "one\r\ntwo", over=_LINES, after="fs-write-replaces"),
        writes("fs-write-missing-folder", "new\n", folder="not/yet", after="fs-write-creates"),
        reads("fs-read-large", f"{'x' * 63}\n" * 16384),
    ]
)


@probes("fs-read-missing", needs=READ, after="fs-read")
async def missing_file(turn: Turn) -> None:
    answer = await turn.answer(turn.start("fs/read_text_file", path=str(turn.folder / "absent")))
    expect(answer.is_error, "The client answered with a result, as if the file were there.")
