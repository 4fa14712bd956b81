from copydesk.testing import call
from support.sources import Elsewhere


def test_a_content_type_deploys_and_a_source_stays_behind(staging, production):
    staging.define("content-type", "page", fields=[{"name": "draft", "type": "boolean"}])
    Elsewhere(staging)
    files = staging.export()
    assert [name for name in files if name.startswith(("content-type", "source"))] == [
        "content-type.page.json"
    ]
    production.deploy(files)
    assert production.plan(files).changes == []
    production.add_page("/a")
    production.model.script(call("set_field", path="/a", field="draft", value="maybe"), "Done.")
    assert production.run("assistant", "Go.")["changeSetId"] is None
