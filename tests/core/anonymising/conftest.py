import re
from dataclasses import dataclass

import pytest

from copydesk import ModelError, NameModel, Provider
from copydesk.anonymising.lexicon import People
from copydesk.anonymising.settings import Anonymisation
from copydesk.anonymising.veil import Rules, Veil
from support.site import Desk, offering


class KnownNames(NameModel):
    """Knows two people, and only by their whole names."""

    def __init__(self):
        self.read, self.fault = [], None

    def find(self, passages, call):
        if self.fault:
            raise ModelError(self.fault, code="unavailable")
        self.read += passages
        return [re.findall("Maria Schmidt|Renée O'Neil", passage) for passage in passages]


@dataclass(frozen=True)
class NoSettings:
    pass


@pytest.fixture
def names():
    return KnownNames()


@pytest.fixture
def open_site(tmp_path, names):
    provider = Provider(id="known", name="Known", settings=NoSettings, find_names=lambda setup: names)
    plugins = [offering(providers=[provider])]
    return lambda home="home": Desk(tmp_path / home, plugins=plugins, name_model="known:two")


@pytest.fixture
def site(open_site):
    """Its default profile anonymises."""
    with open_site() as opened:
        opened.change("profile", "default", settings={"anonymise": {}})
        yield opened


@pytest.fixture(scope="session")
def studied():
    def studied(*texts, names=(), users=(), **wishes):
        rules = Rules(Anonymisation(**wishes), People(users), b"key")
        veil = Veil(rules, lambda text: [name for name in names if name in text])
        for text in texts:
            veil.study(text)
        return veil

    return studied
