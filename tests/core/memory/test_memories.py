import pytest

from copydesk import InvalidInput
from copydesk.memory import keeping
from copydesk.memory.secrets import holds_secret
from support.remembering import add, end, facts, remembered, say


@pytest.mark.parametrize(
    "text",
    [
        "My password is hunter2",
        "The password for the shop is correct horse",
        "API key: abc",
        "PIN 4821",
        "My NI number is AB 12 34 56 C",
        "The token is abc123x",
        "Use sk-" + "a" * 20,
        "Log in at https://ann:pw@example.org",
        "Pay with 4111 1111 1111 1111",
        "Pay to DE89 3704 0044 0532 0130 00",
        "It is " + "0a" * 16,
    ],
)
def test_secrets_are_told(text):
    assert holds_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "Writes the password reset guide.",
        "The key date is 2027-03-01.",
        "Works on /docs/v2/install.",
        "Pins 3 posts.",
        "Our password policy is strict.",
        "The key 2025 goal is growth.",
        "Wrote the book with ISBN 9783161484100.",
        "Plans for 2024 2025 2026 2027.",
        "Can be reached on +49 3012 3456 7890 1.",
    ],
)
def test_talk_of_them_is_no_secret(text):
    assert not holds_secret(text)


def test_a_full_memory_gives_up_what_was_noted_and_never_what_was_written(site, monkeypatch):
    monkeypatch.setattr(keeping, "MAX_MEMORIES", 2)
    add(site, "Keeps bees.")
    end(site, say(site, "I own a red van."), facts("Owns a red van."))
    add(site, "Keeps hens.")
    with pytest.raises(InvalidInput, match="is full"):
        add(site, "Keeps goats.")
    end(site, say(site, "I own a blue van."), facts("Owns a blue van."))
    assert remembered(site) == {"Keeps bees.", "Keeps hens."}


def test_a_memory_outlasts_its_conversation_unless_asked_and_goes_with_its_user(any_site):
    site, editor = any_site, any_site.add_user("ed")
    add(site, "Keeps bees.", editor)
    conversation = say(site, "I own a red van.", actor=editor)
    end(site, conversation, facts("Owns a red van."))
    site.core.conversations.delete(editor, conversation)
    assert len(remembered(site, editor)) == 2
    assert site.core.memories.delete_all(site.admin, conversation) == 0
    site.core.memories.delete_all(editor, conversation)
    assert remembered(site, editor) == {"Keeps bees."}
    site.core.accounts.users.delete(site.admin, "ed")
    assert remembered(site, editor) == set()
