"""Transcribing an upload, as a run of its user."""

import dataclasses
from collections.abc import Mapping
from uuid import UUID, uuid5

from copydesk.accounts.actor import Actor
from copydesk.agents.agent import Agent, StandardConfig
from copydesk.cancellation import Cancellation
from copydesk.errors import Conflict, ModelError
from copydesk.ocr.pictures import TRANSCRIPTION
from copydesk.providers.chat import Image, Message
from copydesk.providers.profiles import SETTINGS_ID
from copydesk.runs.admission import Subject
from copydesk.runs.journal import Audience
from copydesk.runs.run import Feature, RunRequest, RunStatus, Turn
from copydesk.runs.turns import Turns
from copydesk.storage import Database

_FEATURE = Feature(type=TRANSCRIPTION, id=uuid5(SETTINGS_ID, TRANSCRIPTION), alias="ocr", version=0)


class Transcriber:
    def __init__(self, database: Database, turns: Turns) -> None:
        self._database = database
        self._turns = turns

    def transcribe(
        self,
        profile_id: UUID,
        actor: Actor,
        name: str,
        cancellation: Cancellation,
        pages: Mapping[int, Image],
    ) -> dict[int, str]:
        """Pages that fail are left out. If all do, raise `ModelError`."""
        agent = Agent(profile_id=profile_id, config=StandardConfig(), open_to_members=True)
        labels = {f"Page {number}": number for number in pages}
        messages = [Message("user", label, images=(pages[number],)) for label, number in labels.items()]
        begun = self._turns.begin(
            actor,
            RunRequest(agent=_FEATURE.alias, prompt=name),
            Turn(messages=messages, uses_tools=False),
            subject=Subject(_FEATURE, "Transcribing", agent),
        )
        run = self._turns.carry_out(begun, Audience(cancellation=cancellation))
        with self._database.write() as uow:  # Its copy of the pictures would outlive the upload.
            if ended := uow.runs.get(run.id):
                uow.runs.save(dataclasses.replace(ended, turn=Turn()))
        if run.error:
            raise ModelError(f"OCR failed. {run.error.message}", code=run.error.code)
        if run.status is not RunStatus.COMPLETED:
            raise Conflict(f"Transcribing {name} was cancelled, so it was not kept.", code="cancelled")
        return {labels[label]: text for label, text in run.output.items()}
