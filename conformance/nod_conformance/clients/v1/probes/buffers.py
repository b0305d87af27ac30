"""The probe of writes to files that are open in an editor, which take another path in most."""

from pathlib import Path

from nod_conformance.clients.v1 import samples
from nod_conformance.clients.v1.probes.files import READ, WRITE
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import dig
from nod_conformance.core.turn import CUE, NotExercised, Turn, expect, precondition

probes = Probes()

_OLD, _NEW = "one\ntwo\nthree\n", "one\n\n2\n"


@probes("fs-write-open-file", needs=WRITE)
async def write_to_buffers(turn: Turn) -> None:
    """Damage fails even if nobody confirmed that the files are open. A pass needs that."""
    files = {turn.folder / "lf.txt": "\n", turn.folder / "crlf.txt": "\r\n"}
    for path, line_end in files.items():
        path.write_bytes(_OLD.replace("\n", line_end).encode())
    are_open = await _ask_to_open(turn, list(files))
    for path, line_end in files.items():
        turn.start_evidence()
        await _check_write(turn, path, line_end)
    turn.say("Close the two files now, without saving.")
    if not are_open:
        raise NotExercised("The client did not confirm that it had opened the files.")


async def _ask_to_open(turn: Turn, paths: list[Path]) -> bool:
    listed = "".join(f"\n- `{path}`" for path in paths)
    turn.say(f"**Open these files** in the editor, and then choose Allow:\n{listed}")
    locations = [{"path": str(path)} for path in paths]
    call = {"toolCallId": turn.vary.id("call"), "title": "Allow once both files are open"}
    turn.update(samples.update("tool_call", **call, locations=locations))
    fields = {"options": turn.permission_options(), "_meta": {CUE: "open"}}
    request = turn.request(
        "session/request_permission", toolCall={**call, "locations": locations}, **fields
    )
    with precondition("ask for the files to be opened"):
        result = await turn.result(request, from_user=True)
    turn.update(samples.tool_update(call["toolCallId"], status="completed"))
    if turn.harness.attended:
        return bool(dig(result, "outcome.optionId") == "allow")
    return bool(dig(result, f"_meta.{CUE}") == "opened")


async def _check_write(turn: Turn, path: Path, line_end: str) -> None:
    """Line ends may be converted, which `fs-write-line-ends` grades. Nothing else may change."""
    if turn.supports(READ):  # As an agent would. Some editors load a buffer for it.
        await turn.call("fs/read_text_file", path=str(path))
    before, text = path.read_bytes(), _NEW.replace("\n", line_end)
    await turn.call("fs/write_text_file", path=str(path), content=text)
    expect(path.is_file(), "The client answered, but the file is gone.")
    got, allowed = path.read_bytes().decode(errors="backslashreplace"), [_NEW]
    if got.encode() == before:  # It may be an unsaved edit.
        if not turn.supports(READ):
            raise NotExercised("The file was not saved, and the client cannot read it back.")
        got = str((await turn.call("fs/read_text_file", path=str(path))).get("content"))
        allowed.append(_NEW.removesuffix("\n"))
    expect(got.replace("\r\n", "\n") in allowed, f"The file holds {got!r} in place of {text!r}.")
