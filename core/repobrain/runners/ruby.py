"""Ruby's runners: RSpec, minitest and that of Rails."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from repobrain.runners.runner import Case, Runner, evidence
from repobrain.runners.tree import Tree, relative

# Ruby runs only its first file. What is left of the arguments is minitest's.
_LOADER = 'require File.expand_path(ARGV.shift) while ARGV[0]&.end_with?(".rb")'
_OWN_FILE = re.compile(r"(?:^|/)(?:test|spec)_[^/]*$|_(?:test|spec)\.rb$")


class RSpec(Runner):
    name = "rspec"
    evidence = evidence(
        r"^(\d+) examples?, ",
        skipped=[r"^\d+ examples?, .*?(\d+) pending"],
        failed=[r"^\d+ examples?, (\d+) failure"],
    )
    stop_early = ("--fail-fast",)

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        if not _OWN_FILE.search(test.path):  # shared examples, which any file may include
            return ()
        if "shared_" in tree.text(test.path):
            return [self.file_selector(test.path)]
        return [relative(name, self.folder) for name in test.names]

    def file_selector(self, path: str) -> str:
        return relative(path, self.folder)


class Minitest(Runner):
    """By file, since minitest alone takes no lines. It also runs test-unit's files."""

    name = "minitest"
    evidence = evidence(
        r"^(\d+) (?:runs|tests), \d+ assertions",
        skipped=[r"^\d+ (?:runs|tests), .*?(\d+) (?:skips|omissions)"],
        failed=[r"^\d+ (?:runs|tests), .*?(\d+) failures", r"^\d+ (?:runs|tests), .*?(\d+) errors"],
    )

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        paths = [re.sub(r":\d+$", "", name) for name in test.names]
        return [relative(path, self.folder) for path in paths if _OWN_FILE.search(path)]

    def suite(self, paths: Sequence[str]) -> Sequence[str]:
        return [relative(path, self.folder) for path in paths if _OWN_FILE.search(path)]


class Rails(Minitest):
    name = "rails"
    stop_early = ("--fail-fast",)

    def suite(self, paths: Sequence[str]) -> Sequence[str]:
        return ()


def runner_for(tree: Tree, path: str) -> Runner:
    folder = tree.nearest(path, "Gemfile", "gems.rb", "Rakefile", ".rspec") or ""
    has_gemfile = tree.nearest(path, "Gemfile", "gems.rb") is not None
    bundler = ("bundle", "exec") if has_gemfile else ()
    top = relative(path, folder).partition("/")[0]
    if _is_rspec(tree, path, folder, top):
        return RSpec(folder, (*bundler, "rspec"))
    if tree.has(folder, "bin/rails") and tree.has(folder, "config/application.rb"):
        return Rails(folder, (*bundler, "ruby", "bin/rails", "test"))
    includes = ("-Ilib", "-Ispec" if top == "spec" else "-Itest")
    starts_it = "Minitest::TestTask" in tree.text(folder, "Rakefile")
    loader = f'require "minitest/autorun"; {_LOADER}' if starts_it else _LOADER
    return Minitest(folder, (*bundler, "ruby", *includes, "-e", loader, "--"))


def _is_rspec(tree: Tree, path: str, folder: str, top: str) -> bool:
    source = tree.text(path)
    if "RSpec." in source:
        return True
    if top != "spec" and not path.endswith("_spec.rb"):
        return False
    helpers = source + tree.texts(posixpath.join(folder, top), "*helper.rb")
    return "RSpec." in helpers or tree.has(folder, ".rspec") or "minitest" not in helpers
