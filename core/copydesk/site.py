"""One home folder, opened: its plugins, its database and the services on them."""

import functools
from collections.abc import Sequence
from typing import Self

from copydesk.accounts.actor import Actor
from copydesk.accounts.service import Accounts
from copydesk.agents.service import Agents
from copydesk.anonymising.service import Anonymiser
from copydesk.audit.retention import clean_up_if_due
from copydesk.audit.service import Audit
from copydesk.belongings.lockers import Lockers
from copydesk.built_ins import add_built_ins
from copydesk.changesets.redoing import Redos
from copydesk.changesets.service import ChangeSets
from copydesk.channels.callers import Switchboard
from copydesk.channels.context import Exchange
from copydesk.channels.development import shift_defaults
from copydesk.channels.keeper import Keeper
from copydesk.config import Config
from copydesk.content.bin import Bin
from copydesk.content.publishing import Publishing
from copydesk.content.service import Content
from copydesk.content.tree import Tree
from copydesk.conversations.chats import Chats
from copydesk.conversations.service import Conversations
from copydesk.conversations.uploads import Uploads
from copydesk.definitions.service import Definitions
from copydesk.definitions.writing import take_turn
from copydesk.delivery.service import Delivery
from copydesk.duty import Duty
from copydesk.embeddings.service import Embeddings
from copydesk.evals.runner import Runner
from copydesk.evals.service import Evals
from copydesk.folders.files import Formats
from copydesk.folders.service import Folders
from copydesk.inquiries.service import Inquiries
from copydesk.inquiries.telling import Links as Addresses
from copydesk.links.reports import LinkReports
from copydesk.links.service import Links
from copydesk.media.blobs import Blobs
from copydesk.media.service import Media
from copydesk.memory.errand import Noter
from copydesk.memory.service import Memories
from copydesk.mounts.line import Line
from copydesk.mounts.service import Mounts
from copydesk.ocr.service import Transcriber
from copydesk.opening import bring_up_to_date, open_database, prepare_home
from copydesk.plugins.loader import load_plugins
from copydesk.prompts.service import Prompts
from copydesk.providers.link import Models
from copydesk.providers.probes import Probes
from copydesk.public_address import public_root
from copydesk.runs.executor import Executor
from copydesk.runs.service import Runs
from copydesk.runs.turns import Turns, end_deserted_turns
from copydesk.runs.worker import Errand, Worker
from copydesk.schedules.firing import Starter
from copydesk.search.service import Search
from copydesk.sources.files import SourceFiles
from copydesk.sources.opening import Opener
from copydesk.sources.service import Sources
from copydesk.speech.audio import Audio
from copydesk.speech.service import Voices
from copydesk.storage import Database
from copydesk.tools.direct import DirectTools
from copydesk.vault import Vault
from copydesk.webhooks.service import Webhooks
from copydesk.workbench.bench import Workbench
from copydesk.workspaces.watching import Watch


class Site:
    def __init__(self, config: Config, *, create: bool = False, plugins: Sequence[object] = ()) -> None:
        """Open a site, migrating it if an earlier release wrote it. With `create`, add whatever it lacks."""
        prepare_home(config, create=create)
        self.config = config
        self.vault = Vault(config.home)
        self.registry = load_plugins(config.home / "plugins", plugins)
        if config.dev:
            shift_defaults(self.registry.channels)
        self.database = open_database(config, self.registry)
        self.accounts = Accounts(self.database)
        self.definitions = Definitions(self.database, self.registry, self.vault)
        self.blobs = Blobs(config.home / "files")
        self.lockers = Lockers(config.home / "workspaces", self.database, self.registry, self.vault)
        self.content = Content(self.database)
        self.tree = Tree(self.database)
        self.publishing = Publishing(self.database)
        self.bin = Bin(self.database, self.blobs)
        self.media = Media(self.content, self.blobs)
        opener = Opener(self.database, self.registry, config.home)
        self.sources = Sources(opener, self.definitions, self.vault)
        self.source_files = SourceFiles(opener, self.definitions)
        self.anonymiser = Anonymiser(self.database, self.registry, self.vault, config)
        self.search = Search(self.database, self.registry, self.vault, self.blobs, config, self.anonymiser)
        self.links = Links(self.database)
        self.link_reports = LinkReports(self.database, self.links)
        self.delivery = Delivery(self.database, self.blobs)
        self.webhooks = Webhooks(self.database, self.vault)
        self.folders = Folders(
            self.database, Formats(each for each in self.registry.formats.values() if each.holds_pages)
        )
        self.change_sets = ChangeSets(self.database)
        self.audit = Audit(self.database)
        self.probes = Probes(self.database, self.registry, self.vault, config.cache)
        models = Models(self.database, self.registry, self.vault, config.cache, self.anonymiser)
        self._mcp_line = Line()
        self.mounts = Mounts(self.database, self.vault, config.home, self._mcp_line)
        self.direct_tools = DirectTools(
            self.database, self.registry, self.search, self.lockers, self.workbench
        )
        executor = Executor(
            self.database, self.registry, models, self.search, self.blobs, self.mounts, self.lockers
        )
        self.starter = Starter(self.database, self.registry, lambda: self.worker.wake())
        chores = [end_deserted_turns, clean_up_if_due, lambda _: self.lockers.tidy()]
        self.worker = Worker(
            self.database, executor, chores, self._errands(), self.starter.ring, config.takeover_seconds
        )
        self.agents = Agents(self.database, self.registry, self.mounts)
        self.turns = Turns(self.database, self.registry, executor)
        self.runs = Runs(self.database, self.registry, self.worker)
        self.redos = Redos(self.database, self.registry, self.runs)
        self.uploads = Uploads(
            self.database, self.registry, self.blobs, Transcriber(self.database, self.turns)
        )
        self.embeddings = Embeddings(self.database, config, self.search.embedder)
        self.conversations = Conversations(self.database, self.uploads)
        self.chats = Chats(self.database, self.registry, self.blobs, models, self.turns, self.runs)
        self.inquiries = Inquiries(self.database, self.registry, self.blobs, models, self.turns)
        self.voices = Voices(self.registry, config)
        self.audio = Audio(self.database, self.voices)
        self.channels = Keeper(self._exchange(), self.registry.channels)
        self.memories = Memories(self.database)
        self.noter = Noter(self.database, self.registry, self.turns)
        self.prompts = Prompts(self.definitions, self.content, self.turns)
        self.evals = Evals(self.database, self.eval_runner(self.database))
        try:
            self._bring_up_to_date(create)
        except BaseException:
            self.database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def eval_runner(self, database: Database) -> Runner:
        """A deploy passes a view of the site's database in which its plan has been carried out."""
        models = Models(database, self.registry, self.vault, self.config.cache, self.anonymiser)
        mounts = Mounts(database, self.vault, self.config.home, self._mcp_line)
        is_own = database is self.database
        turns = (
            self.turns
            if is_own
            else Turns(
                database,
                self.registry,
                Executor(database, self.registry, models, self.search, self.blobs, mounts, self.lockers),
            )
        )
        return Runner(self.registry, models, turns, self.runs, self.prompts)

    def workbench(self, actor: Actor) -> Workbench:
        return Workbench(self.database, self.registry, self.lockers, self.worker, actor)

    def close(self) -> None:
        self.evals.batches.close()
        self.chats.close()
        self.worker.stop()
        self.channels.close()
        self.mounts.close()
        self.search.close()
        self.anonymiser.close()
        self.voices.close()
        self.database.close()

    def _exchange(self) -> Exchange:
        board = Switchboard(
            database=self.database,
            inquiries=self.inquiries,
            turns=self.turns,
            uploads=self.uploads,
            links=Addresses(public_root(self.config)),
        )
        return Exchange(database=self.database, vault=self.vault, board=board, voices=self.voices)

    def _errands(self) -> dict[str, Errand]:
        admin = functools.cache(self.accounts.local_admin)
        watch = Watch(
            self.lockers,
            self.registry.watchers.values() if self.config.watch != "off" else (),
            self.workbench,
        )
        duty = Duty(self.database)
        in_one_process = {
            "triggers": Errand(lambda _: self.starter.catch_up_on_pages(), seconds=2),
            "overdue": Errand(lambda _: self.starter.ring_overdue(), seconds=20),
            "workspaces": Errand(watch.look, seconds=3),
            "schedule": Errand(lambda _: self.publishing.publish_due(admin()), seconds=2),
            "applies": Errand(lambda _: self.change_sets.apply_due(), seconds=2),
            "checks": Errand(
                lambda _: self.change_sets.check_pending(lambda: self.worker.is_quiet), seconds=2
            ),
            "pushes": Errand(lambda stopping: self.sources.push_due(admin(), stopping)),
            "pulls": Errand(lambda stopping: self.sources.pull_due(admin(), stopping), seconds=10),
            "sessions": Errand(lambda _: self.inquiries.sessions.tidy(), seconds=60),
            "uploads": Errand(lambda _: self.uploads.tidy(), seconds=60),
        }
        return {
            "plugins": Errand(lambda _: self.registry.catch_up(), seconds=2),
            "channels": Errand(lambda stopping: self.channels.look(stopping), seconds=1),
            "search": Errand(self.search.catch_up),
            "links": Errand(self.links.catch_up, seconds=2),
            "webhooks": Errand(self.webhooks.catch_up),
            "memory": Errand(lambda stopping: self.noter.catch_up(stopping, lambda: self.worker.is_quiet), 3),
            "duty": Errand(duty.hold),
            **{name: Errand(duty.only(each.work), each.seconds) for name, each in in_one_process.items()},
        }

    def _bring_up_to_date(self, create: bool) -> None:
        bring_up_to_date(self.database, self.config, self.registry, create=create)
        if create:
            with self.database.write() as uow:
                take_turn(uow)  # A second `init` waits here for the first.
                self.vault.create_key()
                add_built_ins(uow, self.config, self.definitions, self.registry, self.vault)
