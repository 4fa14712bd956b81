"""What a plugin implements to give orchestrated agents something to run."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from copydesk import schemas
from copydesk.content.items import Item
from copydesk.errors import InvalidInput
from copydesk.providers.chat import Usage

if TYPE_CHECKING:
    from copydesk.runs.flow import Flow

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Job:
    """What a run was asked to do."""

    settings: Any
    """The agent's settings, as an instance of the workflow's `settings` class."""
    inputs: Any
    """The run's inputs, as an instance of the workflow's `inputs` class."""
    prompt: str
    window: int | None = None
    """The model's, if known. Only `estimate` is told, since it has no model to ask."""


@dataclass(frozen=True, kw_only=True)
class Workflow:
    """Code behind an orchestrated agent.

    After a restart or an answer, `run` is entered again from the top, and its finished steps return what
    they returned before. So whatever has an effect or may vary belongs inside a step.
    """

    id: str
    name: str
    description: str = ""
    run: Callable[["Flow"], Any]
    """Returns the run's output, as JSON values."""
    settings: type | None = None
    """A dataclass for what an agent's config sets."""
    inputs: type | None = None
    """A dataclass for what each run is given."""
    scopes: tuple[str, ...] = ()
    """The tool scopes that it needs. Without `content-write` it cannot stage changes."""
    more_scopes: Callable[[Any], Sequence[str]] | None = None
    """Given an agent's settings, the other tool scopes that its members may use."""
    uses_model: bool = True
    private: bool = False
    """Whether it always works in its user's private space."""
    applies_steps: bool = False
    """Whether an agent that applies at once does so after each step, and not only at the end."""
    subject: Callable[[Job], str] | None = None
    """What a run works on. Until that run has ended, its user cannot start another on the same subject."""
    title: Callable[[Job], str] | None = None
    """What to call a run, in place of its inputs. Like one with a subject, such a run is no bulk job."""
    runs_at_once: Callable[[Job], int] | None = None
    """How many runs of one agent each user may have that have not ended."""
    selectors: Callable[[Job], Sequence[str]] | None = None
    """Narrows `flow.pages()`, beside the selectors that the user gave."""
    suits: Callable[[Job, Item], bool] | None = None
    """Narrows it further, where no selector can."""
    estimate: Callable[[Job, Item], Usage] | None = None
    """The tokens that one page is likely to take, for a dry run."""


def scopes_of(workflow: Workflow, settings: Any) -> list[str]:
    """All that an agent's runs and members may use, given its settings as they are stored."""
    more: Sequence[str] = ()
    if workflow.more_scopes:
        try:
            if workflow.settings:
                settings = schemas.load(workflow.settings, settings or {}, "The settings")
            more = list(workflow.more_scopes(settings))
        except InvalidInput:  # With such settings it cannot run at all.
            pass
        except Exception:  # A plugin's fault must not stop a deploy, or close the agent's page.
            log.exception("The workflow %s could not name its scopes.", workflow.id)
    return list(dict.fromkeys([*workflow.scopes, *more]))
