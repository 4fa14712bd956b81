"""How each type of value goes from a file to a document and back. Nothing is coerced."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk.plugins.registry import Registry
from copydesk_deploy.uda.findings import Findings, Place
from copydesk_deploy.uda.identity import PREFIX, parse_udi, udi
from copydesk_deploy.uda.rendering import Fields
from copydesk_deploy.uda.secrets import sift

_GUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class Codec:
    """On its own, any JSON, passed through as it is."""

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        """The document's form of the value, or ABSENT if it has none."""
        return value

    def write(self, value: Any, registry: Registry) -> Any:
        """The file's form of a value that is not null."""
        return value


class Sifted(Codec):
    """Any JSON, without the secrets in it."""

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        return sift(value, place, findings)


@dataclass(frozen=True)
class Scalar(Codec):
    types: tuple[type, ...]
    described: str

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        return value if type(value) in self.types else findings.fault(place, f"Must be {self.described}.")


TEXT = Scalar((str,), "text")
FLAG = Scalar((bool,), "true or false")
WHOLE_NUMBER = Scalar((int,), "a whole number")
NUMBER = Scalar((int, float), "a number")


@dataclass(frozen=True)
class Guid(Codec):
    needs: str | None = None
    """The kind that it refers to, if that makes a dependency."""

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        if not (isinstance(value, str) and _GUID.fullmatch(value)):
            return findings.fault(place, "Must be a GUID, with its hyphens.")
        if self.needs:
            findings.needed.add(udi(self.needs, UUID(value)))
        return value.lower()


class GuidOrAlias(Guid):
    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        return value.lower() if _GUID.fullmatch(value) else value


@dataclass(frozen=True)
class Udi(Codec):
    kind: str

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        parsed = parse_udi(value)
        if parsed is None or parsed[0] != PREFIX + self.kind:
            return findings.fault(place, f"Must be umb://{PREFIX}{self.kind}/ and 32 hexadecimal digits.")
        findings.needed.add(udi(self.kind, parsed[1]))
        return str(parsed[1])

    def write(self, value: Any, registry: Registry) -> Any:
        return udi(self.kind, UUID(value))


@dataclass(frozen=True)
class Choice(Codec):
    """Read by its name in any case, or by what Umbraco writes for it."""

    names: Sequence[str]
    written: Sequence[str | int]

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        for name, written in zip(self.names, self.written, strict=True):
            if value.lower() == name.lower() if isinstance(value, str) else repr(value) == repr(written):
                return name
        choices = ", ".join(
            written if isinstance(written, str) else f"{written} ({name})"
            for name, written in zip(self.names, self.written, strict=True)
        )
        # What stands among a connection's settings may be a key, pasted into the wrong line.
        given = "" if findings.holds_credentials or isinstance(value, dict | list) else f", not {value!r:.80}"
        return findings.fault(place, f"Must be one of {choices}{given}.")

    def write(self, value: Any, registry: Registry) -> Any:
        return self.written[self.names.index(value)] if value in self.names else value


@dataclass(frozen=True)
class Nullable(Codec):
    """An item that may be null. For a member of an object, `Record` sees to that."""

    codec: Codec

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        return None if value is None else self.codec.read(value, place, findings)

    def write(self, value: Any, registry: Registry) -> Any:
        return None if value is None else self.codec.write(value, registry)


@dataclass(frozen=True)
class ListOf(Codec):
    item: Codec

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        if not isinstance(value, list):
            return findings.fault(place, "Must be a list.")
        return [self.item.read(item, (*place, number), findings) for number, item in enumerate(value)]

    def write(self, value: Any, registry: Registry) -> Any:
        return [self.item.write(item, registry) for item in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class MapOf(Codec):
    key: Codec
    item: Codec

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        if not isinstance(value, dict):
            return findings.fault(place, "Must be an object.")
        items: dict[str, Any] = {}
        spellings: dict[str, str] = {}
        for spelled, item in value.items():
            key = self.key.read(spelled, (*place, spelled), findings)
            if isinstance(self.key, Guid) and spellings.setdefault(spelled.lower(), spelled) != spelled:
                findings.fault((*place, spelled), "It is there twice. Keep one.")
            items[key] = self.item.read(item, (*place, spelled), findings)
        return items

    def write(self, value: Any, registry: Registry) -> Any:
        if not isinstance(value, dict):
            return value
        items = {key: self.item.write(item, registry) for key, item in value.items()}
        return Fields(items) if isinstance(self.key, Guid) else items
