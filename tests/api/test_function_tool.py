"""What `@nod.tool` reads from a docstring, and the images that a tool returns."""

import base64
import io
import random
import subprocess
import sys
from typing import Annotated

import pytest
from PIL import Image
from pydantic import Field

import nod
from tests.support.model_server import ModelServer
from tests.support.world import call

GOOGLE = """Pay an order back.

    Args:
        order (int): Its number,
            as on the receipt.
        reason: From the docstring.
        call: Not the model's business.

    Returns:
        The amount.
    """
NUMPY = """Pay an order back.

    Parameters
    ----------
    order : int
        Its number,
        as on the receipt.

    Returns
    -------
    str
        The amount.
    """
SPHINX = """Pay an order back.

    :param order: Its number,
        as on the receipt.
    :returns: The amount.
    """


def refund_with(docstring):
    def refund(call: nod.Call, order: int, reason: Annotated[str, Field(description="Own")]): ...

    refund.__doc__ = docstring
    return nod.tool(refund).spec


@pytest.mark.parametrize("docstring", [GOOGLE, GOOGLE.replace("\n\n", "\n", 1), NUMPY, SPHINX])
def test_arguments_are_described_from_the_docstring(docstring, caplog):
    spec = refund_with(docstring)
    described = {name: each["description"] for name, each in spec.parameters["properties"].items()}
    assert described == {"order": "Its number, as on the receipt.", "reason": "Own"}
    assert spec.description == "Pay an order back.\n\nReturns: The amount."
    assert caplog.records == []


def test_the_rest_of_a_docstring_reaches_the_model():
    rest = """
    Raises:
        ToolError: If it is too late.

    Warning:
        Never twice.

    Examples:
        >>> refund(7)

    Attributes:
        odd: Still told.

    A last word.
    """
    told = refund_with(GOOGLE + rest).description
    kept = ("too late", "Never twice", "refund(7)", "Still told", "A last word")
    assert [each for each in kept if each not in told] == []
    assert refund_with("Pay.\n\nArgs:\nnot a list").description == "Pay.\n\nArgs:\nnot a list"


def test_any_mix_of_the_styles_makes_a_tool_and_keeps_its_summary():
    draw, lines = random.Random(1), (GOOGLE + NUMPY + SPHINX).splitlines()
    for _ in range(100):
        docstring = "\n".join(["Summary.", "", *draw.choices(lines, k=8)])
        assert refund_with(docstring).description.startswith("Summary."), docstring


def test_a_plain_docstring_loads_no_parser():
    code = "import nod, sys\n@nod.tool\ndef f(a: int):\n  'Do.'\nsys.exit('griffe' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def png():
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@nod.tool
def chart() -> bytes:
    return png()


@nod.tool
def report() -> dict[str, bytes | str]:
    return {"title": "Sales", "chart": png(), "note": b"plain"}


@nod.tool
def buffers():
    return [io.BytesIO(png()).getbuffer(), bytearray(b"\xff\0")]


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        (chart, "[image 1]"),
        (report, '{"title":"Sales","chart":"[image 1]","note":"plain"}'),
        (buffers, '["[image 1]","[2 bytes that are neither text nor an image]"]'),
    ],
)
def test_the_model_sees_an_image_that_a_tool_returns(world, tool, text):
    with ModelServer(call(tool.spec.name), "Nice").serving(world) as server:
        result = nod.ask("Draw", workspace=world.workspace, tools=[tool])
    assert [(each.code, each.text) for each in result.calls] == [(None, text)]
    [image] = [it for it in server.requests[1].body["messages"][-1]["content"] if "image_url" in it]
    assert image["image_url"]["url"] == f"data:image/png;base64,{base64.b64encode(png()).decode()}"


def test_an_image_that_is_too_large_fails_only_its_call(world, monkeypatch):
    monkeypatch.setattr("nod.tools.files.limits.MAX_IMAGE_BYTES", 10)
    with ModelServer(call("chart"), "Oh").serving(world):
        result = nod.ask("Draw", workspace=world.workspace, tools=[chart])
    assert ("its image is over" in result.calls[0].text, result.text) == (True, "Oh")
