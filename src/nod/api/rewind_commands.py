"""`/undo`, `/redo`, `/rewind`, `/diff` and `/fork`, with answers in plain text."""

from functools import partial

from nod.base.errors import NodError
from nod.base.terminal_text import one_line
from nod.engine import Command
from nod.record.turns import TurnSummary
from nod.runtime import rewinds
from nod.runtime.host import Host
from nod.runtime.live_session import LiveSession
from nod.system.threads import in_thread

_MAX_PROMPT_CHARACTERS = 60


def rewind_commands(host: Host, live: LiveSession) -> dict[str, Command]:
    undo, redo, rewind, diff = (partial(each, live) for each in (_undo, _redo, _rewind, _diff))
    fork = partial(_fork, host, live)
    return {
        "undo": Command("Take back the last turn and its changes", run=undo),
        "redo": Command("Undo the last rewind", run=redo),
        "rewind": Command("Go back to before an earlier turn", hint="turn", run=rewind),
        "diff": Command("Show what this session has changed", run=diff),
        "fork": Command("Copy the conversation into a new session", run=fork),
    }


async def _undo(live: LiveSession, rest: str) -> str:
    if not (turns := await in_thread(rewinds.turns, live)):
        raise NodError("There is no turn to undo.")
    return await _go_back(live, turns[-1].number, rest.split(), "/undo")


async def _rewind(live: LiveSession, rest: str) -> str:
    if not (words := rest.split()):
        return _list_turns(await in_thread(rewinds.turns, live))
    number = next((each for each in words if each.isdecimal() and len(each) < 10), None)
    if number is None:
        raise NodError("Give the number of a turn. /rewind alone lists them.")
    words.remove(number)
    return await _go_back(live, int(number), words, "/rewind TURN")


async def _go_back(live: LiveSession, turn: int, words: list[str], usage: str) -> str:
    _require_only(words, usage, "--force", "--files", "--conversation")
    files, conversation = "--files" in words, "--conversation" in words
    if files == conversation:
        files = conversation = True
    return (await rewinds.rewind(live, turn, files, conversation, "--force" in words)).text


async def _redo(live: LiveSession, rest: str) -> str:
    _require_only(words := rest.split(), "/redo", "--force")
    return (await rewinds.redo(live, "--force" in words)).text


async def _diff(live: LiveSession, rest: str) -> str:
    _require_only(rest.split(), "/diff")
    return await rewinds.diff(live) or "This session has changed no file."


async def _fork(host: Host, live: LiveSession, rest: str) -> str:
    _require_only(rest.split(), "/fork")
    copy = await host.fork(live)
    await copy.close()
    return (
        "A new session has this conversation. Open it from the list of sessions, or with: "
        f"nod --resume {copy.session.id}"
    )


def _require_only(words: list[str], usage: str, *flags: str) -> None:
    if unknown := [each for each in words if each not in flags]:
        usage = " ".join([usage, *(f"[{flag}]" for flag in flags)])
        raise NodError(f"{unknown[0][:60]!r} is not understood. Use: {usage}")


def _list_turns(turns: list[TurnSummary]) -> str:
    if not turns:
        return "There is no turn to go back to."
    rows = []
    for turn in turns:
        prompt, count = one_line(turn.prompt), turn.changed_files
        cut = prompt[:_MAX_PROMPT_CHARACTERS] + "…" * (len(prompt) > _MAX_PROMPT_CHARACTERS)
        files = f" ({count:,} file{'s' * (count != 1)})" if count else ""
        rows.append(f"- Turn {turn.number}: {cut}{files}")
    return "\n".join([*rows, "", "To go back to just before one: /rewind TURN"])
