"""The entry point, and the one place where failures become exit codes."""

from __future__ import annotations

import gc
import io
import os
import sys

from repobrain.model.errors import RepoBrainError, fault_of_the_system

PARSER_ARGUMENTS = ["engine", "parser"]  # run before typer loads, as a hook may wait for it
_INTERRUPTED = 130
_QUESTIONS = (
    "ask",
    "context",
    "why",
    "decisions",
    "impact",
    "history",
    "experts",
    "critical",
    "overview",
    "connect",
    "search",
)
HANDED_OVER = ("ingest", *(command for command in _QUESTIONS if command != "ask"))


def main() -> None:
    run(may_hand_over=True)


def run(*, may_hand_over: bool = False) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        # Before typer loads: a hook must be quick, and must exit 0 whatever its arguments.
        from repobrain.cli.hook import run_hook

        run_hook("".join(sys.argv[2:3]))
    if sys.argv[1:] == PARSER_ARGUMENTS:
        from repobrain.analysis.parser_pool import serve_parses

        return serve_parses()
    try:
        command = "".join(sys.argv[1:2])
        gc.disable()  # what loads below is no garbage, and need not be walked at exit either
        if sys.argv[1:3] == ["engine", "serve"]:
            return _serve()
        if may_hand_over and _needs_no_prompt(command):
            from repobrain.cli.standby import hand_over

            if (code := hand_over()) is not None:
                sys.exit(code)
        if command in _QUESTIONS and {"-h", "--help"}.isdisjoint(sys.argv):
            from repobrain.system.client import announce

            announce()
        from repobrain.cli.app import command_line

        app = command_line(command)
        gc.freeze()
        gc.enable()
        try:
            app(prog_name="repobrain")
        finally:
            _flush()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _drop_output()  # the reader, such as `head`, has enough
    except RepoBrainError as error:
        _fail(error)
    except Exception as error:
        if fault := fault_of_the_system(error):
            _fail(fault)
        if os.environ.get("REPOBRAIN_DEBUG"):
            raise
        cause = f"RepoBrain hit a bug: {type(error).__name__}: {error}"
        _fail(RepoBrainError(cause, "Please report it. REPOBRAIN_DEBUG=1 shows where it is."))


def _serve() -> None:
    """Before typer loads, since a question waits for it."""
    from repobrain.cli.wiring import run_service
    from repobrain.system.client import WITH_DATABASE
    from repobrain.system.home import Home

    run_service(Home.from_environment(), with_database=WITH_DATABASE in sys.argv)


def _flush() -> None:
    """Here a failed write can still be reported, which it cannot at the exit."""
    try:
        sys.stdout.flush()
    except OSError:
        _drop_output()
        raise


def _drop_output() -> None:
    """Or Python would try to write it again as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _needs_no_prompt(command: str) -> bool:
    """A clone may ask for a password, which only a process of this terminal can."""
    if command == "ingest":
        return all(word.startswith("--") or os.path.isdir(word) for word in sys.argv[2:])
    return command in HANDED_OVER


def _fail(error: RepoBrainError) -> None:
    from repobrain.cli.terminal import Terminal, red

    terminal = Terminal(sys.stderr)
    first, *rest = str(error).splitlines() or [""]
    terminal.line(red("error: "), first)
    for line in rest:
        terminal.line(line)
    sys.exit(error.exit_code)
