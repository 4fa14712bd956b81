"""Editing one page: its fields, preview, history and publishing."""

from copydesk_web.backoffice.editor import (
    actions,
    creating,
    editing,
    finding,
    history,
    images,
    lifecycle,
    previews,
)
from copydesk_web.backoffice.editor.routes import editor

__all__ = [
    "BLUEPRINTS",
    "actions",
    "creating",
    "editing",
    "finding",
    "history",
    "images",
    "lifecycle",
    "previews",
]

BLUEPRINTS = (editor,)
