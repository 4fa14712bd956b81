"""The stand-in's side of messages and files, with the limits that Telegram documents."""

import re
import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field

from telethon import types

from support.telegram_accounts import Accounts, now
from support.telegram_wire import Refusal

_OPEN_TO_ALL = {
    *("GetConfig", "SendCode", "SignIn", "GetPassword", "CheckPassword"),
    *("ImportBotAuthorization", "ImportAuthorization"),
}


@dataclass
class Received:
    text: str
    entities: list = field(default_factory=list)
    has_preview: bool = False
    file: tuple | None = None
    """Its name, media type and bytes."""


class Server(Accounts):
    def __init__(self):
        super().__init__()
        self.requests = []
        self.senders = set()
        self.is_reachable = True
        self.users, self.files = {}, {}
        self.received = defaultdict(list)
        self.blocked_by = set()
        self._lock = threading.RLock()
        self._faults = defaultdict(deque)
        self._history = []
        """The account's messages. Each one's place is its `pts`, less two."""
        self._parts = defaultdict(dict)
        self._random_ids = set()

    @property
    def pts(self):
        return len(self._history) + 1

    def fail(self, name, *faults, is_done=False):
        """The next requests of this name raise these, with `is_done` after they have had their effect."""
        self._faults[name].extend((fault, is_done) for fault in faults)

    def asked(self, name):
        return [request for request in self.requests if type(request).__name__ == f"{name}Request"]

    def plug(self, sender):
        with self._lock:
            if not self.is_reachable:
                raise ConnectionError("Connection to Telegram failed 5 time(s)")
            self.senders.add(sender)

    def unplug(self, sender):
        with self._lock:
            self.senders.discard(sender)

    def go_down(self):
        """Until `is_reachable` is set again."""
        with self._lock:
            self.is_reachable = False
            while self.senders:
                self.senders.pop().cut()

    def answer(self, sender, request):
        while hasattr(request, "query"):
            request = request.query
        name = type(request).__name__.removesuffix("Request")
        with self._lock:
            self.requests.append(request)
            if name not in _OPEN_TO_ALL and sender.auth_key.key not in self.signed_in:
                raise Refusal(401, "AUTH_KEY_UNREGISTERED")
            fault, is_done = self._faults[name].popleft() if self._faults[name] else (None, True)
            result = (
                getattr(self, "on" + re.sub("(?=[A-Z])", "_", name).lower())(sender, request)
                if is_done
                else None
            )
        if fault:
            raise fault
        return result

    def deliver(self, user, text, *, is_short=False, **details):
        with self._lock:
            details.setdefault("peer_id", types.PeerUser(user.id))
            message = types.Message(self.pts + 1, date=now(), message=text, **details)
            self._history.append(message)
            news = types.Updates([types.UpdateNewMessage(message, self.pts, 1)], [user], [], now(), 0)
            if is_short:
                news = types.UpdateShortMessage(message.id, user.id, text, self.pts, 1, now())
            for sender in self.senders:
                if sender.auth_key.key in self.signed_in and sender._updates:
                    sender.push(news)

    def on_get_state(self, sender, request):
        return types.updates.State(self.pts, 0, now(), 0, 0)

    def on_get_difference(self, sender, request):
        if not (missed := self._history[request.pts - 1 :]):
            return types.updates.DifferenceEmpty(now(), 0)
        state = self.on_get_state(sender, request)
        return types.updates.Difference(missed, [], [], [], self._users_in(missed), state)

    def on_get_users(self, sender, request):
        me = self.signed_in[sender.auth_key.key]
        return [me if isinstance(each, types.InputUserSelf) else self._user(each) for each in request.id]

    def on_get_messages(self, sender, request):
        found = [self._history[each.id - 2] for each in request.id]
        return types.messages.Messages(messages=found, topics=[], chats=[], users=self._users_in(found))

    def on_set_typing(self, sender, request):
        return bool(self._user(request.peer))

    def on_send_message(self, sender, request):
        length, entities = len(request.message.encode("utf-16-le")) // 2, request.entities or []
        if not request.message.strip():
            raise Refusal(400, "MESSAGE_EMPTY")
        if length > 4096:
            raise Refusal(400, "MESSAGE_TOO_LONG")
        if any(not 0 <= each.offset < each.offset + each.length <= length for each in entities):
            raise Refusal(400, "ENTITY_BOUNDS_INVALID")
        return self._post(request, Received(request.message, entities[:100], not request.no_webpage))

    def on_save_file_part(self, sender, request):
        self._parts[request.file_id][request.file_part] = request.bytes
        return True

    def on_send_media(self, sender, request):
        media = request.media
        if not (parts := self._parts.get(media.file.id)) or len(parts) != media.file.parts:
            raise Refusal(400, "FILE_PARTS_INVALID")
        file = (media.attributes[0].file_name, media.mime_type, b"".join(parts[n] for n in sorted(parts)))
        return self._post(request, Received(request.message, file=file))

    def on_get_file(self, sender, request):
        dc, data = self.files[request.location.id]
        if sender.dc_id != dc:
            raise Refusal(303, f"FILE_MIGRATE_{dc}")
        return types.upload.File(types.storage.FilePartial(), 0, data[request.offset :][: request.limit])

    def _users_in(self, messages):
        peers = [peer for each in messages for peer in (each.peer_id, each.from_id)]
        return [user for user in list(self.users.values()) if types.PeerUser(user.id) in peers]

    def _user(self, peer):
        user = self.users.get(peer.user_id)
        if user is None or user.access_hash != peer.access_hash:
            raise Refusal(400, "PEER_ID_INVALID")
        return user

    def _post(self, request, received):
        user = self._user(request.peer)
        if user.id in self.blocked_by:
            raise Refusal(400, "USER_IS_BLOCKED")
        if request.random_id in self._random_ids:
            raise Refusal(500, "RANDOM_ID_DUPLICATE")
        self._random_ids.add(request.random_id)
        self.received[user.id].append(received)
        self._history.append(
            types.Message(self.pts + 1, types.PeerUser(user.id), now(), received.text, out=True)
        )
        return types.UpdateShortSentMessage(self.pts, self.pts, 1, now(), out=True)
