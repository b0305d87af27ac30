"""A row of `QUIRKS` is all that a server with a quirk needs."""

import re

import pytest

from nod.providers.formats.adaptations import Adaptations
from nod.providers.quirks.known import QUIRKS, Quirk
from tests.providers.streams import FORMATS, agent, says
from tests.support.model_server import HttpError

each_wire = pytest.mark.parametrize("wire", FORMATS)


@pytest.fixture
def add_row():
    before = QUIRKS.copy()
    yield QUIRKS.append
    QUIRKS[:] = before


@pytest.mark.parametrize("quirk", QUIRKS)
def test_each_row_has_a_trigger_and_changes_something(quirk):
    assert [re.compile(each) for each in (quirk.model, quirk.error) if each]
    assert quirk.applied_to(Adaptations()) != Adaptations()


@each_wire
async def test_a_row_for_a_model_holds_from_its_first_request(world, server, add_row, wire):
    fields = {"omitted_fields": {"tools"}, "extra_fields": {"safe_mode": False, "seed": 1}}
    add_row(Quirk(fields, model=r"/odd$"))
    server.play(says(wire), says(wire))
    for model in ("odd", "usual"):
        async with agent(world, server, f"{wire}/{model}", options={"seed": 2}) as nod:
            await (await nod.new_session()).prompt("go")

    odd, usual = (request.body for request in server.requests)
    assert (odd["safe_mode"], odd["seed"], "tools" in odd) == (False, 2, False)
    assert ("safe_mode" in usual, "tools" in usual) == (False, True)


@each_wire
async def test_a_row_for_an_error_costs_one_request(world, server, add_row, wire):
    add_row(Quirk({"extra_fields": {"safe_mode": False}}, error=r"safe_mode is missing"))
    missing = HttpError(400, "Safe_mode is missing")
    server.play(lambda request: says(wire) if "safe_mode" in request.body else missing)
    async with agent(world, server, f"{wire}/m") as nod:
        session = await nod.new_session()
        await session.prompt("go")
        await session.prompt("again")

    assert ["safe_mode" in request.body for request in server.requests] == [False, True, True]
