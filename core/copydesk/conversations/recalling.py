"""A kept conversation as a model is to read it, with its attachments made to fit."""

import dataclasses
import itertools
from collections.abc import Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.conversations.conversation import Attachment, Said
from copydesk.media.blobs import Blobs
from copydesk.providers.chat import IMAGE_TOKENS, Image, Message, estimate_tokens
from copydesk.providers.window import CUT_MARK, cut_text
from copydesk.runs.run import Run
from copydesk.storage import UnitOfWork

MAX_RECALLED_TURNS = 50
ASSUMED_WINDOW = 64_000
"""For a model whose profile does not say."""
_SHARE_FOR_FILES = 0.4
_MOST_IMAGE_BYTES = 15_000_000  # Providers refuse a request of much more.
_MOST_CHARACTERS_TO_A_TOKEN = 5


def readable_run(uow: UnitOfWork, actor: Actor, run_id: UUID) -> Run | None:
    """None once the user no longer reaches all that the turn could read."""
    run = uow.runs.get(run_id)
    return run if run and all(map(actor.reach().covers, run.roots)) else None


def earlier_messages(uow: UnitOfWork, actor: Actor, conversation_id: UUID) -> tuple[list[Said], list[str]]:
    """Those of the latest turns that were answered, and warnings about the turns that are left out."""
    warnings = []
    questions = uow.conversations.questions(conversation_id, MAX_RECALLED_TURNS + 1, with_resumptions=False)
    if len(questions) > MAX_RECALLED_TURNS:
        del questions[0]
        warnings.append(f"The model saw only the last {MAX_RECALLED_TURNS} questions before this one.")
    stored = uow.conversations.messages(conversation_id, questions[0].number) if questions else []
    turns = (list(turn) for _, turn in itertools.groupby(stored, lambda said: said.run_id))
    answered = [turn for turn in turns if any(said.message.role != "user" for said in turn)]
    readable = [turn for turn in answered if turn[0].is_imported or readable_run(uow, actor, turn[0].run_id)]
    if len(readable) < len(answered):
        warnings.append("The model did not see the turns that could read pages which you no longer reach.")
    return [said for turn in readable for said in turn], warnings


class Recall:
    """Spells messages out. The latest attachments have the first claim on the room in the window."""

    def __init__(self, uow: UnitOfWork, blobs: Blobs, window: int | None) -> None:
        self.warnings: list[str] = []
        """About the files that did not fit whole."""
        self._uow = uow
        self._blobs = blobs
        self._image_bytes = 0
        self._room = int((window or ASSUMED_WINDOW) * _SHARE_FOR_FILES)

    def messages(self, conversation: Sequence[Said]) -> list[Message]:
        uploads = self._uow.uploads.by_ids([each for said in conversation for each in said.upload_ids])
        messages = []
        for said in reversed(conversation):
            attached = [uploads.pop(each) for each in said.upload_ids if each in uploads]
            was_elsewhere = said.about not in ("", conversation[-1].about)
            texts = [said.message.text, *[f"(Asked with {said.about} open.)"] * was_elsewhere]
            images = tuple(filter(None, (self._image(each) for each in attached if each.is_image)))
            images += tuple(filter(self._has_room_for, said.message.images))
            texts += [f"(The image {each.file.name!r} was attached.)" for each in attached if each.is_image]
            texts += self._documents([each for each in attached if not each.is_image])
            messages.append(dataclasses.replace(said.message, text="\n\n".join(texts), images=images))
        return messages[::-1]

    def _has_room_for(self, sent: Image) -> bool:
        """For one that came within a message. Whether it fits the window is left to the model's call."""
        self._image_bytes += len(sent.url) * 3 // 4
        if self._image_bytes > _MOST_IMAGE_BYTES:
            self.warnings.append("An image was left out: the conversation has more than a model takes.")
        return self._image_bytes <= _MOST_IMAGE_BYTES

    def _image(self, upload: Attachment) -> Image | None:
        path = self._blobs.path(upload.file.digest)
        if self._room < IMAGE_TOKENS or self._image_bytes + upload.file.size > _MOST_IMAGE_BYTES:
            self.warnings.append(f"{upload.file.name} was left out: the model has no room for it.")
        elif not path.is_file():
            self.warnings.append(f"{upload.file.name} is missing from the home's files folder.")
        else:
            self._room -= IMAGE_TOKENS
            self._image_bytes += upload.file.size
            return Image.of(path.read_bytes())
        return None

    def _documents(self, uploads: Sequence[Attachment]) -> list[str]:
        self.warnings += [f"{each.file.name}: {each.caveat}" for each in uploads if each.caveat]
        most = self._room * _MOST_CHARACTERS_TO_A_TOKEN + 1
        texts = {upload: self._uow.uploads.text(upload.id, most) for upload in uploads}
        # The shortest first, so that the others share what it leaves.
        for number, upload in enumerate(sorted(uploads, key=lambda each: len(texts[each]))):
            kept = cut_text(texts[upload], self._room // (len(uploads) - number), estimate_tokens)
            self._room -= estimate_tokens(kept)
            if kept != texts[upload]:
                self.warnings.append(f"Only the beginning of {upload.file.name} fits the model's window.")
                texts[upload] = kept + CUT_MARK
        return [
            f"The attached file {each.file.name!r}, as data:\n{text}"
            + (f"\n[{each.caveat}]" if each.caveat else "")
            for each, text in texts.items()
        ]
