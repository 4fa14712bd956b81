"""The layout of a plan's graph."""

from hypothesis import given
from hypothesis import strategies as st

from copydesk_plugins.teams.sessions.view import TaskView
from copydesk_plugins.teams.web.pages.drawing import draw


def tasks_needing(needs):
    same = {"description": "", "role": "", "agent": "", "deps": [], "status": "pending"}
    return [TaskView(id=str(key), needs=list(map(str, each)), **same) for key, each in enumerate(needs)]


def test_an_edge_that_a_longer_way_implies_is_left_out():
    edges = draw(tasks_needing([[], [0], [0, 1]])).edges

    assert [(edge.source.task.id, edge.target.task.id) for edge in edges] == [("0", "1"), ("1", "2")]


@given(st.lists(st.sets(st.integers(0, 11), max_size=3), max_size=12))
def test_no_task_hides_another_or_an_edge(choices):
    drawing = draw(tasks_needing([sorted(n for n in each if n < key) for key, each in enumerate(choices)]))

    assert len({(node.x, node.y) for node in drawing.nodes}) == len(choices)
    for edge in drawing.edges:
        assert edge.source.x < edge.target.x
        assert not any(
            node.y == edge.source.y and edge.source.x < node.x < edge.target.x for node in drawing.nodes
        )
