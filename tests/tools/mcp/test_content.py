"""The model gets a result's structured content once."""

import pytest
from mcp import types

from nod.tools.mcp.content import render


@pytest.mark.parametrize(
    ("texts", "data", "added"),
    [
        (["Found 1 row."], {"rows": [7]}, ['{"rows":[7]}']),
        (['{\n "rows": [7]\n}'], {"rows": [7]}, []),
        (["plain words"], {"result": "plain words"}, []),
        (["1", "2"], {"result": [1, 2]}, []),
        ([], {"result": []}, ['{"result":[]}']),
    ],
)
def test_structured_content_is_added_unless_the_text_repeats_it(texts, data, added):
    blocks = [types.TextContent(type="text", text=text) for text in texts]
    text, _ = render(types.CallToolResult(content=blocks, structured_content=data))
    assert text == "\n".join([*texts, *added])
