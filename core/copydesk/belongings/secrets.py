"""Passwords and keys that a plugin keeps for a user."""

from copydesk.belongings.holder import Holder
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.records.store import RESERVED, Collection
from copydesk.storage import Database
from copydesk.values import is_storable
from copydesk.vault import Vault, is_reference

MAX_CHARACTERS = 10_000


class Secrets:
    """A user's own, encrypted with the site's key. Begin a name with your plugin's, and never show one."""

    def __init__(self, database: Database, vault: Vault, holder: Holder) -> None:
        self._database = database
        self._vault = vault
        self._holder = holder
        self._collection = Collection(holder.actor.id, f"{RESERVED}secrets")

    def get(self, name: str) -> str | None:
        with self._database.read() as uow:
            record = uow.records.get(self._collection, name)
        return self._vault.unseal(record["sealed"], f"The secret {name}") if record else None

    def put(self, name: str, value: str | None) -> None:
        """None removes it."""
        self._holder.require_writing()
        if value and (len(value) > MAX_CHARACTERS or not is_storable(value)):
            raise InvalidInput(f"A secret may have {MAX_CHARACTERS:,} characters of ordinary text.")
        with self._database.write() as uow:
            if value is None:
                uow.records.remove(self._collection, name)
            else:
                uow.records.put(self._collection, name, {"sealed": self._vault.seal(value)})

    def of_site(self, reference: str) -> str:
        """The value of a `$Section:Key`. Pass only one that an admin wrote, as in a definition."""
        if not is_reference(reference):
            raise InvalidInput("A reference to a secret looks like $Search:ApiKey.")
        try:
            return self._vault.resolve(reference)
        except CopydeskError as error:  # Its message shows where the secrets are.
            raise CopydeskError(f"An admin must set the secret {reference}.", code=error.code) from error
