"""The resolver that links by scope and import."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from tests.support.calls import check_calls, check_damage, check_updates, links_of
from tests.support.lengths import run_length
from tests.support.repos import split_files

C = """
--- util.h
#define LIMIT 3
int shared(int n);
--- util.c
static int helper(void) { return 1; }
int shared(int n) { return n; }
--- unix.c
void poll(void) {}
--- win.c
void poll(void) {}
--- main.c
#include "util.h"
static int helper(void) { return LIMIT; }
int main(int (*shared_by)(void)) {
  //> main.c::helper
  helper();
  //> shared
  shared(1);
  //> ?unix.c::poll ?win.c::poll
  poll();
}
void other(int helper) {
  //>
  use(helper);
}
"""
CPP = """
--- db.h
namespace store {
class DB { public: virtual void put(int k) = 0; void get(); };
class Disk : public DB { public: Disk(); void put(int k) override; DB* next_; };
}
--- db.cc
namespace store {
void DB::get() {}
Disk::Disk() {}
void Disk::put(int k) {
  //> DB.get
  get();
  //> DB.put
  next_->put(k);
}
void log(int a) {}
void log(int a, int b) {}
}
--- main.cc
using namespace store;
void run(Disk& disk) {
  //> Disk.put
  disk.put(1);
  //> log~(int,int)
  store::log(1, 2);
  //> Disk.constructor
  new Disk();
  //> ?DB.get
  make()->get();
}
"""
RUBY = """
--- lib/base.rb
module Shop
  module Logs
    def log(text) = text
  end
  class Base
    def initialize; end
    def total = 0
  end
end
--- lib/cart.rb
require_relative 'base'
module Shop
  class Cart < Base
    include Logs
    def total
      #> Shop.Base.total
      super
      #> Shop.Logs.log
      log 'x'
    end
    def pay(log, other)
      #>
      puts log
      #> Shop.Base.initialize
      cart = Shop::Cart.new
      #> Shop.Cart.total
      cart.total
      #> ?Shop.Logs.log
      other.log(1)
    end
    def save
      #>
      File.total
    end
  end
end
"""
PHP = r"""
--- src/Client.php
<?php
namespace Http;
function retry() {}
class Client {
    public function __construct() {}
    public function send() {}
    public function retry() {
        //> retry
        retry();
    }
    public static function make() {}
}
--- src/App.php
<?php
namespace App;
use Http\Client as Sender;
use Outside\Client;
class App {
    public function __construct(private Sender $sender) {}
    public function run($any) {
        //> Client.send
        $this->sender->send();
        //> Client.make
        Sender::make();
        //>
        new Client();
        //> Client.__construct
        new \Http\Client();
        //> ?Client.retry
        $any->retry();
    }
}
"""
KOTLIN = """
--- a/Cart.kt
package a
open class Cart {
  open fun total() = 0
  fun each(block: () -> Unit) {}
}
class Gift : Cart() {
  override fun total() = 1
}
fun make() = Cart()
--- b/Pay.kt
package b
import a.Cart
import a.make as build
fun pay(cart: Cart) {
  //> Cart.total ?Gift.total
  cart.total()
  //> make
  build()
  //> Cart.each
  cart.each { }
}
"""
each_project = pytest.mark.parametrize("project", [C, CPP, RUBY, PHP, KOTLIN], ids=range(5))


@each_project
def test_calls(project):
    check_calls(project)


def test_imports_bases_and_constants():
    found = {link[:3] for project in (C, RUBY) for link in links_of(project)}
    assert found >= {
        ("IMPORTS", "file:main.c", "file:util.h"),
        ("USES", "function:main.c::helper", "variable:util.h::LIMIT"),
        ("IMPORTS", "file:lib/cart.rb", "file:lib/base.rb"),
        ("INHERITS", "class:lib/cart.rb::Shop.Cart", "class:lib/base.rb::Shop.Logs"),
    }


def test_an_example_runs_its_groups_set_up_and_lets():
    spec = "describe A do\n before { 1 }\n let(:a) { 2 }\n it 'works' do\n  a\n end\nend\n"
    found = {(link.target.rpartition(".")[2], link.how) for link in links_of({"a_spec.rb": spec})}
    assert found == {("before", "fixture"), ("a", "direct")}


@each_project
def test_an_update_equals_a_clean_build_as_files_come_and_go(project):
    files = split_files(project)
    edits = [edit for path, text in files.items() for edit in ({path: None}, {path: text})]
    check_updates(language_of(next(iter(files))), files, edits)


@each_project
@settings(max_examples=run_length(40), derandomize=True, deadline=None)
@given(data=st.data())
def test_an_update_equals_a_clean_build_after_damage(project, data):
    files = split_files(project)
    check_damage(language_of(next(iter(files))), files, "{}().:;\n a", data)
