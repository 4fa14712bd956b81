from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from uuid import UUID

from copydesk import schemas
from copydesk.agents.agent import AGENT
from copydesk.cancellation import Cancellation
from copydesk.config import Config
from copydesk.content.items import Item
from copydesk.errors import NotFound
from copydesk.plugins.hooks import hookimpl
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE
from copydesk.providers.provider import Provider
from copydesk.runs.run import Run, RunRequest, RunView
from copydesk.search.hits import Hit
from copydesk.site import Site
from copydesk.testing.model import ScriptedModel
from copydesk.testing.new_home import copy_new_home

Json = dict[str, Any]


@dataclass(frozen=True)
class _NoSettings:
    pass


class _ScriptedProvider:
    def __init__(self, model: ScriptedModel) -> None:
        self._model = model

    @hookimpl
    def register_providers(self) -> list[Provider[_NoSettings]]:
        return [
            Provider(id="scripted", name="Scripted", settings=_NoSettings, connect=lambda setup: self._model)
        ]


class TestSite:
    """Acts as `admin`, with `model` as the default one. Runs finish before a method returns them.

    A run is the JSON that the API gives for it. Opening the same folder again is a restart.
    """

    __test__ = False

    def __init__(
        self, home: Path, *, plugins: Sequence[object] = (), database_url: str = "", **settings: Any
    ) -> None:
        """Takes the other settings by their names, such as `search_url`. `embeddings` is off unless given."""
        self.model = ScriptedModel()
        settings.setdefault("embeddings", "off")
        config = Config(home=home, database_url=database_url, **settings)
        is_ready = self._prepare(config) and not plugins
        self._site = Site(config, create=not is_ready, plugins=[_ScriptedProvider(self.model), *plugins])
        if problems := self._site.registry.problems:
            self._site.close()
            raise AssertionError(" ".join(problems))
        self._admin = self._site.accounts.local_admin()
        definitions = self._site.definitions
        if not definitions.find(self._admin, CONNECTION, "scripted"):
            names = {"alias": "scripted", "name": "Scripted", "providerId": "scripted"}
            connection = definitions.create(self._admin, CONNECTION, names)
            model = {
                "connectionId": str(connection.id),
                "model": {"providerId": "scripted", "modelId": "script"},
            }
            definitions.replace(
                self._admin, PROFILE, "default", {"alias": "default", "name": "Default"} | model
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._site.close()

    def add_page(self, path: str, /, **fields: Any) -> Item:
        return self._site.content.create(self._admin, path, fields)

    def page(self, path: str) -> Item:
        """The page as it is saved, without staged changes."""
        if page := self._site.content.find(self._admin, path):
            return page
        raise NotFound(f"There is no page at {path}.")

    def search(self, query: str) -> list[Hit]:
        """Indexes what waits first."""
        self._site.search.catch_up(Cancellation())
        return self._site.search.find(self._admin, query)

    def add_agent(self, alias: str, /, **config: Any) -> None:
        """Takes the keys of `config` as the API spells them. A `workflowId` makes it orchestrated."""
        kind = "orchestrated" if "workflowId" in config else "standard"
        document = {"alias": alias, "name": alias, "agentType": kind, "config": {"$type": kind, **config}}
        self._site.definitions.create(self._admin, AGENT, document)

    def run(self, agent: str, prompt: str = "", **options: Any) -> Json:
        """Takes the other keys of `POST /runs`, such as `each` and `inputs`."""
        request = schemas.load(
            RunRequest, {"agent": agent, "prompt": prompt, **options}, "The run", strict=True
        )
        return self._finish(self._site.runs.start(self._admin, request))

    def answer(self, run: Mapping[str, Any], answer: str) -> Json:
        """Answer what the run waits on now. An approval takes `approve` or `deny`."""
        runs, run_id = self._site.runs, UUID(run["id"])
        question = runs.get(self._admin, run_id).waiting
        return self._finish(runs.answer(self._admin, run_id, answer, question.name if question else None))

    def apply(self, run: Mapping[str, Any]) -> None:
        assert run["changeSetId"], f"The run staged nothing: {run}"
        self._site.change_sets.apply(self._admin, UUID(run["changeSetId"]))

    def _prepare(self, config: Config) -> bool:
        return copy_new_home(config)

    def _finish(self, run: Run) -> Json:
        self._site.worker.executor.execute(run.id, run.attempt)
        return schemas.dump(self._site.runs.get(self._admin, run.id), RunView)
