"""What keeps the repository itself in order."""

import os
import re
import tomllib
from pathlib import Path

import typer

from repobrain.cli.app import MODULES, build_app
from tests.support.viewer_types import declarations

ROOT = Path(__file__).parents[1]
HEADER = """# Commands

Generated from the program's own help. Every command that reports takes `--json`, and every one
that is about a project takes `--repo OWNER/NAME|PATH`. Lists take `--limit N`, where 0 means all,
and queries take `--show-queries`.
"""
COMMON = {"--json", "--repo", "--limit", "--show-queries", "--help"}


def sections(command, name):
    parameters = [p for p in command.params if not getattr(p, "hidden", False)]
    arguments = [p for p in parameters if p.param_type_name == "argument"]
    options = [p for p in parameters if p not in arguments and not COMMON & set(p.opts)]
    usage = " ".join(
        [name, *(p.name.upper() if p.required else f"[{p.name.upper()}]" for p in arguments)]
    )
    names = [p.name.upper() for p in arguments] + [
        f"{p.opts[0]} {p.metavar or ''}".strip() for p in options
    ]
    rows = [f"- `{n}`: {p.help}" for n, p in zip(names, arguments + options, strict=True) if p.help]
    yield "\n\n".join(
        filter(None, [f"## `{usage}`", " ".join(command.help.split()), "\n".join(rows)])
    )
    for inner_name, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            yield from sections(inner, f"{name} {inner_name}")


def check_generated(file, text):
    if os.environ.get("UPDATE_DOCS"):
        file.write_text(text)
    assert file.read_text() == text, "Run: UPDATE_DOCS=1 ./run-tests tests/test_project.py"


def test_the_command_reference_is_current():
    page = ROOT / "docs" / "commands.md"
    text = (
        "\n\n".join([HEADER.strip(), *sections(typer.main.get_command(build_app()), "repobrain")])
        + "\n"
    )
    check_generated(page, text)


def test_the_viewers_types_are_current():
    check_generated(ROOT / "viewer" / "types.d.ts", declarations())


def test_each_command_is_found_by_its_name_alone():
    everything = typer.main.get_command(build_app()).commands
    assert sorted(everything) == sorted(name for names in MODULES.values() for name in names)
    assert all(name in typer.main.get_command(build_app(name)).commands for name in everything)


def test_links_in_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
                ]


def test_every_package_has_a_layer():
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    packages = {f"repobrain.{file.parent.name}" for file in ROOT.glob("*/repobrain/*/__init__.py")}
    assert packages == set(linter["root_packages"])
    assert packages == set(re.findall(r"[\w.]+", " ".join(linter["contracts"][0]["layers"])))
