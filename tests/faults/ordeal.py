"""One run of the suite, from an empty disk to the audit."""

import contextlib
import random
import shutil
from dataclasses import dataclass

from faults import clients
from faults.api import Api
from faults.databases import DATABASES
from faults.disk import disk
from faults.fleet import Fleet
from faults.harm import Harm
from faults.ledger import Ledger
from faults.outside import PLUGIN, Outside
from faults.survey import Survey, settle, survey


@dataclass
class Ordeal:
    faults: list
    ledger: Ledger
    site: Survey
    disk: str


def undergo(database_name, seed, logs, count=None, *, may_mount=True, tell=lambda fault: None):
    """Without a `count`, one fault of each kind."""
    ledger, faults = Ledger(), []
    with contextlib.ExitStack() as stack:
        space = stack.enter_context(disk(128 + (count or 0), may_mount=may_mount))
        outside, home = stack.enter_context(Outside(ledger)), space.path / "home"
        (home / "plugins").mkdir(parents=True)
        (home / "plugins" / "letters.py").write_text(PLUGIN.replace("ORIGIN", outside.origin))
        stack.callback(_keep_logs, home, logs)
        database = DATABASES[database_name](space.path, logs)
        stack.callback(database.stop)
        database.ensure_up()
        fleet = stack.enter_context(Fleet(home, database, f"{outside.origin}/v1", logs, ledger))
        fleet.wait_until_whole()
        api, harm = Api(fleet, ledger, random.Random(seed)), Harm(fleet, database, space, outside, ledger)
        clients.furnish(api)
        with clients.working(seed, fleet, ledger):
            for fault in harm.inflict(seed, count or len(harm.kinds)):
                faults.append(fault)
                tell(fault)
        fleet.wait_until_whole()  # One that was told to stop must have done so.
        settle(api)
        return Ordeal(faults, ledger, survey(api), space.kind)


def _keep_logs(home, logs):
    for log in home.glob("copydesk.log*"):
        shutil.copy(log, logs)
