"""Running a prompt on a field. That changes nothing: the user picks a value and saves it."""

import dataclasses
from collections.abc import Callable

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right, SpaceName
from copydesk.content.drafts import with_edits
from copydesk.content.items import Item
from copydesk.content.service import Content
from copydesk.definitions.service import Definitions
from copydesk.errors import Forbidden, NotFound
from copydesk.prompts.execution import FieldRequest, as_agent, editors_of, messages_for, takes_selection
from copydesk.prompts.prompt import PROMPT, Prompt, PromptScope
from copydesk.prompts.starters import STARTERS
from copydesk.runs.admission import Subject
from copydesk.runs.run import Run, RunRequest, Turn
from copydesk.runs.turns import Turns
from copydesk.values import Fields

MAX_OFFERS = 200


@dataclasses.dataclass(frozen=True)
class Offer:
    alias: str
    name: str
    scope: PromptScope
    takes_selection: bool

    def is_for(self, name: str, page_type: str) -> bool:
        return self.scope.covers(editors_of(name), name, page_type)


class Prompts:
    def __init__(self, definitions: Definitions, content: Content, turns: Turns) -> None:
        self._definitions = definitions
        self._content = content
        self._turns = turns

    def offers(self, actor: Actor) -> list[Offer]:
        """The prompts that the actor can pick from. Members are shown none of the site's."""
        if actor.is_member or not actor.decide(Right.RUN).allowed:
            return []
        listed = self._definitions.listing(actor, PROMPT, filters={"isActive": True}, take=MAX_OFFERS).items
        return [
            Offer(
                each["alias"],
                each["name"],
                schemas.load(PromptScope, each["scope"], "A prompt's scope"),
                takes_selection(each["instructions"]),
            )
            for each in listed
            if each["scope"]
        ]

    def add_starters(self, actor: Actor) -> int:
        """Returns how many were added. A prompt that has one's alias is left as it is."""
        actor.require(Right.ADMINISTER)
        missing = [alias for alias in STARTERS if not self._definitions.find(actor, PROMPT, alias)]
        for alias in missing:
            self._definitions.create(actor, PROMPT, {"alias": alias} | STARTERS[alias])
        return len(missing)

    def prepare(
        self,
        actor: Actor,
        key: str,
        wanted: FieldRequest,
        unsaved: Fields | None = None,
        is_passage: bool = False,
    ) -> tuple[Prompt, Callable[[], Run]]:
        """The prompt, and what begins its turn. The model sees the page with any `unsaved` edits."""
        actor.require(Right.RUN)
        definition = self._definitions.get(actor, PROMPT, key)
        prompt, page, name = definition.body, self.page(actor, wanted), wanted.property_alias
        if not prompt.is_active:
            raise Forbidden(f"The prompt {definition.alias!r} is switched off. Ask an admin.")
        if not (prompt.scope and prompt.scope.covers(editors_of(name), name, page.type)):
            raise Forbidden(
                f"The prompt {definition.alias!r} is not offered on the {name} of {page.path}."
                " Ask an admin to add an allow rule to its scope."
            )
        space: SpaceName = "private" if page.space == actor.private_space else "site"
        request = RunRequest(agent=definition.alias, prompt=f"the {name} of {page.path}", space=space)
        page = dataclasses.replace(page, fields=with_edits(page.fields, unsaved or {}))
        turn = Turn(messages=messages_for(prompt, page, wanted, is_passage))
        subject = Subject.of(PROMPT.name, definition, as_agent(prompt))
        return prompt, lambda: self._turns.begin(actor, request, turn, subject=subject)

    def page(self, actor: Actor, wanted: FieldRequest) -> Item:
        if wanted.entity_id:
            return self._content.get(actor, wanted.entity_id)
        if page := self._content.find(actor, wanted.path or ""):
            return page
        raise NotFound(f"There is no page at {wanted.path}.")
