"""What a server compiles once in its life, and a test would otherwise compile again for its own site."""

import functools
import os

import httpcore2
import jinja2
import sqlalchemy as sa
import werkzeug.routing.map
from werkzeug.routing import Rule
from werkzeug.routing.matcher import StateMachineMatcher

from copydesk_web.lean_routes import LeanFlask

MAX_STATEMENTS = 5000
MAX_MATCHERS = 8
TEMPLATES = "TEST_COMPILED_TEMPLATES"
"""The variable that names their folder."""


class _Statements:
    """SQLAlchemy's keys begin with the engine's own dialect. Here, engines of one sort share them."""

    def __init__(self):
        self._compiled = sa.util.LRUCache(MAX_STATEMENTS)

    def get(self, key):
        return self._compiled.get(self._shared(key))

    def __setitem__(self, key, compiled):
        self._compiled[self._shared(key)] = compiled

    @staticmethod
    def _shared(key):
        dialect, *statement = key
        return type(dialect), dialect._json_serializer, *statement


def share_statements():
    statements = _Statements()

    def make_sharing(make_engine, *arguments, **options):
        engine = make_engine(*arguments, **options)
        engine.update_execution_options(compiled_cache=statements)
        return engine

    sa.create_engine = functools.partial(make_sharing, sa.create_engine)
    sa.engine_from_config = functools.partial(make_sharing, sa.engine_from_config)


def share_templates():
    """With the processes that the tests fork. Jinja compiles a template again if its text has changed."""
    LeanFlask.jinja_options = {"bytecode_cache": jinja2.FileSystemBytecodeCache(os.environ[TEMPLATES])}


def share_routes():
    """Each app has its own rules and views. What Werkzeug derives from their addresses is shared."""
    _share_parsing()
    _share_builders()
    _share_matchers()


def _spelling(rule):
    return rule.rule, rule.subdomain, rule.host, rule.merge_slashes, repr(rule.defaults)


def _share_parsing():
    parse, parsed = Rule.compile, {}

    def parse_once(rule):
        if (key := _spelling(rule)) not in parsed:
            parse(rule)
            parsed[key] = rule._parts, rule._trace, rule._converters, rule.arguments
        rule._parts, rule._trace, rule._converters, rule.arguments = parsed[key]
        rule._build = rule._compile_builder(False).__get__(rule)
        rule._build_unknown = rule._compile_builder(True).__get__(rule)

    LeanFlask.url_rule_class.compile = parse_once


def _share_builders():
    build, built = Rule._compile_builder, {}

    def build_once(rule, append_unknown=True):
        if (key := (*_spelling(rule), append_unknown)) not in built:
            built[key] = build(rule, append_unknown)
        return built[key]

    Rule._compile_builder = build_once


def _share_matchers():
    roots = sa.util.LRUCache(MAX_MATCHERS)

    class Matcher(StateMachineMatcher):
        def __init__(self, merge_slashes):
            super().__init__(merge_slashes)
            self._added = []

        def add(self, rule):
            self._added.append(rule)

        def update(self):
            key = tuple(map(_meaning, self._added))
            if not (root := roots.get(key)):
                matcher = StateMachineMatcher(self.merge_slashes)
                for rule in self._added:
                    matcher.add(rule)
                matcher.update()
                root = roots[key] = matcher._root
            self._root = root

    werkzeug.routing.map.StateMachineMatcher = Matcher


def _meaning(rule):
    options = rule.websocket, rule.strict_slashes, getattr(rule, "provide_automatic_options", None)
    return *_spelling(rule), rule.endpoint, frozenset(rule.methods or ()), *options


def share_trusted_certificates():
    """Each client of httpx would read them all again, though it only ever speaks plain HTTP."""
    make = httpcore2.default_ssl_context
    kept = functools.cache(lambda *_, **options: make(**options))
    httpcore2.default_ssl_context = lambda **options: kept(
        os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), **options
    )
