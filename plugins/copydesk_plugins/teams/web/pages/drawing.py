"""Laying out a plan as a graph, from left to right."""

import graphlib
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from copydesk_plugins.teams.sessions.view import TaskView

WIDTH, HEIGHT = 196, 88
GAP_X, GAP_Y, MARGIN = 52, 16, 4


@dataclass(frozen=True)
class Node:
    task: TaskView
    x: int
    y: int


@dataclass(frozen=True)
class Edge:
    source: Node
    target: Node

    @property
    def path(self) -> str:
        """It bends in the last gap, so that it reaches its target between the columns."""
        start, end = self.source.y + HEIGHT // 2, self.target.y + HEIGHT // 2
        bend, middle = self.target.x - GAP_X, self.target.x - GAP_X // 2
        return (
            f"M{self.source.x + WIDTH} {start}H{bend}C{middle} {start} {middle} {end} {self.target.x} {end}"
        )


@dataclass(frozen=True)
class Drawing:
    nodes: list[Node]
    edges: list[Edge]
    width: int
    height: int
    node_width: int = WIDTH
    node_height: int = HEIGHT


def draw(tasks: Sequence[TaskView]) -> Drawing:
    """Of the tasks that run. An edge that a longer way implies is left out."""
    needs = {task.id: task.needs for task in tasks if task.needs is not None}
    before: dict[str, set[str]] = {}
    column: dict[str, int] = {}
    for key in graphlib.TopologicalSorter(needs).static_order():
        implied = {earlier for need in needs[key] for earlier in before[need]}
        before[key] = implied | set(needs[key])
        needs[key] = [need for need in needs[key] if need not in implied]
        column[key] = max((column[need] + 1 for need in needs[key]), default=0)
    rows = _rows(needs, column)
    nodes = {
        task.id: Node(
            task, MARGIN + column[task.id] * (WIDTH + GAP_X), MARGIN + rows[task.id] * (HEIGHT + GAP_Y)
        )
        for task in tasks
        if task.id in needs
    }
    return Drawing(
        nodes=list(nodes.values()),
        edges=[Edge(nodes[need], nodes[key]) for key in needs for need in needs[key]],
        width=max((node.x for node in nodes.values()), default=0) + WIDTH + MARGIN,
        height=max((node.y for node in nodes.values()), default=0) + HEIGHT + MARGIN,
    )


def _rows(needs: dict[str, list[str]], column: dict[str, int]) -> dict[str, int]:
    """Each task near those that it needs, and in no row along which an edge passes its column."""
    reach = {need: column[key] for key in sorted(needs, key=column.__getitem__) for need in needs[key]}
    rows: dict[str, int] = {}
    taken: dict[int, set[int]] = defaultdict(set)
    for key in sorted(needs, key=column.__getitem__):
        span = range(column[key], reach.get(key, column[key] + 1))
        wanted = statistics.median_low([rows[need] for need in needs[key]] or [0])
        free = (row for row in range(len(needs)) if all(row not in taken[each] for each in span))
        rows[key] = min(free, key=lambda row: abs(row - wanted))
        for each in span:
            taken[each].add(rows[key])
    return rows
