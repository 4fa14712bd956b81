"""Choosing the agent, provider, tools and features, and setting the site up."""

from typing import TYPE_CHECKING

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs.dialog import Picker
from copydesk_plugins.terminal.dialogs.tools import Tools
from copydesk_plugins.terminal.language import tr

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal


async def agent(app: "Terminal", name: str) -> None:
    conversation = app.conversation
    await conversation.look()
    rows = {each["id"]: each["description"] or "" for each in conversation.agents}
    if chosen := await _choose(app, tr("Choose the agent"), rows, name, conversation.agent):
        await conversation.choose_agent(chosen)
        app.transcript.note(f"✓ {tr('Agent')}: {chosen}", "success")


async def model(app: "Terminal", name: str) -> None:
    conversation = app.conversation
    await conversation.measure()
    rows = {each["provider"]: f"{each['protocol']} · {each['model_name']}" for each in conversation.providers}
    if chosen := await _choose(app, tr("Choose the provider"), rows, name, conversation.llm.get("provider")):
        await conversation.steer(llm_provider=chosen)
        app.transcript.note(f"✓ {tr('Provider')}: {chosen}", "success")


async def tools(app: "Terminal", _: str) -> None:
    await app.conversation.look()
    if (unticked := await app.dialog(Tools(app.conversation))) is not None:
        app.conversation.unticked = unticked


async def features(app: "Terminal", argument: str) -> None:
    match argument.lower().split():
        case []:
            await app.conversation.steer()
        case [name, "on" | "off" as state]:
            await app.conversation.steer(features={name: state == "on"})
        case _:
            raise CopydeskError(tr("Write: {usage}", usage="/features memory off"))
    flags = {"memory": True} | app.conversation.features
    app.transcript.table([(name, "on" if is_on else "off") for name, is_on in flags.items()])


async def setup(app: "Terminal", _: str) -> None:
    from copydesk_plugins.terminal.dialogs.setup import Setup  # Its tabs are not needed to start.

    await app.dialog(Setup())
    await app.conversation.look()


async def _choose(app: "Terminal", heading: str, rows: dict[str, str], typed: str, present: object) -> str:
    """The typed name, or one that is picked. Empty if none is."""
    names = list(rows)
    if not names:
        raise CopydeskError(tr("There is none yet. Add one with /setup or /web."))
    if not typed:
        first = next((place for place, name in enumerate(names) if name == present), 0)
        index = await app.dialog(Picker(heading, list(rows.items()), first))
        return "" if index is None else names[index]
    if found := [name for name in names if name.casefold() == typed.casefold()]:
        return found[0]
    raise CopydeskError(tr("Choose one of: {names}", names=", ".join(names)))
