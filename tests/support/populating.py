"""A small site with something of everything in it: what `scripts/keep-release` keeps of each release."""

import io
import json
from datetime import UTC, datetime
from uuid import UUID

from copydesk.cancellation import Cancellation
from copydesk.media.service import Upload
from copydesk.testing import call
from copydesk_deploy.plan import Request
from copydesk_persistence.tables.content import exchanges
from copydesk_web.app import create_app
from support import chatting, evals, remembering
from support.books import Writing
from support.deploying import ENDPOINT, Stage
from support.embeddings import MeaningSite
from support.office import workspace_of
from support.receiver import SECRET
from support.scheduling import ring, schedule
from support.site import write_tree
from support.sources import Elsewhere
from support.teaming import Caller, Players

PASSWORD = "correct horse battery"
FAR_OFF = datetime(2200, 1, 1, tzinfo=UTC)
IMPORTED = b"---\r\ntitle:   Cars  # As it was typed.\r\n---\r\nCars.\r\n"
PLUGIN = """
from copydesk import Workflow, hookimpl


def retitle(flow):
    title = flow.ask("title", "What title?")
    flow.step("set", lambda step: (step.content.set_field("/ferries", "title", title), None)[1])
    return title


@hookimpl
def register_workflows():
    return [Workflow(id="retitle", name="Retitle", run=retitle, scopes=("content-write",))]
"""
FILES = {
    "plugins/retitle.py": PLUGIN,
    "secrets.toml": '[Lab]\nApiKey = "from-the-file"\n',
    "copydesk.toml": '# The newsroom.\nenvironment = "production"\n',
}


class FullSite(Stage, MeaningSite):
    pass


def populate(home, **settings):
    """Returns what a test needs to know of it, as JSON."""
    with FullSite(write_tree(home, FILES), **settings) as site:
        _define(site)
        site.add_user("ed", password=PASSWORD, content_roots=["/hours"])
        facts = {"token": site.core.accounts.create_token(site.admin, "ed")}
        facts |= _write_pages(site) | _run(site) | _work(site)
        site.core.links.catch_up(Cancellation())
        site.index()
        facts["pages"] = site.pages()
    return json.loads(json.dumps(facts, default=str))


def _define(site):
    site.add_everything()
    site.deploys.apply(Request(files=(files := site.export())))
    site.deploy({name: text.replace("Label {{lede}}", "Name {{lede}}") for name, text in files.items()})
    site.define("mcp-server", "outlet", settings={"url": ENDPOINT, "token": "s3cret"})
    site.define("webhook", "build", settings={"url": ENDPOINT, "secret": SECRET})
    site.define("webhook", "unused", settings={"url": ENDPOINT, "secret": SECRET}, isActive=False)
    site.define("source", "blog", type="wordpress", settings={"url": ENDPOINT, "username": "jo"})
    site.define("content-type", "note", fields=[{"name": "draft", "type": "boolean"}])
    site.set_policy(currency="EUR")
    site.add_agent("writer", allowedToolIds=["set_field"])
    site.add_agent("retitler", workflowId="retitle")
    site.core.workbench(site.admin).channel("sip").configure({"enabled": True, "user": "", "pin": "2468"})


def _write_pages(site):
    site.add_page("/hours", title="Hours", body="We open at nine.", order=2**70, note=None)
    site.edit("/hours", body="We open at eight. See [ferries](/ferries).")
    site.add_page("/ferries", title="Ferries", body="The ferry sails to the café 🚢.")
    site.add_page("/prices", title="Prices", body="Two euros.")
    site.core.publishing.publish(site.admin, [site.page("/hours").id])
    site.core.publishing.publish(site.admin, [site.page("/prices").id], at=FAR_OFF)
    site.core.bin.put(site.admin, site.add_page("/old", title="Old").id)
    logo = site.core.media.upload(site.admin, Upload(name="logo.png"), io.BytesIO(chatting.PNG))
    site.core.media.upload(site.admin, Upload(name="rota.txt"), io.BytesIO(b"Lighthouse duty."))
    folder = write_tree(site.core.config.home.parent / "pages", {"cars.md": IMPORTED})
    site.core.folders.import_from(site.admin, folder)
    with site.core.database.transaction(writing=True) as connection:
        connection.execute(exchanges.update().values(folder="/srv/pages"))  # No path of this machine.
    source = Elsewhere(site)
    source.put("news", body="From afar.")
    source.pulled()
    return {"logo": logo.id}


def _run(site):
    def staged(path, title):
        site.model.script(call("set_field", path=path, field="title", value=title), "Done.")
        return site.run("writer", "Retitle it.")

    site.apply(applied := staged("/hours", "Opening hours"))
    site.apply(undone := staged("/prices", "Fares"))
    site.sets.undo(site.admin, UUID(undone["changeSetId"]))
    pending = staged("/prices", "Tickets")
    site.model.script("Hello.", "The report.")
    evals.result_of(site, evals.says("Hello"), alias="greets")
    firing = ring(site, schedule(site, name="Weekly"))
    site.finish(site.core.runs.get(site.admin, firing.run_id))
    schedule(site, name="New pages", agent="describer", when="created", prompt="")
    sets = {"applied": applied, "undone": undone, "pending": pending}
    return {name: run["changeSetId"] for name, run in sets.items()} | {
        "finished": applied["id"],
        "waiting": site.run("retitler")["id"],
    }


def _work(site):
    attachment = chatting.upload(site, "menu.txt", b"Soup of the day.")
    conversation = remembering.say(site, "What is for lunch?")
    remembering.add(site, "Prefers short titles.")
    workspace_of(site).write("notes/plan.md", b"First.")
    workspace_of(site).write("notes/plan.md", b"Second.")
    book = Writing(site)
    book.run()
    site.model.respond(Players())
    team = Caller(site, create_app(site.core)).run()
    return {"attachment": attachment.id, "conversation": conversation, "book": book.id, "team": team["id"]}
