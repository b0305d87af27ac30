"""What sessions share: all those of one host, and a root with its children."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nod.base.background_tasks import BackgroundTasks
from nod.base.secret_values import secrets_of
from nod.config.hooks import HookSource, hook_sources
from nod.engine import Environment, SessionContext, Storage
from nod.engine.session import SessionTree
from nod.permissions import Gate
from nod.providers import Catalog, Connections
from nod.record import Record, Records
from nod.record.backends import passwords_of
from nod.record.index import Index
from nod.record.owners import session_owner
from nod.runtime.config import (
    AgentConfig,
    ResolvedConfig,
    SessionConfig,
)
from nod.runtime.questions import AttachedUsers
from nod.sandbox import Sandbox
from nod.sandbox.mounts import is_within
from nod.snapshots import Snapshots
from nod.system.import_guard import guard_imports
from nod.system.paths import resolve
from nod_protocol.record import (
    Owner,
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SharedResources:
    """What all the sessions of one open host use."""

    config: AgentConfig
    records: Records
    index: Index
    connections: Connections
    data: Path
    tasks: BackgroundTasks


class TreeInputs(NamedTuple):
    tree: SessionTree
    config: SessionConfig
    environment: Environment
    storage: Storage
    hooks: list[HookSource]


def tree_inputs(
    shared: SharedResources,
    record: Record,
    resolved: ResolvedConfig,
    *,
    caller: Owner,
    users: AttachedUsers,
    catalog: Catalog,
    tasks: BackgroundTasks,
) -> TreeInputs:
    """What a root shares with all its children."""
    agent, (config, workspace, settings, files) = shared.config, resolved
    outputs = shared.data / "outputs" / record.start.session_id
    workspace = workspace.reaching(outputs)
    owner = record.start.owner or session_owner(caller, record.start.session_id)
    is_personal = owner.type == "personal"
    gate = Gate(
        settings, workspace, agent.home, outputs, environ=agent.environ, personal=is_personal
    )
    roots = list(map(resolve, workspace.roots))
    guard_imports(lambda folder: is_within(folder, roots))
    environment = Environment(agent.environ, catalog.key_variables())
    secrets = secrets_of(agent.environ.items()) | passwords_of(shared.records.store)
    sandbox = Sandbox(
        settings=settings,
        workspace=workspace,
        home=agent.home,
        skills=agent.home / "skills" if agent.home and is_personal else None,
        data=shared.data,
        outputs=outputs,
        environ=environment.for_commands,
        tasks=tasks,
        warn=SessionContext(record, workspace, settings, secrets).warn,
    )
    tree = SessionTree(
        environ=lambda: environment.for_commands,
        sandbox=sandbox,
        snapshots=Snapshots(
            record, workspace, shared.data, agent.environ, enabled=settings.snapshots
        ),
        workspace=workspace,
        settings=settings,
        gate=gate,
        user=users,
        secrets=secrets,
        provider_secrets=catalog.secrets,
        events=users.events,
        outputs=outputs,
    )
    storage = Storage(owner, agent.home, shared.data, shared.index)
    hooks = hook_sources(files, workspace.cwd, settings)
    return TreeInputs(tree, config, environment, storage, hooks)
