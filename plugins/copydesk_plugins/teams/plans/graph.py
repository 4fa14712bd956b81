"""What each task waits for, and how each stands. Only the tasks without subtasks are ever run."""

import graphlib
from collections.abc import Mapping
from typing import Literal

from copydesk_plugins.teams.plans.plan import Plan, Task, walk

Status = Literal["pending", "ready", "running", "completed", "failed", "blocked"]


class Graph:
    """Raises `graphlib.CycleError`. The plan's ids must be unique, and its dependencies known."""

    def __init__(self, plan: Plan) -> None:
        placed = list(walk(plan.tasks))
        self.tasks = {task.id: task for task, _ in placed}
        self.parents = {task.id: above[-1].id for task, above in placed if above}
        self.needs: dict[str, list[str]] = {}
        """For each task that runs, in the plan's order, those whose results it gets."""
        for task, above in placed:
            if not task.subtasks:
                named = (self.tasks[dep] for each in (*above, task) for dep in each.deps)
                self.needs[task.id] = list(dict.fromkeys(leaf for each in named for leaf in leaves(each)))
        self.order = list(graphlib.TopologicalSorter(self.needs).static_order())

    def statuses(self, known: Mapping[str, Status]) -> dict[str, Status]:
        """Of all tasks, given those that are running, completed or failed."""
        found: dict[str, Status] = {}
        for key in self.order:
            needed = {found[need] for need in self.needs[key]}
            if key in known:
                found[key] = known[key]
            elif needed & {"failed", "blocked"}:
                found[key] = "blocked"
            else:
                found[key] = "ready" if needed <= {"completed"} else "pending"
        return {key: _together({found[leaf] for leaf in leaves(task)}) for key, task in self.tasks.items()}

    def last(self) -> list[str]:
        """The tasks that no other waits for. Their outputs are the team's."""
        awaited = {need for needs in self.needs.values() for need in needs}
        return [key for key in self.needs if key not in awaited]


def leaves(task: Task) -> list[str]:
    return [each.id for each, _ in walk([task]) if not each.subtasks]


def _together(statuses: set[Status]) -> Status:
    if statuses == {"completed"}:
        return "completed"
    telling: tuple[Status, ...] = ("running", "ready", "pending", "failed", "blocked")
    status = next(each for each in telling if each in statuses)
    return "running" if status in ("ready", "pending") and statuses & {"completed", "failed"} else status
