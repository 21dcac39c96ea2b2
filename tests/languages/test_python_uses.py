"""Variables as definitions, and the references that are not calls."""

from repobrain.analysis.languages import language_of
from tests.support.calls import check_calls, links_of

PYTHON = language_of("a.py")


def uses(project):
    """As "user how target", by their keys."""
    short = lambda node_id: node_id.partition(":")[2].rpartition("::")[2]  # noqa: E731
    found = (link for link in links_of(project) if link.type == "USES" or link.how == "string")
    return {f"{short(link.source)} {link.how} {short(link.target)}" for link in found}


CODE = b"""
LIMIT = 20
a, b = 1, 2
type Pair[T] = tuple[T, T]
typed = 1
table["key"] = 1
if fast:
    MODE = "fast"
else:
    MODE = "slow"
for item in items:
    seen = item
class Plan:
    seats: int
    class Meta:
        ordering = ["seats"]
    def price(self):
        local = self.other = 1
        class Inner:
            hidden = 1
def wrapped(): ...
wrapped = cache(wrapped)
if __name__ == "__main__":
    arguments = parse()
"""


def test_variables_of_modules_and_classes_are_definitions_and_locals_are_not():
    found = PYTHON.parse("a.py", CODE).definitions
    assert [(d.kind, d.key, d.parent) for d in found if d.kind in ("variable", "type")] == [
        *(("variable", name, "") for name in ("LIMIT", "a", "b")),
        ("type", "Pair", ""),
        *(("variable", name, "") for name in ("typed", "MODE")),
        ("variable", "Plan.seats", "Plan"),
        ("variable", "Plan.Meta.ordering", "Plan.Meta"),
    ]


def test_history_sees_a_value_change_and_no_reformatting():
    def changed(old, new):
        return [c.after.key for c in PYTHON.changes("a.py", CODE, CODE.replace(old, new))]

    assert changed(b"LIMIT = 20", b"LIMIT = 2") == ["LIMIT"]
    assert changed(b'"slow"', b'"slower"') == ["MODE"]
    assert set(changed(b"seats: int", b"seats: str")) == {"Plan", "Plan.seats"}
    assert changed(b'MODE = "slow"', b"MODE=( 'slow' )  # safe") == []


def test_reads_writes_defaults_and_imports():
    assert uses("""
        --- conf.py
        LIMIT = 20
        DOUBLE = LIMIT * 2
        class Plan:
            SEATS = 5
        --- use.py
        import conf
        from conf import LIMIT
        def default(most=LIMIT): ...
        def sliced(items):
            return items[:LIMIT]
        def shadowed(LIMIT):
            return LIMIT
        def lazy():
            from conf import DOUBLE
            return DOUBLE
        def through(plan: "conf.Plan"):
            conf.LIMIT = plan.SEATS
        """) == {
        *("DOUBLE holds LIMIT", "use.py import LIMIT", "use.py import DOUBLE"),
        *("default read LIMIT", "sliced read LIMIT", "lazy read DOUBLE"),
        *("through type Plan", "through read Plan.SEATS", "through write LIMIT"),
    }


def test_a_setting_is_found_through_the_framework_s_object():
    assert uses("""
        --- site/settings.py
        DEBUG = True
        PAGE_SIZE = 20
        --- site/views.py
        import logging
        from django.conf import settings
        def page():
            return settings.PAGE_SIZE, logging.DEBUG
        """) == {"page name PAGE_SIZE"}


def test_strings_that_spell_a_name():
    assert uses("""
        --- web/__init__.py
        --- web/urls.py
        --- web/guards.py
        class Guard:
            def check(self): ...
        --- web/settings.py
        MIDDLEWARE = ["web.guards.Guard", "web.guards.missing", "notes.txt"]
        ROOT = "web.urls"
        def test_it():
            patch("web.guards:Guard.check")
        """) == {
        "MIDDLEWARE string Guard",
        "web/settings.py string web/urls.py",
        "test_it string Guard.check",
    }


def test_a_framework_uses_what_a_declaration_holds():
    assert uses("""
        --- api.py
        from framework import Form, View
        class Checks:
            def validate(self): ...
        class Login(Checks, Form):
            class Meta:
                fields = ["name"]
        class Page(View):
            form_class = Login
        class Plain:
            size = 1
            def idle(self): ...
        """) == {
        *("Page field Page.form_class", "Page.form_class holds Login", "Page class Login"),
        *("Login hook Checks.validate", "Login class Login.Meta"),
        "Login.Meta field Login.Meta.fields",
    }


def test_a_model_uses_the_receivers_of_its_signals():
    assert "User hook greet" in uses("""
        --- models.py
        class User: ...
        --- handlers.py
        from django.db.models.signals import post_save
        from django.dispatch import receiver
        from models import User
        @receiver(post_save, sender=User)
        def greet(sender): ...
        """)


def test_what_frameworks_call():
    check_calls("""
        --- deps.py
        from typing import Annotated
        from fastapi import Depends
        class Ledger:
            def balance(self): ...
        def open_ledger():
            yield Ledger()
        class StaffOnly:
            def __call__(self): ...
        LedgerDep = Annotated[object, Depends(open_ledger)]
        --- routes.py
        from fastapi import Depends
        from deps import *
        #> open_ledger
        def by_alias(ledger: LedgerDep):
            #> Ledger.balance
            ledger.balance()
        #> open_ledger ?open_ledger
        def by_default(ledger=Depends(open_ledger)): ...
        @app.delete("/", dependencies=[Depends(StaffOnly())])
        #> StaffOnly.__call__
        def by_decorator(): ...
        --- events.py
        from celery import shared_task
        from django.dispatch import Signal, receiver
        settled = Signal()
        refunded = Signal()
        @receiver(settled)
        def grant(): ...
        def audit(): ...
        def revoke(): ...
        settled.connect(audit)
        refunded.connect(revoke)
        @shared_task
        def mail(): ...
        def settle():
            #> ?grant ?audit
            settled.send(None)
            #> ?mail
            mail.delay()
        --- posts.py
        from django.db import models
        class Posts(models.QuerySet):
            def live(self): ...
        class Post(models.Model):
            objects = Posts.as_manager()
        def index():
            #> Posts.live
            Post.objects.filter(x=1).live()
        """)


def test_a_namespace_package_over_two_roots():
    check_calls("""
        --- libs/core/src/acme/core/rates.py
        def day_rate(): ...
        --- libs/web/src/acme/web/page.py
        from acme.core.rates import day_rate
        def use():
            #> day_rate
            day_rate()
        """)
