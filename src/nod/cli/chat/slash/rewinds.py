"""Going back in the terminal: the session's own commands, with pickers and a coloured diff."""

from nod import RewindRefused, TurnSummary
from nod.base.slash_commands import parse_command
from nod.cli.chat.input.picker import Option
from nod.cli.chat.state import ChatState
from nod.cli.display.formatting import format_age, plural
from nod.cli.rendering.cards import UnifiedDiff
from nod.cli.rendering.renderer import Prefixed
from nod.system.threads import in_thread

_WHAT_TO_RESTORE = [
    Option("", "The files and the conversation"),
    Option("--files", "Only the files"),
    Option("--conversation", "Only the conversation"),
]
_OVERWRITE = [Option(False, "No, change nothing"), Option(True, "Yes, overwrite them")]


async def go_back(name: str, chat: ChatState, argument: str) -> None:
    """Run the session's `/undo`, `/redo` or `/rewind`. The prompt taken back can be edited."""
    before = await _turns(chat)
    try:
        await chat.run_command(name, argument)
    except RewindRefused as refusal:
        if not refusal.paths:
            raise
        chat.note(str(refusal), "warning")
        if await chat.pick("Go back all the same?", _OVERWRITE):
            await chat.run_command(name, f"{argument} --force")
    kept = {each.number for each in await _turns(chat)}
    if (gone := [it for it in before if it.number not in kept]) and not chat.editor.draft.text:
        prompt = chat.pastes.refold(gone[0].prompt)
        command = chat.session.commands.get((parse_command(prompt) or ("", ""))[0])
        is_escaped = prompt.startswith(("!", "/")) and not (command and command.expand)
        chat.editor.set_draft(" " * is_escaped + prompt)


async def rewind(chat: ChatState, argument: str) -> None:
    if argument or not (turns := await _turns(chat)):
        return await go_back("rewind", chat, argument)
    options = []
    for turn in reversed(turns):
        files = f"{plural(turn.changed_files, 'file')} · " * bool(turn.changed_files)
        detail = files + format_age(turn.time)
        options.append(Option(turn.number, turn.prompt[:1000], detail, number=turn.number))
    if (number := await chat.pick("Go back to just before which turn?", options)) is None:
        return None
    has_files = any(each.changed_files for each in turns if each.number >= number)
    what = await chat.pick("Take back what?", _WHAT_TO_RESTORE) if has_files else ""
    return None if what is None else await go_back("rewind", chat, f"{number} {what}")


async def _turns(chat: ChatState) -> list[TurnSummary]:
    return await in_thread(lambda: chat.session.turns)


async def diff(chat: ChatState, argument: str) -> None:
    if text := await chat.session.diff():
        chat.transcript.print(Prefixed("  ", UnifiedDiff(text)))
    else:
        chat.note("This session has changed no file.")


async def fork(chat: ChatState, argument: str) -> None:
    original = chat.short_id
    await chat.switch(await chat.session.fork(), replays=False)
    chat.note(
        f"This is now a copy, {chat.short_id}. To go back to the original: /resume {original}"
    )
