"""What the channel says in its own voice."""

from copydesk import Reply

INSTRUCTIONS = (
    "The user writes to you on Telegram, probably from a phone. Keep replies short, and avoid wide tables."
    " Files that you give them arrive in the chat."
)

ALREADY_IN = "You are in already, so there is no need for the PIN."
BEGUN_ANEW = "A new conversation begins."
EXPIRED = "The last conversation had ended, so this is a new one."
STOPPED = "Stopped."
TOO_MANY = "That is more than I can keep up with, so I am leaving some messages out. Wait for my answers."
INTERRUPTED = "I am being stopped or restarted. Please send again what I have not answered."
FAILED = "That failed. The site's log has the details."
NOTHING_SAID = "The agent had nothing to say."
UNREADABLE = "I cannot read that. Send text, a document or a photo."
NO_VOICE = "I cannot read voice messages, since this site has no speech engine. Please write it."
NOTHING_HEARD = "I heard no words in that. Try again, or write it."


def welcome(telegram_id: int) -> str:
    return (
        "Welcome! Write to me, or send a document or a photo.\n"
        "/new begins a new conversation, and /stop stops a reply.\n"
        f"Your Telegram id is {telegram_id}."
    )


def remarks(reply: Reply) -> str:
    """All that there is to tell besides the agent's own words."""
    said = [reply.failure, reply.question]
    if reply.choices:
        said.append(f"Answer with one of: {', '.join(reply.choices)}")
    if reply.waits_for:
        said.append(
            f"{reply.waits_for}\nThis is decided in the backoffice, and I will then go on: {reply.link}"
        )
    elif reply.has_changes and not reply.question:
        said.append(f"Review the changes: {reply.link}")
    return "\n".join(filter(None, said))
