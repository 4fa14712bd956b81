import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from copydesk_plugins.bundle.writing import PAGE

NAMES = ["copydesk.css", "copydesk.js", "index.html"]
SECRET = "sk-not-for-the-bundle-0123456789"
INSTRUCTIONS = "Always rhyme.\n</script><script>alert(1)</script><!-- $agents"
FROM_THE_WHEEL = """
import sys
sys.path[:0] = sys.argv[1:3]
from copydesk_web.cli import main

main(["bundle", "out"])
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def add_agent(site, alias, config, **fields):
    site.define("agent", alias, agentType=config["$type"], config=config, **fields)


def test_it_needs_no_site_and_stays_under_100_kb(home, tmp_path):
    out = tmp_path / "new" / "out"
    assert home.cli("bundle", out).stdout == f"{out / 'index.html'}\n"
    assert sorted(contents(out)) == NAMES
    assert sum(map(len, contents(out).values())) < 100_000
    assert not home.path.exists()
    assert "static files" in home.cli("--help").stdout


def test_it_replaces_only_its_own_files(home, tmp_path, folder):
    whole = contents(folder) | {"CNAME": b"mine"}
    (folder / "CNAME").write_text("mine")
    (folder / "copydesk.js").write_bytes(whole["copydesk.js"][:500])
    home.cli("bundle", folder)
    assert contents(folder) == whole

    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "index.html").write_text("My site")
    assert "is not a bundle's file" in home.cli("bundle", theirs, status=1).stderr
    assert contents(theirs) == {"index.html": b"My site"}
    assert "is a file" in home.cli("bundle", theirs / "index.html", status=2).stderr


def test_a_team_brings_its_members_and_no_secret(home, site, folder, open_tab, endpoint):
    connection = site.define("connection", "paid", providerId="openai", settings={"apiKey": SECRET})
    model = {"providerId": "openai", "modelId": "m"}
    profile = site.define("profile", "large", capability="Chat", connectionId=connection, model=model)
    poet = {"$type": "standard", "instructions": INSTRUCTIONS, "allowedToolScopeIds": ["search"]}
    add_agent(site, "poet", poet, description="Writes\nverse.", profileId=profile)
    add_agent(site, "critic", {"$type": "standard", "instructions": "Not chosen."})
    settings = {"instructions": "Lead the poets.", "members": ["poet"], "concurrency": 1}
    add_agent(site, "poets", {"$type": "orchestrated", "workflowId": "team", "settings": settings})

    said = home.cli("bundle", folder, "--agent", "poets").stderr
    assert "poet works without its tools, profile." in said
    written = b"".join(contents(folder).values()).decode()
    assert [text for text in (SECRET, "Not chosen", str(home.path)) if text in written] == []

    terminal = open_tab()
    assert [line.split()[0] for line in terminal("agents").splitlines()] == ["poets", "poet"]
    terminal(f"model endpoint {endpoint.url} small")
    endpoint.plan({"id": "a", "description": "Write", "agent": "poet"})
    assert "Done a" in terminal("run Write")
    assert "Lead the poets." in endpoint.prompt("planning", "system")
    assert f"Writes\nverse.\n\n{INSTRUCTIONS}" in endpoint.prompt("a", "system")
    assert terminal.records("sessions")[0]["concurrency"] == 1

    home.cli("deploy", "export", exported := folder.with_name("exported"))
    artifact = json.loads((exported / "agent.poet.json").read_text())
    del artifact["$schema"]
    assert json.loads(terminal("agent poet --artifact")) == artifact


def test_a_single_agent_joins_the_stock_team_or_each_that_is_carried(home, site, folder, open_tab, endpoint):
    home.cli("bundle", folder, "--agent", "assistant")
    terminal = open_tab()
    terminal(f"model endpoint {endpoint.url} small")
    endpoint.plan("a")
    terminal("plan Write")
    assert all(f"- {name} (" in endpoint.prompt("planning") for name in ("assistant", "team-writer"))

    add_agent(site, "solo", {"$type": "orchestrated", "workflowId": "team"})
    home.cli("bundle", folder, "--agent", "team", "--agent", "solo", "--agent", "assistant")
    terminal.reload()
    endpoint.plan({"id": "a", "description": "Write"})
    terminal("plan --team solo Write")
    assert [f"- {name} (" in endpoint.prompt("planning") for name in ("assistant", "team-writer")] == [
        True,
        False,
    ]
    assert terminal("plan --team other Write") == "Choose a team from: team, solo."


def test_an_inactive_member_stays_behind(home, site, folder):
    site.change("agent", "team-designer", isActive=False)
    assert "team-designer is left out" in home.cli("bundle", folder, "--agent", "team").stderr
    page = (folder / "index.html").read_text()
    assert [f'"alias":"team-{name}"' in page for name in ("designer", "writer")] == [False, True]


def test_an_agent_that_cannot_be_carried_is_refused(home, site, tmp_path):
    for alias, said in ("describer", "needs a server"), ("nobody", "There is no agent 'nobody'"):
        assert said in home.cli("bundle", tmp_path / "out", "--agent", alias, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_the_wheel_writes_the_same_bundle(tmp_path, folder):
    root = Path(__file__).parents[3]
    (wheel,) = WheelBuilder(str(root)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "unpacked")
    assert (tmp_path / "unpacked" / PAGE.relative_to(root / "plugins") / "main.js").exists()

    # Without `site`, Python ignores the .pth file that points at the checkout.
    paths = [tmp_path / "unpacked", sysconfig.get_path("purelib")]
    env = os.environ | {"COPYDESK_HOME": str(tmp_path / "home")}
    subprocess.run([sys.executable, "-S", "-c", FROM_THE_WHEEL, *paths], cwd=tmp_path, env=env, check=True)
    assert contents(tmp_path / "out") == contents(folder)
