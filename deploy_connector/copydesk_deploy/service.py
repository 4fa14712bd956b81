"""Exporting, planning, applying and rolling back, on a site that is open in this process."""

import copy
import dataclasses
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.definitions.writing import take_turn
from copydesk.deployments.store import Deed, Deployment
from copydesk.errors import CopydeskError, NotFound
from copydesk.site import Site
from copydesk.storage import UnitOfWork
from copydesk.values import Listing, now
from copydesk_deploy import gate
from copydesk_deploy.applying import carry_out, reversing
from copydesk_deploy.artifacts import exporting
from copydesk_deploy.artifacts.reading import Reading, read_source
from copydesk_deploy.artifacts.schema import schema_text
from copydesk_deploy.drift import Drift, drift_of
from copydesk_deploy.plan import DeployPlan, Export, Request, Rollback, Selection
from copydesk_deploy.planning.work import Work, work_for, worked_out
from copydesk_deploy.report import Report
from copydesk_deploy.state import State

MAX_REVERSIBLE = 50


class Deploys:
    """For admins. A plan that cannot be applied is an answer, not an error: its `outcome` says why."""

    def __init__(self, site: Site, actor: Actor) -> None:
        actor.require_scope("deploy", "admin")
        self._actor = Actor(actor.user)  # The scope `deploy` covers all that a deploy does, its tests too.
        self._actor.require(Right.ADMINISTER)
        self._site = site

    def export(self, selection: Selection) -> Export:
        return exporting.export(self._state(), selection)

    def schema(self) -> str:
        return schema_text(tuple(kind for kind in self._site.registry.kinds.values() if kind.deploys))

    def plan(self, request: Request) -> DeployPlan:
        return self._tried(request, *self._read(request)).plan(request.fingerprint)

    def apply(self, request: Request) -> DeployPlan:
        (reading, report), expected, tried = self._read(request), request.fingerprint, None
        if request.require_evals:  # No transaction is held while models answer.
            tried = self._tried(request, reading, copy.deepcopy(report))
            if tried.status(expected) != "ready":
                return tried.plan(expected)
            expected = tried.fingerprint
        with self._site.database.write() as uow:
            take_turn(uow)
            work = self._work(State(uow, self._site.registry), request, reading, report)
            if work.status(expected) != "ready":
                return work.plan(expected)
            # Inside the transaction, so that an apply whose answer cannot be made has not happened.
            return (tried or work).plan(
                expected, outcome="applied", deployment=self._write(uow, work, request)
            )

    def plan_rollback(self, request: Rollback) -> DeployPlan:
        with self._site.database.read() as uow:
            last, work = self._reversal(uow, request)
        return work.plan(request.fingerprint, deployment=last.number)

    def roll_back(self, request: Rollback) -> DeployPlan:
        with self._site.database.write() as uow:
            take_turn(uow)
            last, work = self._reversal(uow, request)
            if work.status(request.fingerprint) != "ready":
                return work.plan(request.fingerprint, deployment=last.number)
            moment, name = now(), self._actor.user.username
            carry_out(uow, self._actor, work, moment, rollbackOf=last.number)
            uow.deployments.save(dataclasses.replace(last, rolled_back_by=name, rolled_back_at=moment), None)
            self._audit(uow, "deployment.rollback", last)
            return work.plan(None, outcome="applied", deployment=last.number)

    def history(self, skip: int, take: int) -> Listing[Deployment]:
        with self._site.database.read() as uow:
            return uow.deployments.listing(skip, take)

    def last_in_effect(self) -> Deployment | None:
        """The one that a rollback would reverse."""
        with self._site.database.read() as uow:
            found = uow.deployments.last_in_effect()
        return found[0] if found else None

    def drift(self) -> list[Drift]:
        return drift_of(self._state())

    def _state(self) -> State:
        with self._site.database.read() as uow:
            return State(uow, self._site.registry)

    def _read(self, request: Request) -> tuple[Reading, Report]:
        report = Report()
        return read_source(request, self._site.registry, report), report

    def _work(self, state: State, request: Request, reading: Reading, report: Report) -> Work:
        environment = request.environment or self._site.config.environment or request.known_as
        options = dataclasses.replace(request, environment=environment)
        return work_for(state, self._site.vault, reading, options, report)

    def _tried(self, request: Request, reading: Reading, report: Report) -> Work:
        work = self._work(self._state(), request, reading, report)
        if request.require_evals and work.status(request.fingerprint) == "ready":
            gate.try_out(self._site, self._actor, work)
        return work

    def _write(self, uow: UnitOfWork, work: Work, request: Request) -> int | None:
        moment = now()
        if not work.is_deployment:
            carry_out(uow, self._actor, work, moment)
            return None
        number = uow.deployments.last_number() + 1
        reversal = carry_out(uow, self._actor, work, moment, deployment=number)
        deployment = Deployment(
            number=number,
            message=request.message,
            user_name=self._actor.user.username,
            applied_at=moment,
            changes=[
                Deed(kind=each.intent.kind.name, alias=each.alias, action=each.action)
                for each in work.changing
                if each.action
            ],
        )
        uow.deployments.save(deployment, reversal)
        uow.deployments.forget_reversals(MAX_REVERSIBLE)
        self._audit(uow, "deployment.apply", deployment)
        return number

    def _reversal(self, uow: UnitOfWork, request: Rollback) -> tuple[Deployment, Work]:
        found = uow.deployments.last_in_effect()
        if found is None:
            raise NotFound("There is no deployment to roll back.", code="deployment_not_found")
        last, reversal = found
        if reversal is None:
            raise CopydeskError(
                f"Deployment {last.number} is too old to roll back: only {MAX_REVERSIBLE} in a row can be."
                " Apply the artifacts of that time instead."
            )
        state, report = State(uow, self._site.registry), Report()
        intents = list(reversing(reversal, state, report))
        return last, worked_out(state, self._site.vault, intents, request.prefer, report, "the rollback")

    def _audit(self, uow: UnitOfWork, action: str, deployment: Deployment) -> None:
        entry = entries.change(
            self._actor, action, UUID(int=0), changes=len(deployment.changes), message=deployment.message
        )
        uow.audit.save([dataclasses.replace(entry, entity_id=str(deployment.number))])
