from uuid import UUID, uuid4

import pytest

from copydesk import InvalidInput
from copydesk.definitions.survey import Survey
from copydesk.errors import InUse
from support.delegating import add_agent
from support.deploying import Stage


@pytest.fixture
def source(tmp_path):
    with Stage(tmp_path / "source") as opened:
        yield opened


def test_a_subagent_must_exist_and_cannot_be_deleted_while_in_use(source):
    with pytest.raises(InvalidInput, match="has no agent with the id"):
        add_agent(source, "chief", subagents=[str(uuid4())])
    helper = add_agent(source, "helper")
    add_agent(source, "chief", subagents=[helper])
    users = Survey(source.core.database, source.core.registry).users_of(source.admin, UUID(helper))
    assert [user.name for user in users] == ["chief"]
    with pytest.raises(InUse, match="the agent 'chief'"):
        source.delete("agent", "helper")


@pytest.mark.parametrize("options", [{}, {"format": "uda"}])
def test_agents_that_name_each_other_deploy_as_widenings_and_roll_back(source, tmp_path, options):
    helper = add_agent(source, "helper")
    chief = add_agent(source, "chief", subagents=[helper], config={"usesMemory": True})
    source.configure("helper", subagentIds=[chief])
    with Stage(tmp_path / "target") as target:
        plan = repr(target.deploy(source.export(**options)))
        assert "It may delegate to the agent 'helper'." in plan
        assert "It reads and adds to its users' memories." in plan
        assert target.get("agent", "chief")["config"] == source.get("agent", "chief")["config"]
        assert target.plan(source.export(**options)).changes == []
        target.roll_back()
        assert target.get("agent", "helper") is None
