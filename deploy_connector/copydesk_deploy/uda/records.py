"""Objects whose keys are known: which key holds which field, and what its absence means."""

import difflib
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.values import ABSENT, same
from copydesk_deploy.artifacts.parsing import parse_object
from copydesk_deploy.uda.codecs import Codec
from copydesk_deploy.uda.findings import Findings, Place
from copydesk_deploy.uda.rendering import Embedded, Fields
from copydesk_deploy.uda.secrets import sift


@dataclass(frozen=True)
class Chosen:
    """A codec that depends on an earlier field, as a rule's config does on its evaluator."""

    by: str
    choose: Callable[[str, Registry], Codec]


@dataclass(frozen=True, kw_only=True)
class Member:
    name: str
    """The key in the file."""
    key: str | None = None
    """The key in the document. Without one, it is written as null and never read."""
    within: str | None = None
    """Set if the document holds it one level down, in the object with this key."""
    codec: Codec | Chosen = field(default_factory=Codec)
    synonym: str | None = None
    """Its name in another release."""
    required: bool = False
    nullable: bool = False
    default: Any = ABSENT
    omitted: Any = ABSENT
    """The value that is not written."""
    implied: Any = ABSENT
    """What the document gets if the file has nothing."""

    def codec_in(self, document: Mapping[str, Any], registry: Registry) -> Codec:
        if isinstance(self.codec, Codec):
            return self.codec
        chooser = document.get(self.codec.by)
        return self.codec.choose(chooser.casefold(), registry) if isinstance(chooser, str) else Codec()


@dataclass(frozen=True)
class Record(Codec):
    members: tuple[Member, ...]
    tag: str | None = None
    """The document's `$type`, which a file need not repeat."""
    ignored: tuple[str, ...] = ()
    """Keys that are expected, and of no use."""
    misplaced: tuple[str, ...] = ()
    """Keys that would mean something in another shape."""
    every_key_matters: bool = False
    """Whether going without a key that is unknown here could change what the definition does."""

    @functools.cached_property
    def _synonyms(self) -> dict[str, str]:
        return {member.synonym.lower(): member.name.lower() for member in self.members if member.synonym}

    @functools.cached_property
    def _by_name(self) -> dict[str, Member]:
        members = {member.name.lower(): member for member in self.members}
        return members | {synonym: members[name] for synonym, name in self._synonyms.items()}

    @functools.cached_property
    def _ignored(self) -> set[str]:
        return set(map(str.lower, self.ignored))

    def member(self, name: str) -> Member | None:
        return self._by_name.get(name.lower())

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        if not isinstance(value, dict):
            return findings.fault(place, "Must be an object.")
        spellings = self._spellings(value, place, findings)
        document: dict[str, Any] = {"$type": self.tag} if self.tag else {}
        for member in self.members:
            if member.key is None:
                continue
            spelled = spellings.get(member.name)
            found = member.implied
            if spelled is not None and value[spelled] is not None:
                codec = member.codec_in(document, findings.registry)
                found = codec.read(value[spelled], (*place, spelled), findings)
            elif spelled is not None and member.nullable:
                found = None
            elif member.required and found is ABSENT:
                findings.fault((*place, spelled or member.name), "It is missing.")
            if found is not ABSENT:
                (document.setdefault(member.within, {}) if member.within else document)[member.key] = found
        return document

    def write(self, value: Any, registry: Registry) -> Any:
        if not isinstance(value, dict):
            return value
        fields = Fields()
        fields.synonyms = self._synonyms
        for member in self.members:
            holder = value[member.within] if member.within else value
            held = holder.get(member.key, ABSENT) if member.key else None
            if held is not ABSENT and not same(held, member.omitted):
                codec = member.codec_in(value, registry)
                fields[member.name] = None if held is None else codec.write(held, registry)
        return fields

    def _spellings(self, value: dict[str, Any], place: Place, findings: Findings) -> dict[str, str]:
        """How the file spells each member that it has."""
        spellings: dict[str, str] = {}
        for spelled, held in value.items():
            member = self._by_name.get(spelled.lower())
            if member is None:
                if spelled.lower() not in self._ignored:
                    self._pass_over(spelled, held, (*place, spelled), findings)
            elif spellings.setdefault(member.name, spelled) != spelled:
                findings.fault((*place, spelled), f"It repeats {spellings[member.name]}. Keep one.")
        return spellings

    def _pass_over(self, spelled: str, held: Any, place: Place, findings: Findings) -> None:
        if self.tag and spelled.lower() == "$type":
            if held is not None and str(held).lower() != self.tag.lower():
                findings.fault(place, f"Must be {self.tag}, as the rest of the file says, not {held!r:.80}.")
        elif sift(held, place, findings) in (ABSENT, None, "", [], {}):
            return
        elif spelled.lower() in map(str.lower, self.misplaced):
            findings.caution(place, "is not used, because it belongs to another type or shape of agent.")
        elif meant := _slip_for(spelled[:80].lower(), tuple(self._by_name)):
            findings.caution(place, f"is unknown, and is not used. Did you mean {self._by_name[meant].name}?")
        elif self.every_key_matters:
            findings.caution(place, "is unknown on this site, and is not used. Check that it is not needed.")


@dataclass(frozen=True)
class InString(Codec):
    """An object inside a string, as an agent's `Config` is."""

    record: Record

    def read(self, value: Any, place: Place, findings: Findings) -> Any:
        if not isinstance(value, str):
            return findings.fault(place, "Must be a string that holds JSON.")
        try:
            return self.record.read(parse_object(value) if value.strip() else {}, place, findings)
        except InvalidInput as error:
            return findings.fault(place, error.message)

    def write(self, value: Any, registry: Registry) -> Any:
        return Embedded(self.record.write(value, registry))


def get(fields: Mapping[str, Any], name: str) -> Any:
    """The value under a key in any case, or None."""
    wanted = name.lower()
    return next((value for key, value in fields.items() if key.lower() == wanted), None)


@functools.lru_cache(maxsize=1024)
def _slip_for(name: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name, known, n=1, cutoff=0.8)), None)
