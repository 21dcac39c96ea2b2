"""Well-known technologies by the job that they do, which tells rivals from companions."""

from __future__ import annotations

from typing import NamedTuple


class Kind(NamedTuple):
    roles: tuple[str, ...]  # words for the job
    exclusive: bool  # one thing seldom uses two of these at once
    versatile: bool  # one project uses the same one for unrelated things


# roles: names. "!" marks exclusive kinds and "*" versatile ones; "_" stands for a space.
# A name in capitals is also an everyday word, and counts only where it is capitalised.
_CATALOGUE = """
!web framework server http backend router routing: express hono fastify koa hapi nestjs elysia
  flask django fastapi starlette sanic tornado aiohttp litestar Falcon Bottle Pyramid rails sinatra
  laravel symfony Spring spring_boot quarkus micronaut ktor Gin Echo Fiber Chi actix axum Rocket
  Phoenix asp.net
!frontend ui framework: react vue angular svelte Solid solidjs preact Ember Backbone jquery htmx
  Elm
!frontend site framework: next.js nextjs nuxt Remix sveltekit astro gatsby hugo jekyll eleventy
*database db store storage data sql: postgres mysql mariadb sqlite Oracle sql_server mssql mongodb
  dynamodb cassandra cockroachdb couchdb firestore Spanner Aurora planetscale supabase neo4j
*cache caching store: redis memcached valkey hazelcast Varnish
*warehouse analytics database: snowflake bigquery redshift clickhouse databricks duckdb Athena
!search engine index: elasticsearch opensearch solr meilisearch typesense algolia lucene
*queue broker message event bus: kafka rabbitmq sqs nats Pulsar kinesis pubsub activemq zeromq
!background job task queue worker: celery dramatiq rq huey arq sidekiq resque bullmq Bull Temporal
!workflow pipeline scheduler orchestration: airflow dagster prefect luigi
!package manager dependency install: npm pnpm yarn bun
!package manager dependency install: pip poetry uv pipenv pdm conda pip-tools Hatch rye
!test runner framework unit: jest vitest mocha jasmine ava karma
!test runner framework unit: pytest unittest Nose nose2
!test browser e2e end-to-end: cypress playwright selenium puppeteer webdriverio
!formatter format code style: Black yapf autopep8 ruff
!linter lint: flake8 pylint ruff pyflakes
!formatter format code style: prettier biome dprint
!linter lint: eslint tslint biome oxlint
!type checker check: mypy pyright pyre pytype ty
!bundler bundle build: webpack vite rollup esbuild Parcel turbopack rspack browserify Gulp Grunt
!build system tool: Make cmake bazel meson gradle maven Ant sbt scons
!monorepo build: lerna nx turborepo
!ci build pipeline continuous integration: jenkins circleci travis travis_ci github_actions
  gitlab_ci buildkite teamcity Drone azure_pipelines Bamboo
*hosting host deploy cloud provider: aws gcp azure google_cloud heroku vercel netlify fly.io Fly
  Render Railway digitalocean hetzner linode cloudflare_pages github_pages cloud_run ec2 ecs
  fargate Lambda kubernetes Nomad
!cdn: cloudflare cloudfront fastly akamai
*storage bucket object file: s3 gcs r2 minio azure_blob
!container: docker podman containerd
!infrastructure provisioning iac: terraform pulumi cloudformation opentofu cdk
!configuration provisioning: ansible Chef Puppet saltstack
!proxy balancer ingress: nginx Apache caddy traefik haproxy Envoy
!server wsgi asgi: gunicorn uwsgi uvicorn hypercorn Waitress
!orm database query: sqlalchemy peewee prisma drizzle typeorm sequelize knex kysely hibernate
  gorm sqlx Diesel mongoose
!migration schema: alembic flyway liquibase
!validation validator validate schema: zod yup joi valibot ajv pydantic marshmallow cerberus
!http client request: axios Requests httpx urllib3 superagent ky node-fetch okhttp
!state management store: redux zustand mobx recoil jotai pinia vuex
!css style styling: tailwind Bootstrap sass styled-components Emotion css_modules bulma
!date time library: Moment moment.js dayjs day.js date-fns luxon Pendulum
!logging log logger: winston pino bunyan loguru structlog log4j logback Zap logrus zerolog slog
!error tracking crash reporting: sentry rollbar bugsnag honeybadger
monitoring metrics observability: datadog prometheus new_relic cloudwatch honeycomb splunk statsd
!analytics tracking: mixpanel Amplitude posthog google_analytics Plausible matomo
!paging alert on-call: pagerduty opsgenie victorops
!auth authentication login identity sso: auth0 okta keycloak cognito Clerk
!password hash hashing: bcrypt argon2 argon2id scrypt pbkdf2
!hash checksum digest: md5 sha1 sha-1 sha256 sha-256 sha512 blake2 blake3 xxhash
!signing signature algorithm: hs256 rs256 es256 eddsa ed25519
!payment billing provider processor: stripe paypal braintree adyen Paddle
!email mail provider: sendgrid mailgun postmark ses Resend mandrill
!sms provider: twilio vonage
!secret manager: Vault doppler 1password sops secrets_manager
!feature flag: launchdarkly Unleash flagsmith
!issue ticket tracker tracking bug: jira Linear trello asana github_issues youtrack
!docs documentation wiki: confluence Notion
!docs documentation generator: sphinx mkdocs docusaurus vitepress
!chat: slack discord mattermost zulip
!repository repo hosting code: github gitlab bitbucket gitea
!version control: git mercurial svn perforce
*language written: python javascript typescript Go Rust java kotlin Swift ruby php c++ c# scala
  elixir haskell zig perl objective-c Dart bash Elm clojure erlang ocaml lua
!runtime: node deno bun
*format serialization encoding: json yaml toml xml csv parquet protobuf avro msgpack ini
*api protocol: REST graphql grpc soap trpc
!compression compress: gzip zstd brotli lz4 bzip2 xz
!licence license: mit gpl agpl lgpl bsd mpl apache-2.0
*os image base platform: ubuntu debian Alpine centos fedora linux Windows macos
!indentation indent: tabs spaces
!naming case convention: snake_case camelcase kebab-case pascalcase
!dataframe: pandas polars
!learning training model: pytorch tensorflow jax keras
!mobile app framework: flutter react_native
!desktop app framework: electron tauri
!cli argument parsing: argparse Click typer docopt
!timezone zone: utc gmt cet pst est
*day: monday tuesday wednesday thursday friday saturday sunday
*frequency schedule: hourly daily nightly weekly biweekly fortnightly monthly quarterly yearly
"""

ALIASES = {
    "postgresql": "postgres",
    "psql": "postgres",
    "mongo": "mongodb",
    "k8s": "kubernetes",
    "node.js": "node",
    "nodejs": "node",
    "express.js": "express",
    "expressjs": "express",
    "react.js": "react",
    "vue.js": "vue",
    "tailwindcss": "tailwind",
    "gha": "github_actions",
    "js": "javascript",
    "ts": "typescript",
}


def _read() -> tuple[dict[str, tuple[Kind, ...]], frozenset[str]]:
    kinds: dict[str, tuple[Kind, ...]] = {}
    everyday = set()
    for line in _CATALOGUE.replace("\n  ", " ").strip().splitlines():
        roles, _, names = line.partition(": ")
        kind = Kind(tuple(roles.lstrip("!*").split()), roles[0] == "!", roles[0] == "*")
        for name in names.split():
            kinds[name.lower()] = (*kinds.get(name.lower(), ()), kind)
            if name != name.lower():
                everyday.add(name.lower())
    return kinds, frozenset(everyday)


KINDS, EVERYDAY_WORDS = _read()
