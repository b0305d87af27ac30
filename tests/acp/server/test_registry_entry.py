"""The entry for the ACP registry, which starts the script that has the package's name."""

import json
import sys
from pathlib import Path

from nod.base.version import __version__

ENTRY = json.loads((Path(__file__).parents[3] / "registry/nod/agent.json").read_text())


def test_the_entry_starts_this_version_and_passes_the_check_for_a_sign_in(world):
    uvx = ENTRY["distribution"]["uvx"]
    script, version = uvx["package"].split("@")
    assert ENTRY["version"] == version == __version__

    client = world.spawn(*uvx["args"], command=[Path(sys.executable).with_name(script)])
    answer = client.initialize(_meta={"terminal-auth": True})
    assert [each["type"] for each in answer["authMethods"]] == ["terminal"]
