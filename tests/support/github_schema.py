"""GitHub's published GraphQL schema, fetched from npm on first use."""

import json
import os
import runpy
from functools import cache
from pathlib import Path

import graphql

PACKAGE = "@octokit/graphql-schema"
NPM = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "npm_files.py"))
# Taken before the tests get their scratch home, so that npm finds the user's mirror and cache.
ENVIRONMENT = dict(os.environ)


@cache
def schema():
    path = NPM["ROOT"] / "node_modules" / ".cache" / f"github-{NPM['pinned'](PACKAGE)[0]}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(NPM["read"](PACKAGE, "schema.json", environment=ENVIRONMENT)[0])
        draft.replace(path)
    described = json.loads(path.read_bytes())
    return graphql.build_client_schema(described.get("data", described), assume_valid=True)


@cache
def checked(query):
    """The parsed query, and what the schema finds wrong with it."""
    document = graphql.parse(query)
    return document, graphql.validate(schema(), document)
