"""Python's routes and requests.

A comment `#>` lists, with `;` between them, the routes that the next line requests. A `?`
marks a guess.
"""

import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from repobrain.analysis.routes.linker import Routing
from repobrain.model.ids import SymbolId
from tests.support.calls import EXPECTATION, Resolver, check_damage, check_updates
from tests.support.lengths import run_length
from tests.support.repos import split_files

PYTHON = language_of("a.py")

FASTAPI = """
--- app/config.py
class Settings(BaseSettings):
    PREFIX: str = "/api/v1"
    SECRET_KEY: str = "hunter2"
settings = Settings()
--- app/items.py
from fastapi import APIRouter, Depends
def signed_in(): ...
def audit(): ...
router = APIRouter(prefix="/items", dependencies=[Depends(signed_in)])
@router.get("/")
def items(): ...
@router.get("/mine")
def mine(): ...
@router.api_route("/{item_id}", methods=["GET", "PUT"], dependencies=[Depends(audit)])
def item(item_id): ...
--- app/main.py
from fastapi import FastAPI
from starlette.applications import Starlette
from starlette.routing import Mount, Route
from app import items
from app.config import settings
def page(request): ...
def create():
    app = FastAPI()
    app.include_router(items.router, prefix=settings.PREFIX)
    app.mount("/site", Starlette(routes=[Mount("/en", routes=[Route("/{rest:path}", page)])]))
    @app.middleware("http")
    def timed(request, call_next): ...
    return app
--- app/remote.py
import httpx
def fetch(base, cache):
    #> ?GET /api/v1/items/mine
    httpx.get(f"{base}/items/mine")
    #>
    httpx.get(f"{base}/{cache}")
    #>
    cache.get("/api/v1/items/")
--- tests/conftest.py
import pytest
from fastapi.testclient import TestClient
from app.main import create
@pytest.fixture
def web():
    with TestClient(create()) as made:
        yield made
@pytest.fixture
def url():
    return "/api/v1/items/7"
--- tests/test_items.py
import pytest
from unittest import mock
from app.config import settings
def send(web, path):
    return web.put(settings.PREFIX + path)
@mock.patch("/not/a/route")
def test_items(web, url, number):
    #> GET /api/v1/items/
    web.get(f"{settings.PREFIX}/items?page=2")
    #> GET /api/v1/items/{item_id}
    web.get(url)
    #> PUT /api/v1/items/{item_id}
    send(web, "/items/%s" % number)
    #>
    web.delete("/api/v1/items/7")
@pytest.mark.parametrize("path, code", [("/site/en/a/b", 200), ("/api/v1/items/mine", 401)])
def test_pages(web, path, code):
    #> GET /api/v1/items/mine; GET /site/en/{rest:path}
    web.request("GET", path)
"""
FLASK = """
--- blog/__init__.py
from flask import Flask
def create_app():
    app = Flask(__name__)
    from .posts import bp as posts
    app.register_blueprint(posts, url_prefix="/blog")
    @app.route("/")
    def home(): ...
    return app
--- blog/posts.py
from flask import Blueprint
from flask.views import MethodView
bp = Blueprint("posts", __name__, url_prefix="/replaced")
@bp.before_app_request
def load_user(): ...
@bp.route("/<int:id>", methods=("GET", "POST"))
def show(id): ...
class Tags(MethodView):
    def get(self): ...
    def delete(self): ...
bp.add_url_rule("/tags", view_func=Tags.as_view("tags"))
--- tests/test_blog.py
from flask import url_for
def test_blog(client):
    #> POST /blog/{id:int}
    client.post("/blog/{}".format(3))
    #> DELETE /blog/tags
    client.delete(url_for("posts.tags"))
    #> GET /
    client.get("/")
    #>
    client.get("/blog/words")
"""
DJANGO = r"""
--- site/settings.py
ROOT_URLCONF = "urls"
MIDDLEWARE = ["shop.views.Audit", "django.middleware.Other"]
--- urls.py
from django.urls import include, path
urlpatterns = [path("shop/", include("shop.urls"))]
--- shop/urls.py
from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path
from rest_framework.routers import DefaultRouter
from shop import views
app_name = "shop"
router = DefaultRouter()
router.register("orders", views.Orders)
urlpatterns = [re_path(r"^cart/(?P<code>[\w-]+)\.json$", login_required(views.cart), name="cart")]
urlpatterns += [path("api/", include(router.urls))]
urlpatterns.append(path("pay/", views.Pay.as_view(), name="pay"))
--- shop/views.py
from django.views import View
from rest_framework import viewsets
from rest_framework.decorators import action
class Audit:
    def __call__(self, request): ...
def cart(request, code): ...
class Pay(View):
    def post(self, request): ...
class Orders(viewsets.ReadOnlyModelViewSet):
    queryset = Order.objects.all()
    def list(self, request): ...
    @action(detail=True, methods=["post"])
    def send_back(self, request, pk): ...
--- shop/management/commands/prune.py
from django.core.management.base import BaseCommand
class Command(BaseCommand):
    def handle(self): ...
--- tests/test_shop.py
from django.core.management import call_command
from django.urls import reverse
class Base(TestCase):
    def submit(self):
        return self.client.post(self.url)
class TestShop(Base):
    def setUp(self):
        self.url = reverse("shop:order-send-back", args=[1])
    def test_shop(self):
        #> POST /shop/api/orders/{pk}/send_back/
        self.submit()
        url = f"/shop/cart/{self.code}.json"
        #> ANY /shop/cart/{code}.json
        self.client.get(url)
        url = reverse("shop:order-list") + "?page=2"
        #> GET /shop/api/orders/
        self.client.get(url)
        #> ?POST /shop/pay/
        self.client.get("/shop/pay/")
        #>
        self.factory.get("/shop/api/orders/1/")
        #> command prune
        call_command("prune", "--all")
"""
COMMANDS = """
--- pyproject.toml
[project.scripts]
shop = "shop.cli:main"
--- shop/cli.py
import click
import typer
@click.group()
def main(): ...
@main.group("db")
def database(): ...
@database.command()
def drop_all(): ...
tool = typer.Typer()
@tool.command()
def only(name): ...
--- shop/tasks.py
from celery import Celery, shared_task
app = Celery()
@shared_task
def mail(): ...
@app.task(name="bills.close")
def close(): ...
def month_end():
    #> task shop.tasks.mail
    app.send_task("shop.tasks.mail")
    #> task bills.close
    app.send_task("bills.close")
--- tests/test_cli.py
import subprocess
from shop.cli import main, tool
def test_commands(runner):
    #> command shop db drop-all
    runner.invoke(main, ["--quiet", "db", "drop-all"])
    #> command only
    runner.invoke(tool, ["Ada"])
    #> command shop db
    subprocess.run(["shop", "db", "--help"])
"""


def routing(project):
    resolver = Resolver(PYTHON)
    resolver.update(split_files(project))
    return Routing(resolver.routes)


@pytest.mark.parametrize("project", [FASTAPI, FLASK, DJANGO, COMMANDS], ids=range(4))
def test_requests_find_their_routes(project):
    found = routing(project)
    for path, text in split_files(project).items():
        for number, line in enumerate(text.split("\n"), 2):
            if comment := EXPECTATION.match(line):
                names = [
                    ("?" if link.type == "MAY_CALL" else "") + found.routes[link.target].name
                    for link in found.links.get(path, ())
                    if (link.how, link.line) == ("request", number)
                ]
                assert "; ".join(sorted(names)) == comment[1].strip(), f"{path}:{number}"


@pytest.mark.parametrize(
    ("project", "expected"),
    [
        (
            FASTAPI,
            {
                "GET /api/v1/items/": "Settings.PREFIX create.timed items router signed_in",
                "GET /api/v1/items/mine": "Settings.PREFIX create.timed mine router signed_in",
                **dict.fromkeys(
                    ("GET /api/v1/items/{item_id}", "PUT /api/v1/items/{item_id}"),
                    "Settings.PREFIX audit create.timed item router signed_in",
                ),
                "GET /site/en/{rest:path}": "create.timed page",
            },
        ),
        (
            FLASK,
            {
                "GET /": "create_app.home load_user",
                "GET /blog/{id:int}": "bp load_user show",
                "POST /blog/{id:int}": "bp load_user show",
                "GET /blog/tags": "Tags Tags.get bp load_user",
                "DELETE /blog/tags": "Tags Tags.delete bp load_user",
            },
        ),
        (
            DJANGO,
            {
                "ANY /shop/cart/{code}.json": "Audit Audit.__call__ cart",
                "POST /shop/pay/": "Audit Audit.__call__ Pay Pay.post",
                "GET /shop/api/orders/": "Audit Audit.__call__ Orders Orders.list router",
                "GET /shop/api/orders/{pk}/": "Audit Audit.__call__ Orders router",
                "POST /shop/api/orders/{pk}/send_back/": (
                    "Audit Audit.__call__ Orders Orders.send_back router"
                ),
                "command prune": "Command Command.handle",
            },
        ),
        (
            COMMANDS,
            {
                "command shop": "main",
                "command shop db": "database main",
                "command shop db drop-all": "database drop_all main",
                "command only": "only tool",
                "task shop.tasks.mail": "mail",
                "task bills.close": "close",
            },
        ),
    ],
    ids=range(4),
)
def test_each_route_leads_to_all_that_runs_for_it(project, expected):
    found = routing(project)
    assert expected == {
        route.name: " ".join(
            sorted(SymbolId.parse(x.target).key for x in found.links[route.path] if x.source == key)
        )
        for key, route in found.routes.items()
    }


@pytest.mark.parametrize(
    ("project", "old", "new", "lost"),
    [
        (FASTAPI, '@router.get("/mine")', '@router.get("/own")', 2),  # `{item_id}` would take them
        (FASTAPI, '["GET", "PUT"]', '["GET"]', 1),
        (FASTAPI, '"/{item_id}"', '"/{number}"', 0),
        (FASTAPI, 'str = "/api/v1"', 'str = "/api/v2"', 2),  # only those that spell it out
        (FLASK, 'as_view("tags")', 'as_view("labels")', 1),
        (DJANGO, "def send_back", "def give_back", 2),
    ],
    ids=range(6),
)
def test_requests_that_an_edit_leaves_unserved(project, old, new, lost):
    assert len(routing(project.replace(old, new)).unserved_since(routing(project))) == lost


def test_updates_equal_a_clean_build():
    files = split_files(FASTAPI + COMMANDS)
    edits = [
        {"app/config.py": files["app/config.py"].replace("v1", "v2")},
        {"app/config.py": "settings = None\n"},
        {"app/config.py": files["app/config.py"], "tests/conftest.py": None},
        {"tests/conftest.py": files["tests/conftest.py"], "app/items.py": None},
        {"app/items/__init__.py": files["app/items.py"]},
        {"pyproject.toml": files["pyproject.toml"].replace("shop =", "store =")},
        {"pyproject.toml": "[project"},
        {"pyproject.toml": None},
    ]
    check_updates(PYTHON, files, edits)


@settings(max_examples=run_length(40))
@given(st.data())
def test_damaged_files_resolve_like_a_clean_build(data):
    project = data.draw(st.sampled_from([FASTAPI, FLASK, DJANGO, COMMANDS]))
    check_damage(PYTHON, split_files(project), "()[]:,.=*@'\"\\\n /x", data)


def test_the_cache_keeps_no_secret():
    resolver = Resolver(PYTHON)
    resolver.update(split_files(FASTAPI))
    query = "SELECT facts FROM python_routes_sources WHERE path = 'app/config.py'"
    kept = zlib.decompress(resolver.store.execute(query).fetchone()[0])
    assert b"/api/v1" in kept
    assert b"hunter2" not in kept
