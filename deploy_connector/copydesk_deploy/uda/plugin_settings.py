"""The objects whose keys a provider, an evaluator or a resource type defines."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any

from copydesk.contexts.context import RESOURCE_TYPES
from copydesk.plugins.registry import Registry
from copydesk.providers.connections import CONNECTION, Connection
from copydesk.values import ABSENT
from copydesk.vault import is_reference
from copydesk_deploy.uda.codecs import Codec
from copydesk_deploy.uda.deriving import Deriver
from copydesk_deploy.uda.findings import Findings, Place
from copydesk_deploy.uda.records import Member, Record
from copydesk_deploy.uda.secrets import ENCRYPTED, is_literal, sift

# Umbraco's providers have these, in this order. Any other setting is written only when it is set.
_USUAL_SETTINGS = ("apiKey", "organizationId", "endpoint")


def connection_settings(provider_id: str, registry: Registry) -> Codec:
    provider = registry.providers.get(provider_id)
    shape: type | None = provider.settings if provider else None
    return _ConnectionSettings(provider_id, _provider_record(shape) if shape else None)


def rule_config(evaluator_id: str, registry: Registry) -> Codec:
    evaluator = registry.evaluators.get(evaluator_id)
    return _Settings(_record(evaluator.config) if evaluator else None)


def resource_settings(resource_type_id: str, registry: Registry) -> Codec:
    shape = RESOURCE_TYPES.get(resource_type_id)
    return _Settings(_record(shape) if shape else None)


@dataclass(frozen=True)
class _Settings(Codec):
    record: Record | None
    """None if the plugin is not installed. It may arrive later, so every key is kept."""

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        if not isinstance(value, dict):
            return findings.fault(place, "Must be an object.")
        if self.record is None:
            return sift(value, place, findings)
        # The record sifts the keys that it does not know.
        sifted = {
            key: sift(held, (*place, key), findings) if self.record.member(key) else held
            for key, held in value.items()
        }
        return self.record.read(_present(sifted), place, findings)

    def write(self, value: Any, registry: Registry) -> Any:
        return self.record.write(value, registry) if self.record else value


@dataclass(frozen=True)
class _ConnectionSettings(Codec):
    provider_id: str
    record: Record | None

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        if not isinstance(value, dict):
            return findings.fault(place, "Must be an object.")
        sifted = _present(
            {key: self._sift(key, held, (*place, key), findings) for key, held in value.items()}
        )
        return self.record.read(sifted, place, findings) if self.record else sifted

    def write(self, value: Any, registry: Registry) -> Any:
        if self.record:
            return self.record.write(value, registry)
        return dict(sorted(value.items(), key=lambda setting: _rank(setting[0])))

    def _sift(self, spelled: str, held: Any, place: Place, findings: Findings) -> Any:
        member = self.record.member(spelled) if self.record else None
        if self.record and not member:
            return sift(held, place, findings, name=spelled)
        key = member.name if member else spelled
        if is_literal(held) and not held.startswith(ENCRYPTED):
            alone = Connection(provider_id=self.provider_id, settings={key: held})
            if CONNECTION.secrets(alone, findings.registry):
                findings.secret_places.append(place)
                return held
        return sift(held, place, findings, name=key, secret=False if member else None)


@dataclass(frozen=True)
class _OrReference(Codec):
    """A `$Name` may stand for a setting of any type."""

    codec: Codec

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        return value if is_reference(value) else self.codec.read(value, place, findings)

    def write(self, value: Any, registry: Registry) -> Any:
        return value if is_reference(value) else self.codec.write(value, registry)


@functools.cache
def _record(shape: type) -> Record:
    return Record(tuple(Deriver().members(shape).values()), every_key_matters=True)


@functools.cache
def _provider_record(shape: type) -> Record:
    members = sorted(_record(shape).members, key=lambda member: _rank(member.name))
    return Record(tuple(map(_provider_member, members)), every_key_matters=True)


def _provider_member(member: Member) -> Member:
    assert isinstance(member.codec, Codec)
    always_written = member.name in _USUAL_SETTINGS and member.default is not None
    return dataclasses.replace(
        member,
        codec=_OrReference(member.codec),
        # Umbraco leaves encrypted values out, and the site may have its own.
        required=False,
        omitted=ABSENT if always_written else member.default,
    )


def _rank(key: str) -> int:
    return _USUAL_SETTINGS.index(key) if key in _USUAL_SETTINGS else len(_USUAL_SETTINGS)


def _present(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not ABSENT}
