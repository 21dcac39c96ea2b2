import sqlite3

import pytest

from repobrain.analysis.languages import language_of
from repobrain.model.code import SourceUpdate
from repobrain.model.ids import SymbolId
from repobrain.model.routes import Endpoint, Mount, Request
from tests.support.calls import links_of
from tests.support.repos import split_files

TYPESCRIPT = language_of("a.ts")


def edges(project):
    files = split_files(project) if isinstance(project, str) else project
    return {(key(link.source), link.how, key(link.target)) for link in links_of(files)}


def key(node_id):
    return SymbolId.parse(node_id).key


def reported(project):
    files = {path: text.encode() for path, text in split_files(project).items()}
    code = {p: TYPESCRIPT.parse(p, s).facts for p, s in files.items() if not p.endswith("json")}
    config = {path: source for path, source in files.items() if TYPESCRIPT.is_config(path)}
    problems, routes = {}, {}
    callbacks = {"report": problems.__setitem__, "report_routes": routes.__setitem__}
    TYPESCRIPT.resolve(SourceUpdate(code, set(), config, sqlite3.connect(":memory:"), **callbacks))
    return problems, [fact for facts in routes.values() for fact in facts]


def spelled(template):
    return "".join(part if isinstance(part, str) else "{}" for part in template)


def test_variables_and_types_are_used():
    found = edges("""
--- a.ts
export const LIMIT = 8, DOUBLE = LIMIT * 2
export enum Color { Red, Blue }
export interface Bill { total: number; color: Color }
export class Cart { size = 0; grow() { this.size += 1 } }
export const api = { one() {}, two() {} }
--- index.ts
export * from './a'
--- b.ts
import { DOUBLE, Color, api, type Bill } from './index'
function show(bill: Bill) { api.one(); return bill.total > DOUBLE && Color.Red }
function shadowed() { const DOUBLE = 1; return DOUBLE }
""")
    assert found >= {
        ("DOUBLE", "holds", "LIMIT"), ("Bill.color", "type", "Color"), ("", "import", "Bill"),
        ("Cart.grow", "write", "Cart.size"), ("show", "type", "Bill"), ("show", "read", "DOUBLE"),
        ("show", "read", "Bill.total"), ("show", "read", "Color.Red"), ("api", "holds", "api.two"),
    }  # fmt: skip
    assert ("show", "read", "api") not in found
    assert not [edge for edge in found if edge[0] == "shadowed"]


def test_libraries_hand_functions_back():
    found = edges("""
--- page.tsx
export default function Report() {}
--- a.tsx
import { lazy } from 'react'
import { create } from 'zustand'
import { devtools } from 'zustand/middleware'
import { initTRPC } from '@trpc/server'
import { createTRPCReact } from '@trpc/react-query'
const Later = lazy(() => import('./page'))
const useAuth = create<{ leave(): void }>()(devtools(() => ({ leave: () => {} })))
const t = initTRPC.create()
const root = t.router({ seats: t.router({ free: t.procedure.input(1).query(() => 1) }) })
const client = createTRPCReact<typeof root>()
function Shell() { const go = useAuth((s) => s.leave); go(); return <Later /> }
function Seats() { client.seats.free.useQuery(); useAuth.getState().leave() }
""")
    assert {(source, target) for source, _, target in found} >= {
        ("Shell", "Report"), ("Shell", "leave"), ("Seats", "leave"), ("Seats", "root.seats.free")
    }  # fmt: skip


def test_injection():
    assert edges("""
--- a.ts
export class Disk { constructor() {} save() {} }
@Injectable() export class Guard { canActivate() {} }
@Module({ providers: [{ provide: 'store', useClass: Disk }] }) export class Root {}
@Controller() @UseGuards(Guard) export class Files {
  constructor(@Inject('store') private store: unknown) {}
  @Post() add() { this.store.save() }
}
""") >= {
        ("Files.constructor", "injected", "Disk.constructor"),
        ("Files.add", "inferred", "Disk.save"),
        ("Files.add", "injected", "Guard.canActivate"),
        ("Guard", "hook", "Guard.canActivate"),
    }


@pytest.mark.parametrize(
    ("path", "config", "alias"),
    [
        ("vite.config.ts", "x({alias: {'@': fileURLToPath(new URL('./src/lib', u))}})", "@"),
        ("vite.config.ts", "x({alias: [{find: '~', replacement: '/src/lib'}]})", "~"),
        ("build/webpack.dev.js", "const s = join(__dirname, '../src/lib'); x({alias: {s}})", "s"),
        (".babelrc", '{"plugins": [["module-resolver", {"root": ["./src"]}]]}', "lib"),
        ("jest.config.js", "x({moduleNameMapper: {'^@/(.*)$': '<rootDir>/src/lib/$1'}})", "@"),
        ("svelte.config.js", "export default {}", "$lib"),
    ],
)
def test_aliases(path, config, alias):
    user = f"import {{ f }} from '{alias}/f'\nfunction g() {{ f() }}"
    files = {"src/lib/f.js": "export function f() {}", "src/g.js": user, path: config}
    assert ("g", "direct", "f") in edges(files)


@pytest.mark.parametrize("config", ["{", '{"extends": "./gone.json"}'])
def test_a_config_that_cannot_be_read_is_reported(config):
    assert list(reported(f"--- a.ts\n\n--- tsconfig.json\n{config}\n")[0]) == ["tsconfig.json"]


def test_routes_and_requests():
    _, facts = reported("""
--- server.js
const express = require('express')
const app = express(), users = express.Router()
function auth() {}
users.route('/:id').get(auth, (req, res) => {})
app.use('/users', users)
module.exports = app
--- edge.ts
import { Hono } from 'hono'
export const edge = new Hono().basePath('/v2')
edge.post('/ping', (c) => c)
--- cats.ts
@Controller('cats') export class Cats { @Delete(':id') remove() {} }
--- web/package.json
{"dependencies": {"next": "15"}}
--- web/app/(shop)/cart/[id]/route.ts
export async function PUT() {}
--- web/pages/api/old/index.ts
export default function old() {}
--- a.test.ts
import request from 'supertest'
import axios from 'axios'
import app from './server'
import { edge } from './edge'
const BASE = '/cart', http = axios.create({ baseURL: '/api' })
request(app).get(`/users/${id}`)
edge.request('/v2/ping', { method: 'POST' })
fetch(BASE + '/1', { method: 'PUT' })
http.get('old')
sdk.delete({ url: '/cats/{id}' })
new Map().get('key')
""")
    endpoints = [fact for fact in facts if isinstance(fact, Endpoint)]
    assert {(*e.methods, spelled(e.pattern), *map(key, e.handlers)) for e in endpoints} == {
        ("GET", "/:id", "[GET /:id]", "auth"),
        ("POST", "/v2/ping", "[POST /ping]"),
        ("DELETE", "/cats/:id", "Cats.remove"),
        ("PUT", "/cart/[id]", "PUT"),
        ("/api/old", "old"),
    }
    assert [fact.prefix for fact in facts if isinstance(fact, Mount)] == [("/users",)]
    assert {f"{r.method} {spelled(r.target)}" for r in facts if isinstance(r, Request)} == {
        *("GET /users/{}", "POST /v2/ping", "PUT /cart/1", "GET /api/old", "DELETE /cats/{}")
    }
