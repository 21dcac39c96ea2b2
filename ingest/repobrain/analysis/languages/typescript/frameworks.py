"""What is known of frameworks, as data. `libraries/` has the types of some.

A package's export is spelled `package.name`, and its default export as the package alone.
"""

from __future__ import annotations

import re

# Functions
PROCEDURES = frozenset({"query", "mutation", "subscription"})  # tRPC's
PROCEDURE_GROUPS = frozenset({"router", "createTRPCRouter"})
SELECTOR_WRAPPERS = frozenset({"useShallow"})  # they stand for the function that they are given

# Routers
VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})
REGISTERING = VERBS | {"all", "use"}  # the methods of a router that take handlers
MOUNTING = frozenset({"use", "route"})
CHAINING = frozenset({"route", "on", "onError", "notFound", "listen", "set", "disable"})
PREFIXING = frozenset({"basePath"})
ROUTERS = frozenset(
    {"express", "express.Router", "express-promise-router"}
    | {"hono.Hono", "hono/tiny.Hono", "hono/quick.Hono", "@hono/zod-openapi.OpenAPIHono"}
)
# What a router is called where it is a parameter, so that its origin cannot be seen.
ROUTER_NAMES = re.compile(r"(?:^|\.)(?:app|server|router|\w+Router)$")

# Clients
TEST_CLIENTS = frozenset({"supertest", "supertest.agent"})  # given the application, or its URL
CLIENT_MAKERS = frozenset({"axios.create", "ky.create", "ky.extend", "ofetch.ofetch.create"})
BASE_URLS = ("baseURL", "baseUrl", "prefixUrl")
CLIENTS = frozenset(
    {"fetch", "$fetch", "axios", "ky", "node-fetch", "cross-fetch", "swr", "superagent", "got"}
    | {"window.fetch", "globalThis.fetch"}
)
# What a client is called where it is injected or installed, so that its origin cannot be seen.
CLIENT_OBJECTS = re.compile(r"(?i)(?:^|[.$_])(?:axios\w*|http(?:client)?|superagent)$")
SENDING = {verb: verb for verb in VERBS} | {"del": "delete", "getjson": "get"}
URL_OPTIONS = ("url", "path", "endpoint", "method")
# What a project's own wrapper of one is called, and what opens a page in a browser.
CLIENT_NAMES = re.compile(r"(?i).*(?:fetch(?:er|json|api)?|request)|api|http|usesw.*|goto|visit")

# Decorators
CONTROLLERS = frozenset({"Controller", "JsonController"})
ENDPOINTS = {verb.title(): (verb.upper(),) for verb in VERBS} | {"All": (), "Sse": ("GET",)}
GLOBAL_PREFIX = "setGlobalPrefix"
INJECTING = frozenset({"Inject", "inject"})
PROVIDERS = ("useClass", "useExisting", "useValue", "useFactory")
# What hands a class to the framework, and the method that then runs around each handler.
AROUND_HANDLERS = {
    name: method
    for role, method in [
        ("Guard", "canActivate"),
        ("Interceptor", "intercept"),
        ("Pipe", "transform"),
        ("Filter", "catch"),
    ]
    for name in (f"Use{role}s", f"useGlobal{role}s", f"APP_{role.upper()}")
}
# The methods that a framework calls on a decorated class, by their name or by their decorator's.
HOOKS = re.compile(
    r"canActivate|intercept|transform|catch|use|validate|configure|create\w+Options"
    r"|on(?:Module|Application)\w+|beforeApplicationShutdown|ng(?:On|After|Do)\w+"
    r"|@(?:(?:Before|After)[A-Z]\w+|Cron|Interval|Timeout|OnEvent|Process)"
)

# Next.js, whose files are its routes
PAGE_EXPORTS = ("default", "getServerSideProps", "getStaticProps", "generateMetadata")
AROUND_PAGES = {"app": ("layout", "template"), "pages": ("_app",)}

# Import aliases: the settings that hold them, and those that come with a configuration file.
ALIAS_TABLES = frozenset({"alias", "resolveAlias", "moduleNameMapper"})
MODULE_ROOTS = {
    "babel": ("root",),
    "webpack": ("modules",),
    "jest": ("modulePaths", "moduleDirectories"),
}
CONFIGURED_TOOLS = (
    "vite", "vitest", "webpack", "rspack", "rsbuild", "rollup", "babel", "jest", "craco", "vue",
    "svelte", "nuxt", "next", "astro", "docusaurus", "quasar", "wxt",
)  # fmt: skip
FIXED_ALIASES = {
    "svelte": {"$lib": ["src/lib"]},
    "nuxt": {
        "~": ["app", ".", "src"],
        "@": ["app", ".", "src"],
        "~~": ["."],
        "@@": ["."],
        "#shared": ["shared"],
    },
    "vue": {"@": ["src"]},
    "docusaurus": {"@site": ["."]},
    "quasar": {
        "src": ["src"],
        "app": ["."],
        "components": ["src/components"],
        "stores": ["src/stores"],
    },
    "wxt": {"~": ["src", "."], "@": ["src", "."], "~~": ["."], "@@": ["."]},
}
