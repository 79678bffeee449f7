"""Which edits change a fingerprint, and which files go to the workers."""

import sys
from importlib import metadata
from types import ModuleType

import numpy as np
import pytest

from mixboost.errors import MixboostError
from mixboost.plugins import code
from mixboost.plugins.code import builtin_code, code_of, forget_installed_code, version_of


@pytest.fixture(autouse=True)
def nothing_remembered():
    code.analyse.cache_clear()
    yield
    forget_installed_code()


@pytest.fixture
def plugin(write, here):
    def read(text):
        return code_of("made_up.my", here, write("my.py", text))

    return read


@pytest.fixture
def install(write, here, monkeypatch):
    def install_package(name, version, text="", site="site-packages", distribution=None):
        distribution = distribution or name
        write(f"{site}/{name}/__init__.py", text)
        info = f"{site}/{distribution}-0.dist-info"
        write(f"{info}/METADATA", f"Name: {distribution}\nVersion: {version}\n")
        write(f"{info}/top_level.txt", name)
        monkeypatch.syspath_prepend(here / site)
        forget_installed_code()

    return install_package


@pytest.mark.parametrize("head", ["", "class A:", "def a():", "async def a():"])
def test_comments_docstrings_and_layout_do_not_count_and_statements_do(plugin, head):
    def fingerprint(*lines):
        return plugin(("\n    " if head else "\n").join([head, *lines])).fingerprint

    plain = fingerprint("x = 'a'", "y = 1")
    assert fingerprint('"""About."""', "# Why.", 'x = ( "a" )', "", "y = 1") == plain
    assert fingerprint("x = 'b'", "y = 1") != plain != fingerprint("x = 'a'", "y = 2")


@pytest.mark.parametrize(
    ("text", "followed"),
    [
        ("import helper", "helper.py"),
        ("from helper import x", "helper.py"),
        ("from . import helper", "helper.py"),
        ("from .helper import x", "helper.py"),
        ("def f():\n    import os, helper as h", "helper.py"),
        ("importlib.import_module('helper')", "helper.py"),
        ("import_module('helper', None)", "helper.py"),
        ("__import__('helper')", "helper.py"),
        ("import colorsys", "colorsys.py"),  # it hides the standard library's
        ("import pack.sub.leaf", "pack/__init__.py"),
        ("import pack.sub.leaf", "pack/sub/__init__.py"),
        ("from pack.sub import leaf", "pack/sub/leaf.py"),
        ("from .pack.sub import leaf", "pack/sub/leaf.py"),
        ("from no_init import leaf", "no_init/leaf.py"),
    ],
)
def test_an_imported_file_counts_and_is_shipped(plugin, write, text, followed):
    write("pack/sub/leaf.py", "")
    path = write(followed, "x = 1")
    before = plugin(text)
    write(followed, "x = 2")
    assert plugin(text).fingerprint != before.fingerprint
    assert (str(path), b"x = 1") in before.shipped.values()


def test_an_import_that_only_type_checkers_skip_counts(plugin, write):
    write("helper.py", "")
    assert "helper" in plugin("if TYPE_CHECKING:\n    pass\nelse:\n    import helper").shipped


@pytest.mark.parametrize(
    "text",
    ["", "if TYPE_CHECKING:\n    import helper", "print('helper')", "import_module('.helper', p)"],
)
def test_a_file_that_is_not_imported_does_not_count(plugin, write, text):
    before = plugin(text)
    write("helper.py", "x = 1")
    write("__init__.py", "x = 1")
    assert plugin(text) == before
    assert before.shipped["made_up"].text == b""


def test_relative_imports_and_cycles_are_followed_through_a_package(write, here):
    write("pack/__init__.py", "from . import first")
    write("pack/a/b/leaf.py", "from . import near\nfrom ..mid import x\nfrom ...far import x")
    write("pack/far.py", "import pack.a.b.leaf")
    for name in ("first", "a/b/near", "a/mid", "unused", "mid", "a/far"):
        write(f"pack/{name}.py", "")
    write("pack.py", "import hidden_by_the_package")
    inner = ["first", "far", "a", "a.mid", "a.b", "a.b.leaf", "a.b.near"]
    assert set(code_of("pack.a.b.leaf", here).shipped) == {"pack", *(f"pack.{n}" for n in inner)}


def test_a_helpers_own_imports_are_followed(plugin, write):
    write("helper.py", "from deeper import x")
    write("deeper.py", "x = 1")
    assert "deeper" in plugin("import helper").shipped


def test_two_helpers_that_swap_their_text_are_other_code(plugin, write):
    fingerprints = set()
    for names in ("ab", "ba"):
        for value, name in enumerate(names):
            write(f"{name}.py", f"x = {value}")
        fingerprints.add(plugin("import a, b").fingerprint)
    assert len(fingerprints) == 2


def test_what_has_no_file_of_the_users_is_passed_over(plugin, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "in_memory", ModuleType("in_memory"))
    write("helper.py", "")
    write("json/data.txt", "")
    found = plugin("import json, helper, __main__, in_memory, not_installed")
    assert (set(found.shipped), found.libraries) == ({"made_up", "made_up.my", "helper"}, {})


def test_a_library_counts_though_it_is_already_imported(plugin):
    assert plugin("import numpy").libraries == {"numpy": np.__version__}


def test_a_module_elsewhere_on_the_import_path_is_shipped(plugin, write, here, monkeypatch):
    path = write("elsewhere/far_helper.py", "x = 1")
    monkeypatch.syspath_prepend(path.parent)
    assert plugin("import far_helper").shipped["far_helper"] == (str(path), b"x = 1")


@pytest.mark.parametrize("site", ["site-packages", "dist-packages"])
def test_a_library_counts_by_its_version_and_is_not_shipped(plugin, write, install, site):
    write("helper.py", "")
    text = "import helper, a_library"
    install("a_library", "1", "x = 1", site)
    before = plugin(text)
    assert before.libraries == {"a_library": "1"}
    assert set(before.shipped) == {"made_up", "made_up.my", "helper"}
    install("a_library", "1", "x = 2", site)
    assert plugin(text) == before
    install("a_library", "2", "x = 1", site)
    assert plugin(text).fingerprint != before.fingerprint


@pytest.mark.parametrize("computing", [False, True])
def test_an_installed_plugins_text_counts_unless_it_is_a_computing_library(
    install, monkeypatch, computing
):
    if computing:
        monkeypatch.setitem(code.COMPUTING_LIBRARIES, "a_plugin", ("a_plugin",))
    install("a_plugin", "1", "x = 1")
    before = builtin_code("a_plugin")
    install("a_plugin", "1", "x = 2")
    assert (builtin_code("a_plugin") == before) == computing
    assert before.shipped == {}


def test_a_version_is_found_under_the_distributions_own_name(install, here, monkeypatch):
    assert version_of("sklearn") == metadata.version("scikit-learn")
    install("a_module", "3", distribution="other_name")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", [str(here / "site-packages")])
        assert (version_of("a_module"), version_of("absent")) == ("3", "")


@pytest.mark.parametrize("root", ["checkout", "site-packages"])
def test_our_own_modules_count_by_their_text_and_only_those_used(write, here, monkeypatch, root):
    monkeypatch.setattr(code, "OUR_ROOT", here / root)
    write(f"{root}/mixboost/a.py", "from mixboost.pack import b\nfrom mixboost.c import x")

    def counts(name):
        write(f"{root}/mixboost/{name}.py", "x = 1")
        before = code_of("mixboost.a")
        write(f"{root}/mixboost/{name}.py", "x = 2")
        assert before.shipped == before.libraries == {}
        return code_of("mixboost.a") != before

    names = ["pack/b", "c", "pack/__init__", "unused"]
    assert [name for name in names if counts(name)] == ["pack/b", "c"]


def test_a_syntax_error_names_its_file_and_line(plugin, write):
    write("helper.py", "x = 1\ndef")
    with pytest.raises(MixboostError, match=r"helper\.py, line 2"):
        plugin("import helper")
