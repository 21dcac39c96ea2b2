"""The routes of net/http, Gin and Axum, and the requests that reach them."""

import pytest

from repobrain.analysis.languages import language_of
from repobrain.analysis.routes.linker import Routing
from repobrain.model.ids import SymbolId
from tests.support.calls import Resolver, check_updates
from tests.support.repos import split_files

NET_HTTP = """
--- main.go
package main
import "net/http"
const itemPath = "/items/{id}"
type Server struct{}
func (s *Server) item(w http.ResponseWriter, r *http.Request) {}
func (s Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
func logged(next http.HandlerFunc) http.HandlerFunc { return next }
func api(s *Server) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+itemPath, logged(s.item))
	return mux
}
func main() {
	http.Handle("/api/", http.StripPrefix("/api", api(nil)))
	http.Handle("/files/{name...}", Server{})
	http.HandleFunc("POST /ping", func(w http.ResponseWriter, r *http.Request) {})
}
--- main_test.go
package main
import ("net/http"; "net/http/httptest")
func TestItem() { httptest.NewRequest(http.MethodGet, "/api/items/7", nil) }
"""
GIN = """
--- go.mod
module shop
--- users/routes.go
package users
import "github.com/gin-gonic/gin"
func Register(router *gin.RouterGroup) {
	router.GET("/:id", show)
	router.POST("", audit, create)
}
func show(c *gin.Context) {}
func create(c *gin.Context) {}
func audit(c *gin.Context) {}
--- main.go
package main
import ("github.com/gin-gonic/gin"; "shop/users")
func signedIn() gin.HandlerFunc { return nil }
func health(c *gin.Context) {}
func main() {
	r := gin.Default()
	r.Any("/health", health)
	v1 := r.Group("/v1")
	v1.Use(signedIn())
	users.Register(v1.Group("/users"))
}
--- main_test.go
package main
import ("fmt"; "net/http")
func TestItem() { http.NewRequest("GET", fmt.Sprintf("/v1/users/%d", 7), nil) }
"""
AXUM = """
--- src/users.rs
use axum::{routing::{self, get}, Router};
pub fn router() -> Router {
    Router::new().route("/", routing::post(create)).route("/{id}", get(show).delete(remove))
}
async fn create() {}
async fn show() {}
async fn remove() {}
--- src/main.rs
mod users;
use axum::{middleware, routing::get, Router};
async fn signed_in() {}
fn app() -> Router {
    let api = Router::new().nest("/users", users::router()).layer(middleware::from_fn(signed_in));
    Router::new().route("/health", get(|| async {})).nest("/v1", api)
}
#[test]
fn shows() { Request::get("/v1/users/7"); }
"""


@pytest.mark.parametrize(
    ("project", "expected", "requested"),
    [
        (
            NET_HTTP,
            {
                "GET /api/items/{id}": "Server.item itemPath logged",
                "ANY /files/{name:path}": "Server.ServeHTTP",
                "POST /ping": "main",
            },
            "GET /api/items/{id}",
        ),
        (
            GIN,
            {
                "ANY /health": "health",
                "GET /v1/users/{id}": "show signedIn",
                "POST /v1/users": "audit create signedIn",
            },
            "GET /v1/users/{id}",
        ),
        (
            AXUM,
            {
                "GET /health": "app",
                "POST /v1/users": "create signed_in",
                "GET /v1/users/{id}": "show signed_in",
                "DELETE /v1/users/{id}": "remove signed_in",
            },
            "GET /v1/users/{id}",
        ),
    ],
    ids=["net/http", "Gin", "Axum"],
)
def test_routes_have_their_full_paths_and_all_that_runs_for_them(project, expected, requested):
    files = split_files(project)
    language = next(filter(None, map(language_of, files)))
    resolver = Resolver(language)
    resolver.update(files)
    found = Routing(resolver.routes)
    links = [link for each in found.links.values() for link in each]
    run = {
        route.name: " ".join(
            sorted(SymbolId.parse(link.target).key for link in links if link.source == route_id)
        )
        for route_id, route in found.routes.items()
    }
    assert run == expected
    assert [found.routes[link.target].name for link in links if link.how == "request"] == [
        requested
    ]
    edits = [edit for path, text in files.items() for edit in ({path: None}, {path: text})]
    check_updates(language, files, edits)
