"""An agent with a tool of its own. Give your editor `python examples/editor_agent.py`."""

from importlib import metadata

import anyio

import nod
import nod.acp


@nod.tool(parallel=True, kind="read", title="Look up {package}")
def installed_version(package: str) -> str:
    """The installed version of a Python package. Check it before you use the package's API."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        raise nod.ToolError(f"{package} is not installed.") from None


if __name__ == "__main__":
    # It works for whoever runs the editor, so it may have their instructions, memories and chats.
    agent = nod.Agent(
        personal=True, tools=[installed_version], system_prompt="This is a Python project."
    )
    anyio.run(nod.acp.serve, agent)
