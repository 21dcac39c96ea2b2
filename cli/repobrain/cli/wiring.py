"""The service, with its real adapters."""

from __future__ import annotations

import gc
from contextlib import closing

from repobrain.cli.main import PARSER_ARGUMENTS
from repobrain.graph.engine import Engine
from repobrain.service.claim import claimed
from repobrain.system.home import Home
from repobrain.system.programs import own_command


def run_service(home: Home, *, with_database: bool) -> None:
    """Returns at once if another service holds the home."""
    with claimed(home) as is_ours:
        if is_ours:
            engine = Engine(home)
            if with_database:
                engine.start_loading()  # which takes as long as the imports that follow
            _serve(home, engine)


def _serve(home: Home, engine: Engine) -> None:
    from repobrain.analysis.parser_pool import ParserPool, parse_in
    from repobrain.cli.chores import CHORES
    from repobrain.llm.endpoint import HttpModel
    from repobrain.service.runtime import Runtime
    from repobrain.service.server import serve
    from repobrain.tools.registry import TOOLS

    gc.freeze()
    # The service keeps large call graphs, which each full collection would walk in vain.
    gc.set_threshold(50_000, 20, 100)
    gc.enable()
    with closing(ParserPool([*own_command(home), *PARSER_ARGUMENTS])) as parsers:
        parse_in(parsers)
        serve(Runtime(home, TOOLS, HttpModel, engine), CHORES)
