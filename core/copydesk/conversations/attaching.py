"""The files that pass between a run and its user."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID

from copydesk.conversations.conversation import FILE, Said
from copydesk.providers.chat import Message, uploads_of, with_uploads
from copydesk.runs.step import Step, backstage_of


def with_files(step: Step, messages: Sequence[Message]) -> Sequence[Message]:
    """The messages with the uploads that they name spelled out, as far as the step's model has room."""
    naming = {number: message for number, message in enumerate(messages) if uploads_of(message)}
    if not naming:
        return messages
    context, window = backstage_of(step).context, step.model.window
    said = [
        Said(
            number=number,
            message=with_uploads(dataclasses.replace(message, images=()), ()),
            run_id=context.run.id,
            upload_ids=tuple(map(UUID, dict.fromkeys(uploads_of(message)))),
        )
        for number, message in naming.items()
    ]
    recalled, warnings = context.uploads.recalled(said, window)
    spelled = dict(zip(naming, recalled, strict=True))
    for warning in warnings:
        step.note(warning)
    return [
        dataclasses.replace(spelled[number], images=message.images + spelled[number].images)
        if number in spelled
        else message
        for number, message in enumerate(messages)
    ]


def give_file(step: Step, name: str, data: bytes) -> None:
    context = backstage_of(step).context
    step.cancellation.check()
    if not context.turn.is_rehearsal:
        upload = context.uploads.take_handed(context.actor, name, data)
        # Not through the step, which would keep a subagent's file from the user.
        context.journal.emit(FILE, id=str(upload.id), name=upload.file.name, size=upload.file.size)
