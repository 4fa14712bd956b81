import pytest

from copydesk.testing import call
from support.mail import dovecot, set_up_mailbox, smtp_server


@pytest.fixture(scope="module")
def imap_server():
    with dovecot() as server:
        yield server


@pytest.fixture
def imap(imap_server):
    imap_server.clear()
    return imap_server


@pytest.fixture
def smtp():
    with smtp_server() as server:
        yield server


@pytest.fixture
def mailbox(site, imap, smtp):
    """The admin has Ann's."""
    set_up_mailbox(site, imap, smtp)


@pytest.fixture
def send(site, mailbox):
    """Has an agent send a mail, approves it, and returns what the model is told."""
    site.add_agent("sender", allowedToolScopeIds=["mail-send"])

    def approved(**arguments):
        usual = {"to": ["sam@shop.example"], "subject": "Hello", "body": "Hello."}
        site.model.script(call("send_mail", **usual | arguments), "Done.")
        run = site.run("sender", "Send it.")
        if run["waiting"]:  # Nobody is asked about a message that cannot be sent.
            run = site.answer(run, "approve")
        assert run["status"] == "completed", run
        return site.model.requests[-1].messages[-1].text

    return approved
