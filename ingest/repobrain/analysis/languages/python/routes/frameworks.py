"""Python's web, command-line and task frameworks, as data. Names are the last part of a callee."""

from __future__ import annotations

from typing import NamedTuple

Argument = tuple[int | None, str]  # its position, and its keyword
NONE: Argument = (None, "")
METHODS = ("get", "post", "put", "patch", "delete", "head", "options")


class RouterClass(NamedTuple):
    prefix: Argument = NONE
    namespace: Argument = NONE  # Flask's, which a dot ends
    parent: Argument = NONE


class Registration(NamedTuple):
    """A call that gives a handler its pattern. As a decorator it takes no handler."""

    pattern: Argument = (0, "path")
    handler: Argument = (1, "endpoint")
    name: Argument = (None, "name")
    methods: tuple[str, ...] | None = None  # None: those that it lists, or else the handler's


class Mounting(NamedTuple):
    child: Argument
    prefix: Argument
    replaces_prefix: bool = False


ROUTERS = {
    "FastAPI": RouterClass(),
    "APIRouter": RouterClass(prefix=(None, "prefix")),
    "Starlette": RouterClass(),
    "Router": RouterClass(),
    "NinjaAPI": RouterClass(),
    "Flask": RouterClass(),
    "Quart": RouterClass(),
    "Sanic": RouterClass(),
    "Blueprint": RouterClass(prefix=(None, "url_prefix"), namespace=(0, "name")),
    "Api": RouterClass(prefix=(None, "prefix"), parent=(0, "app")),
    "Namespace": RouterClass(prefix=(0, "path")),
    "DefaultRouter": RouterClass(),
    "SimpleRouter": RouterClass(),
    "Typer": RouterClass(prefix=(None, "name")),
    "Group": RouterClass(prefix=(0, "name")),
    "AppGroup": RouterClass(prefix=(0, "name")),
    "Celery": RouterClass(),
}
_FLASK_RULE = Registration((0, "rule"), (2, "view_func"), (1, "endpoint"))
_SOCKET = Registration(methods=("WEBSOCKET",))
# Methods of a router.
DECORATORS = {
    **{method: Registration(methods=(method.upper(),)) for method in METHODS},
    "route": Registration(name=(None, "endpoint")),
    "api_route": Registration(),
    "websocket": _SOCKET,
    "websocket_route": _SOCKET,
}
REGISTRATIONS = {
    "add_api_route": Registration(),
    "add_route": Registration(),
    "add_api_websocket_route": _SOCKET,
    "add_websocket_route": _SOCKET,
    "add_url_rule": _FLASK_RULE,
    "add_resource": Registration((1, ""), (0, "resource"), (None, "endpoint")),
}
MOUNTINGS = {
    "include_router": Mounting((0, "router"), (None, "prefix")),
    "mount": Mounting((1, "app"), (0, "path")),
    "add_router": Mounting((1, "router"), (0, "prefix")),
    "register_blueprint": Mounting((0, "blueprint"), (None, "url_prefix"), replaces_prefix=True),
    "add_namespace": Mounting((0, "ns"), (1, "path"), replaces_prefix=True),
    "add_command": Mounting((0, "cmd"), (1, "name"), replaces_prefix=True),
    "add_typer": Mounting((0, "typer_instance"), (None, "name"), replaces_prefix=True),
}
# They decorate or take what runs for all of a router's routes.
MIDDLEWARE = frozenset(
    {"middleware", "add_middleware", "exception_handler", "add_exception_handler", "callback"}
    | {"before_request", "after_request", "teardown_request", "errorhandler", "context_processor"}
    | {"register_error_handler", "url_value_preprocessor", "teardown_appcontext"}
)
# The same on a blueprint, for the whole application.
APPLICATION_MIDDLEWARE = frozenset(
    {"before_app_request", "after_app_request", "teardown_app_request", "app_errorhandler"}
    | {"app_context_processor"}
)
MIDDLEWARE_METHODS = (
    *("__call__", "__init__", "dispatch"),
    *("process_request", "process_view", "process_response", "process_exception"),
)

# Functions whose results stand in a list of routes, by module, and whether they take a regex.
ENTRIES = {
    "path": False,
    "re_path": True,
    "url": True,
    "Route": False,
    "WebSocketRoute": False,
    "Mount": False,
}
ENTRY_MODULES = ("django.", "starlette.", "fastapi.")

# A class-based view has a method for each HTTP method. These bases bring none of their own.
BARE_VIEWS = frozenset(
    {"View", "APIView", "GenericAPIView", "MethodView", "Resource", "HTTPEndpoint", "object"}
)
# The REST framework's actions: each with its method, and whether it is for one object.
ACTIONS = {
    "list": ("GET", False),
    "create": ("POST", False),
    "retrieve": ("GET", True),
    "update": ("PUT", True),
    "partial_update": ("PATCH", True),
    "destroy": ("DELETE", True),
}
# The words in the name of one of its bases that bring them.
ACTION_WORDS = {
    "List": ("list",),
    "Create": ("create",),
    "Retrieve": ("retrieve",),
    "Update": ("update", "partial_update"),
    "Destroy": ("destroy",),
    "ReadOnlyModelViewSet": ("list", "retrieve"),
    ".ModelViewSet": tuple(ACTIONS),
}

TASK_DECORATORS = ("task", "shared_task")
TASK_SENDERS = ("send_task", "signature")
COMMAND_DECORATORS = ("command", "group")
PROCESS_RUNNERS = ("run", "call", "check_call", "check_output", "Popen")

# Methods of a client, with the position of the URL. Where that is 1, the HTTP method comes first.
SENDERS = dict.fromkeys((*METHODS, "open", "websocket_connect"), 0) | dict.fromkeys(
    ("request", "stream", "generic"), 1
)
CLIENT_MODULES = ("requests.", "httpx.", "aiohttp.", "urllib3.")
TEST_CLIENTS = ("TestClient", "APIClient", "TestApp", "test_client")
# Parts of names of things that have those methods and send nothing.
NOT_CLIENTS = r"factory|^_?a?rf$|mock|respx|responses|^m$|cache|environ|^os$|^patch$"
REVERSERS = ("reverse", "reverse_lazy", "url_for", "url_path_for")

# Functions that give back an argument, or whose default is the best that can be known.
GIVES_ARGUMENT: dict[str, Argument] = {
    "str": (0, ""),
    "list": (0, ""),
    "tuple": (0, ""),
    "format_suffix_patterns": (0, "urlpatterns"),
    "build_absolute_uri": (0, "location"),
    "param": (0, ""),
    "getenv": (1, "default"),
    "Field": (0, "default"),
}
SAME_OBJECT = ("urls", "routes", "router")  # attributes that stand for their router

ROUTER_ENDINGS = ("Router", "Blueprint", "API", "Api", "App", "Typer")  # of their subclasses' names
SENDING = frozenset({*SENDERS, *TASK_SENDERS, *PROCESS_RUNNERS, "call_command", "invoke"})
NAMES = SENDING.union(
    ROUTERS, REGISTRATIONS, MOUNTINGS, MIDDLEWARE, ENTRIES, REVERSERS, ["register"]
)
