"""Sites that deploy to each other in one process."""

import json
from uuid import uuid4

from copydesk.accounts.users import Group
from copydesk.definitions.lookup import find_record
from copydesk.definitions.secrets import revealed_settings
from copydesk_deploy.plan import Request, Rollback, Selection
from copydesk_deploy.service import Deploys
from support.evals import says
from support.site import Desk, kind_named

KEY = "sk-a-literal-key"
ENDPOINT = "http://127.0.0.1:9/v1"


class Stage(Desk):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.deploys = Deploys(self.core, self.admin)

    def export(self, **selection):
        files = self.deploys.export(Selection(**selection)).files
        return {name: text for name, text in files.items() if not name.endswith(".jsonschema")}

    def plan(self, files, **options):
        return self.deploys.plan(Request(files=files, **options))

    def deploy(self, files, outcome="applied", **options):
        """Apply, and check that a refusal has written nothing."""
        before = self.snapshot()
        plan = self.deploys.apply(Request(files=files, **options))
        assert plan.outcome == outcome, (plan.problems, plan.conflicts)
        assert outcome == "applied" or self.snapshot() == before
        return plan

    def roll_back(self, outcome="applied", **options):
        before = self.snapshot()
        plan = self.deploys.roll_back(Rollback(**options))
        assert plan.outcome == outcome, (plan.problems, plan.conflicts)
        assert outcome == "applied" or self.snapshot() == before
        return plan

    def snapshot(self):
        with self.core.database.read() as uow:
            rows = uow.definitions.everything(), uow.deployments.bases()
            return [sorted(each, key=lambda row: row.id) for each in rows], uow.deployments.listing(0, 100)

    def get(self, kind, key):
        found = self.core.definitions.find(self.admin, kind_named(kind), key)
        return found and found.document()

    def delete(self, kind, key):
        self.core.definitions.delete(self.admin, kind_named(kind), key)

    def configure(self, alias, **config):
        self.change("agent", alias, config=self.get("agent", alias)["config"] | config)

    def set_settings(self, alias="llm", **settings):
        self.change("connection", alias, settings=self.get("connection", alias)["settings"] | settings)

    def key(self, alias="llm"):
        """What the connection's provider would be given."""
        with self.core.database.read() as uow:
            return revealed_settings(self.core.vault, find_record(uow, kind_named("connection"), alias))[
                "apiKey"
            ]

    def add_group(self, alias):
        return str(self.core.accounts.groups.create(self.admin, Group(alias=alias, name=alias)).id)

    def add_model(self, key=KEY):
        """The connection `llm`, and the profile `fast`, whose id this returns."""
        link = self.define(
            "connection", "llm", providerId="openai", settings={"endpoint": ENDPOINT, "apiKey": key}
        )
        model = {"providerId": "openai", "modelId": "small"}
        return self.define("profile", "fast", capability="Chat", connectionId=link, model=model)

    def add_everything(self):
        """One definition of each kind, and the agent `sub` with every field set."""
        profile, group = self.add_model(), self.add_group("interns")
        resource = {
            "resourceTypeId": "text",
            "name": "Spelling",
            "settings": {"content": "Write okay.\nNot OK."},
        }
        context = self.define("context", "voice", resources=[resource])
        rule = {
            "evaluatorId": "llm-judge",
            "name": "Polite",
            "config": {"profileId": profile, "evaluationCriteria": "Polite?"},
        }
        guardrail = self.define("guardrail", "manners", rules=[rule])
        self.change(
            "profile",
            "fast",
            settings={"temperature": 0.2, "guardrailIds": [guardrail]},
            price={"input": 1, "output": 2},
        )
        self.change("settings", kind_named("settings").only_id, classifierChatProfileId=profile)
        self.define(
            "prompt", "kicker", instructions="Label {{lede}}", profileId=profile, contextIds=[context]
        )
        config = {
            "$type": "standard",
            "instructions": "Tighten copy.\nKeep links.\r\nSay “café”.\n",
            "contextIds": [context, str(uuid4())],
            "allowedToolIds": ["get_content"],
            "allowedToolScopeIds": ["search"],
            "outputSchema": {
                "type": "object",
                "properties": {"why": {"type": "string"}, "answer": {"type": "string"}},
            },
            "userGroupPermissions": {group: {"deniedToolScopeIds": ["search"]}},
            "maxSteps": 7,
        }
        agent = self.define(
            "agent",
            "sub",
            description="First",
            profileId=profile,
            guardrailIds=[guardrail],
            surfaceIds=["copilot"],
            scope={"allowRules": [{"sections": ["content"]}]},
            config=config,
            tags=["copy"],
            groupIds=[group],
            openToMembers=True,
            applyAtOnce=True,
            budget={"tokens": 1000, "period": "day"},
            runBudget={"cost": 0.5},
        )
        self.define(
            "agent",
            "flow",
            agentType="orchestrated",
            config={"$type": "orchestrated", "workflowId": "rename"},
        )
        task = {"testFeatureId": "agent", "testTargetId": agent, "testFeatureConfig": {"message": "Hi"}}
        self.define(
            "test",
            "polite",
            **task,
            graders=[says("hello")],
            variations=[{"name": "Fast", "profileId": profile}],
        )


def edited(files, name, /, **keys):
    """The files, with these keys of one replaced. `...` removes a key."""
    content = {key: value for key, value in (json.loads(files[name]) | keys).items() if value is not ...}
    return files | {name: json.dumps(content)}


def by_hand(kind, alias, **keys):
    return {
        f"{kind}.{alias}.json": json.dumps(
            {"formatVersion": 1, "kind": kind, "alias": alias, "name": alias, **keys}
        )
    }


def without(files, *names):
    assert set(names) <= files.keys()
    return {name: text for name, text in files.items() if name not in names}


def actions(plan):
    return [f"{change.action} {change.kind}.{change.alias}" for change in plan.changes]


def codes(findings):
    return [finding.code for finding in findings]
