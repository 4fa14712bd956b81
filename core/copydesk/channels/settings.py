"""Reading and changing a channel's settings: those that all channels have, the PIN's, and its own."""

import contextlib
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar
from uuid import uuid4

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.accounts.lookup import get_user
from copydesk.accounts.users import Role, User
from copydesk.agents.agent import AGENT
from copydesk.channels import memos
from copydesk.channels.channel import Channel
from copydesk.channels.memos import Json
from copydesk.channels.pin import PinRules, read_lock, save_lock, with_pin
from copydesk.definitions.lookup import get_record
from copydesk.errors import CopydeskError, Forbidden, InvalidInput
from copydesk.storage import UnitOfWork
from copydesk.vault import Vault, is_reference
from copydesk.wording import suggestion

S = TypeVar("S")

MASK = "********"
PIN = "pin"
MAX_CHARACTERS = 100_000


@dataclass(frozen=True, kw_only=True)
class Common:
    enabled: bool = False
    agent: Annotated[str, Length(1, 100)] = "assistant"
    user: Annotated[str, Length(max=200), "For whom callers act who have no user of their own."] = ""


@dataclass(frozen=True)
class Stored:
    values: Json
    """Only those that were set, with secrets sealed."""
    start: str
    """Differs whenever the channel must begin anew."""

    @property
    def common(self) -> Common:
        return schemas.load(Common, self.values, "The channel's settings")


def stored(uow: UnitOfWork, channel: Channel[Any]) -> Stored:
    memo = memos.read(uow, "settings", channel.id)
    return Stored(memo.get("values", {}), memo.get("start", ""))


def own(uow: UnitOfWork, channel: Channel[S], vault: Vault) -> S:
    """With its secrets, so never show it."""
    values = _unsealed(stored(uow, channel).values, channel, vault)
    secret = secret_keys(channel)
    references = {key: vault.resolve(values[key]) for key in secret if is_reference(values.get(key))}
    return schemas.load(channel.settings, values | references, "The channel's settings")


def shown(uow: UnitOfWork, channel: Channel[Any]) -> Json:
    lock, values = read_lock(uow), stored(uow, channel).values
    of_pin = {PIN: lock.digest, **schemas.dump(lock, PinRules)}
    every = _defaults(channel) | of_pin | values
    return every | {key: MASK for key in secret_keys(channel) if every[key]}


def secret_keys(channel: Channel[Any]) -> tuple[str, ...]:
    return (PIN, *schemas.marked_keys(channel.settings, schemas.Secret))


def spelled(channel: Channel[Any], key: str) -> str:
    """`listenPort`, also for `ListenPort`, `listen_port` and `listen-port`."""
    known = {each.casefold(): each for each in _defaults(channel)}
    if found := known.get(key.replace("_", "").replace("-", "").casefold()):
        return found
    # What stands in the place of a key may be a secret that was meant as its value.
    fault = f"{channel.name} has no such setting. {suggestion(key, list(known.values()))}".strip()
    raise InvalidInput(fault, errors={"key": [fault]})


def change(uow: UnitOfWork, channel: Channel[Any], vault: Vault, given: Mapping[str, Any]) -> bool:
    """Make all of them or none, in the caller's turn. Return whether the channel must begin anew."""
    defaults, before = _defaults(channel), stored(uow, channel)
    changes = {spelled(channel, key): value for key, value in given.items() if value != MASK}
    changes = {key: _typed(key, value, defaults[key]) for key, value in changes.items()}
    of_pin = {key: changes.pop(key) for key in (PIN, *schemas.dump(PinRules())) if key in changes}
    if of_pin:
        _change_pin(uow, vault, of_pin)

    values = _readable(before.values, channel, vault) | changes
    hidden = {key for key in secret_keys(channel) if is_reference(values.get(key))}
    literal = {key: value for key, value in values.items() if key not in hidden}
    checked = {
        **schemas.dump(common := schemas.load(Common, values, "The setting")),
        **schemas.dump(schemas.load(channel.settings, literal, "The setting")),
        **{key: values[key] for key in hidden},
    }
    if "agent" in changes:
        get_record(uow, AGENT, common.agent)
    if changes.get("user"):
        guest(uow, common)

    new = {key: checked[key] for key in changes}
    new |= {key: vault.seal(new[key]) for key in secret_keys(channel) if new.get(key)}
    starting = ("enabled", *map(schemas.camel, channel.restarts_for))
    restarts = any(new[key] != (defaults | before.values)[key] for key in starting if key in new)
    _save(uow, channel, before.values | new, uuid4().hex if restarts else before.start)
    return restarts


def begin_anew(uow: UnitOfWork, channel: Channel[Any]) -> None:
    _save(uow, channel, stored(uow, channel).values, uuid4().hex)


def guest(uow: UnitOfWork, common: Common) -> User:
    """Checked at each use too, since the user may have become an admin."""
    if not common.user:
        raise Forbidden("No user is chosen for unknown callers. Set `user` to one who is no admin.")
    user = get_user(uow, common.user)
    if user.role is Role.ADMIN:
        raise Forbidden(f"{user.username} is an admin, so callers may not act for them. Set another `user`.")
    return user


def _defaults(channel: Channel[Any]) -> Json:
    return schemas.dump(Common()) | {PIN: ""} | schemas.dump(PinRules()) | schemas.dump(channel.settings())


def _typed(key: str, value: Any, default: Any) -> Any:
    """A command line has only texts, and a JSON client may send a PIN as a number."""
    if value is None:
        return default
    if len(str(value)) > MAX_CHARACTERS:
        fault = f"It may have {MAX_CHARACTERS:,} characters."
        raise InvalidInput(f"{key}: {fault}", errors={key: [fault]})
    if isinstance(default, str):
        return str(value) if type(value) is int else value
    if not isinstance(value, str):
        return value
    if isinstance(default, list):
        return [each.strip() for each in value.split(",") if each.strip()]
    if not value.strip():
        return default
    if isinstance(default, bool):
        return {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}.get(
            value.strip().casefold(), value
        )
    return int(value) if value.strip().isdecimal() and len(value) < 20 else value


def _change_pin(uow: UnitOfWork, vault: Vault, changes: Json) -> None:
    lock = read_lock(uow)
    rules = schemas.load(PinRules, schemas.dump(lock, PinRules) | changes, "The setting")
    lock = dataclasses.replace(lock, **vars(rules))
    save_lock(uow, with_pin(lock, vault, str(changes[PIN])) if PIN in changes else lock)


def _unsealed(values: Json, channel: Channel[Any], vault: Vault) -> Json:
    secret = (key for key in secret_keys(channel) if values.get(key))
    return values | {key: vault.unseal(values[key], f"The setting {key}") for key in secret}


def _readable(values: Json, channel: Channel[Any], vault: Vault) -> Json:
    """Without the secrets that were stored under a lost key, which must not bar any other change."""
    readable: Json = {}
    for key, value in values.items():
        with contextlib.suppress(CopydeskError):
            readable |= _unsealed({key: value}, channel, vault)
    return readable


def _save(uow: UnitOfWork, channel: Channel[Any], values: Json, start: str) -> None:
    memos.write(uow, "settings", channel.id, memo={"values": values, "start": start})
