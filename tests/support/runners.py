"""Small projects for real test runners, each with a trap that once let a broken test pass.

In each, `price` returns 41, a test needs that, and a test of other code must not be chosen.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NODE_MODULES = Path(__file__).parents[1] / "runners" / "node_modules"
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
IGNORED = (
    "__pycache__\n.pytest_cache\nnode_modules\nbuild\ntarget\n.gradle\n*.lock\n*.cache\nlog\ntmp\n"
)
OFFLINE = {
    "VIRTUAL_ENV": sys.prefix,
    "GOFLAGS": "-mod=mod",
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "CARGO_NET_OFFLINE": "true",
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    "PYTHONDONTWRITEBYTECODE": "1",  # an edit of the same size within a second would go unseen
}


def need(*things):
    """Programs or paths. CI installs all that its tests need, so there nothing is skipped."""
    for thing in things:
        if not (thing.exists() if isinstance(thing, Path) else shutil.which(thing)):
            assert not os.environ.get("CI"), f"{thing} is missing"
            pytest.skip(f"needs {thing}")


def python_with(module):
    """The environment of an interpreter on the path that has it."""
    for folder in os.get_exec_path():
        python = Path(folder, "python")
        if (
            python.exists()
            and not subprocess.run(
                [python, "-c", f"import {module}"], capture_output=True
            ).returncode
        ):
            return str(python.parent.parent)
    pytest.skip(f"needs {module}")


def break_price(repo):
    (path,) = repo.git(
        "grep", "-l", "41;\\? *\\(}\\|$\\)", "--", ":!*[tT]est*", ":!*spec*"
    ).splitlines()
    repo.write({path: (repo.root / path).read_text().replace("41", "40")})
    return path


PYTEST = """
--- back end/pyproject.toml
[tool.pytest.ini_options]
addopts = "-qq"
--- back end/shop.py
def price():
    return 41
def other():
    return 1
--- back end/tests/test_shop.py
import shop
class Base: ...
class Checks(Base):
    def test_price(self):
        assert shop.price() == 41
class TestShop(Checks): ...
def test_other():
    assert shop.other() == 1
"""

UNITTEST = """
--- shop.py
def price():
    return 41
def other():
    return 1
--- tests/test_shop.py
import unittest
import shop
class PriceMixin:
    def test_price(self):
        self.assertEqual(shop.price(), 41)
class Shop(PriceMixin, unittest.TestCase):
    def test_other(self):
        self.assertEqual(shop.other(), 1)
"""

DJANGO = """
--- site/manage.py
import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
execute_from_command_line(sys.argv)
--- site/settings.py
INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
--- site/shop/__init__.py
--- site/shop/prices.py
def price():
    return 41
def other():
    return 1
--- site/shop/tests.py
from django.test import TestCase
from shop.prices import other, price
class Shop(TestCase):
    def test_price(self):
        self.assertEqual(price(), 41)
    def test_other(self):
        self.assertEqual(other(), 1)
"""


def script_project(script, header="", *, is_module=False):
    def load(name, path):
        return (
            f'import {{ {name} }} from "{path}";'
            if is_module
            else f'const {{ {name} }} = require("{path}");'
        )

    export = "export { price, other };" if is_module else "module.exports = { price, other };"
    return f"""
--- web/package.json
{{"type": "{"module" if is_module else "commonjs"}", "scripts": {{"test": "exit 3 && {script}"}}}}
--- web/shop.js
function price() {{
  return 41;
}}
function other() {{
  return 1;
}}
{export}
--- web/app/(shop)/[id]/page.test.js
{header}
{load("price", "../../../shop.js")}
it("costs $(touch pwned)", () => {{ if (price() !== 41) throw new Error("wrong"); }});
--- web/test/other.test.js
{header}
{load("other", "../shop.js")}
it("is other", () => {{ other(); }});
"""


JEST = script_project("jest --coverage --passWithNoTests")
VITEST = script_project("vitest --watch", 'import { it } from "vitest";', is_module=True)
MOCHA = script_project("mocha --reporter dot --recursive test app")
NODE = script_project("node --test test/", 'const { it } = require("node:test");')

GO = """
--- server/go.mod
module example.com/server

go 1.19
--- server/shop/shop.go
package shop

func Price() int {
	return 41
}

func Other() int {
	return 1
}
--- server/shop/price_test.go
//go:build (integration || e2e) && !windows

package shop

import "testing"

type Suite struct{}

func (Suite) TestPrice(t *testing.T) {
	if Price() != 41 {
		t.Fatal("wrong")
	}
}

func TestSuite(t *testing.T) { t.Run("TestPrice", Suite{}.TestPrice) }
--- server/shop/price_plan9_test.go
package shop

import "testing"

func TestElsewhere(t *testing.T) { Price() }
--- server/shop/other_test.go
package shop

import "testing"

func TestOther(t *testing.T) { Other() }
"""

CARGO = """
--- shop/Cargo.toml
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
[features]
extra = []
--- shop/src/lib.rs
pub fn price() -> u32 { 41 }
pub fn other() -> u32 { 1 }
#[cfg(test)]
#[path = "lib_tests.rs"]
mod checks;
--- shop/src/lib_tests.rs
#[cfg(feature = "extra")]
#[test]
fn costs() { assert_eq!(crate::price(), 41); }
#[test]
fn is_other() { crate::other(); }
"""

_JAVA = """
--- {main}src/main/java/p/Shop.java
package p;
public class Shop {{
    public static int price() {{ return 41; }}
    public static int other() {{ return 1; }}
}}
--- app/src/test/java/p/Base.java
package p;
public abstract class Base {{
    @org.junit.Test public void costs() {{ org.junit.Assert.assertEquals(41, Shop.price()); }}
}}
--- app/src/test/java/q/ShopTest.java
package q;
import p.Base;
public class ShopTest extends Base {{}}
--- app/src/test/java/p/OtherTest.java
package p;
public class OtherTest {{
    @org.junit.Test public void isOther() {{ Shop.other(); }}
}}
"""
_POM = "<project><modelVersion>4.0.0</modelVersion>{}</project>"
_PARENT = "<groupId>p</groupId><artifactId>all</artifactId><version>1</version>"
_NEEDS = (
    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
)
_PLUGIN = "<plugin><artifactId>maven-{}-plugin</artifactId><version>{}</version></plugin>"
MAVEN = (
    _JAVA.format(main="core/")
    + f"""--- .mvn/maven.config
--offline -Dmaven.repo.local={MAVEN_REPOSITORY} -Dmaven.test.failure.ignore=true
--- pom.xml
<project><modelVersion>4.0.0</modelVersion>{_PARENT}<packaging>pom</packaging>
<modules><module>core</module><module>app</module></modules>
<properties><maven.compiler.release>11</maven.compiler.release></properties>
<dependencies>{_NEEDS.format("junit", "junit", "4.x")}</dependencies>
<build><plugins>{_PLUGIN.format("compiler", "3.10.1")}{_PLUGIN.format("resources", "3.3.0")}
{_PLUGIN.format("surefire", "2.22.3")}</plugins></build></project>
--- core/pom.xml
{_POM.format(f"<parent>{_PARENT}</parent><artifactId>core</artifactId>")}
--- app/pom.xml
<project><modelVersion>4.0.0</modelVersion><parent>{_PARENT}</parent><artifactId>app</artifactId>
<dependencies>{_NEEDS.format("p", "core", 1)}</dependencies></project>
"""
)
GRADLE = (
    _JAVA.format(main="app/")
    + """--- settings.gradle
include 'app'
--- gradle.properties
org.gradle.daemon=false
--- app/build.gradle
plugins { id 'java' }
dependencies {
  testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')
}
"""
)

_RUBY = """
--- lib/shop.rb
module Shop
  def self.price
    41
  end

  def self.other
    1
  end
end
"""
RSPEC = f"""{_RUBY}--- Gemfile
gem "rspec"
--- spec/shop_spec.rb
require "shop"
RSpec.describe Shop do
  it "doesn't cost more" do
    expect(Shop.price).to eq(41)
  end
  it "is other" do
    Shop.other
  end
end
"""
MINITEST = f"""{_RUBY}--- test/helper.rb
require "minitest/autorun"
require "shop"
--- test/spec_price.rb
require_relative "helper"
describe Shop do
  it "costs" do
    _(Shop.price).must_equal(41)
  end
end
--- test/spec_other.rb
require_relative "helper"
describe Shop do
  it "is other" do
    Shop.other
  end
end
"""
RAILS = f"""{_RUBY}--- Gemfile
gem "railties"
--- bin/rails
APP_PATH = File.expand_path("../config/application", __dir__)
require "rails/commands"
--- config/application.rb
require "rails"
require "rails/test_unit/railtie"
class App < Rails::Application
  config.eager_load = false
end
--- test/test_helper.rb
require_relative "../config/application"
App.initialize!
require "rails/test_help"
require "shop"
--- test/price_test.rb
require "test_helper"
class PriceTest < ActiveSupport::TestCase
  test "costs" do
    assert_equal(41, Shop.price)
  end
end
--- test/other_test.rb
require "test_helper"
class OtherTest < ActiveSupport::TestCase
  test "is other" do
    Shop.other
  end
end
"""

PHPUNIT = """
--- phpunit.xml
<phpunit bootstrap="src/Shop.php" cacheResult="false">
<testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>
--- src/Shop.php
<?php
class Shop {
    public static function price() { return 41; }
    public static function other() { return 1; }
}
--- tests/AbstractCase.php
<?php
abstract class AbstractCase extends PHPUnit\\Framework\\TestCase {
    public function testPrice() { $this->assertSame(41, Shop::price()); }
}
--- tests/ShopTest.php
<?php
require_once __DIR__ . '/AbstractCase.php';
class ShopTest extends AbstractCase {
    public function testPriceOfOther() { $this->assertSame(1, Shop::other()); }
}
"""

CTEST = """
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.20)
project(shop CXX)
enable_testing()
find_package(GTest REQUIRED)
add_executable(checks shop.cc tests/shop_test.cc)
target_link_libraries(checks GTest::gtest_main)
gtest_discover_tests(checks)
--- shop.h
int price();
int other();
--- shop.cc
int price() { return 41; }
int other() { return 1; }
--- tests/shop_test.cc
#include <gtest/gtest.h>
#include "../shop.h"
TEST(Shop, Costs) { EXPECT_EQ(price(), 41); }
TEST(Shop, IsOther) { other(); }
"""
