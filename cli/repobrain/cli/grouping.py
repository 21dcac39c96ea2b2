"""Ingesting several checkouts as the members of one workspace."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from repobrain.cli.progress import ProgressBars
from repobrain.graph.connection import Database
from repobrain.graph.context import Context
from repobrain.ingest import pipeline
from repobrain.ingest.checkouts import CheckoutSource
from repobrain.memory.inheritance import Projects
from repobrain.model.errors import EngineError, RepoBrainError
from repobrain.model.project import Workspace
from repobrain.model.results.workspaces import Grouped, IngestedMember
from repobrain.system.home import Home
from repobrain.system.settings import Settings
from repobrain.workspace import grouping


class Grouping:
    def __init__(
        self, home: Home, settings: Settings, database: Database, progress: ProgressBars
    ) -> None:
        self.context = Context(home, database, Projects(home, database), Path.cwd(), settings)
        self._progress = progress

    def ingest(
        self,
        sources: Sequence[CheckoutSource],
        options: pipeline.Options,
        group: Callable[[Context], Workspace],
    ) -> Grouped:
        """A member that fails never stops the others. `group` runs once all have been tried."""
        members = [self._member(source, options) for source in sources]
        workspace = group(self.context)
        blind_spots = grouping.link(self.context, workspace, self._progress)
        for notice in self.context.notices:
            self._progress.notice(notice)
        return {
            "workspaces": [grouping.shown(self.context, workspace)],
            "members": members,
            "blind_spots": blind_spots,
        }

    def _member(self, source: CheckoutSource, options: pipeline.Options) -> IngestedMember:
        context, folder = self.context, str(source.root)
        self._progress.about(source.root.name)
        try:
            done = pipeline.ingest(context.home, context.database, source, options, self._progress)
        except EngineError:
            raise
        except (RepoBrainError, OSError) as error:
            cause = " ".join(str(error).split())
            return {
                "repo": source.root.name,
                "folder": folder,
                "state": "not ingested",
                "error": cause,
            }
        finally:
            self._progress.about("")
        return {"repo": done["project"], "folder": folder, "state": "ingested", "ingested": done}
