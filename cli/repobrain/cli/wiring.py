"""The service, with its real adapters."""

from __future__ import annotations

import gc
from contextlib import closing

from repobrain.analysis.parser_pool import ParserPool, parse_in
from repobrain.cli.chores import CHORES
from repobrain.cli.main import PARSER_ARGUMENTS
from repobrain.llm.endpoint import HttpModel
from repobrain.service.runtime import Runtime
from repobrain.service.server import serve
from repobrain.system.home import Home
from repobrain.system.programs import own_command
from repobrain.tools.registry import TOOLS


def run_service(home: Home) -> None:
    # The service keeps large call graphs, which each full collection would walk in vain.
    gc.set_threshold(50_000, 20, 100)
    with closing(ParserPool([*own_command(home), *PARSER_ARGUMENTS])) as parsers:
        parse_in(parsers)
        serve(Runtime(home, TOOLS, HttpModel), CHORES)
