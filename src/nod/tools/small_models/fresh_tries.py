"""Replaces a small model's failed calls with a note of the error and a restatement of the task.

Shown its own failed call, it repeats it verbatim, or mistakes the error for a result and reports
success. Only the request is changed: the record keeps every call and every error.
"""

from collections.abc import Iterator, Sequence

from nod.tools.files.search.tools import NO_MATCHES
from nod_protocol.record import AssistantMessage, Code, Message, TextPart, ToolResult, UserMessage

MAX_FRESH_TRIES = 3
RETRYABLE_CODES = (Code.TOOL_FAILED, Code.INVALID_ARGS, Code.UNKNOWN_TOOL)
"""Failures that another call can fix. A denied permission is not one."""

_MAX_TASK_CHARACTERS = 1000
_EMPTY_SEARCH_NOTES = {
    "grep": "grep found nothing. To look at a file, use read.",
    "find_tools": "No such tool. To list files by name, use glob.",
}


def without_failures(messages: Sequence[Message]) -> list[Message]:
    kept: list[Message] = []
    failed: list[list[Message]] = []
    prompt: UserMessage | None = None

    def replace_failures() -> None:
        notes = [_note(it) for step in failed for it in step if isinstance(it, ToolResult)]
        # When the retries run out, the model must see the errors, so that it can tell the user.
        if prompt is None or len(failed) > MAX_FRESH_TRIES:
            kept.extend(message for step in failed for message in step)
        elif notes and kept[-1] is prompt:
            kept[-1] = prompt.model_copy(update={"content": [_joined(notes), *prompt.content]})
        elif notes:
            note = _joined([*notes, task_text(prompt)])
            kept.append(UserMessage(source="context", content=[note]))
        failed.clear()

    for step in steps(messages):
        if step[1:] and all(map(has_failed, step[1:])):
            failed.append(step)
            continue
        replace_failures()
        kept += step
        if isinstance(step[0], UserMessage) and step[0].source != "context":
            prompt = step[0]
    replace_failures()
    return kept


def task_text(prompt: UserMessage) -> str:
    """The prompt's text, to repeat: a small model attends to little but the last message."""
    text = " ".join(part.text for part in prompt.content if isinstance(part, TextPart))
    return text[:_MAX_TASK_CHARACTERS]


def steps(messages: Sequence[Message]) -> Iterator[list[Message]]:
    """Each reply with its results, and each other message alone."""
    at = 0
    while at < len(messages):
        first = messages[at]
        end = at + 1 + (len(first.calls) if isinstance(first, AssistantMessage) else 0)
        yield list(messages[at:end])
        at = end


def has_failed(result: Message) -> bool:
    return isinstance(result, ToolResult) and (
        result.code in RETRYABLE_CODES or _is_empty_search(result)
    )


def _is_empty_search(result: ToolResult) -> bool:
    """A small model often gives `grep` or `find_tools` the name of a file."""
    if result.name == "find_tools":
        return result.text.startswith("No tool fits")
    return result.name == "grep" and result.text == NO_MATCHES


def _note(result: ToolResult) -> str:
    if _is_empty_search(result):
        return _EMPTY_SEARCH_NOTES[result.name]
    return result.text.removeprefix(f"{result.code}: ")


def _joined(texts: list[str]) -> TextPart:
    return TextPart(text="\n\n".join(texts))
