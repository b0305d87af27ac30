"""What each key does on the input line. prompt-toolkit supplies the Emacs editing keys."""

from collections.abc import Callable
from typing import Protocol

from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition, has_completions, has_focus
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from nod.base.terminal_text import plain
from nod.cli.chat.input.answer_line import AnswerLine
from nod.cli.chat.input.completion import can_complete
from nod.cli.chat.input.keyboard import is_last_key
from nod.cli.chat.input.mentions import dropped_images, unfinished_mention
from nod.cli.chat.input.pastes import Pastes

KEYS = {
    "Enter": "Send; during a turn, steer it",
    "Tab": "Complete; during a turn, queue for after it",
    "Esc": "Stop the turn",
    "Shift-Enter": "New line (or Alt-Enter, Ctrl-J, \\ Enter)",
    "Shift-Tab": "Switch planning on or off",
    "@path": "Attach a file (or paste an image's path)",
    "!command": "Run it yourself; the model sees the output",
    "Ctrl-O": "Show a cut output in full",
    "Ctrl-G": "Write the message in $EDITOR",
    "Up, Ctrl-R": "Recall or search earlier prompts",
    "Ctrl-C": "Stop the turn, or clear the line",
    "Ctrl-D": "Leave",
}


class KeyActions(Protocol):
    @property
    def is_busy(self) -> bool: ...

    def submit(self, text: str, *, queues: bool = False) -> None: ...

    def stop(self) -> None: ...

    def interrupt(self) -> None: ...

    def expand_output(self) -> None: ...

    def toggle_planning(self) -> None: ...

    def edit_draft(self) -> None: ...


def key_bindings(
    actions: KeyActions, draft: Buffer, answer: AnswerLine, pastes: Pastes
) -> KeyBindings:
    keys = KeyBindings()
    drafting, answering = has_focus(draft), has_focus(answer.buffer)
    is_empty = Condition(lambda: not draft.text)

    def bind(key: str, action: Callable[[], object], **options: object) -> None:
        options = {"filter": drafting | answering, **options}
        keys.add(*key.split(), **options)(lambda event: action() and None)  # type: ignore[arg-type]

    bind("enter", lambda: _enter(actions, draft), filter=drafting)
    bind("enter", answer.accept, filter=answering)
    bind("tab", lambda: _tab(actions, draft), filter=drafting)
    for key in ("escape enter", "c-j"):
        bind(key, lambda: draft.newline(copy_margin=False), filter=drafting)
    for key in ("c-g", "c-x c-e"):
        bind(key, actions.edit_draft, filter=drafting)
    bind("escape", actions.stop, eager=is_last_key)
    bind("escape", draft.cancel_completion, filter=has_completions, eager=is_last_key)
    bind("s-tab", actions.toggle_planning, filter=drafting & ~has_completions)
    bind("c-o", actions.expand_output, filter=drafting)
    bind("c-c", actions.interrupt)
    bind("c-d", lambda: actions.submit("/quit"), filter=drafting & is_empty)
    bind("c-z", lambda: get_app().suspend_to_background(), filter=True)

    @keys.add("<bracketed-paste>")
    def paste(event: KeyPressEvent) -> None:
        text = plain(event.data.replace("\r\n", "\n").replace("\r", "\n"))
        buffer = event.current_buffer
        if buffer is draft and not draft.text.startswith("!") and (paths := dropped_images(text)):
            gap = " " * bool(draft.document.char_before_cursor.strip())
            buffer.insert_text(gap + "".join(f"{pastes.image(each)} " for each in paths))
        else:
            buffer.insert_text(pastes.fold(text))

    return keys


def _enter(actions: KeyActions, draft: Buffer) -> None:
    is_chosen = draft.complete_state and draft.complete_state.current_completion
    if is_chosen and not draft.text.startswith("/"):
        _accept_completion(draft)
    elif draft.document.text_before_cursor.endswith("\\"):
        draft.delete_before_cursor()
        draft.newline(copy_margin=False)
    else:
        _send(actions, draft, queues=False)


def _tab(actions: KeyActions, draft: Buffer) -> None:
    if draft.complete_state and draft.complete_state.completions:
        _accept_completion(draft)
    elif actions.is_busy and not unfinished_mention(draft.document.current_line_before_cursor):
        _send(actions, draft, queues=True)
    elif can_complete(draft.document):
        draft.start_completion(select_first=True)


def _accept_completion(draft: Buffer) -> None:
    """A folder's files are offered next."""
    if state := draft.complete_state:
        draft.apply_completion(state.current_completion or state.completions[0])


def _send(actions: KeyActions, draft: Buffer, *, queues: bool) -> None:
    if text := draft.text.rstrip().lstrip("\n"):
        draft.reset(append_to_history=True)
        actions.submit(text, queues=queues)
