"""A session from its goal to its result."""

from copydesk import CopydeskError, Flow, InvalidInput, Step, to_json
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.agents import ORCHESTRATOR_ROLE
from copydesk_plugins.teams.ledger import Colleague, Roster
from copydesk_plugins.teams.plans.plan import MAX_TEXT_LENGTH
from copydesk_plugins.teams.state import State
from copydesk_plugins.teams.working.dispatching import Dispatcher
from copydesk_plugins.teams.working.planning import make_plan


def work_as_team(flow: Flow) -> str:
    if len(flow.prompt) > MAX_TEXT_LENGTH:
        raise InvalidInput(f"A goal may have {MAX_TEXT_LENGTH:,} characters. Give the rest as an input file.")
    if not flow.prompt.strip() and flow.inputs.plan is None:
        raise InvalidInput("Give the team a goal, or a plan.")
    flow.step(ledger.ROSTER, lambda step: to_json(_gather(flow, step)))
    agents = State(flow.inputs, flow.outcomes(), ()).agents
    flow.step(ledger.PLANNING, lambda step: make_plan(flow, step, agents), logged=True)
    state = Dispatcher(flow).carry_out()
    if failed := state.failed():
        others = f" So did {', '.join(failed[1:])}." if failed[1:] else ""
        reason = state.outcomes[failed[0]].error
        raise CopydeskError(f"The task {failed[0]} failed: {reason}{others}", code="task_failed")
    outputs = {key: state.results[key].output for key in state.graph.last()}
    if len(outputs) == 1:
        return outputs.popitem()[1]
    return "\n\n".join(f"## {key}\n\n{output}" for key, output in outputs.items())


def _gather(flow: Flow, step: Step) -> Roster:
    leader = Colleague(name=flow.agent, role=ORCHESTRATOR_ROLE, system_prompt=flow.settings.instructions)
    agents = {leader.name: leader}
    if flow.inputs.files:
        step.read_outside("an upload")
    for alias in flow.settings.members:
        try:
            member = step.member(alias)
        except CopydeskError as error:
            step.note(f"The team works without {alias!r}. {error.message}")
            continue
        agents[member.alias] = Colleague(
            name=member.alias,
            role=member.name,
            goal=member.description,
            system_prompt=member.instructions,
            tools=member.tools,
        )
    return Roster(agents=list(agents.values()))
