"""Short exchanges that show a small model how the tools are used.

Such a model follows what it has seen done far better than what it is told. Left to a description,
it makes up tools such as `mkdir`, and edits files that it has not read. The names here are
unlikely ones, so that a call which is copied word for word does no harm.
"""

from collections.abc import Iterator
from typing import Any

from nod import jsontext
from nod.engine import SessionContext
from nod_protocol.record import (
    AssistantMessage,
    Message,
    PromptAssemble,
    RequestedCall,
    TextPart,
    ToolResult,
    Usage,
    UserMessage,
    Watcher,
)

Step = tuple[str, dict[str, Any], str]
"""A tool, its arguments and its result."""

_EXAMPLES: list[tuple[str, list[Step], str]] = [
    (
        "Which file has load_demo?",
        [("grep", {"pattern": "load_demo"}, "lib/demo.py:3:def load_demo():")],
        "lib/demo.py has it: `def load_demo():`",
    ),
    (
        "Make the size in demo.toml 14.",
        [
            ("read", {"file_path": "demo.toml"}, "1\tfont_size = 9\n2\tbold = true"),
            (
                "edit",
                {"file_path": "demo.toml", "find": "font_size = 9", "replace": "font_size = 14"},
                "Edited demo.toml at line 1.",
            ),
        ],
        "Done.",
    ),
    (
        "Create hi.py, which prints hi.",
        [("write", {"file_path": "hi.py", "text": "print('hi')\n"}, "Created hi.py.")],
        "Done.",
    ),
    (
        "Make a directory demo_out.",
        [("bash", {"command": "mkdir demo_out"}, "[exit code 0]")],
        "Done.",
    ),
    (
        "Rename demo_a.md to demo_b.md.",
        [("bash", {"command": "mv demo_a.md demo_b.md"}, "[exit code 0]")],
        "Done.",
    ),
    (
        "Run demo_sum.py.",
        [("bash", {"command": "python demo_sum.py"}, "total: 41\n[exit code 0]")],
        "The output is: `total: 41`",
    ),
]


class WorkedExamples(Watcher[SessionContext]):
    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        if not session.model.is_small or not fact.sections.get("role"):
            return fact
        return fact.model_copy(update={"examples": [*fact.examples, *_messages(session)]})


def _messages(session: SessionContext) -> Iterator[Message]:
    """Of the examples whose tools the session has."""

    def reply(**fields: Any) -> AssistantMessage:
        return AssistantMessage(model="example", finish="stop", usage=Usage(), **fields)

    for number, (prompt, steps, answer) in enumerate(_EXAMPLES):
        if all(name in session.tools for name, _, _ in steps):
            yield UserMessage(source="context", content=[TextPart(text=prompt)])
            for step, (name, arguments, result) in enumerate(steps):
                id_, text = f"example{number}{step}", jsontext.dumps(arguments).decode()
                yield reply(calls=[RequestedCall(id=id_, name=name, arguments=text)])
                yield ToolResult(call_id=id_, name=name, text=result)
            yield reply(text=answer)
