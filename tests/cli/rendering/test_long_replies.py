"""A long reply is printed in parts: all of it, once, and in order."""

import io
import re

import pytest

from nod.base.events import TextDelta
from nod.cli.display import events
from nod.cli.rendering.renderer import Renderer
from nod.cli.rendering.transcript import Transcript
from tests.cli.chat.test_chat import READY, record
from tests.support.world import call


def numbered(form, count=1500):
    return "".join(form.format(n) for n in range(count))


SHAPES = {
    "code": "```python\n" + numbered("# *w{}*\n") + "```\n",
    "code in a list": "- item\n\n  ```\n" + numbered("  # *w{}*\n") + "  ```\n",
    "list": numbered("- w{}\n"),
    "table": "| a |\n|---|\n" + numbered("| w{} |\n"),
    "paragraph": numbered("w{} and\n"),
    "paragraphs": numbered("w{}\n\n"),
    "one line": numbered("w{} and "),
}


def printed(text, size):
    pieces = []
    transcript = Transcript(Renderer(io.StringIO()), pieces.append, request_frame=lambda: None)
    for at in range(0, len(text), size):
        transcript.show(TextDelta(text[at : at + size]))
        transcript.print_pending()
    transcript.show(events.ReplyEnd())
    transcript.finish()
    return "".join(pieces)


@pytest.mark.parametrize("size", [997, 10**6])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_block_loses_nothing_and_what_follows_it_is_still_markdown(shape, size):
    page = printed(f"{SHAPES[shape]}\n\nThe **end**.", size)
    assert re.findall(r"w(\d+)", page) == [str(n) for n in range(1500)]
    assert page.count("# *w") == (1500 if shape.startswith("code") else 0)
    assert (page.count("●"), "```" in page, page.endswith("\n  The end.\n")) == (1, False, True)


def test_a_long_code_block_keeps_its_blank_lines():
    code = numbered("def w{}():\n    pass\n\n", 700).strip()
    lines = printed(f"```\n{code}\n```", 500).strip("\n").split("\n")
    assert [line[4:] for line in lines] == code.split("\n")


def test_text_that_comes_too_fast_to_lay_out_is_printed_as_it_is():
    page = printed("```python\n" + numbered("x = w{}\n", 20_000) + "```\nThe **end**.", 10**6)
    assert re.findall(r"w(\d+)", page) == [str(n) for n in range(20_000)]
    assert page.endswith("\n  The end.\n")


def test_a_question_is_asked_only_once_the_whole_of_a_long_command_is_printed(world, terminal):
    world.script(call("bash", command=numbered("echo w{}\n", 3000)), "Done.")
    screen = terminal().see(READY)
    screen.enter("go")
    screen.until(lambda: b"Allow?" in screen.raw)
    assert b"The command has 3,001 lines." in screen.raw.partition(b"Allow?")[0]
    screen.type("\x03")
    screen.until(lambda: b"Stopped." in screen.raw)
    assert [each["stop_reason"] for each in record(world, "turn/end")] == ["cancelled"]
