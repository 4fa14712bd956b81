"""A chat as a client keeps it, and a look at what the model and the site made of it."""

import dataclasses

from copydesk.inquiries.session import IDLE_LIMIT, session_key
from copydesk.testing import call


class Chat:
    """Sends its whole transcript each time."""

    def __init__(self, client, *messages, **extras):
        self.client, self.messages, self.extras = client, list(messages), extras

    def say(self, text, **options):
        self.messages.append(user(text))
        return self.send(**options)

    def send(self, tools=(), **extras):
        reply = self.client.chat.completions.create(
            model="assistant", messages=self.messages, extra_body=self.extras | extras, tools=list(tools)
        )
        self.messages.append(reply.choices[0].message.model_dump(exclude_none=True))
        return reply

    def back_to(self, length):
        return Chat(self.client, *self.messages[:length], **self.extras)


def user(text):
    return {"role": "user", "content": text}


def control(client, **body):
    return client.post("/control", body=body, cast_to=object)


def state(client, session_id):
    return client.get("/control", options={"params": {"session_id": session_id}}, cast_to=object)


def retitle(title):
    return call("set_field", path="/hours", field="title", value=title)


def read_page():
    return call("get_content", path="/hours")


def seen(site):
    """What the model was last sent, without the system message. A call shows as its tool's name."""
    messages = (each for each in site.model.requests[-1].messages if each.role != "system")
    return [each.text + "".join(called.name for called in each.tool_calls) for each in messages]


def told(site):
    return site.model.requests[-1].messages[0].text


def conversations(site):
    """The texts of each of the admin's, the oldest conversation first."""
    listed = sorted(site.core.conversations.listing(site.admin).items, key=lambda each: each.created_at)
    with site.core.database.read() as uow:
        return [[said.message.text for said in uow.conversations.messages(each.id, 1)] for each in listed]


def ended(site):
    with site.core.database.read() as uow:
        return list(uow.outbox.waiting("conversation.ended").values())


def leave_idle(site, session_id, time=IDLE_LIMIT):
    with site.core.database.write() as uow:
        session = uow.sessions.get(session_key(session_id))
        uow.sessions.save(dataclasses.replace(session, used_at=session.used_at - time))
