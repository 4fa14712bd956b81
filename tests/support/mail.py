"""Real mail servers on loopback.

with dovecot() as imap, smtp_server() as smtp:
    set_up_mailbox(site, imap, smtp)
    imap.deliver(letter("Prices", "See the list.", files={"prices.csv": b"tea,3"}))
    ...
    assert smtp.received[0].recipients == ["ann@example.org"]
"""

import contextlib
import email
import email.policy
import functools
import grp
import imaplib
import mimetypes
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

from copydesk import from_json
from copydesk.policy import read_policy
from copydesk_plugins.mail import account
from copydesk_plugins.mail.settings import NewSettings
from support.services import free_port, missing, until

HOST = "127.0.0.1"
PASSWORDS = {"ann": 'ann\'s "own" pass\\word', "bob": "böb-sëcret-密码"}

_DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
listen = 127.0.0.1
protocols = imap
ssl = yes
auth_mechanisms = plain login
auth_failure_delay = 0
default_login_user = {login_user}
default_internal_user = {internal_user}
default_internal_group = {internal_group}
first_valid_uid = 1
mail_uid = {uid}
mail_gid = {gid}
mail_fsync = never
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Sent {{
    special_use = \\Sent
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
    ssl = yes
  }}
}}
"""
_BY_VERSION = {
    "2.3": """
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
mail_home = {folder}/mail/%u
mail_location = maildir:~/Maildir
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
""",
    "2.4": """dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
ssl_server_cert_file = {folder}/server.pem
ssl_server_key_file = {folder}/server.pem
mail_home = {folder}/mail/%{{user}}
mail_driver = maildir
mail_path = ~/Maildir
passdb passwd-file {{
  passwd_file_path = {folder}/users
}}
""",
}


@functools.cache
def _authority():
    return trustme.CA()


@contextlib.contextmanager
def _trusted_certificate():
    """One for 127.0.0.1, which this process and those that it starts trust meanwhile."""
    with _authority().cert_pem.tempfile() as path, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", path)
        yield _authority().issue_cert(HOST)


@dataclass
class Dovecot:
    """Its users are ann and bob. `port` offers STARTTLS."""

    port: int
    tls_port: int

    @contextlib.contextmanager
    def client(self, user="ann"):
        with IMAPClient(HOST, self.port, ssl=False, timeout=60) as client:
            client.plain_login(user, PASSWORDS[user])
            yield client

    def deliver(self, *messages, user="ann", folder="INBOX", received=None, seen=False):
        """Takes their raw bytes, and returns the last one's id as the tools spell it."""
        with self.client(user) as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for raw in messages:
                answer = client.append(folder, raw, [b"\\Seen"] * seen, received)
        validity, uid = answer.decode().partition("]")[0].split()[1:]
        return f"{folder}:{validity}:{uid}"

    def messages(self, folder="INBOX", user="ann"):
        with self.client(user) as client:
            client.select_folder(folder, readonly=True)
            return [each[b"BODY[]"] for each in client.fetch(client.search(), ["BODY.PEEK[]"]).values()]

    def clear(self):
        """Leaves each user an empty INBOX and an empty Sent."""
        for user in PASSWORDS:
            with self.client(user) as client:
                for _, _, name in sorted(client.list_folders(), key=lambda each: -len(each[2])):
                    with contextlib.suppress(imaplib.IMAP4.error):  # INBOX stays, and a parent may be gone.
                        client.delete_folder(name)
                client.create_folder("Sent")
                client.select_folder("INBOX")
                client.delete_messages(client.search())
                client.expunge()


@contextlib.contextmanager
def dovecot():
    program = shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin") or missing("Dovecot")
    # Not under pytest's folder, which Dovecot's users cannot enter, and whose name is long for a socket.
    with tempfile.TemporaryDirectory(prefix="dovecot-") as name, _trusted_certificate() as certificate:
        folder, server = Path(name), Dovecot(free_port(), free_port())
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        command = [program, "-F", "-c", _configure(program, folder, server)]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
            try:
                until(lambda: process.poll() is not None or _is_listening(server.port))
                assert process.poll() is None, "Dovecot did not start"
                server.clear()
                yield server
            finally:
                process.terminate()


def _configure(program, folder, server):
    """Dovecot lets root neither take sign-ins nor own mail. Anyone else does it all themselves."""
    me = pwd.getpwuid(os.getuid())
    login, internal, owner = (
        map(pwd.getpwnam, ("dovenull", "dovecot", "nobody")) if me.pw_uid == 0 else [me] * 3
    )
    folder.chmod(0o755)
    (folder / "mail").mkdir()
    os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
    users = (f"{user}:{{PLAIN}}{password}::::::\n" for user, password in PASSWORDS.items())
    (folder / "users").write_text("".join(users), encoding="utf-8")
    (folder / "users").chmod(0o644)
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    config = (_BY_VERSION["2.3" if version.startswith("2.3") else "2.4"] + _DOVECOT).format(
        folder=folder,
        login_user=login.pw_name,
        internal_user=internal.pw_name,
        internal_group=grp.getgrgid(internal.pw_gid).gr_name,
        uid=owner.pw_uid,
        gid=owner.pw_gid,
        **vars(server),
    )
    (folder / "dovecot.conf").write_text(config)
    return folder / "dovecot.conf"


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@dataclass
class Received:
    user: str | None
    sender: str
    recipients: list[str]
    data: bytes

    @property
    def message(self):
        return email.message_from_bytes(self.data, policy=email.policy.default)

    @property
    def files(self):
        return {
            part.get_filename(): part.get_payload(decode=True) for part in self.message.iter_attachments()
        }


class Postbox:
    """Keeps what it is sent. It refuses any address that begins with `nobody`."""

    def __init__(self, security):
        self.port, self.security, self.received = free_port(), security, []
        self.last_word = "250 OK"
        """Its answer to a message. With None it hangs up instead."""

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received.append(
            Received(session.auth_data, envelope.mail_from, envelope.rcpt_tos, envelope.content)
        )
        if self.last_word is None:
            server.transport.abort()
        return self.last_word or "250 Unheard"


def _authenticate(server, session, envelope, mechanism, given):
    user = given.login.decode()
    return AuthResult(success=PASSWORDS.get(user) == given.password.decode(), handled=False, auth_data=user)


@contextlib.contextmanager
def smtp_server(security="starttls"):
    """With "starttls" it insists on that and on a sign-in. With "none" it offers neither."""
    with _trusted_certificate() as certificate:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate.configure_cert(tls)
        options = {
            "starttls": {"tls_context": tls, "require_starttls": True, "auth_required": True},
            "tls": {"ssl_context": tls, "auth_require_tls": False},
            "none": {},
        }[security]
        postbox = Postbox(security)
        controller = Controller(
            postbox,
            HOST,
            postbox.port,
            server_hostname=HOST,
            ready_timeout=60,
            authenticator=_authenticate,
            **options,
        )
        controller.start()
        try:
            yield postbox
        finally:
            controller.stop()


def mailbox_settings(imap, smtp, user="ann"):
    """As `PUT /api/mail/account` takes them."""
    return {
        "address": f"{user}@example.org",
        "name": user.title(),
        "username": user,
        "password": PASSWORDS[user],
        "imap": {"host": HOST, "port": imap.tls_port, "security": "tls"},
        "smtp": {"host": HOST, "port": smtp.port, "security": smtp.security},
    }


def allow_ports(site, *ports):
    with site.core.database.read() as uow:
        listed = read_policy(uow).private_hosts
    site.set_policy(privateHosts=sorted({*listed, *(f"{HOST}:{port}" for port in ports)}))


def set_up_mailbox(site, imap, smtp, /, user="ann", actor=None, **changes):
    """Gives the actor, or else the admin, the mailbox of that user, and lists the servers in the policy."""
    settings = mailbox_settings(imap, smtp, user) | changes
    allow_ports(site, settings["imap"]["port"], settings["smtp"]["port"])
    account.save(site.core.workbench(actor or site.admin), from_json(NewSettings, settings))


def letter(subject="Hello", body="Hello.", sender="Sam Seller <sam@shop.example>", files=None, **headers):
    """An ordinary message's bytes. `files` are bytes by name."""
    message = EmailMessage(email.policy.SMTP)
    usual = {"From": sender, "To": "ann@example.org", "Date": "Mon, 02 Mar 2026 09:30:00 +0100"}
    for name, value in (usual | {"Subject": subject} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    for name, data in (files or {}).items():
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        message.add_attachment(data, *kind.split("/"), filename=name)
    return message.as_bytes()
