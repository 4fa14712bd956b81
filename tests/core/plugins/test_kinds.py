"""Kinds of definition that plugins add."""

import dataclasses
from dataclasses import dataclass, field
from typing import Annotated, Literal
from uuid import UUID

import pytest

from copydesk import DefinitionKind, Secret, ToolContext, Workflow, refers_to, tool
from copydesk.errors import InUse, InvalidInput
from copydesk.plugins.loader import load_plugins
from copydesk.testing import call
from support.site import Desk, kind_named, offering


@dataclass
class Source:
    name: str
    context_ids: Annotated[list[UUID], refers_to("context")]


@dataclass
class Term:
    meaning: str
    sources: list[Source] = field(default_factory=list)


@dataclass
class Tree:
    children: "list[Tree]"


TERM = DefinitionKind(name="term", body=Term)
TABOO = DefinitionKind(name="taboo", body=Term, admins_only=True)


@tool(scope="style")
def look_up(context: ToolContext, alias: str) -> str:
    """Say what a term means."""
    return context.definitions.get(TERM, alias).body.meaning


PLUGIN = offering(kinds=[TERM, TABOO], tools=[look_up])


@pytest.fixture
def site(tmp_path):
    with Desk(tmp_path, plugins=[PLUGIN]) as opened:
        yield opened


def add_term(site, alias, **fields):
    document = {"alias": alias, "name": alias.title(), "meaning": f"About {alias}.", **fields}
    return site.core.definitions.create(site.admin, site.core.registry.kinds["term"], document)


def holding(hint, name="part", **options):
    return dataclasses.make_dataclass("Body", [(name, hint, field(**options))])


@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        *((name, Term, "must match") for name in ("Term", "", "a/b", "1st", "a" * 41, "term\n", None)),
        *((name, Term, "already among the kinds") for name in ("agent", "policy", "term")),
        *((name, Term, "something else") for name in ("run", "setting", "group", "overrides", "deploy")),
        ("k", dict, "must be a dataclass"),
        ("k", Term("an instance"), "must be a dataclass"),
        ("k", holding(set[str]), "cannot have the type"),
        ("k", holding(int | str), "cannot have the type"),
        ("k", holding(Literal[1, 2]), "must be texts"),
        ("k", holding(str, init=False), "init=False"),
        ("k", Tree, "cannot hold itself"),
        *(
            ("k", holding(str, name), "needs another name")
            for name in ("id", "alias", "name", "Version", "personal", "date_created", "dataclass", "kind")
        ),
        ("k", holding(Annotated[str, Secret]), "cannot be a Secret"),
        ("k", holding(dict[str, holding(Annotated[str, Secret] | None)]), "cannot be a Secret"),
        ("k", holding(Annotated[str, refers_to("agent")]), "refers_to must mark"),
        ("k", holding(list[Annotated[UUID, refers_to("agent")]]), "refers_to must mark"),
        ("k", holding(dict[str, Source]), "refers_to must mark"),
    ],
)
def test_a_plugin_with_a_faulty_kind_is_reported_and_skipped(tmp_path, name, body, reason):
    faulty = offering(kinds=[DefinitionKind(name="sound", body=Term), DefinitionKind(name=name, body=body)])
    registry = load_plugins(tmp_path, [PLUGIN, faulty])
    (problem,) = registry.problems
    assert reason in problem
    assert list(registry.kinds)[-2:] == ["term", "taboo"]


def test_what_it_refers_to_must_exist_and_stay(site):
    with pytest.raises(InvalidInput, match=r"sources\.0\.contextIds: The site has no context"):
        add_term(site, "em", sources=[{"name": "Guide", "contextIds": [str(UUID(int=1))]}])
    add_term(site, "em", sources=[{"name": "Guide", "contextIds": [site.define("context", "guide")]}])
    with pytest.raises(InUse, match="the term 'em'"):
        site.core.definitions.delete(site.admin, kind_named("context"), "guide")


def test_a_tool_reads_one(site):
    add_term(site, "em")
    site.add_agent("stylist", allowedToolIds=["look_up"])
    site.model.script(call("look_up", alias="EM"), call("look_up", alias="en"), "Done.")
    site.run("stylist", "What is an em?")
    found, missing = (each.text for each in site.model.requests[-1].messages if each.role == "tool")
    assert found == "About em."
    assert missing.startswith("Error: There is no term 'en'.")


def test_a_workflow_reads_all(tmp_path, database_url):
    def read(step):
        return [
            [str(each.id), each.alias, each.name, each.body.meaning] for each in step.definitions.all(TERM)
        ]

    with Desk(tmp_path, plugins=[PLUGIN], database_url=database_url) as site:
        en, em = (str(add_term(site, alias).id) for alias in ("en", "em"))
        site.add_workflow(lambda flow: flow.step("read", read))
        assert site.run("flow")["output"] == [[em, "em", "Em", "About em."], [en, "en", "En", "About en."]]


@pytest.mark.parametrize(
    ("role", "kind", "code"),
    [
        ("editor", TERM, None),
        ("admin", TABOO, None),
        ("editor", TABOO, "forbidden"),
        ("editor", dataclasses.replace(TABOO, admins_only=False), "forbidden"),
        ("member", TERM, "forbidden"),
        ("admin", DefinitionKind(name="connection", body=Term), "failed"),
        ("admin", DefinitionKind(name="unregistered", body=Term), "failed"),
    ],
)
def test_a_run_reads_only_what_its_user_may(site, role, kind, code):
    site.add_workflow(lambda flow: flow.step("read", lambda step: len(step.definitions.all(kind))))
    site.change("agent", "flow", openToMembers=True)
    run = site.finish(site.start("flow", actor=site.add_user("eve", role)))
    assert (run["error"] and run["error"]["code"]) == code


def test_definitions_outlast_their_plugin_and_do_no_harm(tmp_path):
    with Desk(tmp_path, plugins=[PLUGIN]) as site:
        term = add_term(site, "em")
    with Desk(tmp_path) as site:
        site.model.script("Hello.")
        assert site.run("assistant", "Hello?")["output"] == "Hello."
        for kind in site.core.registry.kinds.values():
            assert site.core.definitions.find(site.admin, kind, term.id) is None
    with Desk(tmp_path, plugins=[PLUGIN]) as site:
        assert site.core.definitions.get(site.admin, site.core.registry.kinds["term"], "em") == term


def test_nothing_else_that_is_exported_can_hold_a_secret(tmp_path):
    shape, names = holding(Annotated[str, Secret]), {"id": "x", "name": "X"}
    evaluator = dataclasses.replace(load_plugins(tmp_path).evaluators["contains"], **names, config=shape)
    for offer in {"evaluators": [evaluator]}, {"workflows": [Workflow(**names, run=print, settings=shape)]}:
        (problem,) = load_plugins(tmp_path, [offering(**offer)]).problems
        assert "cannot be a Secret" in problem
