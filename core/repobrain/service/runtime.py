"""What lasts between calls: the embedded engine and the connections."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from repobrain.graph.access import open_embedded, open_server
from repobrain.graph.connection import Database
from repobrain.graph.context import Context
from repobrain.graph.engine import LOW_DISK_BYTES, Engine, disk_full
from repobrain.memory.inheritance import Projects
from repobrain.model.errors import EngineError, UsageError
from repobrain.model.ports import ChatModel, Emit, Endpoint, Json, Origin
from repobrain.model.results.common import Result
from repobrain.service.tidying import drop_stale_dumps, tidy
from repobrain.system import environment
from repobrain.system.home import Home
from repobrain.system.settings import Settings
from repobrain.system.withheld import KnownSecrets
from repobrain.tools.tool import Tool


class Runtime:
    def __init__(
        self,
        home: Home,
        tools: Mapping[str, Tool[Result]],
        connect_model: Callable[[Endpoint], ChatModel],
        engine: Engine | None = None,
    ) -> None:
        self.home = home
        self.engine = engine or Engine(home)
        self.secrets = KnownSecrets()
        self._tools = tools
        self._connect_model = connect_model
        self._databases: dict[tuple[str, str], Database] = {}
        self._guard = threading.Lock()

    def database(self, settings: Settings) -> Database:
        """The embedded one starts only when a caller names no server."""
        socket = "" if settings.db_url else self.engine.ensure_running()
        key = (settings.db_url, settings.db_password)
        with self._guard:
            if key not in self._databases:
                self._databases[key] = (
                    open_embedded(self.home, socket, self.engine.restart)
                    if socket
                    else open_server(self.home, settings)
                )
                drop_stale_dumps(self._databases[key])
            return self._databases[key]

    def tidy(self, unused_seconds: float) -> None:
        """The embedded database, if it runs."""
        if self.engine.pid:
            tidy(self.home, self.database(Settings()), unused_seconds)

    def context(
        self,
        folder: Path,
        settings: Settings,
        origin: Origin,
        *,
        repo: str = "",
        fallback: bool = False,
        emit: Emit = lambda event: None,
    ) -> Context:
        model = self._connect_model(settings.model) if settings.model else None
        database = self.database(settings)
        memory = Projects(self.home, database)
        return Context(
            self.home, database, memory, folder, settings, repo, origin, fallback, model, emit
        )

    def call(self, request: Json, emit: Emit) -> Result:
        # An older client sends only the few variables in its settings.
        variables = {**request.get("environment", os.environ), **request["settings"]["environment"]}
        with environment.of_client(variables):
            return self._call(request, emit)

    def _call(self, request: Json, emit: Emit) -> Result:
        tool = self._tools.get(request["tool"])
        if request.get("from_page") and not (tool and tool.viewer):
            raise UsageError(f"The viewer has no tool named {request['tool']}.")
        if tool is None:
            raise UsageError(f"No tool is named {request['tool']}.", ", ".join(self._tools))
        try:
            return self._run(tool, request, emit)
        except EngineError as error:
            if shutil.disk_usage(self.home.root).free < LOW_DISK_BYTES:
                raise disk_full(self.home) from error
            if tool.writes or request["settings"]["db_url"]:
                raise
        # The embedded database died or was restarted under a read, which is safe to repeat.
        return self._run(tool, request, emit)

    def _run(self, tool: Tool[Result], request: Json, emit: Emit) -> Result:
        context = self.context(
            Path(request["folder"]).resolve(),
            Settings.from_json(request["settings"]),
            Origin(**request["origin"]),
            repo=request["repo"],
            fallback=request["fallback"],
            emit=emit,
        )
        context.announced = request.get("announced")
        context.may_guess = request.get("may_guess", True)
        context.attended = request.get("attended", True)
        result = tool(context, request["arguments"]) | {"notices": context.notices}
        if context.preface:
            result["preface"] = context.preface
        return result
