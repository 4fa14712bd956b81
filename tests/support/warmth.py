"""What a server compiles once in its life, and a test would otherwise compile again for its own site."""

import functools
import os

import jinja2
import sqlalchemy as sa

from copydesk_web.lean_routes import LeanFlask

MAX_STATEMENTS = 5000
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


def share_parsed_routes():
    rule_class, parsed = LeanFlask.url_rule_class, {}
    parse = rule_class.compile

    def parse_once(rule):
        key = rule.rule, rule.subdomain, rule.host, rule.merge_slashes, *rule.arguments
        if key not in parsed:
            parse(rule)
            parsed[key] = rule._parts, rule._trace, rule._converters, rule.arguments
        rule._parts, rule._trace, rule._converters, rule.arguments = parsed[key]
        rule._build = rule._compile_builder(False).__get__(rule)
        rule._build_unknown = rule._compile_builder(True).__get__(rule)

    rule_class.compile = parse_once
