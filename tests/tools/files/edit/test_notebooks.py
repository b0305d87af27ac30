"""A notebook is read as cells, and edited without loss."""

import copy
import json
from base64 import b64decode, b64encode

import pytest

from nod.base.errors import ToolError
from nod.providers.script import ScriptedModel
from nod.tools.files.edit.notebook_edits import replace
from tests.support.tool_runs import assert_failed, play
from tests.support.world import call, replies

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 20
PLOT = {"output_type": "display_data", "data": {"image/png": b64encode(PNG).decode() + "\n"}}
ERROR = {"ename": "KeyError", "evalue": "'x'", "traceback": ["\x1b[31mline 2\x1b[0m"]}
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "id": "a", "metadata": {}, "source": "# Prices in €"},
        {
            "cell_type": "code",
            "id": "b",
            "metadata": {"scale": 1e-07, "source": "kept"},
            "outputs": [{"output_type": "stream", "text": ["one\n", "two\n"]}, PLOT, ERROR],
            "source": ['print("one")\n', "plot(x)"],
        },
        {"cell_type": "code", "id": "c", "metadata": {}, "outputs": [], "source": []},
    ],
    "metadata": {"kernelspec": {"name": "python3"}},
    "nbformat": 4,
    "nbformat_minor": 5,
}
LAYOUTS = {
    "jupyter": lambda book: json.dumps(book, indent=1, ensure_ascii=False) + "\n",
    "windows": lambda book: "\ufeff" + LAYOUTS["jupyter"](book).replace("\n", "\r\n"),
    "two spaces": lambda book: json.dumps(book, indent=2, ensure_ascii=False),
    "one line": lambda book: json.dumps(book, ensure_ascii=False),
}
SAVED = LAYOUTS["jupyter"](NOTEBOOK)


def read(**more):
    return call("read", file_path="a.ipynb", **more)


def edit(old, new):
    return call("edit", file_path="a.ipynb", old_string=old, new_string=new)


def edited(old, new, saved=SAVED, everywhere=False):
    book = json.loads(saved.encode())
    return replace(saved.encode(), book, old.encode(), new.encode(), everywhere=everywhere)[0]


def test_cells_are_shown_with_their_outputs_and_pictures(world):
    world.write("a.ipynb", SAVED)
    whole, first, past = play(world, read(), read(limit=1), read(offset=4))
    assert whole["text"].splitlines()[:-1] == [
        *("[Cell 1: markdown]", "# Prices in €", "[Cell 2: code]", 'print("one")', "plot(x)"),
        *("[Output]", "one", "two", "[Picture 1]", "[Output]", "KeyError: 'x'", "line 2"),
        *("[Cell 3: code]", ""),
    ]
    assert [b64decode(each["data"]) for each in whole["images"]] == [PNG]
    assert first["text"].endswith("Read on with offset=2.]")
    assert_failed([past], "ends at cell 3")


async def test_a_model_without_vision_is_sent_no_picture(world):
    world.write("a.ipynb", SAVED)
    model = ScriptedModel(replies(read(), "done"))
    model.vision = False
    async with world.agent(model=model) as agent:
        await (session := await agent.new_session()).prompt("go")
    [result] = world.results(session.id)
    assert (result["images"], "[A picture, not shown]" in result["text"]) == ([], True)


def test_it_is_edited_as_it_was_shown_and_not_written_over(world):
    path = world.write("a.ipynb", SAVED)
    write = call("write", file_path="a.ipynb", content='{"cells": []}')
    results = play(world, read(), edit('print("one")\nplot', 'print("1")\nplot'), write)
    assert_failed(results[2:], "would lose outputs")
    assert path.read_text() == SAVED.replace(r"\"one\"", r"\"1\"")


def test_a_damaged_notebook_is_text(world):
    path = world.write("a.ipynb", f"<<<<<<< HEAD\n{SAVED}")
    shown, _ = play(world, read(), edit("<<<<<<< HEAD\n", ""))
    assert (shown["text"][:18], path.read_text()) == ("1\t<<<<<<< HEAD\n2\t{", SAVED)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_other_byte_is_kept_in_any_layout(layout):
    due = copy.deepcopy(NOTEBOOK)
    due["cells"][0]["source"] = "# Cösts in €"
    due["cells"][1]["source"][1:] = "plot(x)\n", "show()"
    del due["cells"][2]
    after = layout(NOTEBOOK).replace("1e-07", "0.00000010")
    for change in ("Prices", "Cösts"), ("(x)", "(x)\nshow()"), ("[Cell 3: code]", ""):
        after = edited(*change, after).decode()
    assert after == layout(due).replace("1e-07", "0.00000010")


@pytest.mark.parametrize(
    ("old", "new", "sources"),
    [
        ("in €", "in €\n[Cell: code]\nx = 1", {"a": "# Prices in €", "new": "x = 1"}),
        ("[Cell 2: code]", "[Cell 2: code]\nx = 1\n[Cell 3: code]", {"new": "x = 1"}),
        ("[Cell 3: code]\n", "[Cell 3: code]\nfilled", {"c": "filled"}),
    ],
)
def test_a_heading_adds_a_cell_or_names_an_empty_one(old, new, sources):
    after = edited(old, new).decode()
    cells = json.loads(after)["cells"]
    assert after == LAYOUTS["jupyter"](json.loads(after))
    assert NOTEBOOK["cells"][1] in cells
    found = {c["id"] if len(c["id"]) == 1 else "new": "".join(c["source"]) for c in cells}
    assert sources.items() <= found.items()
    assert all("outputs" in each for each in cells if each["cell_type"] == "code")


def test_what_is_in_no_cell_is_edited_as_json_that_must_stay_json():
    assert edited("python3", "julia").decode() == SAVED.replace("python3", "julia")
    refusals = {'"nbformat": 4,': "no longer be JSON", "absent": "in no cell", "ri": "in cell 1, 2"}
    for old, cause in refusals.items():
        with pytest.raises(ToolError, match=cause):
            edited(old, "?")
    assert edited("ri", "RI", everywhere=True).decode().count("RI") == SAVED.count("RI") + 2
