"""The ids of a response and its items. Each says where the reply is kept, so none needs a table."""

import re
from uuid import UUID

from copydesk.inquiries.inquiry import KeptReply
from copydesk.inquiries.service import Accepted

_ID = re.compile(r"(?:resp|msg|fc)_([0-9a-f]{32})([0-9a-f]{32})(?:_\d+)?")


def key_of(accepted: Accepted) -> str:
    return accepted.run.id.hex + (accepted.session.conversation_id.hex if accepted.session else "")


def kept_reply(id: object) -> KeptReply | None:
    found = _ID.fullmatch(id) if isinstance(id, str) else None
    return KeptReply(run_id=UUID(found[1]), conversation_id=UUID(found[2])) if found else None
