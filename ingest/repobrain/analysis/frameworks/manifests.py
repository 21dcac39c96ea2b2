"""The frameworks that call a project's code unseen, by their packages' names.

They have no description or, as GraphQL's nested resolvers, are followed only in part.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from repobrain.model.routes import UnreadFramework


class _Manifest(NamedTuple):
    file: str  # a pattern for its name
    extensions: tuple[str, ...]  # of the code that it is for
    dependency: str  # a pattern, with % for a package's name
    packages: str


_MANIFESTS = (
    _Manifest(
        r"pyproject\.toml|requirements[\w-]*\.txt|Pipfile",
        (".py",),
        r"""(?im)(?:^|["'])(%)(?:\[.*\])?\s*(?:[<>=~!;"']|$)""",
        "tornado sanic bottle falcon pyramid litestar cherrypy django-ninja connexion "
        "graphene graphene-django strawberry-graphql ariadne",
    ),
    _Manifest(
        r"package\.json",
        (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"),
        r'"(%)"\s*:\s*"[\^~>\d]',
        "fastify koa @hapi/hapi restify @adonisjs/core @sveltejs/kit nuxt @remix-run/node elysia "
        "sails @feathersjs/feathers @apollo/server apollo-server graphql-yoga "
        "type-graphql @nestjs/graphql",
    ),
    _Manifest(
        r"go\.mod",
        (".go",),
        r"(?m)^(?:require)?\s*(?:github\.com/)?(%)(?:/v\d+)? v\S+\s*$",
        "julienschmidt/httprouter beego/beego kataras/iris emicklei/go-restful danielgtaylor/huma "
        "gobuffalo/buffalo cloudwego/hertz zeromicro/go-zero gogf/gf "
        "connectrpc.com/connect 99designs/gqlgen",
    ),
    _Manifest(
        r"Cargo\.toml",
        (".rs",),
        r"(?m)^(%)(?:\.workspace)?\s*=",
        "rocket warp poem tide salvo ntex async-graphql juniper",
    ),
    _Manifest(
        "Gemfile",
        (".rb",),
        r"""(?m)^\s*gem ["'](%)["']""",
        "grape hanami roda padrino graphql",
    ),
    _Manifest(
        r"composer\.json",
        (".php", ".module", ".inc"),
        r'"(%)"\s*:',
        "slim/slim cakephp/cakephp yiisoft/yii2 codeigniter4/framework laminas/laminas-mvc "
        "mezzio/mezzio api-platform/core drupal/core drupal/core-recommended nuwave/lighthouse "
        "livewire/livewire laravel/lumen-framework",
    ),
    _Manifest(
        r"pom\.xml|build\.gradle(?:\.kts)?",
        (".java", ".kt"),
        r"""[>"':](%)[<"':]""",
        "io.micronaut io.javalin vertx-web com.sparkjava org.http4k struts2-core "
        "spring-boot-starter-graphql com.netflix.graphql.dgs ktor-server-resources",
    ),
    _Manifest(
        r".*\.csproj",
        (".cs",),
        r'Include="(%)"',
        "FastEndpoints Carter ServiceStack Nancy HotChocolate.AspNetCore",
    ),
)
_ANY_MANIFEST = re.compile("|".join(each.file for each in _MANIFESTS))


def is_manifest(path: str) -> bool:
    return bool(_ANY_MANIFEST.fullmatch(path.rpartition("/")[2]))


def unread_frameworks(path: str, text: str) -> list[UnreadFramework]:
    found = []
    for manifest in _MANIFESTS:
        if re.fullmatch(manifest.file, path.rpartition("/")[2]):
            packages = "|".join(map(re.escape, manifest.packages.split()))
            names = sorted(set(re.findall(manifest.dependency.replace("%", packages), text)))
            found += [UnreadFramework(name, manifest.extensions) for name in names]
    return found
