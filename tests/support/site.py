"""The public test site, opened up for tests of what is behind it."""

from typing import ClassVar
from uuid import UUID

from copydesk import Workflow, hookimpl, schemas
from copydesk.accounts.actor import Actor
from copydesk.accounts.users import Group, NewUser, Role
from copydesk.definitions.kinds import KINDS
from copydesk.opening import prepare_home
from copydesk.policy import POLICY_ID
from copydesk.runs.run import RunRequest
from copydesk.testing import TestSite
from copydesk.vault import Vault
from copydesk_persistence.tables.records import audit_log


class Desk(TestSite):
    set_up_databases: ClassVar[set[str]] = set()
    """The URLs of those that are as `init` leaves them, and that no site has opened."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.core, self.admin = self._site, self._admin
        self.sets, self.finish = self.core.change_sets, self._finish

    def _prepare(self, config):
        if config.database_url not in self.set_up_databases or (config.home / "plugins").exists():
            return super()._prepare(config)
        self.set_up_databases.remove(config.database_url)
        prepare_home(config, create=True)
        Vault(config.home).create_key()
        return True

    def add_user(self, name, role="editor", password=None, **group):
        """With any of a group's fields, the user gets a group of their own."""
        groups = (
            [self.core.accounts.groups.create(self.admin, Group(alias=name, name=name, **group))]
            if group
            else []
        )
        new = NewUser(username=name, role=Role(role), groups=[g.alias for g in groups], password=password)
        return Actor(self.core.accounts.users.create(self.admin, new))

    def add_workflow(self, run, alias="flow", **options):
        options.setdefault("scopes", ("content-write",))
        self.core.registry.workflows[alias] = Workflow(id=alias, name=alias, run=run, **options)
        self.add_agent(alias, workflowId=alias)

    def add_tools(self, *tools):
        self.core.registry.tools.update({tool.id: tool for tool in tools})

    def define(self, kind, alias, actor=None, **fields):
        """Create a definition, and return its id as text."""
        document = {"alias": alias, "name": alias, **fields}
        return str(self.core.definitions.create(actor or self.admin, kind_named(kind), document).id)

    def add_profile(self, alias, **fields):
        """Another profile of the scripted model, whose model id is its alias."""
        connection = self.core.definitions.get(self.admin, kind_named("connection"), "scripted")
        model = {"providerId": "scripted", "modelId": alias}
        return self.define(
            "profile", alias, capability="Chat", connectionId=str(connection.id), model=model, **fields
        )

    def guard(self, *rules, agent="assistant"):
        """Give an agent a guardrail. A rule is a phase, an action and a pattern."""
        rules = [
            {
                "name": f"rule {n}",
                "evaluatorId": "regex",
                "phase": phase,
                "action": action,
                "config": {"pattern": pattern},
            }
            for n, (phase, action, pattern) in enumerate(rules, 1)
        ]
        self.change("agent", agent, guardrailIds=[self.define("guardrail", f"{agent}-rules", rules=rules)])

    def set_policy(self, **fields):
        self.change("policy", POLICY_ID, **fields)

    def audited(self, kind):
        """The entries of one kind, whole, oldest first."""
        with self.core.database.transaction(writing=False) as connection:
            query = audit_log.select().where(audit_log.c.kind == kind).order_by(audit_log.c.start_time)
            return connection.execute(query).all()

    def change(self, kind, key, **fields):
        kind = kind_named(kind)
        document = self.core.definitions.get(self.admin, kind, key).document()
        return self.core.definitions.replace(self.admin, kind, key, document | fields)

    def start(self, agent, prompt="", actor=None, **options):
        request = schemas.load(RunRequest, {"agent": agent, "prompt": prompt, **options}, "The run")
        return self.core.runs.start(actor or self.admin, request)

    def stage(self, *steps, actor=None):
        """Run each function on the content as a step of one run, and return its change set's id."""

        def work(flow):
            for number, edit in enumerate(steps):
                flow.step(str(number), lambda step, edit=edit: (edit(step.content), None)[1])

        alias = f"stager{len(self.core.registry.workflows)}"
        self.add_workflow(work, alias)
        run = self.finish(self.start(alias, actor=actor))
        assert run["status"] == "completed", run["error"]
        return run["changeSetId"] and UUID(run["changeSetId"])

    def changes(self, set_id):
        return self.sets.changes(self.admin, UUID(str(set_id))).items

    def edit(self, path, **fields):
        page = self.page(path)
        return self.core.content.edit(self.admin, page.id, page.version, fields)

    def pages(self):
        return {page.path: page.fields for page in self.core.content.listing(self.admin, take=10_000).items}

    def events(self, run):
        return [event for batch in self.core.runs.follow(self.admin, UUID(run["id"])) for event in batch]

    def items(self, run):
        return {item.item: item for item in self.core.runs.items(self.admin, UUID(run["id"])).items}


def kind_named(name):
    return next(kind for kind in KINDS if kind.name == name)


def offering(**tables):
    """A plugin that registers these: `offering(tools=[...])`."""
    hooks = {
        f"register_{name}": hookimpl(lambda self, *, given=given: given) for name, given in tables.items()
    }
    return type("Offering", (), hooks)()


def write_tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read_tree(folder):
    return {
        f.relative_to(folder).as_posix(): f.read_bytes().decode() for f in folder.rglob("*") if f.is_file()
    }
