"""The composition root: the one place where a session is built, be it a root or a child."""

import uuid
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nod.base.background_tasks import BackgroundTasks
from nod.base.notifier import Notifier
from nod.base.secret_values import secrets_of
from nod.base.version import __version__
from nod.config import Workspace, settings_warnings
from nod.config.hooks import HookSource, hook_sources
from nod.engine import Environment, Services, SessionContext, Storage
from nod.engine.children import Children
from nod.engine.event_stream import EventStream
from nod.engine.permissions_command import permissions_command
from nod.engine.session import EngineSession, ParentLink, SessionTree
from nod.permissions import Gate
from nod.providers import Catalog, Connections
from nod.record import FORMAT, Record, Records, Writer
from nod.record.folders import as_hex
from nod.record.index import Index
from nod.record.owners import session_owner
from nod.record.recovery import recover
from nod.record.rewinds import rewind_for_child
from nod.runtime.config import AgentConfig, ResolvedConfig, SessionConfig
from nod.runtime.model_selection import ModelSelection
from nod.runtime.planning import start_planning
from nod.runtime.questions import AttachedUsers
from nod.runtime.sandbox import open_sandbox
from nod.runtime.saved_preset import save_preset
from nod.sandbox import Sandbox
from nod.snapshots import Snapshots
from nod.tools import built_in_extensions
from nod.tools.hooks import hook_warnings
from nod_protocol import Model
from nod_protocol.record import (
    Directories,
    Entry,
    ModelChoice,
    Owner,
    Parent,
    SessionStart,
    SystemPrompt,
)
from nod_protocol.tools import TOOLS


@dataclass(frozen=True, kw_only=True)
class SharedResources:
    """What all the sessions of one open host use."""

    config: AgentConfig
    records: Records
    index: Index
    connections: Connections
    data: Path
    tasks: BackgroundTasks


class RootSession(NamedTuple):
    session: EngineSession
    models: ModelSelection
    first_event_seq: int
    """The entries before this one only open the session, and no turn's stream has them."""


class _TreeInputs(NamedTuple):
    tree: SessionTree
    config: SessionConfig
    environment: Environment
    storage: Storage
    hooks: list[HookSource]


@dataclass
class SessionBuilder:
    """Builds one root session and its children. Its fields outlast a rebuild with new options."""

    shared: SharedResources
    caller: Owner
    writer: Writer = field(default_factory=Writer)
    events: EventStream = field(default_factory=EventStream)
    command_changes: Notifier = field(default_factory=Notifier)
    users: AttachedUsers = field(init=False)

    def __post_init__(self) -> None:
        self.users = AttachedUsers(self.events)

    async def create_record(
        self, workspace: Workspace, owner: Owner, parent: Parent | None = None
    ) -> Record:
        session_id = uuid.uuid4().hex
        start = SessionStart(
            format=FORMAT,
            session_id=session_id,
            cwd=str(workspace.cwd),
            cwd_hex=as_hex(workspace.cwd),
            workspace=str(self.shared.config.workspace),
            version=__version__,
            parent=parent,
            owner=session_owner(owner, session_id),
        )
        return await self.shared.records.create(start, self.writer)

    async def build_root(self, record: Record, resolved: ResolvedConfig) -> RootSession:
        shared, agent, (config, workspace, settings) = self.shared, self.shared.config, resolved
        catalog = Catalog(settings, agent.home, agent.environ, shared.connections)
        models = ModelSelection(record, catalog, agent.model)
        tasks = shared.tasks.sibling()
        inputs = self._tree_inputs(record, resolved, catalog, tasks)
        session, gate = EngineSession(record, inputs.tree, tasks, None), inputs.tree.gate

        def publish_and_index(entry: Entry[Model]) -> None:
            session.publish(entry)
            shared.index.note_growth(session.id, session.tasks)  # Children may be thousands.

        record.on_written = publish_and_index
        try:
            model_id, paths = (
                models.id and models.full_id(models.id),
                list(map(str, config.directories)),
            )
            await inputs.tree.snapshots.recover()
            await self._set_up(session, inputs, model_id, config.system_prompt, paths)
            session.registry.commands["permissions"] = permissions_command(
                gate, settings.permissions
            )
            await session.registry.scan_command_files()
            first_event_seq = len(record.entries)
            save_preset(session, agent.settings)
            await open_sandbox(session)
            start_planning(session, agent.settings)
            dead_rules = gate.dead_rules(tools := {*TOOLS, *session.registry.tools})
            ignored = settings_warnings(agent.home, workspace.cwd)
            for warning in (*ignored, *dead_rules, *hook_warnings(inputs.hooks, tools)):
                session.warn(warning)
            await record.flush()
        except BaseException:
            await session.wind_down()
            raise
        session.watchers.start()
        return RootSession(session, models, first_event_seq)

    def _tree_inputs(
        self, record: Record, resolved: ResolvedConfig, catalog: Catalog, tasks: BackgroundTasks
    ) -> _TreeInputs:
        """What a root shares with all its children."""
        shared, agent, (config, workspace, settings) = self.shared, self.shared.config, resolved
        outputs = shared.data / "outputs" / record.start.session_id
        owner = record.start.owner or session_owner(self.caller, record.start.session_id)
        is_personal = owner.type == "personal"
        gate = Gate(
            settings, workspace, agent.home, outputs, environ=agent.environ, personal=is_personal
        )
        environment = Environment(agent.environ, catalog.key_variables())
        secrets = set(secrets_of(agent.environ.items()))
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
            user=self.users,
            secrets=secrets,
            provider_secrets=catalog.secrets,
            events=self.events,
            outputs=outputs,
        )
        storage = Storage(owner, agent.home, shared.data, shared.index)
        hooks = hook_sources(agent.home, workspace.cwd, settings)
        return _TreeInputs(tree, config, environment, storage, hooks)

    async def _build_child(
        self, inputs: _TreeInputs, link: ParentLink, session_id: str | None
    ) -> EngineSession:
        parent = link.session
        if session_id is None:
            origin = Parent(session_id=parent.id, call_id=link.call_id)
            record = await self.create_record(parent.workspace, inputs.storage.owner, origin)
        else:
            record = await self._open_record(session_id)
        session = EngineSession(record, inputs.tree, self.shared.tasks.sibling(), link)
        try:
            if session_id and (back := rewind_for_child(parent.record.entries, record.entries)):
                session.append(back)
            session.turn.model = parent.model.for_child()
            session.registry.tools.update(parent.registry.tools)
            await self._set_up(
                session, inputs, session.model.full_id, parent.state.system_prompt, []
            )
            await record.flush()
        except BaseException:
            await session.aclose()
            raise
        record.on_written = session.publish
        session.watchers.start()
        return session

    async def _set_up(
        self,
        session: EngineSession,
        inputs: _TreeInputs,
        model_id: str | None,
        prompt: SystemPrompt | None,
        directories: list[str],
    ) -> None:
        """Close what a crash left open, record what the options change, and register the tools."""
        await recover(session.record, self._open_record)
        state, agent, tree = session.state, self.shared.config, inputs.tree
        if state.model is None and model_id is not None:
            session.append(ModelChoice(model=model_id))
        if directories != state.directories:
            session.append(Directories(paths=directories))
        if prompt is not None and prompt != state.system_prompt:
            session.append(prompt)
        services = Services(
            session=session.context,
            is_child=session.parent is not None,
            entries=[each.record.entries for each in session.ancestry],
            turn=session.turn,
            permission_mode=lambda: session.mode,
            planning=lambda: session.planning,
            sandboxed=lambda: session.sandboxed,
            registry=session.registry,
            commands_changed=self.command_changes.notify,
            children=Children(session, partial(self._build_child, inputs)),
            tasks=session.tasks,
            outputs=session.outputs,
            root_outputs=tree.outputs,
            gate=tree.gate,
            sandbox=tree.sandbox,
            snapshots=tree.snapshots,
            jobs=tree.jobs,
            user=tree.user,
            secrets=tree.secrets,
            environment=inputs.environment,
            storage=inputs.storage,
            mcp_servers={**agent.mcp_servers, **inputs.config.mcp_servers},
            user_mcp=agent.user_mcp,
            hooks=inputs.hooks,
            has_own_guards=agent.has_own_guards,
        )
        session.registry.register(*built_in_extensions(services), *agent.extensions)

    async def _open_record(self, session_id: str) -> Record:
        return await self.shared.records.open(session_id, self.writer)
