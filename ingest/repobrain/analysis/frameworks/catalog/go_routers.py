"""Go's net/http, Gin, Echo, Fiber, chi and gorilla/mux."""

from repobrain.analysis.frameworks.roles import Declares, Framework, Groups, Sends, declared_by

_HANDLE = dict.fromkeys(("Handle", "HandleFunc"), Declares(handler=1))
_BY_METHOD = Declares(path=1, methods_at=0)

FRAMEWORKS = [
    Framework(
        name="Gin",
        languages=("Go",),
        signs=rb'"github\.com/gin-gonic/gin"',
        routers=("New", "Default", "Engine", "RouterGroup", "IRouter", "IRoutes"),
        routes=declared_by(str.upper)
        | {"Any": Declares(), "Handle": _BY_METHOD, "Match": _BY_METHOD},
        groups={"Group": Groups()},
        middleware=("Use",),
    ),
    Framework(
        name="Echo",
        languages=("Go",),
        signs=rb'"github\.com/labstack/echo(?:/v\d+)?"',
        routers=("New", "Echo", "Group"),
        routes=declared_by(str.upper, handler=1)
        | {"Any": Declares(handler=1)}
        | dict.fromkeys(("Add", "Match"), _BY_METHOD._replace(handler=2)),
        groups={"Group": Groups()},
        middleware=("Use", "Pre"),
    ),
    Framework(
        name="Fiber",
        languages=("Go",),
        signs=rb'"github\.com/gofiber/fiber(?:/v\d+)?"',
        routers=("New", "App", "Router", "Group"),
        routes=declared_by(str.title) | {"All": Declares(), "Add": _BY_METHOD},
        groups={"Group": Groups(), "Route": Groups()},
        groups_by_function=("Route",),
        mounts={"Mount": 0},
        middleware=("Use",),
        sets_name="Name",
    ),
    Framework(
        name="chi",
        languages=("Go",),
        signs=rb'"github\.com/go-chi/chi(?:/v\d+)?"',
        routers=("NewRouter", "NewMux", "Router", "Mux"),
        routes=declared_by(str.title) | _HANDLE | {"Method": _BY_METHOD, "MethodFunc": _BY_METHOD},
        groups={"Route": Groups(), "Group": Groups(path=None), "With": Groups(path=None)},
        groups_by_function=("Route", "Group"),
        mounts={"Mount": 0},
        middleware=("Use",),
    ),
    Framework(
        name="gorilla/mux",
        languages=("Go",),
        signs=rb'"github\.com/gorilla/mux"',
        routers=("NewRouter", "Router", "Route"),
        routes=_HANDLE | dict.fromkeys(("Handler", "HandlerFunc"), Declares(path=None)),
        groups={
            "PathPrefix": Groups(is_open_ended=True),
            "Path": Groups(),
            "Subrouter": Groups(path=None),
        },
        middleware=("Use",),
        chained=("Methods", "Name", "NewRoute", "Host", "Queries", "Headers", "StrictSlash"),
        sets_methods="Methods",
        sets_name="Name",
    ),
    # It comes last, since a file with any of the others imports it too.
    Framework(
        name="net/http",
        languages=("Go",),
        signs=rb'"net/http(?:/httptest)?"',
        routers=("NewServeMux", "ServeMux"),
        routes=_HANDLE,
        requests={
            "NewRequest": Sends(url=1, method_at=0),
            "NewRequestWithContext": Sends(url=2, method_at=1),
            **{name: Sends(name.upper(), receiver="(?i)^http$|client") for name in ("Get", "Head")},
            **dict.fromkeys(("Post", "PostForm"), Sends("POST", receiver="(?i)^http$|client")),
        },
    ),
]
