"""The site's providers. Each is a chat profile and its connection."""

import contextlib
from collections.abc import Sequence

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs.dialog import Picker
from copydesk_plugins.terminal.dialogs.provider_form import ProviderDraft
from copydesk_plugins.terminal.dialogs.subject import Deed, Subject
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import EVERYTHING


class Providers(Subject):
    def deeds(self) -> Sequence[tuple[str, Deed]]:
        return [
            (tr("Add"), self.add),
            (tr("Edit"), self.edit),
            (tr("Test"), self.test),
            (tr("Make default"), self.make_default),
            (tr("Remove"), self.delete),
        ]

    async def load(self) -> None:
        profiles = (await self.app.server.get("profiles", **EVERYTHING))["items"]
        default = (await self.app.server.get("settings"))["defaultChatProfileId"]
        chatting = [each for each in profiles if each["capability"] == "Chat"]
        rows = [
            (
                f"{'●' if each['id'] == default else '○'} {each['alias']}",
                f"{each['model']['providerId']} · {each['model']['modelId']}",
            )
            for each in chatting
        ]
        self.show(tr("The models that agents can use. ● marks the default."), chatting, rows)

    async def add(self) -> None:
        kinds = sorted((await self.app.server.ask("providers")).items(), key=lambda each: each[1]["name"])
        index = await self.app.dialog(Picker(tr("Which kind?"), [(kind["name"], key) for key, kind in kinds]))
        if index is not None:
            key, kind = kinds[index]
            await self._fill_in(ProviderDraft(self.app.server, kind, {}, {"providerId": key}))

    async def edit(self) -> None:
        if profile := self.chosen:
            connection = await self.app.server.get(f"connections/{profile['connectionId']}")
            kind = (await self.app.server.ask("providers")).get(connection["providerId"])
            await self._fill_in(ProviderDraft(self.app.server, kind, profile, connection))

    async def test(self) -> None:
        if profile := self.chosen:
            self.dialog.tell(tr("Testing…"), "aside")
            outcome = await self.app.server.post(f"connections/{profile['connectionId']}/test")
            if not outcome["success"]:
                raise CopydeskError(outcome["errorMessage"])
            self.dialog.tell(tr("{name} answers.", name=profile["alias"]), "success")

    async def make_default(self) -> None:
        if profile := self.chosen:
            settings = await self.app.server.get("settings")
            await self.app.server.send(
                "PUT", "settings", json=settings | {"defaultChatProfileId": profile["id"]}
            )

    async def delete(self) -> None:
        if len(self.entries) == 1:
            raise CopydeskError(tr("The last provider cannot be removed. Add another first."))
        if (profile := self.chosen) and await self.may_remove(profile["alias"]):
            await self.app.server.send("DELETE", f"profiles/{profile['id']}")
            with contextlib.suppress(CopydeskError):  # Another profile may use it.
                await self.app.server.send("DELETE", f"connections/{profile['connectionId']}")

    async def _fill_in(self, draft: ProviderDraft) -> None:
        if await self.app.dialog(draft.form()):
            self.dialog.tell(tr("Saved."), "success")
