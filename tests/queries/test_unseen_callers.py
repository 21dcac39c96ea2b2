"""An answer says where a framework or a client may call code unseen, and only there."""

import pytest

from tests.support.repos import Repo

PROJECT = """
--- api/package.json
{"dependencies": {"express": "^5", "fastify": "^5"}}
--- api/server.js
const app = require('express')()
function listed() {}
function orphan() {}
function shown() {}
function saved() {}
app.get('/orphan', orphan)
app.get('/shown', shown)
app.post('/saved', saved)
--- web/load.js
export function load(link) { return fetch(link.next()) }
export function show() { return fetch('/shown') }
export function spare() {}
--- web/form.html
<form method="post" action="/saved">
--- app/jobs/sweep_job.rb
class SweepJob
  def perform
    Broom.new.sweep
  end
end
--- lib/broom.rb
class Broom
  def sweep; end
  def spare; end
end
--- Timers.cs
class Timers {
    [Function("tick")]
    public void Tick() {}
}
--- hours.inc
<?php
function is_open() {}
function cron() { is_open(); }
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("unseen"))
    repo.commit(PROJECT, "Start")
    return repo


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("listed", "api/package.json names fastify, whose calls are not all followed"),
        ("orphan", "No client of GET /orphan was found outside the tests, but the URL that is "
                   "requested at web/load.js:1 is not known"),
        ("Broom.sweep", "A framework may call SweepJob.perform"),
        ("Timers.Tick", "A framework may call Timers.Tick"),
    ],
)  # fmt: skip
def test_what_may_call_it_unseen_is_said(project, query, target, expected):
    spots = query("impact", project, target=target)["blind_spots"]
    assert [spot for spot in spots if spot.startswith(expected)], spots


@pytest.mark.parametrize("target", ["shown", "Broom.spare", "web/load.js::spare"])
def test_gaps_that_cannot_bear_on_it_are_left_out(project, query, target):
    assert query("impact", project, target=target)["blind_spots"] == []


def test_php_is_read_in_an_included_file(project, query):
    assert [each["name"] for each in query("impact", project, target="is_open")["callers"]] == [
        "cron"
    ]


def test_a_template_is_a_client_for_as_long_as_it_links_to_the_route(project, query):
    def clients():
        callers = query("impact", project, target="saved")["callers"]
        return [each["path"] for each in callers if each["chain"][0]["how"] == "request"]

    assert clients() == ["web/form.html"]
    project.write({"web/form.html": '<form method="post" action="/elsewhere">\n'})
    assert clients() == []
