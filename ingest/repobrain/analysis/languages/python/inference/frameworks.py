"""What frameworks do with a project's code, as data for the interpreter's general mechanisms."""

from __future__ import annotations

from typing import Final

# Calls that mark a parameter: the framework calls their argument, and passes the result.
INJECTORS: Final = frozenset(
    {"fastapi.Depends", "fastapi.Security", "fastapi.params.Depends", "fast_depends.Depends"}
    | {"faststream.Depends", "taskiq.TaskiqDepends"}
)
# Methods that a decorator gives a function, and that have a worker run it (Celery, RQ, Dramatiq…).
TASK_METHODS: Final = frozenset(
    {"delay", "delay_on_commit", "apply_async", "apply", "s", "si", "signature", "send"}
    | {"send_with_options", "enqueue", "schedule", "defer", "defer_async", "kiq"}
)
SIGNAL_MAKERS: Final = frozenset(
    {"django.dispatch.Signal", "django.dispatch.dispatcher.Signal", "blinker.Signal"}
    | {"django.db.models.signals.ModelSignal", "blinker.signal", "blinker.NamedSignal"}
)
SIGNAL_SENDERS: Final = frozenset({"send", "send_robust", "asend", "asend_robust", "send_async"})
SIGNAL_RECEIVER: Final = "django.dispatch.receiver"
# A signal of the framework's own, which it sends for the class that is given as `sender`.
MODEL_SIGNALS: Final = "django.db.models.signals."
# The ends of the names of outside classes, and their methods that give the same kind of object.
CHAINING_BASES: Final = ("QuerySet", "Manager")
CHAINING_METHODS: Final = frozenset(
    {"all", "alias", "annotate", "as_manager", "db_manager", "defer", "distinct", "exclude"}
    | {"filter", "get_queryset", "none", "only", "order_by", "prefetch_related", "reverse"}
    | {"select_for_update", "select_related", "union", "using"}
)
# An outside object of such a name stands for the project's own settings.
SETTINGS: Final = ("settings", "config", "conf")
