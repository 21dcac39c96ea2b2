"""Symfony: routes by attributes, annotations and YAML; its test client; events and messages."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import Any

from repobrain.analysis.frameworks.findings import Finding, Reference, Served, template_of
from repobrain.analysis.frameworks.roles import Framework, Listens, Marks, Sends, verbs_in
from repobrain.analysis.frameworks.sketch import Declaration, table_of
from repobrain.analysis.routes.patterns import GAP
from repobrain.model.routes import Endpoint, Mount

_PARAMETER = re.compile(r"\{!?(\w+)(?::[\w.]+)?(?:<[^>]*>)?(\?[^{}]*)?\}")
_CLIENT = Sends(url=1, method_at=0, receiver="(?i)client|browser")


def _annotated(endpoint: Endpoint, function: Declaration) -> Endpoint:
    """A default is given in the annotation, or in the function's own parameters."""
    given = [key for call in function.annotations for key in table_of(call.options.get("defaults"))]
    commented = " ".join(re.findall(r"defaults\s*=\s*\{[^}]*", function.comments))
    given += re.findall(r'"(\w+)"\s*[:=]', commented)
    return _respelled(endpoint, [*given, *re.findall(r"\$(\w+)\s*=", function.header)])


def _respelled(endpoint: Endpoint, defaults: Collection[str]) -> Endpoint:
    """Without requirements. The parameters at its end may be left out if they have defaults."""
    written = "".join(part if isinstance(part, str) else GAP for part in endpoint.pattern)
    path = _PARAMETER.sub(lambda found: f"{{{found[1]}{'?' if found[2] else ''}}}", written)
    path, formats = re.subn(r"\.\{_format\??\}$", "", path)
    steps = path.split("/")
    for at in reversed(range(len(steps))):
        if steps[at][1:-1] in defaults and steps[at].startswith("{"):
            steps[at] = steps[at][:-1] + "?}"
        elif not steps[at].endswith("?}"):
            break
    return endpoint._replace(pattern=template_of("/".join(steps)), takes_format=bool(formats))


def _yaml_routes(path: str, text: str, paths: Collection[str]) -> Iterator[Finding]:
    import yaml

    try:
        root = yaml.compose(text, yaml.BaseLoader)
        routes = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return
    if root is None or not isinstance(routes, dict):
        return
    lines = {key.value: key.start_mark.line + 1 for key, _ in root.value}
    for name, route in routes.items():
        if isinstance(route, dict) and "resource" in route:
            yield from _imported(path, route, paths)
        elif isinstance(route, dict) and "path" in route:
            yield from _declared(path, name, route, lines.get(name, 1))


def _declared(path: str, name: str, route: dict[str, Any], line: int) -> Iterator[Finding]:
    defaults = route.get("defaults")
    default = defaults.get("_controller", "") if isinstance(defaults, dict) else ""
    cls, _, method = str(route.get("controller", default)).replace("\\", ".").partition("::")
    methods = verbs_in(re.findall(r"\w+", str(route.get("methods", ""))))
    for pattern in _localized(route["path"]):
        endpoint = Endpoint(path, "http", methods, template_of(pattern), (), line, name)
        endpoint = _respelled(endpoint, defaults if isinstance(defaults, dict) else ())
        yield Served(endpoint, Reference(f".{cls.lstrip('.')}", (method or "__invoke",)))


def _imported(path: str, route: dict[str, Any], paths: Collection[str]) -> Iterator[Mount]:
    """Each file is a router. A bundle's folder is that of its class."""
    resource = route["resource"]
    written = str(resource.get("path", "") if isinstance(resource, dict) else resource)
    folder = posixpath.dirname(path)
    if written.startswith("@"):
        bundle, _, written = written[1:].partition("/")
        homes = [each for each in paths if f"/{each}".endswith(f"/{bundle}.php")]
        if not homes:
            return
        folder = posixpath.dirname(min(homes))
    place = posixpath.normpath(posixpath.join(folder, re.split(r"[*{]", written)[0]))
    for file in sorted(each for each in paths if f"{each}/".startswith(f"{place}/")):
        for prefix in _localized(route.get("prefix", "")):
            yield Mount(path, file, template_of(prefix), str(route.get("name_prefix", "")))


def _localized(value: object) -> list[str]:
    return list(map(str, value.values())) if isinstance(value, dict) else [str(value)]


FRAMEWORKS = [
    Framework(
        name="Symfony",
        languages=("PHP",),
        signs=rb"Routing\\(?:Annotation|Attribute)|Configuration\\Route\b",
        annotations={"Route": Marks()},
        path_labels=("", "path"),
        method_label="methods",
        name_label="name",
        respell=_annotated,
        read_config=_yaml_routes,
    ),
    Framework(
        name="Symfony's test client",
        languages=("PHP",),
        signs=rb"(?i)request\(",
        only_in_tests=True,
        requests=dict.fromkeys(("request", "jsonRequest", "xmlHttpRequest"), _CLIENT),
        names_route="generate|generateUrl",
    ),
    Framework(
        name="Symfony's events and messages",
        languages=("PHP",),
        signs=rb"->dispatch\(|AsMessageHandler|AsEventListener|EventSubscriberInterface",
        publishes=("dispatch",),
        listeners=(
            Listens(annotation="AsMessageHandler|AsEventListener"),
            Listens(name=r"__invoke|on\w+", class_header="AsMessageHandler|AsEventListener"),
            Listens(name=r"on\w+", class_header="EventSubscriberInterface"),
        ),
    ),
]
