"""The commands for users, groups, tokens, agents and plugins."""

import json
import typing
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from copydesk.accounts.actor import TokenScope
from copydesk.accounts.users import Role
from copydesk_web.cli import main, tokens, users
from support.site import write_tree

AGENT = {"alias": "sub", "name": "Sub-éditeur", "allowedToolScopeIds": ["content-read"]}


@pytest.fixture
def cli(site):
    def invoke(line, *more, status=0, stdin=None):
        arguments = ["--home", str(site.core.config.home), *line.split(), *map(str, more)]
        result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result

    return invoke


def test_the_choices_that_spare_help_an_import_are_complete():
    assert (list(users.ROLE.choices), tokens.SCOPE.choices) == (list(Role), typing.get_args(TokenScope))


@pytest.mark.parametrize("kind", ["user", "group"])
def test_only_the_command_line_is_told_of_a_command(cli, api, kind):
    message = f"There is no {kind} 'x'."
    assert f"{message} See `copydesk {kind}s list`." in cli(f"{kind}s remove x", status=1).stderr
    assert api("GET", f"{kind}s/x", status=404)["detail"] == message


def test_users_and_groups(cli, api):
    assert "only /news; may not apply" in cli("groups add news --root news/ --deny apply").stdout
    cli("groups add sport")
    assert "users reset-link ed" in cli("users add ed --group news").stderr
    cli("users change ed --join sport --role viewer --off --budget-tokens 5 --author-name Edie")
    assert cli("users list --filter edie").stdout.split() == ["ed", "viewer", "off", "news,sport", "Edie"]
    ed = cli("users change ed --budget-period day --json")
    assert (ed["budget"], ed["isActive"]) == ({"tokens": 5, "cost": None, "period": "day"}, False)
    group = cli("groups change news --deny run --allow apply --json")
    assert (group["contentRoots"], group["deniedRights"]) == (["/news"], ["run"])
    for kind in "users", "groups":
        assert cli(f"{kind} list --json") == api("GET", kind)

    assert "the user 'ed'" in cli("groups remove news", status=1).stderr
    assert "ed now reaches the whole site" in cli("users change ed --leave news").stderr
    assert cli("users change ed --no-budget --json")["budget"] is None
    for line in "groups remove news", "users remove ed":
        cli(line)
    assert (api("GET", "users")["total"], cli("groups list").stdout.split()[1]) == (1, "sport")


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("users add ADMIN", 3, "already a user"),
        ("users add a/b", 1, "username: Use up to"),
        ("users add ed --ask-password", 1, "password: Length"),
        ("users add ed --password x", 2, "No such option"),
        ("users change admin", 2, "Say what to change"),
        ("users change admin --budget-period day", 2, "--budget-tokens"),
        ("users remove admin", 1, "local commands act as it"),
        ("groups change nothing --name N", 1, "no group 'nothing'"),
        ("token revoke cd_secret", 2, "Give its id"),
        ("agents show asistant", 1, "Did you mean 'assistant'?"),
    ],
)
def test_mistakes_are_explained(cli, line, status, said):
    assert said in cli(line, status=status).stderr


def test_a_password_comes_from_a_pipe_or_a_link(site, app, cli):
    cli("users add ed --ask-password", stdin="\ufeffcorrect hörse\r\n".encode())
    assert site.core.accounts.sign_in.with_password("ed", "correct hörse", "here")
    link = urlsplit(cli("users reset-link ed --port 8000").stdout.strip())
    assert (link.port, "For ed." in app.test_client().get(link.path).text) == (8000, True)


def test_tokens(site, cli):
    (secret,) = cli("token create admin --name Bot --scope chat --days 2").stdout.splitlines()
    assert site.core.accounts.tokens.holder(secret).scopes == {"chat"}
    (token,) = cli("token list admin --json")["items"]
    assert f"chat  expires {token['expiresAt'][:10]}" in cli("token list").stdout
    cli("token revoke", token["id"][:8])
    assert site.core.accounts.tokens.holder(secret) is None


def test_an_agent_from_file_to_removal(cli, api):
    cli("agents put -", stdin=json.dumps(AGENT))
    shown = cli("agents show sub").stdout
    assert "sub as version 2" in cli("agents put -", stdin=shown).stdout
    assert "Read it again" in cli("agents put -", stdin=shown, status=3).stderr
    assert cli("agents list --json") == api("GET", "agents")
    assert cli("agents list --filter sub-é").stdout.split() == ["sub", "standard", "on", "Sub-éditeur"]
    cli("agents remove sub")
    api("GET", "agents/sub", status=404)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_from_windows_reads_like_a_clean_one(cli, tmp_path, encoding):
    text = json.dumps(AGENT, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "sub.json").write_bytes(text.encode(encoding))
    assert cli("agents put --json", tmp_path / "sub.json")["name"] == "Sub-éditeur"


@pytest.mark.parametrize(
    "data", [b"", b"[]", b'{"alias": "\xe9"}', b"[" * 100_000, b'{"alias": {}}'], ids=len
)
def test_a_file_that_holds_no_agent_is_refused(cli, data):
    assert cli("agents put -", stdin=data, status=1).stderr.startswith("Error: ")


def test_access_is_explained_for_a_user_or_groups(site, cli, api):
    (group_id,) = site.add_user("ed", denied_rights=[]).group_ids
    denial = {str(group_id): {"deniedToolIds": ["get_content"]}}
    site.add_agent("sub", allowedToolScopeIds=["content-read"], userGroupPermissions=denial)
    assert cli("agents access sub --group ed --json") == api("GET", f"agents/sub/access?groupId={group_id}")
    for asker, verdict in ("admin", "allowed"), ("ed", "refused"):
        rows = [line.split()[:2] for line in cli("agents access sub --user", asker).stdout.splitlines()]
        assert ["get_content", verdict] in rows
    assert cli("agents access sub --surface copilot").stdout.startswith("Not available.")


def test_a_broken_plugin_fails_the_list(site, cli):
    assert "  workflows: rename" in cli("plugins list").stdout
    write_tree(site.core.config.home, {"plugins/broken.py": "1 / 0"})
    result = cli("plugins list", status=1)
    assert ("rename" in result.stdout, "ZeroDivisionError at line 1" in result.stderr) == (True, True)
