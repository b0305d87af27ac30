"""A skill that was loaded is not forgotten in a summary."""

import pytest

from tests.support.models import in_order, text_of
from tests.support.world import call


@pytest.mark.parametrize(
    ("prompt", "steps"), [("go", [call("skill", name="tidy")]), ("/tidy now", [])]
)
async def test_every_later_summary_names_it_once_for_loading_again(world, prompt, steps):
    for name in ("tidy", "unused"):
        text = f"---\nname: {name}\ndescription: Tidies.\n---\nSweep twice."
        world.write(f".nod/skills/{name}/SKILL.md", text)
    model = in_order(*steps, "One.", "Two.", call("skill", name="tidy"), "Three.")
    async with world.agent(model=model) as agent:
        session = await agent.new_session()
        for said in (prompt, "/compact", "more", "/compact", "last"):
            await session.prompt(said)
    summary, *_, loaded = map(text_of, model.requests[-1].messages)
    assert summary.count("You had loaded the skill") == summary.count("the skill tidy") == 1
    assert ("Sweep twice." in summary, "Sweep twice." in loaded) == (False, True)
