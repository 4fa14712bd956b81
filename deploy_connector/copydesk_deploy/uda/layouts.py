"""The keys of each kind's file, in Umbraco's order. Fields that it lacks follow, when they are set."""

import typing
from dataclasses import dataclass, replace
from typing import Any

from copydesk.agents.agent import AGENT, OrchestratedConfig, Scope, StandardConfig
from copydesk.contexts.context import CONTEXT, Resource
from copydesk.definitions.definition import Kind
from copydesk.guardrails.guardrail import GUARDRAIL, Rule
from copydesk.plugins.registry import Registry
from copydesk.prompts.prompt import PROMPT, PromptScope
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE, SETTINGS, Capability, ModelReference
from copydesk.values import ABSENT
from copydesk_deploy.uda import codecs, plugin_settings
from copydesk_deploy.uda.codecs import Choice, Codec, ListOf
from copydesk_deploy.uda.deriving import Deriver, pascal
from copydesk_deploy.uda.findings import Findings, Place
from copydesk_deploy.uda.records import Chosen, InString, Member, Record

ENVELOPE = ("Udi", "Dependencies", "__type", "__version")
BETA1_KEYS = (
    "ContextIds",
    "AllowedToolIds",
    "AllowedToolScopeIds",
    "UserGroupPermissions",
    "Instructions",
    "Content",
)

_NAME = Member(name="Name", key="name", codec=codecs.TEXT, required=True)
_ALIAS = Member(name="Alias", key="alias", codec=codecs.TEXT, required=True)


class _Fields:
    """Hands out the fields of a kind as members, and then those that were not asked for."""

    def __init__(self, kind: Kind[Any]) -> None:
        self.deriver = Deriver(pascal, kind.own_keys)
        self._left = {key: _as_udi(member) for key, member in self.deriver.members(kind.body).items()}

    def take(self, key: str, **changes: Any) -> Member:
        """Deploy leaves out a null, a 0 or a false at the top level, whatever the field's default."""
        member = self._left.pop(key)
        if member.nullable:
            member = replace(member, omitted=None)
        elif member.codec in (codecs.FLAG, codecs.WHOLE_NUMBER):
            nothing = False if member.codec == codecs.FLAG else 0
            member = replace(member, omitted=nothing, implied=nothing)
        return replace(member, **changes)

    def take_each(self, *keys: str) -> list[Member]:
        return [self.take(key) for key in keys]

    def layout(self, *members: Member) -> Record:
        rest = (replace(member, omitted=member.default) for member in self._left.values())
        return Record((_NAME, _ALIAS, *members, *rest), ignored=ENVELOPE)

    def scope(self, cls: type) -> Member:
        """A rule that loses a condition matches more."""
        return self.take(
            "scope", codec=replace(self.deriver.inside("scope"), every_key_matters=True).record(cls)
        )


def _as_udi(member: Member) -> Member:
    codec = member.codec.codec if isinstance(member.codec, codecs.Nullable) else member.codec
    if isinstance(codec, codecs.Guid) and codec.needs:
        return replace(member, name=member.name.removesuffix("Id") + "Udi", codec=codecs.Udi(codec.needs))
    return member


def _connection() -> Record:
    fields = _Fields(CONNECTION)
    return fields.layout(
        fields.take("providerId"),
        fields.take("settings", codec=Chosen("providerId", plugin_settings.connection_settings)),
        fields.take("isActive"),
    )


@dataclass(frozen=True)
class _ProfileSettings(Codec):
    record: Record

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        """Older releases write `{}` for every profile, which means that it has none."""
        settings = self.record.read(value, place, findings)
        return settings if settings is ABSENT or settings.keys() - {"$type"} else None

    def write(self, value: Any, registry: Registry) -> Any:
        return self.record.write(value, registry)


def _profile() -> Record:
    fields, capabilities = _Fields(PROFILE), typing.get_args(Capability)
    deriver = Deriver(own_keys=PROFILE.own_keys).inside("settings")
    shapes = typing.get_args(typing.get_type_hints(PROFILE.body)["settings"])
    records = {shape.TYPE.casefold(): deriver.record(shape) for shape in shapes if hasattr(shape, "TYPE")}
    no_settings = Record((), every_key_matters=True)
    model = fields.take("model")
    return fields.layout(
        fields.take(
            "capability", codec=Choice(capabilities, range(len(capabilities))), omitted="Chat", implied="Chat"
        ),
        *(
            replace(member, name=model.name + member.name, within=model.key)
            for member in fields.deriver.inside("model").members(ModelReference).values()
        ),
        fields.take("connectionId"),
        fields.take(
            "settings",
            codec=Chosen("capability", lambda name, _: _ProfileSettings(records.get(name, no_settings))),
        ),
        fields.take("tags"),
    )


def _context(settings_name: str, synonym: str) -> Record:
    fields = _Fields(CONTEXT)
    members = fields.deriver.inside("resources").members(Resource)
    members["settings"] = replace(
        members["settings"],
        name=settings_name,
        synonym=synonym,
        codec=Chosen("resourceTypeId", plugin_settings.resource_settings),
    )
    return fields.layout(fields.take("resources", codec=ListOf(Record(tuple(members.values()))), omitted=[]))


def _guardrail() -> Record:
    fields = _Fields(GUARDRAIL)
    rule: list[Member] = []
    for key, member in fields.deriver.inside("rules").members(Rule).items():
        if key == "config":
            rule.append(replace(member, codec=Chosen("evaluatorId", plugin_settings.rule_config)))
            rule += [Member(name="GuardrailName"), Member(name="GuardrailId")]
        else:
            rule.append(member)
    return fields.layout(fields.take("rules", codec=ListOf(Record(tuple(rule))), omitted=[]))


def _prompt() -> Record:
    fields = _Fields(PROMPT)
    return fields.layout(
        *fields.take_each("description", "instructions", "profileId", "contextIds", "guardrailIds", "tags"),
        *fields.take_each("isActive", "includeEntityContext", "optionCount"),
        fields.scope(PromptScope),
    )


def _settings() -> Record:
    """Its name is its own Udi, and says nothing."""
    members = tuple(member for member in _Fields(SETTINGS).layout().members if member not in (_NAME, _ALIAS))
    later_releases = ("DefaultImageGenerationProfileUdi", "DefaultDecisionProfileUdi")
    return Record(members, ignored=(*ENVELOPE, "Name", "Alias", *later_releases))


def _agent_configs() -> dict[str, Codec]:
    deriver = Deriver(own_keys=AGENT.own_keys).inside("config")
    standard, orchestrated = deriver.members(StandardConfig), deriver.members(OrchestratedConfig)
    orchestrated["settings"] = replace(orchestrated["settings"], codec=codecs.Sifted())
    return {
        cls.TYPE: InString(Record(tuple(own.values()), tag=cls.TYPE, misplaced=(*other, "guardrailIds")))
        for cls, own, other in (
            (StandardConfig, standard, orchestrated),
            (OrchestratedConfig, orchestrated, standard),
        )
    }


def _agent_type(fields: _Fields, **changes: Any) -> Member:
    names = (StandardConfig.TYPE, OrchestratedConfig.TYPE)
    codec = Choice(names, tuple(map(pascal, names)))
    return fields.take("agentType", codec=codec, implied=StandardConfig.TYPE, **changes)


def _agent() -> Record:
    fields, configs = _Fields(AGENT), _agent_configs()
    layout = fields.layout(
        *fields.take_each("description", "profileId"),
        _agent_type(fields),
        fields.take("config", codec=Chosen("agentType", lambda name, _: configs[name])),
        *fields.take_each("guardrailIds", "surfaceIds"),
        fields.scope(Scope),
        fields.take("isActive"),
    )
    return replace(layout, misplaced=BETA1_KEYS)


def _beta1_agent() -> Record:
    fields = _Fields(AGENT)
    within = fields.take("config").key
    config = {
        key: replace(member, within=within)
        for key, member in fields.deriver.inside("config").members(StandardConfig).items()
    }
    permissions = config.pop("userGroupPermissions")
    assert isinstance(permissions.codec, codecs.MapOf)
    layout = fields.layout(
        *fields.take_each("description", "profileId"),
        _agent_type(fields, omitted=StandardConfig.TYPE),
        config.pop("contextIds"),
        fields.take("guardrailIds", omitted=[]),
        fields.take("surfaceIds"),
        fields.scope(Scope),
        config.pop("allowedToolIds"),
        config.pop("allowedToolScopeIds"),
        replace(permissions, codec=replace(permissions.codec, key=codecs.GuidOrAlias()), omitted={}),
        replace(config.pop("instructions"), synonym="Content", omitted=None),
        fields.take("isActive"),
        *(replace(member, omitted=member.default) for member in config.values()),
    )
    return replace(layout, ignored=(*ENVELOPE, "Config"))


CURRENT = {
    "connection": _connection(),
    "profile": _profile(),
    "context": _context("Settings", synonym="Data"),
    "guardrail": _guardrail(),
    "prompt": _prompt(),
    "agent": _agent(),
    "settings": _settings(),
}
BETA1_AGENT = _beta1_agent()
"""It has no `Config`, and names groups by their aliases."""
BETA2_CONTEXT = _context("Data", synonym="Settings")
