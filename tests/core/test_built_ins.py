import pytest

from copydesk import CopydeskError, InvalidInput
from copydesk.agents.agent import AGENT
from copydesk.config import Config
from copydesk.definitions.kinds import KINDS
from copydesk.providers.profiles import PROFILE
from copydesk.site import Site

SERVER = {"model_url": "http://127.0.0.1:9/v1", "model": "small"}


def everything(home, **settings):
    with Site(Config(home=home, **settings), create=True) as site:
        admin = site.accounts.local_admin()
        listed = ((kind, item) for kind in KINDS for item in site.definitions.listing(admin, kind).items)
        return {
            (kind.name, item["alias"]): site.definitions.get(admin, kind, item["id"]) for kind, item in listed
        }


def edit(home, kind, alias, /, **fields):
    with Site(Config(home=home)) as site:
        admin = site.accounts.local_admin()
        site.definitions.replace(
            admin, kind, alias, site.definitions.get(admin, kind, alias).document() | fields
        )


def test_every_site_gets_the_same_ids(tmp_path):
    first, second = everything(tmp_path / "a"), everything(tmp_path / "b")
    assert {key: d.id for key, d in first.items()} == {key: d.id for key, d in second.items()}
    assert first["settings", "settings"].id.hex == "672bf83c97e04d049d3323fc2e5ebe42"
    agents = " ".join(sorted(alias for kind, alias in first if kind == "agent"))
    assert agents == (
        "all-files alt-text assistant book book-checker book-editor book-planner book-writer copy-editor"
        " default-agent describer document-files email-agent link-checker multi-files office-files renamer"
        " reporter research-agent search-agent spreadsheet-files tagger team team-designer team-engineer"
        " team-prompt-engineer team-reviewer team-site-editor team-step-extractor team-writer translator"
        " web-agent"
    )
    assert first["profile", "default"].body.model.provider_id == "embedded"


def test_repeating_init_keeps_edits(tmp_path):
    everything(tmp_path, **SERVER)
    edit(tmp_path, AGENT, "assistant", alias="helper")
    edit(tmp_path, PROFILE, "default", model={"providerId": "openai", "modelId": "large"})
    again = everything(tmp_path, **SERVER)
    assert ("agent", "assistant") not in again
    assert again["profile", "default"].body.model.model_id == "large"


def test_new_model_settings_become_the_default_profile(tmp_path):
    everything(tmp_path)
    made = everything(tmp_path, **SERVER)
    assert made["profile", "default"].body.connection_id == made["connection", "default"].id
    assert made["connection", "default"].body.settings["endpoint"] == SERVER["model_url"]
    assert everything(tmp_path)["profile", "default"].body.model.model_id == "small"


def test_a_server_without_a_model_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="not COPYDESK_MODEL"):
        everything(tmp_path, model_url=SERVER["model_url"])
    with pytest.raises(CopydeskError, match="copydesk init"), Site(Config(home=tmp_path)) as site:
        site.accounts.local_admin()
