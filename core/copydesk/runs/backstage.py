"""The side of a step that plugins do not see: its log, its guardrails and its bills."""

import contextlib
import dataclasses
import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal
from uuid import UUID

from copydesk import schemas
from copydesk.anonymising.inventions import INVENTED, refuse_invented
from copydesk.audit.entries import MAX_SNAPSHOT_CHARACTERS, WORKING_FOR, AuditEntry, AuditStatus
from copydesk.budgets.budget import Spending
from copydesk.cancellation import Cancelled
from copydesk.errors import CopydeskError, Forbidden
from copydesk.guardrails.guard import Blocked, Guard, Verdict
from copydesk.memory.memory import NOTING
from copydesk.memory.recall import concealed
from copydesk.monitoring import observing
from copydesk.providers.chat import ModelCall, Usage
from copydesk.providers.link import ModelLink
from copydesk.providers.meter import Receipt
from copydesk.providers.model import Model
from copydesk.runs.journal import MAX_LOGGED_CHARACTERS
from copydesk.runs.run import Waiting

if TYPE_CHECKING:
    from copydesk.runs.context import RunContext


class Backstage:
    def __init__(
        self,
        context: "RunContext",
        name: str,
        item: str | None,
        *,
        is_judge: bool = False,
        delegation: int | None = None,
    ) -> None:
        self.context = context
        self.name = name
        self.item = item
        self.delegation = delegation
        """For a subagent, the number of its task within the step."""
        self.notes: list[str] = []
        self.has_member_at_work = False
        self.guard = Guard(() if is_judge else context.equipment.rules, self._judge, self._take_verdict)
        self._is_judge = is_judge
        self._verdicts: list[Verdict] = []
        self._details: dict[str, Any] = {}

    def model(self, link: ModelLink) -> Model:
        journal = self.context.journal
        # A sweep's replies are kept with its items. Logging their tokens too would swamp the log.
        is_quiet = self.item is not None or self._is_judge or not self.context.streams
        call = ModelCall(
            cancellation=journal.cancellation,
            on_text=(lambda text: None) if is_quiet else (lambda text: self.emit("text", text=text)),
            warn=journal.warn,
            progress=lambda what, done, total: journal.emit("progress", what=what, done=done, total=total),
            audit=self._take_details,
        )
        is_attended = self.context.run.turn is not None and not self.context.turn.is_rehearsal
        if self._is_judge:
            return Model(link, call, self, self.guard, is_attended=is_attended, run_id=self.context.run.id)
        wishes = None if self.context.plan.workflow else self.context.turn.wishes
        return Model(
            link,
            call,
            self,
            self.guard,
            self.context.equipment.preamble,
            wishes,
            is_attended=is_attended,
            run_id=self.context.run.id,
        )

    def screen_edit(self, value: Any, what: str, before: Any) -> Any:
        refuse_invented(value, self.context.invented_placeholders, what)
        return self.guard.screen("PostGenerate", value, what, before)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            if self.item is None:  # An item's notes are listed with it.
                self.context.journal.warn(text)

    def emit(self, event_type: str, /, **data: Any) -> None:
        if self._is_judge:  # Its retries are not the reply's.
            return
        if self.context.run.feature.type == NOTING:  # A retry quotes the reply, and admins read the log.
            return
        if self.delegation:  # Under other names, or clients would take them for the parent's.
            event_type = event_type if event_type == "guardrail" else f"subagent.{event_type}"
            data = {key: v[:MAX_LOGGED_CHARACTERS] if isinstance(v, str) else v for key, v in data.items()}
            data |= {"agent": self.context.run.feature.alias, "delegation": self.delegation}
        self.context.journal.emit(event_type, step=self.name, **data)

    def allowance(self, link: ModelLink, expected: Usage) -> contextlib.AbstractContextManager[None]:
        if self._is_judge:  # Pausing here would throw away the reply that it judges.
            return contextlib.nullcontext()
        spending = Spending(expected.input_tokens + expected.output_tokens, link.cost(expected))
        return self.context.purse.allowance(spending, None if link.is_priced else link.profile.alias)

    def model_call(self, link: ModelLink, prompt: str | None) -> contextlib.AbstractContextManager[Receipt]:
        entry = dataclasses.replace(
            self._entry("model", "model.judge" if self._is_judge else "model.chat", prompt),
            profile_id=link.profile.id,
            profile_alias=link.profile.alias,
            provider_id=link.profile.body.model.provider_id,
            model_id=link.profile.body.model.model_id,
        )
        return self._audited(entry, link)

    def tool_call(self, name: str, arguments: str) -> contextlib.AbstractContextManager[Receipt]:
        return self._audited(self._entry("tool", name[:100], arguments), None)

    def _entry(self, kind: Literal["model", "tool"], action: str, prompt: str | None) -> AuditEntry:
        run = self.context.run
        details: dict[str, Any] = {} if self.item is None else {"item": self.item}
        if self.context.working_for:
            details[WORKING_FOR] = list(map(str, self.context.working_for))
        if prompt and kind == "model" and self.context.memories:
            prompt = concealed(prompt)
        return AuditEntry(
            kind=kind,
            action=action,
            status=AuditStatus.RUNNING,
            user_id=run.user_id,
            user_name=self.context.actor.user.username,
            run_id=run.id,
            feature_type=run.feature.type,
            feature_id=run.feature.id,
            feature_alias=run.feature.alias,
            feature_version=run.feature.version,
            prompt_snapshot=self._snapshot(prompt),
            details=details,
        )

    @contextlib.contextmanager
    def _audited(self, entry: AuditEntry, link: ModelLink | None) -> Iterator[Receipt]:
        receipt, start = Receipt(), time.monotonic()
        outcome: dict[str, Any] = {"status": AuditStatus.SUCCEEDED}
        self.context.journal.record(entry)
        try:
            yield receipt
        except Waiting as pause:  # Its subagent waits. The rest of the call gets an entry of its own.
            receipt.response = f"Paused. {pause.question.text}"
            raise
        except BaseException as error:
            outcome = outcome_of(error)
            raise
        finally:
            verdicts, self._verdicts = [schemas.dump(verdict) for verdict in self._verdicts], []
            details, self._details = self._details, {}
            ended = dataclasses.replace(
                entry,
                duration_ms=round((time.monotonic() - start) * 1000),
                input_tokens=receipt.usage.input_tokens,
                output_tokens=receipt.usage.output_tokens,
                cost=link.cost(receipt.usage) if link else 0,
                response_snapshot=self._snapshot(receipt.response),
                details=entry.details | details | ({"guardrails": verdicts} if verdicts else {}),
                **outcome,
            )
            self.context.journal.record(ended)
            observing.call_ended(ended, self.context.run, self.context.registry.tools)

    def _snapshot(self, text: str | None) -> str | None:
        if text is None or not self.context.keeps_text:
            return None
        return snapshot(text)

    def _judge(self, profile_id: UUID | None) -> Model:
        judge = Backstage(self.context, self.name, self.item, is_judge=True)
        return judge.model(self.context.judge_link(profile_id))

    def _take_details(self, details: Mapping[str, Any]) -> None:
        self._details |= details
        self.context.invented_placeholders.update(details.get(INVENTED, ()))

    def _take_verdict(self, verdict: Verdict) -> None:
        self._verdicts.append(verdict)
        self.emit("guardrail", **{key: value for key, value in vars(verdict).items() if key != "reason"})
        if verdict.action != "Block":  # That one is raised.
            self.note(verdict.message)


def snapshot(text: str) -> str:
    half = MAX_SNAPSHOT_CHARACTERS // 2
    return text if len(text) <= MAX_SNAPSHOT_CHARACTERS else f"{text[:half]}\n[…]\n{text[-half:]}"


def outcome_of(error: BaseException) -> dict[str, Any]:
    if isinstance(error, Cancelled):
        return {"status": AuditStatus.CANCELLED}
    status = AuditStatus.BLOCKED if isinstance(error, Blocked | Forbidden) else AuditStatus.FAILED
    code = error.code if isinstance(error, CopydeskError) else "error"
    return {"status": status, "error_category": code, "error_message": str(error)[:2000]}
